//! A job in the hands of the process that runs it.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tacit_domain::id::{AuditId, JobId, StudyId};
use tacit_domain::jobs::{JobKind, JobProgress, JobReport, JobState};
use tacit_domain::study::Study;
use tacit_store::jobs::{self, Lease, NewJob};
use tacit_store::study::studies;
use tacit_store::{Tx, audit};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::oversight;
use super::pace::{Pace, StepTimer};
use crate::{Actor, Core, Error, Interruption, JobEvent, Result, Watcher};

/// A job that has not been heard from for this long may be taken over.
const LEASE: Duration = Duration::from_secs(10);
const RENEW_EVERY: Duration = Duration::from_secs(2);

pub struct Job {
    pub core: Core,
    pub actor: Actor,
    lease: Lease,
    kind: JobKind,
    study: Option<StudyId>,
    audit: Option<AuditId>,
    title: String,
    /// It has stored work that somebody must finish or clear away, so a failure does not end it.
    pub must_finish: bool,
    is_resumed: bool,
    pub(super) pace: Pace,
    /// What it last said that it is waiting for.
    pause: Option<String>,
    watcher: Watcher,
    _renewals: DropGuard,
}

/// One short transaction of a job. It holds the locks of the job, and of its study or audit.
pub struct Step {
    pub tx: Tx,
    /// The most rows that it should work on in one round.
    pub limit: usize,
    timer: StepTimer,
    is_cancelling: bool,
    forbids_cancelling: bool,
}

impl Step {
    pub fn is_cancelling(&self) -> bool {
        self.is_cancelling
    }

    /// Tells whether it may work on up to `limit` more rows before it commits.
    pub fn has_time_for_more(&mut self) -> bool {
        self.timer.begin_round()
    }

    /// Makes this the step after which the job must be finished.
    pub fn forbid_cancelling(&mut self) {
        self.forbids_cancelling = true;
    }
}

impl Job {
    pub async fn begin(core: &Core, actor: &Actor, new: NewJob<'_>) -> Result<Self> {
        let mut tx = core.db.write().await?;
        // The lock makes the order of the ids that of the commits, and turns go by the ids.
        if new.kind.takes_turns() {
            lock_rows(&mut tx, new.study, new.audit).await?;
        }
        let lease =
            jobs::insert(&mut tx, &new, &actor.to_string(), core.clock.now() + LEASE).await?;
        tx.commit().await?;
        Watcher::current().note_begun(lease.job);
        Ok(Self::holding(core, actor.clone(), lease, &new))
    }

    /// Begins a job on a study, and waits until the study's earlier jobs have ended.
    pub async fn begin_in_turn(
        core: &Core,
        actor: &Actor,
        study: &Study,
        kind: JobKind,
    ) -> Result<Self> {
        Self::begin_and_wait(core, actor, NewJob::on_study(kind, study)).await
    }

    /// Does as [`Self::begin_in_turn`], for a study or an audit.
    pub async fn begin_and_wait(core: &Core, actor: &Actor, new: NewJob<'_>) -> Result<Self> {
        let job = Self::begin(core, actor, new).await?;
        match job.wait_for_turn().await {
            Ok(()) => Ok(job),
            Err(error) => job.fail(error).await,
        }
    }

    /// Adds a job to the caller's transaction, so that the two are committed together.
    pub async fn begin_in(
        tx: &mut Tx,
        core: &Core,
        actor: &Actor,
        new: NewJob<'_>,
        checkpoint: &(impl Serialize + Sync),
    ) -> Result<Self> {
        let lease = jobs::insert(tx, &new, &actor.to_string(), core.clock.now() + LEASE).await?;
        jobs::set_checkpoint(tx, lease.job, checkpoint).await?;
        Watcher::current().note_begun(lease.job);
        Ok(Self::holding(core, actor.clone(), lease, &new))
    }

    /// Takes over a job whose lease has run out, unless another process was quicker.
    pub async fn take_over(core: &Core, id: JobId) -> Result<Option<Self>> {
        let mut tx = core.db.write().await?;
        let now = core.clock.now();
        let Some(taken) = jobs::take_over(&mut tx, id, now, now + LEASE).await? else {
            return Ok(None);
        };
        tx.commit().await?;
        let description = NewJob {
            kind: taken.status.kind,
            study: taken.status.study,
            audit: taken.status.audit,
            subject: &taken.status.subject,
            can_cancel: taken.status.can_cancel,
        };
        let mut job = Self::holding(core, Actor::named(taken.actor), taken.lease, &description);
        job.is_resumed = true;
        Ok(Some(job))
    }

    fn holding(core: &Core, actor: Actor, lease: Lease, description: &NewJob<'_>) -> Self {
        let dropped = CancellationToken::new();
        tokio::spawn(keep_renewing(core.clone(), lease, dropped.clone()));
        let title = description.kind.title(description.subject);
        let watcher = Watcher::current();
        watcher.job_began();
        watcher.tell(JobEvent::Advanced {
            title: &title,
            progress: JobProgress::default(),
        });
        Self {
            core: core.clone(),
            actor,
            lease,
            kind: description.kind,
            study: description.study,
            audit: description.audit,
            title,
            must_finish: !description.can_cancel,
            is_resumed: false,
            pace: Pace::default(),
            pause: None,
            watcher,
            _renewals: dropped.drop_guard(),
        }
    }

    pub fn id(&self) -> JobId {
        self.lease.job
    }

    pub fn kind(&self) -> JobKind {
        self.kind
    }

    /// Returns the study of a job that has one.
    pub fn study(&self) -> Result<StudyId> {
        self.study.ok_or_else(|| Error::not_found("study"))
    }

    pub fn audit(&self) -> Option<AuditId> {
        self.audit
    }

    /// Returns the checkpoint of a job that has been taken over. It fails if the job's process died
    /// before it had stored one.
    pub async fn checkpoint<T: Serialize + DeserializeOwned + Send>(&self) -> Result<T> {
        let stored = jobs::checkpoint(&mut self.core.db.read().await?, self.id()).await?;
        stored.ok_or_else(|| {
            Error::conflict("it was interrupted before it had changed anything; start it again")
        })
    }

    /// Waits until the study's earlier jobs have ended, and runs those whose process has died.
    pub async fn wait_for_turn(&self) -> Result<()> {
        loop {
            let statuses = oversight::all(&self.core).await?;
            let this = statuses
                .iter()
                .find(|status| status.id == self.id())
                .ok_or(Interruption::LeaseLost)?;
            let earlier = statuses.iter().find(|status| status.comes_before(this));
            match earlier {
                None => return Ok(()),
                Some(_) if this.is_cancelling => return Err(Interruption::Cancelled.into()),
                Some(_) if self.core.closing.is_cancelled() => {
                    return Err(Interruption::ShuttingDown.into());
                }
                Some(earlier) => oversight::wait_a_while_for(&self.core, earlier).await?,
            }
        }
    }

    /// Begins the next step. It fails if the job has been cancelled.
    pub async fn step(&mut self) -> Result<Step> {
        let step = self.step_even_if_cancelled().await?;
        if step.is_cancelling {
            Err(Interruption::Cancelled.into())
        } else {
            Ok(step)
        }
    }

    /// Begins a step that puts things in order after a cancellation or a failure.
    pub async fn step_even_if_cancelled(&mut self) -> Result<Step> {
        if self.core.closing.is_cancelled() {
            return Err(Interruption::ShuttingDown.into());
        }
        let mut tx = self.core.db.write_after_others().await?;
        // The study is locked first here as everywhere, so that no two transactions wait for each other.
        lock_rows(&mut tx, self.study, self.audit).await?;
        let renewal = jobs::renew(&mut tx, self.lease, self.core.clock.now() + LEASE).await?;
        Ok(Step {
            tx,
            limit: self.pace.rows,
            timer: self.pace.begin_step(),
            is_cancelling: renewal.ok_or(Interruption::LeaseLost)?.is_cancelling,
            forbids_cancelling: false,
        })
    }

    /// Says what the job is waiting for, or with `None` that it has gone on.
    pub async fn set_pause(&mut self, step: &mut Step, pause: Option<String>) -> Result<()> {
        if pause != self.pause {
            if let Some(reason) = &pause {
                self.watcher.tell(JobEvent::Paused { reason });
            }
            self.pause.clone_from(&pause);
            jobs::set_pause(&mut step.tx, self.id(), pause).await?;
        }
        Ok(())
    }

    /// Commits a step, with all that another process would need to go on from it.
    pub async fn commit(
        &mut self,
        mut step: Step,
        checkpoint: &(impl Serialize + Sync),
        progress: JobProgress,
    ) -> Result<()> {
        jobs::set_checkpoint(&mut step.tx, self.id(), checkpoint).await?;
        self.commit_without_checkpoint(step, progress).await
    }

    pub async fn commit_without_checkpoint(
        &mut self,
        mut step: Step,
        progress: JobProgress,
    ) -> Result<()> {
        jobs::set_progress(&mut step.tx, self.id(), progress).await?;
        if step.forbids_cancelling {
            jobs::forbid_cancelling(&mut step.tx, self.id()).await?;
        }
        step.tx.commit().await?;
        self.pace.after_step(&step.timer);
        if step.forbids_cancelling {
            self.must_finish = true;
            self.pace.restart();
        }
        self.watcher.tell(JobEvent::Advanced {
            title: &self.title,
            progress,
        });
        Ok(())
    }

    /// Stores the rows that the job is to work through, so that any process can resume it.
    pub async fn store_inputs<T: Serialize + Sync>(&mut self, items: &[T]) -> Result<()> {
        let mut stored = 0;
        while stored < items.len() {
            let mut step = self.step().await?;
            loop {
                let some = &items[stored..items.len().min(stored + step.limit)];
                jobs::add_inputs(&mut step.tx, self.id(), stored, some).await?;
                stored += some.len();
                if stored == items.len() || !step.has_time_for_more() {
                    break;
                }
            }
            self.commit_without_checkpoint(step, JobProgress::default())
                .await?;
        }
        self.pace.restart();
        Ok(())
    }

    pub async fn succeed(self, report: JobReport) {
        self.record_end(Some(JobState::Done), report).await;
    }

    /// Ends the job with an error. One that must be finished stays, to be taken over and tried again.
    pub async fn fail<T>(self, error: Error) -> Result<T> {
        let is_stored = self.must_finish;
        self.record_failure(&error).await;
        Err(if is_stored {
            Error::after("the job is stored for a server or `tacit jobs resume` to finish")(error)
        } else {
            error
        })
    }

    /// Does as [`Self::fail`], for a caller whose error already says what becomes of the job.
    pub(super) async fn record_failure(self, error: &Error) {
        let state = match error.interruption() {
            // The row is left to the process that has the job now, or will have it next.
            Some(Interruption::LeaseLost | Interruption::ShuttingDown) => None,
            _ if self.must_finish => Some(JobState::Running),
            _ => Some(JobState::Stopped),
        };
        self.record_end(state, JobReport::new(error.for_users()))
            .await;
    }

    /// Stores how the job ended. If that fails, whoever takes the job over finds nothing left to do.
    async fn record_end(mut self, state: Option<JobState>, mut report: JobReport) {
        let is_awaited = self.watcher.job_ended(self.id(), &mut report) && !self.is_resumed;
        // An image set's page shows its last import.
        let is_kept =
            !is_awaited || state == Some(JobState::Running) || self.kind == JobKind::ImportImages;
        if let Some(state) = state
            && let Err(error) = self.store_end(state, is_kept.then_some(&report)).await
        {
            tracing::warn!("cannot record the end of a job: {error:#}");
        }
        self.watcher.tell(if self.is_resumed {
            JobEvent::EndedAfterTakeover {
                title: &self.title,
                report: &report,
            }
        } else {
            JobEvent::Ended
        });
    }

    async fn store_end(&mut self, state: JobState, report: Option<&JobReport>) -> Result<()> {
        loop {
            let mut step = self.step_even_if_cancelled().await?;
            let has_inputs = state != JobState::Running
                && jobs::delete_inputs(&mut step.tx, self.id(), step.limit).await? == step.limit;
            if has_inputs {
                self.commit_without_checkpoint(step, JobProgress::default())
                    .await?;
                continue;
            }
            match report {
                Some(report) => jobs::set_report(&mut step.tx, self.id(), state, report).await?,
                None => jobs::delete(&mut step.tx, self.id()).await?,
            }
            return Ok(step.tx.commit().await?);
        }
    }
}

async fn lock_rows(tx: &mut Tx, study: Option<StudyId>, audit: Option<AuditId>) -> Result<()> {
    if let Some(study) = study {
        studies::lock_row(tx, study).await?;
    }
    if let Some(audit) = audit {
        audit::lock_row(tx, audit).await?;
    }
    Ok(())
}

/// Renews a lease until its job is `dropped`, for the times when the job reads or waits.
async fn keep_renewing(core: Core, lease: Lease, dropped: CancellationToken) {
    while tokio::time::timeout(RENEW_EVERY, dropped.cancelled())
        .await
        .is_err()
    {
        let renewal = async {
            let mut tx = core.db.write().await?;
            jobs::renew(&mut tx, lease, core.clock.now() + LEASE).await?;
            tx.commit().await
        };
        if let Err(error) = renewal.await {
            tracing::warn!("cannot renew the lease of a job: {error:#}");
        }
    }
}
