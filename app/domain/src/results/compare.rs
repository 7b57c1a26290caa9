//! Compares each condition with the baseline.

use std::collections::BTreeMap;

use super::condition::{ConditionResult, WorkerCounts};
use crate::stats::permutation::{self, Stratum, Sums};

/// One condition against the baseline, for one type.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// This is an index into the results' conditions.
    pub condition: usize,
    /// This is an index into the results' types.
    pub reasoning_type: usize,
    /// This is the condition's true rate less the baseline's.
    pub difference: f64,
    pub is_estimate: bool,
    /// These are `None` if a side has no two workers to permute.
    pub p: Option<PValues>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PValues {
    pub uncorrected: f64,
    /// This is after Holm's correction for all the tests that were made.
    pub holm: f64,
}

/// Compares every other condition with the one at the index `baseline`, for each type of which both
/// have a rate.
pub(super) fn with_baseline(
    conditions: &[ConditionResult],
    baseline: usize,
    seed: u64,
) -> Vec<Comparison> {
    let base = &conditions[baseline];
    let mut comparisons = Vec::new();
    for (index, condition) in conditions.iter().enumerate() {
        if index == baseline {
            continue;
        }
        let groups = exchangeable_groups(condition, base);
        let can_permute = !condition.has_plain_intervals() && !base.has_plain_intervals();
        for reasoning_type in 0..base.types.len() {
            let Some(rate) = condition.types[reasoning_type].true_rate else {
                continue;
            };
            let Some(base_rate) = base.types[reasoning_type].true_rate else {
                continue;
            };
            let p = if can_permute {
                permutation::p_value(strata(&groups, reasoning_type), seed)
            } else {
                None
            };
            comparisons.push(Comparison {
                condition: index,
                reasoning_type,
                difference: rate.share - base_rate.share,
                is_estimate: rate.is_estimate || base_rate.is_estimate,
                p: p.map(|p| PValues {
                    uncorrected: p,
                    holm: p,
                }),
            });
        }
    }
    apply_holm(&mut comparisons);
    comparisons
}

/// Corrects the p-values for the number of tests that were made.
fn apply_holm(comparisons: &mut [Comparison]) {
    let tests: Vec<_> = comparisons
        .iter_mut()
        .filter_map(|comparison| comparison.p.as_mut())
        .collect();
    let uncorrected: Vec<_> = tests.iter().map(|p| p.uncorrected).collect();
    for (p, corrected) in tests.into_iter().zip(permutation::holm(&uncorrected)) {
        p.holm = corrected;
    }
}

/// Workers who could have had each other's condition.
#[derive(Default)]
struct Group<'a> {
    in_condition: Vec<&'a WorkerCounts>,
    in_baseline: Vec<&'a WorkerCounts>,
}

/// Makes one group for each batch that both sides have, and one for all the other workers.
fn exchangeable_groups<'a>(
    condition: &'a ConditionResult,
    baseline: &'a ConditionResult,
) -> Vec<Group<'a>> {
    let mut batches: BTreeMap<_, Group<'_>> = BTreeMap::new();
    for worker in &condition.counts.workers {
        batches
            .entry(worker.images)
            .or_default()
            .in_condition
            .push(worker);
    }
    for worker in &baseline.counts.workers {
        batches
            .entry(worker.images)
            .or_default()
            .in_baseline
            .push(worker);
    }
    let mut groups = Vec::new();
    let mut rest = Group::default();
    for batch in batches.into_values() {
        if batch.in_condition.is_empty() || batch.in_baseline.is_empty() {
            rest.in_condition.extend(batch.in_condition);
            rest.in_baseline.extend(batch.in_baseline);
        } else {
            groups.push(batch);
        }
    }
    groups.push(rest);
    groups
}

/// Reduces each group to its workers' counts for one type, as the permutation test takes them.
fn strata(groups: &[Group<'_>], reasoning_type: usize) -> Vec<Stratum> {
    let sums = |side: &[&WorkerCounts]| -> Vec<Sums> {
        side.iter()
            .map(|worker| worker.of_type(reasoning_type).sums())
            .collect()
    };
    groups
        .iter()
        .map(|group| Stratum::new(&sums(&group.in_condition), &sums(&group.in_baseline)))
        .collect()
}
