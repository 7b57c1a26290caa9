//! What Prolific says of a study and its submissions.

use tacit_domain::Timestamp;
use tacit_domain::id::{StudyId, SubmissionId};
use tacit_domain::pay::payroll::Link;
use tacit_domain::prolific::{OnProlific, ProlificId};

use crate::db::{IdList, from_row, sql};
use crate::{Conn, Result, Tx};

from_row!(Link { draft = "prolific_draft_id", draft_asked_at, draft_terms, synced_at, failure = "sync_failure" });

/// A worker can put any study id into their link, so only the commonest are asked for.
const MAX_STUDY_IDS: usize = 20;

/// Stores what Prolific says of a submission. A reward that came from another of Prolific's studies is forgotten.
/// An approval there ends the wait for a decision. A refusal stands, since Prolific also approves by itself.
pub async fn set_view(
    tx: &mut Tx,
    id: SubmissionId,
    view: &OnProlific,
    study: Option<ProlificId>,
) -> Result<()> {
    sql!(
        "UPDATE submissions SET prolific_status = $2, prolific_code = $3, prolific_seconds = $4,
           prolific_bonus = $5, prolific_study_id = $6,
           prolific_reward = CASE WHEN prolific_study_id = $6 THEN prolific_reward END,
           pay_hold = CASE WHEN $2 IN ('approved', 'partially_approved') AND pay_hold <> 'refused' THEN NULL ELSE pay_hold END
         WHERE id = $1",
        id,
        view.status,
        view.code,
        view.time,
        view.bonus,
        study,
    )
    .change_one(tx)
    .await
}

/// Records that approval is asked for `now`, unless that was done after `last_known`. Returns the
/// submissions for which it was recorded.
pub async fn claim_approvals(
    tx: &mut Tx,
    ids: &[SubmissionId],
    last_known: Option<Timestamp>,
    now: Timestamp,
) -> Result<Vec<SubmissionId>> {
    let listed = tx.ids_in("$1");
    sql!(
        "UPDATE submissions SET approval_asked_at = $3
         WHERE id IN {listed} AND (approval_asked_at IS NULL OR approval_asked_at <= $2) RETURNING id",
        IdList(ids),
        last_known,
        now,
    )
    .all(tx)
    .await
}

/// Takes back a request for approval that Prolific has not confirmed.
pub async fn release_approvals(tx: &mut Tx, ids: &[SubmissionId]) -> Result<()> {
    let listed = tx.ids_in("$1");
    sql!(
        "UPDATE submissions SET approval_asked_at = NULL WHERE id IN {listed}",
        IdList(ids)
    )
    .change_any(tx)
    .await
}

pub async fn set_unlisted(tx: &mut Tx, ids: &[SubmissionId]) -> Result<()> {
    let listed = tx.ids_in("$1");
    sql!(
        "UPDATE submissions SET was_unlisted = TRUE WHERE id IN {listed}",
        IdList(ids)
    )
    .change_any(tx)
    .await
}

pub async fn set_bonus_read(tx: &mut Tx, ids: &[SubmissionId], at: Timestamp) -> Result<()> {
    let listed = tx.ids_in("$1");
    sql!(
        "UPDATE submissions SET bonus_read_at = $2 WHERE id IN {listed}",
        IdList(ids),
        at
    )
    .change_any(tx)
    .await
}

/// Lists the ids of Prolific's studies under which this study's workers arrived.
pub async fn study_ids(conn: &mut Conn, study: StudyId) -> Result<Vec<ProlificId>> {
    sql!(
        "SELECT prolific_study_id FROM submissions WHERE study_id = $1 AND prolific_study_id IS NOT NULL
         GROUP BY prolific_study_id ORDER BY COUNT(*) DESC, prolific_study_id LIMIT $2",
        study, MAX_STUDY_IDS,
    )
    .all(conn)
    .await
}

pub async fn link(conn: &mut Conn, study: StudyId) -> Result<Link> {
    sql!("SELECT * FROM studies WHERE id = $1", study)
        .one(conn)
        .await
}

/// Records when Prolific was asked. Returns false if the answer to a later question is already in.
pub async fn set_synced(tx: &mut Tx, study: StudyId, asked_at: Timestamp) -> Result<bool> {
    sql!(
        "UPDATE studies SET synced_at = $2, sync_failure = NULL
         WHERE id = $1 AND (synced_at IS NULL OR synced_at <= $2)",
        study,
        asked_at,
    )
    .run(tx)
    .await
    .map(|changed| changed == 1)
}

pub async fn set_sync_failure(tx: &mut Tx, study: StudyId, reason: &str) -> Result<()> {
    sql!(
        "UPDATE studies SET sync_failure = $2 WHERE id = $1",
        study,
        reason
    )
    .change_one(tx)
    .await
}

/// Takes the turn to sync each study that is running or has an uncertain payment. Of several servers,
/// one gets it.
pub async fn claim_syncs(tx: &mut Tx, now: Timestamp, next: Timestamp) -> Result<Vec<StudyId>> {
    // Waiting for a busy study would hold up all that were locked before it.
    let locking = tx.locking_or_skipping();
    sql!(
        "UPDATE studies SET next_sync_at = $2 WHERE id IN (SELECT id FROM studies
           WHERE NOT is_deleted AND recruitment = 'prolific'
                AND (next_sync_at IS NULL OR next_sync_at <= $1) AND (state IN ('open', 'paused')
             OR id IN (SELECT study_id FROM payments WHERE state = 'uncertain')) {locking})
         RETURNING id",
        now,
        next,
    )
    .all(tx)
    .await
}
