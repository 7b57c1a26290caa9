//! The order in which hits are reviewed, and which reviewer has reserved which.

use tacit_domain::Timestamp;
use tacit_domain::collect::progress::QueueCounts;
use tacit_domain::id::{AuthorId, CaptionId, HitId, ReviewerId, StudyId};
use tacit_domain::images::Digest;
use tacit_domain::results::Unsettled;
use tacit_domain::results::sample::LAST_DRAWN_PLACE;
use tacit_domain::review::console::Queue;
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::type_name::TypeName;

use super::Owner;
use super::caption_counts::least_included;
use super::hits::section_of;
use crate::db::{from_row, sql};
use crate::versions::is_current;
use crate::{Conn, Result, Tx};

from_row!(Unsettled {
    disputed,
    without_second_label
});

/// The filter for the states `s` in which a label of the reviewer in `$2` holds.
const IS_LABELLED_BY_REVIEWER: &str =
    "(',' || s.labelled_by || ',') LIKE ('%,' || CAST(CAST($2 AS BIGINT) AS TEXT) || ',%')";

/// Returns the filter for the states `s` that wait in this queue for the reviewer in `$2`.
fn waits_in(queue: Queue) -> String {
    let open = |inclusion: &str| {
        format!(
            "s.stage = 'open' AND s.inclusion = '{inclusion}' AND NOT {IS_LABELLED_BY_REVIEWER}"
        )
    };
    match queue {
        Queue::Counted => open("counted"),
        Queue::Uncounted => open("uncounted"),
        Queue::Disputed => {
            "s.verdict IS NOT NULL AND s.stage = 'disputed' AND s.inclusion <> 'withdrawn'".into()
        }
    }
}

/// The numbers of hits from which the queues' sizes follow.
struct HitsByStage {
    open: usize,
    settled: usize,
    uncounted_open: usize,
    uncounted_settled: usize,
    disputed: usize,
    /// These are open, and have a first label.
    begun: usize,
    /// These are open, and have the reviewer's label.
    mine: usize,
    uncounted_mine: usize,
}
from_row!(HitsByStage {
    open,
    settled,
    uncounted_open,
    uncounted_settled,
    disputed,
    begun,
    mine,
    uncounted_mine
});

/// Counts what waits in each queue for a reviewer, who may have yet to label anything.
pub async fn counts(
    conn: &mut Conn,
    owner: Owner,
    reviewer: Option<ReviewerId>,
) -> Result<QueueCounts> {
    let column = owner.column();
    let is_current = owner.is_current();
    // Each is counted in a range of an index, which is far quicker than reading the rows.
    let among = |filter: &str| {
        format!(
            "(SELECT COUNT(*) FROM hit_states s WHERE {column} = $1 AND {is_current} AND {filter})"
        )
    };
    let among_labelled = |stages: &str, inclusions: &str| {
        among(&format!(
            "verdict IS NOT NULL AND stage IN ({stages}) AND inclusion IN ({inclusions})"
        ))
    };
    let open = among("stage = 'open' AND inclusion = 'counted'");
    let settled = among_labelled("'disputed', 'done'", "'counted'");
    let uncounted_open = among("stage = 'open' AND inclusion = 'uncounted'");
    let uncounted_settled = among_labelled("'disputed', 'done'", "'uncounted'");
    let disputed = among_labelled("'disputed'", "'counted', 'uncounted'");
    let query = sql!(
        "SELECT {open} AS open, {settled} AS settled, {uncounted_open} AS uncounted_open,
             {uncounted_settled} AS uncounted_settled, {disputed} AS disputed,
             COUNT(*) FILTER (WHERE inclusion = 'counted') AS begun,
             COUNT(*) FILTER (WHERE inclusion = 'counted' AND {IS_LABELLED_BY_REVIEWER}) AS mine,
             COUNT(*) FILTER (WHERE inclusion = 'uncounted' AND {IS_LABELLED_BY_REVIEWER}) AS uncounted_mine
         FROM hit_states s
         WHERE {column} = $1 AND {is_current} AND stage = 'open' AND verdict IS NOT NULL",
        owner.id(), reviewer,
    );
    let hits: HitsByStage = query.one(conn).await?;
    Ok(QueueCounts {
        counted: hits.open + hits.settled,
        labelled: hits.begun + hits.settled,
        open: hits.open - hits.mine,
        for_others: hits.mine,
        disputed: hits.disputed,
        uncounted: hits.uncounted_open + hits.uncounted_settled,
        uncounted_open: hits.uncounted_open - hits.uncounted_mine,
    })
}

/// Counts the labelled hits that are not yet settled: those that count, or those of `everyone`.
pub async fn unsettled(conn: &mut Conn, study: StudyId, everyone: bool) -> Result<Unsettled> {
    let is_current = is_current("s");
    sql!(
        "SELECT COUNT(*) FILTER (WHERE stage = 'disputed') AS disputed,
             COUNT(*) FILTER (WHERE stage = 'open') AS without_second_label
         FROM hit_states s WHERE study_id = $1 AND {is_current} AND verdict IS NOT NULL
           AND stage IN ('open', 'disputed') AND inclusion IN ('counted', $2)",
        study,
        least_included(everyone),
    )
    .one(conn)
    .await
}

/// Ends all of a reviewer's reservations.
pub async fn release(tx: &mut Tx, reviewer: ReviewerId) -> Result<()> {
    sql!(
        "UPDATE hits SET reserved_by = NULL WHERE reserved_by = $1",
        reviewer
    )
    .change_any(tx)
    .await
}

/// Reserves one of the owner's hits for a reviewer, unless another has reserved it.
pub async fn reserve(
    tx: &mut Tx,
    owner: Owner,
    hit: HitId,
    reviewer: ReviewerId,
    now: Timestamp,
    until: Timestamp,
) -> Result<()> {
    let column = owner.column();
    sql!(
        "UPDATE hits SET reserved_by = $3, reserved_until = $5
         WHERE id = $1 AND {column} = $2 AND (reserved_by IS NULL OR reserved_until <= $4)",
        hit,
        owner.id(),
        reviewer,
        now,
        until,
    )
    .change_any(tx)
    .await
}

/// Returns the first `limit` hits in a reviewer's queue that nobody has reserved, and after them any others
/// of the last one's caption that have its place.
pub async fn first_free(
    tx: &mut Tx,
    owner: Owner,
    reviewer: ReviewerId,
    queue: Queue,
    now: Timestamp,
    limit: usize,
) -> Result<Vec<HitId>> {
    let column = owner.column();
    let is_current = owner.is_current();
    let waits = waits_in(queue);
    let order = match owner {
        Owner::Study(_) => format!("{}, s.place", section_of("s.place")),
        Owner::Audit(_) => "s.place".into(),
    };
    let query = sql!(
        "SELECT h.id, h.caption_id, s.place FROM hit_states s CROSS JOIN hits h
         WHERE h.id = s.hit_id AND s.{column} = $1 AND {is_current} AND {waits}
           AND (h.reserved_by IS NULL OR h.reserved_until <= $3) ORDER BY {order} LIMIT $4",
        owner.id(),
        reviewer,
        now,
        limit + Lexicon::MAX_TYPES,
    );
    let mut hits: Vec<FreeHit> = query.all(tx).await?;
    hits.sort_by_key(|hit| (hit.place, hit.id));
    let is_with_last = |hit: &FreeHit| {
        hits[..limit].last().is_some_and(|last| {
            hit.caption.is_some() && (hit.caption, hit.place) == (last.caption, last.place)
        })
    };
    let wanted = hits
        .iter()
        .enumerate()
        .take_while(|&(place, hit)| place < limit || is_with_last(hit));
    Ok(wanted.map(|(_, hit)| hit.id).collect())
}

struct FreeHit {
    id: HitId,
    caption: Option<CaptionId>,
    place: i64,
}

from_row!(FreeHit { id, caption = "caption_id", place });

/// Moves a skipped hit to the end of the queue.
pub async fn send_to_back(tx: &mut Tx, owner: Owner, hit: HitId) -> Result<()> {
    let column = owner.column();
    let [section, last_drawn] = ["place", "$2"].map(section_of);
    let last_place: i64 = sql!(
        "SELECT COALESCE(MAX(place), $2) FROM hits WHERE {column} = $1 AND {section} > {last_drawn}",
        owner.id(),
        LAST_DRAWN_PLACE,
    )
    .one(tx)
    .await?;
    move_to(tx, hit, last_place + 1).await
}

pub async fn move_to(tx: &mut Tx, hit: HitId, place: i64) -> Result<()> {
    sql!("UPDATE hits SET place = $2 WHERE id = $1", hit, place)
        .change_one(tx)
        .await?;
    sql!(
        "UPDATE hit_states SET place = $2 WHERE hit_id = $1",
        hit,
        place
    )
    .change_any(tx)
    .await
}

/// What a reviewer sees of a hit.
pub struct ShownHit {
    pub type_name: TypeName,
    pub caption: String,
    /// Absent in an audit.
    pub author: Option<AuthorId>,
    pub keywords: Vec<String>,
    pub photo: Option<Digest>,
    /// The image as an audited corpus names it.
    pub image: Option<String>,
}
from_row!(ShownHit { type_name = "type", caption = "text", author = "author_id", keywords, photo = "digest", image });

/// Returns `None` if the owner no longer has the hit.
pub async fn shown(conn: &mut Conn, owner: Owner, hit: HitId) -> Result<Option<ShownHit>> {
    let column = owner.column();
    let is_current = owner.is_current();
    sql!(
        "SELECT h.type, s.keywords, COALESCE(c.text, e.text) AS text, c.author_id,
             COALESCE(i.digest, e.photo) AS digest, e.image
         FROM hits h CROSS JOIN hit_states s
         LEFT JOIN captions c ON c.id = h.caption_id LEFT JOIN images i ON i.id = c.image_id
         LEFT JOIN audit_examples e ON e.hit_id = h.id
         WHERE h.id = $2 AND s.hit_id = h.id AND h.{column} = $1 AND {is_current}",
        owner.id(),
        hit,
    )
    .optional(conn)
    .await
}
