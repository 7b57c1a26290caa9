//! What judges have predicted, beside what people's labels come to.

use tacit_domain::results::judging::{PredictionCount, Predictions};
use tacit_domain::results::sample::Samples;

use super::instructions;
use super::requests::HAD_REPLY;
use crate::db::{from_row, sql};
use crate::review::Owner;
use crate::review::caption_counts::{Included, is_unflagged, least_included};
use crate::{Conn, Result};

from_row!(PredictionCount { condition = "condition_id", author = "author_id", type_name = "type", prediction, verdict, place, hits });

/// Counts the predictions of each model that has judged, the latest first.
pub async fn by_model(
    conn: &mut Conn,
    owner: Owner,
    included: Included,
    samples: &Samples,
) -> Result<Vec<Predictions>> {
    let column = owner.column();
    let is_current = owner.is_current();
    let is_unflagged = is_unflagged("c.author_id", "$4");
    let models: Vec<String> = sql!(
        "SELECT model FROM model_requests WHERE {column} = $1 AND {HAD_REPLY}
            AND EXISTS (SELECT 1 FROM hit_requests WHERE request_id = id)
         GROUP BY model ORDER BY MAX(made_at) DESC, MAX(id) DESC",
        owner.id()
    )
    .all(conn)
    .await?;
    let has_same_guide = instructions::are_current(conn, owner).await?;
    let mut all = Vec::new();
    for model in models {
        let query = sql!(
            "SELECT c.condition_id, c.author_id, h.type, r.prediction, s.verdict, COUNT(*) AS hits,
                CASE WHEN s.verdict IS NOT NULL THEN s.place END AS place
             FROM model_requests q CROSS JOIN hit_requests r CROSS JOIN hit_states s CROSS JOIN hits h LEFT JOIN captions c ON c.id = h.caption_id
             WHERE q.{column} = $1 AND q.model = $2 AND r.request_id = q.id AND r.prediction IS NOT NULL AND {has_same_guide} AND h.id = r.hit_id
                AND s.hit_id = r.hit_id AND s.keywords = r.keywords AND {is_current} AND s.inclusion IN ('counted', $3) AND {is_unflagged}
             GROUP BY c.condition_id, c.author_id, h.type, r.prediction, s.verdict,
                CASE WHEN s.verdict IS NOT NULL THEN s.place END",
            owner.id(),
            model,
            least_included(included.everyone),
included.without_flagged,
        );
        let counts = query.all_in_bulk(conn).await?;
        all.push(Predictions { model, counts }.by_sample(samples));
    }
    Ok(all)
}
