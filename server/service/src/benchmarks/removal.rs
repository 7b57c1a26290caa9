//! Removing a benchmark, or one model's answers to it.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_domain::benchmarks::{Benchmark, ModelAnswers};
use tacit_domain::id::{AnswerSetId, BenchmarkId, ScoredModelId};
use tacit_domain::jobs::{JobKind, JobProgress, JobReport};
use tacit_domain::review::reviewer::comparable;
use tacit_domain::tasks::Task;
use tacit_domain::words::plural;
use tacit_store::benchmarks::{answers, items, scored_models};
use tacit_store::study::studies;
use tacit_store::{Conn, Tx, jobs};

use super::lookup;
use crate::images::files;
use crate::jobs::{Job, NewJob, Work};
use crate::{Actor, Core, Error, Result, changes, confirm};

/// Refuses while the model with this label is answering benchmarks, or with none while any is.
pub(super) async fn require_no_run(conn: &mut Conn, label: Option<&str>) -> Result<()> {
    let statuses = jobs::all(conn).await?;
    let mut runs = statuses
        .iter()
        .filter(|status| status.is_running() && status.kind == JobKind::AnswerWithModel);
    match runs.find(|run| label.is_none_or(|label| comparable(label) == run.subject)) {
        Some(run) => Err(Error::conflict(format!(
            "the model “{}” is answering benchmarks; wait for it, or cancel it",
            run.subject
        ))),
        None => Ok(()),
    }
}

/// Removes a model's answers to a benchmark. `typed` must be the benchmark's name.
pub async fn remove_answers(
    core: &Core,
    actor: &Actor,
    benchmark: &Benchmark,
    answers: &ModelAnswers,
    typed: &str,
) -> Result<()> {
    confirm(typed, benchmark.name.as_str())?;
    let label = &answers.model.label;
    let mut tx = core.db.write().await?;
    lookup::lock(&mut tx, benchmark.id).await?;
    require_no_run(&mut tx, Some(label)).await?;
    delete_set(&mut tx, answers.id, answers.model.id).await?;
    let action = answers_removed(label, benchmark.name.as_str());
    changes::commit(core, tx, actor, None, action).await
}

fn answers_removed(label: &str, benchmark: &str) -> String {
    format!("Removed the answers of “{label}” to “{benchmark}”")
}

/// Removes a benchmark with all its answers, and the photos that nothing else holds. `typed` must be
/// its name.
pub async fn remove(core: &Core, actor: &Actor, benchmark: &Benchmark, typed: &str) -> Result<()> {
    confirm(typed, benchmark.name.as_str())?;
    let removal = Removal {
        benchmark: benchmark.id,
        name: benchmark.name.to_string(),
        sets_removed: 0,
        is_removed: false,
    };
    let mut tx = core.db.write().await?;
    let new = NewJob::on(JobKind::RemoveBenchmark, benchmark.name.as_str());
    let job = Job::begin_in(&mut tx, core, actor, new, &removal).await?;
    tx.commit().await?;
    job.run(Ok(removal)).await?;
    files::remove_unowned(core)
        .await
        .map_err(Error::after("the benchmark is removed"))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Removal {
    benchmark: BenchmarkId,
    name: String,
    sets_removed: usize,
    is_removed: bool,
}

impl Removal {
    /// Removes one model's answers, or once none are left the benchmark. It returns what is then stored.
    async fn step(&self, job: &mut Job) -> Result<Self> {
        let mut step = job.step().await?;
        let tx = &mut step.tx;
        lookup::lock(tx, self.benchmark).await?;
        require_no_run(tx, None).await?;
        if let Some(study) = studies::using(tx, Task::Benchmark, &self.name.parse()?).await? {
            return Err(Error::conflict(format!(
                "the study “{study}” uses this benchmark; delete the study first"
            )));
        }
        let mut sets = answers::sets(tx).await?;
        sets.retain(|set| set.benchmark == self.benchmark);
        let action = if let Some(set) = sets.first() {
            delete_set(tx, set.id, set.model.id).await?;
            answers_removed(&set.model.label, &self.name)
        } else {
            items::delete(tx, self.benchmark).await?;
            step.forbid_cancelling();
            format!("Removed the benchmark “{}”", self.name)
        };
        changes::record(&job.core, &mut step.tx, &job.actor, None, action).await?;
        let next = Self {
            benchmark: self.benchmark,
            name: self.name.clone(),
            sets_removed: self.sets_removed + sets.len().min(1),
            is_removed: sets.is_empty(),
        };
        let progress = JobProgress {
            done: self.sets_removed + 1,
            total: self.sets_removed + sets.len() + 1,
        };
        job.commit(step, &next, progress).await?;
        Ok(next)
    }
}

#[async_trait]
impl Work for Removal {
    type Output = ();

    async fn run(mut self, job: &mut Job) -> Result<()> {
        while !self.is_removed {
            self = match self.step(job).await {
                Ok(next) => next,
                Err(error) if self.sets_removed == 0 => return Err(error),
                Err(error) => {
                    let models = plural(self.sets_removed, "model");
                    let effect =
                        format!("the answers of {models} are removed, and the rest is still there");
                    return Err(error.with_effect(effect));
                }
            };
        }
        Ok(())
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        job.checkpoint().await
    }

    fn report((): &()) -> JobReport {
        JobReport::new("The benchmark and all its answers are removed.")
    }
}

async fn delete_set(tx: &mut Tx, set: AnswerSetId, model: ScoredModelId) -> Result<()> {
    answers::delete_set(tx, set).await?;
    Ok(scored_models::delete_if_unused(tx, model).await?)
}
