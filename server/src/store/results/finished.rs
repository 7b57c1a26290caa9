//! Workers' captions and imported ones together, for exports, searches and finding hits.

use std::time::Duration;

use tacit_domain::Timestamp;
use tacit_domain::collect::submission::Status;
use tacit_domain::id::{CaptionId, ConditionId, HitId, ImageId, LabelId, StudyId};
use tacit_domain::images::Image;
use tacit_domain::results::caption::{Author, Search};
use tacit_domain::study::InstructionPreset;

use crate::store::db::{Row, sql};
use crate::store::review::hits::{self, Hit};
use crate::store::review::labels;
use crate::store::{Conn, Result, images};

/// Whose captions to take. Imported ones are always among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whose {
    Counted,
    /// Also drafts, and work that was returned or rejected.
    All,
}

impl Whose {
    /// For captions `c` with their submissions `s`, if they have any.
    fn sql(self) -> &'static str {
        match self {
            Self::Counted => "(s.id IS NULL OR s.status = 'counted' AND NOT c.is_gap)",
            Self::All => {
                "(s.id IS NULL OR s.batch_id IS NOT NULL AND NOT c.is_gap AND c.text <> '')"
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub study: StudyId,
    pub whose: Whose,
    pub condition: Option<ConditionId>,
}

pub struct CaptionRow {
    pub id: CaptionId,
    pub condition: String,
    pub preset: Option<InstructionPreset>,
    pub image_id: ImageId,
    pub image: Image,
    pub text: String,
    pub words: usize,
    pub author: Author,
    /// Absent, as the next two are, if it was imported.
    pub status: Option<Status>,
    pub position: Option<usize>,
    pub active: Option<Duration>,
    pub submitted_at: Option<Timestamp>,
}

const COLUMNS: &str =
    "c.id AS caption, k.name AS condition, k.preset, c.image_id, i.name, i.digest,
    i.width, i.height, i.original_width, i.original_height,
    i.licence, i.source, c.text, c.words, c.submission_id, c.imported_by, s.status,
    c.position, c.active_seconds, COALESCE(s.finished_at, c.imported_at) AS submitted_at";

/// Follows captions `c`. `CROSS JOIN` makes SQLite walk what comes first in its order, and not sort
/// everything for each page. `$1` is the study and `$2` the condition, if there is one.
const JOINED: &str = "CROSS JOIN conditions k CROSS JOIN images i
    LEFT JOIN submissions s ON s.id = c.submission_id
    WHERE k.id = c.condition_id AND i.id = c.image_id AND k.study_id = $1 AND k.id = COALESCE($2, k.id)";

fn author(row: &Row) -> Result<Author> {
    let (worker, imported) = (
        row.get::<Option<_>>("submission_id")?,
        row.get::<Option<_>>("imported_by")?,
    );
    Ok(worker
        .map(Author::Worker)
        .or(imported.map(Author::Imported))
        .unwrap_or(Author::Unnamed))
}

fn caption(row: &Row) -> Result<CaptionRow> {
    Ok(CaptionRow {
        id: row.get("caption")?,
        condition: row.get("condition")?,
        preset: row.get("preset")?,
        image_id: row.get("image_id")?,
        image: images::image(row)?,
        text: row.get("text")?,
        words: row.get("words")?,
        author: author(row)?,
        status: row.get("status")?,
        position: row.get("position")?,
        active: row.get("active_seconds")?,
        submitted_at: row.get("submitted_at")?,
    })
}

/// The next `limit` captions after `after`.
pub async fn captions(
    conn: &mut Conn,
    of: Selection,
    after: CaptionId,
    limit: usize,
) -> Result<Vec<CaptionRow>> {
    let whose = of.whose.sql();
    sql!("SELECT {COLUMNS} FROM captions c {JOINED} AND {whose} AND c.id > $3 ORDER BY c.id LIMIT $4", of.study, of.condition, after, limit)
        .all(conn, caption)
        .await
}

pub async fn by_id(conn: &mut Conn, study: StudyId, id: CaptionId) -> Result<Option<CaptionRow>> {
    sql!(
        "SELECT {COLUMNS} FROM captions c {JOINED} AND c.id = $3",
        study,
        None::<ConditionId>,
        id
    )
    .optional(conn, caption)
    .await
}

pub struct HitRow {
    pub place: i64,
    pub hit: Hit,
    pub caption: CaptionRow,
}

/// The next `limit` hits in the order of review, after the one with this place and id.
pub async fn hits(
    conn: &mut Conn,
    of: Selection,
    after: (i64, HitId),
    limit: usize,
) -> Result<Vec<HitRow>> {
    let whose = of.whose.sql();
    sql!(
        "SELECT h.*, {COLUMNS} FROM hits h CROSS JOIN captions c {JOINED} AND {whose}
         AND c.id = h.caption_id AND h.study_id = $1 AND NOT h.is_retired
         AND (h.place, h.id) > ($3, $4) ORDER BY h.place, h.id LIMIT $5",
        of.study,
        of.condition,
        after.0,
        after.1,
        limit,
    )
    .all(conn, |row| {
        Ok(HitRow {
            place: row.get("place")?,
            hit: hits::hit(row)?,
            caption: caption(row)?,
        })
    })
    .await
}

pub struct LabelRow {
    pub stored: labels::Stored,
    pub type_name: String,
    pub caption: CaptionRow,
}

/// The next `limit` labels after the one with the id `after`: those that hold, or also the `past`.
pub async fn labels(
    conn: &mut Conn,
    of: Selection,
    past: bool,
    after: LabelId,
    limit: usize,
) -> Result<Vec<LabelRow>> {
    let whose = of.whose.sql();
    sql!(
        "SELECT l.*, h.type, {COLUMNS} FROM labels l CROSS JOIN hits h CROSS JOIN captions c {JOINED}
         AND {whose} AND h.id = l.hit_id AND c.id = h.caption_id AND (l.holds OR $3)
         AND l.id > $4 ORDER BY l.id LIMIT $5",
        of.study, of.condition, past, after, limit,
    )
    .all(conn, |row| Ok(LabelRow { stored: labels::stored(row)?, type_name: row.get("type")?, caption: caption(row)? }))
    .await
}

pub async fn of_image(
    conn: &mut Conn,
    of: Selection,
    image: ImageId,
    limit: usize,
) -> Result<Vec<CaptionRow>> {
    let whose = of.whose.sql();
    sql!("SELECT {COLUMNS} FROM captions c {JOINED} AND {whose} AND c.image_id = $3 ORDER BY c.id LIMIT $4", of.study, of.condition, image, limit)
        .all(conn, caption)
        .await
}

/// The first `limit` that match.
pub async fn search(
    conn: &mut Conn,
    of: Selection,
    search: &Search,
    limit: usize,
) -> Result<Vec<CaptionId>> {
    let containing = |text: &str| {
        format!(
            "%{}%",
            text.replace('!', "!!")
                .replace('%', "!%")
                .replace('_', "!_")
        )
    };
    let like = conn.like_in_any_case();
    let has_text = format!(
        "(c.text {like} $3 ESCAPE '!' OR c.image_id IN (SELECT id FROM images WHERE name {like} $3 ESCAPE '!'))"
    );
    let filters = [
        (&search.text, has_text.as_str()),
        (&search.type_name, "h.type = $4"),
        (
            &search.keyword,
            "',' || h.keywords || ',' LIKE $5 ESCAPE '!'",
        ),
        (&search.label, "COALESCE(h.verdict, 'unlabelled') = $6"),
    ];
    let has_hit = filters[1..].iter().any(|(value, _)| !value.is_empty());
    let [text, kind, keyword, label] =
        filters.map(|(value, sql)| if value.is_empty() { "TRUE" } else { sql });
    // The sum and the comparison match no index, so the hits are read in the order in which they are stored.
    let hit = format!(
        "c.id IN (SELECT caption_id FROM hits h WHERE h.study_id + 0 = $1 AND h.is_retired = FALSE
           AND h.keywords <> '' AND {kind} AND {keyword} AND {label})"
    );
    let (hit, whose) = (if has_hit { &hit } else { "TRUE" }, of.whose.sql());
    sql!(
        "SELECT c.id FROM captions c {JOINED} AND {whose} AND {text} AND {hit} ORDER BY c.id LIMIT $7",
        of.study, of.condition, containing(&search.text), search.type_name, containing(&format!(",{},", search.keyword)), search.label, limit,
    )
    .all(conn, Row::first)
    .await
}
