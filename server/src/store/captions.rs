//! A submission's captions, as drafts and once finished, and the text that they replaced.

use std::time::Duration;

use tacit_app::domain::draft::{Draft, Edit, Stamp, Stored};
use tacit_app::domain::id::{CaptionId, ConditionId, ImageId, SubmissionId};
use tacit_app::domain::submission::{EarlierText, Slot};
use tacit_app::domain::words::count_words;

use super::db::{Row, insert_rows, params, sql};
use super::{Conn, Result, Tx, images};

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
            draft: Draft { text: row.get("text")?, problem: row.get("problem")? },
            revision: row.get("revision")?,
            stamp: stamp.map(|(tab, typed_at)| Stamp { tab, typed_at }),
        },
        pasted: row.get("pasted")?,
    })
}

/// In the order of the worker's page.
pub async fn slots(conn: &mut Conn, submission: SubmissionId) -> Result<Vec<Slot>> {
    sql!(
        "SELECT c.id, c.position, c.text, c.problem, c.revision, c.stamp_tab, c.stamp_typed_at,
                c.pasted, i.name, i.digest, i.width, i.height
         FROM captions c JOIN images i ON i.id = c.image_id
         WHERE c.submission_id = $1 ORDER BY c.position",
        submission,
    )
    .all(conn, slot)
    .await
}

pub async fn save(tx: &mut Tx, slot: &Slot) -> Result<()> {
    let Stored { draft, revision, stamp, .. } = &slot.stored;
    sql!(
        "UPDATE captions SET text = $2, words = $3, problem = $4, revision = $5, stamp_tab = $6,
             stamp_typed_at = $7, pasted = $8
         WHERE id = $1",
        slot.id,
        draft.text,
        count_words(&draft.text),
        draft.problem,
        revision,
        stamp.map(|stamp| stamp.tab),
        stamp.map(|stamp| stamp.typed_at),
        slot.pasted,
    )
    .change_one(tx)
    .await
}

pub async fn finish(
    tx: &mut Tx,
    id: CaptionId,
    is_gap: bool,
    active: Option<Duration>,
) -> Result<()> {
    sql!("UPDATE captions SET is_gap = $2, active_seconds = $3 WHERE id = $1", id, is_gap, active)
        .change_one(tx)
        .await
}

/// Text from an `edit` replaces what the same tab typed earlier on the same revision.
pub async fn keep_earlier(
    tx: &mut Tx,
    id: CaptionId,
    text: &str,
    edit: Option<&Edit>,
) -> Result<()> {
    sql!(
        "INSERT INTO earlier_texts (caption_id, text, tab, base, typed_at)
         VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (caption_id, tab, base) DO UPDATE SET text = $2, typed_at = $5
         WHERE earlier_texts.typed_at < $5",
        id,
        text,
        edit.map(|edit| edit.stamp.tab),
        edit.map(|edit| edit.base),
        edit.map(|edit| edit.stamp.typed_at),
    )
    .run(tx)
    .await?;
    sql!(
        "DELETE FROM earlier_texts WHERE caption_id = $1 AND id NOT IN
             (SELECT id FROM earlier_texts WHERE caption_id = $1 ORDER BY id DESC LIMIT $2)",
        id,
        MAX_EARLIER_TEXTS,
    )
    .run(tx)
    .await
    .map(drop)
}

/// Newest first, without those that have since become the caption.
pub async fn earlier(conn: &mut Conn, submission: SubmissionId) -> Result<Vec<EarlierText>> {
    sql!(
        "SELECT c.position, e.text FROM captions c JOIN earlier_texts e ON e.caption_id = c.id
         WHERE c.submission_id = $1 AND e.text <> c.text ORDER BY e.id DESC",
        submission,
    )
    .all(conn, |row| Ok(EarlierText { position: row.get("position")?, text: row.get("text")? }))
    .await
}
