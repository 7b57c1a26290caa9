//! Captions and their hits of one type as real numbers, so that captions can have weights.

use std::iter::Sum;

use super::hit_counts::HitCounts;
use crate::stats::interval::{self, Cluster, Interval};
use crate::stats::permutation::Sums;
use crate::stats::ratio::Part;
use crate::stats::real;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    captions: f64,
    trues: f64,
    falses: f64,
    /// Hits that are neither true nor false.
    undecided: f64,
    /// Hits of the random sample that are true or false, and the true ones among them.
    sample_decided: f64,
    sample_trues: f64,
}

/// What the hits that are neither true nor false are taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Undecided {
    LikeTheSample,
    AllFalse,
    AllTrue,
}

impl Tally {
    pub fn new(captions: usize, counts: HitCounts) -> Self {
        let sample = counts.by_sample();
        Self {
            captions: real(captions),
            trues: real(counts.true_hits),
            falses: real(counts.false_hits),
            undecided: real(counts.hits() - counts.decided()),
            sample_decided: real(sample.decided()),
            sample_trues: real(sample.true_hits),
        }
    }

    /// Stands for an amount that needs no label, such as the words of so many captions.
    pub fn of_amount(size: usize, amount: usize) -> Self {
        Self::new(
            size,
            HitCounts {
                true_hits: amount,
                ..HitCounts::default()
            },
        )
    }

    pub fn is_empty(self) -> bool {
        self.captions <= 0.0
    }

    pub fn size(self) -> f64 {
        self.captions
    }

    /// Takes a part out of a sum.
    pub fn less(self, part: Self) -> Self {
        // Weighted counts do not cancel exactly.
        self.combine(part, |all, part| {
            Some(all - part).filter(|&rest| rest > 1e-9).unwrap_or(0.0)
        })
    }

    /// Returns the share of the hits that are decided in the sample, or 1 if all are decided.
    pub fn examined(self) -> f64 {
        if self.has_undecided() {
            self.sample_decided / self.hits()
        } else {
            1.0
        }
    }

    pub fn times(self, weight: f64) -> Self {
        self.combine(self, |count, _| weight * count)
    }

    fn combine(self, other: Self, by: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            captions: by(self.captions, other.captions),
            trues: by(self.trues, other.trues),
            falses: by(self.falses, other.falses),
            undecided: by(self.undecided, other.undecided),
            sample_decided: by(self.sample_decided, other.sample_decided),
            sample_trues: by(self.sample_trues, other.sample_trues),
        }
    }

    fn hits(self) -> f64 {
        self.trues + self.falses + self.undecided
    }

    pub fn has_undecided(self) -> bool {
        self.undecided > 0.0
    }

    pub fn assuming(self, undecided: Undecided) -> Self {
        let (trues, falses) = match undecided {
            Undecided::LikeTheSample => return self,
            Undecided::AllFalse => (self.trues, self.falses + self.undecided),
            Undecided::AllTrue => (self.trues + self.undecided, self.falses),
        };
        Self {
            captions: self.captions,
            trues,
            falses,
            undecided: 0.0,
            sample_decided: trues + falses,
            sample_trues: trues,
        }
    }

    /// Returns the least and the most that the true share of the captions can be.
    pub fn bounds(self) -> Option<Interval> {
        (self.captions > 0.0).then(|| Interval {
            low: self.trues / self.captions,
            high: (self.trues + self.undecided) / self.captions,
        })
    }

    /// Returns the true share of the captions. It is not known if hits are undecided, and no random
    /// sample speaks for them.
    pub fn share(self) -> Option<f64> {
        let trues = self.trues + self.undecided * self.true_share_of_undecided()?;
        (self.captions > 0.0).then(|| trues / self.captions)
    }

    /// The sample's true share is that of all the hits, as far as the other labels leave room for it.
    fn true_share_of_undecided(self) -> Option<f64> {
        if !self.has_undecided() {
            return Some(0.0);
        }
        (self.sample_decided > 0.0).then(|| {
            let expected = self.hits() * self.sample_trues / self.sample_decided;
            ((expected - self.trues) / self.undecided).clamp(0.0, 1.0)
        })
    }

    /// Scores each caption: 1 if true, and `undecided` for a hit that is neither true nor false.
    fn scored(self, undecided: f64) -> Cluster {
        Cluster {
            size: self.captions,
            sum: self.trues + self.undecided * undecided,
            sum_of_squares: self.trues + self.undecided * undecided.powi(2),
        }
    }

    pub fn sums(self) -> Sums {
        Sums {
            captions: self.captions,
            hits: self.hits(),
            decided: self.sample_decided,
            trues: self.sample_trues,
        }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, more| sum.combine(more, |a, b| a + b))
    }
}

/// Returns the interval of the workers' true share that misses it with the chance `alpha`.
pub(super) fn true_interval(workers: &[Tally], alpha: f64) -> Interval {
    let total: Tally = workers.iter().copied().sum();
    if !total.has_undecided() {
        return scored_interval(workers, 0.0, 1.0, alpha);
    }
    let widest = widest_interval(workers, alpha);
    total.true_share_of_undecided().map_or(widest, |undecided| {
        let estimated = scored_interval(workers, undecided, total.examined(), alpha);
        Interval {
            low: estimated.low.max(widest.low),
            high: estimated.high.min(widest.high),
        }
    })
}

/// Gives each worker's estimated number of true hits, and what they are counted against.
pub(super) fn parts(workers: &[Tally]) -> Option<Vec<Part>> {
    let undecided = workers
        .iter()
        .copied()
        .sum::<Tally>()
        .true_share_of_undecided()?;
    let part = |worker: &Tally| Part {
        sum: worker.scored(undecided).sum,
        size: worker.captions,
    };
    Some(workers.iter().map(part).collect())
}

/// However few hits are judged, the rate can be no more extreme than if all the rest were alike.
pub(super) fn widest_interval(workers: &[Tally], alpha: f64) -> Interval {
    Interval {
        low: scored_interval(workers, 0.0, 1.0, alpha).low,
        high: scored_interval(workers, 1.0, 1.0, alpha).high,
    }
}

fn scored_interval(workers: &[Tally], undecided: f64, examined: f64, alpha: f64) -> Interval {
    let clusters: Vec<_> = workers
        .iter()
        .map(|worker| worker.scored(undecided))
        .collect();
    interval::clustered_at(&clusters, examined, alpha)
}

/// The difference between two sides' true shares.
#[derive(Clone, Copy, Debug)]
pub(super) struct Difference {
    pub share: f64,
    pub sides: [f64; 2],
    pub certainty: Certainty,
    /// What each side's undecided hits were taken for, which a test must take them for too.
    pub assumed: [Undecided; 2],
}

/// What the labels establish of a difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Counted,
    Estimated,
    /// A side has only bounds, and the difference is at least this large.
    AtLeast,
}

impl Difference {
    /// Takes the second side from the first. Returns `None` if a side has only hits that nobody has
    /// judged, or if the labels leave open which is higher.
    pub fn between(sides: [Tally; 2]) -> Option<Self> {
        use Undecided::{AllFalse, AllTrue, LikeTheSample};
        let assuming = |if_unknown: [Undecided; 2], certainty| {
            let assumed = [0, 1].map(|side| match sides[side].share() {
                None => if_unknown[side],
                Some(_) if sides[side].has_undecided() => LikeTheSample,
                Some(_) => AllFalse,
            });
            let [first, second] = [0, 1].map(|side| sides[side].assuming(assumed[side]).share());
            Some(Self {
                share: first? - second?,
                sides: [first?, second?],
                certainty,
                assumed,
            })
        };
        let certainty = if sides.iter().any(|side| side.has_undecided()) {
            Certainty::Estimated
        } else {
            Certainty::Counted
        };
        let is_judged = sides
            .iter()
            .all(|side| !side.has_undecided() || side.trues + side.falses > 0.0);
        let at_least = |if_unknown| assuming(if_unknown, Certainty::AtLeast).filter(|_| is_judged);
        assuming([LikeTheSample; 2], certainty)
            .or_else(|| at_least([AllFalse, AllTrue]).filter(|least| least.share > 0.0))
            .or_else(|| at_least([AllTrue, AllFalse]).filter(|least| least.share < 0.0))
    }
}
