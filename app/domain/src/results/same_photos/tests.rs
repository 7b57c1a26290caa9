//! Simulates conditions that do not differ, on photos that do.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use statrs::distribution::{Beta, ContinuousCDF};

use super::*;
use crate::author::AuthorKind;
use crate::id::AuthorId;
use crate::review::label::Verdict;

/// Who writes one side.
#[derive(Clone, Copy, Debug)]
enum Writers {
    /// One author writes this many captions of each photo.
    Single(usize),
    /// Each photo gets this many captions, from workers who do ten photos each.
    Workers(usize),
}
use Writers::{Single, Workers};

const BY_PERMUTATION: [[Writers; 2]; 2] = [[Single(1), Single(1)], [Single(1), Single(5)]];
const BY_MOVER: [[Writers; 2]; 4] = [
    [Single(1), Workers(1)],
    [Single(1), Workers(3)],
    [Single(5), Workers(1)],
    [Workers(1), Workers(1)],
];

#[derive(Clone, Copy, Debug)]
struct Design {
    writers: [Writers; 2],
    photos: usize,
    rate: f64,
    /// Photos differ by this intraclass correlation, and so do workers.
    correlation: f64,
    /// This share of the hits has a label.
    labelled: f64,
    /// Each caption after a photo's first is written with this chance.
    further_captions: f64,
}

struct Simulation {
    design: Design,
    /// These are evenly spaced quantiles of the rates that photos and workers have.
    rates: Vec<f64>,
    rng: StdRng,
}

impl Simulation {
    fn new(design: Design) -> Self {
        let weight = 1.0 / design.correlation - 1.0;
        let rates = match Beta::new(design.rate * weight, (1.0 - design.rate) * weight) {
            Ok(beta) if design.correlation > 0.0 => (0..500)
                .map(|index| beta.inverse_cdf((f64::from(index) + 0.5) / 500.0))
                .collect(),
            _ => vec![design.rate],
        };
        Self {
            design,
            rates,
            rng: StdRng::seed_from_u64(17),
        }
    }

    fn draw_rate(&mut self) -> f64 {
        self.rates[self.rng.random_range(0..self.rates.len())]
    }

    /// A worker's caption goes by the worker's rate or by the photo's, so that both sides have the same mean.
    fn side(&mut self, writers: Writers, photo_rates: &[f64]) -> Side {
        let (Single(rounds) | Workers(rounds)) = writers;
        let has_single_author = matches!(writers, Single(_));
        let mut captions = CaptionsByPhoto::new();
        let mut number = 0;
        for round in 0..rounds {
            for (batch, rates) in photo_rates.chunks(10).enumerate() {
                number += i64::from(!has_single_author);
                let author = Author {
                    kind: AuthorKind::Imported,
                    number,
                    id: AuthorId(number),
                };
                let workers_rate = self.draw_rate();
                for (place, &photos_rate) in rates.iter().enumerate() {
                    if round > 0 && !self.rng.random_bool(self.design.further_captions) {
                        continue;
                    }
                    let is_workers = !has_single_author && self.rng.random_bool(0.7);
                    let types = vec![self.hit(if is_workers {
                        workers_rate
                    } else {
                        photos_rate
                    })];
                    captions
                        .entry(format!("{batch} {place}"))
                        .or_default()
                        .push(PhotoCaption {
                            author,
                            types,
                            occurrences: Vec::new(),
                            words: 0,
                        });
                }
            }
        }
        Side {
            captions,
            has_single_author,
        }
    }

    /// Draws a true hit with this chance, and otherwise now and then a false one.
    fn hit(&mut self, chance: f64) -> HitCounts {
        let is_true = self.rng.random_bool(chance);
        let mut counts = HitCounts::default();
        if is_true || self.rng.random_bool(0.05) {
            let verdict = if is_true {
                Verdict::True
            } else {
                Verdict::False
            };
            counts.add(
                self.rng
                    .random_bool(self.design.labelled)
                    .then_some(verdict),
                1,
            );
        }
        counts
    }

    /// Returns the share of studies with p below 0.05, where the first side has `factor` times the rate.
    fn findings(&mut self, studies: usize, factor: f64) -> f64 {
        let finds_one = |seed: &usize| {
            let rates = (0..self.design.photos)
                .map(|_| self.draw_rate())
                .collect_vec();
            let raised = rates
                .iter()
                .map(|rate| (rate * factor).min(1.0))
                .collect_vec();
            let [first, second] = self.design.writers;
            let shared = SharedPhotos::new(self.side(first, &raised), self.side(second, &rates));
            shared
                .compare(Measure::Occurrence(0), *seed as u64)
                .and_then(|outcome| outcome.test)
                .is_some_and(|test| test.p < 0.05)
        };
        real((0..studies).filter(finds_one).count()) / real(studies)
    }
}

fn usual(writers: [Writers; 2]) -> Design {
    Design {
        writers,
        photos: 50,
        rate: 0.2,
        correlation: 0.15,
        labelled: 1.0,
        further_captions: 0.6,
    }
}

#[test]
fn equal_conditions_rarely_differ_by_mover() {
    for writers in BY_MOVER {
        let share = Simulation::new(usual(writers)).findings(500, 1.0);
        assert!(share <= 0.06, "{share} for {writers:?}");
    }
}

#[test]
fn equal_conditions_rarely_differ_by_permutation() {
    for writers in BY_PERMUTATION {
        let share = Simulation::new(Design {
            photos: 250,
            ..usual(writers)
        })
        .findings(1_000, 1.0);
        assert!(share <= 0.06, "{share} for {writers:?}");
    }
}

#[test]
fn a_real_difference_is_found() {
    for writers in [BY_PERMUTATION[0], BY_MOVER[0]] {
        let share = Simulation::new(Design {
            photos: 250,
            ..usual(writers)
        })
        .findings(50, 2.5);
        assert!(share >= 0.9, "{share} for {writers:?}");
    }
}

#[test]
#[ignore = "it takes minutes, and prints the figures of docs/statistics.md"]
fn the_false_positives_in_the_manual() {
    let mut highest: f64 = 0.0;
    for writers in BY_PERMUTATION.into_iter().chain(BY_MOVER) {
        let cells =
            itertools::iproduct!([(50, 0.6, 1.0), (100, 1.0, 0.6)], [0.05, 0.4], [0.0, 0.37]);
        let shares = cells
            .map(
                |((photos, labelled, further_captions), rate, correlation)| {
                    Simulation::new(Design {
                        writers,
                        photos,
                        rate,
                        correlation,
                        labelled,
                        further_captions,
                    })
                    .findings(2_000, 1.0)
                },
            )
            .collect_vec();
        println!("{writers:?}: {shares:?}");
        highest = shares.into_iter().fold(highest, f64::max);
    }
    assert!(highest <= 0.06, "{highest}");
}

#[test]
fn more_captions_of_some_photos_make_no_difference() {
    // Only the first 30 photos invite the type, and workers have three captions of each of those.
    let side = |has_single_author: bool| {
        let of_photo = |photo: i64| {
            let mut counts = HitCounts::default();
            counts.add(Some(Verdict::True), usize::from(photo < 30));
            let rounds = if photo < 30 && !has_single_author {
                3
            } else {
                1
            };
            let caption = |round: i64| {
                let number = if has_single_author {
                    0
                } else {
                    10 * round + photo % 10
                };
                PhotoCaption {
                    author: Author {
                        kind: AuthorKind::Imported,
                        number,
                        id: AuthorId(number),
                    },
                    types: vec![counts],
                    occurrences: Vec::new(),
                    words: 0,
                }
            };
            (photo.to_string(), (0..rounds).map(caption).collect())
        };
        Side {
            captions: (0..60).map(of_photo).collect(),
            has_single_author,
        }
    };
    let outcome = SharedPhotos::new(side(false), side(true))
        .compare(Measure::Occurrence(0), 0)
        .unwrap();
    assert!(outcome.contrast.difference.share.abs() < 1e-12);
    assert!(outcome.test.unwrap().p > 0.9999);
}

#[test]
fn every_caption_counts_where_photos_have_uneven_numbers() {
    // One photo has a single caption. The others have three, of which only the first is not true.
    let side = |captions_of: fn(usize) -> usize| {
        let caption = |round: usize| {
            let mut counts = HitCounts::default();
            counts.add(Some(Verdict::True), usize::from(round > 0));
            PhotoCaption {
                author: Author {
                    kind: AuthorKind::Imported,
                    number: 0,
                    id: AuthorId(0),
                },
                types: vec![counts],
                occurrences: Vec::new(),
                words: 0,
            }
        };
        let of_photo = |photo| {
            (
                format!("{photo}"),
                (0..captions_of(photo)).map(caption).collect(),
            )
        };
        Side {
            captions: (0..40).map(of_photo).collect(),
            has_single_author: true,
        }
    };
    let uneven = side(|photo| if photo == 0 { 1 } else { 3 });
    let outcome = SharedPhotos::new(uneven, side(|_| 1))
        .compare(Measure::Occurrence(0), 0)
        .unwrap();
    assert!((outcome.contrast.difference.share - 0.65).abs() < 1e-12);
    assert!(outcome.test.unwrap().p < 0.001);
}
