//! A submission's items, with their drafts.

use std::collections::HashMap;

use itertools::Itertools;
use tacit_domain::collect::activity::Inserted;
use tacit_domain::collect::draft::{Draft, Stamp, Stored};
use tacit_domain::collect::item::Item;
use tacit_domain::id::{ConditionId, ItemId, ShownId, SubmissionId};

use crate::db::{IdList, from_row, insert_rows, params, sql, with_rows};
use crate::{Conn, Result, Tx};

from_row!(Item {
    id,
    shown,
    stored,
    inserted,
    was_begun_after_leaving,
    is_withdrawn
});
from_row!(Inserted { pasted, untyped });
from_row!(Stored {
    position,
    draft,
    revision,
    stamp
});
from_row!(Draft {
    text,
    choice,
    problem
});
from_row!(Stamp { tab = "stamp_tab", typed_at = "stamp_typed_at" });
from_row!(Option<Stamp> if "stamp_tab");

/// Returns the first of `count` ids in a row that no item or caption has ever had.
pub(crate) async fn take_ids(tx: &mut Tx, count: usize) -> Result<i64> {
    sql!(
        "INSERT INTO counters (name, last_given) VALUES ('items', $1)
         ON CONFLICT (name) DO UPDATE SET last_given = counters.last_given + $1
         RETURNING last_given - $1 + 1",
        count
    )
    .one(tx)
    .await
}

/// Gives a submission an item with an empty draft for each of these, in the order given.
pub async fn insert(tx: &mut Tx, submission: SubmissionId, shown: &[ShownId]) -> Result<()> {
    let ids = take_ids(tx, shown.len()).await?..;
    let rows = (ids.zip(shown).enumerate())
        .map(|(position, (id, shown))| params![id, submission, position, shown]);
    let into = "items (id, submission_id, position, shown)";
    insert_rows(tx, into, "", rows.collect()).await
}

/// Returns a submission's items, in the order of the worker's page.
pub async fn of_submission(conn: &mut Conn, submission: SubmissionId) -> Result<Vec<Item>> {
    let mut found = of_submissions(conn, &[submission]).await?;
    Ok(found.remove(&submission).unwrap_or_default())
}

pub async fn of_submissions(
    conn: &mut Conn,
    submissions: &[SubmissionId],
) -> Result<HashMap<SubmissionId, Vec<Item>>> {
    struct ItemRow {
        submission_id: SubmissionId,
        item: Item,
    }
    from_row!(ItemRow {
        submission_id,
        item
    });

    let listed = conn.ids_in("$1");
    let query = sql!(
        "SELECT submission_id, id, position, shown, text, choice, problem, revision, stamp_tab,
             stamp_typed_at, pasted, untyped, was_begun_after_leaving, is_withdrawn
         FROM items WHERE submission_id IN {listed} ORDER BY submission_id, position",
        IdList(submissions),
    );
    let rows: Vec<ItemRow> = query.all_in_bulk(conn).await?;
    Ok(rows
        .into_iter()
        .map(|row| (row.submission_id, row.item))
        .into_group_map())
}

pub async fn save(tx: &mut Tx, items: Vec<&Item>) -> Result<()> {
    let row = |item: &&Item| {
        let Stored {
            draft,
            revision,
            stamp,
            ..
        } = &item.stored;
        let (tab, typed_at) = stamp.map(|stamp| (stamp.tab, stamp.typed_at)).unzip();
        params![
            item.id,
            draft.text,
            draft.choice,
            draft.problem,
            revision,
            tab,
            typed_at,
            item.inserted.pasted,
            item.was_begun_after_leaving,
            item.inserted.untyped
        ]
    };
    let update =
        "UPDATE items SET (text, choice, problem, revision, stamp_tab, stamp_typed_at, pasted,
            was_begun_after_leaving, untyped)
        = (column2, column3, column4, column5, column6, column7, column8, column9, column10) FROM (";
    let rows = items.iter().map(row).collect();
    with_rows(
        tx,
        update,
        ") AS v WHERE id = column1 AND NOT is_withdrawn",
        rows,
    )
    .await
}

/// Stores what the instructions say of each of these items' photos.
pub async fn add_instructions(tx: &mut Tx, texts: &[(ItemId, String)]) -> Result<()> {
    let rows = texts.iter().map(|(item, text)| params![item, text]);
    insert_rows(tx, "item_instructions (item_id, text)", "", rows.collect()).await
}

pub async fn instructions(conn: &mut Conn, items: &[ItemId]) -> Result<HashMap<ItemId, String>> {
    struct OfItem {
        item_id: ItemId,
        text: String,
    }
    from_row!(OfItem { item_id, text });
    let listed = conn.ids_in("$1");
    let query = sql!(
        "SELECT item_id, text FROM item_instructions WHERE item_id IN {listed}",
        IdList(items)
    );
    let rows: Vec<OfItem> = query.all(conn).await?;
    Ok(rows
        .into_iter()
        .map(|row| (row.item_id, row.text))
        .collect())
}

/// Counts the items with a counted caption in the condition, of whose photo the instructions said nothing.
pub async fn count_without_instructions(conn: &mut Conn, condition: ConditionId) -> Result<usize> {
    sql!(
        "SELECT COUNT(*) FROM captions c CROSS JOIN submissions s
         WHERE c.condition_id = $1 AND s.id = c.submission_id AND s.status = 'counted' AND c.set_aside_reason IS NULL
            AND NOT EXISTS (SELECT 1 FROM item_instructions WHERE item_id = c.id)",
        condition
    )
    .one(conn)
    .await
}

/// Records that these items were finished without a response.
pub async fn mark_as_gaps(tx: &mut Tx, items: &[ItemId]) -> Result<()> {
    let listed = tx.ids_in("$1");
    sql!(
        "UPDATE items SET is_gap = TRUE WHERE id IN {listed}",
        IdList(items)
    )
    .change_any(tx)
    .await
}
