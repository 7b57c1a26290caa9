//! Whole requests to models, as they are printed and put into reports.

use serde::Serialize;
use tacit_domain::Timestamp;
use tacit_domain::checks::check::CheckVerdict;
use tacit_domain::id::{AuthorId, BenchmarkId, CaptionId};
use tacit_domain::models::{Outcome, WorkKind, short_model_id, without_folders};
use tacit_domain::review::label::Verdict;
use tacit_domain::type_name::TypeName;

use super::summaries::KIND;
use crate::db::{from_row, sql};
use crate::pages::Paged;
use crate::review::Owner;
use crate::{Conn, Result};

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
    pub type_name: Option<TypeName>,
    #[serde(skip)]
    pub keywords: Option<Vec<String>>,
    pub prompt: String,
    pub settings: String,
    pub raw_reply: String,
    pub outcome: Outcome,
    pub prediction: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<CheckVerdict>,
    #[serde(skip)]
    pub kind: WorkKind,
    pub prompt_tokens: Option<usize>,
    pub completion_tokens: Option<usize>,
    #[serde(skip)]
    pub made_at: Timestamp,
    #[serde(skip)]
    pub judged_caption: Option<String>,
    #[serde(skip)]
    pub judged_author: Option<AuthorId>,
}
from_row!(StoredRequest { judged_caption, judged_author, id, model, model_id, condition, image, caption_id, type_name = "type", keywords, prompt, settings, raw_reply, outcome, prediction, check = "check_verdict", kind, prompt_tokens, completion_tokens, made_at });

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
                q.verdict AS check_verdict, {KIND} AS kind,
                 COALESCE(p.caption_id, c.id) AS caption_id, r.prompt, r.settings, r.raw_reply, r.outcome, j.prediction,
                j.keywords, r.prompt_tokens, r.completion_tokens, r.made_at,
                c.text AS judged_caption, c.author_id AS judged_author
             FROM model_requests r LEFT JOIN photo_requests p ON p.request_id = r.id
             LEFT JOIN conditions k ON k.id = p.condition_id
             LEFT JOIN hit_requests j ON j.request_id = r.id LEFT JOIN hits h ON h.id = j.hit_id
             LEFT JOIN check_requests q ON q.request_id = r.id LEFT JOIN list_requests x ON x.request_id = r.id
             LEFT JOIN guess_requests g ON g.request_id = r.id
             LEFT JOIN images i ON i.id = COALESCE(p.image_id, x.image_id)
             LEFT JOIN captions c ON c.id = COALESCE(h.caption_id, q.caption_id, x.caption_id, g.caption_id)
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
            "SELECT r.*, t.item FROM model_requests r JOIN item_requests t ON t.request_id = r.id
             JOIN answer_sets s ON s.id = t.answer_set_id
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
