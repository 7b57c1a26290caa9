//! What the requests to models have come to, for the pages and the results.

use tacit_domain::id::{ConditionId, StudyId};
use tacit_domain::models::{FailedRequest, Outcome, Tally, Usage, Work, WorkKind};
use tacit_domain::results::ModelCaptions;

use crate::db::{from_row, sql};
use crate::review::Owner;
use crate::versions::is_current;
use crate::{Conn, Result};

from_row!(FailedRequest {
    model,
    outcome,
    image,
    raw_reply
});
from_row!(ModelCaptions {
    model,
    captions,
    breaking_length_rule,
    photos_without_caption,
    misread
});

/// The [`WorkKind`] of a request, from its rows `p`, `q`, `x` and `g` in the tables of its kinds.
pub(super) const KIND: &str = "CASE WHEN p.request_id IS NOT NULL THEN 'captioning' WHEN q.request_id IS NOT NULL THEN 'checking'
    WHEN x.image_id IS NOT NULL THEN 'listing_objects' WHEN x.caption_id IS NOT NULL THEN 'suggesting' WHEN g.request_id IS NOT NULL THEN 'guessing' ELSE 'judging' END";

/// Adds up the requests of each model, by their kind and their condition.
pub async fn work(conn: &mut Conn, owner: Owner) -> Result<Vec<Work>> {
    struct Group {
        model: String,
        model_id: String,
        condition: Option<String>,
        kind: WorkKind,
        outcome: Outcome,
        requests: usize,
        usage: Option<Usage>,
    }
    from_row!(Group {
        model,
        model_id,
        condition,
        kind,
        outcome,
        requests,
        usage
    });

    let column = owner.column();
    let query = sql!(
        "SELECT r.model, r.model_id, k.name AS condition, {KIND} AS kind, r.outcome, COUNT(*) AS requests,
            CAST(SUM(r.prompt_tokens) AS BIGINT) AS prompt_tokens, CAST(SUM(r.completion_tokens) AS BIGINT) AS completion_tokens
         FROM model_requests r LEFT JOIN photo_requests p ON p.request_id = r.id
         LEFT JOIN conditions k ON k.id = p.condition_id
         LEFT JOIN check_requests q ON q.request_id = r.id LEFT JOIN list_requests x ON x.request_id = r.id
         LEFT JOIN guess_requests g ON g.request_id = r.id WHERE r.{column} = $1
         GROUP BY r.model, r.model_id, k.name, {KIND}, r.outcome, r.prompt_tokens IS NULL ORDER BY MIN(r.id)",
        owner.id(),
    );
    let mut all: Vec<Work> = Vec::new();
    for Group {
        model,
        model_id,
        condition,
        kind,
        outcome,
        requests,
        usage,
    } in query.all(conn).await?
    {
        let is_same = |work: &Work| {
            work.model == model
                && work.model_id == model_id
                && work.condition == condition
                && work.kind == kind
        };
        let place = all.iter().position(is_same).unwrap_or(all.len());
        if place == all.len() {
            all.push(Work {
                model,
                model_id,
                condition,
                kind,
                tally: Tally::default(),
            });
        }
        all[place].tally.add(outcome, requests, usage);
    }
    Ok(all)
}

/// Lists the latest requests that gave nothing usable.
pub async fn failed(conn: &mut Conn, owner: Owner, limit: usize) -> Result<Vec<FailedRequest>> {
    let column = owner.column();
    sql!(
        "SELECT r.model, r.outcome, i.name AS image, r.raw_reply FROM model_requests r
         LEFT JOIN photo_requests p ON p.request_id = r.id LEFT JOIN hit_requests j ON j.request_id = r.id
         LEFT JOIN hits h ON h.id = j.hit_id LEFT JOIN check_requests q ON q.request_id = r.id LEFT JOIN list_requests x ON x.request_id = r.id
         LEFT JOIN guess_requests g ON g.request_id = r.id
         LEFT JOIN captions c ON c.id = COALESCE(h.caption_id, q.caption_id, x.caption_id, g.caption_id)
         LEFT JOIN images i ON i.id = COALESCE(p.image_id, c.image_id, x.image_id)
         WHERE r.{column} = $1 AND r.outcome <> 'whole' ORDER BY r.id DESC LIMIT $2",
        owner.id(),
        limit,
    )
    .all(conn)
    .await
}

/// Counts what each model has written for a condition.
pub async fn captions_by_model(
    conn: &mut Conn,
    study: StudyId,
    condition: ConditionId,
) -> Result<Vec<ModelCaptions>> {
    let is_current = is_current("c");
    sql!(
        "SELECT a.model, COUNT(*) AS captions, COUNT(*) FILTER (WHERE c.breaks_length_rule) AS breaking_length_rule,
            (SELECT COUNT(DISTINCT r.image_id) FROM photo_requests r
             WHERE r.condition_id = $2 AND r.model = a.model AND r.caption_id IS NULL AND NOT EXISTS (
                SELECT 1 FROM photo_requests w WHERE w.image_id = r.image_id AND w.condition_id = $2
                    AND w.model = r.model AND w.caption_id IS NOT NULL)) AS photos_without_caption,
            (SELECT COUNT(*) FROM photo_requests r WHERE r.condition_id = $2 AND r.model = a.model AND r.has_misread_caption) AS misread
         FROM authors a CROSS JOIN captions c
         WHERE a.kind = 'model' AND a.study_id = $1 AND c.author_id = a.id AND c.condition_id + 0 = $2 AND {is_current}
         GROUP BY a.model ORDER BY a.model",
        study,
        condition,
    )
    .all(conn)
    .await
}
