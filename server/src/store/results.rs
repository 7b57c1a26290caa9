//! The counts that results are computed from.

use std::collections::BTreeMap;

use tacit_app::domain::id::{ConditionId, SubmissionId};
use tacit_app::domain::lexicon::Lexicon;
use tacit_app::domain::results::{HitCounts, WorkerCounts};

use super::db::sql;
use super::{Conn, Result};

/// The counted captions of one condition, by worker.
pub async fn by_worker(
    conn: &mut Conn,
    condition: ConditionId,
    lexicon: &Lexicon,
) -> Result<Vec<WorkerCounts>> {
    const COUNTED: &str = "submissions s JOIN captions c ON c.submission_id = s.id
        AND s.condition_id = $1 AND s.status = 'counted' AND NOT c.is_gap";

    let workers = sql!(
        "SELECT s.id, COUNT(*) AS captions, CAST(SUM(c.words) AS BIGINT) AS words
         FROM {COUNTED} GROUP BY s.id",
        condition,
    )
    .all(conn, |row| {
        let types = vec![HitCounts::default(); lexicon.types.len()];
        let counts =
            WorkerCounts { captions: row.get("captions")?, words: row.get("words")?, types };
        Ok((row.get::<SubmissionId>("id")?, counts))
    })
    .await?;
    let mut workers = BTreeMap::from_iter(workers);

    let hits = sql!(
        "SELECT s.id, h.type, h.verdict, COUNT(*) AS hits
         FROM {COUNTED} JOIN hits h ON h.caption_id = c.id GROUP BY s.id, h.type, h.verdict",
        condition,
    )
    .all(conn, |row| {
        Ok((row.get("id")?, row.get::<String>("type")?, row.get("verdict")?, row.get("hits")?))
    })
    .await?;
    for (worker, type_name, verdict, count) in hits {
        let index = lexicon.types.iter().position(|known| known.name == type_name);
        if let (Some(worker), Some(index)) = (workers.get_mut(&worker), index) {
            worker.types[index].add(verdict, count);
        }
    }
    Ok(workers.into_values().collect())
}
