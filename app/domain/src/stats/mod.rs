//! The statistics behind the results. `docs/statistics.md` and `docs/benchmarks.md` give the methods.

pub mod crossed;
pub mod interval;
pub mod mover;
pub mod paired;
pub mod power_law;
pub mod ratio;

use std::collections::BTreeMap;

pub use tacit_permutation as permutation;

/// Converts a count to a real number. Counts here are far below 2^53, where this stops being exact.
#[expect(clippy::cast_precision_loss)]
pub fn real(count: usize) -> f64 {
    count as f64
}

/// How often each whole number occurs.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Histogram(BTreeMap<usize, usize>);

impl Histogram {
    pub fn add(&mut self, value: usize, times: usize) {
        *self.0.entry(value).or_default() += times;
    }

    pub fn merge(&mut self, other: &Self) {
        for (&value, &times) in &other.0 {
            self.add(value, times);
        }
    }

    /// Returns how many values were added.
    pub fn count(&self) -> usize {
        self.0.values().sum()
    }

    pub fn sum(&self) -> usize {
        self.0.iter().map(|(value, times)| value * times).sum()
    }

    pub fn mean(&self) -> Option<f64> {
        (self.count() > 0).then(|| real(self.sum()) / real(self.count()))
    }

    /// Returns the value below which this share of the values lies. Between two values it
    /// interpolates, as NumPy does by default.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let rank = share * real(self.count().checked_sub(1)?);
        let below = self.value_at(rank.floor())?;
        let above = self.value_at(rank.ceil())?;
        Some(below + (above - below) * rank.fract())
    }

    /// Returns the value with this rank, where the lowest has rank 0.
    fn value_at(&self, rank: f64) -> Option<f64> {
        let mut seen = 0;
        for (&value, &times) in &self.0 {
            seen += times;
            if real(seen) > rank {
                return Some(real(value));
            }
        }
        None
    }
}

impl FromIterator<(usize, usize)> for Histogram {
    fn from_iter<I: IntoIterator<Item = (usize, usize)>>(counts: I) -> Self {
        let mut histogram = Self::default();
        for (value, times) in counts.into_iter().filter(|(_, times)| *times > 0) {
            histogram.add(value, times);
        }
        histogram
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_numpy() {
        let words = Histogram::from_iter([(8, 2), (9, 1), (12, 2), (40, 1)]);
        let quantiles = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| words.quantile(share).unwrap());
        assert_eq!(format!("{quantiles:?}"), "[8.0, 8.25, 10.5, 12.0, 40.0]");
        assert_eq!(Histogram::default().quantile(0.5), None);
    }
}
