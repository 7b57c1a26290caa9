//! Bonuses and their ledger. Whatever changes a balance holds the study's lock, so that two people
//! or two servers never set the same money aside.

pub mod api;
pub mod approvals;
pub mod listings;
pub mod mismatches;
pub mod statuses;

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use tacit_domain::collect::submission::{Grant, Submission};
use tacit_domain::id::{PaymentId, StudyId, SubmissionId};
use tacit_domain::money::Money;
use tacit_domain::parse::{self, Invalid};
use tacit_domain::pay::ledger::{Event, IdKind, Line, Outcome, Payment, PaymentState};
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::Study;
use tacit_domain::words::plural;
use tokio::time::{Instant, timeout};

use self::statuses::Payees;
use super::{Actor, Core, Error, Result, changes};
use crate::formats::pay::prolific::PaidLine;
use crate::formats::table_reader::Complaints;
use crate::store::collect::submissions;
use crate::store::pay::{ledger, prolific};
use crate::store::study::studies;
use crate::store::{self, Conn, Tx};

/// How long Prolific's word on a bonus is good enough for reserving it without a warning.
const CHECK_LASTS: Duration = Duration::from_mins(5);

pub async fn payroll(core: &Core, study: &Study) -> Result<Payroll> {
    read(&mut core.db.snapshot().await?, study.id).await
}

pub(super) async fn read(conn: &mut Conn, study: StudyId) -> Result<Payroll> {
    Ok(Payroll {
        submissions: submissions::after(conn, study, SubmissionId(0), usize::MAX).await?,
        payments: ledger::of_study(conn, study).await?,
        unknown: store::pay::mismatches::unknown(conn, study).await?,
        cleared: store::pay::mismatches::cleared(conn, study).await?,
        listings: store::study::listings::of_study(conn, study).await?,
        link: prolific::link(conn, study).await?,
    })
}

pub fn payment(payroll: &Payroll, id: PaymentId) -> Result<&Payment> {
    payroll
        .payments
        .iter()
        .find(|payment| payment.id == id)
        .ok_or_else(|| Error::not_found("payment"))
}

/// A study's pay, locked for a change.
struct Books<'a> {
    core: &'a Core,
    actor: &'a Actor,
    study: Study,
    tx: Tx,
    payroll: Payroll,
}

impl<'a> Books<'a> {
    async fn lock(core: &'a Core, actor: &'a Actor, study: &Study) -> Result<Self> {
        let mut tx = core.db.write().await?;
        let study = studies::lock(&mut tx, study.id).await?;
        Ok(Self {
            core,
            actor,
            payroll: read(&mut tx, study.id).await?,
            study,
            tx,
        })
    }

    fn event(&self, state: PaymentState, note: Option<String>) -> Event {
        Event {
            state,
            at: self.core.clock.now(),
            actor: self.actor.to_string(),
            note,
        }
    }

    fn require_same_currency(&self) -> Result<()> {
        match self
            .payroll
            .other_currency(self.study.settings.terms.currency)
        {
            Some(difference) => Err(Error::conflict(difference.to_string())),
            None => Ok(()),
        }
    }

    async fn add(
        mut self,
        lines: Vec<Line>,
        state: PaymentState,
        note: Option<String>,
    ) -> Result<Payment> {
        if lines.is_empty() {
            return Err(Error::conflict("no bonus is due"));
        }
        let first = self.event(state, note);
        let payment = ledger::insert(&mut self.tx, self.study.id, lines, first).await?;
        self.commit(&payment, state).await.map(|()| payment)
    }

    async fn advance(
        mut self,
        id: PaymentId,
        state: PaymentState,
        note: Option<String>,
    ) -> Result<Payment> {
        let (mut payment, event) = (payment(&self.payroll, id)?.clone(), self.event(state, note));
        ledger::add_event(&mut self.tx, id, &event).await?;
        payment.events.push(event);
        self.commit(&payment, state).await.map(|()| payment)
    }

    async fn commit(self, payment: &Payment, state: PaymentState) -> Result<()> {
        let total = self.study.settings.terms.currency.format(payment.total());
        let action = format!(
            "Payment {} of {total} to {} is {state}",
            payment.id,
            plural(payment.lines.len(), "worker")
        );
        changes::commit(self.core, self.tx, self.actor, Some(&self.study), action).await
    }
}

fn line((submission, amount): (&Submission, Money)) -> Line {
    Line::new(submission.id, amount, submission.balance())
}

/// Sets all that is due aside, for the actor to pay by hand. If Prolific could not be asked what it
/// has paid already, the payment's note says so.
pub async fn reserve(core: &Core, actor: &Actor, study: &Study) -> Result<Payment> {
    if let Ok(client) = core.prolific() {
        // Paying by hand is what is left while Prolific's API is down, so it must not wait for it.
        // The reads of payees stop sooner, which leaves time to store those that were made.
        let patience = client.patience.optional_timeout;
        let payees = Payees::AllUntil(Instant::now() + patience * 4 / 5);
        timeout(patience, statuses::sync_for(core, actor, study, payees))
            .await
            .ok();
    }
    let books = Books::lock(core, actor, study).await?;
    let lines: Vec<_> = books.payroll.due().map(line).collect();
    let is_unchecked = |(submission, _): &(&Submission, Money)| {
        core.prolific().is_ok() && submission.bonus_read_at < Some(core.clock.now() - CHECK_LASTS)
    };
    let unchecked = books.payroll.due().filter(is_unchecked).count();
    let note = (unchecked > 0).then(|| {
        format!(
            "Prolific did not say what it has already paid to {}. Look there before you paste the lines, or cancel, sync and reserve again.",
            plural(unchecked, "worker")
        )
    });
    books.add(lines, PaymentState::Reserved, note).await
}

/// A person says that a payment was made, or was not.
pub async fn settle(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: PaymentId,
    outcome: Outcome,
    note: &str,
) -> Result<Payment> {
    let note = Some(parse::text(note, 1_000)?).filter(|note| !note.is_empty());
    let books = Books::lock(core, actor, study).await?;
    let payment = payment(&books.payroll, id)?;
    if payment.state() == outcome.state() {
        return Ok(payment.clone());
    }
    payment
        .check_settling(outcome, core.clock.now(), |line| {
            books.payroll.balance(line)
        })
        .map_err(Error::conflict)?;
    books.advance(id, outcome.state(), note).await
}

/// Records a file's lines as paid. If they are a reserved payment's, it settles that. `None` if
/// there are no lines. A line that repeats a paid one is taken only if it was `paid_again`.
pub async fn record(
    core: &Core,
    actor: &Actor,
    study: &Study,
    paid: &[PaidLine],
    paid_again: bool,
) -> Result<Option<Payment>> {
    let books = Books::lock(core, actor, study).await?;
    let (mut complaints, mut amounts) = (Complaints::default(), BTreeMap::new());
    let by_id: HashMap<_, _> = itertools::iproduct!(
        &books.payroll.submissions,
        [IdKind::Participant, IdKind::Submission]
    )
    .filter_map(|(submission, kind)| Some((submission.prolific_id(kind)?, submission)))
    .collect();
    for PaidLine { line, id, amount } in paid.iter().filter(|paid| paid.amount > Money::ZERO) {
        let found = by_id
            .get(id)
            .ok_or_else(|| Invalid(format!("{id} is not in this study")));
        if let Some(&submission) = complaints.check(*line, found) {
            let (.., sum) =
                amounts
                    .entry(submission.id)
                    .or_insert((*line, submission, Money::ZERO));
            *sum = *sum + *amount;
        }
    }

    let is_these = |payment: &&Payment| {
        let lines = payment
            .lines
            .iter()
            .map(|line| (line.submission, line.amount));
        payment.state() == PaymentState::Reserved
            && lines.eq(amounts.iter().map(|(id, (.., sum))| (*id, *sum)))
    };
    let reserved = books
        .payroll
        .payments
        .iter()
        .find(is_these)
        .map(|payment| payment.id);
    for &(line, submission, sum) in amounts.values().filter(|_| reserved.is_none()) {
        let balance = submission.balance();
        if balance.held > Money::ZERO {
            complaints.add(
                line,
                "this bonus is in an open payment; settle or cancel that first",
            );
        } else if sum > balance.recordable() {
            let (due, recorded) = (balance.recordable(), balance.recorded);
            complaints.add(line, format_args!("{sum} is more than the {due} that is due ({recorded} is recorded as paid already)"));
        } else if let Some(earlier) = books
            .payroll
            .paid_alike(submission.id, sum)
            .filter(|_| !paid_again)
        {
            complaints.add(line, format_args!("payment {} already records {sum} for this worker. If it was paid a second time, say so (on the command line, with --again)", earlier.id));
        }
    }
    complaints.finish()?;

    let lines: Vec<_> = amounts
        .into_values()
        .map(|(_, submission, sum)| line((submission, sum)))
        .collect();
    match reserved {
        Some(id) => books.advance(id, PaymentState::Paid, None).await.map(Some),
        None if lines.is_empty() => Ok(None),
        None => books.add(lines, PaymentState::Paid, None).await.map(Some),
    }
}

/// Sets a submission's whole bonus. With no amount, it is again what the worker earned.
pub async fn set_bonus(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: SubmissionId,
    amount: &str,
    reason: &str,
) -> Result<Money> {
    let mut tx = core.db.write().await?;
    let currency = studies::lock(&mut tx, study.id)
        .await?
        .settings
        .terms
        .currency;
    let before = super::collect::submissions::get(&mut tx, study, id).await?;
    if before.participant_id.is_none() {
        return Err(Error::conflict(
            "without their Prolific id this worker cannot be paid",
        ));
    }
    let grant = match amount.trim() {
        "" => None,
        typed => Some(Grant {
            reason: parse::line(reason, 1_000)
                .map_err(|_| Error::invalid("give a reason, in one line"))?,
            amount: Money::parse(typed, currency)?,
            is_early: before.finished_at.is_none(),
        }),
    };
    let after = Submission {
        grant,
        ..before.clone()
    };
    let (from, balance) = (before.bonus(), after.balance());
    let spent = balance.paid() + balance.held;
    if balance.owed < spent.min(from) {
        return Err(Error::conflict(format!(
            "{} has been paid or set aside, so the bonus cannot be less",
            currency.format(spent)
        )));
    }
    ledger::set_grant(&mut tx, id, after.grant.as_ref()).await?;
    let action = format!(
        "Changed the bonus of {} from {} to {}",
        id.pseudonym(),
        currency.format(from),
        currency.format(balance.owed)
    );
    changes::commit(core, tx, actor, Some(study), action)
        .await
        .map(|()| balance.owed)
}
