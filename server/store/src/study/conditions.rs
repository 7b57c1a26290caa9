//! A study's conditions.

use tacit_domain::id::{ConditionId, StudyId};
use tacit_domain::length::LengthRule;
use tacit_domain::study::{Condition, ConditionSpec, Manner};

use crate::db::{from_row, sql};
use crate::versions::CURRENT_VERSION;
use crate::{Conn, Result, Tx};

from_row!(Condition { id, spec });
from_row!(ConditionSpec {
    name,
    display_name,
    replicates,
    preset,
    instructions,
    length,
    manner,
    questions,
    has_workers
});
from_row!(Manner {
    input,
    min_seconds,
    among
});
from_row!(LengthRule {
    min_words,
    max_words,
    min_characters
});

pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<Vec<Condition>> {
    sql!("SELECT * FROM conditions WHERE study_id = $1 AND since <= {CURRENT_VERSION} ORDER BY position", study).all(conn).await
}

pub async fn get(conn: &mut Conn, id: ConditionId) -> Result<Condition> {
    sql!("SELECT * FROM conditions WHERE id = $1", id)
        .one(conn)
        .await
}

/// Lists the conditions that a real worker has seen.
pub async fn in_use(conn: &mut Conn, study: StudyId) -> Result<Vec<Condition>> {
    sql!(
        "SELECT * FROM conditions c WHERE study_id = $1
         AND EXISTS (SELECT 1 FROM submissions WHERE condition_id = c.id AND status <> 'preview')
         ORDER BY position",
        study,
    )
    .all(conn)
    .await
}

/// Names the conditions that have imported captions, even of an import that is under way.
pub async fn with_imports(conn: &mut Conn, study: StudyId) -> Result<Vec<String>> {
    sql!(
        "SELECT name FROM conditions k WHERE study_id = $1
         AND EXISTS (SELECT 1 FROM captions WHERE condition_id = k.id AND origin <> 'worker')
         ORDER BY position",
        study,
    )
    .all(conn)
    .await
}

/// Lists the conditions in which a model has written captions.
pub async fn with_model_captions(conn: &mut Conn, study: StudyId) -> Result<Vec<Condition>> {
    sql!(
        "SELECT * FROM conditions k WHERE study_id = $1
         AND EXISTS (SELECT 1 FROM photo_requests WHERE condition_id = k.id AND caption_id IS NOT NULL)
         ORDER BY position",
        study
    )
    .all(conn)
    .await
}

/// Tells whether the condition has a caption that this model did not write.
pub async fn has_other_author(conn: &mut Conn, id: ConditionId, model: &str) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM captions c JOIN authors a ON a.id = c.author_id
         WHERE c.condition_id = $1 AND a.model IS DISTINCT FROM $2)",
        id,
        model
    )
    .one(conn)
    .await
}

/// Names the other studies' conditions that have captions, as `STUDY:CONDITION`.
pub async fn names_elsewhere(conn: &mut Conn, study: StudyId) -> Result<Vec<String>> {
    sql!(
        "SELECT s.slug || ':' || k.name FROM conditions k JOIN studies s ON s.id = k.study_id
         WHERE s.id <> $1 AND NOT s.is_deleted AND k.since <= s.version
           AND EXISTS (SELECT 1 FROM caption_counts WHERE condition_id = k.id)
         ORDER BY s.id DESC, k.position",
        study
    )
    .all(conn)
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
        "INSERT INTO conditions (study_id, name, position, preset, instructions, min_words, max_words, has_workers, min_characters, questions,
                                 display_name, replicates, input, min_seconds, among)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
         ON CONFLICT (study_id, name) DO UPDATE SET since = 0, display_name = $11, replicates = $12,
            input = $13, min_seconds = $14, among = $15,
            (position, preset, instructions, min_words, max_words, has_workers, min_characters, questions)
            = ($3, $4, $5, $6, $7, $8, $9, $10)",
        study,
        spec.name,
        position,
        spec.preset,
        spec.instructions,
        spec.length.min_words,
        spec.length.max_words,
        spec.has_workers,
        spec.length.min_characters,
        spec.questions,
        spec.display_name,
        spec.replicates,
 spec.manner.input, spec.manner.min_seconds, spec.manner.among,
    )
    .change_one(tx)
    .await
}

pub async fn delete(tx: &mut Tx, id: ConditionId) -> Result<()> {
    sql!("DELETE FROM conditions WHERE id = $1", id)
        .change_one(tx)
        .await
}

/// Adds a condition that readers see only from this version on, and returns its id. If the study has
/// one by this name already, it returns that.
pub async fn add_in_version(
    tx: &mut Tx,
    study: StudyId,
    spec: &ConditionSpec,
    version: i64,
) -> Result<ConditionId> {
    sql!(
        "INSERT INTO conditions
             (study_id, name, preset, instructions, min_words, max_words, has_workers, since, position)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, (SELECT COUNT(*) FROM conditions WHERE study_id = $1))
         ON CONFLICT (study_id, name) DO UPDATE SET name = $2 RETURNING id",
        study, spec.name, spec.preset, spec.instructions, spec.length.min_words, spec.length.max_words, spec.has_workers, version,
    ).one(tx).await
}

/// Adds a condition after the others, and returns its id.
pub async fn append(tx: &mut Tx, study: StudyId, spec: &ConditionSpec) -> Result<ConditionId> {
    let position = sql!("SELECT COUNT(*) FROM conditions WHERE study_id = $1", study)
        .one(tx)
        .await?;
    save(tx, study, position, spec).await?;
    sql!(
        "SELECT id FROM conditions WHERE study_id = $1 AND name = $2",
        study,
        spec.name
    )
    .one(tx)
    .await
}

/// Deletes a model's condition if nothing was stored in it, and closes the gap in the order.
pub async fn delete_if_unused(tx: &mut Tx, study: StudyId, condition: ConditionId) -> Result<()> {
    let deletion = sql!(
        "DELETE FROM conditions WHERE id = $1 AND NOT has_workers
            AND NOT EXISTS (SELECT 1 FROM photo_requests WHERE condition_id = $1)
            AND NOT EXISTS (SELECT 1 FROM captions WHERE condition_id = $1)
         RETURNING position",
        condition
    );
    let Some(position) = deletion.optional::<usize>(tx).await? else {
        return Ok(());
    };
    sql!(
        "UPDATE conditions SET position = position - 1 WHERE study_id = $1 AND position > $2",
        study,
        position
    )
    .change_any(tx)
    .await
}
