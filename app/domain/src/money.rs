//! Amounts in a currency's smallest unit, so that no sum is ever rounded by accident.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::parse::Invalid;
use crate::words::grouped;

/// A currency of ISO 4217. It displays as its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Currency(iso_currency::Currency);

impl Currency {
    pub const USD: Self = Self(iso_currency::Currency::USD);
    pub const GBP: Self = Self(iso_currency::Currency::GBP);
    const EUR: Self = Self(iso_currency::Currency::EUR);
    pub const ON_PROLIFIC: [Self; 2] = [Self::USD, Self::GBP];

    /// Returns how many digits an amount has after its point: 2 for dollars, and 0 for yen.
    fn decimals(self) -> usize {
        self.0.exponent().unwrap_or(0).into()
    }

    /// Returns this many whole dollars, yen or the like.
    pub fn units(self, count: u64) -> Money {
        Money(count * 10u64.pow(self.0.exponent().unwrap_or(0).into()))
    }

    /// Other currencies share their symbols, or have ones that few readers know.
    fn has_familiar_symbol(self) -> bool {
        [Self::USD, Self::GBP, Self::EUR].contains(&self)
    }

    /// Returns the least that Prolific allows for an hour, in either of its two currencies.
    pub fn prolific_minimum(self) -> Money {
        Money(if self == Self::GBP { 600 } else { 800 })
    }

    /// Writes an amount for people, as "$1,200.50" or "250 JPY".
    pub fn format(self, amount: Money) -> String {
        let number = self.number(amount);
        let fraction = number.trim_start_matches(|c: char| c.is_ascii_digit());
        let whole = usize::try_from(amount.0 / self.units(1).0).unwrap_or(usize::MAX);
        if self.has_familiar_symbol() {
            format!("{}{}{fraction}", self.0.symbol(), grouped(whole))
        } else {
            format!("{}{fraction} {self}", grouped(whole))
        }
    }

    /// Writes an amount for programs, as "2.50" or "250".
    pub fn number(self, amount: Money) -> String {
        let decimals = self.decimals();
        let digits = format!("{:0width$}", amount.0, width = decimals + 1);
        match digits.split_at(digits.len() - decimals) {
            (whole, "") => whole.to_owned(),
            (whole, fraction) => format!("{whole}.{fraction}"),
        }
    }

    /// Returns the typed amount without this currency's code or symbol at either end.
    fn without_name(self, typed: &str) -> String {
        let mut number = typed.trim().to_uppercase();
        for name in [self.to_string(), self.0.symbol().to_string().to_uppercase()] {
            let bare = number
                .strip_prefix(&name)
                .or_else(|| number.strip_suffix(&name));
            number = bare.unwrap_or(&number).trim().to_owned();
        }
        number
    }
}

impl FromStr for Currency {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        // Gold and the other codes without a smallest unit are not money to be paid in.
        iso_currency::Currency::from_code(&typed.trim().to_uppercase())
            .filter(|currency| currency.exponent().is_some())
            .map(Self)
            .ok_or_else(|| {
                Invalid::value(
                    typed,
                    "is not a currency’s ISO code, such as USD, EUR or JPY",
                )
            })
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.code())
    }
}

/// An amount in minor units. Only a [`Currency`] can write it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Money(pub u64);

impl Money {
    pub const ZERO: Self = Self(0);

    /// Reads "15", "15.5", "15,00" or "$1,500.00". A symbol or code must be `currency`'s.
    pub fn parse(typed: &str, currency: Currency) -> Result<Self, Invalid> {
        // An hour's pay is in the millions in some currencies, and 10,000 dollars are a mistake.
        let max_digits = if currency.has_familiar_symbol() { 4 } else { 9 };
        Self::parse_up_to(typed, currency, max_digits)
    }

    /// Reads a whole study's budget, which may be far larger than what one worker gets.
    pub fn parse_budget(typed: &str, currency: Currency) -> Result<Self, Invalid> {
        let amount = Self::parse_up_to(typed, currency, 12);
        // Budgets are typed with commas between their thousands, which is certain if a point or a second comma follows.
        let groups: Vec<_> = typed
            .trim()
            .split('.')
            .next()
            .unwrap_or_default()
            .split(',')
            .collect();
        let is_grouped = groups[1..].iter().all(|group| group.len() == 3)
            && (groups.len() > 2 || typed.contains('.'));
        match amount {
            Err(_) if is_grouped => Self::parse_up_to(&typed.replace(',', ""), currency, 12),
            amount => amount,
        }
    }

    fn parse_up_to(typed: &str, currency: Currency, max_digits: usize) -> Result<Self, Invalid> {
        let number = currency.without_name(typed);
        let read = |number: &str| parse_scaled(number, max_digits, currency.decimals()).map(Self);
        // Commas between thousands are certain only in the very form that Tacit writes.
        let as_written = || {
            read(&number.replace(',', "")).filter(|&amount| currency.format(amount) == typed.trim())
        };
        read(&number).or_else(as_written).ok_or_else(|| {
            let with_decimals = |whole: &str, digit: &str| match currency.decimals() {
                0 => whole.to_owned(),
                decimals => format!("{whole}.{}", digit.repeat(decimals)),
            };
            let range = format!(
                "from {} to {}, such as “{}”",
                with_decimals("0", "0"),
                with_decimals(&"9".repeat(max_digits), "9"),
                with_decimals(
                    if currency.decimals() == 0 {
                        "1500"
                    } else {
                        "15"
                    },
                    "0"
                ),
            );
            Invalid::value(
                typed,
                format_args!("is not an amount in {currency} {range}"),
            )
        })
    }

    /// Reads a confirmed total in one of Prolific's currencies. It may be larger than any one amount.
    pub fn parse_total(typed: &str) -> Result<Self, Invalid> {
        let total = parse_scaled(typed.trim().trim_start_matches(['$', '£']), 9, 2).map(Self);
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

    /// Divides it by a count above zero, to the nearest of the currency's smallest units.
    pub fn shared_by(self, count: usize) -> Self {
        Self(self.0.saturating_add(count as u64 / 2) / count as u64)
    }

    pub fn times(self, count: usize) -> Self {
        Self(self.0.saturating_mul(count as u64))
    }
}

/// Reads a number of up to `max_digits` digits, and returns it in units of its last of `decimals`
/// places.
fn parse_scaled(number: &str, max_digits: usize, decimals: usize) -> Option<u64> {
    let (whole, fraction) = number.split_once(['.', ',']).unwrap_or((number, "0"));
    // “1,500” and “1.000” may be meant as thousands. Only a currency with three places can say otherwise.
    let may_be_thousands = fraction.len() == 3 && (decimals < 3 || number.contains(','));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let needed = fraction.trim_end_matches('0');
    if !is_digits(whole)
        || !is_digits(fraction)
        || may_be_thousands
        || whole.len() > max_digits
        || needed.len() > decimals
    {
        return None;
    }
    format!("{whole}{needed:0<decimals$}").parse().ok()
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

/// What Prolific charges on top of pay, in hundredths of a percent. It displays as `33.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fee(pub u64);

impl Fee {
    /// Returns the fee on this amount, rounded up to the cent.
    pub fn on(self, amount: Money) -> Money {
        Money(amount.0.saturating_mul(self.0).div_ceil(10_000))
    }
}

impl FromStr for Fee {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let fee = parse_scaled(typed.trim().trim_end_matches('%').trim_end(), 3, 2);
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
                Money::parse(typed, Currency::USD),
                Ok(Money(cents)),
                "{typed}"
            );
        }
        for typed in [
            "", "1,500", "1.005", "-1", "+1", "1e2", "£15", "1.-5", "10000",
        ] {
            assert!(Money::parse(typed, Currency::USD).is_err(), "{typed}");
        }
    }

    #[test]
    fn each_currency_has_its_own_minor_units() {
        for (code, typed, minor, written) in [
            ("jpy", "¥1500", 1500, "1,500 JPY"),
            ("JPY", "10.00", 10, "10 JPY"),
            ("KWD", "4.25", 4250, "4.250 KWD"),
            ("EUR", "12,5 €", 1250, "€12.50"),
            ("IDR", "150000 idr", 15_000_000, "150,000.00 IDR"),
        ] {
            let currency: Currency = code.parse().unwrap();
            assert_eq!(Money::parse(typed, currency), Ok(Money(minor)), "{typed}");
            assert_eq!(currency.format(Money(minor)), written);
        }
        for (code, typed) in [
            ("JPY", "1.5"),
            ("JPY", "1,000"),
            ("JPY", "1.000"),
            ("KWD", "1,500"),
        ] {
            assert!(
                Money::parse(typed, code.parse().unwrap()).is_err(),
                "{typed}"
            );
        }
        assert!("XAU".parse::<Currency>().is_err());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn what_is_written_reads_back(minor in 0..1_000_000u64, code in "GBP|JPY|KWD|CHF|CLF") {
            let currency: Currency = code.parse().unwrap();
            prop_assert_eq!(Money::parse(&currency.format(Money(minor)), currency), Ok(Money(minor)));
        }
    }
}
