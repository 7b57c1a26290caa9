//! The job that deletes an image set. The set is gone for everyone from its first commit on.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_domain::id::ImageSetId;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::parse::Slug;
use tacit_domain::tasks::Task;
use tacit_store::images::removal;
use tacit_store::study::studies;
use tacit_store::{self as store, images, jobs};

use super::files;
use super::import::is_importing;
use super::removal::Examples;
use crate::jobs::{Job, NewJob, Work};
use crate::{Actor, Core, Error, Result, changes, confirm};

#[derive(Serialize, Deserialize)]
pub(crate) struct Deletion {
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
    // A study takes this lock to take its images.
    images::lock_set(&mut tx, set.id).await?;
    let naming = studies::using(&mut tx, Task::Caption, name).await?;
    if let Some(study) = naming.or(removal::study_with_captions(&mut tx, name).await?) {
        return Err(Error::conflict(format!(
            "the study “{study}” uses this set"
        )));
    }
    if is_importing(core, &mut tx, name).await? {
        return Err(Error::conflict(
            "an import into this set is running; wait for it, or cancel it",
        ));
    }
    let examples = Examples::in_sets(&mut tx).await?;
    removal::hide_set(&mut tx, set.id).await?;
    examples.require_kept(&mut tx).await?;
    jobs::delete_all_on(&mut tx, JobKind::ImportImages, name.as_str()).await?;
    let deletion = Deletion {
        set: set.id,
        images: set.images,
        images_done: 0,
    };
    let new = NewJob {
        can_cancel: false,
        ..NewJob::on(JobKind::DeleteImageSet, name.as_str())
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
    job.run(Ok(deletion)).await
}

#[async_trait]
impl Work for Deletion {
    type Output = ();

    async fn run(mut self, job: &mut Job) -> Result<()> {
        loop {
            let mut step = job.step().await?;
            let deleted = removal::delete_some(&mut step.tx, self.set, step.limit).await?;
            self.images_done += deleted;
            let progress = JobProgress {
                done: self.images_done,
                total: self.images,
            };
            job.commit(step, &self, progress).await?;
            files::remove_unowned(&job.core).await?;
            if deleted == 0 {
                return Ok(());
            }
        }
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        job.checkpoint().await
    }

    fn report((): &()) -> JobReport {
        JobReport::new("The set and its photos are deleted.")
    }
}
