//! The record of every request to a model.

use serde::Serialize;
use tacit_domain::Timestamp;
use tacit_domain::id::{CaptionId, ConditionId, HitId, ImageId, StudyId};
use tacit_domain::models::{FailedRequest, Outcome, Tally, Usage, Work};
use tacit_domain::results::ModelCaptions;
use tacit_domain::review::label::Verdict;

use crate::store::db::{from_row, insert_rows, params, sql};
use crate::store::pages::Paged;
use crate::store::review::Owner;
use crate::store::versions::is_current;
use crate::store::{Conn, Result, Tx};

from_row!(Usage {
    prompt_tokens,
    completion_tokens
});
from_row!(Option<Usage> if "prompt_tokens");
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
    photos_without_caption
});

/// What a request was about, and what was made of its reply.
pub enum Topic {
    Photo {
        condition: ConditionId,
        image: ImageId,
        caption: Option<CaptionId>,
    },
    Hit {
        id: HitId,
        keywords: Vec<String>,
        prediction: Option<Verdict>,
    },
}

pub struct NewRequest {
    pub topic: Topic,
    pub prompt: String,
    pub settings: String,
    pub raw_reply: String,
    pub outcome: Outcome,
    pub usage: Option<Usage>,
}

pub async fn insert(
    tx: &mut Tx,
    owner: Owner,
    model: &str,
    model_id: &str,
    requests: &[NewRequest],
    now: Timestamp,
) -> Result<()> {
    let row = |request: &NewRequest| {
        let topic = match &request.topic {
            Topic::Photo {
                condition,
                image,
                caption,
            } => params![
                condition,
                image,
                caption,
                None::<HitId>,
                None::<String>,
                None::<Verdict>
            ],
            Topic::Hit {
                id,
                keywords,
                prediction,
            } => params![
                None::<ConditionId>,
                None::<ImageId>,
                None::<CaptionId>,
                id,
                keywords,
                prediction
            ],
        };
        let rest = params![
            owner.id(),
            model,
            model_id,
            request.prompt,
            request.settings,
            request.raw_reply,
            request.outcome,
            request.usage.map(|usage| usage.prompt_tokens),
            request.usage.map(|usage| usage.completion_tokens),
            now,
        ];
        [topic, rest].concat()
    };
    let into = format!(
        "model_requests (condition_id, image_id, caption_id, hit_id, keywords, prediction, {}, model, model_id,
            prompt, settings, raw_reply, outcome, prompt_tokens, completion_tokens, made_at)",
        owner.column()
    );
    insert_rows(tx, &into, "", requests.iter().map(row).collect()).await
}

pub async fn last_id(conn: &mut Conn) -> Result<i64> {
    sql!("SELECT COALESCE(MAX(id), 0) FROM model_requests")
        .one(conn)
        .await
}

/// Returns the id that the endpoint had for the model with this name, when that last gave a reply here.
pub async fn last_model_id(conn: &mut Conn, owner: Owner, model: &str) -> Result<Option<String>> {
    let column = owner.column();
    sql!(
        "SELECT model_id FROM model_requests WHERE {column} = $1 AND model = $2 AND outcome <> 'rejected'
         ORDER BY id DESC LIMIT 1",
        owner.id(),
        model
    )
    .optional(conn)
    .await
}

/// Adds up the requests of each model, for each condition and for judging.
pub async fn work(conn: &mut Conn, owner: Owner) -> Result<Vec<Work>> {
    struct Group {
        model: String,
        model_id: String,
        condition: Option<String>,
        outcome: Outcome,
        requests: usize,
        usage: Option<Usage>,
    }
    from_row!(Group {
        model,
        model_id,
        condition,
        outcome,
        requests,
        usage
    });

    let column = owner.column();
    let query = sql!(
        "SELECT r.model, r.model_id, k.name AS condition, r.outcome, COUNT(*) AS requests,
            CAST(SUM(r.prompt_tokens) AS BIGINT) AS prompt_tokens, CAST(SUM(r.completion_tokens) AS BIGINT) AS completion_tokens
         FROM model_requests r LEFT JOIN conditions k ON k.id = r.condition_id WHERE r.{column} = $1
         GROUP BY r.model, r.model_id, k.name, r.outcome, r.prompt_tokens IS NULL ORDER BY MIN(r.id)",
        owner.id(),
    );
    let mut all: Vec<Work> = Vec::new();
    for Group {
        model,
        model_id,
        condition,
        outcome,
        requests,
        usage,
    } in query.all(conn).await?
    {
        let is_same = |work: &Work| {
            work.model == model && work.model_id == model_id && work.condition == condition
        };
        let place = all.iter().position(is_same).unwrap_or(all.len());
        if place == all.len() {
            all.push(Work {
                model,
                model_id,
                condition,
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
        "SELECT r.model, r.outcome, i.name AS image, r.raw_reply FROM model_requests r LEFT JOIN images i ON i.id = r.image_id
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
            (SELECT COUNT(DISTINCT r.image_id) FROM model_requests r
             WHERE r.condition_id = $2 AND r.model = a.model AND r.outcome <> 'whole' AND NOT EXISTS (
                SELECT 1 FROM model_requests w WHERE w.image_id = r.image_id AND w.condition_id = $2
                    AND w.model = r.model AND w.caption_id IS NOT NULL)) AS photos_without_caption
         FROM authors a CROSS JOIN captions c
         WHERE a.kind = 'model' AND a.study_id = $1 AND c.author_id = a.id AND c.condition_id + 0 = $2 AND {is_current}
         GROUP BY a.model ORDER BY a.model",
        study,
        condition,
    )
    .all(conn)
    .await
}

/// A request as `tacit models requests` prints it.
#[derive(Serialize)]
pub struct StoredRequest {
    id: i64,
    model: String,
    model_id: String,
    condition: Option<String>,
    image: Option<String>,
    caption_id: Option<CaptionId>,
    #[serde(rename = "type")]
    type_name: Option<String>,
    prompt: String,
    settings: String,
    raw_reply: String,
    outcome: String,
    prediction: Option<String>,
    prompt_tokens: Option<usize>,
    completion_tokens: Option<usize>,
}
from_row!(StoredRequest {
    id, model, model_id, condition, image, caption_id, type_name = "type", prompt, settings, raw_reply,
    outcome, prediction, prompt_tokens, completion_tokens
});

impl Paged for StoredRequest {
    type Filter = Owner;
    type Key = i64;
    const BEFORE_FIRST: i64 = 0;

    fn key(&self) -> i64 {
        self.id
    }

    async fn read(conn: &mut Conn, owner: Owner, after: i64, limit: usize) -> Result<Vec<Self>> {
        let column = owner.column();
        sql!(
            "SELECT r.id, r.model, r.model_id, k.name AS condition, i.name AS image, h.type,
                COALESCE(r.caption_id, h.caption_id) AS caption_id, r.prompt, r.settings, r.raw_reply, r.outcome,
                r.prediction, r.prompt_tokens, r.completion_tokens
             FROM model_requests r LEFT JOIN conditions k ON k.id = r.condition_id
             LEFT JOIN images i ON i.id = r.image_id LEFT JOIN hits h ON h.id = r.hit_id
             WHERE r.{column} = $1 AND r.id > $2 ORDER BY r.id LIMIT $3",
            owner.id(),
            after,
            limit,
        )
        .all(conn)
        .await
    }
}
