//! The job that deletes an image set. The set is gone for everyone from its first commit on.

use serde::{Deserialize, Serialize};
use tacit_domain::id::ImageSetId;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::parse::Slug;
use tacit_store::{self as store, images, jobs};

use super::files;
use super::import::is_importing;
use crate::jobs::{Job, NewJob};
use crate::{Actor, Core, Error, Result, changes, confirm};

#[derive(Serialize, Deserialize)]
struct Deletion {
    set: ImageSetId,
    images: usize,
    images_done: usize,
}

/// Deletes a set, and the photos that nothing else has. `typed` must be the set's name.
pub async fn delete(core: &Core, actor: &Actor, name: &Slug, typed: &str) -> Result<()> {
    confirm(typed, name.as_str())?;
    let mut tx = core.db.write().await?;
    // An import takes the same lock to begin, so it never skips an image that is about to go.
    store::files::lock(&mut tx).await?;
    let set = images::set_named(&mut tx, name)
        .await?
        .ok_or_else(|| Error::not_found("image set"))?;
    if let Some(study) = images::study_using(&mut tx, name).await? {
        return Err(Error::conflict(format!(
            "the study “{study}” uses this set"
        )));
    }
    if is_importing(core, &mut tx, name).await? {
        return Err(Error::conflict(
            "an import into this set is running; wait for it, or cancel it",
        ));
    }
    images::hide_set(&mut tx, set.id).await?;
    jobs::delete_all_on(&mut tx, JobKind::ImportImages, name.as_str()).await?;
    let deletion = Deletion {
        set: set.id,
        images: set.images,
        images_done: 0,
    };
    let new = NewJob {
        kind: JobKind::DeleteImageSet,
        study: None,
        subject: name.as_str(),
        can_cancel: false,
    };
    let job = Job::begin_in(&mut tx, core, actor, new, &deletion).await?;
    changes::commit(
        core,
        tx,
        actor,
        None,
        format!("Deleted the image set “{name}”"),
    )
    .await?;
    run(job, Ok(deletion)).await
}

/// Goes on from the checkpoint of a job that has been taken over.
pub(crate) async fn resume(job: Job) -> Result<()> {
    let deletion = job.checkpoint().await;
    run(job, deletion).await
}

/// Does the work that is left, and ends the job.
async fn run(mut job: Job, deletion: Result<Deletion>) -> Result<()> {
    let result = async { delete_images(&mut job, deletion?).await }.await;
    job.end(result, |()| {
        JobReport::new("The set and its photos are deleted.")
    })
    .await
}

async fn delete_images(job: &mut Job, mut deletion: Deletion) -> Result<()> {
    loop {
        let mut step = job.step().await?;
        let deleted = images::delete_some(&mut step.tx, deletion.set, step.limit).await?;
        deletion.images_done += deleted;
        let progress = JobProgress {
            done: deletion.images_done,
            total: deletion.images,
        };
        job.commit(step, &deletion, progress).await?;
        files::remove_unowned(&job.core).await?;
        if deleted == 0 {
            return Ok(());
        }
    }
}
