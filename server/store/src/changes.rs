//! The log of who changed what.

use std::ops::Range;

use tacit_domain::Timestamp;
use tacit_domain::change::amendment::DatedAmendment;
use tacit_domain::change::{Change, STUDY_CREATED};
use tacit_domain::parse::Slug;
use tacit_domain::study::Study;

use super::db::{Json, from_row, sql};
use super::versions::{OF_STUDY, is_current};
use super::{Conn, Result, Tx};

from_row!(Change {
    made_at,
    actor,
    study,
    action
});

pub async fn insert(tx: &mut Tx, change: &Change, amendments: Vec<DatedAmendment>) -> Result<()> {
    sql!(
        "INSERT INTO changes (made_at, actor, study, action, amendments) VALUES ($1, $2, $3, $4, $5)",
        change.made_at,
        change.actor,
        change.study,
        change.action,
        Json(amendments),
    )
    .change_one(tx)
    .await
}

/// Returns the filter for the entries about the study whose name is in this parameter.
///
/// A deleted study may have had the same name. Times cannot tell the two apart, since clocks differ.
fn of_study(parameter: &str) -> String {
    format!(
        "study = {parameter} AND id >= (SELECT COALESCE(MAX(id), 0) FROM changes
            WHERE study = {parameter} AND action = '{STUDY_CREATED}')"
    )
}

/// Returns the filter for the entries about the study in `$1`, or for all entries.
fn about(study: Option<&Slug>) -> String {
    study.map_or_else(|| "TRUE".into(), |_| of_study("$1"))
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

/// How far a study has come, which tells whether a change to it is an amendment.
pub struct Stage {
    /// It has a caption, or has had one.
    pub has_begun: bool,
    pub has_labels: bool,
}
from_row!(Stage {
    has_begun,
    has_labels
});

pub async fn stage(conn: &mut Conn, study: &Study) -> Result<Stage> {
    let is_current = is_current("m");
    let of_study = of_study("$2");
    sql!(
        "SELECT (EXISTS (SELECT 1 FROM caption_counts m WHERE study_id = $1 AND {is_current})
              OR EXISTS (SELECT 1 FROM submissions WHERE study_id = $1 AND finished_at IS NOT NULL AND batch_id IS NOT NULL)
              OR EXISTS (SELECT 1 FROM changes WHERE {of_study} AND COALESCE(amendments, '') <> '[]')) AS has_begun,
            EXISTS (SELECT 1 FROM hit_states WHERE study_id = $1 AND verdict IS NOT NULL) AS has_labels",
        study.id,
        study.settings.slug,
    )
    .one(conn)
    .await
}

/// What a study's next version does to one condition.
pub struct PendingImport {
    pub condition: String,
    pub is_new: bool,
    pub added: usize,
    pub removed: usize,
}
from_row!(PendingImport { condition = "name", is_new, added, removed });

/// Counts the imported captions that begin and end with version `next`, for each condition.
pub async fn pending_imports(
    conn: &mut Conn,
    study: &Study,
    next: i64,
) -> Result<Vec<PendingImport>> {
    sql!(
        "SELECT name, since = $2 AS is_new,
            (SELECT COUNT(*) FROM captions c WHERE condition_id = k.id AND origin <> 'worker' AND c.since = $2) AS added,
            (SELECT COUNT(*) FROM captions WHERE condition_id = k.id AND until = $2) AS removed
         FROM conditions k WHERE study_id = $1 ORDER BY position",
        study.id,
        next,
    )
    .all(conn)
    .await
}

/// Lists the amendments that were stored with a study's entries, oldest first.
pub async fn amendments(conn: &mut Conn, study: &Slug) -> Result<Vec<DatedAmendment>> {
    let about = about(Some(study));
    let lists: Vec<Json<Vec<DatedAmendment>>> = sql!(
        "SELECT amendments FROM changes WHERE {about} AND amendments <> '[]' ORDER BY id",
        study.clone()
    )
    .all(conn)
    .await?;
    Ok(lists.into_iter().flat_map(|Json(list)| list).collect())
}

/// Lists the entries of a release that stored no amendments, oldest first, if the study had captions then.
pub async fn of_earlier_release(conn: &mut Conn, study: &Slug) -> Result<Vec<Change>> {
    let about = about(Some(study));
    sql!(
        "SELECT * FROM changes WHERE {about} AND amendments IS NULL ORDER BY id",
        study.clone()
    )
    .all(conn)
    .await
}

/// Returns when the oldest of a study's captions was finished or imported.
pub async fn oldest_caption(conn: &mut Conn, study: &Study) -> Result<Option<Timestamp>> {
    sql!(
        "SELECT finished_at AS made_at FROM submissions WHERE study_id = $1 AND finished_at IS NOT NULL AND batch_id IS NOT NULL
         UNION ALL SELECT imported_at FROM captions WHERE {OF_STUDY} AND origin <> 'worker'
         ORDER BY made_at LIMIT 1",
        study.id
    )
    .optional(conn)
    .await
}
