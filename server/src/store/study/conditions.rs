//! A study's conditions.

use tacit_domain::id::{ConditionId, StudyId};
use tacit_domain::study::{Condition, ConditionSpec};
use tacit_domain::words::LengthRule;

use crate::store::db::{Row, sql};
use crate::store::{Conn, Result, Tx};

fn condition(row: &Row) -> Result<Condition> {
    let spec = ConditionSpec {
        name: row.get("name")?,
        preset: row.get("preset")?,
        instructions: row.get("instructions")?,
        length: LengthRule {
            min_words: row.get("min_words")?,
            max_words: row.get("max_words")?,
        },
        has_workers: row.get("has_workers")?,
    };
    Ok(Condition {
        id: row.get("id")?,
        spec,
    })
}

pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<Vec<Condition>> {
    sql!(
        "SELECT * FROM conditions WHERE study_id = $1 ORDER BY position",
        study
    )
    .all(conn, condition)
    .await
}

pub async fn get(conn: &mut Conn, id: ConditionId) -> Result<Condition> {
    sql!("SELECT * FROM conditions WHERE id = $1", id)
        .one(conn, condition)
        .await
}

/// Those that a real worker has seen.
pub async fn in_use(conn: &mut Conn, study: StudyId) -> Result<Vec<Condition>> {
    sql!(
        "SELECT * FROM conditions c WHERE study_id = $1
         AND EXISTS (SELECT 1 FROM submissions WHERE condition_id = c.id AND status <> 'preview')
         ORDER BY position",
        study,
    )
    .all(conn, condition)
    .await
}

/// The names of those that have imported captions.
pub async fn with_imports(conn: &mut Conn, study: StudyId) -> Result<Vec<String>> {
    sql!(
        "SELECT name FROM conditions k WHERE study_id = $1
         AND EXISTS (SELECT 1 FROM captions WHERE condition_id = k.id AND submission_id IS NULL)
         ORDER BY position",
        study,
    )
    .all(conn, Row::first)
    .await
}

pub async fn rename(tx: &mut Tx, id: ConditionId, name: &str) -> Result<()> {
    sql!("UPDATE conditions SET name = $2 WHERE id = $1", id, name)
        .change_one(tx)
        .await
}

/// Adds the condition, or changes the one that has its name.
pub async fn save(
    tx: &mut Tx,
    study: StudyId,
    position: usize,
    spec: &ConditionSpec,
) -> Result<()> {
    sql!(
        "INSERT INTO conditions
           (study_id, name, position, preset, instructions, min_words, max_words, has_workers)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (study_id, name) DO UPDATE
         SET (position, preset, instructions, min_words, max_words, has_workers)
           = ($3, $4, $5, $6, $7, $8)",
        study,
        spec.name,
        position,
        spec.preset,
        spec.instructions,
        spec.length.min_words,
        spec.length.max_words,
        spec.has_workers,
    )
    .change_one(tx)
    .await
}

pub async fn delete(tx: &mut Tx, id: ConditionId) -> Result<()> {
    sql!("DELETE FROM conditions WHERE id = $1", id)
        .change_one(tx)
        .await
}
