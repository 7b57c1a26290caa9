//! The results of all of a study's conditions.

use super::compare::{self, Comparison};
use super::condition::{ConditionCounts, ConditionResult};
use super::rate::HitCounts;
use super::review_state::ReviewState;
use crate::review::agreement::Agreement;

/// What the reader of the results can choose.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(default)]
pub struct Choices {
    /// The others are compared with this condition. Without one, it is the first with captions.
    pub baseline: Option<String>,
    /// This includes the surplus, pending and excluded finishers.
    pub everyone: bool,
    /// This shows the paper's figures alongside.
    pub paper: bool,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub struct Results {
    /// This is the study's title.
    pub title: String,
    pub choices: Choices,
    pub type_names: Vec<String>,
    pub conditions: Vec<ConditionResult>,
    /// This is the baseline's index among the conditions.
    pub baseline: Option<usize>,
    pub comparisons: Vec<Comparison>,
    /// This holds the reviewers' agreement on each type, in the lexicon's order.
    pub agreement: Vec<Agreement>,
    pub review: ReviewState,
}

impl Results {
    pub fn new(
        title: String,
        choices: Choices,
        type_names: Vec<String>,
        counts: Vec<ConditionCounts>,
        agreement: Vec<Agreement>,
        review: ReviewState,
    ) -> Self {
        let result = |counts| ConditionResult::new(counts, type_names.len());
        let conditions: Vec<_> = counts.into_iter().map(result).collect();
        let baseline = conditions
            .iter()
            .position(|condition| match &choices.baseline {
                Some(name) => condition.counts.spec.has_name(name),
                None => condition.captions > 0,
            });
        let comparisons = baseline
            .map(|index| compare::with_baseline(&conditions, index, choices.seed))
            .unwrap_or_default();
        Self {
            title,
            choices,
            type_names,
            conditions,
            baseline,
            comparisons,
            agreement,
            review,
        }
    }

    /// Adds up the hits of every condition and type.
    pub fn all_hits(&self) -> HitCounts {
        self.conditions
            .iter()
            .flat_map(|condition| &condition.types)
            .map(|cell| cell.counts)
            .sum()
    }
}
