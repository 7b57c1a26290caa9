//! Runs the jobs whose change must appear all at once.
//!
//! Such a job writes the study's next version a few rows at a time, switches to it in one small
//! commit, and then clears away the old rows. If it fails or is cancelled before the switch, it
//! clears away the new rows instead.

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tacit_domain::change::amendment::Amendment;
use tacit_domain::jobs::{JobProgress, JobReport};
use tacit_domain::review::rules::ReviewRules;
use tacit_domain::study::Study;
use tacit_store::study::studies;
use tacit_store::{Tx, jobs, versions};

use super::hits::HitWriter;
use crate::jobs::{Job, Step, Work};
use crate::{Error, Interruption, Kind, Result, changes};

pub(super) const NOT_YET: &str = "the change has not taken effect yet. It is stored as a job, which a server or `tacit jobs resume` will finish unless you cancel it";
pub(super) const NOT_KNOWN: &str = "it is not known whether the change has taken effect. The study’s log, under Manage, lists it if it has";

/// A change to a study's captions, labels or rules. It is also the job's checkpoint.
#[async_trait]
pub trait VersionChange: Serialize + DeserializeOwned + Send + Sync {
    /// Returns the rules that the next version is to have.
    fn next_rules(&self, current: &ReviewRules) -> ReviewRules {
        current.clone()
    }

    /// Writes up to `step.limit` more rows of the next version, and tells whether it is complete.
    async fn prepare_some(&mut self, job: &Job, step: &mut Step, hits: &HitWriter) -> Result<bool>;

    /// Makes whatever else belongs in the commit that switches to the next version.
    async fn on_switch(&self, _tx: &mut Tx, _study: &Study, _rules: &ReviewRules) -> Result<()> {
        Ok(())
    }

    /// Returns the amendments that a comparison of the two versions cannot show.
    fn unversioned_amendments(&self) -> Vec<Amendment> {
        Vec::new()
    }

    fn progress(&self) -> JobProgress;

    /// Returns the sentence for the log, unless nothing has changed.
    fn log_entry(&self) -> Option<String>;

    fn report(&self) -> JobReport;
}

#[derive(Serialize, Deserialize)]
pub struct Checkpoint<C> {
    change: C,
    phase: Phase,
}

impl<C> Checkpoint<C> {
    pub fn new(change: C) -> Self {
        Self {
            change,
            phase: Phase::Waiting,
        }
    }
}

#[derive(Serialize, Deserialize)]
enum Phase {
    /// It has written nothing, and an earlier job may still have the next version.
    Waiting,
    Preparing,
    Switched,
    Abandoned {
        reason: String,
    },
}

#[async_trait]
impl<C: VersionChange> Work for Checkpoint<C> {
    /// The change, with what it has counted on the way.
    type Output = C;

    async fn run(self, job: &mut Job) -> Result<C> {
        work(job, self).await
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        job.checkpoint().await
    }

    fn report(change: &C) -> JobReport {
        change.report()
    }

    async fn effect_of_failure(job: &Job, error: &Error) -> Option<&'static str> {
        effect::<C>(job, error).await
    }
}

/// Says whether a change that failed has taken effect. It goes by what is stored, because a commit
/// that fails may have been made all the same. A refusal that leaves no job needs no such words.
async fn effect<C: VersionChange>(job: &Job, error: &Error) -> Option<&'static str> {
    const NONE: &str = "the change has not taken effect, and will not";
    if !job.must_finish {
        return (error.kind() == Kind::Internal).then_some(NONE);
    }
    let stored = async {
        let conn = &mut job.core.db.snapshot().await?;
        let status = jobs::all(conn)
            .await?
            .into_iter()
            .find(|status| status.id == job.id());
        let checkpoint: Option<Checkpoint<C>> = jobs::checkpoint(conn, job.id()).await?;
        Ok::<_, Error>((status, checkpoint.map(|checkpoint| checkpoint.phase)))
    };
    Some(match stored.await {
        Ok((_, Some(Phase::Switched))) => {
            "the change has taken effect. Only clearing away the old rows failed, which a server or `tacit jobs resume` will finish"
        }
        Ok((Some(status), Some(Phase::Waiting | Phase::Preparing)))
            if status.is_running() && !status.is_cancelling =>
        {
            NOT_YET
        }
        Ok((Some(_), _)) => NONE,
        Ok((None, _)) | Err(_) => NOT_KNOWN,
    })
}

async fn work<C: VersionChange>(job: &mut Job, mut checkpoint: Checkpoint<C>) -> Result<C> {
    if matches!(checkpoint.phase, Phase::Waiting) {
        // It has nothing to clear away yet, so a refusal ends it. After a fault, even that may not be stored.
        let turn = job.wait_for_turn().await;
        job.must_finish = matches!(
            turn,
            Err(Error::Internal(_)
                | Error::Interrupted {
                    cause: Interruption::ShuttingDown,
                    ..
                })
        );
        turn?;
        checkpoint.phase = Phase::Preparing;
    }
    job.must_finish = true;
    let outcome = match &checkpoint.phase {
        Phase::Switched => Ok(()),
        Phase::Abandoned { reason } => Err(Error::conflict(reason)),
        Phase::Waiting | Phase::Preparing => {
            let prepared = prepare_and_switch(job, &mut checkpoint).await;
            if let Err(error) = &prepared {
                abandon(job, &mut checkpoint, error).await?;
            }
            prepared
        }
    };
    clean_up(job, checkpoint.change.progress()).await?;
    job.must_finish = false;
    outcome.map(|()| checkpoint.change)
}

async fn prepare_and_switch<C: VersionChange>(
    job: &mut Job,
    checkpoint: &mut Checkpoint<C>,
) -> Result<()> {
    while matches!(checkpoint.phase, Phase::Preparing) {
        let change = &mut checkpoint.change;
        let mut step = job.step().await?;
        let study = studies::lock(&mut step.tx, job.study()?).await?;
        let mut hits = HitWriter::of_study(&mut step.tx, &study).await?;
        if hits.versions.next == hits.versions.current {
            versions::open_next(
                &mut step.tx,
                study.id,
                change.next_rules(&hits.rules.current),
            )
            .await?;
            hits = HitWriter::of_study(&mut step.tx, &study).await?;
        }
        let mut is_complete = change.prepare_some(job, &mut step, &hits).await?;
        while !is_complete && step.has_time_for_more() {
            is_complete = change.prepare_some(job, &mut step, &hits).await?;
        }
        if is_complete {
            let amendments = changes::of_next_version(
                &job.core,
                &mut step.tx,
                &study,
                hits.versions,
                &hits.rules,
                change.unversioned_amendments(),
            )
            .await?;
            change
                .on_switch(&mut step.tx, &study, &hits.rules.next)
                .await?;
            versions::switch_to_next(&mut step.tx, study.id).await?;
            if let Some(action) = change.log_entry() {
                changes::record_amended(
                    &job.core,
                    &mut step.tx,
                    &job.actor,
                    Some(&study),
                    action,
                    amendments,
                )
                .await?;
            }
            step.forbid_cancelling();
            checkpoint.phase = Phase::Switched;
        }
        job.commit(step, checkpoint, checkpoint.change.progress())
            .await?;
    }
    Ok(())
}

/// Gives the next version up, so that the clean-up removes its rows.
async fn abandon<C: VersionChange>(
    job: &mut Job,
    checkpoint: &mut Checkpoint<C>,
    error: &Error,
) -> Result<()> {
    if matches!(checkpoint.phase, Phase::Switched) {
        // Only the stored checkpoint can tell whether the commit that failed took effect.
        return Err(
            anyhow::anyhow!("cannot commit the switch to the next version: {error:#}").into(),
        );
    }
    let mut step = job.step_even_if_cancelled().await?;
    versions::abandon_next(&mut step.tx, job.study()?).await?;
    step.forbid_cancelling();
    checkpoint.phase = Phase::Abandoned {
        reason: error.for_users(),
    };
    job.commit(step, checkpoint, checkpoint.change.progress())
        .await
}

async fn clean_up(job: &mut Job, progress: JobProgress) -> Result<()> {
    loop {
        let mut step = job.step().await?;
        let mut is_clean = versions::clean_up_some(&mut step.tx, job.study()?, step.limit).await?;
        while !is_clean && step.has_time_for_more() {
            is_clean = versions::clean_up_some(&mut step.tx, job.study()?, step.limit).await?;
        }
        job.commit_without_checkpoint(step, progress).await?;
        if is_clean {
            return Ok(());
        }
    }
}
