//! The task of captioning. An item shows the image that has its id.

use std::collections::{BTreeMap, HashMap};

use async_trait::async_trait;
use tacit_domain::collect::item::Shown;
use tacit_domain::collect::likeness::PlainWords;
use tacit_domain::id::{AuthorId, ImageId, ShownId, SubmissionId};
use tacit_domain::parse::Slug;
use tacit_domain::study::{Condition, Setting, Study};
use tacit_domain::tasks::caption::{self, signals};
use tacit_store::collect::captions::{self, FinishedItem, NewCaption, Origin};
use tacit_store::collect::shared_text;
use tacit_store::{Conn, Tx, images};

use super::rules::{Finished, TaskRules};
use crate::review::hits::HitWriter;
use crate::{Core, Error, Result};

pub(super) struct Caption;

#[async_trait]
impl TaskRules for Caption {
    async fn sources(&self, conn: &mut Conn) -> Result<Vec<Slug>> {
        let sets = images::sets(conn).await?;
        Ok(sets.into_iter().map(|set| set.name).collect())
    }

    async fn count(&self, conn: &mut Conn, study: &Study) -> Result<usize> {
        let set = images::set_named(conn, &study.settings.source).await?;
        let wanted = study.settings.first_images.unwrap_or(usize::MAX);
        Ok(set.map_or(0, |set| set.images).min(wanted))
    }

    async fn take(&self, tx: &mut Tx, study: &Study) -> Result<Vec<ShownId>> {
        let settings = &study.settings;
        if let Some(set) = images::set_named(tx, &settings.source).await? {
            images::lock_set(tx, set.id).await?;
        }
        let wanted = settings.first_images.unwrap_or(usize::MAX);
        let images = images::first_ids(tx, &settings.source, wanted).await?;
        if !images.is_empty() && settings.first_images > Some(images.len()) {
            let problem = format!("the set has only {} images", images.len());
            return Err(Error::setting(Setting::FirstImages, problem));
        }
        Ok(images.into_iter().map(|id| ShownId(id.0)).collect())
    }

    async fn show(
        &self,
        conn: &mut Conn,
        _: &Study,
        condition: &Condition,
        ids: &[ShownId],
    ) -> Result<HashMap<ShownId, Shown>> {
        let ids: Vec<_> = ids.iter().map(|id| ImageId(id.0)).collect();
        let shown = images::photos_of(conn, &ids)
            .await?
            .into_iter()
            .map(|image| {
                let shown = caption::shown(image.photo, image.name, condition.spec.length);
                (ShownId(image.id.0), shown)
            });
        Ok(shown.collect())
    }

    async fn record(&self, core: &Core, tx: &mut Tx, finished: Finished<'_>) -> Result<()> {
        let mut new = Vec::new();
        let mut by_fingerprint = BTreeMap::new();
        for response in finished.responses {
            let text = &response.to.draft().text;
            let words = PlainWords::new(text);
            let fingerprint = shared_text::fingerprint(finished.study.id, &words);
            by_fingerprint.insert(fingerprint, words);
            new.push(NewCaption {
                caption: captions::Caption {
                    condition: finished.condition,
                    author: finished.author,
                    image: ImageId(response.to.item.shown.0),
                    text: text.clone(),
                },
                origin: Origin::Worker(FinishedItem {
                    id: response.to.item.id,
                    submission: finished.submission,
                    position: response.to.position(),
                    active: response.active,
                    inserted: response.to.item.inserted,
                    fingerprint,
                }),
            });
        }
        // A worker's captions belong to every version of the study.
        let ids = captions::insert(tx, &new, 0, core.clock.now()).await?;
        mark_shared_text(tx, finished.submission, finished.author, &by_fingerprint).await?;
        let hits = HitWriter::of_study(tx, finished.study).await?;
        hits.add_captions(core, tx, &ids).await
    }
}

/// Gives the signal for shared text to this submission, and to each other worker's that has too much
/// in common with it.
async fn mark_shared_text(
    tx: &mut Tx,
    submission: SubmissionId,
    author: AuthorId,
    by_fingerprint: &BTreeMap<i64, PlainWords>,
) -> Result<()> {
    let mut in_common: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (&fingerprint, caption) in by_fingerprint {
        for other in shared_text::copies(tx, fingerprint, author).await? {
            in_common.entry(other).or_default().push(caption);
        }
    }
    in_common.retain(|_, captions| signals::is_shared_text(captions));
    if !in_common.is_empty() {
        let marked: Vec<_> = in_common.into_keys().chain([submission]).collect();
        shared_text::add_signal(tx, &marked).await?;
    }
    Ok(())
}
