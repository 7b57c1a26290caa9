//! Corrects the tests of one family for each other.

use itertools::Itertools;

use super::Basis;
use super::outcome::Outcome;
use crate::stats::{permutation, real};

pub(super) struct Uncorrected {
    pub condition: usize,
    /// Absent if the measure is of no type.
    pub reasoning_type: Option<usize>,
    pub basis: Basis,
    pub outcome: Outcome,
}

/// A p after the step-down across its condition's tests, and times the number of conditions.
#[derive(Clone, Copy)]
pub(super) struct Adjusted {
    pub p: f64,
    /// What it could be at the least, whatever these workers had written.
    pub smallest: f64,
}

/// Adjusts those tests for each other that are `in_family`, and gives the others nothing. The tests of one
/// condition must be neighbours. Unless the number of `conditions` is given, it is that of those which
/// are tested by the same unit.
pub(super) fn step_down(
    all: &[Uncorrected],
    in_family: impl Fn(&Uncorrected) -> bool,
    conditions: Option<usize>,
) -> Vec<Option<Adjusted>> {
    let mut adjusted = vec![None; all.len()];
    for places in tested_by_unit(all, in_family) {
        let by_condition = places.chunk_by(|&a, &b| all[a].condition == all[b].condition);
        let conditions = conditions.unwrap_or_else(|| by_condition.clone().count());
        for places in by_condition {
            let tests = places
                .iter()
                .filter_map(|&place| all[place].outcome.test.as_ref())
                .collect_vec();
            for (&place, p) in places
                .iter()
                .zip(permutation::step_down(&tests, conditions))
            {
                adjusted[place] = Some(Adjusted {
                    p,
                    smallest: all[place].outcome.smallest_p * real(conditions),
                });
            }
        }
    }
    adjusted
}

/// Returns Holm's correction for all the tests of the same unit.
pub(super) fn holm(all: &[Uncorrected]) -> Vec<Option<f64>> {
    let mut adjusted = vec![None; all.len()];
    for places in tested_by_unit(all, |_| true) {
        let uncorrected = places
            .iter()
            .filter_map(|&place| Some(all[place].outcome.test.as_ref()?.p))
            .collect_vec();
        for (place, p) in places.into_iter().zip(permutation::holm(&uncorrected)) {
            adjusted[place] = Some(p);
        }
    }
    adjusted
}

/// Returns the places of a family's tests by worker, and those of its tests by photo.
fn tested_by_unit(
    all: &[Uncorrected],
    in_family: impl Fn(&Uncorrected) -> bool,
) -> [Vec<usize>; 2] {
    let tested = all
        .iter()
        .positions(|one| one.outcome.test.is_some() && in_family(one));
    tested
        .partition::<Vec<_>, _>(|&place| all[place].basis == Basis::Workers)
        .into()
}
