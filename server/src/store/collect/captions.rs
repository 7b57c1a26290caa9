//! A submission's captions, as drafts and once finished, and the text that they replaced.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

use itertools::Itertools;
use tacit_domain::collect::draft::{Draft, Edit, Stamp, Stored};
use tacit_domain::collect::submission::{EarlierText, Slot};
use tacit_domain::id::{CaptionId, ConditionId, ImageId, SubmissionId};
use tacit_domain::words::count_words;

use crate::store::db::{Query, Row, insert_rows, params, sql, with_rows};
use crate::store::{Conn, Result, Tx, images};

/// The most earlier texts that are kept for one caption.
const MAX_EARLIER_TEXTS: usize = 20;

/// Makes an empty draft for each image, in the order given.
pub async fn insert(
    tx: &mut Tx,
    submission: SubmissionId,
    condition: ConditionId,
    images: &[ImageId],
) -> Result<()> {
    let rows = images
        .iter()
        .enumerate()
        .map(|(position, image)| params![submission, condition, position, image]);
    insert_rows(
        tx,
        "captions (submission_id, condition_id, position, image_id)",
        "",
        rows.collect(),
    )
    .await
}

fn slot(row: &Row) -> Result<Slot> {
    let stamp = Option::zip(row.get("stamp_tab")?, row.get("stamp_typed_at")?);
    Ok(Slot {
        id: row.get("id")?,
        image_name: row.get("name")?,
        photo: images::photo(row)?,
        stored: Stored {
            position: row.get("position")?,
            draft: Draft {
                text: row.get("text")?,
                problem: row.get("problem")?,
            },
            revision: row.get("revision")?,
            stamp: stamp.map(|(tab, typed_at)| Stamp { tab, typed_at }),
        },
        pasted: row.get("pasted")?,
    })
}

/// In the order of the worker's page.
pub async fn slots(conn: &mut Conn, submission: SubmissionId) -> Result<Vec<Slot>> {
    Ok(slots_of(conn, &[submission])
        .await?
        .remove(&submission)
        .unwrap_or_default())
}

pub async fn slots_of(
    conn: &mut Conn,
    submissions: &[SubmissionId],
) -> Result<HashMap<SubmissionId, Vec<Slot>>> {
    if submissions.is_empty() {
        return Ok(HashMap::new());
    }
    let select =
        "SELECT c.submission_id, c.id, c.position, c.text, c.problem, c.revision, c.stamp_tab,
           c.stamp_typed_at, c.pasted, i.name, i.digest, i.width, i.height
         FROM captions c JOIN images i ON i.id = c.image_id WHERE c.submission_id IN (";
    let ids = submissions.iter().map(|id| params![id]).collect_vec();
    let query = Query::around(select, &ids, ") ORDER BY c.submission_id, c.position");
    Ok(query
        .all(conn, |row| Ok((row.get("submission_id")?, slot(row)?)))
        .await?
        .into_iter()
        .into_group_map())
}

pub async fn save(tx: &mut Tx, slots: Vec<&Slot>) -> Result<()> {
    let row = |slot: &&Slot| {
        let Stored {
            draft,
            revision,
            stamp,
            ..
        } = &slot.stored;
        let (tab, typed_at) = stamp.map(|stamp| (stamp.tab, stamp.typed_at)).unzip();
        params![
            slot.id,
            draft.text,
            count_words(&draft.text),
            draft.problem,
            revision,
            tab,
            typed_at,
            slot.pasted
        ]
    };
    let update =
        "UPDATE captions SET (text, words, problem, revision, stamp_tab, stamp_typed_at, pasted)
        = (column2, column3, column4, column5, column6, column7, column8) FROM (";
    with_rows(
        tx,
        update,
        ") AS v WHERE id = column1",
        slots.iter().map(row).collect(),
    )
    .await
}

pub async fn finish(
    tx: &mut Tx,
    id: CaptionId,
    is_gap: bool,
    active: Option<Duration>,
) -> Result<()> {
    sql!(
        "UPDATE captions SET is_gap = $2, active_seconds = $3 WHERE id = $1",
        id,
        is_gap,
        active
    )
    .change_one(tx)
    .await
}

/// Text that is not the caption. If it is from an `edit`, it replaces what the same tab typed earlier
/// on the same revision.
pub struct Earlier {
    pub caption: CaptionId,
    pub text: String,
    pub edit: Option<Edit>,
}

pub async fn keep_earlier(tx: &mut Tx, texts: Vec<&Earlier>) -> Result<()> {
    let row = |Earlier {
                   caption,
                   text,
                   edit,
               }: &Earlier| {
        let edit = edit.as_ref();
        params![
            caption,
            text,
            edit.map(|edit| edit.stamp.tab),
            edit.map(|edit| edit.base),
            edit.map(|edit| edit.stamp.typed_at)
        ]
    };
    let into = "earlier_texts (caption_id, text, tab, base, typed_at)";
    let replacing = "ON CONFLICT (caption_id, tab, base) DO UPDATE SET text = excluded.text, typed_at = excluded.typed_at
        WHERE earlier_texts.typed_at < excluded.typed_at";
    // PostgreSQL lets one statement replace a row only once, so a tab's newest stands for all of them.
    let newest_first = texts
        .iter()
        .copied()
        .enumerate()
        .sorted_by_key(|(_, text)| Reverse(text.edit.as_ref().map(|edit| edit.stamp.typed_at)));
    let distinct = newest_first.unique_by(|&(at, text)| {
        text.edit
            .as_ref()
            .map(|edit| (text.caption, edit.stamp.tab, edit.base))
            .ok_or(at)
    });
    insert_rows(
        tx,
        into,
        replacing,
        distinct
            .sorted_by_key(|&(at, _)| at)
            .map(|(_, text)| row(text))
            .collect(),
    )
    .await?;

    let oldest = format!(
        ") AS v JOIN earlier_texts e ON e.caption_id = column1 AND e.id <= (SELECT id FROM earlier_texts
           WHERE caption_id = column1 ORDER BY id DESC LIMIT 1 OFFSET {MAX_EARLIER_TEXTS}))"
    );
    let captions = texts
        .iter()
        .map(|text| text.caption)
        .unique()
        .map(|id| params![id])
        .collect();
    with_rows(
        tx,
        "DELETE FROM earlier_texts WHERE id IN (SELECT e.id FROM (",
        &oldest,
        captions,
    )
    .await
}

/// Newest first, without those that have since become the caption.
pub async fn earlier(conn: &mut Conn, submission: SubmissionId) -> Result<Vec<EarlierText>> {
    sql!(
        "SELECT c.position, e.text FROM captions c JOIN earlier_texts e ON e.caption_id = c.id
         WHERE c.submission_id = $1 AND e.text <> c.text ORDER BY e.id DESC",
        submission,
    )
    .all(conn, |row| {
        Ok(EarlierText {
            position: row.get("position")?,
            text: row.get("text")?,
        })
    })
    .await
}
