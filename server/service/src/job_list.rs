//! The list of all jobs, by which a process takes over one that another began.

use futures_util::future::BoxFuture;
use tacit_domain::id::JobId;
use tacit_domain::jobs::JobKind;

use crate::collect::caption_import::CaptionImport;
use crate::collect::caption_removal::CaptionRemoval;
use crate::jobs::Job;
use crate::results::report::LoadJob;
use crate::review::label_change::InAudit;
use crate::review::label_import::LabelImport;
use crate::review::label_removal::LabelRemoval;
use crate::review::next_version::Checkpoint;
use crate::review::rules_change::RulesChange;
use crate::{Core, Result, audit, benchmarks, images, models, pay, review, study};

/// Takes over a job and runs it to its end. It does nothing if another process was quicker.
pub(crate) fn resume(core: Core, id: JobId) -> BoxFuture<'static, Result<()>> {
    Box::pin(async move {
        match Job::take_over(&core, id).await? {
            Some(job) => resume_by_kind(job).await,
            None => Ok(()),
        }
    })
}

fn resume_by_kind(job: Job) -> BoxFuture<'static, Result<()>> {
    match job.kind() {
        JobKind::ImportImages => job.resume::<images::import::ImageImport<'_>>(),
        JobKind::ImportObjects => job.resume::<images::objects::ObjectsChange>(),
        JobKind::TagImages => job.resume::<images::tags::Tagging>(),
        JobKind::DeleteImageSet => job.resume::<images::deletion::Deletion>(),
        JobKind::AssignImages | JobKind::MakeBatches | JobKind::AddImages => {
            job.resume::<study::layout::Layout>()
        }
        JobKind::ChangeReviewRules => job.resume::<Checkpoint<RulesChange>>(),
        JobKind::ImportCaptions => job.resume::<Checkpoint<CaptionImport>>(),
        JobKind::RemoveCaptions => job.resume::<Checkpoint<CaptionRemoval>>(),
        JobKind::ImportLabels if job.audit().is_some() => job.resume::<InAudit<LabelImport>>(),
        JobKind::RemoveLabels if job.audit().is_some() => job.resume::<InAudit<LabelRemoval>>(),
        JobKind::ImportLabels => job.resume::<Checkpoint<LabelImport>>(),
        JobKind::RemoveLabels => job.resume::<Checkpoint<LabelRemoval>>(),
        JobKind::LoadReport => job.resume::<Checkpoint<LoadJob>>(),
        JobKind::MergeReviewers => job.resume::<review::reviewers::Merge>(),
        JobKind::SyncProlific => job.resume::<pay::statuses::StatusUpdate<'_>>(),
        JobKind::ImportBenchmark => job.resume::<benchmarks::BenchmarkImport>(),
        JobKind::RemoveBenchmark => job.resume::<benchmarks::Removal>(),
        JobKind::AuditUpload => job.resume::<audit::upload::Request>(),
        JobKind::SaveAudit => job.resume::<audit::Saving<'_>>(),
        JobKind::CaptionWithModel
        | JobKind::JudgeWithModel
        | JobKind::AnswerWithModel
        | JobKind::ListObjectsWithModel
        | JobKind::GuessWithModel
        | JobKind::SuggestWithModel
        | JobKind::CheckWithModel => job.resume::<models::Running>(),
        JobKind::Release => job.resume::<crate::release::Writing<'_>>(),
        JobKind::PurgeIds => job.resume::<study::purge::Purge>(),
        JobKind::DeleteStudy => job.resume::<study::deletion::Deletion>(),
    }
}
