//! Removing what identifies participants, and what they wrote.

use tacit_app::domain::id::{StudyId, SubmissionId};

use super::db::sql;
use super::{Result, Tx};

/// Leaves the ids, the terms, the consent and the times. Hits and labels go with the captions.
pub async fn erase(tx: &mut Tx, id: SubmissionId) -> Result<()> {
    // First, because it takes the lock that a save holds while it writes captions.
    sql!(
        "UPDATE submissions SET status = 'erased', device = NULL, timeline = '[]', signals = '',
           pasted_percent = NULL, captions = 0, reported_photos = 0, awaits_acceptance = FALSE,
           exclusion_reason = NULL, comment = NULL
         WHERE id = $1",
        id,
    )
    .change_one(tx)
    .await?;
    sql!("DELETE FROM captions WHERE submission_id = $1", id).run(tx).await.map(drop)
}

/// Returns the number of submissions that had ids.
pub async fn purge_ids(tx: &mut Tx, study: StudyId) -> Result<u64> {
    // Workers often sign a comment with their id, and researchers quote it.
    let without_ids = |column| {
        format!(
            "{column} = REPLACE(REPLACE({column}, participant_id, '[id]'), prolific_submission_id, '[id]')"
        )
    };
    let [comment, reason] = ["comment", "exclusion_reason"].map(without_ids);
    sql!("UPDATE studies SET is_purged = TRUE WHERE id = $1", study).change_one(tx).await?;
    sql!(
        "UPDATE submissions SET {comment}, {reason},
           participant_id = NULL, prolific_submission_id = NULL, prolific_study_id = NULL
         WHERE study_id = $1 AND participant_id IS NOT NULL",
        study,
    )
    .run(tx)
    .await
}
