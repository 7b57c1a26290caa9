//! Simulates studies in which people do from 1 to 20 batches each, to check the intervals and tests.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use statrs::distribution::{Beta, ContinuousCDF};

use super::measure::Measure;
use super::pair::Pair;
use super::{ConditionCounts, ConditionResult, HitCounts, Images, WorkerCounts};
use crate::author::{Author, AuthorKind};
use crate::collect::progress::SubmissionCounts;
use crate::id::{AuthorId, ConditionId};
use crate::stats::{Histogram, real};
use crate::study::ConditionSpec;

const CAPTIONS_PER_BATCH: usize = 10;

/// The people of one simulated study.
struct Crowd {
    /// These are evenly spaced quantiles of the people's own rates.
    rates: Vec<f64>,
    rng: StdRng,
}

impl Crowd {
    /// People's rates follow a beta distribution with this mean and intraclass correlation.
    fn new(rate: f64, correlation: f64) -> Self {
        let weight = 1.0 / correlation - 1.0;
        let rates = match Beta::new(rate * weight, (1.0 - rate) * weight) {
            Ok(beta) if correlation > 0.0 => (0..200)
                .map(|index| beta.inverse_cdf((f64::from(index) + 0.5) / 200.0))
                .collect(),
            _ => vec![rate],
        };
        Self {
            rates,
            rng: StdRng::seed_from_u64(14),
        }
    }

    /// Draws people until they have done this many batches. Most do few, and some do up to 20.
    fn condition(&mut self, batches: usize) -> ConditionResult {
        let mut workers = Vec::new();
        let mut done = 0;
        while done < batches {
            let wanted = (1..20)
                .find(|&visits| self.rng.random_bool(0.7 / real(visits + 1)))
                .unwrap_or(20);
            let visits = wanted.min(batches - done);
            let chance = self.rates[self.rng.random_range(0..self.rates.len())];
            let captions = visits * CAPTIONS_PER_BATCH;
            let true_hits = (0..captions)
                .filter(|_| self.rng.random_bool(chance))
                .count();
            workers.push(WorkerCounts {
                author: Author {
                    kind: AuthorKind::Participant,
                    number: 0,
                    id: AuthorId(0),
                },
                images: match visits {
                    1 => Images::Group(done.try_into().unwrap()),
                    _ => Images::Imported(self.rng.random()),
                },
                captions,
                types: vec![HitCounts {
                    true_hits,
                    ..HitCounts::default()
                }],
                sampled: vec![HitCounts::default()],
                occurrences: Vec::new(),
                words: 0,
                seconds: Vec::new(),
            });
            done += visits;
        }
        let counts = ConditionCounts {
            id: ConditionId(0),
            models: Vec::new(),
            spec: ConditionSpec::for_imports("simulated").unwrap(),
            submission_counts: SubmissionCounts::default(),
            workers,
            has_unnamed: false,
            has_participants: true,
            other_study: None,
            false_reasons: Vec::new(),
            set_aside: 0,
            words: Histogram::default(),
            seconds: Histogram::default(),
            keywords: BTreeMap::new(),
        };
        ConditionResult::new(counts, 0, 1)
    }
}

/// Returns the lowest share of intervals that hold the true rate, over three rates and three sizes.
fn lowest_coverage(correlation: f64) -> f64 {
    const STUDIES: usize = 2_000;
    let coverage = |(rate, batches): (f64, usize)| {
        let mut crowd = Crowd::new(rate, correlation);
        let mut interval = || {
            crowd.condition(batches).types[0]
                .true_rate
                .unwrap()
                .interval
        };
        let covered = (0..STUDIES)
            .map(|_| interval())
            .filter(|interval| (interval.low..=interval.high).contains(&rate));
        real(covered.count()) / real(STUDIES)
    };
    itertools::iproduct!([0.05, 0.2, 0.4], [30, 100, 300])
        .map(coverage)
        .fold(1.0, f64::min)
}

/// Returns the share of studies that find a difference between two equal conditions.
fn false_positives(correlation: f64, studies: usize) -> f64 {
    let mut crowd = Crowd::new(0.2, correlation);
    let finds_one = |seed: &usize| {
        let conditions = [crowd.condition(80), crowd.condition(80)];
        let pair = Pair::new(1, &conditions[1], &conditions[0], None);
        let (_, outcome) = pair.compare(Measure::Occurrence(0), *seed as u64).unwrap();
        outcome.test.is_some_and(|test| test.p < 0.05)
    };
    real((0..studies).filter(finds_one).count()) / real(studies)
}

#[test]
fn intervals_cover_the_true_rate() {
    for correlation in [0.0, 0.05, 0.15, 0.37] {
        let coverage = lowest_coverage(correlation);
        assert!(coverage >= 0.92, "{coverage} at {correlation}");
    }
}

#[test]
fn equal_conditions_rarely_differ() {
    let share = false_positives(0.15, 200);
    assert!(share <= 0.06, "{share}");
}

#[test]
#[ignore = "it takes minutes, and prints the figures of docs/statistics.md"]
fn the_figures_in_the_manual() {
    for correlation in [0.0, 0.05, 0.15, 0.37] {
        let coverage = lowest_coverage(correlation);
        let false_positives = false_positives(correlation, 4_000);
        println!(
            "correlation {correlation}: coverage {coverage}, false positives {false_positives}"
        );
        assert!(coverage >= 0.92 && false_positives <= 0.06);
    }
}
