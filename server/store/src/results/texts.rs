//! The texts of the captions that a condition's results rest on.

use tacit_domain::id::StudyId;
use tacit_domain::results::ConditionCounts;
use tacit_domain::results::texts::TextCaption;

use super::by_photo::is_in_results;
use crate::db::{from_row, sql};
use crate::review::caption_counts::Included;
use crate::{Conn, Result};

from_row!(TextCaption {
    photo,
    author,
    text
});

/// Returns the condition's oldest captions as they were written, up to `limit`.
pub async fn of_condition(
    conn: &mut Conn,
    study: StudyId,
    condition: &ConditionCounts,
    included: Included,
    limit: usize,
) -> Result<Vec<TextCaption>> {
    // A walk along the ids soon has the first few of very many, which the condition's index would have to sort.
    let column = if condition.words.count() / 4 > limit {
        "c.condition_id + 0"
    } else {
        "c.condition_id"
    };
    let is_in_results = is_in_results();
    sql!(
        "SELECT i.name AS photo, c.author_id, a.kind AS author_kind, a.number AS author_number, c.text
         FROM captions c CROSS JOIN images i CROSS JOIN authors a LEFT JOIN submissions s ON s.id = c.submission_id
         WHERE {column} = $2 AND i.id = c.image_id AND a.id = c.author_id AND {is_in_results} ORDER BY c.id LIMIT $3",
        study,
        condition.id,
        limit,
        included.everyone,
        included.without_flagged,
    )
    .all_in_bulk(conn)
    .await
}
