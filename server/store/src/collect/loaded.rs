//! What a study that is loaded from a report takes over from the original, beside its captions.

use tacit_domain::author::{Author, AuthorName};
use tacit_domain::id::{AuthorId, ConditionId, StudyId};
use tacit_domain::images::Digest;

use crate::db::{from_row, sql};
use crate::{Conn, Result, Tx};

/// Returns the digest of the report that the study was made for, unless loading that has ended.
pub async fn unfinished_report(conn: &mut Conn, study: StudyId) -> Result<Option<Digest>> {
    sql!(
        "SELECT unfinished_report FROM studies WHERE id = $1 AND unfinished_report IS NOT NULL",
        study
    )
    .optional(conn)
    .await
}

pub async fn set_unfinished_report(
    tx: &mut Tx,
    study: StudyId,
    report: Option<&Digest>,
) -> Result<()> {
    sql!(
        "UPDATE studies SET unfinished_report = $2 WHERE id = $1",
        study,
        report.cloned()
    )
    .change_one(tx)
    .await
}

/// Authors with the same `batch` captioned the same photos in the original study.
pub struct LoadedBatch {
    pub author: Author,
    pub batch: i64,
}
from_row!(LoadedBatch { author, batch });

pub async fn batches(conn: &mut Conn, condition: ConditionId) -> Result<Vec<LoadedBatch>> {
    sql!(
        "SELECT b.author_id, a.kind AS author_kind, a.number AS author_number, b.batch
         FROM loaded_batches b JOIN authors a ON a.id = b.author_id WHERE b.condition_id = $1",
        condition
    )
    .all_in_bulk(conn)
    .await
}

pub async fn set_batch(
    tx: &mut Tx,
    condition: ConditionId,
    author: AuthorId,
    batch: i64,
) -> Result<()> {
    sql!("INSERT INTO loaded_batches (condition_id, author_id, batch) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", condition, author, batch).change_any(tx).await
}

/// Finds the author with this pseudonym, and adds them if they are new.
pub async fn find_or_add_author(
    tx: &mut Tx,
    study: StudyId,
    name: AuthorName,
    model: Option<&str>,
) -> Result<AuthorId> {
    sql!(
        "INSERT INTO authors (study_id, kind, number, model) VALUES ($1, $2, $3, $4)
         ON CONFLICT (study_id, kind, number) DO UPDATE SET number = $3 RETURNING id",
        study,
        name.kind,
        name.number,
        model.map(String::from)
    )
    .one(tx)
    .await
}
