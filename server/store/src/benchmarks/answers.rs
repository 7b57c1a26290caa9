//! Models' answers, in one set for each model and benchmark.

use tacit_domain::benchmarks::{
    Answer, Correction, GivenAnswer, ModelAnswers, Options, PromptVersion, Reading, ScoredModel,
};
use tacit_domain::id::{AnswerSetId, BenchmarkId, ScoredModelId};
use tacit_domain::models::READER_VERSION;

use super::scored_models::COLUMNS;
use crate::db::{from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

from_row!(Answer { item, choice });
from_row!(Reading { item, read_as = "choice", outcome, text, shown, correction });
from_row!(Correction { by = "corrected_by", choice = "corrected_choice" });
from_row!(Option<Correction> if "corrected_by");

/// The filter for the answers that count as right or wrong.
const IS_SCORED: &str =
    "(corrected_by IS NOT NULL OR outcome NOT IN ('refused', 'rejected', 'failed'))";

pub struct AnswerSet {
    pub id: AnswerSetId,
    pub benchmark: BenchmarkId,
    pub model: ScoredModel,
    /// This is the endpoint's name for the model, unless the answers came in a file.
    pub model_id: Option<String>,
    pub prompt: Option<PromptVersion>,
    /// A run that failed at once, or got only refusals, leaves a set with no answer to score.
    pub has_answers: bool,
}
from_row!(AnswerSet { id, benchmark = "benchmark_id", model, model_id, prompt, has_answers });

/// Lists the sets of all benchmarks, in the order in which their models came.
pub async fn sets(conn: &mut Conn) -> Result<Vec<AnswerSet>> {
    sql!(
        "SELECT s.id, s.benchmark_id, s.model_id, s.prompt, {COLUMNS},
             EXISTS (SELECT 1 FROM answers WHERE answer_set_id = s.id AND {IS_SCORED}) AS has_answers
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
        "INSERT INTO answer_sets (benchmark_id, scored_model_id, model_id, prompt, reader) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (benchmark_id, scored_model_id) DO UPDATE SET model_id = $3, prompt = $4 RETURNING id",
        benchmark,
        model,
        model_id,
        model_id.as_ref().map(|_| PromptVersion::CURRENT),
        READER_VERSION,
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

/// Stores answers to different items, each in place of any earlier one. Corrections stay.
pub async fn put(tx: &mut Tx, set: AnswerSetId, answers: &[GivenAnswer]) -> Result<()> {
    let row = |given: &GivenAnswer| {
        params![
            set,
            given.answer.item,
            given.answer.choice,
            given.outcome,
            given.text,
            given.has_whole_reply,
            given.shown
        ]
    };
    insert_rows(
        tx,
        "answers (answer_set_id, item, choice, outcome, text, has_whole_reply, shown)",
        "ON CONFLICT (answer_set_id, item)
         DO UPDATE SET choice = excluded.choice, outcome = excluded.outcome, text = excluded.text,
            has_whole_reply = excluded.has_whole_reply, shown = excluded.shown",
        answers.iter().map(row).collect(),
    )
    .await
}

/// Reads a set's answers as they are scored.
pub async fn scored(conn: &mut Conn, set: AnswerSet) -> Result<ModelAnswers> {
    struct Counts {
        unscored: usize,
        corrected: usize,
    }
    from_row!(Counts {
        unscored,
        corrected
    });

    let answers = sql!(
        "SELECT item, CASE WHEN corrected_by IS NULL THEN choice ELSE corrected_choice END AS choice
         FROM answers WHERE answer_set_id = $1 AND {IS_SCORED} ORDER BY item",
        set.id
    );
    let counts = sql!(
        "SELECT COUNT(*) FILTER (WHERE NOT {IS_SCORED}) AS unscored, COUNT(corrected_by) AS corrected
         FROM answers WHERE answer_set_id = $1",
        set.id
    );
    let Counts {
        unscored,
        corrected,
    } = counts.one(conn).await?;
    Ok(ModelAnswers {
        id: set.id,
        model: set.model,
        answers: answers.all_in_bulk(conn).await?,
        prompt: set.prompt,
        unscored,
        corrected,
    })
}

pub async fn readings(conn: &mut Conn, set: AnswerSetId) -> Result<Vec<Reading>> {
    sql!(
        "SELECT * FROM answers WHERE answer_set_id = $1 ORDER BY item",
        set
    )
    .all(conn)
    .await
}

/// Sets or takes back the correction of one answer. Tells whether there is such an answer, with a text.
pub async fn correct(
    tx: &mut Tx,
    set: AnswerSetId,
    item: usize,
    correction: Option<&Correction>,
) -> Result<bool> {
    let change = sql!(
        "UPDATE answers SET corrected_by = $3, corrected_choice = $4 WHERE answer_set_id = $1 AND item = $2 AND text <> ''",
        set,
        item,
        correction.map(|correction| correction.by.clone()),
        correction.and_then(|correction| correction.choice),
    );
    Ok(change.run(tx).await? == 1)
}

/// Deletes a set's answers, and keeps the requests that gave them.
pub async fn clear(tx: &mut Tx, set: AnswerSetId) -> Result<()> {
    sql!("DELETE FROM answers WHERE answer_set_id = $1", set)
        .change_any(tx)
        .await
}

/// Stores a new reading of an answer. Tells whether that has changed its choice, or whether it is scored.
pub async fn set_reading(tx: &mut Tx, set: AnswerSetId, given: &GivenAnswer) -> Result<bool> {
    let earlier = sql!(
        "SELECT * FROM answers WHERE answer_set_id = $1 AND item = $2",
        set,
        given.answer.item
    );
    let Some(earlier) = earlier.optional::<Reading>(tx).await? else {
        return Ok(false);
    };
    if (earlier.read_as, earlier.outcome) != (given.answer.choice, given.outcome) {
        put(tx, set, std::slice::from_ref(given)).await?;
    }
    Ok(earlier.read_as != given.answer.choice
        || earlier.outcome.is_scored() != given.outcome.is_scored())
}

/// Lists the sets from files whose replies were read by older rules than today's.
pub async fn outdated_sets(conn: &mut Conn) -> Result<Vec<AnswerSetId>> {
    sql!(
        "SELECT id FROM answer_sets WHERE model_id IS NULL AND reader < $1",
        READER_VERSION
    )
    .all(conn)
    .await
}

pub struct StoredReply {
    pub item: usize,
    pub options: Options,
    pub text: String,
}
from_row!(StoredReply {
    item,
    options,
    text
});

/// Lists a set's replies to be read again, and marks the set as read by today's rules.
pub async fn take_replies(tx: &mut Tx, set: AnswerSetId) -> Result<Vec<StoredReply>> {
    sql!(
        "UPDATE answer_sets SET reader = $2 WHERE id = $1",
        set,
        READER_VERSION
    )
    .change_any(tx)
    .await?;
    sql!(
        "SELECT a.item, i.options, a.text FROM answers a JOIN answer_sets s ON s.id = a.answer_set_id
         JOIN benchmark_items i ON i.benchmark_id = s.benchmark_id AND i.position = a.item
         WHERE a.answer_set_id = $1 AND a.has_whole_reply",
        set
    )
    .all(tx)
    .await
}
