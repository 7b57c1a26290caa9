//! Finding the tiles of a study's gallery.
//!
//! No index serves every filter in every order. If some filter leaves few captions, those are sorted.
//! Otherwise every filter passes many, and a walk along the order's index soon has enough.

use itertools::Itertools;
use tacit_domain::collect::signals::Signal;
use tacit_domain::id::{AuthorId, CaptionId, ConditionId, ImageId, StudyId};
use tacit_domain::results::caption::UNLABELLED;
use tacit_domain::results::gallery::{Found, Order, Search, Tile};
use tacit_domain::search::folded;

use crate::db::{IdList, Param, Query, containing, from_row, params, sql};
use crate::images::tags::{has_tag, value_start};
use crate::versions::is_current;
use crate::{Conn, Result};

/// Fewer captions than this are sorted in a few hundredths of a second.
const FEW: usize = 10_000;

/// A search whose names have been looked up.
pub struct Wanted<'a> {
    pub study: StudyId,
    pub condition: Option<ConditionId>,
    pub author: Option<AuthorId>,
    pub search: &'a Search,
}

/// Gives every parameter a name and a type, so that each query can use any of them.
const PARAMETERS: &str = "WITH given AS (SELECT $1 AS study, $2 AS condition, $3 AS author, $4 AS text_pattern,
    $5 AS type, $6 AS keyword_pattern, $7 AS label, $8 AS min_words, $9 AS max_words, $10 AS signal_pattern,
    $11 AS tag, $12 AS tag_start, $13 AS tag_value, $14 AS row_limit, $15 AS ids, $16 AS outcome)";

const IN_CONDITIONS: &str =
    "IN (SELECT id FROM conditions WHERE study_id = $1 AND id = COALESCE($2, id))";
const HAS_SIGNAL: &str = "',' || s.signals || ',' LIKE $10 ESCAPE '!'";

impl Wanted<'_> {
    fn parameters(&self, limit: usize, ids: &[CaptionId]) -> Vec<Param> {
        let search = self.search;
        let in_list = |entry: &str| containing(&format!(",{entry},"));
        let tag = search.tag.as_ref();
        params![
            self.study,
            self.condition,
            self.author,
            containing(&folded(&search.text)),
            search.type_name,
            in_list(&search.keyword),
            search.label,
            search.min_words.unwrap_or(0),
            search.max_words.unwrap_or(usize::MAX),
            search.signal.map(|signal| in_list(signal.into())),
            tag.map(|tag| tag.name.clone()),
            tag.map(value_start),
            tag.map(|tag| tag.value.clone()),
            limit,
            IdList(ids),
            search.check,
        ]
    }

    fn filters_length(&self) -> bool {
        self.search.min_words.is_some() || self.search.max_words.is_some()
    }

    /// Returns for each filter a query that lists the captions which may pass it, the cheapest first.
    fn shortlists(&self, conn: &Conn) -> Vec<String> {
        let search = self.search;
        let captions = |filter: &str| format!("SELECT id FROM captions WHERE {filter}");
        let has_tag = has_tag(["$11", "$12", "$13"]);
        let in_set = "image_set_id IN (SELECT id FROM image_sets)";
        let hits =
            "SELECT h.caption_id AS id FROM hit_states t CROSS JOIN hits h WHERE h.id = t.hit_id";
        // Each sum matches no index, so that the table is read in the order in which it is stored.
        let all = [
            (self.author.is_some(), captions("author_id = $3")),
            (
                search.is_set_aside,
                captions(&format!(
                    "condition_id {IN_CONDITIONS} AND set_aside_reason IS NOT NULL"
                )),
            ),
            (
                search.check.is_some(),
                captions(&format!(
                    "condition_id {IN_CONDITIONS} AND check_outcome = $16"
                )),
            ),
            (true, captions(&format!("condition_id {IN_CONDITIONS}"))),
            (self.filters_length(), captions("words BETWEEN $8 AND $9")),
            (
                search.tag.is_some(),
                format!(
                    "SELECT c.id FROM image_tags CROSS JOIN captions c WHERE {in_set} AND {has_tag} AND c.image_id = image_tags.image_id"
                ),
            ),
            (
                !["", UNLABELLED].contains(&search.label.as_str()),
                format!(
                    "{hits} AND t.study_id = $1 AND t.verdict IS NOT NULL AND t.verdict = $7 AND $5 IN ('', h.type)"
                ),
            ),
            (
                search.label == UNLABELLED,
                format!("{hits} AND t.study_id + 0 = $1 AND t.verdict IS NULL"),
            ),
            (
                search.signal.is_some(),
                format!(
                    "SELECT c.id FROM submissions s CROSS JOIN captions c WHERE s.study_id = $1 AND s.signals <> '' AND {HAS_SIGNAL} AND c.submission_id = s.id"
                ),
            ),
            (
                !search.type_name.is_empty(),
                "SELECT caption_id AS id FROM hits WHERE type = $5 AND study_id + 0 = $1".into(),
            ),
            (
                !search.keyword.is_empty(),
                format!(
                    "{hits} AND t.keywords LIKE REPLACE($6, ',', '') ESCAPE '!' AND t.study_id + 0 = $1"
                ),
            ),
            (
                !search.text.is_empty(),
                format!(
                    "{} UNION ALL SELECT c.id FROM images i CROSS JOIN captions c WHERE {} AND c.image_id = i.id",
                    captions(&conn.may_hold("text", "$4")),
                    conn.may_hold("i.name", "$4")
                ),
            ),
        ];
        all.into_iter()
            .filter_map(|(applies, query)| applies.then_some(query))
            .collect()
    }

    /// Returns the filter for the captions `c`, with their submissions `s` and images `i`. No index
    /// can serve it, so the planner keeps to the order's.
    fn filter(&self, conn: &Conn) -> String {
        let search = self.search;
        let of_hit = [
            (!search.type_name.is_empty(), "AND h.type = $5"),
            (
                !search.keyword.is_empty(),
                "AND ',' || t.keywords || ',' LIKE $6 ESCAPE '!'",
            ),
            (
                !search.label.is_empty(),
                "AND COALESCE(t.verdict, 'unlabelled') = $7",
            ),
        ];
        let of_hit = of_hit
            .iter()
            .filter_map(|&(applies, filter)| applies.then_some(filter))
            .join(" ");
        let not = if search.is_set_aside { "" } else { "NOT" };
        let all = [
            (true, format!("c.condition_id + 0 {IN_CONDITIONS} AND {}", is_current("c"))),
            (true, format!("{not} COALESCE(c.set_aside_reason, '') <> '' AND (s.id IS NULL OR s.status = 'counted')")),
            (self.author.is_some(), "c.author_id + 0 = $3".into()),
            (search.check.is_some(), "COALESCE(c.check_outcome, '') = $16".into()),
            (self.filters_length(), "c.words + 0 BETWEEN $8 AND $9".into()),
            (search.signal.is_some(), format!("COALESCE({HAS_SIGNAL}, FALSE)")),
            (
                search.tag.is_some(),
                format!("EXISTS (SELECT 1 FROM image_tags WHERE image_id = c.image_id + 0 AND {})", has_tag(["$11", "$12", "$13"])),
            ),
            (
                search.filters_hits(),
                format!(
                    "EXISTS (SELECT 1 FROM hits h CROSS JOIN hit_states t
                        WHERE h.caption_id = c.id + 0 AND t.hit_id = h.id AND {} AND t.keywords <> '' {of_hit})",
                    is_current("t")
                ),
            ),
            (
                !search.text.is_empty(),
                format!("({} OR {})", conn.may_hold("c.text", "$4"), conn.may_hold("i.name", "$4")),
            ),
        ];
        all.into_iter()
            .filter_map(|(applies, filter)| applies.then_some(filter))
            .join(" AND ")
    }
}

/// A caption that passes every filter, but perhaps that of the text.
struct Candidate {
    id: CaptionId,
    image: ImageId,
    /// The caption and its image's name. They are empty unless a text is searched for.
    text: String,
    name: String,
}
from_row!(Candidate { id, image = "image_id", text, name });

/// Returns at least the first `count` tiles, if there are so many. The connection must be a snapshot.
pub async fn tiles(conn: &mut Conn, wanted: &Wanted<'_>, count: usize) -> Result<Found> {
    /// A first guess at how many captions a tile has.
    const CAPTIONS_EACH: usize = 10;
    let shortlist = shortlist(conn, wanted).await?;
    let text = folded(&wanted.search.text);
    let mut limit = if shortlist.is_some() {
        FEW
    } else {
        CAPTIONS_EACH * (count + 1)
    };
    loop {
        let mut found = candidates(conn, wanted, shortlist.as_deref(), limit).await?;
        let is_complete = found.len() < limit;
        found.retain(|caption| {
            folded(&caption.text).contains(&text) || folded(&caption.name).contains(&text)
        });
        let tile = |captions: &[Candidate]| Tile {
            image: captions[0].image,
            first_caption: captions[0].id,
            captions: captions.len(),
        };
        let mut tiles = found
            .chunk_by(|a, b| a.image == b.image)
            .map(tile)
            .collect_vec();
        if !is_complete {
            // The limit may have cut it short.
            tiles.pop();
        }
        if is_complete || tiles.len() >= count {
            return Ok(Found { tiles, is_complete });
        }
        limit *= 4;
    }
}

/// Lists a few captions that include all that match, if some filter leaves only a few.
async fn shortlist(conn: &mut Conn, wanted: &Wanted<'_>) -> Result<Option<Vec<CaptionId>>> {
    for query in wanted.shortlists(conn) {
        let query = Query::new(
            format!("{PARAMETERS} {query} LIMIT $14"),
            wanted.parameters(FEW, &[]),
        );
        let ids: Vec<CaptionId> = query.all_in_bulk(conn).await?;
        if ids.len() < FEW {
            return Ok(Some(ids));
        }
    }
    Ok(None)
}

async fn candidates(
    conn: &mut Conn,
    wanted: &Wanted<'_>,
    shortlist: Option<&[CaptionId]>,
    limit: usize,
) -> Result<Vec<Candidate>> {
    let mut filter = wanted.filter(conn);
    if shortlist.is_some() {
        filter = format!("c.id IN {} AND {filter}", conn.ids_in("$15"));
    }
    let (texts, images) = if wanted.search.text.is_empty() {
        ("'' AS text, '' AS name", "")
    } else {
        ("c.text, i.name", "LEFT JOIN images i ON i.id = c.image_id")
    };
    let order = match wanted.search.order {
        Order::Photo => "c.image_id, c.id",
        Order::Newest => "c.id DESC",
        Order::Longest => "c.words DESC, c.id DESC",
        Order::Shortest => "c.words, c.id",
        Order::Condition => "c.condition_id, c.submission_id, c.id",
        Order::Worker => "c.author_id, c.id",
    };
    let text = format!(
        "{PARAMETERS} SELECT c.id, c.image_id, {texts}
         FROM captions c LEFT JOIN submissions s ON s.id = c.submission_id {images}
         WHERE {filter} ORDER BY {order} LIMIT $14"
    );
    Query::new(
        text,
        wanted.parameters(limit, shortlist.unwrap_or_default()),
    )
    .all_in_bulk(conn)
    .await
}

/// Lists the signals that any of the study's counted submissions has.
pub async fn signals(conn: &mut Conn, study: StudyId) -> Result<Vec<Signal>> {
    let query = sql!(
        "SELECT DISTINCT signals FROM submissions WHERE study_id = $1 AND signals <> '' AND status = 'counted'",
        study
    );
    let lists: Vec<Vec<Signal>> = query.all(conn).await?;
    Ok(lists
        .into_iter()
        .flatten()
        .unique()
        .sorted_by_key(|signal| signal.label())
        .collect())
}
