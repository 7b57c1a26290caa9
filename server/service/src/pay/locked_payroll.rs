//! Changes a study's ledger under the study's lock.

use tacit_domain::collect::submission::Submission;
use tacit_domain::id::PaymentId;
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::{Event, Line, Payment, PaymentState};
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::Study;
use tacit_domain::words::plural;
use tacit_store::Tx;
use tacit_store::pay::{ledger, payroll};
use tacit_store::study::studies;

use super::reading::payment;
use crate::{Actor, Core, Error, Result, changes};

/// A larger payment is written in several transactions, between which workers' saves pass.
const LINES_PER_STEP: usize = 2_000;

/// A study's payroll, in a transaction that holds the study's lock.
pub(super) struct LockedPayroll<'a> {
    pub core: &'a Core,
    pub actor: &'a Actor,
    pub study: Study,
    pub tx: Tx,
    pub payroll: Payroll,
}

impl<'a> LockedPayroll<'a> {
    /// Reads the study's payroll, and locks the study as long as that is still up to date.
    pub async fn lock(core: &'a Core, actor: &'a Actor, study: &Study) -> Result<Self> {
        let (locked, ()) = Self::decide_and_lock(core, actor, study, |_| Ok(())).await?;
        Ok(locked)
    }

    /// Does as [`Self::lock`], and also returns what `decide` made of the payroll.
    ///
    /// To read or go through a large payroll under the lock would hold up workers' saves, so both
    /// come before it, and are repeated if the pay has changed meanwhile. A worker may finish between
    /// the read and the lock, which is the same to the ledger as finishing a moment later.
    pub async fn decide_and_lock<T>(
        core: &'a Core,
        actor: &'a Actor,
        study: &Study,
        decide: impl Fn(&Payroll) -> Result<T>,
    ) -> Result<(Self, T)> {
        loop {
            let mut snapshot = core.db.snapshot().await?;
            let revision = payroll::revision(&mut snapshot, study.id).await?;
            let payroll = payroll::read(&mut snapshot, study.id).await?;
            drop(snapshot);
            let decision = decide(&payroll)?;

            let mut tx = core.db.write().await?;
            let study = studies::lock(&mut tx, study.id).await?;
            if payroll::revision(&mut tx, study.id).await? == revision {
                payroll::raise_revision(&mut tx, study.id).await?;
                let locked = Self {
                    core,
                    actor,
                    study,
                    tx,
                    payroll,
                };
                return Ok((locked, decision));
            }
        }
    }

    /// Makes an event by this actor, at this moment, for a payment's history.
    pub fn event(&self, state: PaymentState, note: Option<String>) -> Event {
        Event {
            state,
            at: self.core.clock.now(),
            actor: self.actor.to_string(),
            note,
        }
    }

    /// Adds a payment with these lines, and commits.
    pub async fn add(
        mut self,
        lines: Vec<Line>,
        state: PaymentState,
        note: Option<String>,
    ) -> Result<Payment> {
        if lines.is_empty() {
            let problem = if self.study.settings.uses_prolific() {
                "no bonus is due"
            } else {
                "nothing is due"
            };
            return Err(Error::conflict(problem));
        }
        if self.study.is_purged {
            let id_name = self.study.settings.recruitment.id_name();
            return Err(Error::conflict(format!(
                "the study’s {id_name}s are purged, so nothing more can be paid"
            )));
        }
        let id = ledger::insert_draft(&mut self.tx, self.study.id).await?;
        for (step, some_lines) in lines.chunks(LINES_PER_STEP).enumerate() {
            if step > 0 {
                self = self.let_saves_pass().await?;
            }
            ledger::add_lines(&mut self.tx, id, some_lines).await?;
        }
        let first = self.event(state, note);
        ledger::add_event(&mut self.tx, id, &first).await?;
        let payment = Payment {
            id,
            lines,
            quote: None,
            events: vec![first],
        };
        self.commit(&payment, state).await.map(|()| payment)
    }

    /// Commits, lets others write, and locks the study again. It fails if the pay has changed meanwhile.
    async fn let_saves_pass(mut self) -> Result<Self> {
        let revision = payroll::revision(&mut self.tx, self.study.id).await?;
        self.tx.commit().await?;

        self.tx = self.core.db.write_after_others().await?;
        studies::lock(&mut self.tx, self.study.id).await?;
        if payroll::revision(&mut self.tx, self.study.id).await? != revision {
            return Err(Error::conflict(
                "the study’s pay changed while this payment was being written, so it was not recorded; try again",
            ));
        }
        // Whoever read the payroll in between has not seen this payment.
        payroll::raise_revision(&mut self.tx, self.study.id).await?;
        Ok(self)
    }

    /// Moves a payment to a new state, and commits.
    pub async fn advance(
        mut self,
        id: PaymentId,
        state: PaymentState,
        note: Option<String>,
    ) -> Result<Payment> {
        let mut payment = payment(&self.payroll, id)?.clone();
        let event = self.event(state, note);
        ledger::add_event(&mut self.tx, id, &event).await?;
        payment.events.push(event);
        self.commit(&payment, state).await.map(|()| payment)
    }

    /// Writes the payment's new state to the log of changes, and commits.
    async fn commit(self, payment: &Payment, state: PaymentState) -> Result<()> {
        let total = self.study.settings.terms.currency.format(payment.total());
        // Counting the people would go through the payroll while its lock is held.
        let unit = if self.study.settings.lets_workers_return() {
            "submission"
        } else {
            "worker"
        };
        let action = format!(
            "Payment {} of {total} to {} is {state}",
            payment.id,
            plural(payment.lines.len(), unit)
        );
        changes::commit(self.core, self.tx, self.actor, Some(&self.study), action).await
    }
}

/// Refuses if Prolific's workspace pays in another currency than the study.
pub(super) fn require_same_currency(payroll: &Payroll, study: &Study) -> Result<()> {
    match payroll.other_currency(study.settings.terms.currency) {
        Some(difference) => Err(Error::conflict(difference.to_string())),
        None => Ok(()),
    }
}

/// Makes a payment's line for this amount to this submission.
pub(super) fn ledger_line((submission, amount): (&Submission, Money)) -> Line {
    Line::new(submission.id, amount, submission.balance())
}
