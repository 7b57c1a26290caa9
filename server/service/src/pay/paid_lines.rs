//! Records what was paid outside Tacit, from lines of `id,amount`.

use tacit_domain::parse::Invalid;
use tacit_domain::pay::ledger::{Payment, PaymentState};
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::pay::recording::{Complaint, PaidLine, Recording};
use tacit_domain::study::Study;
use tacit_formats::records::Complaints;

use super::locked_payroll::LockedPayroll;
use crate::{Actor, Core, Result};

/// Records a file's lines as paid. If they are a reserved payment's, it settles that. Returns `None`
/// if there are no lines. A line that repeats a paid one is taken only if it was `paid_again`.
pub async fn record(
    core: &Core,
    actor: &Actor,
    study: &Study,
    paid: &[PaidLine],
    paid_again: bool,
) -> Result<Option<Payment>> {
    let check = |payroll: &Payroll| Ok(payroll.recording(paid, paid_again).map_err(refusal)?);
    let (locked, recording) = LockedPayroll::decide_and_lock(core, actor, study, check).await?;
    let payment = match recording {
        Recording::Settle(reserved) => locked.advance(reserved, PaymentState::Paid, None).await?,
        Recording::Add(lines) if lines.is_empty() => return Ok(None),
        Recording::Add(lines) => locked.add(lines, PaymentState::Paid, None).await?,
    };
    Ok(Some(payment))
}

fn refusal(found: Vec<Complaint>) -> Invalid {
    let mut complaints = Complaints::default();
    for Complaint { line, problem } in found {
        complaints.add(line, problem);
    }
    complaints.into_error()
}
