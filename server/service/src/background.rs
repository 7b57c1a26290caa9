//! What a server does by itself: it takes over abandoned jobs, removes the files that they have left, and syncs with Prolific.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tacit_domain::id::JobId;
use tacit_domain::jobs::JobKind;

use super::collect::{caption_import, caption_removal};
use super::images::files;
use super::jobs::{self, Job};
use super::pay::statuses;
use super::results::report;
use super::review::{label_import, label_removal, next_version, reviewers, rules_change};
use super::study::{deletion, layout, purge};
use super::{Core, Result, audit, benchmarks, images, models};

/// Whether a server syncs its studies with Prolific from time to time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimedSync {
    On,
    Off,
}

/// Runs until it is dropped.
pub async fn run(core: Core, timed_sync: TimedSync) {
    let resuming = every(Duration::from_secs(2), || resume_abandoned_jobs(&core));
    let removing = every(Duration::from_mins(1), || files::remove_unowned(&core));
    match timed_sync {
        TimedSync::On => drop(tokio::join!(
            resuming,
            removing,
            every(statuses::SYNC_EVERY / 10, || statuses::sync_due(&core))
        )),
        TimedSync::Off => drop(tokio::join!(resuming, removing)),
    }
}

async fn every<F: Future<Output = Result<()>>>(pause: Duration, work: impl Fn() -> F) {
    loop {
        if let Err(error) = work().await {
            tracing::warn!("cannot start the work in the background: {error:#}");
        }
        tokio::time::sleep(pause).await;
    }
}

/// Starts on each job whose process has died, and does not wait for them.
async fn resume_abandoned_jobs(core: &Core) -> Result<()> {
    for status in jobs::all(core).await? {
        if status.is_abandoned(core.clock.now()) {
            jobs::run_unattended(core, resume_job(core.clone(), status.id));
        }
    }
    Ok(())
}

/// Takes over a job and runs it to its end. It does nothing if another process was quicker.
pub(super) fn resume_job(core: Core, id: JobId) -> BoxFuture<'static, Result<()>> {
    async move {
        let Some(job) = Job::take_over(&core, id).await? else {
            return Ok(());
        };
        match job.kind() {
            JobKind::ImportImages => images::import::give_up(job).await,
            JobKind::DeleteImageSet => images::deletion::resume(job).await,
            JobKind::AssignImages | JobKind::MakeBatches => layout::resume(job).await,
            JobKind::ChangeReviewRules => {
                next_version::resume::<rules_change::RulesChange>(job).await
            }
            JobKind::ImportCaptions => {
                next_version::resume::<caption_import::CaptionImport>(job).await
            }
            JobKind::RemoveCaptions => {
                next_version::resume::<caption_removal::CaptionRemoval>(job).await
            }
            JobKind::ImportLabels => next_version::resume::<label_import::LabelImport>(job).await,
            JobKind::RemoveLabels => next_version::resume::<label_removal::LabelRemoval>(job).await,
            JobKind::LoadReport => next_version::resume::<report::LoadJob>(job).await,
            JobKind::MergeReviewers => reviewers::resume(job).await,
            JobKind::SyncProlific => statuses::give_up(job).await,
            JobKind::ImportBenchmark => benchmarks::give_up(job).await,
            JobKind::SaveAudit => audit::give_up(job).await,
            JobKind::CaptionWithModel | JobKind::JudgeWithModel | JobKind::AnswerWithModel => {
                models::resume(job).await
            }
            JobKind::PurgeIds => purge::resume(job).await,
            JobKind::DeleteStudy => deletion::resume(job).await,
        }
    }
    .boxed()
}
