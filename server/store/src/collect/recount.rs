//! The captions that a migration has listed, because their words and hits must be counted again.

use tacit_domain::id::{CaptionId, StudyId};
use tacit_domain::words::count_words;

use crate::db::{IdList, from_row, params, sql, with_rows};
use crate::{Conn, Result, Tx};

const LISTED: &str =
    "FROM captions_to_recount r CROSS JOIN captions c CROSS JOIN conditions k CROSS JOIN studies t
    WHERE c.id = r.caption_id AND k.id = c.condition_id AND t.id = k.study_id AND NOT t.is_deleted";

/// Returns a study that has listed captions, if one has.
pub async fn next_study(conn: &mut Conn) -> Result<Option<StudyId>> {
    sql!("SELECT t.id {LISTED} LIMIT 1").optional(conn).await
}

/// Takes up to `limit` of the study's captions off the list, and returns them.
pub async fn take_some(tx: &mut Tx, study: StudyId, limit: usize) -> Result<Vec<CaptionId>> {
    sql!(
        "DELETE FROM captions_to_recount WHERE caption_id IN (SELECT c.id {LISTED} AND t.id = $1 LIMIT $2)
         RETURNING caption_id",
        study,
        limit,
    )
    .all(tx)
    .await
}

/// Stores the number of words that each of these captions has by today's rule.
pub async fn store_words(tx: &mut Tx, captions: &[CaptionId]) -> Result<()> {
    struct Text {
        id: CaptionId,
        text: String,
    }
    from_row!(Text { id, text });

    let listed = tx.ids_in("$1");
    let locking = tx.locking();
    let texts: Vec<Text> = sql!(
        "SELECT id, text FROM captions WHERE id IN {listed} {locking}",
        IdList(captions)
    )
    .all(tx)
    .await?;
    let rows = texts
        .iter()
        .map(|caption| params![caption.id, count_words(&caption.text)]);
    with_rows(
        tx,
        "UPDATE captions SET words = column2 FROM (",
        ") AS v WHERE id = column1",
        rows.collect(),
    )
    .await
}
