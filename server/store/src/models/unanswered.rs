//! The photos that a model has not captioned, the hits for which no prediction of its holds, and the captions that it has not checked.

use tacit_domain::id::{AuthorId, CaptionId, ConditionId, HitId, ImageId, StudyId};
use tacit_domain::images::Digest;
use tacit_domain::study::lexicon::ReasoningType;
use tacit_domain::type_name::TypeName;

use super::instructions;
use crate::checks::source;
use crate::db::{from_row, sql};
use crate::review::Owner;
use crate::versions::OF_STUDY;
use crate::{Conn, Result};

/// How many photos, hits or items there are, and how many of them lack an answer and could be asked about.
#[derive(Clone, Copy, Debug, Default)]
pub struct Amount {
    pub all: usize,
    pub unanswered: usize,
    pub without_photo: usize,
}
from_row!(Amount { all = "total", unanswered, without_photo });

impl std::ops::AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        self.all += other.all;
        self.unanswered += other.unanswered;
        self.without_photo += other.without_photo;
    }
}

pub struct Photo {
    pub image: ImageId,
    pub name: String,
    pub digest: Digest,
}
from_row!(Photo { image = "id", name, digest });

/// The study's images `i` are those of its layout.
const PHOTOS: &str = "FROM images i WHERE EXISTS (SELECT 1 FROM study_items WHERE shown = i.id AND study_id + 0 = $1)";

/// The filter for such an image that the model in `$2` has not captioned for the condition in `$3`.
const LACKS_CAPTION: &str = "NOT EXISTS (SELECT 1 FROM photo_requests r
    WHERE r.image_id = i.id AND r.condition_id + 0 = $3 AND r.model = $2 AND r.caption_id IS NOT NULL)";

/// Counts the photos for a model's condition, which is `None` if it has yet to be made.
pub async fn count_photos(
    conn: &mut Conn,
    study: StudyId,
    condition: Option<ConditionId>,
    model: &str,
) -> Result<Amount> {
    sql!(
        "SELECT COUNT(*) AS total, COUNT(*) FILTER (WHERE {LACKS_CAPTION}) AS unanswered, CAST(0 AS BIGINT) AS without_photo {PHOTOS}",
        study,
        model,
        condition,
    )
    .one(conn)
    .await
}

pub async fn photos(
    conn: &mut Conn,
    study: StudyId,
    condition: ConditionId,
    model: &str,
    after: i64,
    limit: usize,
) -> Result<Vec<Photo>> {
    sql!(
        "SELECT i.id, i.name, i.digest {PHOTOS} AND {LACKS_CAPTION} AND i.id > $4 ORDER BY i.id LIMIT $5",
        study,
        model,
        condition,
        after,
        limit,
    )
    .all(conn)
    .await
}

pub struct Hit {
    pub id: HitId,
    pub type_name: TypeName,
    pub keywords: Vec<String>,
    pub caption: String,
    /// Absent in an audit.
    pub author: Option<AuthorId>,
    /// The photo's name. Absent in an audit.
    pub image: Option<String>,
    pub digest: Digest,
}
from_row!(Hit { id, type_name = "type", keywords, caption = "text", author = "author_id", image, digest });

const PHOTO_OF_HIT: &str = "COALESCE(i.digest, e.photo)";

/// Returns the tables and filters for the keyword hits `h` that count.
fn counted_hits(owner: Owner) -> String {
    // The sum keeps the planner on the primary key.
    format!(
        "FROM hits h CROSS JOIN hit_states s
         LEFT JOIN captions c ON c.id = h.caption_id LEFT JOIN images i ON i.id = c.image_id
         LEFT JOIN audit_examples e ON e.hit_id = h.id
         WHERE s.hit_id = h.id AND h.{} + 0 = $1 AND {} AND s.inclusion = 'counted' AND s.keywords <> ''",
        owner.column(),
        owner.is_current(),
    )
}

fn lacks_prediction(owner: Owner, types: &[ReasoningType]) -> String {
    let has_same_guide = instructions::are_among(owner, types);
    format!(
        "{PHOTO_OF_HIT} IS NOT NULL
         AND NOT EXISTS (SELECT 1 FROM hit_requests r WHERE r.hit_id = h.id AND r.keywords = s.keywords
            AND {has_same_guide} AND r.model = $2 AND r.prediction IS NOT NULL)"
    )
}

/// Counts the hits for a judge that is given the guides of these `types`.
pub async fn count_hits(
    conn: &mut Conn,
    owner: Owner,
    types: &[ReasoningType],
    model: &str,
) -> Result<Amount> {
    let hits = counted_hits(owner);
    let is_unanswered = lacks_prediction(owner, types);
    sql!(
        "SELECT COUNT(*) AS total, COUNT(*) FILTER (WHERE {is_unanswered}) AS unanswered,
            COUNT(*) FILTER (WHERE {PHOTO_OF_HIT} IS NULL) AS without_photo {hits}",
        owner.id(),
        model,
    )
    .one(conn)
    .await
}

pub async fn hits(
    conn: &mut Conn,
    owner: Owner,
    types: &[ReasoningType],
    model: &str,
    after: i64,
    limit: usize,
) -> Result<Vec<Hit>> {
    let hits = counted_hits(owner);
    let is_unanswered = lacks_prediction(owner, types);
    sql!(
        "SELECT h.id, h.type, s.keywords, COALESCE(c.text, e.text) AS text, c.author_id, i.name AS image, {PHOTO_OF_HIT} AS digest
         {hits} AND {is_unanswered} AND h.id > $3 ORDER BY h.id LIMIT $4",
        owner.id(),
        model,
        after,
        limit,
    )
    .all(conn)
    .await
}

/// What a model is asked of whole captions.
#[derive(Clone, Copy)]
pub enum OfCaptions {
    Check,
    /// The guesses of this study.
    Guess(StudyId),
}

impl OfCaptions {
    /// Returns the filter for the captions `c` on which the model in `$2` has given no answer.
    fn is_unanswered(self) -> String {
        let answers = match self {
            Self::Check => "check_requests WHERE verdict IS NOT NULL".into(),
            Self::Guess(study) => {
                format!("guess_requests WHERE chosen_place IS NOT NULL AND study_id + 0 = {study}")
            }
        };
        format!("NOT EXISTS (SELECT 1 FROM {answers} AND caption_id = c.id AND model = $2)")
    }
}

pub struct Caption {
    pub id: CaptionId,
    pub writer: AuthorId,
    pub text: String,
    pub image_id: ImageId,
    pub image: String,
    pub digest: Digest,
}

from_row!(Caption { id, writer = "author_id", text, image_id, image, digest });

/// Counts the study's captions that count, and those that the model has yet to answer about.
pub async fn count_captions(
    conn: &mut Conn,
    study: StudyId,
    asked: OfCaptions,
    model: &str,
) -> Result<Amount> {
    let (counts, is_unanswered) = (source::counts(), asked.is_unanswered());
    sql!(
        "SELECT COUNT(*) AS total, COUNT(*) FILTER (WHERE {is_unanswered}) AS unanswered, CAST(0 AS BIGINT) AS without_photo
         FROM captions c WHERE c.{OF_STUDY} AND {counts}",
        study,
        model
    )
    .one(conn)
    .await
}

pub async fn captions(
    conn: &mut Conn,
    study: StudyId,
    asked: OfCaptions,
    model: &str,
    after: i64,
    limit: usize,
) -> Result<Vec<Caption>> {
    let (counts, is_unanswered) = (source::counts(), asked.is_unanswered());
    sql!(
        "SELECT c.id, c.author_id, c.text, c.image_id, i.name AS image, i.digest FROM captions c CROSS JOIN images i
         WHERE c.id > $3 AND c.condition_id + 0 IN (SELECT id FROM conditions WHERE study_id = $1) AND i.id = c.image_id
           AND {counts} AND {is_unanswered} ORDER BY c.id LIMIT $4",
        study,
        model,
        after,
        limit
    )
    .all(conn)
    .await
}

const LACKS_OBJECTS: &str = "NOT EXISTS (SELECT 1 FROM image_objects WHERE image_id = i.id)";

pub async fn count_without_objects(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql!("SELECT COUNT(*) {PHOTOS} AND {LACKS_OBJECTS}", study)
        .one(conn)
        .await
}

pub async fn without_objects(
    conn: &mut Conn,
    study: StudyId,
    after: i64,
    limit: usize,
) -> Result<Vec<Photo>> {
    sql!("SELECT i.id, i.name, i.digest {PHOTOS} AND {LACKS_OBJECTS} AND i.id > $2 ORDER BY i.id LIMIT $3", study, after, limit).all(conn).await
}
