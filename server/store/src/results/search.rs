//! Searching a study's captions.

use tacit_domain::id::CaptionId;
use tacit_domain::results::caption::Search;
use tacit_domain::search::folded;

use super::finished::Selection;
use crate::db::{from_row, sql};
use crate::versions::is_current;
use crate::{Conn, Result};

/// A caption that may hold the text that is searched for.
struct Candidate {
    id: CaptionId,
    text: String,
    name: String,
}
from_row!(Candidate { id, text, name });

/// Returns the first `limit` captions that match a search.
///
/// The two databases do not fold letter case alike, and neither folds accents. So they compare only
/// ASCII, and pass every other caption on to be compared here.
pub async fn captions(
    conn: &mut Conn,
    of: Selection,
    search: &Search,
    limit: usize,
) -> Result<Vec<CaptionId>> {
    let wanted = folded(&search.text);
    let holds_it = |text: &str| wanted.is_empty() || folded(text).contains(&wanted);
    let mut found = Vec::new();
    let mut after = CaptionId(0);
    while found.len() < limit {
        let page = candidates(conn, of, search, after, limit).await?;
        let matching = page
            .iter()
            .filter(|caption| holds_it(&caption.text) || holds_it(&caption.name));
        found.extend(matching.map(|caption| caption.id));
        match page.last() {
            Some(last) if page.len() == limit => after = last.id,
            _ => break,
        }
    }
    found.truncate(limit);
    Ok(found)
}

async fn candidates(
    conn: &mut Conn,
    of: Selection,
    search: &Search,
    after: CaptionId,
    limit: usize,
) -> Result<Vec<Candidate>> {
    let may_hold_it = |column: &str| {
        format!(
            "{column} {} $3 ESCAPE '!' OR {}",
            conn.like_in_any_case(),
            conn.is_outside_ascii(column)
        )
    };
    let has_text = if_given(
        &search.text,
        &format!(
            "({} OR c.image_id IN (SELECT id FROM images WHERE {}))",
            may_hold_it("c.text"),
            may_hold_it("name")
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
        "SELECT c.id, c.text, i.name FROM captions c {joins} AND {has_text} AND {has_hit} AND c.id > $8
         ORDER BY c.id LIMIT $7",
        of.study,
        of.condition,
        containing(&folded(&search.text)),
        search.type_name,
        containing(&format!(",{},", search.keyword)),
        search.label,
        limit,
        after,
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
