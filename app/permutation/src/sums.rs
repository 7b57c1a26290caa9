//! The counts that change sides with a worker, and the rates that follow from them.

use std::iter::Sum;
use std::ops::{Add, Mul, Sub};

/// The counts of one worker or of several.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    pub captions: f64,
    pub hits: f64,
    /// The hits of a random sample that are true or false.
    pub decided: f64,
    /// The true ones among those.
    pub trues: f64,
}

impl Sums {
    /// Returns the share of captions that are true, if it is known. It is estimated afresh for each
    /// arrangement, so that the test allows for unlabelled hits.
    pub(crate) fn rate(self) -> Option<f64> {
        let is_known = self.captions > 0.0 && (self.decided > 0.0 || self.hits == 0.0);
        is_known.then(|| self.per_true() * self.trues)
    }

    /// Returns how much of the rate each true hit of the sample stands for.
    fn per_true(self) -> f64 {
        ratio_or_zero(self.hits / self.captions, self.decided)
    }

    /// Returns how much the rate rises with one more of each count.
    pub(crate) fn slopes(self) -> Self {
        let rate = self.per_true() * self.trues;
        Self {
            captions: -rate / self.captions,
            hits: ratio_or_zero(rate, self.hits),
            decided: -ratio_or_zero(rate, self.decided),
            trues: self.per_true(),
        }
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        self.combine(self, |count, _| factor * count)
    }

    /// Multiplies each count by its weight, and adds them up.
    pub(crate) fn weighted_by(self, weights: Self) -> f64 {
        let terms = self.combine(weights, Mul::mul);
        terms.captions + terms.hits + terms.decided + terms.trues
    }

    /// Applies an operation to each count and its counterpart in `other`.
    fn combine(self, other: Self, by: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            captions: by(self.captions, other.captions),
            hits: by(self.hits, other.hits),
            decided: by(self.decided, other.decided),
            trues: by(self.trues, other.trues),
        }
    }
}

/// The error of a difference between the rates of two sides of these sizes is inversely proportional to this.
pub(crate) fn precision(first: f64, second: f64) -> f64 {
    ratio_or_zero(first * second, first + second).sqrt()
}

fn ratio_or_zero(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, Add::add)
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, Sub::sub)
    }
}

impl<'a> Sum<&'a Self> for Sums {
    fn sum<I: Iterator<Item = &'a Self>>(workers: I) -> Self {
        workers.fold(Self::default(), |sum, &worker| sum + worker)
    }
}

/// The counts of both conditions under one arrangement.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sides {
    pub first: Sums,
    pub second: Sums,
}

impl Sides {
    pub fn precision(self) -> f64 {
        precision(self.first.captions, self.second.captions)
    }

    /// Returns the size of the difference in rate, if both rates are known.
    pub fn gap(self) -> Option<f64> {
        Some((self.first.rate()? - self.second.rate()?).abs())
    }
}

impl Add for Sides {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            first: self.first + other.first,
            second: self.second + other.second,
        }
    }
}

impl Sum for Sides {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
