//! The stored requests that an earlier release has left without a digest, or has read by older rules.

use tacit_domain::models::{Outcome, READER_VERSION, Usage};

use super::instructions;
use super::topic::{COLUMNS, JOINS, Topic};
use crate::checks::verdicts;
use crate::db::{from_row, params, sql, with_rows};
use crate::{Conn, Result, Tx};

/// Tells whether a request or a file's answers need anything. Every start asks, and it reads no request.
pub async fn is_any_outdated(conn: &mut Conn) -> Result<bool> {
    sql!(
        "SELECT (SELECT MIN(id) FROM model_requests WHERE digest IS NULL) IS NOT NULL
            OR COALESCE((SELECT MIN(reader) FROM model_requests), $1) < $1
            OR EXISTS (SELECT 1 FROM answer_sets WHERE model_id IS NULL AND reader < $1)",
        READER_VERSION
    )
    .one(conn)
    .await
}

/// Gives up to `limit` requests the digests that they lack, and returns their number.
pub async fn add_digests(tx: &mut Tx, limit: usize) -> Result<usize> {
    struct Sent {
        id: i64,
        model_id: String,
        prompt: String,
        topic: Topic,
    }
    from_row!(Sent {
        id,
        model_id,
        prompt,
        topic
    });

    let requests: Vec<Sent> = sql!(
        "SELECT r.id, r.model_id, r.prompt, {COLUMNS}
         FROM (SELECT id, model_id, prompt FROM model_requests WHERE digest IS NULL ORDER BY id LIMIT $1) r {JOINS}",
        limit
    )
    .all(tx)
    .await?;
    let digests = requests.iter().map(|sent| {
        params![
            sent.id,
            sent.topic.digest_with(&sent.model_id, &sent.prompt)
        ]
    });
    with_rows(
        tx,
        "UPDATE model_requests SET digest = column2 FROM (",
        ") AS v WHERE id = column1",
        digests.collect(),
    )
    .await?;
    // A guide's digest that is there stays, since a purge may have emptied the prompt since.
    let guides = requests
        .iter()
        .filter(|sent| matches!(sent.topic, Topic::Hit(_)))
        .map(|sent| params![sent.id, instructions::digest_in(&sent.prompt)]);
    with_rows(
        tx,
        "UPDATE hit_requests SET instructions = column2 FROM (",
        ") AS v WHERE request_id = column1 AND instructions IS NULL",
        guides.collect(),
    )
    .await?;
    Ok(requests.len())
}

pub struct ReadRequest {
    id: i64,
    pub topic: Topic,
    pub settings: String,
    pub raw_reply: String,
    pub outcome: Outcome,
    pub usage: Option<Usage>,
    /// The text of the caption that was stored from it.
    pub caption: Option<String>,
    pub has_misread_caption: bool,
    /// The same was asked again later, and that reply is the one that counts.
    pub was_repeated: bool,
}
from_row!(ReadRequest {
    id,
    topic,
    settings,
    raw_reply,
    outcome,
    usage,
    caption,
    has_misread_caption,
    was_repeated
});

/// Lists the first of the requests that were read by older rules, oldest first.
pub async fn outdated(conn: &mut Conn, limit: usize) -> Result<Vec<ReadRequest>> {
    sql!(
        "SELECT r.*, {COLUMNS}, c.text AS caption, COALESCE(p.has_misread_caption, FALSE) AS has_misread_caption,
            EXISTS (SELECT 1 FROM item_requests l JOIN model_requests m ON m.id = l.request_id
                WHERE l.answer_set_id = t.answer_set_id AND l.item = t.item AND m.id > r.id AND m.outcome <> 'rejected')
            OR EXISTS (SELECT 1 FROM hit_requests l JOIN model_requests m ON m.id = l.request_id
                WHERE l.hit_id = j.hit_id AND l.model = j.model AND l.keywords = j.keywords
                    AND l.instructions = j.instructions AND m.id > r.id AND m.outcome <> 'rejected')
             OR EXISTS (SELECT 1 FROM check_requests l WHERE l.caption_id = q.caption_id AND l.model = q.model AND l.request_id > r.id)
             OR EXISTS (SELECT 1 FROM guess_requests l
                WHERE l.caption_id = g.caption_id AND l.study_id = g.study_id AND l.model = g.model AND l.request_id > r.id)
             AS was_repeated
         FROM (SELECT * FROM model_requests WHERE reader < $1 ORDER BY reader, id LIMIT $2) r {JOINS}
         LEFT JOIN captions c ON c.id = p.caption_id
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
        "UPDATE model_requests SET reader = $2, outcome = $3, prompt_tokens = $4, completion_tokens = $5 WHERE id = $1",
        request.id,
        READER_VERSION,
        request.outcome,
        request.usage.map(|usage| usage.prompt_tokens),
        request.usage.map(|usage| usage.completion_tokens),
    )
    .change_any(tx)
    .await?;
    let of_kind = match &request.topic {
        Topic::Photo(_) => sql!(
            "UPDATE photo_requests SET has_misread_caption = $2 WHERE request_id = $1",
            request.id,
            request.has_misread_caption
        ),
        Topic::Hit(hit) => sql!(
            "UPDATE hit_requests SET prediction = $2 WHERE request_id = $1",
            request.id,
            hit.prediction
        ),
        Topic::Guess(guess) => sql!(
            "UPDATE guess_requests SET chosen_place = $2 WHERE request_id = $1",
            request.id,
            guess.chosen_place
        ),
        Topic::Caption(caption) => {
            sql!(
                "UPDATE check_requests SET verdict = $2 WHERE request_id = $1",
                request.id,
                caption.verdict
            )
            .change_any(tx)
            .await?;
            return verdicts::copy_model_checks(tx, &[caption.id]).await;
        }
        Topic::Item(_) | Topic::Objects(_) | Topic::Suggestion(_) => return Ok(()),
    };
    of_kind.change_any(tx).await
}
