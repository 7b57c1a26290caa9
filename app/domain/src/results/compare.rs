//! Compares each condition with the baseline.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::condition::{ConditionResult, WorkerCounts};
use super::outcome::Outcome;
use super::same_photos::{PhotoTest, SharedPhotos};
use super::tally::{Certainty, Difference, Tally, Undecided};
use crate::stats::permutation::{self, SIGNIFICANCE, Stratum};
use crate::stats::real;

/// One condition against the baseline, for one type.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// This is an index into the results' conditions.
    pub condition: usize,
    /// This is an index into the results' types.
    pub reasoning_type: usize,
    /// This is the condition's true rate less the baseline's.
    pub difference: f64,
    pub certainty: Certainty,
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
    /// Names the unit. The comparisons of each unit are corrected together.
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
    /// Tells whether p is under 0.05 once it is adjusted.
    pub fn is_significant(&self) -> bool {
        self.p.is_some_and(|p| p.adjusted < SIGNIFICANCE)
    }

    /// Tells whether it was tested on too few workers for any result to be significant.
    pub(super) fn could_never_be_significant(&self) -> bool {
        self.p.is_some_and(|p| p.smallest_adjusted >= SIGNIFICANCE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PValues {
    pub uncorrected: f64,
    /// After the step-down across types, and times the conditions that are compared by the same unit.
    pub adjusted: f64,
    /// After Holm's correction for all the tests of the same unit.
    pub holm: f64,
    /// What `adjusted` could be at the least, whatever these workers had written.
    smallest_adjusted: f64,
}

struct Uncorrected {
    condition: usize,
    reasoning_type: usize,
    basis: Basis,
    outcome: Outcome,
}

/// Compares every other condition with the one at the index `baseline`, for each type of which the
/// labels tell enough. Those whose indices are in `by_photo` are compared on those photos.
pub(super) fn with_baseline(
    conditions: &[ConditionResult],
    baseline: usize,
    by_photo: &BTreeMap<usize, SharedPhotos>,
    seed: u64,
) -> Vec<Comparison> {
    let base = &conditions[baseline];
    let mut all = Vec::new();
    for (index, condition) in conditions.iter().enumerate() {
        if index == baseline {
            continue;
        }
        let groups = exchangeable_groups(condition, base);
        let can_permute = !condition.has_plain_intervals() && !base.has_plain_intervals();
        let of_type = |reasoning_type: usize| {
            let total = |side: &ConditionResult| {
                Tally::new(side.captions, side.types[reasoning_type].counts)
            };
            let overall = Difference::between([total(condition), total(base)]);
            let (basis, outcome) = match by_photo.get(&index) {
                Some(shared) => match shared.compare(reasoning_type, seed) {
                    Some(outcome) => {
                        let (photos, test) = (shared.count(), shared.test());
                        (Basis::SharedPhotos { photos, test }, outcome)
                    }
                    None => (Basis::NoSharedPhotos, Outcome::untested(overall?)),
                },
                None if can_permute => {
                    let strata = strata(&groups, reasoning_type, overall?.assumed);
                    (
                        Basis::Workers,
                        Outcome::by_permutation(overall?, strata, seed),
                    )
                }
                None => (Basis::Workers, Outcome::untested(overall?)),
            };
            Some(Uncorrected {
                condition: index,
                reasoning_type,
                basis,
                outcome,
            })
        };
        all.extend((0..base.types.len()).filter_map(of_type));
    }
    let (by_worker, by_photo): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|one| one.basis == Basis::Workers);
    itertools::chain(corrected(&by_worker), corrected(&by_photo))
        .sorted_by_key(|comparison| (comparison.condition, comparison.reasoning_type))
        .collect()
}

/// Corrects the tests of one unit for each other. Those of one condition must be neighbours.
fn corrected(family: &[Uncorrected]) -> Vec<Comparison> {
    let by_condition = family
        .chunk_by(|a, b| a.condition == b.condition)
        .map(|of_condition| {
            let tests = of_condition.iter().map(|one| one.outcome.test.as_ref());
            tests.flatten().collect_vec()
        })
        .filter(|tests| !tests.is_empty())
        .collect_vec();
    let conditions = by_condition.len();
    let uncorrected = by_condition
        .iter()
        .flatten()
        .map(|test| test.p)
        .collect_vec();
    let mut corrections = by_condition
        .iter()
        .flat_map(|tests| permutation::step_down(tests, conditions))
        .zip(permutation::holm(&uncorrected));
    let comparison = |one: &Uncorrected| Comparison {
        condition: one.condition,
        reasoning_type: one.reasoning_type,
        difference: one.outcome.difference.share,
        certainty: one.outcome.difference.certainty,
        basis: one.basis,
        p: one.outcome.test.as_ref().and_then(|test| {
            let (adjusted, holm) = corrections.next()?;
            Some(PValues {
                uncorrected: test.p,
                adjusted,
                holm,
                smallest_adjusted: one.outcome.smallest_p * real(conditions),
            })
        }),
    };
    family.iter().map(comparison).collect()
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
fn strata(groups: &[Group<'_>], reasoning_type: usize, assumed: [Undecided; 2]) -> Vec<Stratum> {
    let sums = |side: &[&WorkerCounts], assumed: Undecided| {
        side.iter()
            .map(|worker| {
                worker
                    .of_type(reasoning_type)
                    .tally()
                    .assuming(assumed)
                    .sums()
            })
            .collect_vec()
    };
    let stratum = |group: &Group<'_>| {
        Stratum::new(
            &sums(&group.in_condition, assumed[0]),
            &sums(&group.in_baseline, assumed[1]),
        )
    };
    groups.iter().map(stratum).collect()
}
