//! The task of captioning. An item shows the image that has its id.

use std::collections::{BTreeMap, HashMap};

use async_trait::async_trait;
use itertools::Itertools;
use rand::seq::SliceRandom;
use tacit_domain::collect::item::{Response, Shown, ShownItem};
use tacit_domain::collect::likeness::PlainWords;
use tacit_domain::id::{AuthorId, ImageId, ItemId, ShownId, SubmissionId};
use tacit_domain::parse::Slug;
use tacit_domain::study::{Condition, Manner, Setting, Study, tag_text};
use tacit_domain::tasks::caption::{self, signals};
use tacit_store::collect::captions::{self, FinishedItem, NewCaption, Origin};
use tacit_store::collect::{items, shared_text};
use tacit_store::images::tags;
use tacit_store::lookalikes::{Grouping, of_items};
use tacit_store::speech::{captions as spoken, takes};
use tacit_store::study::conditions;
use tacit_store::{Conn, Tx, images};

use super::rules::{Finished, NewWork, TaskRules};
use crate::review::hits::HitWriter;
use crate::{Core, Error, Result, lookalikes};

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

    async fn deal(&self, core: &Core, tx: &mut Tx, mut new: NewWork<'_>) -> Result<()> {
        core.random.with(|rng| new.shown.shuffle(rng));
        items::insert(tx, new.submission, &new.shown).await?;
        let spec = conditions::get(tx, new.condition).await?.spec;
        if spec.manner.among.is_none() && !spec.takes_tags() {
            return Ok(());
        }
        let stored = items::of_submission(tx, new.submission).await?;
        let images = stored
            .iter()
            .map(|item| (item.id, ImageId(item.shown.0)))
            .collect_vec();
        if let Some(among) = spec.manner.among {
            lookalikes::deal(
                core,
                tx,
                Grouping {
                    study: new.study.id,
                    among,
                },
                &images,
            )
            .await?;
        }
        let tags =
            tags::of_images(tx, &images.iter().map(|&(_, image)| image).collect_vec()).await?;
        let text = |(item, image): &(ItemId, ImageId)| {
            Some((
                *item,
                tag_text::for_photo(&spec.instructions, tags.get(image)?)?,
            ))
        };
        Ok(items::add_instructions(tx, &images.iter().filter_map(text).collect_vec()).await?)
    }

    async fn add_own_parts(
        &self,
        conn: &mut Conn,
        study: &Study,
        condition: &Condition,
        all: &mut [ShownItem],
    ) -> Result<()> {
        let manner = condition.spec.manner;
        if manner == Manner::default() && !condition.spec.takes_tags() {
            return Ok(());
        }
        let ids = all.iter().map(|one| one.item.id).collect_vec();
        let mut photos = of_items(conn, &ids).await?;
        let mut instructions = items::instructions(conn, &ids).await?;
        let mut recordings = takes::recordings(conn, &ids).await?;
        for ShownItem { item, shown } in all {
            shown.among = photos.remove(&item.id).unwrap_or_default();
            shown.instructions = instructions.remove(&item.id);
            if manner.is_spoken() {
                let recording = recordings.remove(&item.id).unwrap_or_default();
                shown.form.sound = Some(recording.sound(
                    manner.seconds_needed(),
                    study.settings.transcriber.is_some(),
                ));
                shown.recording = Some(recording);
                // The page itself puts transcripts into the box.
                item.inserted.untyped = 0;
            }
        }
        Ok(())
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
        for Response {
            to, transcript_use, ..
        } in finished.responses
        {
            if let Some(recording) = &to.shown.recording {
                spoken::describe(tx, to.item.id, recording, *transcript_use).await?;
            }
        }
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
