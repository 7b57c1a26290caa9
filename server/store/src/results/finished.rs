//! Workers' captions and imported ones together, and their hits.

use std::time::Duration;

use itertools::Itertools;
use tacit_domain::Timestamp;
use tacit_domain::author::Author;
use tacit_domain::checks::check::{CheckOutcome, CheckVerdict};
use tacit_domain::collect::activity::Inserted;
use tacit_domain::collect::submission::Status;
use tacit_domain::id::{CaptionId, ConditionId, HitId, ImageId, StudyId, SubmissionId};
use tacit_domain::review::label::Verdict;
use tacit_domain::speech::recording::Spoken;
use tacit_domain::study::InstructionPreset;
use tacit_domain::type_name::TypeName;
use tacit_domain::words::count_words;

use crate::db::{IdList, from_row, sql};
use crate::pages::Paged;
use crate::review::hits::section_of;
use crate::versions::is_current;
use crate::{Conn, Result};

/// Says whose captions to take. Imported ones are always among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whose {
    Counted,
    /// This also takes drafts, captions that were set aside, and work that was returned or rejected.
    All,
}

impl Whose {
    /// Returns the filter for captions `c` with their submissions `s`, if they have any.
    fn sql(self) -> &'static str {
        match self {
            Self::Counted => {
                "(s.id IS NULL OR s.status = 'counted' AND c.set_aside_reason IS NULL)"
            }
            Self::All => "TRUE",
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
    pub(super) fn joins(self) -> String {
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
    pub image_name: String,
    pub text: String,
    pub words: usize,
    pub author: Author,
    /// This and the next three are absent if the caption was imported.
    pub submission: Option<SubmissionId>,
    pub status: Option<Status>,
    pub position: Option<usize>,
    pub active: Option<Duration>,
    pub submitted_at: Option<Timestamp>,
    pub is_set_aside: bool,
    /// This model wrote it.
    pub model: Option<String>,
    pub breaks_length_rule: bool,
    /// This decides whether it is reviewed for a type of which it has no keyword.
    pub sample_seed: CaptionId,
    /// In percent of the text as written. Absent unless a script has watched its box.
    pub inserted_percent: Option<Inserted>,
    pub check: Option<CheckOutcome>,
    /// The edit that stands in its place, if its checks come to one.
    pub edit: Option<String>,
    /// The verdict of the model that checked it last, and that model's name.
    pub model_check: Option<CheckVerdict>,
    pub checking_model: Option<String>,
    pub spoken: Option<Spoken>,
}

impl CaptionRow {
    /// Returns its text after its checks, if they have found it right or have edited it.
    pub fn final_text(&self) -> Option<&str> {
        let text = self.edit.as_deref().unwrap_or(&self.text);
        self.check
            .is_some_and(CheckOutcome::has_final_text)
            .then_some(text)
    }

    /// Puts any edit in place of the text as written.
    pub fn take_final_text(&mut self) {
        if let Some(edit) = &self.edit {
            self.words = count_words(edit);
            self.text.clone_from(edit);
        }
    }
}

from_row!(Option<Inserted> if "pasted");
from_row!(CaptionRow {
    id = "caption", condition, preset, image_id, image_name, text, words, author,
    submission = "submission_id", status, position, active = "active_seconds", submitted_at,
    is_set_aside,
    model,
    breaks_length_rule,
    sample_seed,
    inserted_percent,
    check = "check_outcome",
    edit,
    model_check,
    checking_model,
    spoken,
});

pub(super) const COLUMNS: &str =
    "c.id AS caption, k.name AS condition, k.preset, c.image_id, i.name AS image_name, c.text, c.words,
    c.author_id, a.kind AS author_kind, a.number AS author_number, c.submission_id, s.status,
    c.position, c.active_seconds, COALESCE(s.finished_at, c.imported_at) AS submitted_at,
    c.set_aside_reason IS NOT NULL AS is_set_aside, a.model, c.breaks_length_rule,
    COALESCE(c.sample_seed, c.id) AS sample_seed,
    CASE WHEN s.pasted_percent IS NOT NULL THEN c.pasted_percent END AS pasted, c.untyped_percent AS untyped, c.check_outcome,
    CASE WHEN c.final_check_id IS NOT NULL THEN (SELECT text FROM checks WHERE id = c.final_check_id) END AS edit,
    c.model_check, c.checking_model,
    c.spoken_seconds, c.transcript, c.transcript_use";

impl Paged for CaptionRow {
    type Filter = Selection;
    type Key = CaptionId;

    const BEFORE_FIRST: CaptionId = CaptionId(0);

    fn key(&self) -> CaptionId {
        self.id
    }

    async fn read(
        conn: &mut Conn,
        of: Selection,
        after: CaptionId,
        limit: usize,
    ) -> Result<Vec<Self>> {
        let joins = of.joins();
        let query = sql!(
            "SELECT {COLUMNS} FROM captions c {joins} AND c.id > $3 ORDER BY c.id LIMIT $4",
            of.study,
            of.condition,
            after,
            limit
        );
        let mut rows: Vec<Self> = query.all_in_bulk(conn).await?;
        if of.whose == Whose::All {
            // The bound keeps a page from reading every later item in search of a draft.
            let last = rows.get(limit - 1).map_or(CaptionId(i64::MAX), Self::key);
            rows.extend(drafts(conn, of, after, last, limit).await?);
            rows.sort_by_key(Self::key);
            rows.truncate(limit);
        }
        Ok(rows)
    }
}

/// Returns the first `limit` drafts of unfinished submissions whose ids are above `after`, up to
/// `last`, as the captions that they would become. The study's task must be to caption.
async fn drafts(
    conn: &mut Conn,
    of: Selection,
    after: CaptionId,
    last: CaptionId,
    limit: usize,
) -> Result<Vec<CaptionRow>> {
    let query = sql!(
        "SELECT t.id AS caption, k.name AS condition, k.preset, i.id AS image_id, i.name AS image_name, t.text, CAST(0 AS BIGINT) AS words,
             s.author_id, a.kind AS author_kind, a.number AS author_number, t.submission_id, s.status,
             t.position, CAST(NULL AS BIGINT) AS active_seconds, s.finished_at AS submitted_at,
             FALSE AS is_set_aside, a.model, FALSE AS breaks_length_rule, t.id AS sample_seed,
             CAST(NULL AS BIGINT) AS pasted, t.untyped, CAST(NULL AS TEXT) AS check_outcome, CAST(NULL AS TEXT) AS edit,
             CAST(NULL AS TEXT) AS model_check, CAST(NULL AS TEXT) AS checking_model,
            CAST(NULL AS BIGINT) AS spoken_seconds, CAST(NULL AS TEXT) AS transcript, CAST(NULL AS TEXT) AS transcript_use
         FROM items t CROSS JOIN submissions s CROSS JOIN conditions k CROSS JOIN images i CROSS JOIN authors a
         WHERE t.id > $3 AND t.id <= $4 AND t.text <> '' AND s.id = t.submission_id AND s.finished_at IS NULL
           AND k.id = s.condition_id AND i.id = t.shown AND a.id = s.author_id
           AND s.study_id = $1 AND k.id = COALESCE($2, k.id)
         ORDER BY t.id LIMIT $5",
        of.study,
        of.condition,
        after,
        last,
        limit
    );
    let mut rows: Vec<CaptionRow> = query.all_in_bulk(conn).await?;
    for row in &mut rows {
        row.words = count_words(&row.text);
    }
    Ok(rows)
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

/// Returns the first `limit` captions of one image that count, or would if they were not set aside.
pub async fn of_image(
    conn: &mut Conn,
    study: StudyId,
    image: ImageId,
    limit: usize,
) -> Result<Vec<CaptionRow>> {
    let of = Selection {
        study,
        whose: Whose::All,
        condition: None,
    };
    let joins = of.joins();
    sql!(
        "SELECT {COLUMNS} FROM captions c {joins} AND c.image_id = $3 AND (s.id IS NULL OR s.status = 'counted')
         ORDER BY c.id LIMIT $4",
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
    pub type_name: TypeName,
    pub keywords: Vec<String>,
    pub verdict: Option<Verdict>,
}
from_row!(CurrentHit { id, type_name = "type", keywords, verdict });

/// Returns the hits of these captions, without those that were only sampled for having no keyword.
async fn keyword_hits(
    conn: &mut Conn,
    study: StudyId,
    captions: &[CaptionId],
) -> Result<Vec<HitOfCaption>> {
    let is_current = is_current("t");
    let listed = conn.ids_in("$2");
    sql!(
        "SELECT h.caption_id, h.id, h.type, t.keywords, t.verdict FROM hits h CROSS JOIN hit_states t
         WHERE h.caption_id IN {listed} AND t.hit_id = h.id AND {is_current} AND t.keywords <> ''",
        study,
        IdList(captions)
    ).all_in_bulk(conn).await
}

struct HitOfCaption {
    caption: CaptionId,
    hit: CurrentHit,
}
from_row!(HitOfCaption { caption = "caption_id", hit });

pub struct CaptionWithHits {
    pub caption: CaptionRow,
    /// Its keyword hits. There are none unless they were wanted.
    pub hits: Vec<CurrentHit>,
}

#[derive(Clone, Copy)]
pub struct HitsWanted {
    pub selection: Selection,
    pub with_hits: bool,
}

impl Paged for CaptionWithHits {
    type Filter = HitsWanted;
    type Key = CaptionId;

    const BEFORE_FIRST: CaptionId = CaptionRow::BEFORE_FIRST;

    fn key(&self) -> CaptionId {
        self.caption.id
    }

    async fn read(
        conn: &mut Conn,
        wanted: HitsWanted,
        after: CaptionId,
        limit: usize,
    ) -> Result<Vec<Self>> {
        let page = CaptionRow::read(conn, wanted.selection, after, limit).await?;
        let mut found = Vec::new();
        if wanted.with_hits {
            let ids = page.iter().map(|row| row.id).collect_vec();
            found = keyword_hits(conn, wanted.selection.study, &ids).await?;
        }
        let pairs = found.into_iter().map(|found| (found.caption, found.hit));
        let mut hits = pairs.into_group_map();
        let with_hits = |caption: CaptionRow| Self {
            hits: hits.remove(&caption.id).unwrap_or_default(),
            caption,
        };
        Ok(page.into_iter().map(with_hits).collect())
    }
}

pub struct HitRow {
    pub place: i64,
    pub draw: usize,
    pub hit: CurrentHit,
    pub caption: CaptionRow,
}
from_row!(HitRow {
    place,
    draw,
    hit,
    caption
});

/// Hits are read in the order of review.
#[derive(Clone, Copy)]
pub struct QueuePosition {
    place: i64,
    hit: HitId,
}

impl Paged for HitRow {
    type Filter = Selection;
    type Key = QueuePosition;

    const BEFORE_FIRST: QueuePosition = QueuePosition {
        place: 0,
        hit: HitId(0),
    };

    fn key(&self) -> QueuePosition {
        QueuePosition {
            place: self.place,
            hit: self.hit.id,
        }
    }

    async fn read(
        conn: &mut Conn,
        of: Selection,
        after: QueuePosition,
        limit: usize,
    ) -> Result<Vec<Self>> {
        let joins = of.joins();
        let is_current = is_current("t");
        let [section, first] = ["h.place", "$3"].map(section_of);
        sql!(
            "SELECT h.id, h.type, h.place, h.draw, t.keywords, t.verdict, {COLUMNS}
         FROM hits h CROSS JOIN hit_states t CROSS JOIN captions c {joins}
           AND t.hit_id = h.id AND {is_current} AND c.id = h.caption_id AND h.study_id = $1
           AND {section} >= {first} AND (h.place, h.id) > ($3, $4) ORDER BY {section}, h.place, h.id LIMIT $5",
            of.study,
            of.condition,
            after.place,
            after.hit,
            limit,
        )
        .all_in_bulk(conn)
        .await
    }
}
