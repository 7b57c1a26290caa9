//! A study's pay as a whole, and the revision that tells whether it has changed.

use tacit_domain::id::StudyId;
use tacit_domain::pay::payroll::Payroll;

use super::{ledger, mismatches, prolific};
use crate::collect::submissions;
use crate::db::sql;
use crate::study::{codes, listings, studies};
use crate::{Conn, Result, Tx};

/// Reads all of it, which is slow for the largest study. So the connection must be a
/// snapshot, and should hold no lock.
pub async fn read(conn: &mut Conn, study: StudyId) -> Result<Payroll> {
    Ok(Payroll {
        currency: studies::get(conn, study).await?.settings.terms.currency,
        submissions: submissions::all(conn, study).await?,
        payments: ledger::of_study(conn, study).await?,
        unknown: mismatches::unknown(conn, study).await?,
        cleared: mismatches::cleared(conn, study).await?,
        listings: listings::of_study(conn, study).await?,
        completion_codes: codes::for_finishers(conn, study).await?,
        link: prolific::link(conn, study).await?,
    })
}

pub async fn revision(conn: &mut Conn, study: StudyId) -> Result<i64> {
    sql!("SELECT pay_revision FROM studies WHERE id = $1", study)
        .one(conn)
        .await
}

/// Tells whoever has read the pay without a lock that it has changed since.
pub async fn raise_revision(tx: &mut Tx, study: StudyId) -> Result<()> {
    sql!(
        "UPDATE studies SET pay_revision = pay_revision + 1 WHERE id = $1",
        study
    )
    .change_one(tx)
    .await
}
