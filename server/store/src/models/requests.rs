//! The record of every request to a model, and what it says of the next run.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tacit_domain::Timestamp;
use tacit_domain::id::{AnswerSetId, CaptionId, ImageId};
use tacit_domain::models::{Outcome, READER_VERSION, Usage};

use super::instructions;
use super::topic::Topic;
use crate::checks::verdicts;
use crate::db::{Query, ROWS_AT_ONCE, from_row, insert_rows, params, sql};
use crate::review::Owner;
use crate::{Conn, Result, Tx};

from_row!(Usage {
    prompt_tokens,
    completion_tokens
});
from_row!(Option<Usage> if "prompt_tokens");

/// The filter for the requests that the model replied to, and the endpoint did not reject or fail on.
pub(super) const HAD_REPLY: &str = "outcome NOT IN ('rejected', 'failed')";

pub struct NewRequest {
    pub topic: Topic,
    pub prompt: String,
    pub settings: String,
    pub raw_reply: String,
    pub outcome: Outcome,
    pub usage: Option<Usage>,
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
    let into = "INSERT INTO model_requests (study_id, audit_id, model, model_id, digest, prompt, settings, raw_reply,
        outcome, prompt_tokens, completion_tokens, made_at, reader)";
    let row = |request: &NewRequest| {
        params![
            owner.and_then(Owner::study),
            owner.and_then(Owner::audit),
            model,
            model_id,
            request.topic.digest_with(model_id, &request.prompt),
            request.prompt,
            request.settings,
            request.raw_reply,
            request.outcome,
            request.usage.map(|usage| usage.prompt_tokens),
            request.usage.map(|usage| usage.completion_tokens),
            now,
            READER_VERSION,
        ]
    };
    for some in requests.chunks(ROWS_AT_ONCE) {
        let rows: Vec<_> = some.iter().map(row).collect();
        let mut ids: Vec<i64> = Query::with_values(tx, into, &rows, "RETURNING id")
            .all(tx)
            .await?;
        // The ids rise in the order of the rows, but may come back in any order.
        ids.sort_unstable();
        insert_topics(tx, model, &ids, some).await?;
    }
    Ok(())
}

async fn insert_topics(
    tx: &mut Tx,
    model: &str,
    ids: &[i64],
    requests: &[NewRequest],
) -> Result<()> {
    let [
        mut photos,
        mut hits,
        mut items,
        mut captions,
        mut lists,
        mut guesses,
    ]: [Vec<_>; 6] = Default::default();
    let mut checked = Vec::new();
    for (id, request) in ids.iter().zip(requests) {
        match &request.topic {
            Topic::Photo(photo) => {
                photos.push(params![
                    id,
                    model,
                    photo.condition,
                    photo.image,
                    photo.caption
                ]);
            }
            Topic::Hit(hit) => {
                let guide = instructions::digest_in(&request.prompt);
                hits.push(params![
                    id,
                    model,
                    hit.id,
                    hit.keywords,
                    guide,
                    hit.prediction
                ]);
            }
            Topic::Caption(caption) => {
                checked.push(caption.id);
                captions.push(params![id, model, caption.id, caption.verdict]);
            }
            Topic::Guess(guess) => guesses.push(params![
                id,
                model,
                guess.study,
                guess.caption,
                guess.among,
                guess.right_place,
                guess.chosen_place
            ]),
            Topic::Objects(image) => lists.push(params![id, image, None::<CaptionId>]),
            Topic::Suggestion(caption) => lists.push(params![id, None::<ImageId>, caption]),
            Topic::Item(item) => items.push(params![id, item.set, item.position]),
        }
    }
    let tables = [
        (
            "photo_requests (request_id, model, condition_id, image_id, caption_id)",
            photos,
        ),
        (
            "hit_requests (request_id, model, hit_id, keywords, instructions, prediction)",
            hits,
        ),
        (
            "guess_requests (request_id, model, study_id, caption_id, among, right_place, chosen_place)",
            guesses,
        ),
        ("list_requests (request_id, image_id, caption_id)", lists),
        ("item_requests (request_id, answer_set_id, item)", items),
        (
            "check_requests (request_id, model, caption_id, verdict)",
            captions,
        ),
    ];
    for (into, rows) in tables {
        insert_rows(tx, into, "", rows).await?;
    }
    if !checked.is_empty() {
        verdicts::copy_model_checks(tx, &checked).await?;
    }
    Ok(())
}

/// Says which of a model's earlier requests a run repeats.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asked {
    pub model: String,
    /// Requests with higher ids are the run's own.
    pub before_run: i64,
    /// The run also repeats the requests whose replies could not be used.
    pub retries: bool,
}

impl Asked {
    /// Describes a run that begins now.
    pub async fn before_now(conn: &mut Conn, model: &str, retries: bool) -> Result<Self> {
        let last = sql!("SELECT COALESCE(MAX(id), 0) FROM model_requests");
        Ok(Self {
            model: model.to_owned(),
            before_run: last.one(conn).await?,
            retries,
        })
    }

    /// Returns the digests of the requests that gave nothing usable, and that the run does not repeat.
    /// Those are its own, and unless it retries, those whose last attempt had a reply. To repeat one
    /// that had none selects nothing.
    pub async fn not_repeated(
        &self,
        conn: &mut Conn,
        owner: Option<Owner>,
    ) -> Result<HashSet<i64>> {
        let is_owned = owner.map_or_else(
            || "study_id IS NULL AND audit_id IS NULL".to_owned(),
            |owner| format!("{} = {}", owner.column(), owner.id()),
        );
        let digests = sql!(
            "SELECT digest FROM model_requests WHERE (id > $2 OR NOT $3 AND {HAD_REPLY}) AND id IN (
                SELECT MAX(id) FROM model_requests
                WHERE {is_owned} AND model = $1 AND outcome <> 'whole' AND digest IS NOT NULL GROUP BY digest)",
            self.model,
            self.before_run,
            self.retries,
        );
        Ok(digests.all(conn).await?.into_iter().collect())
    }
}

/// What a model's name stood for in a request.
pub struct Sent {
    pub model_id: String,
    pub settings: String,
}
from_row!(Sent { model_id, settings });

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
        "SELECT model_id, settings FROM item_requests JOIN model_requests ON id = request_id
         WHERE answer_set_id = $1 AND {HAD_REPLY} ORDER BY id DESC LIMIT 1",
        set
    )
    .optional(conn)
    .await
}
