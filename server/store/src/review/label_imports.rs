//! Imports of labels, each of which can be taken back as a whole.

use tacit_domain::Timestamp;
use tacit_domain::id::{HitId, LabelId, LabelImportId};
use tacit_domain::import::LabelImport;

use super::Owner;
use crate::db::{from_row, sql};
use crate::{Conn, Result, Tx};

from_row!(LabelImport {
    id,
    made_at,
    actor,
    labels,
    first_reviewer,
    reviewers
});

/// Adds an import whose labels stand from this version on.
pub async fn insert(
    tx: &mut Tx,
    owner: impl Into<Owner>,
    actor: &str,
    version: i64,
    now: Timestamp,
) -> Result<LabelImportId> {
    let owner = owner.into();
    let column = owner.column();
    sql!(
        "INSERT INTO label_imports ({column}, made_at, actor, since) VALUES ($1, $2, $3, $4) RETURNING id",
        owner.id(), now, actor, version,
    ).one(tx).await
}

/// Lists the imports that still have labels, newest first.
pub async fn of(conn: &mut Conn, owner: Owner) -> Result<Vec<LabelImport>> {
    let column = owner.column();
    let is_current = owner.is_current();
    sql!(
        "SELECT s.id, s.made_at, s.actor, COUNT(*) AS labels,
             MIN(r.name) AS first_reviewer, COUNT(DISTINCT r.id) AS reviewers
         FROM label_imports s JOIN labels l ON l.import_id = s.id JOIN reviewers r ON r.id = l.reviewer_id
         WHERE s.{column} = $1 AND {is_current} AND NOT l.is_withdrawn
         GROUP BY s.id ORDER BY s.id DESC",
        owner.id(),
    ).all(conn).await
}

/// Takes an import back from this version on. The labels that it replaced then stand again.
pub async fn remove_from_version(tx: &mut Tx, import: LabelImportId, version: i64) -> Result<()> {
    sql!(
        "UPDATE label_imports SET until = $2 WHERE id = $1",
        import,
        version
    )
    .change_one(tx)
    .await
}

pub struct ImportedLabel {
    pub id: LabelId,
    pub hit: HitId,
}
from_row!(ImportedLabel { id, hit = "hit_id" });

/// Returns an import's next `limit` labels.
pub async fn labels_after(
    conn: &mut Conn,
    import: LabelImportId,
    after: LabelId,
    limit: usize,
) -> Result<Vec<ImportedLabel>> {
    sql!(
        "SELECT id, hit_id FROM labels WHERE import_id = $1 AND id > $2 ORDER BY id LIMIT $3",
        import,
        after,
        limit
    )
    .all(conn)
    .await
}
