//! A study's batches, and who holds them.

use tacit_domain::Timestamp;
use tacit_domain::collect::batches::{Held, Holder, Opening};
use tacit_domain::collect::submission::Status;
use tacit_domain::id::{BatchId, ConditionId, StudyId, SubmissionId};

use crate::checks::verdicts;
use crate::db::{IdList, from_row, sql};
use crate::review::{caption_counts, hit_states};
use crate::versions::OF_STUDY;
use crate::{Conn, Result, Tx};

from_row!(Held { condition = "condition_id", batch = "batch_id", image_group, live_holders = "holders", last_heard_at });
from_row!(Holder { id, author = "author_id", consented_at, is_finished, is_excluded, questions, awaits_acceptance, on_prolific = "prolific_status" });

/// A condition's first batches that nobody is working on.
struct FirstFree {
    id: ConditionId,
    load: usize,
    untouched: Option<BatchId>,
    pending: Option<BatchId>,
}
from_row!(FirstFree {
    id,
    load,
    untouched,
    pending
});

impl FirstFree {
    fn opening(self) -> Option<Opening> {
        Some(Opening {
            condition: self.id,
            batch: self.untouched.or(self.pending)?,
            load: self.load,
            is_pending: self.untouched.is_none(),
        })
    }
}

/// A retired condition keeps the batches that workers have had, and none of them is given out again.
const IS_GIVEN_OUT: &str =
    "condition_id IN (SELECT id FROM conditions WHERE study_id = $1 AND has_workers)";
/// The filter for a submission `s` whose worker has been heard from since `$2`.
pub(super) const IS_LIVE: &str = "(s.status = 'unfinished' AND s.last_seen_at > $2
    AND s.prolific_status IS DISTINCT FROM 'timed_out')";

/// The same, but also for one that is restarted. Its worker is counted by another, and may yet finish either.
pub(super) const MAY_FINISH: &str =
    "(s.status IN ('unfinished', 'restarted') AND s.last_seen_at > $2
    AND s.prolific_status IS DISTINCT FROM 'timed_out')";

/// Tells whether any batch still needs a worker.
pub async fn any_to_do(conn: &mut Conn, study: StudyId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM batches WHERE {IS_GIVEN_OUT} AND NOT is_done)",
        study
    )
    .one(conn)
    .await
}

/// Returns each condition's first free batch. Taking them in order keeps the conditions on the same images,
/// so that even an unfinished study compares like with like. Batches of the `seen` groups of images
/// are passed over.
pub async fn openings(
    conn: &mut Conn,
    study: StudyId,
    live_since: Timestamp,
    seen: &[i64],
) -> Result<Vec<Opening>> {
    let seen_groups = conn.ids_in("$3");
    // The offsets keep PostgreSQL on the index by batch. It would otherwise read every submission.
    let openings = sql!(
        "SELECT c.id,
            c.finishers
            + (SELECT COUNT(*) FROM submissions s WHERE s.condition_id = c.id AND {IS_LIVE}) AS load,
            (SELECT b.id FROM batches b
             WHERE b.condition_id = c.id AND NOT b.is_done
                AND b.image_group NOT IN {seen_groups} AND NOT EXISTS
                (SELECT 1 FROM submissions s
                 WHERE s.batch_id = b.id AND (s.status = 'pending' OR {MAY_FINISH}) LIMIT 1 OFFSET 0)
             ORDER BY b.round, b.image_group LIMIT 1) AS untouched,
            (SELECT b.id FROM submissions p JOIN batches b ON b.id = p.batch_id
             WHERE p.condition_id = c.id AND p.status = 'pending' AND NOT b.is_done
                AND b.image_group NOT IN {seen_groups} AND NOT EXISTS
                (SELECT 1 FROM submissions s WHERE s.batch_id = b.id AND {MAY_FINISH} LIMIT 1 OFFSET 0)
             GROUP BY b.id ORDER BY COUNT(*), b.id LIMIT 1) AS pending
         FROM conditions c WHERE c.study_id = $1 AND c.has_workers ORDER BY c.position",
        study,
        live_since,
        IdList(seen),
    );
    Ok(openings
        .all(conn)
        .await?
        .into_iter()
        .filter_map(FirstFree::opening)
        .collect())
}

/// Counts the batches that accepting a submission's gaps would make done.
pub async fn count_pending(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!(
        "SELECT COUNT(DISTINCT b.id) FROM submissions s JOIN batches b ON b.id = s.batch_id
         WHERE s.{OF_STUDY} AND s.status = 'pending' AND NOT b.is_done",
        study,
    )
    .one(conn)
    .await
}

/// Counts the photos of done batches that were reported, or whose captions are set aside, and that are not collected again.
pub async fn count_missing_responses(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!(
        "SELECT (SELECT COUNT(*) FROM submissions s CROSS JOIN items t
                 WHERE s.study_id = $1 AND s.status = 'counted' AND s.reported_photos > 0
                   AND t.submission_id = s.id AND t.is_gap)
              + (SELECT COUNT(*) FROM captions c CROSS JOIN submissions s
                 WHERE c.{OF_STUDY} AND c.set_aside_reason IS NOT NULL
                   AND NOT EXISTS (SELECT 1 FROM recollections WHERE caption_id = c.id)
                   AND s.id = c.submission_id AND s.status = 'counted')",
        study,
    )
    .one(conn)
    .await
}

/// Lists the batches that are not done, and on which somebody is working.
pub async fn held(conn: &mut Conn, study: StudyId, live_since: Timestamp) -> Result<Vec<Held>> {
    sql!(
        "SELECT s.condition_id, s.batch_id, b.image_group, COUNT(DISTINCT s.author_id) AS holders, MAX(s.last_seen_at) AS last_heard_at
         FROM submissions s JOIN batches b ON b.id = s.batch_id
         WHERE s.{IS_GIVEN_OUT} AND {MAY_FINISH} AND NOT b.is_done
         GROUP BY s.condition_id, s.batch_id, b.image_group",
        study, live_since,
    )
    .all(conn).await
}

pub async fn holders(conn: &mut Conn, batch: BatchId) -> Result<Vec<Holder>> {
    sql!(
        "SELECT id, author_id, consented_at, awaits_acceptance, prolific_status, awaits_answers, wrong_tries, survey_stage,
           finished_at IS NOT NULL AS is_finished, exclusion_reason IS NOT NULL AS is_excluded
         FROM submissions WHERE batch_id = $1 AND status <> 'erased'",
        batch,
    )
    .all(conn)
    .await
}

/// Stores the status of each of a batch's submissions, and whether the batch is done.
pub async fn set_statuses(
    tx: &mut Tx,
    batch: BatchId,
    mut statuses: Vec<(SubmissionId, Status)>,
) -> Result<()> {
    // The counted one goes last, since the schema allows only one at any moment.
    statuses.sort_by_key(|(_, status)| *status == Status::Counted);
    let is_done = matches!(statuses.last(), Some((_, Status::Counted)));
    for (id, status) in statuses {
        set_status(tx, id, status).await?;
    }
    sql!(
        "UPDATE batches SET is_done = $2 WHERE id = $1",
        batch,
        is_done
    )
    .change_one(tx)
    .await
}

/// Changes a submission's status, and all that is kept of it elsewhere.
pub(super) async fn set_status(tx: &mut Tx, id: SubmissionId, status: Status) -> Result<()> {
    let before: Status = sql!("SELECT status FROM submissions WHERE id = $1", id)
        .one(tx)
        .await?;
    if status == before {
        return Ok(());
    }
    sql!(
        "UPDATE submissions SET status = $2 WHERE id = $1",
        id,
        status
    )
    .change_one(tx)
    .await?;
    let more_finishers = i64::from(status.is_finisher()) - i64::from(before.is_finisher());
    sql!(
        "UPDATE conditions SET finishers = finishers + $2
         WHERE id = (SELECT condition_id FROM submissions WHERE id = $1)",
        id,
        more_finishers,
    )
    .change_one(tx)
    .await?;
    verdicts::set_counted(tx, id, status == Status::Counted).await?;
    hit_states::set_inclusion(tx, id, status.inclusion()).await?;
    caption_counts::set_inclusion(tx, id, status.inclusion()).await
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BatchCounts {
    pub total: usize,
    pub done: usize,
}
from_row!(BatchCounts { total, done });

/// Counts the study's batches, but for the unfinished ones of a retired condition.
pub async fn count(conn: &mut Conn, study: StudyId) -> Result<BatchCounts> {
    sql!(
        "SELECT COUNT(*) AS total, COUNT(*) FILTER (WHERE is_done) AS done
         FROM batches WHERE {OF_STUDY} AND (is_done OR {IS_GIVEN_OUT})",
        study,
    )
    .one(conn)
    .await
}

/// Counts the batches that still need a worker, but stops at `limit`.
pub async fn count_to_do(conn: &mut Conn, study: StudyId, limit: usize) -> Result<usize> {
    sql!(
        "SELECT COUNT(*) FROM (SELECT 1 FROM batches WHERE {IS_GIVEN_OUT} AND NOT is_done LIMIT $2) AS some_batches",
        study,
        limit
    )
    .one(conn)
    .await
}

/// Counts the items of the batches that still need a worker.
pub async fn count_items_to_do(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!(
        "SELECT COUNT(*) FROM batches b CROSS JOIN study_items m
         WHERE b.{IS_GIVEN_OUT} AND NOT b.is_done AND m.study_id = $1 AND m.image_group = b.image_group",
        study
    )
    .one(conn)
    .await
}
