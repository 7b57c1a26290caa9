//! Amounts in whole cents or pence, so that no sum is ever rounded by accident.

use std::fmt;
use std::time::Duration;

use crate::parse::Invalid;

/// The currencies that Prolific pays in.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Currency {
    Usd,
    Gbp,
}

impl Currency {
    pub fn symbol(self) -> char {
        match self {
            Self::Usd => '$',
            Self::Gbp => '£',
        }
    }

    /// Returns the least that Prolific allows for an hour.
    pub fn minimum_rate(self) -> Money {
        match self {
            Self::Usd => Money(800),
            Self::Gbp => Money(600),
        }
    }

    /// Writes an amount with its symbol, as "$2.50".
    pub fn format(self, amount: Money) -> String {
        format!("{}{amount}", self.symbol())
    }
}

/// An amount in minor units. It displays in major units: `2.50`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Money(pub u64);

impl Money {
    pub const ZERO: Self = Self(0);

    /// Reads "15", "15.5", "15,00" or "$15.00", up to 9999.99. A symbol must be `currency`'s.
    pub fn parse(typed: &str, currency: Currency) -> Result<Self, Invalid> {
        let number = typed
            .trim()
            .trim_start_matches(currency.symbol())
            .trim_start();
        parse_hundredths(number, 4).map(Self).ok_or_else(|| {
            let range = "from 0.00 to 9999.99, such as “15.00”";
            Invalid::value(
                typed,
                format_args!("is not an amount in {currency} {range}"),
            )
        })
    }

    /// Reads a confirmed total, which may be larger than any one amount.
    pub fn parse_total(typed: &str) -> Result<Self, Invalid> {
        let total = parse_hundredths(typed.trim().trim_start_matches(['$', '£']), 9).map(Self);
        total.ok_or_else(|| Invalid::value(typed, "is not a total, such as 12.34"))
    }

    /// Subtracts `other`, and stops at zero.
    pub fn less(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    /// Returns the hourly rate of earning this amount in that time.
    pub fn hourly(self, time: Duration) -> Self {
        Self(self.0.saturating_mul(3600) / time.as_secs().max(1))
    }

    pub fn median(mut amounts: Vec<Self>) -> Option<Self> {
        amounts.sort_unstable();
        let above = *amounts.get(amounts.len() / 2)?;
        let below = amounts[(amounts.len() - 1) / 2];
        Some(Self(above.0.midpoint(below.0)))
    }

    pub fn times(self, count: usize) -> Self {
        Self(self.0.saturating_mul(count as u64))
    }
}

/// Reads a number of up to `max_digits` digits and two decimals, and returns it in hundredths.
fn parse_hundredths(number: &str, max_digits: usize) -> Option<u64> {
    let (whole, decimals) = number.split_once(['.', ',']).unwrap_or((number, "0"));
    let digits = |part: &str, most: usize| {
        let is_plain = part.len() <= most && part.bytes().all(|byte| byte.is_ascii_digit());
        part.parse::<u64>().ok().filter(|_| is_plain)
    };
    let per_decimal = if decimals.len() == 1 { 10 } else { 1 };
    Some(digits(whole, max_digits)? * 100 + digits(decimals, 2)? * per_decimal)
}

impl std::ops::Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl std::iter::Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, |sum, amount| sum + amount)
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:02}", self.0 / 100, self.0 % 100)
    }
}

/// What Prolific charges on top of pay, in hundredths of a percent. It displays as `33.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fee(pub u64);

impl Fee {
    /// Returns the fee on this amount, rounded up to the cent.
    pub fn on(self, amount: Money) -> Money {
        Money(amount.0.saturating_mul(self.0).div_ceil(10_000))
    }
}

impl std::str::FromStr for Fee {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let fee = parse_hundredths(typed.trim().trim_end_matches('%').trim_end(), 3);
        let fee = fee.filter(|&fee| fee <= 10_000).map(Self);
        fee.ok_or_else(|| Invalid::value(typed, "is not a percentage from 0 to 100, such as 33.3"))
    }
}

impl fmt::Display for Fee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = format!(".{:02}", self.0 % 100);
        write!(
            f,
            "{}{}",
            self.0 / 100,
            decimals.trim_end_matches(['0', '.'])
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    #[test]
    fn reads_amounts_exactly_or_not_at_all() {
        for (typed, cents) in [
            ("15", 1500),
            ("15.5", 1550),
            ("15,05", 1505),
            ("$ 0.29", 29),
        ] {
            assert_eq!(
                Money::parse(typed, Currency::Usd),
                Ok(Money(cents)),
                "{typed}"
            );
        }
        for typed in [
            "", "1,500", "1.005", "-1", "+1", "1e2", "£15", "1.-5", "10000",
        ] {
            assert!(Money::parse(typed, Currency::Usd).is_err(), "{typed}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn what_is_written_reads_back(pence in 0..1_000_000u64) {
            let written = Currency::Gbp.format(Money(pence));
            prop_assert_eq!(Money::parse(&written, Currency::Gbp), Ok(Money(pence)));
        }
    }
}
