//! The order in which hits are reviewed, and who has which in hand.

use tacit_app::domain::Timestamp;
use tacit_app::domain::id::{HitId, StudyId};
use tacit_app::domain::image::Digest;
use tacit_app::domain::progress::QueueCounts;
use tacit_app::domain::review::Queue;

use super::db::{Row, sql};
use super::{Conn, Result, Tx};

/// `$2` is the reviewer.
const HAS_MY_LABEL: &str = "(h.verdict IS NOT NULL
    AND EXISTS (SELECT 1 FROM labels WHERE hit_id = h.id AND reviewer = $2 AND holds))";

fn waiting(queue: Queue) -> String {
    match queue {
        Queue::Counted => {
            format!("h.stage = 'open' AND h.is_counted = TRUE AND NOT {HAS_MY_LABEL}")
        }
        Queue::Uncounted => {
            format!("h.stage = 'open' AND h.is_counted = FALSE AND NOT {HAS_MY_LABEL}")
        }
        Queue::Disputed => "h.stage = 'disputed' AND h.is_counted IS NOT NULL".into(),
    }
}

pub async fn counts(conn: &mut Conn, study: StudyId, reviewer: &str) -> Result<QueueCounts> {
    let [open, uncounted_open, disputed] =
        [Queue::Counted, Queue::Uncounted, Queue::Disputed].map(waiting);
    sql!(
        "SELECT COUNT(*) FILTER (WHERE is_counted) AS counted,
           COUNT(verdict) FILTER (WHERE is_counted) AS labelled,
           COUNT(*) FILTER (WHERE {open}) AS open,
           COUNT(*) FILTER (WHERE stage = 'open' AND is_counted AND {HAS_MY_LABEL}) AS for_others,
           COUNT(*) FILTER (WHERE {disputed}) AS disputed,
           COUNT(*) FILTER (WHERE NOT is_counted) AS uncounted,
           COUNT(*) FILTER (WHERE {uncounted_open}) AS uncounted_open
         FROM hits h WHERE study_id = $1 AND NOT is_retired",
        study,
        reviewer,
    )
    .one(conn, |row| {
        Ok(QueueCounts {
            counted: row.get("counted")?,
            labelled: row.get("labelled")?,
            open: row.get("open")?,
            for_others: row.get("for_others")?,
            disputed: row.get("disputed")?,
            uncounted: row.get("uncounted")?,
            uncounted_open: row.get("uncounted_open")?,
        })
    })
    .await
}

pub async fn release(tx: &mut Tx, study: StudyId, reviewer: &str) -> Result<()> {
    // The sum keeps the planner on the small index of held hits.
    sql!("UPDATE hits SET held_by = NULL WHERE held_by = $2 AND study_id + 0 = $1", study, reviewer)
        .run(tx)
        .await
        .map(drop)
}

/// Whether the study has this hit, and no other reviewer has it in hand.
pub async fn hold(
    tx: &mut Tx,
    study: StudyId,
    hit: HitId,
    reviewer: &str,
    now: Timestamp,
    until: Timestamp,
) -> Result<bool> {
    let held = sql!(
        "UPDATE hits SET held_by = $3, held_until = $5
         WHERE id = $1 AND study_id = $2 AND (held_by IS NULL OR held_until <= $4)",
        hit,
        study,
        reviewer,
        now,
        until,
    );
    Ok(held.run(tx).await? > 0)
}

/// The first `limit` that nobody has in hand.
pub async fn free(
    tx: &mut Tx,
    study: StudyId,
    reviewer: &str,
    queue: Queue,
    now: Timestamp,
    limit: usize,
) -> Result<Vec<HitId>> {
    let waiting = waiting(queue);
    sql!(
        "SELECT id FROM hits h WHERE study_id = $1 AND NOT is_retired AND {waiting}
         AND (held_by IS NULL OR held_until <= $3) ORDER BY place LIMIT $4",
        study,
        reviewer,
        now,
        limit,
    )
    .all(tx, Row::first)
    .await
}

pub async fn send_to_back(tx: &mut Tx, hit: HitId) -> Result<()> {
    sql!(
        "UPDATE hits SET place = (SELECT MAX(place) + 1 FROM hits o WHERE o.study_id = hits.study_id)
         WHERE id = $1",
        hit,
    )
    .change_one(tx)
    .await
}

pub struct Shown {
    pub type_name: String,
    pub caption: String,
    pub photo: Digest,
}

pub async fn shown(conn: &mut Conn, study: StudyId, hit: HitId) -> Result<Option<Shown>> {
    sql!(
        "SELECT h.type, c.text, i.digest
         FROM hits h JOIN captions c ON c.id = h.caption_id JOIN images i ON i.id = c.image_id
         WHERE h.id = $1 AND h.study_id = $2 AND NOT h.is_retired",
        hit,
        study,
    )
    .optional(conn, |row| {
        Ok(Shown {
            type_name: row.get("type")?,
            caption: row.get("text")?,
            photo: row.get("digest")?,
        })
    })
    .await
}
