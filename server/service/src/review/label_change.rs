//! Runs a change of labels as a job, in a study or in an audit.
//!
//! A study takes it into its next version. An audit has only one version and a small sample, so there
//! each step shows at once, and from the first on the job must be finished.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_domain::audit::subject::Subject;
use tacit_domain::jobs::JobReport;

use super::hits::HitWriter;
use super::next_version::{Checkpoint, VersionChange};
use crate::jobs::{Job, Work};
use crate::{Error, Result, changes};

/// Makes the change and ends the job. In the log, `preposition` joins its entry to an audit's name.
pub(super) async fn run<C: VersionChange>(
    job: Job,
    subject: &Subject,
    preposition: &str,
    change: Result<C>,
) -> Result<C> {
    if subject.study().is_some() {
        return job.run(change.map(Checkpoint::new)).await;
    }
    let in_audit = |change| InAudit {
        change,
        place: format!("{preposition} the audit “{}”", subject.name()),
        is_complete: false,
    };
    job.run(change.map(in_audit)).await
}

#[derive(Serialize, Deserialize)]
pub(crate) struct InAudit<C> {
    change: C,
    /// The end of its entry in the log.
    place: String,
    is_complete: bool,
}

#[async_trait]
impl<C: VersionChange> Work for InAudit<C> {
    type Output = C;

    async fn run(mut self, job: &mut Job) -> Result<C> {
        let audit = job.audit().ok_or_else(|| Error::not_found("audit"))?;
        let hits = HitWriter::of_audit(audit);
        while !self.is_complete {
            let mut step = job.step().await?;
            self.is_complete = self.change.prepare_some(job, &mut step, &hits).await?;
            if let Some(entry) = self.change.log_entry().filter(|_| self.is_complete) {
                let action = format!("{entry} {}", self.place);
                changes::record(&job.core, &mut step.tx, &job.actor, None, action).await?;
            }
            if !job.must_finish {
                step.forbid_cancelling();
            }
            job.commit(step, &self, self.change.progress()).await?;
        }
        Ok(self.change)
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        job.checkpoint().await
    }

    fn report(change: &C) -> JobReport {
        change.report()
    }

    async fn effect_of_failure(job: &Job, _: &Error) -> Option<&'static str> {
        job.must_finish.then_some(
            "only some of the labels are changed so far. The job is stored, and a server or `tacit jobs resume` will finish it",
        )
    }
}
