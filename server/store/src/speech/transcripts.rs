//! The takes that wait for a transcriber.

use tacit_domain::Timestamp;
use tacit_domain::id::{ItemId, StudyId, SubmissionId, TakeId};
use tacit_domain::speech::figures::Backlog;
use tacit_domain::study::Study;

use crate::db::{Conn, Result, Tx, from_row, sql};

/// The takes `k` that need a transcript, with their items `t` and submissions `s`.
const WAITING: &str = "takes k CROSS JOIN items t CROSS JOIN submissions s
    WHERE k.due_at IS NOT NULL AND t.id = k.item_id AND s.id = t.submission_id";

#[derive(Clone, Copy, Debug)]
pub struct Waiting {
    pub take: TakeId,
    pub item: ItemId,
    pub submission: SubmissionId,
    pub next_sample: usize,
    pub failures: u32,
    pub due_at: Timestamp,
}
from_row!(Waiting { take = "id", item = "item_id", submission = "submission_id", next_sample, failures, due_at });

from_row!(Backlog {
    awaited_captions,
    failed_captions,
    failure
});

/// Lists the studies that have a transcriber, and a take that is due.
pub async fn studies_with_due(conn: &mut Conn, now: Timestamp) -> Result<Vec<StudyId>> {
    sql!(
        "SELECT DISTINCT s.study_id FROM {WAITING} AND k.due_at <= $1
            AND EXISTS (SELECT 1 FROM studies WHERE id = s.study_id AND transcriber IS NOT NULL AND NOT is_deleted)",
        now
    )
    .all(conn)
    .await
}

/// Lists up to `limit` of a study's takes that are due by this moment, or with none all that wait.
pub async fn due(
    conn: &mut Conn,
    study: StudyId,
    by: Option<Timestamp>,
    limit: usize,
) -> Result<Vec<Waiting>> {
    sql!(
        "SELECT k.id, k.item_id, t.submission_id, k.next_sample, k.failures, k.due_at FROM {WAITING}
            AND k.due_at <= COALESCE($2, k.due_at) AND s.study_id + 0 = $1 ORDER BY k.due_at LIMIT $3",
        study,
        by,
        limit
    )
    .all(conn)
    .await
}

/// Puts a take off until this moment. Returns false if someone else has changed it since it was read.
pub async fn claim(tx: &mut Tx, waiting: &Waiting, until: Timestamp) -> Result<bool> {
    let update = sql!(
        "UPDATE takes SET due_at = $3 WHERE id = $1 AND due_at = $2",
        waiting.take,
        waiting.due_at,
        until
    );
    Ok(update.count_changed(tx).await? == 1)
}

/// Makes a take due at once, now that its last sound has come.
pub async fn hurry(tx: &mut Tx, take: TakeId, now: Timestamp) -> Result<()> {
    sql!(
        "UPDATE takes SET due_at = $2 WHERE id = $1 AND due_at > $2",
        take,
        now
    )
    .change_any(tx)
    .await
}

/// Stores the transcript, and tells whether it was still needed. It is not if the take has grown meanwhile.
pub async fn save(tx: &mut Tx, waiting: &Waiting, text: &str, transcriber: &str) -> Result<bool> {
    let update = sql!(
        "UPDATE takes SET transcript = $3, transcriber = $4, due_at = NULL, failure = NULL
         WHERE id = $1 AND next_sample = $2 AND due_at IS NOT NULL",
        waiting.take,
        waiting.next_sample,
        text,
        transcriber
    );
    Ok(update.count_changed(tx).await? == 1)
}

pub async fn fail(
    tx: &mut Tx,
    waiting: &Waiting,
    failure: &str,
    next_try: Timestamp,
) -> Result<()> {
    sql!(
        "UPDATE takes SET failures = failures + 1, failure = $2, due_at = $3 WHERE id = $1 AND due_at IS NOT NULL",
        waiting.take,
        failure,
        next_try
    )
    .change_any(tx)
    .await
}

/// Makes the takes due again whose transcripts have made no caption. Their captions are then awaited again.
pub async fn retry_failed(tx: &mut Tx, study: StudyId, now: Timestamp) -> Result<()> {
    sql!(
        "UPDATE takes SET transcript = NULL, due_at = $2 WHERE transcript IS NOT NULL AND NOT is_in_box
            AND item_id IN (SELECT item_id FROM awaited_captions WHERE study_id = $1 AND has_failed)",
        study,
        now
    )
    .change_any(tx)
    .await?;
    sql!(
        "UPDATE awaited_captions SET has_failed = FALSE WHERE study_id = $1 AND has_failed
            AND EXISTS (SELECT 1 FROM takes WHERE item_id = awaited_captions.item_id AND due_at IS NOT NULL)",
        study
    )
    .change_any(tx)
    .await
}

pub async fn backlog(conn: &mut Conn, study: &Study) -> Result<Backlog> {
    if !study.has_speech {
        return Ok(Backlog::default());
    }
    sql!(
        "SELECT COUNT(*) FILTER (WHERE NOT w.has_failed) AS awaited_captions, COUNT(*) FILTER (WHERE w.has_failed) AS failed_captions,
            (SELECT k.failure FROM {WAITING} AND s.study_id + 0 = $1 AND k.failure IS NOT NULL
                AND EXISTS (SELECT 1 FROM studies WHERE id = $1 AND transcriber IS NOT NULL) ORDER BY k.due_at DESC LIMIT 1) AS failure
         FROM awaited_captions w CROSS JOIN items i CROSS JOIN submissions f
         WHERE w.study_id = $1 AND i.id = w.item_id AND f.id = i.submission_id AND f.status IN ('counted', 'pending')",
        study.id
    )
    .one(conn)
    .await
}
