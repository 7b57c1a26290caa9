//! Captions that were collected elsewhere.

use tacit_domain::Timestamp;
use tacit_domain::id::{CaptionId, ConditionId, ImageId, ImportedWorkerId, StudyId};
use tacit_domain::images::Digest;
use tacit_domain::import::ImportedCaptions;
use tacit_domain::words::count_words;

use crate::store::db::{Row, insert_rows, params, sql, with_rows};
use crate::store::review::summaries;
use crate::store::{Conn, Result, Tx};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Imported {
    pub condition: ConditionId,
    pub worker: Option<ImportedWorkerId>,
    pub image: ImageId,
    pub text: String,
}

/// Finds a worker by the digest of their name's `comparable` form, and adds them if they are new.
/// Release 0.1.0 stored that of the `exact` spelling, which is tried first.
pub async fn worker(
    tx: &mut Tx,
    study: StudyId,
    exact: &Digest,
    comparable: &Digest,
) -> Result<ImportedWorkerId> {
    let known = sql!(
        "SELECT id FROM imported_workers WHERE study_id = $1 AND name_digest = $2",
        study,
        exact
    );
    if let Some(id) = known.optional(tx, Row::first).await? {
        return Ok(id);
    }
    sql!(
        "INSERT INTO imported_workers (study_id, name_digest) VALUES ($1, $2)
         ON CONFLICT (study_id, name_digest) DO UPDATE SET name_digest = $2 RETURNING id",
        study,
        comparable,
    )
    .value(tx)
    .await
}

pub async fn of_condition(
    conn: &mut Conn,
    condition: ConditionId,
) -> Result<Vec<(CaptionId, Imported)>> {
    sql!(
        "SELECT id, imported_by, image_id, text FROM captions
         WHERE condition_id = $1 AND submission_id IS NULL ORDER BY id DESC",
        condition
    )
    .all(conn, |row| {
        let caption = Imported {
            condition,
            worker: row.get("imported_by")?,
            image: row.get("image_id")?,
            text: row.get("text")?,
        };
        Ok((row.get("id")?, caption))
    })
    .await
}

/// Lists the conditions that have any.
pub async fn by_condition(conn: &mut Conn, study: StudyId) -> Result<Vec<ImportedCaptions>> {
    sql!(
        "SELECT k.name,
           (SELECT COUNT(*) FROM captions WHERE condition_id = k.id AND submission_id IS NULL) AS captions,
           (SELECT COUNT(*) FROM labels l CROSS JOIN hits h CROSS JOIN captions c
            WHERE h.id = l.hit_id AND c.id = h.caption_id AND l.is_current
              AND c.condition_id = k.id AND c.submission_id IS NULL) AS labels
         FROM conditions k WHERE k.study_id = $1
           AND EXISTS (SELECT 1 FROM captions WHERE condition_id = k.id AND submission_id IS NULL)
         ORDER BY k.position",
        study,
    )
    .all(conn, |row| {
        Ok(ImportedCaptions { condition: row.get("name")?, captions: row.get("captions")?, labels: row.get("labels")? })
    })
    .await
}

/// Returns an id that is below those of all the new captions.
pub async fn insert(
    tx: &mut Tx,
    study: StudyId,
    captions: &[Imported],
    now: Timestamp,
) -> Result<CaptionId> {
    let last = sql!("SELECT COALESCE(MAX(id), 0) FROM captions")
        .value(tx)
        .await?;
    let row = |c: &Imported| {
        params![
            c.condition,
            c.worker,
            c.image,
            c.text,
            count_words(&c.text),
            now
        ]
    };
    for chunk in captions.chunks(10_000) {
        let into = "captions (condition_id, imported_by, image_id, text, words, imported_at)";
        insert_rows(tx, into, "", chunk.iter().map(row).collect()).await?;
    }
    summaries::add_imported(tx, study, last).await?;
    Ok(last)
}

/// Deletes these imported captions, with their hits and labels. Each one's author must keep a caption.
pub async fn delete_some(tx: &mut Tx, captions: &[CaptionId]) -> Result<()> {
    for &caption in captions {
        summaries::subtract_imported(tx, caption).await?;
    }
    let rows = captions.iter().map(|id| params![id]).collect();
    with_rows(tx, "DELETE FROM captions WHERE id IN (", ")", rows).await
}

pub async fn delete(tx: &mut Tx, condition: ConditionId) -> Result<()> {
    summaries::delete_imported(tx, condition).await?;
    sql!(
        "DELETE FROM captions WHERE condition_id = $1 AND submission_id IS NULL",
        condition
    )
    .run(tx)
    .await
    .map(drop)
}
