//! The photos and hits that a model has yet to be asked about.

use serde::{Deserialize, Serialize};
use tacit_domain::id::{AuthorId, ConditionId, HitId, ImageId, StudyId};
use tacit_domain::images::Digest;
use tacit_domain::study::lexicon::ReasoningType;

use super::instructions;
use crate::db::{from_row, sql};
use crate::review::Owner;
use crate::{Conn, Result};

/// Says which earlier requests spare a run from asking again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asked {
    pub model: String,
    /// Requests with higher ids are the run's own.
    pub before_run: i64,
    /// The run also repeats the requests whose replies could not be used.
    pub retries: bool,
}

/// The filter for such a request `r`, with [`Asked`] in `$2`, `$3` and `$4`. One that the endpoint
/// rejected or failed on had no reply from the model, so to repeat it selects nothing.
const SPARES_ASKING: &str = "r.model = $2 AND (r.outcome = 'whole' OR r.id > $3 OR NOT $4 AND r.outcome NOT IN ('rejected', 'failed'))";

/// How many photos or hits there are, and how many of them a run would ask about.
#[derive(Clone, Copy, Debug, Default)]
pub struct Amount {
    pub all: usize,
    pub unasked: usize,
    pub without_photo: usize,
}
from_row!(Amount { all = "total", unasked, without_photo });

pub struct Photo {
    pub image: ImageId,
    pub name: String,
    pub digest: Digest,
}
from_row!(Photo { image = "id", name, digest });

/// The study's images `i` are those of its layout.
const PHOTOS: &str = "FROM images i WHERE EXISTS (SELECT 1 FROM study_items WHERE shown = i.id AND study_id + 0 = $1)";

fn is_unasked_photo() -> String {
    format!(
        "NOT EXISTS (SELECT 1 FROM model_requests r WHERE r.image_id = i.id AND r.condition_id + 0 = $5 AND {SPARES_ASKING})"
    )
}

/// Counts the photos for a model's condition, which is `None` if it has yet to be made.
pub async fn count_photos(
    conn: &mut Conn,
    study: StudyId,
    condition: Option<ConditionId>,
    asked: &Asked,
) -> Result<Amount> {
    let is_unasked = is_unasked_photo();
    sql!(
        "SELECT COUNT(*) AS total, COUNT(*) FILTER (WHERE {is_unasked}) AS unasked, CAST(0 AS BIGINT) AS without_photo {PHOTOS}",
        study,
        asked.model,
        asked.before_run,
        asked.retries,
        condition,
    )
    .one(conn)
    .await
}

pub async fn photos(
    conn: &mut Conn,
    study: StudyId,
    condition: ConditionId,
    asked: &Asked,
    after: i64,
    limit: usize,
) -> Result<Vec<Photo>> {
    let is_unasked = is_unasked_photo();
    sql!(
        "SELECT i.id, i.name, i.digest {PHOTOS} AND {is_unasked} AND i.id > $6 ORDER BY i.id LIMIT $7",
        study,
        asked.model,
        asked.before_run,
        asked.retries,
        condition,
        after,
        limit,
    )
    .all(conn)
    .await
}

pub struct Hit {
    pub id: HitId,
    pub type_name: String,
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

fn is_unasked_hit(owner: Owner, types: &[ReasoningType]) -> String {
    let has_same_guide = instructions::are_among(owner, types);
    format!(
        "{PHOTO_OF_HIT} IS NOT NULL
         AND NOT EXISTS (SELECT 1 FROM model_requests r WHERE r.hit_id = h.id AND r.keywords = s.keywords
            AND {has_same_guide} AND {SPARES_ASKING})"
    )
}

/// Counts the hits for a judge that is given the guides of these `types`.
pub async fn count_hits(
    conn: &mut Conn,
    owner: Owner,
    types: &[ReasoningType],
    asked: &Asked,
) -> Result<Amount> {
    let hits = counted_hits(owner);
    let is_unasked = is_unasked_hit(owner, types);
    sql!(
        "SELECT COUNT(*) AS total, COUNT(*) FILTER (WHERE {is_unasked}) AS unasked,
            COUNT(*) FILTER (WHERE {PHOTO_OF_HIT} IS NULL) AS without_photo {hits}",
        owner.id(),
        asked.model,
        asked.before_run,
        asked.retries,
    )
    .one(conn)
    .await
}

pub async fn hits(
    conn: &mut Conn,
    owner: Owner,
    types: &[ReasoningType],
    asked: &Asked,
    after: i64,
    limit: usize,
) -> Result<Vec<Hit>> {
    let hits = counted_hits(owner);
    let is_unasked = is_unasked_hit(owner, types);
    sql!(
        "SELECT h.id, h.type, s.keywords, COALESCE(c.text, e.text) AS text, c.author_id, i.name AS image, {PHOTO_OF_HIT} AS digest
         {hits} AND {is_unasked} AND h.id > $5 ORDER BY h.id LIMIT $6",
        owner.id(),
        asked.model,
        asked.before_run,
        asked.retries,
        after,
        limit,
    )
    .all(conn)
    .await
}
