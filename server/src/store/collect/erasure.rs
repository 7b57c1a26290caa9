//! Removing what identifies participants, and what they wrote.

use tacit_domain::collect::submission::Status;
use tacit_domain::id::{StudyId, SubmissionId};
use tacit_domain::prolific::without_ids;

use super::batches;
use crate::store::db::{Row, params, sql, with_rows};
use crate::store::review::summaries;
use crate::store::{Result, Tx};

/// Leaves the ids, the terms, the consent and the times. Hits and labels go with the captions.
pub async fn erase(tx: &mut Tx, id: SubmissionId) -> Result<()> {
    // First, because it takes the lock that a save holds while it writes captions.
    batches::set_status(tx, id, Status::Erased).await?;
    sql!(
        "UPDATE submissions SET device = NULL, timeline = '[]', signals = '',
           pasted_percent = NULL, captions = 0, reported_photos = 0, awaits_acceptance = FALSE,
           exclusion_reason = NULL, comment = NULL
         WHERE id = $1",
        id,
    )
    .change_one(tx)
    .await?;
    summaries::delete_submission(tx, id).await?;
    sql!("DELETE FROM captions WHERE submission_id = $1", id)
        .run(tx)
        .await
        .map(drop)
}

/// The text that people type: each table and column, and which of its rows belong to the study `$1`.
/// Workers often sign what they write with their id, and researchers quote ids in their notes.
const TYPED_TEXT: [(&str, &str, &str); 7] = [
    (
        "captions",
        "text",
        "condition_id IN (SELECT id FROM conditions WHERE study_id = $1)",
    ),
    (
        "earlier_texts",
        "text",
        "caption_id IN (SELECT c.id FROM captions c JOIN conditions k ON k.id = c.condition_id WHERE k.study_id = $1)",
    ),
    ("submissions", "comment", "study_id = $1"),
    ("submissions", "exclusion_reason", "study_id = $1"),
    ("submissions", "grant_reason", "study_id = $1"),
    (
        "payment_events",
        "note",
        "payment_id IN (SELECT id FROM payments WHERE study_id = $1)",
    ),
    (
        "labels",
        "note",
        "hit_id IN (SELECT id FROM hits WHERE study_id = $1)",
    ),
];

/// Returns the number of submissions that had ids.
pub async fn purge_ids(tx: &mut Tx, study: StudyId) -> Result<u64> {
    let ids = sql!(
        "SELECT participant_id FROM submissions WHERE study_id = $1 AND participant_id IS NOT NULL
         UNION SELECT prolific_submission_id FROM submissions WHERE study_id = $1 AND participant_id IS NOT NULL
         UNION SELECT prolific_id FROM unknown_submissions WHERE study_id = $1",
        study,
    );
    let ids = ids.all(tx, Row::first).await?.into_iter().collect();
    for (table, column, of_study) in TYPED_TEXT {
        let mut changed = Vec::new();
        let collect = |row: &Row| {
            if let Some(text) = without_ids(&row.get::<String>(column)?, &ids) {
                changed.push(params![row.get::<i64>("id")?, text]);
            }
            Ok(())
        };
        sql!(
            "SELECT id, {column} FROM {table} WHERE {of_study} AND {column} IS NOT NULL",
            study
        )
        .each(tx, collect)
        .await?;
        let update = format!("UPDATE {table} SET {column} = column2 FROM (");
        with_rows(tx, &update, ") AS v WHERE id = column1", changed).await?;
    }
    sql!("DELETE FROM unknown_submissions WHERE study_id = $1", study)
        .run(tx)
        .await?;
    sql!(
        "UPDATE imported_workers SET name_digest = NULL WHERE study_id = $1",
        study
    )
    .run(tx)
    .await?;
    sql!("UPDATE studies SET is_purged = TRUE WHERE id = $1", study)
        .change_one(tx)
        .await?;
    sql!(
        "UPDATE submissions SET prolific_code = NULL,
           participant_id = NULL, prolific_submission_id = NULL, prolific_study_id = NULL
         WHERE study_id = $1 AND participant_id IS NOT NULL",
        study,
    )
    .run(tx)
    .await
}
