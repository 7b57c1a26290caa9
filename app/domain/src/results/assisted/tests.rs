//! Checks the assisted estimate by hand, and in simulated studies with good and bad judges.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use statrs::distribution::{Beta, ContinuousCDF};

use super::*;
use crate::results::{TypeResult, WorkerHits};
use crate::review::label::Verdict;

fn counts(true_hits: usize, false_hits: usize, unlabelled: usize) -> HitCounts {
    HitCounts {
        true_hits,
        false_hits,
        unlabelled,
        ..HitCounts::default()
    }
}

fn one_author(predicted_true: HitCounts, predicted_false: HitCounts) -> Assisted {
    let all = [predicted_true, predicted_false].into_iter().sum();
    Assisted::new(&[JudgedHits {
        captions: 200,
        all,
        predicted_true,
        predicted_false,
    }])
}

#[test]
fn each_stratum_is_worth_what_its_labels_say() {
    let assisted = one_author(counts(9, 1, 50), counts(1, 4, 35));
    assert!((assisted.rate.unwrap().share - (60.0 * 0.9 + 40.0 * 0.2) / 200.0).abs() < 1e-12);
    assert_eq!(
        (assisted.predicted, assisted.compared, assisted.agreeing),
        (100, 15, 13)
    );

    let pooled = one_author(counts(9, 1, 50), counts(0, 4, 36));
    assert!((pooled.rate.unwrap().share - 100.0 * (9.0 / 14.0) / 200.0).abs() < 1e-12);
    assert_eq!(
        one_author(counts(0, 0, 60), counts(0, 0, 40)).rate,
        None,
        "predictions are no labels"
    );
}

#[test]
fn the_labels_that_it_asks_for_bring_about_the_margin() {
    let with_labels = |each: usize| {
        let predicted_true = counts(each * 9 / 10, each / 10, 500 - each);
        let predicted_false = counts(each / 10, each * 9 / 10, 500 - each);
        let all = [predicted_true, predicted_false].into_iter().sum();
        Assisted::new(&[JudgedHits {
            captions: 1_000,
            all,
            predicted_true,
            predicted_false,
        }])
    };
    let Some(LabelsNeeded::About(more)) = with_labels(30).labels_needed(0.05) else {
        panic!("labels would do");
    };
    let interval = with_labels((30 + more / 2).next_multiple_of(10))
        .rate
        .unwrap()
        .interval;
    assert!(
        ((interval.high - interval.low) / 2.0 - 0.05).abs() < 0.005,
        "{more}: {interval:?}"
    );
    assert_eq!(
        with_labels(30).labels_needed(0.01),
        Some(LabelsNeeded::MoreCaptions)
    );
    assert_eq!(
        with_labels(30).labels_needed(0.2),
        Some(LabelsNeeded::About(0))
    );
}

/// A judge's chances of saying “true” of a true hit, and of a false one.
type Judge = (f64, f64);

const JUDGES: [Judge; 4] = [(0.97, 0.03), (0.9, 0.1), (0.5, 0.5), (1.0, 1.0)];
const OCCURRENCE: f64 = 0.4;

struct Simulation {
    /// These are evenly spaced quantiles of the authors' chances of writing a hit.
    chances: Vec<f64>,
    /// This share of the hits is true.
    true_share: f64,
    /// Of about 800 hits, about this many are labelled.
    labels: f64,
    rng: StdRng,
}

/// How the assisted intervals of many studies did.
struct Measured {
    coverage: f64,
    /// This is their mean width over that of the intervals from the labels alone.
    relative_width: f64,
}

impl Simulation {
    fn new(correlation: f64, true_share: f64, labels: f64) -> Self {
        let weight = 1.0 / correlation - 1.0;
        let beta = Beta::new(OCCURRENCE * weight, (1.0 - OCCURRENCE) * weight).unwrap();
        let chances = (0..200)
            .map(|index| beta.inverse_cdf((f64::from(index) + 0.5) / 200.0))
            .collect();
        Self {
            chances,
            true_share,
            labels,
            rng: StdRng::seed_from_u64(15),
        }
    }

    fn author(&mut self, captions: usize, judge: Judge) -> JudgedHits {
        let chance = if captions > 10 {
            OCCURRENCE
        } else {
            self.chances[self.rng.random_range(0..200)]
        };
        let mut author = JudgedHits {
            captions,
            ..JudgedHits::default()
        };
        for _ in 0..captions {
            if !self.rng.random_bool(chance) {
                continue;
            }
            let is_true = self.rng.random_bool(self.true_share);
            let label = self
                .rng
                .random_bool(self.labels / 800.0)
                .then_some(if is_true {
                    Verdict::True
                } else {
                    Verdict::False
                });
            author.all.add(label, 1);
            if self
                .rng
                .random_bool(if is_true { judge.0 } else { judge.1 })
            {
                author.predicted_true.add(label, 1);
            } else {
                author.predicted_false.add(label, 1);
            }
        }
        author
    }

    /// Simulates studies of 2,000 captions by this many authors.
    fn measure(&mut self, authors: usize, judge: Judge, studies: usize) -> Measured {
        let mut covered = 0;
        let mut widths = [0.0; 2];
        for _ in 0..studies {
            let study: Vec<_> = (0..authors)
                .map(|_| self.author(2_000 / authors, judge))
                .collect();
            let assisted = Assisted::new(&study).rate.unwrap().interval;
            let workers: Vec<_> = study
                .iter()
                .map(|author| WorkerHits {
                    captions: author.captions,
                    counts: author.all,
                })
                .collect();
            let plain = TypeResult::new(&workers).true_rate.unwrap().interval;
            covered += usize::from(
                (assisted.low..=assisted.high).contains(&(OCCURRENCE * self.true_share)),
            );
            widths[0] += assisted.high - assisted.low;
            widths[1] += plain.high - plain.low;
        }
        Measured {
            coverage: real(covered) / real(studies),
            relative_width: widths[0] / widths[1],
        }
    }
}

#[test]
fn it_covers_the_true_rate_with_any_judge_and_is_narrower_with_a_good_one() {
    for (authors, correlation) in [(1, 0.05), (200, 0.05), (200, 0.37)] {
        let mut simulation = Simulation::new(correlation, 0.5, 100.0);
        for judge in JUDGES {
            let Measured {
                coverage,
                relative_width,
            } = simulation.measure(authors, judge, 1_000);
            println!(
                "{authors} authors, correlation {correlation}, judge {judge:?}: covers {coverage}, width {relative_width:.2}"
            );
            assert!(
                coverage >= 0.92,
                "{coverage} for {authors} authors at {correlation}, and {judge:?}"
            );
            assert!(
                judge != JUDGES[0] || relative_width < 0.75,
                "{relative_width}"
            );
        }
    }
}

#[test]
fn it_also_covers_when_nearly_all_hits_are_true_and_labels_are_few() {
    for (true_share, labels) in [(0.9, 100.0), (0.9, 50.0), (0.95, 30.0)] {
        for judge in [JUDGES[0], JUDGES[3]] {
            let coverage = Simulation::new(0.05, true_share, labels)
                .measure(1, judge, 500)
                .coverage;
            println!("{true_share} true, {labels} labels, judge {judge:?}: covers {coverage}");
            assert!(
                coverage >= 0.92,
                "{coverage} at {true_share}, with {labels} labels and {judge:?}"
            );
        }
    }
}

#[test]
fn one_label_settles_nothing() {
    let assisted = one_author(counts(0, 1, 59), counts(0, 0, 40));
    assert!(assisted.rate.unwrap().interval.high > 0.35);
    assert!(matches!(
        assisted.labels_needed(0.1),
        Some(LabelsNeeded::About(10..))
    ));
}

#[test]
fn a_margin_that_is_called_out_of_reach_is_rarely_reached() {
    const STUDIES: usize = 200;
    for (authors, true_share) in [(1, 0.5), (1, 0.9), (200, 0.5), (200, 0.9)] {
        let mut simulation = Simulation::new(0.05, true_share, 800.0);
        let is_wrongly_given_up = |_: &usize| {
            let whole: Vec<_> = (0..authors)
                .map(|_| simulation.author(2_000 / authors, JUDGES[1]))
                .collect();
            let reached = Assisted::new(&whole).rate.unwrap().interval;
            let mut thinned = |all: HitCounts| {
                let [trues, falses] = [all.true_hits, all.false_hits].map(|hits| {
                    (0..hits)
                        .filter(|_| simulation.rng.random_bool(0.03))
                        .count()
                });
                counts(trues, falses, all.hits() - trues - falses)
            };
            let begun = whole.iter().map(|author| {
                let predicted_true = thinned(author.predicted_true);
                let predicted_false = thinned(author.predicted_false);
                JudgedHits {
                    captions: author.captions,
                    all: [predicted_true, predicted_false].into_iter().sum(),
                    predicted_true,
                    predicted_false,
                }
            });
            let margin = 1.05 * (reached.high - reached.low) / 2.0;
            Assisted::new(&begun.collect::<Vec<_>>()).labels_needed(margin)
                == Some(LabelsNeeded::MoreCaptions)
        };
        let wrong = (0..STUDIES).filter(is_wrongly_given_up).count();
        assert!(
            wrong <= STUDIES / 20,
            "{wrong} for {authors} at {true_share}"
        );
    }
}

#[test]
fn the_estimate_stays_within_what_all_the_labels_allow() {
    let mut all = counts(10, 52, 38);
    all.outside_sample.add(Some(Verdict::False), 50);
    let assisted = Assisted::new(&[JudgedHits {
        captions: 100,
        all,
        predicted_true: counts(10, 2, 88),
        ..JudgedHits::default()
    }]);
    let rate = assisted.rate.unwrap();
    assert!(
        (rate.share - 0.48).abs() < 1e-12 && rate.interval.high < 0.6,
        "{rate:?}"
    );
}
