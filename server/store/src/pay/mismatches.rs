//! What is stored of mismatches with Prolific: the unknown submissions, and what has been dealt with.

use std::collections::HashSet;

use tacit_domain::id::{StudyId, SubmissionId};
use tacit_domain::money::Money;
use tacit_domain::pay::mismatch::{Cleared, Mismatch, MismatchKind};
use tacit_domain::pay::payroll::UnknownSubmission;
use tacit_domain::prolific::ProlificId;

use crate::db::{from_row, sql};
use crate::{Conn, Result, Tx};

from_row!(UnknownSubmission { id = "prolific_id", is_cleared });
from_row!(Cleared { submission = "submission_id", kind, amount });

/// Remembers a submission that is not here while it `awaits_review`, and otherwise forgets it.
pub async fn set_unknown(
    tx: &mut Tx,
    study: StudyId,
    id: &ProlificId,
    awaits_review: bool,
) -> Result<()> {
    let query = if awaits_review {
        sql!(
            "INSERT INTO unknown_submissions (study_id, prolific_id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            study,
            id
        )
    } else {
        sql!(
            "DELETE FROM unknown_submissions WHERE study_id = $1 AND prolific_id = $2",
            study,
            id
        )
    };
    query.change_any(tx).await
}

pub async fn unknown(conn: &mut Conn, study: StudyId) -> Result<Vec<UnknownSubmission>> {
    sql!(
        "SELECT * FROM unknown_submissions WHERE study_id = $1 ORDER BY prolific_id",
        study
    )
    .all(conn)
    .await
}

pub async fn cleared(conn: &mut Conn, study: StudyId) -> Result<HashSet<Cleared>> {
    let query = sql!(
        "SELECT m.* FROM cleared_mismatches m CROSS JOIN submissions s
         WHERE s.id = m.submission_id AND s.study_id = $1",
        study,
    );
    Ok(query.all(conn).await?.into_iter().collect())
}

/// What identifies a mismatch in the database.
pub struct MismatchKey {
    id: String,
    submission: Option<SubmissionId>,
    kind: MismatchKind,
    amount: Money,
}

impl MismatchKey {
    pub fn of(mismatch: &Mismatch<'_>) -> Self {
        Self {
            id: mismatch.id.clone(),
            submission: mismatch.submission.map(|submission| submission.id),
            kind: mismatch.kind,
            amount: mismatch.amount,
        }
    }
}

pub async fn set_cleared(
    tx: &mut Tx,
    study: StudyId,
    mismatch: &MismatchKey,
    is_cleared: bool,
) -> Result<()> {
    let MismatchKey {
        id,
        submission,
        kind,
        amount,
    } = mismatch;
    let query = match submission {
        None => sql!(
            "UPDATE unknown_submissions SET is_cleared = $3 WHERE study_id = $1 AND prolific_id = $2",
            study,
            id,
            is_cleared,
        ),
        Some(submission) if is_cleared => sql!(
            "INSERT INTO cleared_mismatches (submission_id, kind, amount) VALUES ($1, $2, $3)",
            submission,
            kind,
            amount,
        ),
        Some(submission) => sql!(
            "DELETE FROM cleared_mismatches WHERE submission_id = $1 AND kind = $2 AND amount = $3",
            submission,
            kind,
            amount,
        ),
    };
    query.change_one(tx).await
}
