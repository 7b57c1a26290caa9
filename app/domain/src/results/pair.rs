//! One condition and the baseline, and the way in which the two are compared.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::measure::Measure;
use super::outcome::Outcome;
use super::same_photos::SharedPhotos;
use super::tally::Undecided;
use super::{Basis, ConditionResult, WorkerCounts};
use crate::stats::permutation::Stratum;

pub(super) struct Pair<'a> {
    /// The condition's index among the results' conditions.
    pub condition: usize,
    sides: [&'a ConditionResult; 2],
    shared: Option<&'a SharedPhotos>,
    groups: Vec<Group<'a>>,
}

/// Workers who could have had each other's condition: those of the condition, and those of the baseline.
pub(super) type Group<'a> = [Vec<&'a WorkerCounts>; 2];

impl<'a> Pair<'a> {
    /// With `shared`, they are compared on those photos, and otherwise by their workers.
    pub fn new(
        index: usize,
        condition: &'a ConditionResult,
        baseline: &'a ConditionResult,
        shared: Option<&'a SharedPhotos>,
    ) -> Self {
        let sides = [condition, baseline];
        Self {
            condition: index,
            sides,
            shared,
            groups: exchangeable_groups(sides),
        }
    }

    /// Returns `None` if the labels tell too little, or a side has nothing of the measure.
    pub fn compare(&self, measure: Measure, seed: u64) -> Option<(Basis, Outcome)> {
        if let Some(shared) = self.shared
            && let Some(outcome) = shared.compare(measure, seed)
        {
            return Some((
                Basis::SharedPhotos {
                    photos: shared.count(),
                    test: shared.test(),
                },
                outcome,
            ));
        }
        let workers = self.sides.map(|side| {
            let tallies = side
                .counts
                .workers
                .iter()
                .map(|worker| measure.of_worker(worker));
            tallies.filter(|tally| !tally.is_empty()).collect_vec()
        });
        let contrast = measure.contrast([&workers[0], &workers[1]])?;
        Some(if self.shared.is_some() {
            (Basis::NoSharedPhotos, Outcome::untested(contrast))
        } else if workers.iter().all(|side| side.len() > 1) {
            let strata = self.strata(measure, contrast.difference.assumed);
            (
                Basis::Workers,
                Outcome::by_permutation(contrast, measure, strata, seed),
            )
        } else {
            (Basis::Workers, Outcome::untested(contrast))
        })
    }

    /// Reduces each group to its workers' counts, as the permutation test takes them.
    fn strata(&self, measure: Measure, assumed: [Undecided; 2]) -> Vec<Stratum> {
        let stratum = |group: &Group<'_>| {
            let [first, second] = [0, 1].map(|side| {
                let tallies = group[side]
                    .iter()
                    .map(|worker| measure.of_worker(worker))
                    .filter(|tally| !tally.is_empty());
                tallies
                    .map(|tally| tally.assuming(assumed[side]).sums())
                    .collect_vec()
            });
            Stratum::new(&first, &second)
        };
        self.groups.iter().map(stratum).collect()
    }
}

/// Makes one group for each batch that both sides have, and one for all the other workers.
pub(super) fn exchangeable_groups(sides: [&ConditionResult; 2]) -> Vec<Group<'_>> {
    let mut batches: BTreeMap<_, Group<'_>> = BTreeMap::new();
    for (side, condition) in sides.into_iter().enumerate() {
        for worker in &condition.counts.workers {
            batches.entry(worker.images).or_default()[side].push(worker);
        }
    }
    let mut groups = Vec::new();
    let mut rest = Group::default();
    for batch in batches.into_values() {
        if batch.iter().any(Vec::is_empty) {
            for (all, more) in rest.iter_mut().zip(batch) {
                all.extend(more);
            }
        } else {
            groups.push(batch);
        }
    }
    groups.push(rest);
    groups
}
