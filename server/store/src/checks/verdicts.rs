//! People's checks. Whatever changes one also stores what its caption's checks then come to.

use std::collections::HashMap;

use itertools::Itertools;
use tacit_domain::Timestamp;
use tacit_domain::checks::check::{Check, CheckVerdict, Checker, conclude};
use tacit_domain::id::{CaptionId, CheckId, SubmissionId};

use super::pool;
use crate::db::{
    Column, Conn, FromRow, IdList, Result, Row, Tx, from_row, insert_rows, params, sql, with_rows,
};

from_row!(Check { id, caption = "caption_id", basis = "basis_id", verdict, text, checker, is_ruling, counts, made_at });

impl FromRow for Checker {
    fn from_row(row: &Row, _: Column<'_>) -> Result<Self> {
        Ok(match row.get("person")? {
            Some(name) => Self::Staff(name),
            None => Self::Worker(row.get("worker")?),
        })
    }
}

/// The columns from which a [`Check`] `k` is read.
pub(super) const COLUMNS: &str = "k.id, k.caption_id, k.basis_id, k.verdict, k.text, k.person, k.is_ruling, k.counts, k.made_at,
    (SELECT a.number FROM submissions s JOIN authors a ON a.id = s.author_id WHERE s.id = k.submission_id) AS worker";

pub enum GivenBy {
    /// The item at this position of the submission. The check counts once that does.
    Worker(SubmissionId, usize),
    Staff {
        name: String,
        is_ruling: bool,
        is_drawn: bool,
    },
}

pub struct NewCheck {
    pub caption: CaptionId,
    pub basis: Option<CheckId>,
    pub verdict: CheckVerdict,
    pub text: Option<String>,
    pub by: GivenBy,
}

pub async fn insert(tx: &mut Tx, checks: &[NewCheck], now: Timestamp) -> Result<()> {
    let row = |check: &NewCheck| {
        let by = match &check.by {
            GivenBy::Worker(submission, position) => {
                params![None::<String>, submission, position, false, true, false]
            }
            GivenBy::Staff {
                name,
                is_ruling,
                is_drawn,
            } => params![name, None::<i64>, None::<i64>, is_ruling, is_drawn, true],
        };
        [
            params![check.caption, check.basis, check.verdict, check.text, now],
            by,
        ]
        .concat()
    };
    let into = "checks (caption_id, basis_id, verdict, text, made_at, person, submission_id, position, is_ruling, is_drawn, counts)";
    insert_rows(tx, into, "", checks.iter().map(row).collect()).await?;
    conclude_again(tx, &checks.iter().map(|check| check.caption).collect_vec()).await
}

/// Returns the checks of each of these captions that has any, oldest first.
pub async fn of_captions(
    conn: &mut Conn,
    captions: &[CaptionId],
) -> Result<HashMap<CaptionId, Vec<Check>>> {
    let listed = conn.ids_in("$1");
    let query = sql!(
        "SELECT {COLUMNS} FROM checks k WHERE k.caption_id IN {listed} ORDER BY k.id",
        IdList(captions)
    );
    let checks: Vec<Check> = query.all(conn).await?;
    Ok(checks.into_iter().into_group_map_by(|check| check.caption))
}

/// Locks these captions. Their checks come from several studies, so no study's lock would do.
pub async fn lock_captions(tx: &mut Tx, captions: &[CaptionId]) -> Result<()> {
    let listed = tx.ids_in("$1");
    let locking = tx.locking();
    sql!(
        "SELECT id FROM captions WHERE id IN {listed} ORDER BY id {locking}",
        IdList(captions)
    )
    .change_any(tx)
    .await
}

/// Stores what the checks of these captions now come to.
pub(crate) async fn conclude_again(tx: &mut Tx, captions: &[CaptionId]) -> Result<()> {
    if captions.is_empty() {
        return Ok(());
    }
    lock_captions(tx, captions).await?;
    let checks = of_captions(tx, captions).await?;
    let row = |caption: &CaptionId| {
        let conclusion = checks.get(caption).and_then(|checks| conclude(checks));
        params![
            caption,
            conclusion.map(|known| known.outcome),
            conclusion.and_then(|known| known.edit)
        ]
    };
    let update = "UPDATE captions SET (check_outcome, final_check_id) = (column2, column3) FROM (";
    with_rows(
        tx,
        update,
        ") AS v WHERE id = column1",
        captions.iter().unique().map(row).collect(),
    )
    .await
}

/// Makes a submission's checks count, or no longer count.
pub(crate) async fn set_counted(tx: &mut Tx, submission: SubmissionId, counts: bool) -> Result<()> {
    let update = sql!(
        "UPDATE checks SET counts = $2 WHERE submission_id = $1 AND counts <> $2 RETURNING caption_id",
        submission,
        counts
    );
    let captions: Vec<CaptionId> = update.all(tx).await?;
    if !counts && !captions.is_empty() {
        pool::drop_void_edits(tx, &captions).await?;
    }
    conclude_again(tx, &captions).await
}

/// Deletes these submissions' checks, and with each edit the later checks of its text.
pub(crate) async fn delete_of_submissions(tx: &mut Tx, submissions: &[SubmissionId]) -> Result<()> {
    let listed = tx.ids_in("$1");
    let deletion = sql!(
        "DELETE FROM checks WHERE submission_id IN {listed} RETURNING caption_id",
        IdList(submissions)
    );
    let captions: Vec<CaptionId> = deletion.all(tx).await?;
    conclude_again(tx, &captions).await
}

/// Takes a member of staff's check back. It stays in the caption's history.
pub async fn take_back(tx: &mut Tx, check: &Check) -> Result<()> {
    sql!("UPDATE checks SET counts = FALSE WHERE id = $1", check.id)
        .change_one(tx)
        .await?;
    pool::drop_void_edits(tx, &[check.caption]).await?;
    conclude_again(tx, &[check.caption]).await
}

/// Stores beside each of these captions the verdict that a model gave last.
pub(crate) async fn copy_model_checks(tx: &mut Tx, captions: &[CaptionId]) -> Result<()> {
    let listed = tx.ids_in("$1");
    sql!(
        "UPDATE captions SET (model_check, checking_model) = (SELECT verdict, model FROM check_requests
             WHERE caption_id = captions.id AND verdict IS NOT NULL ORDER BY request_id DESC LIMIT 1)
         WHERE id IN {listed}",
        IdList(captions)
    )
    .change_any(tx)
    .await
}
