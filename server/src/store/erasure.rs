//! Removing what identifies participants, and what they wrote.

use tacit_app::domain::id::{StudyId, SubmissionId};
use tacit_app::domain::submission::Status;

use super::db::{Row, sql};
use super::{Result, Tx, batches, summaries};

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
    sql!("DELETE FROM captions WHERE submission_id = $1", id).run(tx).await.map(drop)
}

/// Returns the number of submissions that had ids.
pub async fn purge_ids(tx: &mut Tx, study: StudyId) -> Result<u64> {
    // Workers often sign what they write with their id, and researchers quote it.
    let without_ids = |column: &str| {
        let ids = ["s.participant_id", "s.prolific_submission_id"].into_iter();
        ids.fold(column.to_owned(), |text, id| {
            format!("REPLACE(REPLACE({text}, {id}, '[id]'), UPPER({id}), '[id]')")
        })
    };
    let [caption, earlier, comment, reason, grant] =
        ["captions.text", "earlier_texts.text", "comment", "exclusion_reason", "grant_reason"]
            .map(without_ids);
    sql!(
        "UPDATE captions SET text = {caption} FROM submissions s
         WHERE s.id = captions.submission_id AND s.study_id = $1 AND captions.text <> {caption}",
        study,
    )
    .run(tx)
    .await?;
    sql!(
        "UPDATE earlier_texts SET text = {earlier}
         FROM captions c JOIN submissions s ON s.id = c.submission_id
         WHERE c.id = earlier_texts.caption_id AND s.study_id = $1 AND earlier_texts.text <> {earlier}",
        study,
    ).run(tx).await?;
    purge_payment_notes(tx, study).await?;
    sql!("DELETE FROM unknown_submissions WHERE study_id = $1", study).run(tx).await?;
    sql!("UPDATE imported_workers SET name_digest = NULL WHERE study_id = $1", study)
        .run(tx)
        .await?;
    sql!("UPDATE studies SET is_purged = TRUE WHERE id = $1", study).change_one(tx).await?;
    sql!(
        "UPDATE submissions AS s SET comment = {comment}, exclusion_reason = {reason},
           grant_reason = {grant}, prolific_code = NULL,
           participant_id = NULL, prolific_submission_id = NULL, prolific_study_id = NULL
         WHERE study_id = $1 AND participant_id IS NOT NULL",
        study,
    )
    .run(tx)
    .await
}

/// One note may quote the ids of many submissions.
async fn purge_payment_notes(tx: &mut Tx, study: StudyId) -> Result<()> {
    let ids: Vec<String> = sql!(
        "SELECT participant_id FROM submissions WHERE study_id = $1 AND participant_id IS NOT NULL
         UNION SELECT prolific_submission_id FROM submissions WHERE study_id = $1 AND participant_id IS NOT NULL",
        study,
    )
    .all(tx, Row::first)
    .await?;
    let notes: Vec<(i64, String)> = sql!(
        "SELECT e.id, e.note FROM payments p JOIN payment_events e ON e.payment_id = p.id
         WHERE p.study_id = $1 AND e.note IS NOT NULL",
        study,
    )
    .all(tx, |row| Ok((row.get("id")?, row.get("note")?)))
    .await?;
    for (event, note) in notes {
        let note = ids
            .iter()
            .fold(note, |note, id| note.replace(id, "[id]").replace(&id.to_uppercase(), "[id]"));
        sql!("UPDATE payment_events SET note = $2 WHERE id = $1", event, note)
            .change_one(tx)
            .await?;
    }
    Ok(())
}
