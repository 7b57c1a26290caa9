//! Watching, cancelling and waiting for jobs, whichever process runs them.

use std::time::Duration;

use tacit_domain::id::JobId;
use tacit_domain::jobs::JobStatus;
use tacit_store::jobs;

use crate::{Core, Error, JobEvent, Result, Watcher};

/// Lists the jobs that are running, and those whose reports are kept, oldest first.
pub async fn all(core: &Core) -> Result<Vec<JobStatus>> {
    Ok(jobs::all(&mut core.db.read().await?).await?)
}

/// Asks a job to stop. It does so at its next step, and clears away what it had prepared.
pub async fn cancel(core: &Core, id: JobId) -> Result<()> {
    let mut tx = core.db.write().await?;
    if !jobs::request_cancellation(&mut tx, id).await? {
        return Err(Error::conflict(
            "that job has ended, or has come too far to be cancelled",
        ));
    }
    Ok(tx.commit().await?)
}

/// Deletes the report of a job that has ended.
pub async fn dismiss(core: &Core, id: JobId) -> Result<()> {
    let mut tx = core.db.write().await?;
    let statuses = jobs::all(&mut tx).await?;
    if statuses
        .iter()
        .any(|status| status.id == id && !status.is_running())
    {
        jobs::delete(&mut tx, id).await?;
    }
    Ok(tx.commit().await?)
}

/// Runs work to its end even if whoever awaits it goes away, as a closed page does. The process
/// waits for it before it exits.
pub async fn detach<T: Send + 'static>(
    core: &Core,
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    core.tasks
        .spawn(Watcher::current().watch(work))
        .await
        .map_err(anyhow::Error::from)?
}

/// Runs a job that nobody waits for. It stores its own report, and an internal cause goes to the log.
pub fn run_unattended<T>(core: &Core, job: impl Future<Output = Result<T>> + Send + 'static) {
    core.tasks.spawn(async {
        if let Err(Error::Internal(cause)) = job.await {
            tracing::error!("a job failed: {cause:#}");
        }
    });
}

/// Starts on each job whose process has died, and does not wait for them.
pub(crate) async fn resume_abandoned(core: &Core) -> Result<()> {
    for status in all(core).await? {
        if status.is_abandoned(core.clock.now()) {
            run_unattended(core, (core.resume_job)(core.clone(), status.id));
        }
    }
    Ok(())
}

/// Waits for one job to end, and runs it if its process has died.
pub async fn finish(core: &Core, id: JobId) -> Result<()> {
    wait_for(core, |status| status.id == id).await
}

/// Waits for every job to end, and runs those whose process has died.
pub async fn finish_all(core: &Core) -> Result<()> {
    wait_for(core, |_| true).await
}

/// Waits until no job that `matters` is running, and runs those whose process has died.
pub(crate) async fn wait_for(core: &Core, matters: impl Fn(&JobStatus) -> bool) -> Result<()> {
    loop {
        let statuses = all(core).await?;
        match statuses
            .iter()
            .find(|status| status.is_running() && matters(status))
        {
            Some(status) => wait_a_while_for(core, status).await?,
            None => return Ok(()),
        }
    }
}

/// Runs the job if it has been abandoned, and otherwise gives its process a moment.
pub(super) async fn wait_a_while_for(core: &Core, status: &JobStatus) -> Result<()> {
    if !status.is_abandoned(core.clock.now()) {
        let watcher = Watcher::current();
        let title = format!("Waiting for an earlier job. {}", status.title());
        watcher.tell(JobEvent::Advanced {
            title: &title,
            progress: status.progress,
        });
        tokio::time::sleep(Duration::from_millis(100)).await;
        watcher.tell(JobEvent::Ended);
        return Ok(());
    }
    let resumed = (core.resume_job)(core.clone(), status.id).await;
    // A job that has ended is out of the way even if it failed, and its own report says why.
    let statuses = all(core).await?;
    let is_stuck = statuses
        .iter()
        .any(|now| now.id == status.id && now.is_running());
    if is_stuck { resumed } else { Ok(()) }
}
