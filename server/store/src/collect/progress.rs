//! What a study's overview and the list of studies say of its submissions as a whole.

use tacit_domain::Timestamp;
use tacit_domain::id::{StudyId, SubmissionId};

use crate::db::{from_row, sql};
use crate::versions::OF_STUDY;
use crate::{Conn, Result};

pub async fn first_consent(conn: &mut Conn, study: StudyId) -> Result<Option<Timestamp>> {
    sql!(
        "SELECT consented_at FROM submissions WHERE study_id = $1 AND status <> 'preview' ORDER BY id LIMIT 1",
        study
    )
    .optional(conn)
    .await
}

/// Lists when each counted submission was finished, in no order.
pub async fn finishes(conn: &mut Conn, study: StudyId) -> Result<Vec<Timestamp>> {
    sql!(
        "SELECT finished_at FROM submissions WHERE study_id = $1 AND status = 'counted'",
        study
    )
    .all_in_bulk(conn)
    .await
}

pub async fn count_pending(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!(
        "SELECT COUNT(*) FROM submissions WHERE {OF_STUDY} AND status = 'pending'",
        study
    )
    .one(conn)
    .await
}

/// Tells whether anyone was offered pay, or has been given a bonus.
pub async fn any_pay(conn: &mut Conn, study: StudyId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM submissions
             WHERE study_id = $1 AND status <> 'preview' AND (hourly_rate > 0 OR granted_bonus IS NOT NULL))",
        study
    )
    .one(conn)
    .await
}

/// Submissions that have all earned what one of them has.
pub struct SamePay {
    pub example: SubmissionId,
    pub submissions: usize,
}
from_row!(SamePay {
    example,
    submissions
});

/// Groups the submissions by all that the domain's `pay/earnings.rs` and `pay/spending.rs` read, so that a total needs only
/// a few of them.
pub async fn with_same_pay(conn: &mut Conn, study: StudyId) -> Result<Vec<SamePay>> {
    sql!(
        "SELECT MIN(id) AS example, COUNT(*) AS submissions FROM submissions
         WHERE study_id = $1 AND status <> 'preview'
         GROUP BY status, seconds, hourly_rate, estimate_seconds, bonus_cap, pay_hold, prolific_status, prolific_reward,
             granted_bonus, grant_is_early, grant_is_whole",
        study
    )
    .all_in_bulk(conn)
    .await
}

/// Counts the responses of the counted submissions, without any caption that is set aside.
pub async fn count_responses(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!("SELECT CAST(COALESCE(SUM(captions), 0) AS BIGINT) FROM submissions WHERE {OF_STUDY} AND status = 'counted'", study).one(conn).await
}
