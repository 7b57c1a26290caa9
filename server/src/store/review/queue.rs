//! The order in which hits are reviewed, and who has which in hand.

use tacit_domain::Timestamp;
use tacit_domain::collect::progress::QueueCounts;
use tacit_domain::id::{HitId, StudyId};
use tacit_domain::images::Digest;
use tacit_domain::results::Unsettled;
use tacit_domain::review::console::Queue;

use super::hits::Owner;
use crate::store::db::{Row, sql};
use crate::store::{Conn, Result, Tx};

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

pub async fn counts(
    conn: &mut Conn,
    Owner { column, id }: Owner,
    reviewer: &str,
) -> Result<QueueCounts> {
    // Each from a range of the queue's index, which is far quicker than reading the hits.
    let among = |stages: &str, is_counted: &str| {
        format!(
            "(SELECT COUNT(*) FROM hits WHERE {column} = $1 AND NOT is_retired
              AND stage IN ({stages}) AND is_counted IN ({is_counted}))"
        )
    };
    let [open, settled, uncounted_open, uncounted_settled] = [
        among("'open'", "TRUE"),
        among("'disputed', 'done'", "TRUE"),
        among("'open'", "FALSE"),
        among("'disputed', 'done'", "FALSE"),
    ];
    let disputed = among("'disputed'", "TRUE, FALSE");
    // The sum keeps the planner on the index of labelled hits.
    sql!(
        "SELECT {open} AS open, {settled} AS settled, {uncounted_open} AS uncounted_open,
           {uncounted_settled} AS uncounted_settled, {disputed} AS disputed,
           COUNT(*) FILTER (WHERE is_counted) AS begun,
           COUNT(*) FILTER (WHERE is_counted AND {HAS_MY_LABEL}) AS mine,
           COUNT(*) FILTER (WHERE NOT is_counted AND {HAS_MY_LABEL}) AS uncounted_mine
         FROM hits h WHERE {column} + 0 = $1 AND NOT is_retired AND stage = 'open' AND verdict IS NOT NULL",
        id,
        reviewer,
    )
    .one(conn, |row| {
        let count = |name| row.get::<usize>(name);
        Ok(QueueCounts {
            counted: count("open")? + count("settled")?,
            labelled: count("begun")? + count("settled")?,
            open: count("open")? - count("mine")?,
            for_others: count("mine")?,
            disputed: count("disputed")?,
            uncounted: count("uncounted_open")? + count("uncounted_settled")?,
            uncounted_open: count("uncounted_open")? - count("uncounted_mine")?,
        })
    })
    .await
}

/// Counts the labelled hits that are not yet settled: those that count, or those of `everyone`.
pub async fn unsettled(conn: &mut Conn, study: StudyId, everyone: bool) -> Result<Unsettled> {
    // The sum keeps the planner on the index of labelled hits.
    sql!(
        "SELECT COUNT(*) FILTER (WHERE stage = 'disputed') AS disputed,
           COUNT(*) FILTER (WHERE stage = 'open') AS without_second_label
         FROM hits WHERE study_id + 0 = $1 AND verdict IS NOT NULL AND stage IN ('open', 'disputed')
           AND NOT is_retired AND is_counted IN (TRUE, NOT $2)",
        study,
        everyone,
    )
    .one(conn, |row| {
        Ok(Unsettled {
            disputed: row.get("disputed")?,
            without_second_label: row.get("without_second_label")?,
        })
    })
    .await
}

pub async fn release(tx: &mut Tx, Owner { column, id }: Owner, reviewer: &str) -> Result<()> {
    // The sum keeps the planner on the small index of held hits.
    sql!(
        "UPDATE hits SET held_by = NULL WHERE held_by = $2 AND {column} + 0 = $1",
        id,
        reviewer
    )
    .run(tx)
    .await
    .map(drop)
}

/// Whether the owner has this hit, and no other reviewer has it in hand.
pub async fn hold(
    tx: &mut Tx,
    Owner { column, id }: Owner,
    hit: HitId,
    reviewer: &str,
    now: Timestamp,
    until: Timestamp,
) -> Result<bool> {
    let held = sql!(
        "UPDATE hits SET held_by = $3, held_until = $5
         WHERE id = $1 AND {column} = $2 AND (held_by IS NULL OR held_until <= $4)",
        hit,
        id,
        reviewer,
        now,
        until,
    );
    Ok(held.run(tx).await? > 0)
}

/// The first `limit` that nobody has in hand.
pub async fn free(
    tx: &mut Tx,
    Owner { column, id }: Owner,
    reviewer: &str,
    queue: Queue,
    now: Timestamp,
    limit: usize,
) -> Result<Vec<HitId>> {
    let waiting = waiting(queue);
    sql!(
        "SELECT id FROM hits h WHERE {column} = $1 AND NOT is_retired AND {waiting}
         AND (held_by IS NULL OR held_until <= $3) ORDER BY place LIMIT $4",
        id,
        reviewer,
        now,
        limit,
    )
    .all(tx, Row::first)
    .await
}

pub async fn send_to_back(tx: &mut Tx, Owner { column, id }: Owner, hit: HitId) -> Result<()> {
    sql!(
        "UPDATE hits SET place = (SELECT MAX(place) + 1 FROM hits o WHERE o.{column} = $2)
         WHERE id = $1",
        hit,
        id,
    )
    .change_one(tx)
    .await
}

pub struct Shown {
    pub type_name: String,
    pub caption: String,
    pub keywords: Vec<String>,
    pub photo: Option<Digest>,
    /// As an audited corpus names it.
    pub image: Option<String>,
}

pub async fn shown(
    conn: &mut Conn,
    Owner { column, id }: Owner,
    hit: HitId,
) -> Result<Option<Shown>> {
    sql!(
        "SELECT h.type, h.keywords, COALESCE(c.text, e.text) AS text, COALESCE(i.digest, e.photo) AS digest, e.image
         FROM hits h LEFT JOIN captions c ON c.id = h.caption_id LEFT JOIN images i ON i.id = c.image_id
         LEFT JOIN audit_examples e ON e.hit_id = h.id
         WHERE h.id = $1 AND h.{column} = $2 AND NOT h.is_retired",
        hit,
        id,
    )
    .optional(conn, |row| {
        Ok(Shown {
            type_name: row.get("type")?,
            caption: row.get("text")?,
            keywords: row.get("keywords")?,
            photo: row.get("digest")?,
            image: row.get("image")?,
        })
    })
    .await
}
