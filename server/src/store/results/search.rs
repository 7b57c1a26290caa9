//! Searching a study's captions.

use tacit_domain::id::CaptionId;
use tacit_domain::results::caption::Search;

use super::finished::Selection;
use crate::store::db::sql;
use crate::store::versions::is_current;
use crate::store::{Conn, Result};

/// Returns the first `limit` captions that match a search.
pub async fn captions(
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
