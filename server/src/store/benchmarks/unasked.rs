//! The items that a model has yet to be asked about.

use serde::{Deserialize, Serialize};
use tacit_domain::benchmarks::Item;
use tacit_domain::id::{AnswerSetId, BenchmarkId};

use crate::store::db::sql;
use crate::store::models::unasked::Asked;
use crate::store::{Conn, Result};

/// The items of one benchmark that a run is for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Wanted {
    pub benchmark: BenchmarkId,
    /// The model has none until its first run begins.
    pub set: Option<AnswerSetId>,
    /// Only this many items are wanted, from the first on.
    pub first: usize,
}

/// A retry repeats only the replies that ran out of tokens. To repeat one that was whole and could not
/// be read would give a second chance to some of the wrong answers.
const UNASKED: &str = "FROM benchmark_items i WHERE benchmark_id = $1 AND position < $2
    AND NOT EXISTS (SELECT 1 FROM answers WHERE answer_set_id = $3 AND item = i.position
        AND NOT ($4 AND outcome IN ('cut_off', 'empty')))
    AND NOT EXISTS (SELECT 1 FROM model_requests WHERE answer_set_id = $3 AND item = i.position AND id > $5)";

pub async fn count(conn: &mut Conn, wanted: Wanted, asked: &Asked) -> Result<usize> {
    sql!(
        "SELECT COUNT(*) {UNASKED}",
        wanted.benchmark,
        wanted.first,
        wanted.set,
        asked.retries,
        asked.before_run
    )
    .one(conn)
    .await
}

/// Lists up to `limit` of them, from the position `start` on.
pub async fn items(
    conn: &mut Conn,
    wanted: Wanted,
    asked: &Asked,
    start: i64,
    limit: usize,
) -> Result<Vec<Item>> {
    sql!(
        "SELECT * {UNASKED} AND position >= $6 ORDER BY position LIMIT $7",
        wanted.benchmark,
        wanted.first,
        wanted.set,
        asked.retries,
        asked.before_run,
        start,
        limit,
    )
    .all(conn)
    .await
}
