//! Compares each condition with the baseline.

use std::collections::BTreeMap;

use super::condition::{ConditionResult, WorkerCounts};
use super::same_photos::{PhotoTest, SharedPhotos};
use crate::stats::interval::USUAL_ALPHA;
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
    pub basis: Basis,
    /// These are `None` if a side has too few workers to test.
    pub p: Option<PValues>,
}

/// What a comparison rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Workers,
    SharedPhotos {
        photos: usize,
        test: PhotoTest,
    },
    /// It would be on the same photos, but the sides share none, or none whose hits are judged. The
    /// difference is then between all their captions, and has no p.
    NoSharedPhotos,
}

impl Basis {
    /// Names the unit. The comparisons of each unit are one family for Holm's correction.
    pub fn unit(self) -> &'static str {
        if self == Self::Workers {
            "worker"
        } else {
            "photo"
        }
    }

    pub fn shared_photos(self) -> Option<usize> {
        match self {
            Self::SharedPhotos { photos, .. } => Some(photos),
            Self::Workers | Self::NoSharedPhotos => None,
        }
    }
}

impl Comparison {
    /// Tells whether p is under 0.05 after Holm's correction.
    pub fn is_significant(&self) -> bool {
        self.p.is_some_and(|p| p.holm < USUAL_ALPHA)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PValues {
    pub uncorrected: f64,
    /// This is after Holm's correction for all the tests of the same unit.
    pub holm: f64,
}

/// Compares every other condition with the one at the index `baseline`, for each type of which both
/// have a rate. Those whose indices are in `by_photo` are compared on those photos.
pub(super) fn with_baseline(
    conditions: &[ConditionResult],
    baseline: usize,
    by_photo: &BTreeMap<usize, SharedPhotos>,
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
            let mut comparison = Comparison {
                condition: index,
                reasoning_type,
                difference: rate.share - base_rate.share,
                is_estimate: rate.is_estimate || base_rate.is_estimate,
                basis: Basis::Workers,
                p: None,
            };
            if let Some(shared) = by_photo.get(&index) {
                comparison = on_shared_photos(&comparison, shared, seed);
            } else if can_permute {
                comparison.p =
                    permutation::p_value(strata(&groups, reasoning_type), seed).map(uncorrected);
            }
            comparisons.push(comparison);
        }
    }
    let (by_worker, by_photo) = comparisons
        .iter_mut()
        .partition(|comparison| comparison.basis == Basis::Workers);
    apply_holm(by_worker);
    apply_holm(by_photo);
    comparisons
}

/// Makes a comparison of all captions into one on the shared photos.
fn on_shared_photos(overall: &Comparison, shared: &SharedPhotos, seed: u64) -> Comparison {
    match shared.compare(overall.reasoning_type, seed) {
        Some(outcome) => Comparison {
            difference: outcome.difference,
            is_estimate: outcome.is_estimate,
            basis: Basis::SharedPhotos {
                photos: shared.count(),
                test: shared.test(),
            },
            p: outcome.p.map(uncorrected),
            ..*overall
        },
        None => Comparison {
            basis: Basis::NoSharedPhotos,
            ..*overall
        },
    }
}

fn uncorrected(p: f64) -> PValues {
    PValues {
        uncorrected: p,
        holm: p,
    }
}

/// Corrects a family's p-values for the number of its tests.
fn apply_holm(family: Vec<&mut Comparison>) {
    let tests: Vec<_> = family
        .into_iter()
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
