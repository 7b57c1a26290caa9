//! Deleting a study: it is hidden at once, and its rows are then removed a few at a time.

use tacit_domain::id::{StudyId, SubmissionId};

use crate::checks::verdicts;
use crate::db::{IdList, sql};
use crate::versions::OF_STUDY;
use crate::{Result, Tx};

/// A table that may hold many of a study's rows.
struct Table {
    name: &'static str,
    /// The columns that tell the study's rows apart.
    key: &'static str,
    /// The filter for the rows of the study in `$1`.
    filter: &'static str,
}

/// What is left once the submissions are gone. Each comes before those that it refers to. Hits and labels
/// go with their captions.
const TABLES: [Table; 10] = [
    Table {
        name: "microphone_checks",
        key: "token",
        filter: "study_id = $1",
    },
    Table {
        name: "lookalikes",
        key: "study_id, among, image_id, member_id",
        filter: "study_id = $1",
    },
    Table {
        name: "captions_to_check",
        key: "caption_id, study_id",
        filter: "study_id = $1",
    },
    Table {
        name: "model_requests",
        key: "id",
        filter: "study_id = $1",
    },
    Table {
        name: "captions",
        key: "id",
        filter: OF_STUDY,
    },
    Table {
        name: "authors",
        key: "id",
        filter: "study_id = $1",
    },
    Table {
        name: "batches",
        key: "id",
        filter: OF_STUDY,
    },
    Table {
        name: "study_items",
        key: "study_id, image_group, shown",
        filter: "study_id = $1",
    },
    Table {
        name: "unknown_submissions",
        key: "study_id, prolific_id",
        filter: "study_id = $1",
    },
    Table {
        name: "payments",
        key: "id",
        filter: "study_id = $1",
    },
];

/// Tells whether anyone has consented to the study, or has been invited to it or listed for it by Prolific.
pub async fn has_participants(tx: &mut Tx, study: StudyId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM submissions WHERE study_id = $1)
         OR EXISTS (SELECT 1 FROM invitations WHERE study_id = $1)
         OR EXISTS (SELECT 1 FROM unknown_submissions WHERE study_id = $1)",
        study
    )
    .one(tx)
    .await
}

pub async fn has_human_authors(tx: &mut Tx, study: StudyId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM authors WHERE study_id = $1 AND model IS NULL)",
        study
    )
    .one(tx)
    .await
}

/// Hides the study. Its slug becomes one that nobody can type, which frees the old one.
pub async fn hide(tx: &mut Tx, study: StudyId) -> Result<()> {
    sql!(
        "UPDATE studies SET is_deleted = TRUE, slug = 'deleted ' || id WHERE id = $1",
        study
    )
    .change_one(tx)
    .await
}

/// Deletes about `limit` rows of a hidden study, and last of all the study's own. Tells whether it
/// is gone.
pub async fn delete_some(tx: &mut Tx, study: StudyId, limit: usize) -> Result<bool> {
    if delete_oldest_submissions(tx, study, limit).await? {
        return Ok(false);
    }
    let mut left = limit;
    for Table { name, key, filter } in TABLES {
        let deletion = sql!(
            "DELETE FROM {name} WHERE ({key}) IN (SELECT {key} FROM {name} WHERE {filter} LIMIT $2)",
            study,
            left,
        );
        left -= deletion.count_changed(tx).await?;
        if left == 0 {
            return Ok(false);
        }
    }
    sql!("DELETE FROM studies WHERE id = $1", study)
        .change_any(tx)
        .await?;
    Ok(true)
}

/// Deletes the submissions that have about `limit` items between them, and tells whether there were any.
/// Items, captions and hits were added in much the same order, so each page of theirs changes once.
async fn delete_oldest_submissions(tx: &mut Tx, study: StudyId, limit: usize) -> Result<bool> {
    let items_of_each = sql!("SELECT items_per_worker FROM studies WHERE id = $1", study);
    let items_of_each: usize = items_of_each.optional(tx).await?.unwrap_or(0);
    let oldest = sql!(
        "SELECT id FROM submissions WHERE study_id = $1 ORDER BY id LIMIT $2",
        study,
        limit.div_ceil(1 + items_of_each),
    );
    let oldest: Vec<SubmissionId> = oldest.all_in_bulk(tx).await?;
    verdicts::delete_of_submissions(tx, &oldest).await?;
    let listed = tx.ids_in("$1");
    // Deleting the submissions would take the rest with it, but takes SQLite half as long again.
    for (table, column) in [
        ("captions", "submission_id"),
        ("items", "submission_id"),
        ("submissions", "id"),
    ] {
        sql!(
            "DELETE FROM {table} WHERE {column} IN {listed}",
            IdList(&oldest)
        )
        .change_any(tx)
        .await?;
    }
    Ok(!oldest.is_empty())
}
