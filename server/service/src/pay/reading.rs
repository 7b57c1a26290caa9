//! Reads a study's payroll: its submissions, its payments and what Prolific says of them.

use tacit_domain::id::PaymentId;
use tacit_domain::pay::ledger::Payment;
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::Study;
use tacit_store as store;

use crate::{Core, Error, Result};

/// Reads a study's payroll from one snapshot.
pub async fn payroll(core: &Core, study: &Study) -> Result<Payroll> {
    Ok(store::pay::payroll::read(&mut core.db.snapshot().await?, study.id).await?)
}

/// Finds one payment in a payroll.
pub fn payment(payroll: &Payroll, id: PaymentId) -> Result<&Payment> {
    payroll
        .payments
        .iter()
        .find(|payment| payment.id == id)
        .ok_or_else(|| Error::not_found("payment"))
}
