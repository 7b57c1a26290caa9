//! What one submission has earned: its base pay and its bonus.

use std::time::Duration;

use super::ledger::{Balance, IdKind};
use crate::collect::submission::{Grant, Submission};
use crate::money::Money;
use crate::recruitment::Recruitment;

impl Submission {
    /// Returns the time to pay for. Finished work is paid even when it is surplus or excluded, but
    /// not while it is held, or once it is withdrawn.
    fn paid_time(&self) -> Option<Duration> {
        self.times
            .credit
            .filter(|_| self.pay.hold.is_none() && !self.prolific.reported.is_withdrawn())
            .map(|credit| credit.time)
    }

    /// Returns the base pay: Prolific's reward if that is known, and otherwise the promised base.
    pub fn base(&self) -> Money {
        // Prolific pays for what it approves, even if a researcher has refused it here.
        if self.paid_time().is_none() && !self.is_approved_despite_refusal() {
            return Money::ZERO;
        }
        self.prolific.reward.unwrap_or(self.terms.base())
    }

    /// Returns the part of the promised base that Prolific's reward does not cover.
    pub fn shortfall(&self) -> Money {
        if self.paid_time().is_none() {
            return Money::ZERO;
        }
        self.terms.base().less(self.base())
    }

    /// Returns the part of the bonus that makes up for the shortfall.
    pub fn shortfall_in_bonus(&self) -> Money {
        match self.grant_in_force() {
            Some(grant) if grant.is_whole => Money::ZERO,
            _ => self.shortfall(),
        }
    }

    /// Returns the bonus that this grant comes to.
    fn granted(&self, grant: &Grant) -> Money {
        if grant.is_whole {
            grant.amount
        } else {
            grant.amount + self.shortfall()
        }
    }

    /// Tells whether a grant of this amount is so large that its decimal point may have been left out.
    pub fn is_large_grant(&self, amount: Money) -> bool {
        let is_set_already = self
            .pay
            .grant
            .as_ref()
            .is_some_and(|set| set.amount == amount);
        amount > self.terms.default_cap().max(self.earned_bonus()) && !is_set_already
    }

    /// Writes its grant for a form to send back, so that a colleague's change is noticed.
    pub fn grant_as_text(&self) -> String {
        self.pay.grant.as_ref().map_or_else(String::new, |grant| {
            format!("{} {} {}", grant.amount.0, grant.is_whole, grant.reason)
        })
    }

    /// Returns the pay for overtime plus the shortfall. The cap limits only the first.
    pub fn earned_bonus(&self) -> Money {
        let overtime = self
            .paid_time()
            .map_or(Money::ZERO, |time| self.terms.bonus(time));
        overtime + self.shortfall()
    }

    /// Returns whether the cap has lowered the pay for overtime.
    pub fn is_capped(&self) -> bool {
        self.paid_time().is_some_and(|time| self.terms.caps(time))
    }

    /// Returns the bonus that a researcher set. One that was set before the finish lapses once the
    /// worker has earned more.
    pub fn grant_in_force(&self) -> Option<&Grant> {
        self.pay
            .grant
            .as_ref()
            .filter(|grant| !grant.is_early || self.granted(grant) >= self.earned_bonus())
    }

    /// Returns the bonus that is owed: the one that a researcher set, or else the earned one.
    pub fn bonus(&self) -> Money {
        self.grant_in_force()
            .map_or_else(|| self.earned_bonus(), |grant| self.granted(grant))
    }

    /// Returns the part of the base that goes through the ledger. Prolific pays the base itself.
    pub fn base_in_ledger(&self) -> Money {
        match self.identity.recruitment {
            Recruitment::Prolific => Money::ZERO,
            Recruitment::Panel | Recruitment::Open | Recruitment::Invited => self.base(),
        }
    }

    /// Returns how much of the bonus has been paid. What is paid goes to the base first.
    pub fn bonus_paid(&self) -> Money {
        self.balance().paid().less(self.base_in_ledger())
    }

    pub fn balance(&self) -> Balance {
        Balance {
            owed: self.base_in_ledger() + self.bonus(),
            recorded: self.pay.recorded,
            held: self.pay.reserved,
            seen: if self.prolific.is_in_other_currency {
                Money::ZERO
            } else {
                self.prolific.reported.bonus
            },
        }
    }

    /// Returns the id that names its worker in a list of payments. Outside Prolific that is their
    /// pseudonym, unless they have an id that is safe in such a list. On a panel the pseudonym is in
    /// brackets, which no such id has, because it might be someone else's id too.
    pub fn payee(&self, kind: IdKind) -> Option<String> {
        match (self.identity.recruitment, kind) {
            (Recruitment::Prolific, IdKind::Submission) => {
                Some(self.prolific.submission_id.as_ref()?.to_string())
            }
            (Recruitment::Prolific, IdKind::Participant) => {
                Some(self.identity.participant_id.as_ref()?.to_string())
            }
            (Recruitment::Panel | Recruitment::Invited, _) => {
                let id = self
                    .identity
                    .participant_id
                    .as_ref()
                    .filter(|id| id.is_plain());
                Some(id.map_or_else(
                    || format!("({})", self.identity.worker),
                    ToString::to_string,
                ))
            }
            (Recruitment::Open, _) => Some(self.identity.worker.to_string()),
        }
    }

    /// Tells whether anyone could be paid for it. On Prolific that takes an id.
    pub fn has_payee(&self) -> bool {
        self.identity.participant_id.is_some() || self.identity.recruitment != Recruitment::Prolific
    }
}
