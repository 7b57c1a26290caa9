//! Labels. They are only ever added or withdrawn, and which of them count is worked out from those.

use std::collections::HashMap;

use itertools::Itertools;
use tacit_domain::Timestamp;
use tacit_domain::id::{HitId, LabelId, LabelImportId, ReviewerId};
use tacit_domain::review::history::StoredLabel;
use tacit_domain::review::label::Label;

use super::Owner;
use crate::db::{IdList, from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

from_row!(StoredLabel { id, hit = "hit_id", reviewer = "reviewer_id", label, made_at = "created_at", is_withdrawn, import = "import_id", lifetime });
from_row!(Label {
    reviewer,
    verdict,
    reason,
    note,
    is_ruling,
    keywords
});

/// Returns the filter for the labels `l` that are neither undone nor of an import that readers do not
/// see. `$1` must be the owner's id.
pub(crate) fn stands(owner: Owner) -> String {
    let column = owner.column();
    let is_current = owner.is_current();
    format!(
        "(NOT l.is_withdrawn AND (l.import_id IS NULL
             OR l.import_id IN (SELECT s.id FROM label_imports s WHERE s.{column} = $1 AND {is_current})))"
    )
}

/// The labels of some hits.
pub struct LabelsByHit(HashMap<HitId, Vec<StoredLabel>>);

impl LabelsByHit {
    /// Returns a hit's labels, oldest first.
    pub fn of(&self, hit: HitId) -> &[StoredLabel] {
        self.0.get(&hit).map_or(&[], Vec::as_slice)
    }
}

pub async fn of_hits(conn: &mut Conn, hits: &[HitId]) -> Result<LabelsByHit> {
    let listed = conn.ids_in("$1");
    let query = sql!(
        "SELECT l.id, l.hit_id, l.reviewer_id, r.name AS reviewer, l.verdict, l.reason, l.note,
             l.is_ruling, l.keywords, l.created_at, l.is_withdrawn, l.import_id,
             COALESCE(i.since, 0) AS since, i.until
         FROM labels l CROSS JOIN reviewers r LEFT JOIN label_imports i ON i.id = l.import_id
         WHERE r.id = l.reviewer_id AND l.hit_id IN {listed} ORDER BY l.id",
        IdList(hits),
    );
    let labels: Vec<StoredLabel> = query.all(conn).await?;
    Ok(LabelsByHit(
        labels.into_iter().into_group_map_by(|stored| stored.hit),
    ))
}

pub struct NewLabel<'a> {
    pub hit: HitId,
    pub reviewer: ReviewerId,
    pub label: &'a Label,
    pub import: Option<LabelImportId>,
}

/// Adds labels, each of which takes the place of its reviewer's current one.
pub async fn add(tx: &mut Tx, new: &[NewLabel<'_>], now: Timestamp) -> Result<()> {
    let rows = new.iter().map(
        |NewLabel {
             hit,
             reviewer,
             label,
             import,
         }| {
            params![
                hit,
                reviewer,
                label.verdict,
                label.reason,
                label.note,
                label.is_ruling,
                label.keywords,
                import,
                now
            ]
        },
    );
    let into = "labels
        (hit_id, reviewer_id, verdict, reason, note, is_ruling, keywords, import_id, created_at)";
    insert_rows(tx, into, "", rows.collect()).await
}

pub async fn withdraw(tx: &mut Tx, labels: &[LabelId]) -> Result<()> {
    let listed = tx.ids_in("$1");
    sql!(
        "UPDATE labels SET is_withdrawn = TRUE WHERE id IN {listed}",
        IdList(labels)
    )
    .change_any(tx)
    .await
}

/// Gives up to `limit` of one reviewer's labels to another, and returns the hit of each.
pub async fn reassign_some(
    tx: &mut Tx,
    from: ReviewerId,
    to: ReviewerId,
    limit: usize,
) -> Result<Vec<HitId>> {
    sql!(
        "UPDATE labels SET reviewer_id = $2
         WHERE id IN (SELECT id FROM labels WHERE reviewer_id = $1 LIMIT $3) RETURNING hit_id",
        from,
        to,
        limit,
    )
    .all(tx)
    .await
}
