//! Submissions as researchers see and judge them. Nothing here returns a preview.

use std::ops::Range;
use std::time::Duration;

use tacit_domain::Timestamp;
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::progress::SubmissionCounts;
use tacit_domain::collect::submission::{
    CreditedTime, Filter, Grant, Identity, OtherSubmission, PayRecord, ProlificRecord, Review,
    Submission, Times,
};
use tacit_domain::id::{AuthorId, ConditionId, StudyId, SubmissionId};
use tacit_domain::prolific::OnProlific;
use tacit_domain::study::pay_terms::Terms;

use super::batches::{IS_LIVE, MAY_FINISH};
use crate::db::{IdList, Query, from_row, sql};
use crate::pages::Paged;
use crate::versions::exists_in;
use crate::{Conn, Result, Tx};

from_row!(Submission {
    id, condition_id, condition, batch = "batch_id", status, placement, terms, identity, times, review, prolific, pay,
});
from_row!(Identity { author = "author_id", worker, visit, is_barred, recruitment, participant_id, device });
from_row!(Times {
    consented_at,
    last_seen_at,
    finished_at,
    credit
});
from_row!(Review {
    pasted_percent,
    signals,
    reported_photos,
    comment,
    exclusion_reason,
    is_excluded_alone
});
from_row!(ProlificRecord {
    submission_id = "prolific_submission_id", study_id = "prolific_study_id", reported, reward = "prolific_reward",
    is_in_other_currency, was_unlisted, approval_asked_at, bonus_read_at,
});
from_row!(PayRecord { hold = "pay_hold", grant, recorded, reserved = "held" });
from_row!(CreditedTime { time = "seconds", source = "time_source" });
from_row!(Option<CreditedTime> if "seconds");
from_row!(Grant { amount = "granted_bonus", reason = "grant_reason", is_early = "grant_is_early", is_whole = "grant_is_whole" });
from_row!(Option<Grant> if "granted_bonus");
from_row!(OnProlific { status = "prolific_status", code = "prolific_code", time = "prolific_seconds", bonus = "prolific_bonus" });
from_row!(OtherSubmission { study = "slug", id });
from_row!(SubmissionCounts {
    batches,
    counted,
    working,
    abandoned,
    pending,
    surplus,
    excluded,
    withdrawn,
    failed_questions,
    screened_out,
    captions,
    imported,
    by_models
});

const SUBMISSIONS: &str = "SELECT s.id, s.author_id, a.number AS worker, s.visit, a.is_barred,
        (SELECT recruitment FROM studies WHERE id = $1) AS recruitment,
        s.participant_id, s.prolific_submission_id, s.condition_id,
        c.name AS condition, s.batch_id, s.status, s.placement, s.device, s.consented_at,
        s.last_seen_at, s.finished_at, s.seconds, s.time_source, s.estimate_seconds, s.hourly_rate,
        s.currency, s.bonus_cap, s.pasted_percent, s.signals, s.reported_photos, s.exclusion_reason, s.is_excluded_alone,
        s.comment, s.prolific_study_id, s.prolific_status, s.prolific_code, s.prolific_seconds,
    s.prolific_bonus, s.granted_bonus, s.grant_reason, s.grant_is_early, s.prolific_reward,
    s.grant_is_whole, s.is_in_other_currency, s.was_unlisted, s.approval_asked_at, s.bonus_read_at, s.pay_hold,
    (SELECT CAST(COALESCE(SUM(l.amount + l.adopted), 0) AS BIGINT)
     FROM payment_lines l JOIN payments p ON p.id = l.payment_id
     WHERE l.submission_id = s.id AND p.state = 'paid') AS recorded,
    (SELECT CAST(COALESCE(SUM(l.amount), 0) AS BIGINT)
     FROM payment_lines l JOIN payments p ON p.id = l.payment_id
     WHERE l.submission_id = s.id AND p.state NOT IN ('paid', 'cancelled')) AS held
    FROM submissions s JOIN conditions c ON c.id = s.condition_id LEFT JOIN authors a ON a.id = s.author_id
    WHERE s.study_id = $1 AND s.status <> 'preview'";

pub async fn get(conn: &mut Conn, study: StudyId, id: SubmissionId) -> Result<Option<Submission>> {
    sql!("{SUBMISSIONS} AND s.id = $2", study, id)
        .optional(conn)
        .await
}

/// Lists a participant's submissions, oldest first.
pub async fn of_author(
    conn: &mut Conn,
    study: StudyId,
    author: AuthorId,
) -> Result<Vec<Submission>> {
    // The subquery keeps the planner on the author's few rows.
    sql!(
        "{SUBMISSIONS} AND s.id IN (SELECT id FROM submissions WHERE author_id = $2) ORDER BY s.id",
        study,
        author
    )
    .all(conn)
    .await
}

/// Lists the first submission with the same participant id in each other study, but for erased ones.
pub async fn elsewhere(conn: &mut Conn, id: SubmissionId) -> Result<Vec<OtherSubmission>> {
    sql!(
        "SELECT t.slug, s.id FROM studies t JOIN submissions s ON s.study_id = t.id
         AND s.participant_id = (SELECT participant_id FROM submissions WHERE id = $1)
         WHERE t.id <> (SELECT study_id FROM submissions WHERE id = $1)
            AND s.visit = 1 AND s.status <> 'erased' AND NOT t.is_deleted ORDER BY s.id",
        id,
    )
    .all(conn)
    .await
}

impl Paged for Submission {
    type Filter = StudyId;
    type Key = SubmissionId;

    const BEFORE_FIRST: SubmissionId = SubmissionId(0);

    fn key(&self) -> SubmissionId {
        self.id
    }

    async fn read(
        conn: &mut Conn,
        study: StudyId,
        after: SubmissionId,
        limit: usize,
    ) -> Result<Vec<Self>> {
        sql!(
            "{SUBMISSIONS} AND s.id > $2 ORDER BY s.id LIMIT $3",
            study,
            after,
            limit
        )
        .all_in_bulk(conn)
        .await
    }
}

/// Lists all of a study's submissions, oldest first, for a caller that needs them at once. The connection must be a snapshot.
pub async fn all(conn: &mut Conn, study: StudyId) -> Result<Vec<Submission>> {
    const ROWS_PER_QUERY: usize = 2_000;
    let ids = sql!(
        "SELECT id FROM submissions WHERE study_id = $1 ORDER BY id",
        study
    );
    let ids: Vec<SubmissionId> = ids.all_in_bulk(conn).await?;
    let query = |ids: &[SubmissionId]| {
        sql!(
            "{SUBMISSIONS} AND s.id BETWEEN $2 AND $3 ORDER BY s.id",
            study,
            ids[0],
            ids[ids.len() - 1]
        )
    };
    Query::all_of_each(ids.chunks(ROWS_PER_QUERY).map(query).collect(), conn).await
}

/// Returns the filter's SQL. `$2` is the moment since which a live worker has been heard from.
fn matching(filter: Filter) -> &'static str {
    match filter {
        Filter::All => "TRUE",
        Filter::Working => MAY_FINISH,
        Filter::Abandoned => {
            "s.status = 'unfinished' AND (s.last_seen_at <= $2 OR s.prolific_status = 'timed_out')"
        }
        Filter::Withdrawn => "s.status IN ('returned', 'rejected')",
        Filter::FailedQuestions => "s.status = 'failed_questions'",
        Filter::ScreenedOut => "s.status = 'screened_out'",
        Filter::Pending => {
            "(s.status = 'pending' OR s.pay_hold IN ('mostly_reported', 'repeated') AND s.status NOT IN ('returned', 'rejected'))"
        }
        Filter::Signals => "s.signals <> ''",
        Filter::Reported => "s.reported_photos > 0",
        Filter::Comments => "s.comment IS NOT NULL",
        Filter::Surplus => "s.status = 'surplus'",
        Filter::Excluded => "s.status IN ('excluded', 'erased')",
    }
}

/// Lists these rows of the submissions that match, newest first.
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
    .all(conn)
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
    .one(conn)
    .await
}

/// Counts a condition's batches and captions, and its submissions by what became of them.
pub async fn submission_counts(
    conn: &mut Conn,
    condition: ConditionId,
    live_since: Timestamp,
) -> Result<SubmissionCounts> {
    let abandoned = matching(Filter::Abandoned);
    let version =
        "(SELECT t.version FROM conditions k JOIN studies t ON t.id = k.study_id WHERE k.id = $1)";
    let is_current = exists_in("c", version);
    let by_models = format!(
        "(SELECT COUNT(*) FROM authors a CROSS JOIN captions c
          WHERE a.kind = 'model' AND c.author_id = a.id AND c.condition_id + 0 = $1 AND {is_current})"
    );
    sql!(
        "SELECT (SELECT COUNT(*) FROM batches WHERE condition_id = $1
                 AND ((SELECT has_workers FROM conditions WHERE id = $1) OR is_done)) AS batches,
           (SELECT COUNT(*) FROM captions c
              WHERE condition_id = $1 AND origin <> 'worker' AND {is_current}) - {by_models} AS imported,
            {by_models} AS by_models,
             COUNT(*) FILTER (WHERE {IS_LIVE}) AS working,
             COUNT(*) FILTER (WHERE {abandoned}) AS abandoned,
             COUNT(*) FILTER (WHERE status = 'counted') AS counted,
             COUNT(*) FILTER (WHERE status = 'pending') AS pending,
             COUNT(*) FILTER (WHERE status = 'surplus') AS surplus,
             COUNT(*) FILTER (WHERE status IN ('excluded', 'erased')) AS excluded,
           COUNT(*) FILTER (WHERE status IN ('returned', 'rejected')) AS withdrawn,
            COUNT(*) FILTER (WHERE status = 'failed_questions') AS failed_questions,
            COUNT(*) FILTER (WHERE status = 'screened_out') AS screened_out,
             CAST(COALESCE(SUM(captions) FILTER (WHERE status = 'counted'), 0) AS BIGINT) AS captions
         FROM submissions s WHERE condition_id = $1",
        condition, live_since,
    )
    .one(conn).await
}

/// Counts the finishers who use a place on Prolific, which offers one again once it is returned, rejected or timed out.
pub async fn count_places_used(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!(
        "SELECT COUNT(*) FROM submissions
         WHERE study_id = $1 AND status <> 'preview' AND finished_at IS NOT NULL
           AND COALESCE(prolific_status, '') NOT IN ('returned', 'rejected', 'timed_out', 'screened_out')",
        study,
    ).one(conn).await
}

/// Lists the time of everyone who finished in a condition.
pub async fn times(conn: &mut Conn, condition: ConditionId) -> Result<Vec<Duration>> {
    sql!(
        "SELECT seconds FROM submissions
         WHERE condition_id = $1 AND status <> 'preview' AND seconds IS NOT NULL",
        condition,
    )
    .all_in_bulk(conn)
    .await
}

pub async fn consent_text(conn: &mut Conn, id: SubmissionId) -> Result<String> {
    sql!(
        "SELECT t.body FROM submissions s JOIN consent_texts t ON t.digest = s.consent_digest
         WHERE s.id = $1",
        id,
    )
    .one(conn)
    .await
}

/// Why a submission is excluded.
pub struct Exclusion {
    pub reason: String,
    /// Its worker is not excluded with it.
    pub is_alone: bool,
}

/// Excludes a submission, or with `None` restores it.
pub async fn set_exclusion(
    tx: &mut Tx,
    id: SubmissionId,
    exclusion: Option<&Exclusion>,
) -> Result<()> {
    sql!(
        "UPDATE submissions SET exclusion_reason = $2, is_excluded_alone = $3 WHERE id = $1",
        id,
        exclusion.map(|exclusion| exclusion.reason.clone()),
        exclusion.is_some_and(|exclusion| exclusion.is_alone),
    )
    .change_one(tx)
    .await
}

/// Lets a submission with gaps count.
pub async fn accept(tx: &mut Tx, id: SubmissionId) -> Result<()> {
    sql!(
        "UPDATE submissions SET awaits_acceptance = FALSE WHERE id = $1",
        id
    )
    .change_one(tx)
    .await
}

pub async fn set_pay_hold(tx: &mut Tx, id: SubmissionId, hold: Option<PayHold>) -> Result<()> {
    sql!(
        "UPDATE submissions SET pay_hold = $2 WHERE id = $1",
        id,
        hold
    )
    .change_one(tx)
    .await
}

/// Lists each set of terms under which someone finished.
pub async fn terms_used(conn: &mut Conn, study: StudyId) -> Result<Vec<Terms>> {
    sql!(
        "SELECT DISTINCT hourly_rate, currency, estimate_seconds, bonus_cap FROM submissions
         WHERE study_id = $1 AND status <> 'preview' AND finished_at IS NOT NULL ORDER BY 1, 3, 4",
        study,
    )
    .all(conn)
    .await
}

/// Returns those of these submissions that the study has.
pub async fn by_ids(
    conn: &mut Conn,
    study: StudyId,
    ids: &[SubmissionId],
) -> Result<Vec<Submission>> {
    let listed = conn.ids_in("$2");
    sql!("{SUBMISSIONS} AND s.id IN {listed}", study, IdList(ids))
        .all_in_bulk(conn)
        .await
}
