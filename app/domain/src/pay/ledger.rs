//! What is owed to each worker, and the payments that settle it.

use std::collections::HashMap;
use std::time::Duration;

use crate::Timestamp;
use crate::id::{PaymentId, SubmissionId};
use crate::money::{Currency, Money};
use crate::parse::Invalid;
use crate::study::Settings;

/// What the ledger holds of one submission: its bonus, and outside Prolific its base too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Balance {
    pub owed: Money,
    /// This much is in the ledger's paid payments, with what they adopted.
    pub recorded: Money,
    /// This much is in payments that are neither paid nor cancelled.
    pub held: Money,
    /// Prolific last said that it had paid this much.
    pub seen: Money,
}

impl Balance {
    /// Returns the larger of our figure and Prolific's. Prolific may know of a payment that nobody
    /// recorded, and lags behind one that was.
    pub fn paid(self) -> Money {
        self.recorded.max(self.seen)
    }

    /// Returns what a new payment may hold. That is nothing while the outcome of another is open.
    pub fn due(self) -> Money {
        if self.held > Money::ZERO {
            Money::ZERO
        } else {
            self.owed.less(self.paid())
        }
    }

    /// Returns what may be recorded as paid, which Prolific may already show.
    pub fn recordable(self) -> Money {
        Self {
            seen: Money::ZERO,
            ..self
        }
        .due()
    }

    /// Returns whether an open payment holds more than is now due, because of a lower bonus, a
    /// return or another payment.
    pub fn holds_too_much(self) -> bool {
        self.held > self.owed.less(self.paid())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum PaymentState {
    /// Someone has the lines, to paste into Prolific.
    Reserved,
    /// It is to be paid through the API, once someone confirms it.
    Unconfirmed,
    /// The pay call has been made or was about to be, and nothing shows yet whether it paid.
    Uncertain,
    Paid,
    Cancelled,
}

impl PaymentState {
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Paid | Self::Cancelled)
    }
}

/// What a person says of a payment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Paid,
    Cancelled,
    /// It was recorded as paid by mistake. An old page's Cancel must not do this.
    Mistaken,
}

impl Outcome {
    /// Returns the state in which this outcome leaves a payment.
    pub fn state(self) -> PaymentState {
        if self == Self::Paid {
            PaymentState::Paid
        } else {
            PaymentState::Cancelled
        }
    }
}

/// One submission's share of a payment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub submission: SubmissionId,
    pub amount: Money,
    /// The submission had been paid this much when the payment was made up.
    pub paid_before: Money,
    /// Only Prolific knew of this part of `paid_before`. Paying this line takes it into the ledger,
    /// or it would look unpaid until Prolific showed both.
    pub adopted: Money,
}

impl Line {
    pub fn new(submission: SubmissionId, amount: Money, balance: Balance) -> Self {
        // More than is due can only be the record of a payment that Prolific already shows.
        let paid_before = if amount <= balance.due() {
            balance.paid()
        } else {
            balance.recorded
        };
        Self {
            submission,
            amount,
            paid_before,
            adopted: paid_before.less(balance.recorded),
        }
    }

    /// Returns whether Prolific, which has paid the submission `seen` in all, has paid this line.
    pub fn is_within(&self, seen: Money) -> bool {
        seen >= self.paid_before + self.amount
    }
}

/// A change of a payment's state.
#[derive(Clone, Debug)]
pub struct Event {
    pub state: PaymentState,
    pub at: Timestamp,
    pub actor: String,
    pub note: Option<String>,
}

/// Prolific's answer to a list of bonuses. Nothing is paid until it is confirmed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote {
    pub id: String,
    /// This includes fees and tax.
    pub total: Money,
}

#[derive(Clone, Debug)]
pub struct Payment {
    pub id: PaymentId,
    /// These are in the order of their submissions.
    pub lines: Vec<Line>,
    pub quote: Option<Quote>,
    /// The oldest comes first, and there is at least one.
    pub events: Vec<Event>,
}

impl Payment {
    /// This is longer than a pay call can be in flight.
    pub const SETTLING: Duration = Duration::from_mins(2);

    /// Returns the newest event.
    pub fn last(&self) -> &Event {
        &self.events[self.events.len() - 1]
    }

    pub fn state(&self) -> PaymentState {
        self.last().state
    }

    pub fn total(&self) -> Money {
        self.lines.iter().map(|line| line.amount).sum()
    }

    pub fn amount_for(&self, submission: SubmissionId) -> Money {
        let place = self
            .lines
            .binary_search_by_key(&submission, |line| line.submission);
        place.map_or(Money::ZERO, |place| self.lines[place].amount)
    }

    pub fn is_reserved_by(&self, name: &str) -> bool {
        self.state() == PaymentState::Reserved && self.last().actor == name
    }

    /// Returns whether it was reserved and then cancelled, perhaps by a colleague while its lines
    /// were being paid.
    pub fn is_cancelled_reservation(&self) -> bool {
        let states = self.events.iter().map(|event| event.state);
        states.eq([PaymentState::Reserved, PaymentState::Cancelled])
    }

    /// Returns whether the pay call was made, or was about to be, and is known to have paid
    /// nothing.
    pub fn has_failed(&self) -> bool {
        let states: Vec<_> = self.events.iter().map(|event| event.state).collect();
        states.ends_with(&[PaymentState::Uncertain, PaymentState::Cancelled])
    }

    pub fn is_shown_by_prolific(&self, balance: impl Fn(&Line) -> Balance) -> bool {
        let mut lines = self.lines.iter();
        lines.all(|line| line.is_within(balance(line).seen))
    }

    /// Tells whether all its amounts are still owed, and are in no other payment.
    pub fn is_recordable(&self, balance: impl Fn(&Line) -> Balance) -> bool {
        let mut lines = self.lines.iter();
        lines.all(|line| line.amount <= balance(line).recordable())
    }

    /// Tells whether it is a later payment that stands, to any of the `earlier` one's submissions.
    pub fn follows(&self, earlier: &Self) -> bool {
        let is_shared = |line: &Line| self.amount_for(line.submission) > Money::ZERO;
        self.id > earlier.id
            && self.state() != PaymentState::Cancelled
            && earlier.lines.iter().any(is_shared)
    }

    /// Checks that a person may give the payment this outcome now, and otherwise says why not.
    /// `balance` gives the balance of a line's submission.
    pub fn check_settling(
        &self,
        outcome: Outcome,
        now: Timestamp,
        balance: impl Fn(&Line) -> Balance,
    ) -> Result<(), &'static str> {
        use PaymentState::{Cancelled, Paid, Reserved, Uncertain, Unconfirmed};
        match (self.state(), outcome) {
            (Uncertain, Outcome::Cancelled) | (Paid, Outcome::Mistaken)
                if self.quote.is_some() && now < self.last().at + Self::SETTLING =>
            {
                Err(
                    "Prolific may still be paying it. Wait some minutes, sync, and look at your account there",
                )
            }
            (Paid, Outcome::Mistaken) if self.is_shown_by_prolific(&balance) => {
                Err("Prolific shows that it was paid")
            }
            (Reserved | Uncertain, Outcome::Paid | Outcome::Cancelled)
            | (Unconfirmed, Outcome::Cancelled)
            | (Paid, Outcome::Mistaken) => Ok(()),
            (Cancelled, Outcome::Paid) if self.is_cancelled_reservation() => {
                let reason = "some of its amounts are in a later payment, or are no longer due";
                if self.is_recordable(&balance) {
                    Ok(())
                } else {
                    Err(reason)
                }
            }
            _ => Err("this payment has moved on; look at it again"),
        }
    }
}

/// Returns whether Prolific's figures are what `lines` bonuses of `ours` in all should cost.
/// `amount` is its figure without fees, if it gave one.
pub fn quote_is_plausible(ours: Money, lines: usize, amount: Option<Money>, total: Money) -> bool {
    // This allows for the highest fee with the highest tax on it, and for each line's rounding.
    let most = Money(ours.0.saturating_mul(160) / 100) + Money(1).times(2 * lines);
    amount.is_none_or(|amount| amount == ours) && (ours..=most).contains(&total)
}

/// Which of a worker's two ids names them in a list. Sources disagree on which one Prolific wants.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Deserialize,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum IdKind {
    #[default]
    Submission,
    Participant,
}

/// Writes one `id,amount` line for each payee, as Prolific's bulk bonus box and its API take them.
pub fn payment_lines(
    amounts: impl IntoIterator<Item = (String, Money)>,
    currency: Currency,
) -> String {
    let mut payees = Vec::new();
    let mut sums = HashMap::new();
    for (payee, amount) in amounts {
        let sum = sums.entry(payee).or_insert_with_key(|payee| {
            payees.push(payee.clone());
            Money::ZERO
        });
        *sum = *sum + amount;
    }
    let line = |payee: &String| format!("{payee},{}\n", currency.number(sums[payee]));
    payees.iter().map(line).collect::<Vec<_>>().concat()
}

impl IdKind {
    /// Refuses a participant's id where that cannot tell Prolific which of their submissions is meant.
    pub fn check(self, settings: &Settings) -> Result<Self, Invalid> {
        if self == Self::Participant && settings.uses_prolific() && settings.lets_workers_return() {
            return Err(Invalid(
                "a person may have several submissions here, so use submission ids".into(),
            ));
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_in_the_wrong_unit_or_for_other_amounts_is_implausible() {
        let plausible = |amount: Option<u64>, total| {
            quote_is_plausible(Money(101), 2, amount.map(Money), Money(total))
        };
        assert!(plausible(Some(101), 135) && plausible(None, 153) && plausible(None, 101));
        assert!(!plausible(None, 13_500) && !plausible(None, 1) && !plausible(Some(100), 135));
    }
}
