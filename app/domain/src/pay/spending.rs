//! What a study has cost, what it may yet come to owe, and whether its budget has room for another worker.

use crate::collect::pay_hold::PayHold;
use crate::collect::submission::{Status, Submission};
use crate::money::Money;
use crate::study::Settings;
use crate::words::plural;

/// With fewer finishers, a projection goes by the estimate and not by their times.
pub const FINISHERS_FOR_A_PROJECTION: usize = 5;

/// All amounts are without fees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spending {
    /// Base pay and bonuses, whether or not they are paid yet.
    pub earned: Money,
    /// The most that unfinished and held work can add.
    pub reserved: Money,
    /// The submissions that this is reserved for.
    pub unsettled: usize,
    pub finishers: usize,
    /// What the finishers' times would earn as bonuses under today's terms.
    bonuses_today: Money,
    /// The base, or Prolific's reward if that is higher.
    next_base: Money,
}

impl Spending {
    /// Adds up submissions, each with the number that are like it. `reward` is the highest that Prolific offers.
    pub fn new<'a>(
        settings: &Settings,
        reward: Money,
        alike: impl IntoIterator<Item = (&'a Submission, usize)>,
    ) -> Self {
        let mut sum = Self {
            next_base: settings.terms.base().max(reward),
            ..Self::default()
        };
        for (one, count) in alike {
            let earned = one.base() + one.bonus();
            let reserved = one.highest_pay(settings).less(earned);
            sum.earned = sum.earned + earned.times(count);
            sum.reserved = sum.reserved + reserved.times(count);
            sum.unsettled += if reserved > Money::ZERO { count } else { 0 };
            if let Some(credit) = one.times.credit {
                sum.finishers += count;
                sum.bonuses_today =
                    sum.bonuses_today + settings.terms.bonus(credit.time).times(count);
            }
        }
        sum
    }

    /// Returns the budget that it takes to admit one more worker, who may earn the highest bonus.
    pub fn needed_for_another(&self, settings: &Settings) -> Money {
        settings
            .with_fee(self.earned + self.reserved + self.next_base + settings.terms.highest_bonus())
    }

    pub fn has_room(&self, settings: &Settings) -> bool {
        settings
            .budget
            .is_none_or(|budget| self.needed_for_another(settings) <= budget)
    }

    /// Tells whether the budget would have room if nothing were held for unsettled work.
    pub fn may_gain_room(&self, settings: &Settings) -> bool {
        Self {
            reserved: Money::ZERO,
            ..*self
        }
        .has_room(settings)
    }

    /// Says why nobody is admitted, if the budget has no room.
    pub fn lack_of_room(&self, settings: &Settings) -> Option<String> {
        let budget = settings.budget.filter(|_| !self.has_room(settings))?;
        let money = |amount| settings.terms.currency.format(amount);
        let reserved = (self.unsettled > 0).then(|| {
            format!(
                " {} is held for {} that may yet be owed, and what is not earned becomes free again.",
                money(settings.with_fee(self.reserved)),
                plural(self.unsettled, "submission")
            )
        });
        Some(format!(
            "The budget of {} is reached, so nobody more is admitted. One more worker takes a budget of {}.{}",
            money(budget),
            money(self.needed_for_another(settings)),
            reserved.unwrap_or_default()
        ))
    }

    /// Returns the likely total, with fees, if each of the batches that are left takes one worker.
    pub fn projected(&self, settings: &Settings, batches_left: usize) -> Money {
        let bonuses = if self.finishers < FINISHERS_FOR_A_PROJECTION {
            settings.terms.likely_bonus().times(batches_left)
        } else {
            self.bonuses_today
                .times(batches_left)
                .shared_by(self.finishers)
        };
        settings.with_fee(self.earned + self.next_base.times(batches_left) + bonuses)
    }
}

impl Submission {
    /// Returns the most that it can come to, unless a researcher grants more. It is zero once that is settled.
    fn highest_pay(&self, settings: &Settings) -> Money {
        let base = self
            .terms
            .base()
            .max(self.prolific.reward.unwrap_or_default());
        let is_held = self.pay.hold.is_some_and(PayHold::awaits_decision);
        let bonus = match (self.times.credit, self.status) {
            (_, Status::Returned | Status::Rejected) => return Money::ZERO,
            (Some(credit), _) if is_held => self.terms.bonus(credit.time),
            // Someone who seems to have left can still come back, finish and be owed.
            (None, Status::Unfinished | Status::Excluded) => self.terms.highest_bonus(),
            // Its worker is paid once, and their other submission reserves that unless the terms have changed.
            (None, Status::Restarted) if self.terms != settings.terms => self.terms.highest_bonus(),
            _ => return Money::ZERO,
        };
        base + bonus.max(self.bonus())
    }
}

impl Settings {
    /// Adds Prolific's fee, if the study recruits there.
    pub fn with_fee(&self, pay: Money) -> Money {
        if self.uses_prolific() {
            pay + self.fee.on(pay)
        } else {
            pay
        }
    }
}

pub struct Finances {
    pub spending: Spending,
    /// Absent unless its workers write captions.
    pub caption_cost: Option<CaptionCost>,
    /// Tacit has paused its listing on Prolific, and has admitted nobody since.
    pub has_paused_listing: bool,
}

/// What a study's captions have cost, with their checks.
#[derive(Clone, Copy, Debug)]
pub struct CaptionCost {
    /// With fees.
    pub total: Money,
    pub includes_checks: bool,
    /// Workers' captions that count, and are neither wrong nor disputed.
    pub usable: usize,
}

impl CaptionCost {
    pub fn each(self) -> Option<Money> {
        (self.usable > 0).then(|| self.total.shared_by(self.usable))
    }
}
