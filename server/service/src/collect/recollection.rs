//! Collecting a photo again whose caption was wrong or set aside, without redoing its batch.

use itertools::Itertools;
use tacit_domain::change::amendment::DataAction;
use tacit_domain::id::CaptionId;
use tacit_domain::study::{Study, StudyState};
use tacit_domain::words::plural;
use tacit_store::collect::recollections;
use tacit_store::study::studies;

use crate::study::require_not_loaded;
use crate::{Actor, Core, Error, Result, changes};

/// So many are added in a transaction that holds up nobody's saves.
const PHOTOS_AT_ONCE: usize = 100;

/// Counts the captions whose photos could be collected again.
pub async fn count(core: &Core, study: &Study) -> Result<usize> {
    if !study.state.has_opened() || study.is_purged {
        return Ok(0);
    }
    Ok(recollections::lost(&mut core.db.read().await?, study.id)
        .await?
        .len())
}

/// Offers the photo of this caption to workers again, in its condition, or without one the photos of all such
/// captions. Returns a sentence that says what was done.
pub async fn collect_again(
    core: &Core,
    actor: &Actor,
    study: &Study,
    only: Option<CaptionId>,
) -> Result<String> {
    study.settings.require_captions()?;
    require_not_loaded(study, "it takes no workers")?;
    if study.state == StudyState::Draft || study.is_purged {
        return Err(Error::conflict(
            "a draft, or a study whose ids are purged, takes no workers",
        ));
    }
    let (mut photos, mut new_batches) = (0, 0);
    loop {
        let mut tx = core.db.write_after_others().await?;
        let study = studies::lock(&mut tx, study.id).await?;
        let mut lost = recollections::lost(&mut tx, study.id).await?;
        lost.retain(|lost| only.is_none_or(|only| only == lost.caption));
        lost.truncate(PHOTOS_AT_ONCE);
        if lost.is_empty() {
            break;
        }
        for &one in &lost {
            let batch = recollections::batch_with_room(
                &mut tx,
                study.id,
                one,
                study.settings.items_per_worker,
            )
            .await?;
            new_batches += usize::from(batch.is_none());
            let batch = match batch {
                Some(batch) => batch,
                None => recollections::add_batch(&mut tx, study.id, one.condition).await?,
            };
            recollections::add(&mut tx, study.id, one, batch).await?;
        }
        photos += lost.len();
        let amendments = changes::dated(
            core,
            &mut tx,
            &study,
            vec![DataAction::CollectedAgain.times(lost.len(), None)],
        )
        .await?;
        let action = format!(
            "Offered again the photos of captions {}",
            lost.iter().map(|one| one.caption).join(", ")
        );
        changes::record_amended(core, &mut tx, actor, Some(&study), action, amendments).await?;
        tx.commit().await?;
    }
    Ok(summary(study, photos, new_batches))
}

/// Stops offering the photos whose captions have been found right, taken back or excluded since, so that nobody is paid for them.
pub(crate) async fn withdraw_unneeded(core: &Core, study: &Study) -> Result<()> {
    if recollections::unneeded(&mut core.db.read().await?, study.id)
        .await?
        .is_empty()
    {
        return Ok(());
    }
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let unneeded = recollections::unneeded(&mut tx, study.id).await?;
    if unneeded.is_empty() {
        return Ok(());
    }
    for photo in &unneeded {
        recollections::withdraw(&mut tx, study.id, photo).await?;
    }
    let actor = Actor::timer();
    let withdrawn = vec![DataAction::WithdrewRequests.times(unneeded.len(), None)];
    let amendments = changes::dated(core, &mut tx, &study, withdrawn).await?;
    let action = format!(
        "Stopped offering {} again, as no longer needed",
        plural(unneeded.len(), "photo")
    );
    changes::record_amended(core, &mut tx, &actor, Some(&study), action, amendments).await?;
    Ok(tx.commit().await?)
}

fn summary(study: &Study, photos: usize, new_batches: usize) -> String {
    if photos == 0 {
        return "Nothing was added. A photo is collected again once for each caption that is wrong or set aside, if its condition is given to workers.".into();
    }
    let work = match new_batches {
        0 => "in a batch that was waiting already".into(),
        _ => format!("which takes {}", plural(new_batches, "more submission")),
    };
    let state = match study.state {
        StudyState::Open => String::new(),
        state => format!(" The study is {state}, so open it again."),
    };
    format!(
        "{} will be collected again, {work}.{state}",
        plural(photos, "photo")
    )
}
