//! Recordings: the takes of each item, and the files that hold their sound.
//!
//! A trigger releases a file when its row goes, so that whatever deletes an item deletes its sound too.

use std::collections::HashMap;

use itertools::Itertools;
use tacit_domain::Timestamp;
use tacit_domain::id::{ItemId, StudyId, SubmissionId, TakeId};
use tacit_domain::images::Digest;
use tacit_domain::speech::meter::Meter;
use tacit_domain::speech::recording::{Recording, Take};
use uuid::Uuid;

use crate::db::{Conn, IdList, Result, Tx, from_row, sql};

from_row!(Take { id, key = "take_key", next_sample, meter, transcript, transcriber, is_in_box, is_discarded });

/// Returns the item at this position, if its condition is spoken.
pub async fn spoken_item(
    conn: &mut Conn,
    submission: SubmissionId,
    position: usize,
) -> Result<Option<ItemId>> {
    sql!(
        "SELECT t.id FROM items t CROSS JOIN submissions s CROSS JOIN conditions k
         WHERE t.submission_id = $1 AND t.position = $2 AND s.id = $1 AND k.id = s.condition_id AND k.input = 'speech'",
        submission,
        position
    )
    .optional(conn)
    .await
}

/// Lists the takes of each item, oldest first, with the discarded ones.
pub async fn of_items(conn: &mut Conn, items: &[ItemId]) -> Result<HashMap<ItemId, Vec<Take>>> {
    struct OfItem {
        item_id: ItemId,
        take: Take,
    }
    from_row!(OfItem { item_id, take });
    let listed = conn.ids_in("$1");
    let query = sql!(
        "SELECT * FROM takes WHERE item_id IN {listed} ORDER BY item_id, id",
        IdList(items)
    );
    let rows: Vec<OfItem> = query.all(conn).await?;
    Ok(rows
        .into_iter()
        .map(|row| (row.item_id, row.take))
        .into_group_map())
}

/// Returns the recording of each of these items that has any sound.
pub async fn recordings(conn: &mut Conn, items: &[ItemId]) -> Result<HashMap<ItemId, Recording>> {
    let mut by_item = of_items(conn, items).await?;
    by_item.retain(|_, takes| {
        takes.retain(|take| !take.is_discarded);
        !takes.is_empty()
    });
    Ok(by_item
        .into_iter()
        .map(|(item, takes)| (item, Recording { takes }))
        .collect())
}

/// Adds up the samples that a submission's browsers have sent and not discarded.
pub async fn count_samples(conn: &mut Conn, submission: SubmissionId) -> Result<usize> {
    sql!(
        "SELECT CAST(COALESCE(SUM(k.next_sample), 0) AS BIGINT) FROM items t CROSS JOIN takes k
         WHERE t.submission_id = $1 AND k.item_id = t.id AND NOT k.is_discarded",
        submission
    )
    .one(conn)
    .await
}

/// A take as it is with the sound that has just come.
pub struct LongerTake<'a> {
    pub item: ItemId,
    pub key: Uuid,
    pub next_sample: usize,
    pub meter: &'a Meter,
    pub due_at: Option<Timestamp>,
}

/// Stores the take. Any transcript that it had is no longer whole, and goes.
pub async fn save(tx: &mut Tx, take: &LongerTake<'_>) -> Result<TakeId> {
    sql!(
        "INSERT INTO takes (item_id, take_key, next_sample, meter, due_at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (item_id, take_key) DO UPDATE SET next_sample = $3, meter = $4, due_at = $5, transcript = NULL, is_in_box = FALSE
         RETURNING id",
        take.item,
        take.key,
        take.next_sample,
        take.meter,
        take.due_at
    )
    .one(tx)
    .await
}

pub async fn add_file(
    tx: &mut Tx,
    take: TakeId,
    first_sample: usize,
    digest: &Digest,
) -> Result<()> {
    sql!(
        "INSERT INTO sound_files (take_id, first_sample, digest) VALUES ($1, $2, $3)",
        take,
        first_sample,
        digest
    )
    .change_one(tx)
    .await
}

/// Lists the files of these takes, in the order in which they were spoken.
pub async fn files(conn: &mut Conn, takes: &[TakeId]) -> Result<Vec<Digest>> {
    let listed = conn.ids_in("$1");
    sql!(
        "SELECT digest FROM sound_files WHERE take_id IN {listed} ORDER BY take_id, first_sample",
        IdList(takes)
    )
    .all(conn)
    .await
}

/// Notes that the box has the take's transcript, unless that is no longer the one that the page was told.
pub async fn set_in_box(tx: &mut Tx, item: ItemId, key: Uuid, transcript: &str) -> Result<()> {
    sql!("UPDATE takes SET is_in_box = TRUE WHERE item_id = $1 AND take_key = $2 AND transcript = $3", item, key, transcript)
        .change_any(tx)
        .await
}

/// Deletes a take's sound and its transcript.
pub async fn discard(tx: &mut Tx, item: ItemId, key: Uuid) -> Result<()> {
    sql!(
        "DELETE FROM sound_files WHERE take_id = (SELECT id FROM takes WHERE item_id = $1 AND take_key = $2)",
        item,
        key
    )
    .change_any(tx)
    .await?;
    sql!(
        "UPDATE takes SET is_discarded = TRUE, transcript = NULL, due_at = NULL WHERE item_id = $1 AND take_key = $2",
        item,
        key
    )
    .change_any(tx)
    .await
}

/// Deletes up to `limit` of a study's takes with their sound, and returns how many there were.
pub async fn delete_some(tx: &mut Tx, study: StudyId, limit: usize) -> Result<usize> {
    sql!(
        "DELETE FROM takes WHERE id IN (SELECT k.id FROM submissions s CROSS JOIN items t CROSS JOIN takes k
            WHERE s.study_id = $1 AND t.submission_id = s.id AND k.item_id = t.id LIMIT $2)",
        study,
        limit
    )
    .count_changed(tx)
    .await
}

/// Tells whether the item is one of this study's.
pub async fn is_in_study(conn: &mut Conn, study: StudyId, item: ItemId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM items t CROSS JOIN submissions s WHERE t.id = $2 AND s.id = t.submission_id AND s.study_id + 0 = $1)",
        study,
        item
    )
    .one(conn)
    .await
}

/// Lists the study's submissions whose consent text said that recordings may be published.
pub async fn publishable(conn: &mut Conn, study: StudyId) -> Result<Vec<SubmissionId>> {
    sql!(
        "SELECT id FROM submissions WHERE study_id = $1 AND may_publish_voice",
        study
    )
    .all_in_bulk(conn)
    .await
}
