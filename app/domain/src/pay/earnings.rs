//! What one submission has earned: its base pay and its bonus.

use std::time::Duration;

use super::ledger::{Balance, IdKind};
use crate::collect::submission::{Grant, Submission};
use crate::money::Money;
use crate::prolific::ProlificId;

impl Submission {
    /// Finished work is paid even when it is surplus or excluded, but not once it is withdrawn.
    fn paid_time(&self) -> Option<Duration> {
        self.credit
            .filter(|_| !self.on_prolific.is_withdrawn())
            .map(|credit| credit.time)
    }

    pub fn base(&self) -> Money {
        self.paid_time().map_or(Money::ZERO, |_| {
            self.prolific_reward.unwrap_or(self.terms.base())
        })
    }

    /// The part of the promised base that Prolific's reward does not cover.
    pub fn shortfall(&self) -> Money {
        self.paid_time()
            .map_or(Money::ZERO, |_| self.terms.base().less(self.base()))
    }

    /// Tells whoever sets the bonus that some of it is base pay.
    pub fn shortfall_warning(&self) -> Option<String> {
        (self.shortfall() > Money::ZERO).then(|| {
            format!(
                "Prolific’s reward is {} short of their base, and that is not added to a bonus that you set.",
                self.terms.currency.format(self.shortfall())
            )
        })
    }

    /// The cap limits only the pay for overtime, and never the shortfall.
    pub fn earned_bonus(&self) -> Money {
        self.paid_time()
            .map_or(Money::ZERO, |time| self.terms.bonus(time))
            + self.shortfall()
    }

    pub fn is_capped(&self) -> bool {
        self.paid_time().is_some_and(|time| self.terms.caps(time))
    }

    /// One that was made before the finish lapses once the worker has earned more.
    pub fn grant_in_force(&self) -> Option<&Grant> {
        self.grant
            .as_ref()
            .filter(|grant| !grant.is_early || grant.amount >= self.earned_bonus())
    }

    pub fn bonus(&self) -> Money {
        self.grant_in_force()
            .map_or_else(|| self.earned_bonus(), |grant| grant.amount)
    }

    pub fn balance(&self) -> Balance {
        Balance {
            owed: self.bonus(),
            recorded: self.recorded,
            held: self.held,
            seen: self.on_prolific.bonus,
        }
    }

    pub fn prolific_id(&self, kind: IdKind) -> Option<&ProlificId> {
        match kind {
            IdKind::Submission => self.prolific_submission_id.as_ref(),
            IdKind::Participant => self.participant_id.as_ref(),
        }
    }
}
