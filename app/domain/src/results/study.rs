//! The results of all of a study's conditions.

use super::compare::{self, Comparison};
use super::condition::{ConditionCounts, ConditionResult};
use super::judging::{self, Judging, Predictions};
use super::rate::HitCounts;
use super::review_state::ReviewState;
use crate::report::Table;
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
    /// The table of assisted figures says how many labels it takes to reach this many points.
    pub margin: Option<usize>,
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
    /// There is one for each model that has judged hits. The latest comes first.
    pub judgings: Vec<Judging>,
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
            judgings: Vec::new(),
        }
    }

    /// Adds the assisted figures. They change no other.
    pub fn with_predictions(mut self, predictions: &[Predictions]) -> Self {
        self.judgings = predictions
            .iter()
            .map(|of_model| of_model.of_conditions(&self.conditions, &self.type_names))
            .collect();
        self
    }

    pub(super) fn assisted_table(&self) -> Table {
        let mut rows = Vec::new();
        for judging in &self.judgings {
            for (condition, cells) in self.conditions.iter().zip(&judging.cells) {
                rows.extend(
                    self.type_names
                        .iter()
                        .zip(cells)
                        .map(|(type_name, assisted)| judging::Row {
                            model: &judging.model,
                            source: condition.name(),
                            type_name,
                            assisted,
                            factor: 1.0,
                        }),
                );
            }
        }
        let reading = judging::Reading {
            source: "Condition",
            decimals: 1,
            margin: self.choices.margin.unwrap_or(judging::DEFAULT_MARGIN),
            margin_of: "of true occurrence",
            are_labels_random: !self.review.has_picked_labels,
        };
        judging::table(rows, &reading)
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
