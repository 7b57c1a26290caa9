//! Models' answers, in one set for each model and benchmark.

use tacit_domain::benchmarks::{Answer, GivenAnswer, ScoredModel, UnreadableAnswer};
use tacit_domain::id::{AnswerSetId, BenchmarkId, ScoredModelId};

use super::scored_models::COLUMNS;
use crate::store::db::{from_row, insert_rows, params, sql};
use crate::store::{Conn, Result, Tx};

from_row!(Answer { item, choice });
from_row!(UnreadableAnswer {
    item,
    outcome,
    text
});

pub struct AnswerSet {
    pub id: AnswerSetId,
    pub benchmark: BenchmarkId,
    pub model: ScoredModel,
    /// This is the endpoint's name for the model, unless the answers came in a file.
    pub model_id: Option<String>,
    /// A run that failed at once leaves a set without answers.
    pub has_answers: bool,
}
from_row!(AnswerSet { id, benchmark = "benchmark_id", model, model_id, has_answers });

/// Lists the sets of all benchmarks, in the order in which their models came.
pub async fn sets(conn: &mut Conn) -> Result<Vec<AnswerSet>> {
    sql!(
        "SELECT s.id, s.benchmark_id, s.model_id, {COLUMNS},
             EXISTS (SELECT 1 FROM answers WHERE answer_set_id = s.id) AS has_answers
         FROM answer_sets s JOIN scored_models m ON m.id = s.scored_model_id ORDER BY m.id, s.id"
    )
    .all(conn)
    .await
}

/// Finds or adds the model's set, and notes where its answers come from.
pub async fn find_or_add_set(
    tx: &mut Tx,
    benchmark: BenchmarkId,
    model: ScoredModelId,
    model_id: Option<String>,
) -> Result<AnswerSetId> {
    sql!(
        "INSERT INTO answer_sets (benchmark_id, scored_model_id, model_id) VALUES ($1, $2, $3)
         ON CONFLICT (benchmark_id, scored_model_id) DO UPDATE SET model_id = $3 RETURNING id",
        benchmark,
        model,
        model_id,
    )
    .one(tx)
    .await
}

/// Deletes a set with its answers, and the requests that gave them.
pub async fn delete_set(tx: &mut Tx, set: AnswerSetId) -> Result<()> {
    sql!("DELETE FROM answer_sets WHERE id = $1", set)
        .change_any(tx)
        .await
}

/// Stores answers to different items, each in place of any earlier one.
pub async fn put(tx: &mut Tx, set: AnswerSetId, answers: &[GivenAnswer]) -> Result<()> {
    let row = |given: &GivenAnswer| {
        params![
            set,
            given.answer.item,
            given.answer.choice,
            given.outcome,
            given.text
        ]
    };
    insert_rows(
        tx,
        "answers (answer_set_id, item, choice, outcome, text)",
        "ON CONFLICT (answer_set_id, item)
         DO UPDATE SET choice = excluded.choice, outcome = excluded.outcome, text = excluded.text",
        answers.iter().map(row).collect(),
    )
    .await
}

pub async fn all(conn: &mut Conn, set: AnswerSetId) -> Result<Vec<Answer>> {
    sql!(
        "SELECT item, choice FROM answers WHERE answer_set_id = $1 ORDER BY item",
        set
    )
    .all_in_bulk(conn)
    .await
}

pub async fn unreadable(conn: &mut Conn, set: AnswerSetId) -> Result<Vec<UnreadableAnswer>> {
    sql!("SELECT item, outcome, text FROM answers WHERE answer_set_id = $1 AND choice IS NULL ORDER BY item", set).all(conn).await
}
