//! The items that a model has yet to answer.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tacit_domain::benchmarks::Item;
use tacit_domain::id::{AnswerSetId, BenchmarkId};

use crate::db::{from_row, sql};
use crate::{Conn, Result};

/// The items of one benchmark that a run is for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Wanted {
    pub benchmark: BenchmarkId,
    /// The model has none until its first run begins.
    pub set: Option<AnswerSetId>,
    /// Only this many items are wanted, from the start of the benchmark's random order.
    pub sample: usize,
}

pub struct PlacedItem {
    pub item: Item,
    /// The random number that gives its options their order.
    pub place: u32,
}
from_row!(PlacedItem { item, place });

/// A reply that was whole and could not be read is an answer. To ask again would give a second chance
/// to some of the wrong ones.
const UNANSWERED: &str = "FROM (SELECT * FROM benchmark_items WHERE benchmark_id = $1 ORDER BY place, position LIMIT $2 OFFSET $4) i
    WHERE NOT EXISTS (SELECT 1 FROM answers WHERE answer_set_id = $3 AND item = i.position
        AND (corrected_by IS NOT NULL OR outcome NOT IN ('rejected', 'failed', 'cut_off', 'empty', 'refused')))";

pub async fn count(conn: &mut Conn, wanted: Wanted) -> Result<usize> {
    sql!(
        "SELECT COUNT(*) {UNANSWERED}",
        wanted.benchmark,
        wanted.sample,
        wanted.set,
        0_usize,
    )
    .one(conn)
    .await
}

/// Lists those within a `stretch` of the random order, so that a run which stops has still asked a sample.
pub async fn items(
    conn: &mut Conn,
    wanted: Wanted,
    stretch: Range<usize>,
) -> Result<Vec<PlacedItem>> {
    sql!(
        "SELECT * {UNANSWERED} ORDER BY place, position",
        wanted.benchmark,
        stretch.len(),
        wanted.set,
        stretch.start,
    )
    .all(conn)
    .await
}
