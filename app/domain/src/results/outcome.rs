//! One difference and its test, before any correction for the number of tests.

use super::tally::Difference;
use crate::stats::permutation::{self, Stratum, Test};

pub(super) struct Outcome {
    pub difference: Difference,
    /// `None` if a side has too few workers to test.
    pub test: Option<Test>,
    /// The p of the most extreme result.
    pub smallest_p: f64,
}

impl Outcome {
    pub fn untested(difference: Difference) -> Self {
        Self {
            difference,
            test: None,
            smallest_p: 0.0,
        }
    }

    pub fn by_permutation(difference: Difference, strata: Vec<Stratum>, seed: u64) -> Self {
        Self {
            difference,
            smallest_p: permutation::smallest_p(&strata),
            test: permutation::test(strata, seed),
        }
    }
}
