//! What two conditions can differ in. Each measure is a ratio, so one test serves them all.

use std::time::Duration;

use super::same_photos::PhotoCaption;
use super::tally::{self, Tally};
use super::{Certainty, WorkerCounts};
use crate::stats::interval::{Interval, USUAL_ALPHA};
use crate::stats::mover::{self, Measured};
use crate::stats::permutation::Statistic;
use crate::stats::ratio;
use crate::study::pay_terms::Terms;

/// A number is a type's place in the lexicon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    /// Captions with a true hit, for each caption.
    Occurrence(usize),
    /// Keywords in true hits, for each word.
    Density(usize),
    /// Words for each caption.
    Length,
    /// Seconds for each batch.
    Time,
    /// Captions with a true hit, for each cent that is paid under these terms.
    TruesPerPay(usize, Terms),
}

impl Measure {
    pub fn of_worker(self, worker: &WorkerCounts) -> Tally {
        match self {
            Self::Occurrence(of_type) => worker.of_type(of_type).tally(),
            Self::Density(of_type) => Tally::new(worker.words, worker.occurrences[of_type]),
            Self::Length => Tally::of_amount(worker.captions, worker.words),
            Self::Time => Tally::of_amount(worker.seconds.len(), worker.seconds.iter().sum()),
            Self::TruesPerPay(of_type, terms) => {
                let pay = |&seconds: &usize| {
                    terms.base() + terms.bonus(Duration::from_secs(seconds as u64))
                };
                let cents = worker
                    .seconds
                    .iter()
                    .map(|seconds| pay(seconds).0)
                    .sum::<u64>();
                Tally::new(
                    cents.try_into().unwrap_or(usize::MAX),
                    worker.types[of_type],
                )
            }
        }
    }

    /// One caption has no time or pay of its own.
    pub fn of_caption(self, caption: &PhotoCaption) -> Tally {
        match self {
            Self::Occurrence(of_type) => Tally::new(1, caption.types[of_type]),
            Self::Density(of_type) => Tally::new(caption.words, caption.occurrences[of_type]),
            Self::Length => Tally::of_amount(1, caption.words),
            Self::Time | Self::TruesPerPay(..) => Tally::default(),
        }
    }

    pub fn is_share(self) -> bool {
        matches!(self, Self::Occurrence(_))
    }

    pub fn statistic(self) -> Statistic {
        match self {
            Self::Density(_) | Self::TruesPerPay(..) => Statistic::ScaledBySize,
            Self::Occurrence(_) | Self::Length | Self::Time => Statistic::Difference,
        }
    }

    /// Returns one side's interval, which misses the truth with the chance `alpha`.
    pub fn interval(self, clusters: &[Tally], alpha: f64) -> Option<Interval> {
        match self {
            Self::Occurrence(_) => Some(tally::true_interval(clusters, alpha)),
            Self::Length | Self::Time => ratio::of_amounts(&tally::parts(clusters)?, alpha),
            Self::Density(_) | Self::TruesPerPay(..) => {
                let examined = clusters.iter().copied().sum::<Tally>().examined();
                ratio::of_events(&tally::parts(clusters)?, examined, alpha)
            }
        }
    }

    /// Compares two sides, each given as its clusters. Returns `None` if the labels tell too little.
    pub fn contrast(self, sides: [&[Tally]; 2]) -> Option<Contrast> {
        let difference = tally::Difference::between(sides.map(|side| side.iter().copied().sum()))?;
        let intervals = sides.map(|side| self.interval(side, USUAL_ALPHA));
        let of_difference = |(first, second): (Interval, Interval)| {
            if difference.certainty == Certainty::AtLeast {
                return Interval {
                    low: first.low - second.high,
                    high: first.high - second.low,
                };
            }
            let measured = |side: usize, interval| Measured {
                value: difference.sides[side],
                interval,
            };
            mover::difference(measured(0, first), measured(1, second))
        };
        Some(Contrast {
            difference,
            interval: intervals[0].zip(intervals[1]).map(of_difference),
            side_intervals: intervals,
        })
    }
}

/// A difference with its 95% interval, and those of its sides.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contrast {
    pub difference: tally::Difference,
    pub interval: Option<Interval>,
    pub side_intervals: [Option<Interval>; 2],
}
