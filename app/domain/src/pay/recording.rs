//! Matches lines of `id,amount`, which someone has paid, with the submissions that they are for.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::ledger::{Balance, IdKind, Line, Payment, PaymentState};
use super::payroll::Payroll;
use crate::collect::submission::Submission;
use crate::id::{PaymentId, SubmissionId};
use crate::money::Money;
use crate::participant::Pseudonym;
use crate::recruitment::Recruitment;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PaidLine {
    pub line: usize,
    /// This names a person, or on Prolific one of their submissions.
    pub id: String,
    pub amount: Money,
}

/// What a file of paid lines does to the ledger.
#[derive(Debug)]
pub enum Recording {
    /// The file holds the lines of this reserved payment.
    Settle(PaymentId),
    Add(Vec<Line>),
}

/// Why a line cannot be recorded.
#[derive(Debug)]
pub struct Complaint {
    pub line: usize,
    pub problem: String,
}

/// All that a file says was paid to one person, or for one of their submissions.
struct PaidTotal<'a> {
    /// The file first names them on this line.
    line: usize,
    submissions: &'a [&'a Submission],
    sum: Money,
}

impl Payroll {
    /// Refuses the lines if any would record more than is due. A line that repeats a paid one is
    /// taken only if it was `paid_again`.
    pub fn recording(
        &self,
        paid: &[PaidLine],
        paid_again: bool,
    ) -> Result<Recording, Vec<Complaint>> {
        let people = self.by_person();
        let mut complaints = Vec::new();
        let totals = totals(&Payees::new(&people), paid, &mut complaints);
        let reserved = self
            .payments
            .iter()
            .find(|payment| is_reservation_of(payment, &totals));
        if reserved.is_none() {
            let repeated: Vec<_> = self
                .payments
                .iter()
                .filter(|payment| is_repeated_whole(payment, &totals))
                .map(|payment| payment.id)
                .collect();
            for total in &totals {
                let repeat = self.repeated_by(total, &repeated).filter(|_| !paid_again);
                let problem = self.problem_with(total, repeat);
                complaints.extend(problem.map(|problem| Complaint {
                    line: total.line,
                    problem,
                }));
            }
        }
        if !complaints.is_empty() {
            return Err(complaints);
        }
        if let Some(reserved) = reserved {
            return Ok(Recording::Settle(reserved.id));
        }
        let mut lines: Vec<_> = totals.iter().flat_map(PaidTotal::lines).collect();
        lines.sort_by_key(|line| line.submission);
        Ok(Recording::Add(lines))
    }

    /// Returns the paid payment that this total seems to record a second time. Someone who does
    /// batch after batch is paid equal amounts, so for their new batches it takes a file that has
    /// all of a payment's lines again. Such payments are `repeated_whole`.
    fn repeated_by(
        &self,
        total: &PaidTotal<'_>,
        repeated_whole: &[PaymentId],
    ) -> Option<PaymentId> {
        let is_repeated = |payment: &&Payment| {
            let is_for_same_batch = |line: &Line| payment.amount_for(line.submission) > Money::ZERO;
            payment.state() == PaymentState::Paid
                && total.is_in(payment)
                && (repeated_whole.contains(&payment.id)
                    || total.lines().iter().any(is_for_same_batch))
        };
        self.payments
            .iter()
            .find(is_repeated)
            .map(|payment| payment.id)
    }

    fn problem_with(&self, total: &PaidTotal<'_>, repeated: Option<PaymentId>) -> Option<String> {
        let balances = total
            .submissions
            .iter()
            .map(|submission| submission.balance());
        // The line may be the one of that payment, even if another of their batches is due as much.
        if balances.clone().any(|balance| balance.held > Money::ZERO) {
            return Some("this worker is in an open payment; settle or cancel that first".into());
        }
        let due: Money = balances.clone().map(Balance::recordable).sum();
        let sum = self.currency.number(total.sum);
        if total.sum <= due {
            return Some(format!(
                "payment {} already records {sum} for this worker. If it was paid a second time, say so (on the command line, with --again)",
                repeated?
            ));
        }
        let recorded = self
            .currency
            .number(balances.map(|balance| balance.recorded).sum());
        let due = self.currency.number(due);
        Some(format!(
            "{sum} is more than the {due} that is due ({recorded} is recorded as paid already)"
        ))
    }
}

impl PaidTotal<'_> {
    /// Tells whether the payment holds this very sum for these submissions together.
    fn is_in(&self, payment: &Payment) -> bool {
        let amounts = self
            .submissions
            .iter()
            .map(|submission| payment.amount_for(submission.id));
        amounts.sum::<Money>() == self.sum
    }

    /// Shares the sum out among the submissions, the oldest first.
    fn lines(&self) -> Vec<Line> {
        let mut left = self.sum;
        let mut lines = Vec::new();
        for submission in self.submissions {
            let amount = left.min(submission.balance().recordable());
            if amount > Money::ZERO {
                lines.push(Line::new(submission.id, amount, submission.balance()));
            }
            left = left.less(amount);
        }
        lines
    }
}

/// Tells whether the payment is reserved, and holds exactly these totals.
fn is_reservation_of(payment: &Payment, totals: &[PaidTotal<'_>]) -> bool {
    payment.state() == PaymentState::Reserved
        && totals.iter().all(|total| total.is_in(payment))
        && is_repeated_whole(payment, totals)
}

/// Tells whether the totals have every line of the payment, whatever else they have.
fn is_repeated_whole(payment: &Payment, totals: &[PaidTotal<'_>]) -> bool {
    let in_payment = totals.iter().filter(|total| total.is_in(payment));
    in_payment.map(|total| total.sum).sum::<Money>() == payment.total()
}

/// The submissions that each id in a line can stand for.
struct Payees<'a> {
    /// These are the names in Tacit's own lines, which come before any other reading.
    as_listed: HashMap<String, &'a [&'a Submission]>,
    by_id: HashMap<&'a str, &'a [&'a Submission]>,
    /// Outside Prolific, a line may also give a pseudonym.
    by_pseudonym: HashMap<Pseudonym, &'a [&'a Submission]>,
}

impl<'a> Payees<'a> {
    fn new(people: &'a BTreeMap<Pseudonym, Vec<&'a Submission>>) -> Self {
        let mut as_listed = HashMap::new();
        let mut by_id = HashMap::new();
        let mut by_pseudonym = HashMap::new();
        // In a class list of ids such as W12, a mistyped one must not pass for someone's pseudonym.
        let has_lookalike_ids = people
            .values()
            .filter_map(|submissions| submissions[0].identity.participant_id.as_ref())
            .any(|id| id.as_str().parse::<Pseudonym>().is_ok());
        for (&pseudonym, submissions) in people {
            by_id.extend(
                submissions[0]
                    .identity
                    .participant_id
                    .as_ref()
                    .map(|id| (id.as_str(), &submissions[..])),
            );
            for one in submissions.chunks(1) {
                let id = one[0].prolific.submission_id.as_ref();
                by_id.extend(id.map(|id| (id.as_str(), one)));
            }
            if submissions[0].identity.recruitment != Recruitment::Prolific {
                let name = submissions[0].payee(IdKind::Participant);
                as_listed.extend(name.map(|name| (name, &submissions[..])));
                if !has_lookalike_ids {
                    by_pseudonym.insert(pseudonym, &submissions[..]);
                }
            }
        }
        Self {
            as_listed,
            by_id,
            by_pseudonym,
        }
    }

    fn find(&self, id: &str) -> Option<&'a [&'a Submission]> {
        let by_pseudonym = || self.by_pseudonym.get(&id.parse().ok()?);
        self.as_listed
            .get(id)
            .or_else(|| self.by_id.get(id))
            .or_else(by_pseudonym)
            .copied()
    }
}

/// Adds up the lines for each payee, and complains of those that name nobody.
fn totals<'a>(
    payees: &Payees<'a>,
    paid: &[PaidLine],
    complaints: &mut Vec<Complaint>,
) -> Vec<PaidTotal<'a>> {
    let mut totals: BTreeMap<Vec<SubmissionId>, PaidTotal<'a>> = BTreeMap::new();
    for &PaidLine {
        line,
        ref id,
        amount,
    } in paid.iter().filter(|line| line.amount > Money::ZERO)
    {
        let Some(submissions) = payees.find(id) else {
            let problem = format!("{id} is not in this study");
            complaints.push(Complaint { line, problem });
            continue;
        };
        let ids = submissions.iter().map(|submission| submission.id).collect();
        let total = totals.entry(ids).or_insert(PaidTotal {
            line,
            submissions,
            sum: Money::ZERO,
        });
        total.sum = total.sum + amount;
    }
    let mut named = HashSet::new();
    for (ids, total) in &totals {
        if !ids.iter().all(|&id| named.insert(id)) {
            let problem =
                "this worker is named both by their own id and by a submission’s; use one kind"
                    .into();
            complaints.push(Complaint {
                line: total.line,
                problem,
            });
        }
    }
    totals.into_values().collect()
}
