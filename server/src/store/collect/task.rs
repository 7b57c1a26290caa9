//! A submission as its worker's requests change it, from consent to finish.

use tacit_domain::Timestamp;
use tacit_domain::collect::device::Device;
use tacit_domain::collect::signals::Signal;
use tacit_domain::collect::submission::{CreditedTime, Placement, WorkerSubmission};
use tacit_domain::id::{BatchId, ConditionId, StudyId, SubmissionId};
use tacit_domain::images::Digest;
use tacit_domain::parse::Slug;
use tacit_domain::prolific::{Participant, ProlificId};
use tacit_domain::study::Study;
use uuid::Uuid;

use crate::store::db::{Query, from_row, params, sql, with_rows};
use crate::store::{Conn, Result, Tx};

from_row!(WorkerSubmission {
    id, token, study = "study_id", condition = "condition_id", batch = "batch_id", consented_at,
    finished_at, last_seen_at, timeline, has_untimed_work, comment,
});

const WORKER_SUBMISSIONS: &str =
    "SELECT id, token, study_id, condition_id, batch_id, consented_at, finished_at,
    last_seen_at, timeline, has_untimed_work, comment FROM submissions";

/// A worker's address leads nowhere once their submission is erased or their study is deleted. Nor
/// does it if they left it unfinished, and the study has since lost the ids that it would pay by.
const IS_REACHABLE: &str = "status <> 'erased' AND NOT EXISTS (SELECT 1 FROM studies t
    WHERE t.id = submissions.study_id AND (t.is_deleted
        OR t.is_purged AND submissions.batch_id IS NOT NULL AND submissions.finished_at IS NULL))";

pub async fn get(conn: &mut Conn, id: SubmissionId) -> Result<WorkerSubmission> {
    sql!("{WORKER_SUBMISSIONS} WHERE id = $1", id)
        .one(conn)
        .await
}

pub async fn by_token(conn: &mut Conn, token: Uuid) -> Result<Option<WorkerSubmission>> {
    sql!(
        "{WORKER_SUBMISSIONS} WHERE token = $1 AND {IS_REACHABLE}",
        token
    )
    .optional(conn)
    .await
}

pub async fn is_erased(conn: &mut Conn, token: Uuid) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM submissions WHERE token = $1 AND status = 'erased')",
        token
    )
    .one(conn)
    .await
}

#[derive(Clone, Copy, Debug)]
pub enum IfLocked {
    Wait,
    /// Leaves it out. To wait while holding others could deadlock with a finish.
    Skip,
}

/// Locks and returns the submissions that have these tokens. Whatever changes a submission's
/// captions takes this lock, after the study's if it needs both.
pub async fn lock(
    tx: &mut Tx,
    tokens: &[Uuid],
    if_locked: IfLocked,
) -> Result<Vec<WorkerSubmission>> {
    let locking = match if_locked {
        IfLocked::Wait => tx.locking(),
        IfLocked::Skip => tx.locking_or_skipping(),
    };
    let tokens: Vec<_> = tokens.iter().map(|token| params![token]).collect();
    Query::with_values(
        tx,
        &format!("{WORKER_SUBMISSIONS} WHERE token IN ("),
        &tokens,
        &format!(") AND {IS_REACHABLE} {locking}"),
    )
    .all(tx)
    .await
}

/// A submission that one of a link's ids already has.
pub struct Prior {
    pub token: Uuid,
    pub both_ids_match: bool,
    pub is_erased: bool,
}
from_row!(Prior {
    token,
    both_ids_match,
    is_erased
});

/// Finds the submission that has either of a link's ids.
pub async fn prior(conn: &mut Conn, study: StudyId, link: &Participant) -> Result<Option<Prior>> {
    sql!(
        "SELECT token, status = 'erased' AS is_erased,
             COALESCE(prolific_submission_id = $3, FALSE) AS both_ids_match FROM submissions
         WHERE study_id = $1 AND participant_id = $2
         UNION ALL
         SELECT token, status = 'erased', COALESCE(participant_id = $2, FALSE) FROM submissions
         WHERE study_id = $1 AND prolific_submission_id = $3",
        study,
        link.id,
        link.submission,
    )
    .optional(conn)
    .await
}

/// Tells whether the participant has a submission in this study.
pub async fn took_part(conn: &mut Conn, study: &Slug, participant: &ProlificId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM submissions
             WHERE study_id = (SELECT id FROM studies WHERE slug = $1) AND participant_id = $2)",
        study,
        participant,
    )
    .one(conn)
    .await
}

pub struct NewSubmission<'a> {
    pub token: Uuid,
    pub study: &'a Study,
    pub condition: ConditionId,
    pub placement: Placement,
    /// This is absent for a preview.
    pub holder: Option<(BatchId, &'a Participant)>,
    pub device: Device,
    pub consent_digest: Digest,
    pub consent_text: String,
}

pub async fn insert(tx: &mut Tx, new: &NewSubmission<'_>, now: Timestamp) -> Result<SubmissionId> {
    sql!(
        "INSERT INTO consent_texts (digest, body) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        new.consent_digest,
        new.consent_text
    )
    .run(tx)
    .await?;
    let (batch, link) = new.holder.unzip();
    let status = if batch.is_some() {
        "unfinished"
    } else {
        "preview"
    };
    let terms = new.study.settings.terms;
    sql!(
        "INSERT INTO submissions (token, study_id, condition_id, batch_id, placement, status,
             participant_id, prolific_submission_id, prolific_study_id, device, consent_digest,
             estimate_seconds, hourly_rate, currency, bonus_cap, consented_at, last_seen_at,
             prolific_reward)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $16,
             (SELECT reward FROM prolific_listings
              WHERE study_id = $2 AND prolific_id = $9 AND COALESCE(currency, $14) = $14))
         RETURNING id",
        new.token,
        new.study.id,
        new.condition,
        batch,
        new.placement,
        status,
        link.map(|link| link.id.clone()),
        link.map(|link| link.submission.clone()),
        link.and_then(|link| link.study.clone()),
        new.device,
        new.consent_digest,
        terms.estimate,
        terms.hourly_rate,
        terms.currency,
        terms.bonus_cap,
        now,
    )
    .one(tx)
    .await
}

/// Records when each worker was last there, and their time so far.
pub async fn heard_from(tx: &mut Tx, submissions: Vec<&WorkerSubmission>) -> Result<()> {
    let rows = submissions.iter().map(|submission| {
        params![
            submission.id,
            submission.last_seen_at,
            submission.timeline,
            submission.has_untimed_work
        ]
    });
    let update = "UPDATE submissions SET (last_seen_at, timeline, has_untimed_work) = (column2, column3, column4) FROM (";
    with_rows(tx, update, ") AS v WHERE id = column1", rows.collect()).await
}

pub struct Finish {
    pub credit: CreditedTime,
    pub pasted_percent: Option<usize>,
    pub signals: Vec<Signal>,
    pub captions: usize,
    pub reported_photos: usize,
    pub has_gaps: bool,
}

pub async fn finish(tx: &mut Tx, id: SubmissionId, finish: &Finish, now: Timestamp) -> Result<()> {
    sql!(
        "UPDATE submissions SET finished_at = $2, seconds = $3, time_source = $4, pasted_percent = $5,
             signals = $6, captions = $7, reported_photos = $8, awaits_acceptance = $9
         WHERE id = $1 AND finished_at IS NULL",
        id, now, finish.credit.time, finish.credit.source, finish.pasted_percent, finish.signals,
        finish.captions, finish.reported_photos, finish.has_gaps,
    )
    .change_one(tx).await
}

pub async fn set_comment(tx: &mut Tx, id: SubmissionId, comment: Option<String>) -> Result<()> {
    sql!(
        "UPDATE submissions SET comment = $2 WHERE id = $1",
        id,
        comment
    )
    .change_one(tx)
    .await
}

/// Deletes the previews that have fallen silent, and all but the newest `kept` of the others.
pub async fn delete_previews(tx: &mut Tx, silent_since: Timestamp, kept: usize) -> Result<()> {
    sql!(
        "DELETE FROM submissions WHERE batch_id IS NULL AND (last_seen_at < $1
           OR id NOT IN (SELECT id FROM submissions WHERE batch_id IS NULL ORDER BY id DESC LIMIT $2))",
        silent_since, kept,
    )
    .change_any(tx).await
}
