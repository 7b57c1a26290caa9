//! Finished captions, with what it takes to find their hits and to count them.

use tacit_domain::collect::submission::Status;
use tacit_domain::id::{CaptionId, ImageId, StudyId};
use tacit_domain::review::label::Inclusion;
use tacit_domain::versions::Lifetime;

use super::caption_counts::{BatchWork, CountsKey};
use crate::db::{IdList, from_row, sql};
use crate::versions::OF_STUDY;
use crate::{Conn, Result};

pub struct SearchedCaption {
    pub id: CaptionId,
    pub sample_seed: CaptionId,
    pub text: String,
    pub words: usize,
    pub image: ImageId,
    pub lifetime: Lifetime,
    pub is_set_aside: bool,
    pub key: CountsKey,
    /// This and `work` are absent if the caption was imported.
    status: Option<Status>,
    pub work: Option<BatchWork>,
}
from_row!(SearchedCaption { id, sample_seed, text, words, image = "image_id", lifetime, is_set_aside, key, status, work });

impl SearchedCaption {
    /// Tells whether it has hits and is in the counts, in this version of its study.
    pub fn is_counted_in(&self, version: i64) -> bool {
        self.lifetime.includes(version) && !self.is_set_aside
    }

    pub fn inclusion(&self) -> Inclusion {
        self.status.map_or(Inclusion::Counted, Status::inclusion)
    }
}

/// Returns those of these captions that exist, in the order of their ids.
pub async fn by_ids(conn: &mut Conn, captions: &[CaptionId]) -> Result<Vec<SearchedCaption>> {
    let listed = conn.ids_in("$1");
    sql!(
        "SELECT c.id, COALESCE(c.sample_seed, c.id) AS sample_seed,
                c.text, c.words, c.image_id, c.since, c.until, c.condition_id, c.author_id,
             c.submission_id, c.set_aside_reason IS NOT NULL AS is_set_aside, s.status, s.seconds, b.image_group
         FROM captions c LEFT JOIN submissions s ON s.id = c.submission_id
         LEFT JOIN batches b ON b.id = s.batch_id
         WHERE c.id IN {listed}
         ORDER BY c.id",
        IdList(captions),
    )
    .all_in_bulk(conn)
    .await
}

/// What tells which hits a caption has.
pub struct CaptionText {
    pub id: CaptionId,
    pub sample_seed: CaptionId,
    pub text: String,
}
from_row!(CaptionText {
    id,
    sample_seed,
    text
});

/// Returns the first `limit` of the study's captions whose ids are above `after`, up to `last`.
pub async fn texts_between(
    conn: &mut Conn,
    study: StudyId,
    after: CaptionId,
    last: CaptionId,
    limit: usize,
) -> Result<Vec<CaptionText>> {
    // The sum keeps the planner on the primary key.
    sql!(
        "SELECT id, COALESCE(sample_seed, id) AS sample_seed, text FROM captions WHERE id > $2 AND id <= $3
           AND condition_id + 0 IN (SELECT id FROM conditions WHERE study_id = $1)
         ORDER BY id LIMIT $4",
        study,
        after,
        last,
        limit,
    )
    .all_in_bulk(conn)
    .await
}

/// How many captions a study has, and between which ids.
pub struct Span {
    pub captions: usize,
    pub first: CaptionId,
    pub last: CaptionId,
}
from_row!(Span { captions, first = "first_id", last = "last_id" });

pub async fn span(conn: &mut Conn, study: StudyId) -> Result<Span> {
    sql!(
        "SELECT COUNT(*) AS captions, COALESCE(MIN(id), 0) AS first_id, COALESCE(MAX(id), 0) AS last_id
         FROM captions WHERE {OF_STUDY}",
        study,
    ).one(conn).await
}

/// Tells whether the study has any imported or finished caption.
pub async fn any(conn: &mut Conn, study: StudyId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM caption_counts WHERE study_id = $1)",
        study
    )
    .one(conn)
    .await
}
