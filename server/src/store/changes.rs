//! The log of who changed what.

use std::ops::Range;

use tacit_domain::change::Change;
use tacit_domain::parse::Slug;

use super::db::{from_row, sql};
use super::{Conn, Result, Tx};

from_row!(Change {
    made_at,
    actor,
    study,
    action
});

pub async fn insert(tx: &mut Tx, change: &Change) -> Result<()> {
    sql!(
        "INSERT INTO changes (made_at, actor, study, action) VALUES ($1, $2, $3, $4)",
        change.made_at,
        change.actor,
        change.study,
        change.action,
    )
    .change_one(tx)
    .await
}

/// Returns the filter for the entries about the study in `$1`, or for all entries.
/// A deleted study may have had the same name.
fn about(study: Option<&Slug>) -> &'static str {
    if study.is_some() {
        "study = $1 AND made_at >= (SELECT created_at FROM studies WHERE slug = $1)"
    } else {
        "TRUE"
    }
}

pub async fn count(conn: &mut Conn, study: Option<&Slug>) -> Result<usize> {
    let about = about(study);
    sql!("SELECT COUNT(*) FROM changes WHERE {about}", study.cloned())
        .one(conn)
        .await
}

/// Lists these rows of the log, newest first.
pub async fn list(
    conn: &mut Conn,
    study: Option<&Slug>,
    rows: Range<usize>,
) -> Result<Vec<Change>> {
    let about = about(study);
    sql!(
        "SELECT * FROM changes WHERE {about} ORDER BY id DESC LIMIT $2 OFFSET $3",
        study.cloned(),
        rows.len(),
        rows.start
    )
    .all(conn)
    .await
}
