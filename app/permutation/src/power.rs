//! What a design can find, from simulating it with the test and the correction that its results use.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::normal::Step;
use crate::sums::Sides;
use crate::{
    MANY_WORKERS, SIGNIFICANCE, Statistic, Stratum, Sums, Test, normal, real, smallest_p,
    step_down, test_with,
};

/// Without a pilot, one worker's captions are taken to be this alike, as an intraclass correlation.
pub const ASSUMED_CORRELATION: f64 = 0.1;
/// A difference is detectable if this share of studies finds it.
pub const POWER: f64 = 0.8;
/// Each point of a curve rests on this many studies, and so has a standard error of at most 1.6 points.
pub const STUDIES: usize = 1_000;
/// A curve goes up to this many workers in a condition.
pub const MOST_WORKERS: usize = 2_000;
/// Beyond this many workers in a condition it is slow to try arrangements, and they are close to normal.
const MOST_WORKERS_PERMUTED: usize = 20;
const STUDIES_FOR_DETECTABLE: usize = 300;
/// Enough to try every arrangement of the paper's ten batches.
const RESAMPLES: usize = 1_024;
/// The studies share this many tests of types that do not differ, which saves most of the time.
const EQUAL_TYPES: usize = 300;

/// What is true of the simulated workers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Truth {
    /// The shares of true captions in the baseline and in the condition.
    pub rates: [f64; 2],
    pub correlation: f64,
}

impl Truth {
    /// Returns the rates at which this difference is hardest to find.
    pub fn around_one_half(difference: f64) -> Self {
        Self {
            rates: [0.5 - difference / 2.0, 0.5 + difference / 2.0],
            correlation: ASSUMED_CORRELATION,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub design: Design,
    pub power: f64,
}

/// The power of one design, and of larger and smaller ones like it.
#[derive(Clone, Debug)]
pub struct Curve {
    /// If the design is larger than a curve goes, this is the largest on it.
    pub own: Point,
    /// The smallest design with enough power, if the curve reaches one.
    pub needed: Option<Point>,
    /// The smallest design comes first.
    pub points: Vec<Point>,
}

/// A planned study, in which every hit gets a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Design {
    /// The sets of photos. Workers are permuted among those who have the same set.
    pub groups: usize,
    /// How many workers of each condition have one set.
    pub workers_per_group: usize,
    pub captions_per_worker: usize,
    pub types: usize,
    /// How many conditions are compared with the baseline.
    pub comparisons: usize,
}

impl Design {
    pub fn workers_per_condition(&self) -> usize {
        self.groups * self.workers_per_group
    }

    /// Tells whether even the most extreme result could be a finding.
    pub fn can_find_anything(&self) -> bool {
        self.workers_per_condition() > MOST_WORKERS_PERMUTED || {
            let side = vec![Sums::default(); self.workers_per_group];
            let strata = vec![Stratum::new(&side, &side); self.groups];
            smallest_p(&strata) * real(self.comparisons) < SIGNIFICANCE
        }
    }

    /// Returns the smallest difference in one type, in points, that 80% of studies find. The rates
    /// lie around one half, where that is largest. Returns `None` if no difference would do.
    pub fn detectable_points(&self) -> Option<usize> {
        if self.comparisons == 0 || self.types == 0 || !self.can_find_anything() {
            return None;
        }
        let candidates = (1..=100).collect_vec();
        let too_small = if self.workers_per_condition() > MOST_WORKERS_PERMUTED {
            let detectable = self.detectable_by_t_test()?;
            candidates.partition_point(|&points| real(points) / 100.0 < detectable)
        } else {
            let simulation = Simulation::new(*self, STUDIES_FOR_DETECTABLE);
            let power =
                |points: usize| simulation.power(Truth::around_one_half(real(points) / 100.0));
            candidates.partition_point(|&points| power(points) < POWER)
        };
        candidates.get(too_small).copied()
    }

    /// Lists the designs like this one by size. Smaller ones have fewer photos, and larger ones more captions of each.
    fn sizes(self) -> Vec<Self> {
        let smaller = (1..self.groups).map(|groups| Self { groups, ..self });
        let first_round = if self.groups == 1 {
            1
        } else {
            self.workers_per_group
        };
        let larger = (first_round..).map(|workers_per_group| Self {
            workers_per_group,
            ..self
        });
        let mut sizes = smaller
            .chain(larger)
            .take_while(|design| design.workers_per_condition() <= MOST_WORKERS)
            .collect_vec();
        if sizes.is_empty() {
            sizes.push(Self {
                groups: 1,
                workers_per_group: MOST_WORKERS,
                ..self
            });
        }
        sizes
    }

    /// Simulates enough sizes to draw a curve, and to find the one that is needed. The design must have workers.
    pub fn curve(self, truth: Truth) -> Curve {
        /// The curve is drawn through these multiples of the size that is needed.
        const MULTIPLES: [f64; 6] = [0.25, 0.5, 0.75, 1.25, 1.5, 2.0];

        let sizes = self.sizes();
        let last = sizes.len() - 1;
        let place_of = |workers: f64| {
            sizes
                .partition_point(|design| real(design.workers_per_condition()) < workers)
                .min(last)
        };
        let mut simulated = BTreeMap::new();
        let mut at = |place: usize| {
            let design = sizes[place];
            *simulated.entry(place).or_insert_with(|| Point {
                design,
                power: Simulation::new(design, STUDIES).power(truth),
            })
        };
        let own = at(place_of(real(self.workers_per_condition())));

        // Small designs are the quickest to simulate, so the search doubles from there.
        let (mut too_small, mut enough) = (0, 0);
        while enough < last && at(enough).power < POWER {
            (too_small, enough) = (enough + 1, (2 * enough + 1).min(last));
        }
        let between = (too_small..enough).collect_vec();
        let first_enough = too_small + between.partition_point(|&place| at(place).power < POWER);
        let needed = at(first_enough);

        let drawn = MULTIPLES.map(|times| {
            at(place_of(
                times * real(needed.design.workers_per_condition()),
            ))
        });
        let points = drawn
            .into_iter()
            .chain([own, needed])
            .sorted_by_key(|point| point.design.workers_per_condition());
        Curve {
            own,
            needed: Some(needed).filter(|point| point.power >= POWER),
            points: points.dedup().collect(),
        }
    }

    fn detectable_by_t_test(&self) -> Option<f64> {
        let workers = real(self.workers_per_condition());
        let captions = real(self.captions_per_worker);
        let t = StudentsT::new(0.0, 1.0, 2.0 * workers - real(self.groups) - 1.0).ok()?;
        let level = SIGNIFICANCE / real(self.types * self.comparisons);
        let design_effect = 1.0 + (captions - 1.0) * ASSUMED_CORRELATION;
        let standard_error = (2.0 * 0.25 * design_effect / (workers * captions)).sqrt();
        // Counts are whole, which costs the test up to one caption.
        let one_caption = 1.0 / (workers * captions);
        Some(
            (t.inverse_cdf(1.0 - level / 2.0) + t.inverse_cdf(POWER)) * standard_error
                + one_caption,
        )
    }
}

/// Seeded studies of one design, in which the conditions differ in one type alone.
pub(crate) struct Simulation {
    design: Design,
    studies: usize,
    /// Without these, no arrangements are tried.
    resamples: Option<usize>,
    equal_types: Vec<Test>,
}

impl Simulation {
    fn new(design: Design, studies: usize) -> Self {
        Self::with_resamples(
            design,
            studies,
            (design.workers_per_condition() <= MOST_WORKERS_PERMUTED).then_some(RESAMPLES),
        )
    }

    pub fn with_resamples(design: Design, studies: usize, resamples: Option<usize>) -> Self {
        let mut simulation = Self {
            design,
            studies,
            resamples,
            equal_types: Vec::new(),
        };
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        simulation.equal_types = (0..EQUAL_TYPES + design.types)
            .map(|_| simulation.test_one_type(Truth::around_one_half(0.0), &mut rng))
            .collect();
        simulation
    }

    /// Returns the share of the studies that find the difference.
    pub fn power(&self, truth: Truth) -> f64 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        let finds_it = |&study: &usize| {
            let differing = self.test_one_type(truth, &mut rng);
            let equal = &self.equal_types[study % EQUAL_TYPES..][..self.design.types - 1];
            let tests = std::iter::once(&differing).chain(equal).collect_vec();
            step_down(&tests, self.design.comparisons)[0] < SIGNIFICANCE
        };
        real((0..self.studies).filter(finds_it).count()) / real(self.studies)
    }

    fn test_one_type(&self, truth: Truth, rng: &mut impl Rng) -> Test {
        let design = self.design;
        let is_many = design.workers_per_condition() > MANY_WORKERS;
        // Among many workers the groups make no difference, and one is quicker.
        let groups = if is_many { 1 } else { design.groups };
        let mut side = |rate: f64| {
            let worker =
                |_| simulated_worker(design.captions_per_worker, rate, truth.correlation, rng);
            (0..design.workers_per_condition() / groups)
                .map(worker)
                .collect_vec()
        };
        let strata = (0..groups)
            .map(|_| Stratum::new(&side(truth.rates[1]), &side(truth.rates[0])))
            .collect_vec();
        let test = if let Some(resamples) = self.resamples {
            test_with(Statistic::Difference, strata, 0, resamples)
        } else {
            let step = if is_many {
                Step::Cautious
            } else {
                Step::OneCaption
            };
            let observed: Sides = strata.iter().map(Stratum::observed).sum();
            observed
                .gap()
                .and_then(|gap| normal::p_value(&strata, step, gap))
                .map(Test::with_p)
        };
        test.unwrap_or(Test::with_p(1.0))
    }
}

/// Draws a worker's captions from Pólya's urn, which gives them this correlation.
pub(crate) fn simulated_worker(
    captions: usize,
    rate: f64,
    correlation: f64,
    rng: &mut impl Rng,
) -> Sums {
    let prior = 1.0 / correlation.max(f64::EPSILON) - 1.0;
    let mut trues = 0.0;
    for written in 0..captions {
        if rng.random::<f64>() * (prior + real(written)) < rate * prior + trues {
            trues += 1.0;
        }
    }
    Sums {
        captions: real(captions),
        hits: trues,
        decided: trues,
        trues,
    }
}
