//! Erasing what a participant wrote.

use tacit_domain::collect::submission::Status;
use tacit_domain::id::SubmissionId;

use super::batches;
use crate::store::db::sql;
use crate::store::review::caption_counts;
use crate::store::{Result, Tx};

/// Erases all of a submission but its ids, terms, consent and times.
/// Hits and labels go with the captions.
pub async fn erase(tx: &mut Tx, id: SubmissionId) -> Result<()> {
    // This comes first, because it takes the lock that a save holds while it writes captions.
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
    caption_counts::delete_of_submission(tx, id).await?;
    sql!("DELETE FROM captions WHERE submission_id = $1", id)
        .change_any(tx)
        .await
}
