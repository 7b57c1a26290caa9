//! What a worker earns: a base for the estimated time, and a bonus for taking longer.

use std::time::Duration;

use statrs::distribution::{ContinuousCDF, Normal};

use crate::money::{Currency, Money};

/// The pay on offer. A submission keeps the terms that were in force at its consent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    pub hourly_rate: Money,
    pub currency: Currency,
    pub estimate: Duration,
    pub bonus_cap: Money,
}

impl Terms {
    /// Returns the pay for the estimated time.
    pub fn base(&self) -> Money {
        self.pay_for(self.estimate)
    }

    /// Returns the cap of a study that states none. Ten units are next to nothing in many
    /// currencies, so there it is what $10 are at $15 an hour.
    pub fn default_cap(&self) -> Money {
        let ten = self.currency.units(10);
        if Currency::ON_PROLIFIC.contains(&self.currency) {
            return ten;
        }
        ten.max(self.pay_for(Duration::from_mins(40)))
    }

    /// Returns the cap for terms that replace the `old` ones and state none. A default stays the
    /// default, and in a new currency any other cap pays for as much time as it did.
    pub(super) fn cap_after(&self, old: &Self) -> Money {
        if old.bonus_cap == old.default_cap() {
            return self.default_cap();
        }
        if self.currency == old.currency {
            return old.bonus_cap;
        }
        let scaled = old.bonus_cap.0.saturating_mul(self.hourly_rate.0);
        let scaled = scaled.checked_div(old.hourly_rate.0);
        scaled.map_or_else(|| self.default_cap(), Money)
    }

    pub fn is_unpaid(&self) -> bool {
        self.hourly_rate == Money::ZERO
    }

    /// Returns the estimate in whole minutes, as Prolific takes it.
    pub fn listed_minutes(&self) -> u64 {
        self.estimate.as_secs().div_ceil(60)
    }

    /// Returns the hourly rate that Prolific works out from the base and the whole minutes, and
    /// shows to workers.
    pub fn listed_rate(&self) -> Money {
        self.base()
            .hourly(Duration::from_mins(self.listed_minutes()))
    }

    /// Returns the pay for the time beyond the estimate, up to the cap.
    pub fn bonus(&self, time: Duration) -> Money {
        self.pay_for(time.saturating_sub(self.estimate))
            .min(self.bonus_cap)
    }

    /// Returns the largest bonus that a worker can earn.
    pub fn highest_bonus(&self) -> Money {
        if self.is_unpaid() {
            Money::ZERO
        } else {
            self.bonus_cap
        }
    }

    /// Returns the mean bonus if workers' times are log-normal around the estimate: one in six takes 1.65 times as long or more.
    pub fn likely_bonus(&self) -> Money {
        const SPREAD: f64 = 0.5;
        const WORKERS: u32 = 100;
        let bonus = |rank: u32| {
            let deviation =
                Normal::standard().inverse_cdf((f64::from(rank) + 0.5) / f64::from(WORKERS));
            self.bonus(self.estimate.mul_f64((SPREAD * deviation).exp()))
        };
        Money(
            (0..WORKERS)
                .map(bonus)
                .sum::<Money>()
                .0
                .div_ceil(WORKERS.into()),
        )
    }

    /// Returns whether the cap lowers the bonus for this time.
    pub fn caps(&self, time: Duration) -> bool {
        self.pay_for(time.saturating_sub(self.estimate)) > self.bonus_cap
    }

    /// Returns the pay for this time at the hourly rate, rounded up to the currency's smallest unit.
    fn pay_for(&self, time: Duration) -> Money {
        Money(
            self.hourly_rate
                .0
                .saturating_mul(time.as_secs())
                .div_ceil(3600),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bonus_pays_for_overtime_rounded_up_and_capped() {
        let terms = Terms {
            hourly_rate: Money(1500),
            currency: Currency::USD,
            estimate: Duration::from_mins(10),
            bonus_cap: Money(1000),
        };
        assert_eq!(terms.base(), Money(250));
        for (seconds, cents) in [(540, 0), (600, 0), (601, 1), (840, 100), (86_400, 1000)] {
            assert_eq!(
                terms.bonus(Duration::from_secs(seconds)),
                Money(cents),
                "{seconds} s"
            );
        }
    }
}
