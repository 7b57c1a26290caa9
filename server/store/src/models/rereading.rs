//! The stored requests whose replies were read by older rules than today's.

use tacit_domain::benchmarks::Options;
use tacit_domain::id::{AnswerSetId, HitId};
use tacit_domain::models::{Outcome, READER_VERSION, Usage};
use tacit_domain::review::label::Verdict;

use super::instructions;
use crate::db::{from_row, sql};
use crate::{Conn, Result, Tx};

pub struct ReadRequest {
    id: i64,
    prompt: String,
    pub settings: String,
    pub raw_reply: String,
    pub outcome: Outcome,
    pub usage: Option<Usage>,
    /// The text of the caption that was stored from it.
    pub caption: Option<String>,
    pub has_misread_caption: bool,
    pub hit: Option<HitId>,
    pub prediction: Option<Verdict>,
    pub item: Option<AskedItem>,
    /// The same was asked again later, and that reply is the one that counts.
    pub was_repeated: bool,
}
from_row!(ReadRequest { id, prompt, settings, raw_reply, outcome, usage, caption, has_misread_caption, hit = "hit_id", prediction, item, was_repeated });

pub struct AskedItem {
    pub set: AnswerSetId,
    pub position: usize,
    pub options: Options,
    pub shown: Vec<usize>,
}
from_row!(AskedItem { set = "answer_set_id", position = "item", options, shown });
from_row!(Option<AskedItem> if "shown");

/// Lists the first of them, oldest first.
pub async fn outdated(conn: &mut Conn, limit: usize) -> Result<Vec<ReadRequest>> {
    sql!(
        "SELECT r.*, c.text AS caption, i.options, a.shown,
            EXISTS (SELECT 1 FROM model_requests l WHERE l.answer_set_id = r.answer_set_id AND l.item = r.item
                AND l.id > r.id AND l.outcome <> 'rejected')
            OR EXISTS (SELECT 1 FROM model_requests l WHERE l.hit_id = r.hit_id AND l.model = r.model AND l.keywords = r.keywords
                AND l.instructions IS NOT DISTINCT FROM r.instructions AND l.id > r.id AND l.outcome <> 'rejected') AS was_repeated
         FROM (SELECT * FROM model_requests WHERE reader < $1 ORDER BY reader, id LIMIT $2) r
         LEFT JOIN captions c ON c.id = r.caption_id
         LEFT JOIN answer_sets s ON s.id = r.answer_set_id
         LEFT JOIN benchmark_items i ON i.benchmark_id = s.benchmark_id AND i.position = r.item
         LEFT JOIN answers a ON a.answer_set_id = r.answer_set_id AND a.item = r.item
         ORDER BY r.id",
        READER_VERSION,
        limit,
    )
    .all(conn)
    .await
}

/// Stores what today's rules make of a request.
pub async fn save(tx: &mut Tx, request: &ReadRequest) -> Result<()> {
    sql!(
        "UPDATE model_requests SET reader = $2, outcome = $3, prediction = $4, instructions = $5,
            has_misread_caption = $6, prompt_tokens = $7, completion_tokens = $8
         WHERE id = $1",
        request.id,
        READER_VERSION,
        request.outcome,
        request.prediction,
        request
            .hit
            .map(|_| instructions::digest_in(&request.prompt)),
        request.has_misread_caption,
        request.usage.map(|usage| usage.prompt_tokens),
        request.usage.map(|usage| usage.completion_tokens),
    )
    .change_any(tx)
    .await
}
