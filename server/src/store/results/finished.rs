//! Workers' captions and imported ones together, for exports and searches.

use std::time::Duration;

use tacit_domain::Timestamp;
use tacit_domain::author::Author;
use tacit_domain::collect::submission::Status;
use tacit_domain::id::{CaptionId, ConditionId, HitId, ImageId, LabelId, StudyId, SubmissionId};
use tacit_domain::images::Image;
use tacit_domain::results::caption::{PastLabel, Search};
use tacit_domain::review::history::History;
use tacit_domain::review::label::Verdict;
use tacit_domain::study::InstructionPreset;

use crate::store::db::{IdList, from_row, sql};
use crate::store::review::labels;
use crate::store::versions::{self, is_current};
use crate::store::{Conn, Result};

/// Says whose captions to take. Imported ones are always among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whose {
    Counted,
    /// This also takes drafts, and work that was returned or rejected.
    All,
}

impl Whose {
    /// Returns the filter for captions `c` with their submissions `s`, if they have any.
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

impl Selection {
    /// Returns the joins and filters that follow `captions c`. `$1` is the study, and `$2` the
    /// condition if there is one.
    fn joins(self) -> String {
        // `CROSS JOIN` makes SQLite walk what comes first in its order, and not sort for each page.
        format!(
            "CROSS JOIN conditions k CROSS JOIN images i CROSS JOIN authors a
             LEFT JOIN submissions s ON s.id = c.submission_id
             WHERE k.id = c.condition_id AND i.id = c.image_id AND a.id = c.author_id
               AND k.study_id = $1 AND k.id = COALESCE($2, k.id) AND {} AND {}",
            is_current("c"),
            self.whose.sql(),
        )
    }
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
    /// This and the next three are absent if the caption was imported.
    pub submission: Option<SubmissionId>,
    pub status: Option<Status>,
    pub position: Option<usize>,
    pub active: Option<Duration>,
    pub submitted_at: Option<Timestamp>,
}
from_row!(CaptionRow {
    id = "caption", condition, preset, image_id, image, text, words, author,
    submission = "submission_id", status, position, active = "active_seconds", submitted_at,
});

const COLUMNS: &str =
    "c.id AS caption, k.name AS condition, k.preset, c.image_id, i.name, i.digest,
    i.width, i.height, i.original_width, i.original_height, i.licence, i.source, c.text, c.words,
    c.author_id, a.kind AS author_kind, a.number AS author_number, c.submission_id, s.status,
    c.position, c.active_seconds, COALESCE(s.finished_at, c.imported_at) AS submitted_at";

/// Returns the next `limit` captions whose ids are above `after`.
pub async fn captions(
    conn: &mut Conn,
    of: Selection,
    after: CaptionId,
    limit: usize,
) -> Result<Vec<CaptionRow>> {
    let joins = of.joins();
    sql!(
        "SELECT {COLUMNS} FROM captions c {joins} AND c.id > $3 ORDER BY c.id LIMIT $4",
        of.study,
        of.condition,
        after,
        limit
    )
    .all_in_bulk(conn)
    .await
}

/// Returns those of these captions that the study has, in the order of their ids.
pub async fn by_ids(conn: &mut Conn, study: StudyId, ids: &[CaptionId]) -> Result<Vec<CaptionRow>> {
    let of = Selection {
        study,
        whose: Whose::All,
        condition: None,
    };
    let joins = of.joins();
    let listed = conn.ids_in("$3");
    sql!(
        "SELECT {COLUMNS} FROM captions c {joins} AND c.id IN {listed} ORDER BY c.id",
        of.study,
        of.condition,
        IdList(ids)
    )
    .all_in_bulk(conn)
    .await
}

/// Returns the first `limit` captions of one image.
pub async fn of_image(
    conn: &mut Conn,
    of: Selection,
    image: ImageId,
    limit: usize,
) -> Result<Vec<CaptionRow>> {
    let joins = of.joins();
    sql!(
        "SELECT {COLUMNS} FROM captions c {joins} AND c.image_id = $3 ORDER BY c.id LIMIT $4",
        of.study,
        of.condition,
        image,
        limit
    )
    .all(conn)
    .await
}

/// A hit as readers see it now.
pub struct CurrentHit {
    pub id: HitId,
    pub type_name: String,
    pub keywords: Vec<String>,
    pub verdict: Option<Verdict>,
}
from_row!(CurrentHit { id, type_name = "type", keywords, verdict });

pub struct HitRow {
    pub place: i64,
    pub hit: CurrentHit,
    pub caption: CaptionRow,
}
from_row!(HitRow {
    place,
    hit,
    caption
});

/// Returns the next `limit` hits in the order of review, after the one with this place and id.
pub async fn hits(
    conn: &mut Conn,
    of: Selection,
    after: (i64, HitId),
    limit: usize,
) -> Result<Vec<HitRow>> {
    let joins = of.joins();
    let is_current = is_current("t");
    sql!(
        "SELECT h.id, h.type, h.place, t.keywords, t.verdict, {COLUMNS}
         FROM hits h CROSS JOIN hit_states t CROSS JOIN captions c {joins}
           AND t.hit_id = h.id AND {is_current} AND c.id = h.caption_id AND h.study_id = $1
           AND (h.place, h.id) > ($3, $4) ORDER BY h.place, h.id LIMIT $5",
        of.study,
        of.condition,
        after.0,
        after.1,
        limit,
    )
    .all_in_bulk(conn)
    .await
}

/// A label with its id, and whether it holds.
pub struct ExportedLabel {
    pub id: LabelId,
    pub past: PastLabel,
}

pub struct LabelRow {
    pub stored: ExportedLabel,
    pub type_name: String,
    pub caption: CaptionRow,
}

struct LabelOfCaption {
    id: LabelId,
    hit: HitId,
    type_name: String,
    /// This is absent if the lexicon no longer finds the hit.
    keywords: Option<Vec<String>>,
    caption: CaptionRow,
}
from_row!(LabelOfCaption { id, hit = "hit_id", type_name = "type", keywords, caption });

/// Returns some more labels whose ids are above `after`, or none at the end. It takes those that
/// hold, and `with_past` the others too. The connection must be a snapshot.
pub async fn labels(
    conn: &mut Conn,
    of: Selection,
    with_past: bool,
    mut after: LabelId,
    limit: usize,
) -> Result<Vec<LabelRow>> {
    let joins = of.joins();
    let is_current = is_current("t");
    let version = versions::of_study(conn, of.study).await?.numbers().current;
    let mut rows = Vec::new();
    while rows.is_empty() {
        let query = sql!(
            "SELECT l.id, l.hit_id, h.type, {COLUMNS},
                 (SELECT keywords FROM hit_states t WHERE hit_id = h.id AND {is_current}) AS keywords
             FROM labels l CROSS JOIN hits h CROSS JOIN captions c {joins}
               AND h.id = l.hit_id AND c.id = h.caption_id AND l.id > $3 ORDER BY l.id LIMIT $4",
            of.study, of.condition, after, limit,
        );
        let page: Vec<LabelOfCaption> = query.all(conn).await?;
        let Some(last) = page.last() else { break };
        after = last.id;
        let hits: Vec<_> = page.iter().map(|row| row.hit).collect();
        let labels = labels::of_hits(conn, &hits).await?;
        for row in page {
            let history = History::new(labels.of(row.hit), version);
            let stored = history.all().iter().find(|stored| stored.id == row.id);
            let past =
                stored.map(|stored| PastLabel::new(stored, &history, row.keywords.as_deref()));
            if let Some(past) = past.filter(|past| past.holds || with_past) {
                rows.push(LabelRow {
                    stored: ExportedLabel { id: row.id, past },
                    type_name: row.type_name,
                    caption: row.caption,
                });
            }
        }
    }
    Ok(rows)
}

/// Returns the first `limit` captions that match a search.
pub async fn search(
    conn: &mut Conn,
    of: Selection,
    search: &Search,
    limit: usize,
) -> Result<Vec<CaptionId>> {
    let like = conn.like_in_any_case();
    let has_text = if_given(
        &search.text,
        &format!(
            "(c.text {like} $3 ESCAPE '!'
              OR c.image_id IN (SELECT id FROM images WHERE name {like} $3 ESCAPE '!'))"
        ),
    );
    let has_type = if_given(&search.type_name, "h.type = $4");
    let has_keyword = if_given(
        &search.keyword,
        "',' || t.keywords || ',' LIKE $5 ESCAPE '!'",
    );
    let has_label = if_given(&search.label, "COALESCE(t.verdict, 'unlabelled') = $6");
    let is_current = is_current("t");
    // The sum matches no index, so the hits are read in the order in which they are stored.
    let has_hit = if_given(
        &[search.type_name.as_str(), &search.keyword, &search.label].concat(),
        &format!(
            "c.id IN (SELECT h.caption_id FROM hit_states t CROSS JOIN hits h
                 WHERE h.id = t.hit_id AND t.study_id + 0 = $1 AND {is_current} AND t.keywords <> ''
                   AND {has_type} AND {has_keyword} AND {has_label})"
        ),
    );
    let joins = of.joins();
    sql!(
        "SELECT c.id FROM captions c {joins} AND {has_text} AND {has_hit} ORDER BY c.id LIMIT $7",
        of.study,
        of.condition,
        containing(&search.text),
        search.type_name,
        containing(&format!(",{},", search.keyword)),
        search.label,
        limit,
    )
    .all_in_bulk(conn)
    .await
}

/// Returns the filter if the search gives a value for it, and otherwise one that takes every row.
fn if_given(value: &str, filter: &str) -> String {
    if value.is_empty() { "TRUE" } else { filter }.to_owned()
}

/// Returns the `LIKE` pattern for whatever contains this text. Its escape character is `!`.
fn containing(text: &str) -> String {
    let escaped = text
        .replace('!', "!!")
        .replace('%', "!%")
        .replace('_', "!_");
    format!("%{escaped}%")
}
