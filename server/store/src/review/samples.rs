//! The labelled part of the queue, from which the random samples follow.

use std::collections::HashMap;

use tacit_domain::results::HitCounts;
use tacit_domain::results::sample::{HitGroup, LAST_DRAWN_PLACE, QueuedHit, Samples};

use super::caption_counts::least_included;
use super::{Owner, labels};
use crate::db::{from_row, sql};
use crate::{Conn, Result};

from_row!(HitGroup { condition = "condition_id", type_name = "type", has_keyword });
from_row!(QueuedHit { group, author = "author_id", place, verdict, has_lapsed });

/// Finds the samples of these groups of the owner's hits. With `everyone`, the groups also hold the
/// hits of finishers who do not count. The connection must be a snapshot.
#[expect(clippy::implicit_hasher, reason = "it has no callers with another")]
pub async fn of(
    conn: &mut Conn,
    owner: Owner,
    everyone: bool,
    groups: &HashMap<HitGroup, HitCounts>,
) -> Result<Samples> {
    if !groups.values().any(HitCounts::needs_sample) {
        return Ok(Samples::default());
    }
    let column = owner.column();
    let is_current = owner.is_current();
    let stands = labels::stands(owner);
    let to_last_label = format!(
        "h.place <= $3 AND h.place <= (SELECT MAX(g.place) FROM reviewers r CROSS JOIN labels m CROSS JOIN hits g
            WHERE r.{column} = $1 AND m.reviewer_id = r.id AND g.id = m.hit_id)"
    );
    let mut hits = Vec::new();
    for places in [to_last_label.as_str(), "h.place > $3"] {
        // A ruling ends a dispute, so a hit that has one and is disputed has a lapsed one.
        let query = sql!(
            "SELECT c.condition_id, c.author_id, h.type, s.keywords <> '' AS has_keyword, h.place, s.verdict,
                 (s.verdict IS NULL OR s.stage = 'disputed') AND EXISTS (SELECT 1 FROM labels l
                     WHERE l.hit_id = h.id AND {stands} AND (s.verdict IS NULL OR l.is_ruling)) AS has_lapsed
             FROM hits h CROSS JOIN hit_states s LEFT JOIN captions c ON c.id = h.caption_id
             WHERE h.{column} = $1 AND s.hit_id = h.id AND {is_current}
               AND s.inclusion IN ('counted', $2) AND {places}",
            owner.id(),
            least_included(everyone),
            LAST_DRAWN_PLACE,
        );
        hits.extend(query.all_in_bulk::<QueuedHit>(conn).await?);
    }
    Ok(Samples::new(groups, hits))
}
