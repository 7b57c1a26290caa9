//! The part of an assisted interval that comes from labelling only some of the hits.
//!
//! An interval on the hits' values sees no such error in a stratum whose labels all agree, however
//! few they are. Wilson's interval for each stratum does, so it takes the place of that part.

use crate::results::HitCounts;
use crate::stats::interval::wilson;
use crate::stats::real;

/// This is the normal quantile of a 95% interval.
const Z: f64 = 1.96;

/// Each error is a pair: how far a 95% interval reaches below the rate, and above it.
#[derive(Clone, Debug)]
pub(super) struct LabelError {
    strata: Vec<HitCounts>,
    captions: f64,
}

impl LabelError {
    pub fn new(strata: Vec<HitCounts>, captions: f64) -> Self {
        Self { strata, captions }
    }

    pub fn now(&self) -> [f64; 2] {
        self.over_strata(1.0, |counts, size| wilson_error(true_share(counts), size))
    }

    /// Predicts it after `more` labels. The next ones may not all agree, even if all have so far.
    pub fn after(&self, more: usize) -> [f64; 2] {
        let decided: usize = self.strata.iter().map(HitCounts::decided).sum();
        self.over_strata(real(decided + more) / real(decided), |counts, size| {
            wilson_error(
                (real(counts.true_hits) + 0.5) / (real(counts.decided()) + 1.0),
                size,
            )
        })
    }

    /// Takes the part that the labels' own spread explains out of an interval's error.
    pub fn taken_from(&self, whole: [f64; 2]) -> [f64; 2] {
        let [seen, _] = self.over_strata(1.0, |counts, size| {
            let share = true_share(counts);
            [Z * (share * (1.0 - share) / size).sqrt(); 2]
        });
        whole.map(|error| (error.powi(2) - seen.powi(2)).max(0.0).sqrt())
    }

    /// Adds up the errors of the strata's true shares, with `growth` times their labels. `error` is
    /// given the sample's size, corrected for the stratum being finite.
    fn over_strata(&self, growth: f64, error: impl Fn(HitCounts, f64) -> [f64; 2]) -> [f64; 2] {
        let mut sum = [0.0; 2];
        for &counts in &self.strata {
            let hits = real(counts.hits());
            let labels = real(counts.decided()) * growth;
            if 0.0 < labels && labels < hits {
                let of_share = error(counts, labels / (1.0 - labels / hits));
                sum = super::added(sum, of_share.map(|reach| reach * hits / self.captions));
            }
        }
        sum
    }
}

fn true_share(counts: HitCounts) -> f64 {
    real(counts.true_hits) / real(counts.decided())
}

fn wilson_error(share: f64, size: f64) -> [f64; 2] {
    let interval = wilson(share, size, Z);
    [share - interval.low, interval.high - share]
}
