//! Erasing what a participant wrote.

use tacit_domain::collect::submission::{Status, Submission};
use tacit_domain::id::SubmissionId;

use super::{batches, questions};
use crate::checks::verdicts;
use crate::db::sql;
use crate::review::caption_counts;
use crate::{Result, Tx};

/// Stands for a reason or a note in the pay record.
const ERASED: &str = "[erased]";

/// Erases all of a submission but its ids, terms, consent and times.
/// Whatever its task made of its items goes with them, as captions do with their hits and labels.
pub async fn erase(tx: &mut Tx, id: SubmissionId) -> Result<()> {
    // This comes first, because it takes the lock that a save holds while it writes drafts.
    batches::set_status(tx, id, Status::Erased).await?;
    sql!(
        "UPDATE submissions SET device = NULL, timeline = '[]', signals = '',
           pasted_percent = NULL, captions = 0, reported_photos = 0, awaits_acceptance = FALSE,
           exclusion_reason = NULL, comment = NULL,
           grant_reason = CASE WHEN grant_reason IS NOT NULL THEN $2 END
         WHERE id = $1",
        id,
        ERASED.to_owned(),
    )
    .change_one(tx)
    .await?;
    questions::erase(tx, id).await?;
    verdicts::delete_of_submissions(tx, &[id]).await?;
    caption_counts::delete_of_submission(tx, id).await?;
    sql!("DELETE FROM items WHERE submission_id = $1", id)
        .change_any(tx)
        .await
}

/// Erases the notes with which this worker's payments were settled, where a payment went to them
/// alone or its note names them. Any other note is part of other people's pay record.
pub async fn erase_payment_notes(tx: &mut Tx, of: &Submission) -> Result<()> {
    const PAYEES: &str = "FROM payment_lines l JOIN submissions s ON s.id = l.submission_id";
    sql!(
        "UPDATE payment_events SET note = $2
         WHERE note IS NOT NULL AND state IN ('paid', 'cancelled')
           AND payment_id IN (SELECT l.payment_id {PAYEES} WHERE s.author_id = $1)
           AND (NOT EXISTS (SELECT 1 {PAYEES} WHERE l.payment_id = payment_events.payment_id AND s.author_id <> $1)
             OR REPLACE(LOWER(note), $3, '') <> LOWER(note)
             OR REPLACE(LOWER(note), LOWER($4), '') <> LOWER(note))",
        of.identity.author,
        ERASED.to_owned(),
        of.identity.worker.to_string(),
        // A shorter id is in many a number.
        of.identity.participant_id.clone().filter(|id| id.as_str().len() > 2),
    )
    .change_any(tx)
    .await
}
