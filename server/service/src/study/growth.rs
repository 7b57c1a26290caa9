//! Giving a running study further items: more photos of its set, or the captions that its source has gained.

use tacit_domain::change::amendment::DataAction;
use tacit_domain::id::ImageId;
use tacit_domain::jobs::JobKind;
use tacit_domain::study::{Study, StudyState};
use tacit_domain::words::plural;
use tacit_store::collect::batches;
use tacit_store::study::studies;
use tacit_store::{Conn, jobs};

use super::layout::{self, Images};
use super::needs;
use crate::collect::recollection;
use crate::tasks::pool::supply;
use crate::{Actor, Core, Error, Result, changes, images, lookalikes};

/// With this many batches to do, an arrival need not wait for a look at the source.
const PLENTY_OF_BATCHES: usize = 50;

/// Adds the photos that the study's set has gained, in new batches for every condition. Returns a sentence that says what was done.
pub async fn add_photos(core: &Core, actor: &Actor, study: &Study) -> Result<String> {
    study.settings.require_captions()?;
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let set = &study.settings.source;
    if study.state == StudyState::Loaded || study.is_purged {
        return Err(Error::conflict(
            "a study that was loaded from a report, or whose ids are purged, takes no workers",
        ));
    }
    if study.state == StudyState::Draft {
        return Ok(format!(
            "A draft takes its photos from “{set}” when it opens, so nothing was added."
        ));
    }
    if images::is_importing(core, &mut tx, set).await? {
        return Err(Error::conflict(
            "photos are still being imported into its image set; add them once they are all there",
        ));
    }
    let further = layout::further_items(&mut tx, &study).await?;
    let further: Vec<_> = further.iter().map(|shown| ImageId(shown.0)).collect();
    if let Some(lack) = needs::lacking_tags(&mut tx, &study, &further)
        .await?
        .into_iter()
        .next()
    {
        return Err(Error::conflict(format!(
            "nothing was added to the study, since {lack}"
        )));
    }
    let added = further.len();
    if added == 0 {
        return Ok(match study.settings.first_images {
            Some(first) => format!(
                "Nothing was added: the study takes the first {}. Raise that number to add more.",
                plural(first, "photo")
            ),
            None => format!(
                "Nothing was added: the study has every photo of “{set}”. Import more into that set first."
            ),
        });
    }
    let before = batches::count(&mut tx, study.id).await?.total;
    let pending = layout::begin(&mut tx, core, actor, &study, Images::AddNew).await?;
    let amendments = changes::dated(
        core,
        &mut tx,
        &study,
        vec![DataAction::AddedPhotos.times(added, None)],
    )
    .await?;
    let action = format!("Added {}", plural(added, "photo"));
    changes::record_amended(
        core,
        &mut tx,
        actor,
        Some(&study),
        action.clone(),
        amendments,
    )
    .await?;
    tx.commit().await?;
    if let Some(pending) = pending {
        pending.run().await?;
    }
    lookalikes::find_missing(core, &study).await?;
    let more = batches::count(&mut core.db.read().await?, study.id)
        .await?
        .total
        .saturating_sub(before);
    Ok(format!(
        "{action}, which takes {}.",
        plural(more, "more submission")
    ))
}

/// Gives new photos their lookalikes, and a check or a guess batches for the captions that its source has gained, and takes from any study the work that is no longer needed.
pub async fn catch_up(core: &Core, study: &Study) -> Result<()> {
    if study.state == StudyState::Closed {
        return Ok(());
    }
    if study.state.has_opened() {
        lookalikes::find_missing(core, study).await?;
    }
    if !study.settings.task.description().groups_as_workers_come {
        return recollection::withdraw_unneeded(core, study).await;
    }
    supply::gather(core, study).await?;
    let groups = supply::groups(&mut core.db.snapshot().await?, study).await?;
    if groups.are_laid_out && groups.emptied.is_empty() {
        return Ok(());
    }
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let groups = supply::groups(&mut tx, &study).await?;
    let is_under_way = jobs::is_running(&mut tx, study.id, JobKind::MakeBatches).await?;
    let mut pending = None;
    if !groups.are_laid_out && !is_under_way {
        pending = layout::begin(&mut tx, core, &Actor::timer(), &study, Images::Keep).await?;
    }
    supply::delete_emptied_batches(&mut tx, &study).await?;
    tx.commit().await?;
    match pending {
        Some(pending) => pending.run().await,
        None => Ok(()),
    }
}

/// Tells whether the study has batches for all that it is to get.
pub(super) async fn is_caught_up(conn: &mut Conn, study: &Study) -> Result<bool> {
    Ok(!study.settings.task.description().groups_as_workers_come
        || supply::is_exhausted(conn, study).await?)
}

/// Does as [`catch_up`] for someone who has just come, unless it is a check that has plenty to give them.
pub(crate) async fn catch_up_if_short(core: &Core, study: &Study) -> Result<()> {
    let has_plenty = study.settings.task.description().groups_as_workers_come
        && batches::count_to_do(&mut core.db.read().await?, study.id, PLENTY_OF_BATCHES).await?
            == PLENTY_OF_BATCHES;
    if study.state == StudyState::Open && !has_plenty {
        Box::pin(catch_up(core, study)).await?;
    }
    Ok(())
}
