//! Reads a study's payroll: its submissions, its payments and what Prolific says of them.

use tacit_domain::id::{PaymentId, StudyId, SubmissionId};
use tacit_domain::pay::ledger::Payment;
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::Study;

use crate::service::{Core, Error, Result};
use crate::store::collect::submissions;
use crate::store::pay::{ledger, prolific};
use crate::store::{self, Conn};

/// Reads a study's payroll from one snapshot.
pub async fn payroll(core: &Core, study: &Study) -> Result<Payroll> {
    read(&mut core.db.snapshot().await?, study.id).await
}

/// Reads a study's payroll in the caller's transaction.
pub(in crate::service) async fn read(conn: &mut Conn, study: StudyId) -> Result<Payroll> {
    Ok(Payroll {
        submissions: submissions::after(conn, study, SubmissionId(0), usize::MAX).await?,
        payments: ledger::of_study(conn, study).await?,
        unknown: store::pay::mismatches::unknown(conn, study).await?,
        cleared: store::pay::mismatches::cleared(conn, study).await?,
        listings: store::study::listings::of_study(conn, study).await?,
        link: prolific::link(conn, study).await?,
    })
}

/// Finds one payment in a payroll.
pub fn payment(payroll: &Payroll, id: PaymentId) -> Result<&Payment> {
    payroll
        .payments
        .iter()
        .find(|payment| payment.id == id)
        .ok_or_else(|| Error::not_found("payment"))
}
