//! The captions that a model is shown so that it can suggest types, and its replies.

use tacit_domain::id::{CaptionId, StudyId};

use super::unanswered::Caption;
use crate::checks::source;
use crate::db::{from_row, sql};
use crate::{Conn, Result};

pub struct Reply {
    pub model: String,
    pub caption: CaptionId,
    pub raw_reply: String,
    pub settings: String,
}

from_row!(Reply { model, caption = "caption_id", raw_reply, settings });

/// Lists the usable replies, oldest first.
pub async fn replies(conn: &mut Conn, study: StudyId) -> Result<Vec<Reply>> {
    sql!(
        "SELECT r.model, x.caption_id, r.raw_reply, r.settings FROM list_requests x CROSS JOIN model_requests r
         WHERE x.caption_id > 0 AND r.id = x.request_id AND r.study_id + 0 = $1 AND r.outcome = 'whole' ORDER BY r.id + 0",
        study
    )
    .all(conn)
    .await
}

/// Draws captions from all over the study, and the same ones each time.
pub async fn sample(conn: &mut Conn, study: StudyId, size: usize) -> Result<Vec<Caption>> {
    let counts = source::counts();
    // This multiplier, which is Knuth's, scatters neighbouring ids.
    sql!(
        "SELECT c.id, c.author_id, c.text, c.image_id, i.name AS image, i.digest FROM captions c CROSS JOIN images i
         WHERE c.condition_id IN (SELECT id FROM conditions WHERE study_id = $1) AND i.id = c.image_id AND {counts}
         ORDER BY (c.id % 2147483648) * 2654435761 % 4294967296 LIMIT $2",
        study,
        size
    )
    .all(conn)
    .await
}
