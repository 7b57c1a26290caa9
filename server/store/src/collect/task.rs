//! A submission as its worker's requests change it, from consent to finish.

use tacit_domain::Timestamp;
use tacit_domain::collect::device::Device;
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::signals::Signal;
use tacit_domain::collect::submission::{CreditedTime, Placement};
use tacit_domain::collect::visitor::{KnownParticipant, QuestionState, Visitor};
use tacit_domain::collect::worker_submission::WorkerSubmission;
use tacit_domain::id::{BatchId, ConditionId, StudyId, SubmissionId};
use tacit_domain::images::Digest;
use tacit_domain::study::Study;
use uuid::Uuid;

use crate::db::{Query, from_row, params, sql, with_rows};
use crate::{Conn, Result, Tx};

from_row!(WorkerSubmission {
    id, token, study = "study_id", condition = "condition_id", batch = "batch_id",
    author = "author_id",
    questions, estimate = "estimate_seconds", idle_after = "idle_after_seconds", consented_at,
    finished_at, last_seen_at, timeline, has_untimed_work, signals, pay_hold, comment,
});

const WORKER_SUBMISSIONS: &str = "SELECT id, token, study_id, condition_id, batch_id, author_id,
    awaits_answers, wrong_tries, survey_stage, consented_at, finished_at, estimate_seconds,
    (SELECT t.idle_after_seconds FROM studies t WHERE t.id = submissions.study_id) AS idle_after_seconds,
    last_seen_at, timeline, has_untimed_work, signals, pay_hold, comment FROM submissions";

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

/// A submission that has a token, whether or not its address still leads to it.
pub struct TokenHolder {
    pub study: StudyId,
    pub is_erased: bool,
}
from_row!(TokenHolder { study = "study_id", is_erased });

pub async fn holder_of(conn: &mut Conn, token: Uuid) -> Result<Option<TokenHolder>> {
    sql!(
        "SELECT s.study_id, s.status = 'erased' AS is_erased FROM submissions s JOIN studies t ON t.id = s.study_id
         WHERE s.token = $1 AND NOT t.is_deleted",
        token
    )
    .optional(conn)
    .await
}

#[derive(Clone, Copy, Debug)]
pub enum IfLocked {
    Wait,
    /// Leaves it out. To wait while holding others could deadlock with a finish.
    Skip,
}

/// Locks and returns the submissions that have these tokens. Whatever changes a submission's
/// items takes this lock, after the study's if it needs both.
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

pub struct NewSubmission<'a> {
    pub token: Uuid,
    pub study: &'a Study,
    pub condition: ConditionId,
    pub placement: Placement,
    /// This is absent for a preview.
    pub batch: Option<BatchId>,
    pub visitor: &'a Visitor,
    /// This is absent for a newcomer, who becomes an author once they have a submission.
    pub known: Option<&'a KnownParticipant>,
    pub questions: QuestionState,
    pub device: Device,
    pub signals: Vec<Signal>,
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
    let batch = new.batch;
    let link = new.visitor.on_prolific();
    let status = if batch.is_some() {
        "unfinished"
    } else {
        "preview"
    };
    let terms = new.study.settings.terms;
    sql!(
        "INSERT INTO submissions (token, study_id, condition_id, batch_id, placement, status,
             participant_id, prolific_submission_id, prolific_study_id, device, consent_digest,
             estimate_seconds, hourly_rate, currency, bonus_cap, consented_at, last_seen_at, prolific_reward,
            author_id, visit, consent_key, awaits_answers, wrong_tries, access_group, signals, survey_stage, may_publish_voice)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $16,
             (SELECT reward FROM prolific_listings
              WHERE study_id = $2 AND prolific_id = $9 AND COALESCE(currency, $14) = $14),
            $17, $18, $19, $20, $21, $22, $23, $24, $25)
         RETURNING id",
        new.token,
        new.study.id,
        new.condition,
        batch,
        new.placement,
        status,
        new.known.map_or_else(|| new.visitor.participant_id(), |known| known.id.clone()),
        link.map(|link| link.submission.clone()),
        link.and_then(|link| link.study.clone()),
        new.device,
        new.consent_digest,
        terms.estimate,
        terms.hourly_rate,
        terms.currency,
        terms.bonus_cap,
        now,
        new.known.map(|known| known.author),
        new.known.map_or(0, |known| known.visits.len()) + 1,
        new.visitor.consent_key(),
        new.questions.awaits_answers,
        new.questions.wrong_tries,
        new.known.map_or(1, |known| known.access_group(new.visitor)),
        new.signals,
        new.questions.survey,
 new.study.has_speech && new.study.settings.publish_recordings,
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

pub async fn set_questions(tx: &mut Tx, id: SubmissionId, state: QuestionState) -> Result<()> {
    sql!(
        "UPDATE submissions SET awaits_answers = $2, wrong_tries = $3 WHERE id = $1",
        id,
        state.awaits_answers,
        state.wrong_tries
    )
    .change_one(tx)
    .await
}

/// Counts a submission's wrong tries against its worker's others of the same batch, so that starting
/// again in another browser gives no further tries.
pub async fn share_wrong_tries(
    tx: &mut Tx,
    submission: &WorkerSubmission,
    tries: usize,
) -> Result<()> {
    sql!(
        "UPDATE submissions SET wrong_tries = $3
         WHERE batch_id = $1 AND author_id = $2 AND awaits_answers AND wrong_tries < $3",
        submission.batch,
        submission.author,
        tries
    )
    .change_any(tx)
    .await
}

pub struct Finish {
    pub credit: CreditedTime,
    pub pasted_percent: Option<usize>,
    pub signals: Vec<Signal>,
    pub responses: usize,
    pub reported_photos: usize,
    pub pay_hold: Option<PayHold>,
}

pub async fn finish(tx: &mut Tx, id: SubmissionId, finish: &Finish, now: Timestamp) -> Result<()> {
    sql!(
        "UPDATE submissions SET finished_at = $2, seconds = $3, time_source = $4, pasted_percent = $5,
             signals = $6, captions = $7, reported_photos = $8, awaits_acceptance = $9, pay_hold = $10
         WHERE id = $1 AND finished_at IS NULL",
        id, now, finish.credit.time, finish.credit.source, finish.pasted_percent, finish.signals,
        finish.responses, finish.reported_photos, finish.reported_photos > 0, finish.pay_hold,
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

/// Deletes a study's previews, whose items may be from a source that it no longer has.
pub async fn delete_previews_of(tx: &mut Tx, study: StudyId) -> Result<()> {
    sql!(
        "DELETE FROM submissions WHERE batch_id IS NULL AND study_id = $1",
        study
    )
    .change_any(tx)
    .await
}
