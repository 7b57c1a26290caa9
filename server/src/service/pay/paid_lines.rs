//! Records bonuses that were paid outside Tacit, from lines of `id,amount`.

use std::collections::{BTreeMap, HashMap};

use tacit_domain::collect::submission::Submission;
use tacit_domain::id::{PaymentId, SubmissionId};
use tacit_domain::money::Money;
use tacit_domain::parse::Invalid;
use tacit_domain::pay::ledger::{IdKind, Line, Payment, PaymentState};
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::Study;

use super::locked_payroll::{LockedPayroll, ledger_line};
use crate::formats::pay::prolific::PaidLine;
use crate::formats::table_reader::Complaints;
use crate::service::{Actor, Core, Result};

/// All that a file says was paid for one submission.
struct PaidTotal<'a> {
    /// The file first names the submission on this line.
    first: &'a PaidLine,
    submission: &'a Submission,
    sum: Money,
}

/// Records a file's lines as paid. If they are a reserved payment's, it settles that. Returns `None`
/// if there are no lines. A line that repeats a paid one is taken only if it was `paid_again`.
pub async fn record(
    core: &Core,
    actor: &Actor,
    study: &Study,
    paid: &[PaidLine],
    paid_again: bool,
) -> Result<Option<Payment>> {
    let check = |payroll: &Payroll| check_lines(payroll, paid, paid_again);
    let (locked, recording) = LockedPayroll::decide_and_lock(core, actor, study, check).await?;
    let payment = match recording {
        Recording::Settle(reserved) => locked.advance(reserved, PaymentState::Paid, None).await?,
        Recording::Add(lines) if lines.is_empty() => return Ok(None),
        Recording::Add(lines) => locked.add(lines, PaymentState::Paid, None).await?,
    };
    Ok(Some(payment))
}

/// What a file of paid lines does to the ledger.
enum Recording {
    /// The file holds the lines of this reserved payment.
    Settle(PaymentId),
    Add(Vec<Line>),
}

/// Refuses the lines if any would record more than is due.
fn check_lines(payroll: &Payroll, paid: &[PaidLine], paid_again: bool) -> Result<Recording> {
    let mut complaints = Complaints::default();
    let totals = totals_by_submission(payroll, paid, &mut complaints);

    let has_these_lines = |payment: &&Payment| {
        let lines = payment
            .lines
            .iter()
            .map(|line| (line.submission, line.amount));
        payment.state() == PaymentState::Reserved
            && lines.eq(totals.iter().map(|(id, total)| (*id, total.sum)))
    };
    if let Some(reserved) = payroll.payments.iter().find(has_these_lines) {
        complaints.finish()?;
        return Ok(Recording::Settle(reserved.id));
    }

    for &PaidTotal {
        first,
        submission,
        sum,
    } in totals.values()
    {
        let balance = submission.balance();
        if balance.held > Money::ZERO {
            complaints.add(
                first.line,
                "this bonus is in an open payment; settle or cancel that first",
            );
        } else if sum > balance.recordable() {
            let due = balance.recordable();
            let recorded = balance.recorded;
            complaints.add(first.line, format_args!("{sum} is more than the {due} that is due ({recorded} is recorded as paid already)"));
        } else if !paid_again && let Some(earlier) = payroll.paid_alike(submission.id, sum) {
            complaints.add(first.line, format_args!("payment {} already records {sum} for this worker. If it was paid a second time, say so (on the command line, with --again)", earlier.id));
        }
    }
    complaints.finish()?;

    let lines = totals
        .into_values()
        .map(|total| ledger_line((total.submission, total.sum)));
    Ok(Recording::Add(lines.collect()))
}

/// Adds up the lines for each submission, and complains of an id that is not in the study.
fn totals_by_submission<'a>(
    payroll: &'a Payroll,
    paid: &'a [PaidLine],
    complaints: &mut Complaints,
) -> BTreeMap<SubmissionId, PaidTotal<'a>> {
    let by_prolific_id: HashMap<_, _> = itertools::iproduct!(
        &payroll.submissions,
        [IdKind::Participant, IdKind::Submission]
    )
    .filter_map(|(submission, kind)| Some((submission.prolific_id(kind)?, submission)))
    .collect();
    let mut totals = BTreeMap::new();
    for paid_line in paid.iter().filter(|line| line.amount > Money::ZERO) {
        let found = by_prolific_id
            .get(&paid_line.id)
            .ok_or_else(|| Invalid(format!("{} is not in this study", paid_line.id)));
        if let Some(&submission) = complaints.check(paid_line.line, found) {
            let total = totals.entry(submission.id).or_insert(PaidTotal {
                first: paid_line,
                submission,
                sum: Money::ZERO,
            });
            total.sum = total.sum + paid_line.amount;
        }
    }
    totals
}
