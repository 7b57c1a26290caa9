//! Captions that were collected elsewhere.

use tacit_app::domain::Timestamp;
use tacit_app::domain::id::{CaptionId, ConditionId, ImageId, ImportedWorkerId, StudyId};
use tacit_app::domain::image::Digest;
use tacit_app::domain::words::count_words;

use super::db::{insert_rows, params, sql};
use super::{Conn, Result, Tx, summaries};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Imported {
    pub condition: ConditionId,
    pub worker: Option<ImportedWorkerId>,
    pub image: ImageId,
    pub text: String,
}

/// The worker whose name has this digest, who is added if they are new.
pub async fn worker(tx: &mut Tx, study: StudyId, name: &Digest) -> Result<ImportedWorkerId> {
    sql!(
        "INSERT INTO imported_workers (study_id, name_digest) VALUES ($1, $2)
         ON CONFLICT (study_id, name_digest) DO UPDATE SET name_digest = $2 RETURNING id",
        study,
        name,
    )
    .value(tx)
    .await
}

pub async fn of_condition(conn: &mut Conn, condition: ConditionId) -> Result<Vec<Imported>> {
    sql!("SELECT imported_by, image_id, text FROM captions WHERE condition_id = $1 AND submission_id IS NULL", condition)
        .all(conn, |row| Ok(Imported { condition, worker: row.get("imported_by")?, image: row.get("image_id")?, text: row.get("text")? }))
        .await
}

/// Returns an id that is below those of all the new captions.
pub async fn insert(
    tx: &mut Tx,
    study: StudyId,
    captions: &[Imported],
    now: Timestamp,
) -> Result<CaptionId> {
    let last = sql!("SELECT COALESCE(MAX(id), 0) FROM captions").value(tx).await?;
    let row =
        |c: &Imported| params![c.condition, c.worker, c.image, c.text, count_words(&c.text), now];
    for chunk in captions.chunks(10_000) {
        let into = "captions (condition_id, imported_by, image_id, text, words, imported_at)";
        insert_rows(tx, into, "", chunk.iter().map(row).collect()).await?;
    }
    summaries::add_imported(tx, study, last).await?;
    Ok(last)
}

/// Returns their number.
pub async fn delete(tx: &mut Tx, condition: ConditionId) -> Result<u64> {
    summaries::delete_imported(tx, condition).await?;
    sql!("DELETE FROM captions WHERE condition_id = $1 AND submission_id IS NULL", condition)
        .run(tx)
        .await
}
