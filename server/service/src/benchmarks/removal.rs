//! Removing a benchmark, or one model's answers to it.

use std::time::Duration;

use tacit_domain::benchmarks::{Benchmark, ModelAnswers};
use tacit_domain::id::{AnswerSetId, ScoredModelId};
use tacit_domain::jobs::JobKind;
use tacit_domain::review::reviewer::comparable;
use tacit_domain::tasks::Task;
use tacit_store::benchmarks::{answers, items, scored_models};
use tacit_store::study::studies;
use tacit_store::{Conn, Tx, jobs};

use super::lookup;
use crate::images::files;
use crate::{Actor, Core, Error, Result, changes, confirm};

/// A worker's save that has found SQLite busy tries again within this time.
const GAP_FOR_SAVES: Duration = Duration::from_millis(110);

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
    changes::commit(
        core,
        tx,
        actor,
        None,
        format!("Removed the answers of “{label}” to “{}”", benchmark.name),
    )
    .await
}

/// Removes a benchmark with all its answers, and the photos that nothing else holds. `typed` must be
/// its name.
pub async fn remove(core: &Core, actor: &Actor, benchmark: &Benchmark, typed: &str) -> Result<()> {
    confirm(typed, benchmark.name.as_str())?;
    let mut has_begun = false;
    // Each model's answers go in a transaction of their own, so that none is long.
    loop {
        match remove_next_part(core, actor, benchmark).await {
            Ok(Removed::Benchmark) => break,
            Ok(Removed::OneSet) => has_begun = true,
            Err(error) if has_begun => {
                return Err(Error::after("some models’ answers are removed")(error));
            }
            Err(error) => return Err(error),
        }
        tokio::time::sleep(GAP_FOR_SAVES).await;
    }
    files::remove_unowned(core)
        .await
        .map_err(Error::after("the benchmark is removed"))
}

enum Removed {
    OneSet,
    Benchmark,
}

async fn remove_next_part(core: &Core, actor: &Actor, benchmark: &Benchmark) -> Result<Removed> {
    let mut tx = core.db.write().await?;
    lookup::lock(&mut tx, benchmark.id).await?;
    require_no_run(&mut tx, None).await?;
    if let Some(study) = studies::using(&mut tx, Task::Benchmark, &benchmark.name).await? {
        return Err(Error::conflict(format!(
            "the study “{study}” uses this benchmark; delete the study first"
        )));
    }
    let sets = answers::sets(&mut tx).await?;
    if let Some(set) = sets.iter().find(|set| set.benchmark == benchmark.id) {
        delete_set(&mut tx, set.id, set.model.id).await?;
        tx.commit().await?;
        return Ok(Removed::OneSet);
    }
    items::delete(&mut tx, benchmark.id).await?;
    changes::commit(
        core,
        tx,
        actor,
        None,
        format!("Removed the benchmark “{}”", benchmark.name),
    )
    .await?;
    Ok(Removed::Benchmark)
}

async fn delete_set(tx: &mut Tx, set: AnswerSetId, model: ScoredModelId) -> Result<()> {
    answers::delete_set(tx, set).await?;
    Ok(scored_models::delete_if_unused(tx, model).await?)
}
