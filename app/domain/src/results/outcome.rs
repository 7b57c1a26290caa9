//! One difference and its test, before any correction for the number of tests.

use super::measure::{Contrast, Measure};
use crate::stats::permutation::{self, Stratum, Test};

#[derive(Clone)]
pub(super) struct Outcome {
    pub contrast: Contrast,
    /// `None` if a side has too few workers to test.
    pub test: Option<Test>,
    /// The p of the most extreme result.
    pub smallest_p: f64,
}

impl Outcome {
    pub fn untested(contrast: Contrast) -> Self {
        Self {
            contrast,
            test: None,
            smallest_p: 0.0,
        }
    }

    pub fn by_permutation(
        contrast: Contrast,
        measure: Measure,
        strata: Vec<Stratum>,
        seed: u64,
    ) -> Self {
        Self {
            contrast,
            smallest_p: permutation::smallest_p(&strata),
            test: permutation::test_by(measure.statistic(), strata, seed),
        }
    }
}
