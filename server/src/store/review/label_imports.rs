//! Imports of labels, each of which can be taken back as a whole.

use tacit_domain::Timestamp;
use tacit_domain::id::{LabelImportId, StudyId};
use tacit_domain::import::LabelImport;

use super::hits::{self, Hit};
use super::labels;
use crate::store::db::sql;
use crate::store::{Conn, Result, Tx};

pub async fn insert(
    tx: &mut Tx,
    study: StudyId,
    actor: &str,
    now: Timestamp,
) -> Result<LabelImportId> {
    sql!(
        "INSERT INTO label_imports (study_id, made_at, actor) VALUES ($1, $2, $3) RETURNING id",
        study,
        now,
        actor,
    )
    .value(tx)
    .await
}

/// Lists the imports that still have labels, newest first.
pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<Vec<LabelImport>> {
    sql!(
        "SELECT i.id, i.made_at, i.actor, COUNT(*) AS labels,
           MIN(l.reviewer) AS first_reviewer, COUNT(DISTINCT l.reviewer) AS reviewers
         FROM label_imports i JOIN labels l ON l.import_id = i.id
         WHERE i.study_id = $1 AND NOT l.is_withdrawn GROUP BY i.id ORDER BY i.id DESC",
        study,
    )
    .all(conn, |row| {
        Ok(LabelImport {
            id: row.get("id")?,
            made_at: row.get("made_at")?,
            actor: row.get("actor")?,
            labels: row.get("labels")?,
            first_reviewer: row.get("first_reviewer")?,
            reviewers: row.get("reviewers")?,
        })
    })
    .await
}

/// Withdraws the import's labels, so that those they replaced are current again. Returns their hits.
pub async fn withdraw(tx: &mut Tx, import: LabelImportId) -> Result<Vec<Hit>> {
    let changed = sql!(
        "SELECT * FROM hits WHERE id IN (SELECT hit_id FROM labels WHERE import_id = $1)",
        import
    );
    let changed = changed.all(tx, hits::hit).await?;
    sql!(
        "UPDATE labels SET is_withdrawn = TRUE WHERE import_id = $1",
        import
    )
    .run(tx)
    .await?;
    for hit in &changed {
        labels::choose_current(tx, hit.id).await?;
    }
    Ok(changed)
}
