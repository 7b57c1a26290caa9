//! Imports of labels, each of which can be taken back as a whole.

use tacit_domain::Timestamp;
use tacit_domain::id::{HitId, LabelId, LabelImportId, StudyId};
use tacit_domain::import::LabelImport;

use crate::store::db::{from_row, sql};
use crate::store::versions::is_current;
use crate::store::{Conn, Result, Tx};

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
    study: StudyId,
    actor: &str,
    version: i64,
    now: Timestamp,
) -> Result<LabelImportId> {
    sql!(
        "INSERT INTO label_imports (study_id, made_at, actor, since) VALUES ($1, $2, $3, $4) RETURNING id",
        study, now, actor, version,
    ).one(tx).await
}

/// Lists the imports that still have labels, newest first.
pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<Vec<LabelImport>> {
    let is_current = is_current("i");
    sql!(
        "SELECT i.id, i.made_at, i.actor, COUNT(*) AS labels,
             MIN(r.name) AS first_reviewer, COUNT(DISTINCT r.id) AS reviewers
         FROM label_imports i JOIN labels l ON l.import_id = i.id JOIN reviewers r ON r.id = l.reviewer_id
         WHERE i.study_id = $1 AND {is_current} AND NOT l.is_withdrawn
         GROUP BY i.id ORDER BY i.id DESC",
        study,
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
