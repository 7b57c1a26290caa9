//! Captions that were collected elsewhere.

use tacit_domain::author::AuthorKind;
use tacit_domain::id::{AuthorId, CaptionId, ConditionId, StudyId};
use tacit_domain::import::ImportedCaptions;

use super::captions::Caption;
use crate::db::{IdList, from_row, sql};
use crate::review::labels;
use crate::versions::is_current;
use crate::{Conn, Result, Tx};

from_row!(ImportedCaptions { condition = "name", captions, labels, checks });

pub struct StoredCaption {
    pub id: CaptionId,
    pub author_kind: AuthorKind,
    pub caption: Caption,
}
from_row!(StoredCaption {
    id,
    author_kind,
    caption
});

/// Lists a condition's captions, newest first.
pub async fn of_condition(
    conn: &mut Conn,
    study: StudyId,
    condition: ConditionId,
) -> Result<Vec<StoredCaption>> {
    let is_current = is_current("c");
    sql!(
        "SELECT c.id, c.condition_id, c.author_id, a.kind AS author_kind, c.image_id, c.text
         FROM captions c CROSS JOIN authors a
         WHERE a.id = c.author_id AND c.condition_id = $2 AND {is_current}
         ORDER BY c.id DESC",
        study,
        condition,
    )
    .all(conn)
    .await
}

pub async fn set_author(tx: &mut Tx, captions: &[CaptionId], author: AuthorId) -> Result<()> {
    let listed = tx.ids_in("$1");
    sql!(
        "UPDATE captions SET author_id = $2 WHERE id IN {listed}",
        IdList(captions),
        author
    )
    .change_any(tx)
    .await
}

pub struct RemainingCaption {
    pub id: CaptionId,
    /// The version of the study that its import made.
    pub since: i64,
}
from_row!(RemainingCaption { id, since });

/// Returns up to `limit` of a condition's imported captions that have yet to be removed, by the order of
/// their imports. It passes over the imports before the version `since`.
pub async fn some_remaining(
    conn: &mut Conn,
    condition: ConditionId,
    since: i64,
    limit: usize,
) -> Result<Vec<RemainingCaption>> {
    sql!(
        "SELECT id, since FROM captions
         WHERE condition_id = $1 AND origin <> 'worker' AND since >= $2 AND until IS NULL
         ORDER BY since LIMIT $3",
        condition,
        since,
        limit,
    )
    .all_in_bulk(conn)
    .await
}

/// Counts the imported captions, and their labels and checks, of each condition that has any.
pub async fn by_condition(conn: &mut Conn, study: StudyId) -> Result<Vec<ImportedCaptions>> {
    let is_imported = format!(
        "c.condition_id = k.id AND c.origin <> 'worker' AND {}",
        is_current("c")
    );
    let stands = labels::stands(study.into());
    sql!(
        "SELECT k.name, (SELECT COUNT(*) FROM captions c WHERE {is_imported}) AS captions,
             (SELECT COUNT(DISTINCT l.hit_id || ' ' || l.reviewer_id || ' ' || l.is_ruling)
              FROM labels l CROSS JOIN hits h CROSS JOIN captions c
              WHERE h.id = l.hit_id AND c.id = h.caption_id AND {is_imported} AND {stands}) AS labels,
             (SELECT COUNT(*) FROM captions c CROSS JOIN checks v
              WHERE {is_imported} AND c.check_outcome IS NOT NULL AND v.caption_id = c.id) AS checks
         FROM conditions k WHERE k.study_id = $1 AND EXISTS (SELECT 1 FROM captions c WHERE {is_imported})
         ORDER BY k.position",
        study,
    ).all(conn).await
}

/// Takes the captions out of this version and later ones. The clean-up then deletes them.
pub async fn remove_from_version(tx: &mut Tx, captions: &[CaptionId], version: i64) -> Result<()> {
    let listed = tx.ids_in("$1");
    sql!(
        "UPDATE captions SET until = $2 WHERE id IN {listed}",
        IdList(captions),
        version
    )
    .change_any(tx)
    .await
}
