//! The labelled part of the queue, from which the random samples follow.

use std::collections::HashMap;

use tacit_domain::results::HitCounts;
use tacit_domain::results::sample::{HitGroup, LAST_DRAWN_PLACE, QueuedHit, Samples};

use super::caption_counts::{Included, is_unflagged, least_included};
use super::hits::section_of;
use super::{Owner, labels};
use crate::db::{from_row, sql};
use crate::{Conn, Result};

from_row!(HitGroup { condition = "condition_id", type_name = "type", has_keyword });
from_row!(QueuedHit { group, author = "author_id", place, verdict, repeats, has_lapsed });

/// Finds the samples of these groups of the owner's hits. The connection must be a snapshot.
#[expect(clippy::implicit_hasher, reason = "it has no callers with another")]
pub async fn of(
    conn: &mut Conn,
    owner: Owner,
    included: Included,
    groups: &HashMap<HitGroup, HitCounts>,
) -> Result<Samples> {
    if !groups.values().any(HitCounts::needs_sample) {
        return Ok(Samples::default());
    }
    let column = owner.column();
    let is_current = owner.is_current();
    let stands = labels::stands(owner);
    let is_unflagged = is_unflagged("c.author_id", "$5");
    let read = |tables: &str, filter: &str, after: i64, last: i64| {
        // A ruling ends a dispute, so a hit that has one and is disputed has a lapsed one.
        sql!(
            "SELECT c.condition_id, c.author_id, h.type, s.keywords <> '' AS has_keyword, h.place, s.verdict, s.repeats,
                 (s.verdict IS NULL OR s.stage = 'disputed') AND EXISTS (SELECT 1 FROM labels l
                     WHERE l.hit_id = h.id AND {stands} AND (s.verdict IS NULL OR l.is_ruling)) AS has_lapsed
             FROM {tables} LEFT JOIN captions c ON c.id = h.caption_id
             WHERE {filter} AND s.hit_id = h.id AND {is_current}
               AND s.inclusion IN ('counted', $2) AND h.place > $3 AND h.place <= $4 AND {is_unflagged}",
            owner.id(),
            least_included(included.everyone),
            after,
            last,
included.without_flagged,
        )
    };
    let [section, first, last] = ["h.place", "$3", "$4"].map(section_of);
    let of_owner = format!("h.{column} = $1 AND {section} BETWEEN {first} AND {last}");
    let in_order = |after, last| read("hits h CROSS JOIN hit_states s", &of_owner, after, last);

    let mut hits: Vec<QueuedHit> = Vec::new();
    if let Some(last_label) = place_of_last_label(conn, owner).await? {
        let mut read_to = i64::MIN;
        let mut reach = first_reach(groups);
        while read_to < last_label && !Samples::are_decided_by(groups, &hits) {
            let last = reach.min(last_label);
            hits.extend(
                in_order(read_to, last)
                    .all_in_bulk::<QueuedHit>(conn)
                    .await?,
            );
            (read_to, reach) = (last, 2 * reach);
        }
        if read_to < last_label {
            let labelled = format!("s.{column} = $1 AND s.verdict IS NOT NULL");
            let query = read(
                "hit_states s CROSS JOIN hits h",
                &labelled,
                read_to,
                last_label,
            );
            hits.extend(query.all_in_bulk::<QueuedHit>(conn).await?);
        }
    }
    let skipped = in_order(LAST_DRAWN_PLACE, i64::MAX);
    hits.extend(skipped.all_in_bulk::<QueuedHit>(conn).await?);
    Ok(Samples::new(groups, hits))
}

/// Returns how far into the drawn places the labels reach, even those that have lapsed.
async fn place_of_last_label(conn: &mut Conn, owner: Owner) -> Result<Option<i64>> {
    let column = owner.column();
    let query = sql!(
        "SELECT MAX(h.place) FROM reviewers r CROSS JOIN labels l CROSS JOIN hits h
         WHERE r.{column} = $1 AND l.reviewer_id = r.id AND h.id = l.hit_id",
        owner.id()
    );
    let last: Option<i64> = query.one(conn).await?;
    Ok(last.map(|place| place.min(LAST_DRAWN_PLACE)))
}

/// Returns the place up to which the queue has about twenty hits of each group.
fn first_reach(groups: &HashMap<HitGroup, HitCounts>) -> i64 {
    const HITS_OF_EACH: usize = 20;
    let all: usize = groups.values().map(HitCounts::hits).sum();
    let parts = all.div_ceil(HITS_OF_EACH * groups.len());
    LAST_DRAWN_PLACE / i64::try_from(parts).unwrap_or(i64::MAX) + 1
}
