//! What judges have predicted, beside what people's labels come to.

use tacit_domain::results::judging::{PredictionCount, Predictions};

use crate::store::db::{from_row, sql};
use crate::store::review::Owner;
use crate::store::review::caption_counts::least_included;
use crate::store::{Conn, Result};

from_row!(PredictionCount { condition = "condition_id", author = "author_id", type_name = "type", prediction, verdict, hits });

/// Counts the predictions of each model that has judged, the latest first. With `everyone`, it also
/// takes the hits of finishers who do not count.
pub async fn by_model(conn: &mut Conn, owner: Owner, everyone: bool) -> Result<Vec<Predictions>> {
    let column = owner.column();
    let is_current = owner.is_current();
    let models: Vec<String> = sql!(
        "SELECT model FROM model_requests WHERE {column} = $1 AND hit_id IS NOT NULL AND outcome <> 'rejected'
         GROUP BY model ORDER BY MAX(made_at) DESC, MAX(id) DESC",
        owner.id()
    )
    .all(conn)
    .await?;
    let mut all = Vec::new();
    for model in models {
        let query = sql!(
            "SELECT c.condition_id, c.author_id, h.type, r.prediction, s.verdict, COUNT(*) AS hits
             FROM model_requests r CROSS JOIN hit_states s CROSS JOIN hits h LEFT JOIN captions c ON c.id = h.caption_id
             WHERE r.{column} = $1 AND r.model = $2 AND r.prediction IS NOT NULL AND h.id = r.hit_id
                AND s.hit_id = r.hit_id AND s.keywords = r.keywords AND {is_current} AND s.inclusion IN ('counted', $3)
             GROUP BY c.condition_id, c.author_id, h.type, r.prediction, s.verdict",
            owner.id(),
            model,
            least_included(everyone),
        );
        all.push(Predictions {
            counts: query.all_in_bulk(conn).await?,
            model,
        });
    }
    Ok(all)
}

/// Tells whether the labelled hits are the front of the queue, which is a random sample. Reviewers
/// who stop leave a few gaps, so the last tenth of the labels is ignored, and so is a gap in ten.
pub async fn are_labels_front_of_queue(conn: &mut Conn, owner: Owner) -> Result<bool> {
    let hits = format!(
        "FROM hit_states s WHERE s.{} = $1 AND {} AND s.inclusion = 'counted' AND s.keywords <> ''",
        owner.column(),
        owner.is_current()
    );
    let places: Vec<i64> = sql!(
        "SELECT s.place {hits} AND s.verdict IS NOT NULL ORDER BY s.place",
        owner.id()
    )
    .all_in_bulk(conn)
    .await?;
    let front = &places[..places.len() - places.len() / 10];
    let Some(last) = front.last() else {
        return Ok(true);
    };
    let gaps: usize = sql!(
        "SELECT COUNT(*) {hits} AND s.verdict IS NULL AND s.place < $2",
        owner.id(),
        last
    )
    .one(conn)
    .await?;
    Ok(gaps * 10 <= front.len())
}
