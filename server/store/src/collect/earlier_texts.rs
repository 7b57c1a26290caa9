//! Text that a worker's draft has replaced, or that came too late to be saved.

use std::cmp::Reverse;
use std::hash::Hash;

use itertools::Itertools;
use tacit_domain::collect::draft::Edit;
use tacit_domain::collect::item::EarlierText;
use tacit_domain::id::{ItemId, SubmissionId};

use crate::db::{from_row, insert_rows, params, sql, with_rows};
use crate::{Conn, Result, Tx};

from_row!(EarlierText { position, text });

/// The most earlier texts that are kept for one item.
const MAX_EARLIER_TEXTS: usize = 20;

/// Text that is not the item's draft. If it is from an `edit`, it replaces what the same tab typed earlier
/// on the same revision.
pub struct Earlier {
    pub item: ItemId,
    pub text: String,
    pub edit: Option<Edit>,
}

impl Earlier {
    fn typed_at(&self) -> Option<i64> {
        self.edit.as_ref().map(|edit| edit.stamp.typed_at)
    }

    /// Returns what the texts that replace each other have in common: the item, tab and revision.
    fn row_key(&self) -> Option<impl Clone + Eq + Hash> {
        self.edit
            .as_ref()
            .map(|edit| (self.item, edit.stamp.tab, edit.base))
    }
}

/// Stores the texts, and drops the oldest ones of an item that then has too many.
pub async fn keep(tx: &mut Tx, texts: Vec<&Earlier>) -> Result<()> {
    // PostgreSQL lets one statement replace a row only once, so a tab's newest text stands for all.
    let newest_first = texts
        .iter()
        .enumerate()
        .sorted_by_key(|(_, text)| Reverse(text.typed_at()));
    let distinct: Vec<_> = newest_first
        .unique_by(|&(position, text)| text.row_key().ok_or(position))
        .sorted_by_key(|&(position, _)| position)
        .map(|(_, text)| text)
        .collect();
    let rows = distinct.iter().map(|earlier| {
        let tab = earlier.edit.as_ref().map(|edit| edit.stamp.tab);
        let base = earlier.edit.as_ref().map(|edit| edit.base);
        params![earlier.item, earlier.text, tab, base, earlier.typed_at()]
    });
    let into = "earlier_texts (item_id, text, tab, base, typed_at)";
    let replacing = "ON CONFLICT (item_id, tab, base)
        DO UPDATE SET text = excluded.text, typed_at = excluded.typed_at
        WHERE earlier_texts.typed_at < excluded.typed_at";
    insert_rows(tx, into, replacing, rows.collect()).await?;

    let items = distinct.iter().map(|earlier| earlier.item).unique();
    let oldest = format!(
        ") AS v JOIN earlier_texts e ON e.item_id = column1 AND e.id <= (SELECT id FROM earlier_texts
             WHERE item_id = column1 ORDER BY id DESC LIMIT 1 OFFSET {MAX_EARLIER_TEXTS}))"
    );
    let delete = "DELETE FROM earlier_texts WHERE id IN (SELECT e.id FROM (";
    with_rows(tx, delete, &oldest, items.map(|id| params![id]).collect()).await
}

/// Lists a submission's earlier texts, newest first, but for those that have since become the draft.
pub async fn of_submission(conn: &mut Conn, submission: SubmissionId) -> Result<Vec<EarlierText>> {
    sql!(
        "SELECT t.position, e.text FROM items t JOIN earlier_texts e ON e.item_id = t.id
         WHERE t.submission_id = $1 AND e.text <> t.text ORDER BY e.id DESC",
        submission,
    )
    .all(conn)
    .await
}
