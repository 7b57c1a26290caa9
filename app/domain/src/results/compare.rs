//! Each condition against the baseline.

use std::collections::BTreeMap;

use super::{ConditionResult, WorkerCounts};
use crate::stats::permutation::{self, Stratum, Sums};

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
    let compare = |condition: usize, reasoning_type: usize, groups: &[Group<'_>]| {
        let own = &conditions[condition];
        let (rate, base_rate) = (
            own.types[reasoning_type].true_rate?,
            base.types[reasoning_type].true_rate?,
        );
        let can_permute = !own.has_plain_intervals() && !base.has_plain_intervals();
        let p = can_permute.then(|| permutation::p_value(strata(groups, reasoning_type), seed));
        Some(Comparison {
            condition,
            reasoning_type,
            difference: rate.share - base_rate.share,
            is_estimate: rate.is_estimate || base_rate.is_estimate,
            p: p.flatten().map(|p| (p, p)),
        })
    };
    let mut comparisons = Vec::new();
    for condition in (0..conditions.len()).filter(|&condition| condition != baseline) {
        let groups = exchangeable([&conditions[condition], base]);
        comparisons.extend((0..base.types.len()).filter_map(|at| compare(condition, at, &groups)));
    }

    let tested: Vec<_> = comparisons
        .iter()
        .filter_map(|comparison| Some(comparison.p?.0))
        .collect();
    let adjusted = comparisons
        .iter_mut()
        .filter_map(|comparison| comparison.p.as_mut());
    for ((_, adjusted), holm) in adjusted.zip(permutation::holm(&tested)) {
        *adjusted = holm;
    }
    comparisons
}

/// Workers who could have had each other's condition, by side.
type Group<'a> = [Vec<&'a WorkerCounts>; 2];

/// One group for each batch that both sides have, and one for all the other workers.
fn exchangeable(sides: [&ConditionResult; 2]) -> Vec<Group<'_>> {
    let mut batches: BTreeMap<_, Group<'_>> = BTreeMap::new();
    for (side, condition) in sides.into_iter().enumerate() {
        for worker in &condition.counts.workers {
            batches.entry(worker.images).or_default()[side].push(worker);
        }
    }
    let (mut groups, mut rest) = (Vec::new(), Group::default());
    for [first, second] in batches.into_values() {
        if first.is_empty() || second.is_empty() {
            rest[0].extend(first);
            rest[1].extend(second);
        } else {
            groups.push([first, second]);
        }
    }
    groups.push(rest);
    groups
}

fn strata(groups: &[Group<'_>], reasoning_type: usize) -> Vec<Stratum> {
    let sums = |side: &[&WorkerCounts]| -> Vec<Sums> {
        side.iter()
            .map(|worker| worker.types[reasoning_type].sums(worker.captions))
            .collect()
    };
    groups
        .iter()
        .map(|[first, second]| Stratum::new(&sums(first), &sums(second)))
        .collect()
}
