//! Submissions as researchers see and judge them. Nothing here returns a preview.

use std::ops::Range;
use std::time::Duration;

use tacit_domain::Timestamp;
use tacit_domain::collect::progress::Tally;
use tacit_domain::collect::submission::{Credit, Filter, Grant, Submission};
use tacit_domain::id::{ConditionId, StudyId, SubmissionId};
use tacit_domain::parse::Slug;
use tacit_domain::prolific::{OnProlific, ProlificId};
use tacit_domain::study::pay_terms::Terms;

use super::batches::IS_LIVE;
use crate::store::db::{Row, sql};
use crate::store::study::studies;
use crate::store::{Conn, Result, Tx};

const SUBMISSIONS: &str = "SELECT s.id, s.participant_id, s.prolific_submission_id, s.condition_id,
        c.name AS condition, s.batch_id, s.status, s.placement, s.device, s.consented_at,
        s.last_seen_at, s.finished_at, s.seconds, s.time_source, s.estimate_seconds, s.hourly_rate,
        s.currency, s.bonus_cap, s.pasted_percent, s.signals, s.reported_photos, s.exclusion_reason,
        s.comment, s.prolific_study_id, s.prolific_status, s.prolific_code, s.prolific_seconds,
    s.prolific_bonus, s.granted_bonus, s.grant_reason, s.grant_is_early, s.prolific_reward,
    s.approval_asked_at, s.bonus_read_at,
    (SELECT CAST(SUM(l.amount + l.adopted) AS BIGINT)
     FROM payment_lines l JOIN payments p ON p.id = l.payment_id
     WHERE l.submission_id = s.id AND p.state = 'paid') AS recorded,
    (SELECT CAST(SUM(l.amount) AS BIGINT) FROM payment_lines l JOIN payments p ON p.id = l.payment_id
     WHERE l.submission_id = s.id AND p.state NOT IN ('paid', 'cancelled')) AS held
    FROM submissions s JOIN conditions c ON c.id = s.condition_id
    WHERE s.study_id = $1 AND s.status <> 'preview'";

fn submission(row: &Row) -> Result<Submission> {
    let credit = Option::zip(row.get("seconds")?, row.get("time_source")?);
    let (grant, is_early) = (
        Option::zip(row.get("granted_bonus")?, row.get("grant_reason")?),
        row.get("grant_is_early")?,
    );
    Ok(Submission {
        id: row.get("id")?,
        participant_id: row.get("participant_id")?,
        prolific_submission_id: row.get("prolific_submission_id")?,
        condition_id: row.get("condition_id")?,
        condition: row.get("condition")?,
        batch: row.get("batch_id")?,
        status: row.get("status")?,
        placement: row.get("placement")?,
        device: row.get("device")?,
        consented_at: row.get("consented_at")?,
        last_seen_at: row.get("last_seen_at")?,
        finished_at: row.get("finished_at")?,
        credit: credit.map(|(time, source)| Credit { time, source }),
        terms: studies::terms(row)?,
        pasted_percent: row.get("pasted_percent")?,
        signals: row.get("signals")?,
        reported_photos: row.get("reported_photos")?,
        exclusion_reason: row.get("exclusion_reason")?,
        comment: row.get("comment")?,
        prolific_study_id: row.get("prolific_study_id")?,
        on_prolific: OnProlific {
            status: row.get("prolific_status")?,
            code: row.get("prolific_code")?,
            time: row.get("prolific_seconds")?,
            bonus: row.get("prolific_bonus")?,
        },
        prolific_reward: row.get("prolific_reward")?,
        approval_asked_at: row.get("approval_asked_at")?,
        bonus_read_at: row.get("bonus_read_at")?,
        grant: grant.map(|(amount, reason)| Grant {
            amount,
            reason,
            is_early,
        }),
        recorded: row.get::<Option<_>>("recorded")?.unwrap_or_default(),
        held: row.get::<Option<_>>("held")?.unwrap_or_default(),
    })
}

pub async fn get(conn: &mut Conn, study: StudyId, id: SubmissionId) -> Result<Option<Submission>> {
    sql!("{SUBMISSIONS} AND s.id = $2", study, id)
        .optional(conn, submission)
        .await
}

/// By the participant's id or the submission's.
pub async fn by_prolific_id(
    conn: &mut Conn,
    study: StudyId,
    id: &ProlificId,
) -> Result<Option<Submission>> {
    sql!(
        "{SUBMISSIONS} AND $2 IN (s.participant_id, s.prolific_submission_id)",
        study,
        id
    )
    .optional(conn, submission)
    .await
}

/// The same participant's submissions in other studies, but for erased ones.
pub async fn elsewhere(conn: &mut Conn, id: SubmissionId) -> Result<Vec<(Slug, SubmissionId)>> {
    sql!(
        "SELECT t.slug, s.id FROM studies t JOIN submissions s ON s.study_id = t.id
         AND s.participant_id = (SELECT participant_id FROM submissions WHERE id = $1)
         WHERE s.id <> $1 AND s.status <> 'erased' ORDER BY s.id",
        id,
    )
    .all(conn, |row| Ok((row.get("slug")?, row.get("id")?)))
    .await
}

/// The next `limit` after `after`, oldest first.
pub async fn after(
    conn: &mut Conn,
    study: StudyId,
    after: SubmissionId,
    limit: usize,
) -> Result<Vec<Submission>> {
    sql!(
        "{SUBMISSIONS} AND s.id > $2 ORDER BY s.id LIMIT $3",
        study,
        after,
        limit
    )
    .all_packed(conn, submission)
    .await
}

/// `$2` is the moment since which a live worker has been heard from.
fn matching(filter: Filter) -> &'static str {
    match filter {
        Filter::All => "TRUE",
        Filter::Working => IS_LIVE,
        Filter::Abandoned => {
            "s.status = 'unfinished' AND (s.last_seen_at <= $2 OR s.prolific_status = 'timed_out')"
        }
        Filter::Withdrawn => "s.status IN ('returned', 'rejected')",
        Filter::Pending => "s.status = 'pending'",
        Filter::Signals => "s.signals <> ''",
        Filter::Reported => "s.reported_photos > 0",
        Filter::Comments => "s.comment IS NOT NULL",
        Filter::Surplus => "s.status = 'surplus'",
        Filter::Excluded => "s.status IN ('excluded', 'erased')",
    }
}

/// Newest first.
pub async fn list(
    conn: &mut Conn,
    study: StudyId,
    live_since: Timestamp,
    filter: Filter,
    rows: Range<usize>,
) -> Result<Vec<Submission>> {
    let matching = matching(filter);
    sql!(
        "{SUBMISSIONS} AND {matching} ORDER BY s.id DESC LIMIT $3 OFFSET $4",
        study,
        live_since,
        rows.len(),
        rows.start
    )
    .all(conn, submission)
    .await
}

pub async fn count(
    conn: &mut Conn,
    study: StudyId,
    live_since: Timestamp,
    filter: Filter,
) -> Result<usize> {
    let matching = matching(filter);
    sql!(
        "SELECT COUNT(*) FROM submissions s
         WHERE s.study_id = $1 AND s.status <> 'preview' AND {matching}",
        study,
        live_since,
    )
    .value(conn)
    .await
}

pub async fn tally(
    conn: &mut Conn,
    condition: ConditionId,
    live_since: Timestamp,
) -> Result<Tally> {
    let [working, abandoned] = [Filter::Working, Filter::Abandoned].map(matching);
    sql!(
        "SELECT (SELECT COUNT(*) FROM batches WHERE condition_id = $1
                 AND ((SELECT has_workers FROM conditions WHERE id = $1) OR is_done)) AS batches,
           (SELECT COUNT(*) FROM captions WHERE condition_id = $1 AND submission_id IS NULL) AS imported,
             COUNT(*) FILTER (WHERE {working}) AS working,
             COUNT(*) FILTER (WHERE {abandoned}) AS abandoned,
             COUNT(*) FILTER (WHERE status = 'counted') AS counted,
             COUNT(*) FILTER (WHERE status = 'pending') AS pending,
             COUNT(*) FILTER (WHERE status = 'surplus') AS surplus,
             COUNT(*) FILTER (WHERE status IN ('excluded', 'erased')) AS excluded,
           COUNT(*) FILTER (WHERE status IN ('returned', 'rejected')) AS withdrawn,
             CAST(COALESCE(SUM(captions) FILTER (WHERE status = 'counted'), 0) AS BIGINT) AS captions
         FROM submissions s WHERE condition_id = $1",
        condition, live_since,
    )
    .one(conn, |row| {
        Ok(Tally {
            batches: row.get("batches")?,
            counted: row.get("counted")?,
            working: row.get("working")?,
            abandoned: row.get("abandoned")?,
            pending: row.get("pending")?,
            surplus: row.get("surplus")?,
            excluded: row.get("excluded")?, withdrawn: row.get("withdrawn")?,
            captions: row.get("captions")?, imported: row.get("imported")?,
        })
    }).await
}

/// Prolific offers a place again once it is returned, rejected or timed out.
pub async fn count_places_used(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!(
        "SELECT COUNT(*) FROM submissions
         WHERE study_id = $1 AND status <> 'preview' AND finished_at IS NOT NULL
           AND COALESCE(prolific_status, '') NOT IN ('returned', 'rejected', 'timed_out', 'screened_out')",
        study,
    ).value(conn).await
}

/// The time of everyone who finished in a condition.
pub async fn times(conn: &mut Conn, condition: ConditionId) -> Result<Vec<Duration>> {
    sql!(
        "SELECT seconds FROM submissions
         WHERE condition_id = $1 AND status <> 'preview' AND seconds IS NOT NULL",
        condition,
    )
    .all(conn, Row::first)
    .await
}

pub async fn consent_text(conn: &mut Conn, id: SubmissionId) -> Result<String> {
    sql!(
        "SELECT t.body FROM submissions s JOIN consent_texts t ON t.digest = s.consent_digest
         WHERE s.id = $1",
        id,
    )
    .value(conn)
    .await
}

/// `None` restores it.
pub async fn set_exclusion(tx: &mut Tx, id: SubmissionId, reason: Option<String>) -> Result<()> {
    sql!(
        "UPDATE submissions SET exclusion_reason = $2 WHERE id = $1",
        id,
        reason
    )
    .change_one(tx)
    .await
}

pub async fn accept(tx: &mut Tx, id: SubmissionId) -> Result<()> {
    sql!(
        "UPDATE submissions SET awaits_acceptance = FALSE WHERE id = $1",
        id
    )
    .change_one(tx)
    .await
}

/// Each set of terms under which someone finished.
pub async fn terms_used(conn: &mut Conn, study: StudyId) -> Result<Vec<Terms>> {
    sql!(
        "SELECT DISTINCT hourly_rate, currency, estimate_seconds, bonus_cap FROM submissions
         WHERE study_id = $1 AND status <> 'preview' AND finished_at IS NOT NULL ORDER BY 1, 3, 4",
        study,
    )
    .all(conn, studies::terms)
    .await
}
