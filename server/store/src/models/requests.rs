//! The record of every request to a model.

use serde::Serialize;
use tacit_domain::Timestamp;
use tacit_domain::benchmarks::Options;
use tacit_domain::id::{
    AnswerSetId, AuthorId, BenchmarkId, CaptionId, ConditionId, HitId, ImageId, StudyId,
};
use tacit_domain::models::{
    FailedRequest, Outcome, READER_VERSION, Tally, Usage, Work, short_model_id, without_folders,
};
use tacit_domain::results::ModelCaptions;
use tacit_domain::review::label::Verdict;

use super::instructions;
use crate::db::{from_row, insert_rows, params, sql};
use crate::pages::Paged;
use crate::review::Owner;
use crate::versions::is_current;
use crate::{Conn, Result, Tx};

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
    photos_without_caption,
    misread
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
    Item {
        set: AnswerSetId,
        position: usize,
        options: Options,
        /// The options' places in the file, in the order in which the model gets them.
        shown: Vec<usize>,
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

/// The columns that say what a request was about. Each kind of topic fills some of them.
#[derive(Default)]
struct TopicColumns {
    condition: Option<ConditionId>,
    image: Option<ImageId>,
    caption: Option<CaptionId>,
    hit: Option<HitId>,
    keywords: Option<Vec<String>>,
    prediction: Option<Verdict>,
    set: Option<AnswerSetId>,
    item: Option<usize>,
}

impl From<&Topic> for TopicColumns {
    fn from(topic: &Topic) -> Self {
        match *topic {
            Topic::Photo {
                condition,
                image,
                caption,
            } => Self {
                condition: Some(condition),
                image: Some(image),
                caption,
                ..Self::default()
            },
            Topic::Hit {
                id,
                ref keywords,
                prediction,
            } => Self {
                hit: Some(id),
                keywords: Some(keywords.clone()),
                prediction,
                ..Self::default()
            },
            Topic::Item { set, position, .. } => Self {
                set: Some(set),
                item: Some(position),
                ..Self::default()
            },
        }
    }
}

/// Stores requests. Those about a benchmark's items have no `owner`.
pub async fn insert(
    tx: &mut Tx,
    owner: Option<Owner>,
    model: &str,
    model_id: &str,
    requests: &[NewRequest],
    now: Timestamp,
) -> Result<()> {
    let (study, audit) = match owner {
        Some(Owner::Study(study)) => (Some(study), None),
        Some(Owner::Audit(audit)) => (None, Some(audit)),
        None => (None, None),
    };
    let row = |request: &NewRequest| {
        let topic = TopicColumns::from(&request.topic);
        params![
            study,
            audit,
            topic.condition,
            topic.image,
            topic.caption,
            topic.hit,
            topic.keywords,
            topic.prediction,
            topic.set,
            topic.item,
            model,
            model_id,
            request.prompt,
            request.settings,
            request.raw_reply,
            request.outcome,
            request.usage.map(|usage| usage.prompt_tokens),
            request.usage.map(|usage| usage.completion_tokens),
            now,
            READER_VERSION,
            topic.hit.map(|_| instructions::digest_in(&request.prompt)),
        ]
    };
    let into =
        "model_requests (study_id, audit_id, condition_id, image_id, caption_id, hit_id, keywords,
        prediction, answer_set_id, item, model, model_id, prompt, settings, raw_reply, outcome,
        prompt_tokens, completion_tokens, made_at, reader, instructions)";
    insert_rows(tx, into, "", requests.iter().map(row).collect()).await
}

pub async fn last_id(conn: &mut Conn) -> Result<i64> {
    sql!("SELECT COALESCE(MAX(id), 0) FROM model_requests")
        .one(conn)
        .await
}

/// What a model's name stood for in a request.
pub struct Sent {
    pub model_id: String,
    pub settings: String,
}
from_row!(Sent { model_id, settings });

const HAD_REPLY: &str = "outcome NOT IN ('rejected', 'failed')";

/// Returns the last request here to which the model with this name gave a reply.
pub async fn last_sent(conn: &mut Conn, owner: Owner, model: &str) -> Result<Option<Sent>> {
    let column = owner.column();
    sql!(
        "SELECT model_id, settings FROM model_requests WHERE {column} = $1 AND model = $2 AND {HAD_REPLY}
         ORDER BY id DESC LIMIT 1",
        owner.id(),
        model
    )
    .optional(conn)
    .await
}

/// Does as [`last_sent`], for a set of answers to a benchmark.
pub async fn last_sent_for(conn: &mut Conn, set: AnswerSetId) -> Result<Option<Sent>> {
    sql!(
        "SELECT model_id, settings FROM model_requests WHERE answer_set_id = $1 AND {HAD_REPLY} ORDER BY id DESC LIMIT 1",
        set
    )
    .optional(conn)
    .await
}

/// Deletes a model's condition if nothing was stored in it, and closes the gap in the order.
pub async fn delete_condition_if_unused(
    tx: &mut Tx,
    study: StudyId,
    condition: ConditionId,
) -> Result<()> {
    let deletion = sql!(
        "DELETE FROM conditions WHERE id = $1 AND NOT has_workers
            AND NOT EXISTS (SELECT 1 FROM model_requests WHERE condition_id = $1)
            AND NOT EXISTS (SELECT 1 FROM captions WHERE condition_id = $1)
         RETURNING position",
        condition
    );
    let Some(position) = deletion.optional::<usize>(tx).await? else {
        return Ok(());
    };
    sql!(
        "UPDATE conditions SET position = position - 1 WHERE study_id = $1 AND position > $2",
        study,
        position
    )
    .change_any(tx)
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
        "SELECT r.model, r.outcome, i.name AS image, r.raw_reply FROM model_requests r
         LEFT JOIN hits h ON h.id = r.hit_id LEFT JOIN captions c ON c.id = h.caption_id
         LEFT JOIN images i ON i.id = COALESCE(r.image_id, c.image_id)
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
                    AND w.model = r.model AND w.caption_id IS NOT NULL)) AS photos_without_caption,
            (SELECT COUNT(*) FROM model_requests r WHERE r.condition_id = $2 AND r.model = a.model AND r.has_misread_caption) AS misread
         FROM authors a CROSS JOIN captions c
         WHERE a.kind = 'model' AND a.study_id = $1 AND c.author_id = a.id AND c.condition_id + 0 = $2 AND {is_current}
         GROUP BY a.model ORDER BY a.model",
        study,
        condition,
    )
    .all(conn)
    .await
}

/// Takes a local model's folders out of a request, which is only ever read whole to be given out.
fn hide_folders(model_id: &mut String, settings: &mut String, raw_reply: &mut String) {
    // A server may name the file that it has loaded, whatever id it was sent.
    let reply: serde_json::Value = serde_json::from_str(raw_reply).unwrap_or_default();
    *raw_reply = without_folders(raw_reply, reply["model"].as_str().unwrap_or_default());
    *raw_reply = without_folders(raw_reply, model_id);
    *settings = without_folders(settings, model_id);
    *model_id = short_model_id(model_id).to_owned();
}

/// A request as `tacit models requests` prints it.
#[derive(Serialize)]
pub struct StoredRequest {
    id: i64,
    pub model: String,
    pub model_id: String,
    pub condition: Option<String>,
    pub image: Option<String>,
    pub caption_id: Option<CaptionId>,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    #[serde(skip)]
    pub keywords: Option<Vec<String>>,
    pub prompt: String,
    pub settings: String,
    pub raw_reply: String,
    pub outcome: Outcome,
    pub prediction: Option<Verdict>,
    pub prompt_tokens: Option<usize>,
    pub completion_tokens: Option<usize>,
    #[serde(skip)]
    pub made_at: Timestamp,
    #[serde(skip)]
    pub judged_caption: Option<String>,
    #[serde(skip)]
    pub judged_author: Option<AuthorId>,
}
from_row!(StoredRequest { judged_caption, judged_author, id, model, model_id, condition, image, caption_id, type_name = "type", keywords, prompt, settings, raw_reply, outcome, prediction, prompt_tokens, completion_tokens, made_at });

impl Paged for StoredRequest {
    type Filter = Owner;
    type Key = i64;
    const BEFORE_FIRST: i64 = 0;

    fn key(&self) -> i64 {
        self.id
    }

    async fn read(conn: &mut Conn, owner: Owner, after: i64, limit: usize) -> Result<Vec<Self>> {
        let column = owner.column();
        let mut requests = sql!(
            "SELECT r.id, r.model, r.model_id, k.name AS condition, i.name AS image, h.type,
                COALESCE(r.caption_id, h.caption_id) AS caption_id, r.prompt, r.settings, r.raw_reply, r.outcome, r.prediction,
                    r.keywords, r.prompt_tokens, r.completion_tokens, r.made_at,
                c.text AS judged_caption, c.author_id AS judged_author
             FROM model_requests r LEFT JOIN conditions k ON k.id = r.condition_id
             LEFT JOIN images i ON i.id = r.image_id LEFT JOIN hits h ON h.id = r.hit_id
             LEFT JOIN captions c ON c.id = h.caption_id
             WHERE r.{column} = $1 AND r.id > $2 ORDER BY r.id LIMIT $3",
            owner.id(),
            after,
            limit,
        )
        .all::<Self>(conn)
        .await?;
        for request in &mut requests {
            hide_folders(
                &mut request.model_id,
                &mut request.settings,
                &mut request.raw_reply,
            );
        }
        Ok(requests)
    }
}

/// A request as `tacit benchmarks requests` prints it.
#[derive(Serialize)]
pub struct ItemRequest {
    id: i64,
    model: String,
    model_id: String,
    item: usize,
    prompt: String,
    settings: String,
    raw_reply: String,
    outcome: String,
    prompt_tokens: Option<usize>,
    completion_tokens: Option<usize>,
}
from_row!(ItemRequest {
    id,
    model,
    model_id,
    item,
    prompt,
    settings,
    raw_reply,
    outcome,
    prompt_tokens,
    completion_tokens
});

impl Paged for ItemRequest {
    type Filter = BenchmarkId;
    type Key = i64;
    const BEFORE_FIRST: i64 = 0;

    fn key(&self) -> i64 {
        self.id
    }

    async fn read(
        conn: &mut Conn,
        benchmark: BenchmarkId,
        after: i64,
        limit: usize,
    ) -> Result<Vec<Self>> {
        let mut requests = sql!(
            "SELECT r.* FROM model_requests r JOIN answer_sets s ON s.id = r.answer_set_id
             WHERE s.benchmark_id = $1 AND r.id > $2 ORDER BY r.id LIMIT $3",
            benchmark,
            after,
            limit,
        )
        .all::<Self>(conn)
        .await?;
        for request in &mut requests {
            hide_folders(
                &mut request.model_id,
                &mut request.settings,
                &mut request.raw_reply,
            );
        }
        Ok(requests)
    }
}
