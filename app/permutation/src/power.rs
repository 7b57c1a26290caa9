//! How small a difference a design can detect, by the test and the correction that its results use.

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::{SIGNIFICANCE, Stratum, Sums, Test, real, smallest_p, step_down, test_with};

/// One worker's captions are taken to be this alike, as an intraclass correlation.
pub const ASSUMED_CORRELATION: f64 = 0.1;
/// A difference is detectable if this share of studies finds it.
const POWER: f64 = 0.8;
/// Beyond this many workers in a condition a simulation is slow, and the test is close to a t test.
const MOST_WORKERS_SIMULATED: usize = 20;
const STUDIES: usize = 300;
/// Enough to try every arrangement of the paper's ten batches.
const RESAMPLES: usize = 1_024;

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
        self.workers_per_condition() > MOST_WORKERS_SIMULATED || {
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
        let too_small = if self.workers_per_condition() > MOST_WORKERS_SIMULATED {
            let detectable = self.detectable_by_t_test()?;
            candidates.partition_point(|&points| real(points) / 100.0 < detectable)
        } else {
            let simulation = Simulation::new(*self, STUDIES, RESAMPLES);
            candidates.partition_point(|&points| simulation.power(real(points) / 100.0) < POWER)
        };
        candidates.get(too_small).copied()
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
    resamples: usize,
    /// Tests of types that do not differ. Neighbouring studies share some, which saves most of the time.
    equal_types: Vec<Test>,
}

impl Simulation {
    pub fn new(design: Design, studies: usize, resamples: usize) -> Self {
        let mut simulation = Self {
            design,
            studies,
            resamples,
            equal_types: Vec::new(),
        };
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        simulation.equal_types = (0..studies + design.types)
            .map(|_| simulation.test_one_type(0.0, &mut rng))
            .collect();
        simulation
    }

    /// Returns the share of the studies that find this difference.
    pub fn power(&self, difference: f64) -> f64 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        let finds_it = |&study: &usize| {
            let differing = self.test_one_type(difference, &mut rng);
            let equal = &self.equal_types[study..][..self.design.types - 1];
            let tests = std::iter::once(&differing).chain(equal).collect_vec();
            step_down(&tests, self.design.comparisons)[0] < SIGNIFICANCE
        };
        real((0..self.studies).filter(finds_it).count()) / real(self.studies)
    }

    fn test_one_type(&self, difference: f64, rng: &mut impl Rng) -> Test {
        let design = self.design;
        let mut side = |rate: f64| {
            (0..design.workers_per_group)
                .map(|_| simulated_worker(design.captions_per_worker, rate, rng))
                .collect_vec()
        };
        let strata = (0..design.groups)
            .map(|_| Stratum::new(&side(0.5 + difference / 2.0), &side(0.5 - difference / 2.0)))
            .collect();
        test_with(strata, 0, self.resamples).unwrap_or(Test::with_p(1.0))
    }
}

/// Draws a worker's captions from Pólya's urn, which gives them the assumed correlation.
pub(crate) fn simulated_worker(captions: usize, rate: f64, rng: &mut impl Rng) -> Sums {
    let prior = 1.0 / ASSUMED_CORRELATION - 1.0;
    let mut trues = 0.0;
    for written in 0..captions {
        if rng.random::<f64>() < (rate * prior + trues) / (prior + real(written)) {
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
