//! Rows for exports, a page at a time.

use std::time::Duration;

use tacit_app::domain::Timestamp;
use tacit_app::domain::id::{CaptionId, StudyId, SubmissionId};
use tacit_app::domain::study::InstructionPreset;
use tacit_app::domain::submission::Status;

use super::db::sql;
use super::{Conn, Result};

pub struct CaptionRow {
    pub id: CaptionId,
    pub condition: String,
    pub preset: Option<InstructionPreset>,
    pub image: String,
    pub text: String,
    pub words: usize,
    pub submission: SubmissionId,
    pub status: Status,
    pub position: usize,
    pub active: Option<Duration>,
    pub submitted_at: Option<Timestamp>,
}

/// The next `limit` captions after `after`: the counted ones, or `all` that hold any text.
pub async fn captions(
    conn: &mut Conn,
    study: StudyId,
    all: bool,
    after: CaptionId,
    limit: usize,
) -> Result<Vec<CaptionRow>> {
    let status = if all { "s.status <> 'preview'" } else { "s.status = 'counted'" };
    // `CROSS JOIN` makes SQLite walk the captions in order, and not sort them all for each page.
    sql!(
        "SELECT c.id, k.name AS condition, k.preset, i.name AS image, c.text, c.words, c.submission_id,
                s.status, c.position, c.active_seconds, s.finished_at
         FROM captions c CROSS JOIN submissions s
         JOIN conditions k ON k.id = s.condition_id JOIN images i ON i.id = c.image_id
         WHERE s.id = c.submission_id AND s.study_id = $1 AND {status} AND NOT c.is_gap
           AND c.text <> '' AND c.id > $2
         ORDER BY c.id LIMIT $3",
        study, after, limit,
    )
    .all(conn, |row| {
        Ok(CaptionRow {
            id: row.get("id")?,
            condition: row.get("condition")?,
            preset: row.get("preset")?,
            image: row.get("image")?,
            text: row.get("text")?,
            words: row.get("words")?,
            submission: row.get("submission_id")?,
            status: row.get("status")?,
            position: row.get("position")?,
            active: row.get("active_seconds")?,
            submitted_at: row.get("finished_at")?,
        })
    }).await
}
