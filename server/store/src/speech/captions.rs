//! What spoken captions keep of their recordings, and the items whose captions are still to come.

use tacit_domain::id::{ConditionId, ItemId, StudyId, SubmissionId};
use tacit_domain::speech::figures::SpokenCaptions;
use tacit_domain::speech::recording::{Recording, Spoken, TranscriptUse};

use crate::db::{Conn, Result, Tx, from_row, insert_rows, params, sql};
use crate::review::caption_counts::is_unflagged;

from_row!(Spoken { seconds = "spoken_seconds", transcript, transcript_use });
from_row!(Option<Spoken> if "spoken_seconds");
from_row!(SpokenCaptions {
    transcript_use,
    spoken_seconds,
    transcriber,
    captions
});

/// Stores beside the item's caption, if it has one, what its recording now comes to. It keeps its `transcript_use` without a new one.
pub async fn describe(
    tx: &mut Tx,
    item: ItemId,
    recording: &Recording,
    transcript_use: Option<TranscriptUse>,
) -> Result<()> {
    sql!(
        "UPDATE captions SET spoken_seconds = $2, transcript = $3, transcriber = $4, transcript_use = COALESCE($5, transcript_use) WHERE id = $1",
        item,
        recording.spoken_seconds(),
        recording.transcript(),
        recording.transcriber().map(str::to_owned),
        transcript_use
    )
    .change_any(tx)
    .await
}

/// A finished item that has no caption.
#[derive(Clone, Copy, Debug)]
pub struct Awaited {
    pub item: ItemId,
    pub submission: SubmissionId,
    /// Its transcript has come, and made none.
    pub has_failed: bool,
}
from_row!(Awaited { item = "item_id", submission = "submission_id", has_failed });

pub async fn await_transcripts(tx: &mut Tx, study: StudyId, awaited: &[Awaited]) -> Result<()> {
    let rows = awaited
        .iter()
        .map(|one| params![one.item, study, one.has_failed]);
    insert_rows(
        tx,
        "awaited_captions (item_id, study_id, has_failed)",
        "",
        rows.collect(),
    )
    .await
}

/// Tells whether the item was waiting for its caption, which it then no longer is.
pub async fn stop_awaiting(tx: &mut Tx, item: ItemId) -> Result<bool> {
    Ok(
        sql!("DELETE FROM awaited_captions WHERE item_id = $1", item)
            .count_changed(tx)
            .await?
            == 1,
    )
}

pub async fn awaited(conn: &mut Conn, study: StudyId) -> Result<Vec<Awaited>> {
    sql!(
        "SELECT w.item_id, t.submission_id, w.has_failed FROM awaited_captions w CROSS JOIN items t
         WHERE w.study_id = $1 AND t.id = w.item_id",
        study
    )
    .all_in_bulk(conn)
    .await
}

pub async fn count_one_more(tx: &mut Tx, submission: SubmissionId) -> Result<()> {
    sql!(
        "UPDATE submissions SET captions = captions + 1 WHERE id = $1",
        submission
    )
    .change_one(tx)
    .await
}

/// Adds up a condition's spoken captions that count.
pub async fn counted(
    conn: &mut Conn,
    condition: ConditionId,
    without_flagged: bool,
) -> Result<Vec<SpokenCaptions>> {
    let is_included = is_unflagged("c.author_id", "$2");
    sql!(
        "SELECT c.transcript_use, c.spoken_seconds, c.transcriber, COUNT(*) AS captions FROM captions c CROSS JOIN submissions s
         WHERE c.condition_id = $1 AND s.id = c.submission_id AND s.status = 'counted' AND c.set_aside_reason IS NULL
            AND c.spoken_seconds IS NOT NULL AND {is_included}
         GROUP BY c.transcript_use, c.spoken_seconds, c.transcriber",
        condition, without_flagged
    )
    .all_in_bulk(conn)
    .await
}
