//! Each condition against the baseline.

use std::collections::BTreeMap;

use super::ConditionResult;
use crate::domain::stats::permutation::{self, Stratum, Sums};

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// Places among the results' conditions and types.
    pub condition: usize,
    pub reasoning_type: usize,
    /// The condition's true rate less the baseline's.
    pub difference: f64,
    pub is_estimate: bool,
    /// As tested, and after Holm's correction. Absent if a side has no two workers to permute.
    pub p: Option<(f64, f64)>,
}

pub(super) fn all(conditions: &[ConditionResult], baseline: usize, seed: u64) -> Vec<Comparison> {
    let base = &conditions[baseline];
    let compare = |(condition, reasoning_type): (usize, usize)| {
        let own = &conditions[condition];
        let (rate, base_rate) =
            (own.types[reasoning_type].true_rate?, base.types[reasoning_type].true_rate?);
        let can_permute = !own.has_plain_intervals() && !base.has_plain_intervals();
        let p =
            can_permute.then(|| permutation::p_value(strata([own, base], reasoning_type), seed));
        Some(Comparison {
            condition,
            reasoning_type,
            difference: rate.share - base_rate.share,
            is_estimate: rate.is_estimate || base_rate.is_estimate,
            p: p.flatten().map(|p| (p, p)),
        })
    };
    let others = (0..conditions.len()).filter(|&condition| condition != baseline);
    let mut comparisons: Vec<_> =
        itertools::iproduct!(others, 0..base.types.len()).filter_map(compare).collect();

    let tested: Vec<_> =
        comparisons.iter().filter_map(|comparison| Some(comparison.p?.0)).collect();
    let adjusted = comparisons.iter_mut().filter_map(|comparison| comparison.p.as_mut());
    for ((_, adjusted), holm) in adjusted.zip(permutation::holm(&tested)) {
        *adjusted = holm;
    }
    comparisons
}

/// One stratum for each batch that both sides have, and one for all the other workers.
fn strata(sides: [&ConditionResult; 2], reasoning_type: usize) -> Vec<Stratum> {
    let mut batches: BTreeMap<_, [Vec<Sums>; 2]> = BTreeMap::new();
    for (side, condition) in sides.into_iter().enumerate() {
        for worker in &condition.counts.workers {
            let sums = worker.types[reasoning_type].sums(worker.captions);
            batches.entry(worker.images).or_default()[side].push(sums);
        }
    }
    let (mut strata, mut rest) = (Vec::new(), (Vec::new(), Vec::new()));
    for [first, second] in batches.into_values() {
        if first.is_empty() || second.is_empty() {
            rest.0.extend(first);
            rest.1.extend(second);
        } else {
            strata.push(Stratum::new(&first, &second));
        }
    }
    strata.push(Stratum::new(&rest.0, &rest.1));
    strata
}
