//! The job that deletes an image set. The set is gone for everyone from its first commit on.

use serde::{Deserialize, Serialize};
use tacit_domain::id::ImageSetId;
use tacit_domain::images::Digest;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::parse::Slug;

use crate::service::jobs::{Job, NewJob};
use crate::service::{Actor, Core, Error, Result, changes, confirm};
use crate::store::{Conn, images, jobs};

#[derive(Serialize, Deserialize)]
struct Deletion {
    set: ImageSetId,
    images: usize,
    images_done: usize,
    /// The photos of the last step's images, whose files may not have been removed yet.
    photos: Vec<Digest>,
}

/// Deletes a set, and the photos that no other set holds. `typed` must be the set's name.
pub async fn delete(core: &Core, actor: &Actor, name: &Slug, typed: &str) -> Result<()> {
    confirm(typed, name.as_str())?;
    let mut tx = core.db.write().await?;
    let set = images::set_named(&mut tx, name)
        .await?
        .ok_or_else(|| Error::not_found("image set"))?;
    if let Some(study) = images::study_using(&mut tx, name).await? {
        return Err(Error::conflict(format!(
            "the study “{study}” uses this set"
        )));
    }
    require_no_import(core, &mut tx).await?;
    images::hide_set(&mut tx, set.id).await?;
    jobs::delete_all_on(&mut tx, JobKind::ImportImages, name.as_str()).await?;
    let deletion = Deletion {
        set: set.id,
        images: set.images,
        images_done: 0,
        photos: Vec::new(),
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
pub(in crate::service) async fn resume(job: Job) -> Result<()> {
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
        remove_unused(&job.core, std::mem::take(&mut deletion.photos)).await?;
        let mut step = job.step().await?;
        deletion.photos = images::delete_some(&mut step.tx, deletion.set, step.limit).await?;
        deletion.images_done += deletion.photos.len();
        let progress = JobProgress {
            done: deletion.images_done,
            total: deletion.images,
        };
        job.commit(step, &deletion, progress).await?;
        if deletion.photos.is_empty() {
            return Ok(());
        }
    }
}

/// Refuses while images are being imported. An import stores a photo before its row, so one that it
/// shares with what is deleted would look unused.
pub(in crate::service) async fn require_no_import(core: &Core, conn: &mut Conn) -> Result<()> {
    let now = core.clock.now();
    let statuses = jobs::all(conn).await?;
    let mut imports = statuses.iter().filter(|status| {
        matches!(
            status.kind,
            JobKind::ImportImages | JobKind::ImportBenchmark
        )
    });
    if imports.any(|import| import.is_held(now)) {
        return Err(Error::conflict(
            "an import is running; try again when it has ended",
        ));
    }
    Ok(())
}

/// Removes the files of those photos that no image, audit or benchmark refers to any more.
pub(in crate::service) async fn remove_unused(core: &Core, photos: Vec<Digest>) -> Result<()> {
    for digest in photos {
        if !images::has_photo(&mut core.db.read().await?, &digest).await? {
            core.photos.delete(&digest).await?;
        }
    }
    Ok(())
}
