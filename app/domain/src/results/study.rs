//! The results of all of a study's conditions.

use std::collections::BTreeMap;

use super::Effort;
use super::by_tag::{TagResults, Tagged};
use super::compare::{Comparer, Comparison};
use super::condition::{ConditionCounts, ConditionResult};
use super::hit_counts::HitCounts;
use super::judging::{self, Judging, Predictions};
use super::review_state::ReviewState;
use super::same_photos::SharedPhotos;
use super::texts::{ObjectResults, TextEvidence, WordResults};
use crate::report::Table;
use crate::review::agreement::{Agreement, SUSPICIOUS_AGREEMENTS};
use crate::study::pay_terms::Terms;
use crate::study::plan::{FrozenPlan, Plan};
use crate::type_name::TypeName;

/// What the reader of the results can choose.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(default)]
pub struct Choices {
    /// The others are compared with this condition. Without one, it is the plan's, or else the first with captions.
    pub baseline: Option<String>,
    /// This includes the surplus, pending and excluded finishers.
    pub everyone: bool,
    /// This leaves out the workers who have a quality signal.
    pub without_flagged: bool,
    /// This shows the paper's figures alongside.
    pub paper: bool,
    pub seed: u64,
    /// The table of assisted figures says how many labels it takes to reach this many points.
    pub margin: Option<usize>,
    /// This condition of another study, written `STUDY:CONDITION`, joins the study's own.
    pub with: Option<String>,
    /// The margin in points that differences are held against. Without one, it is the plan's.
    pub within: Option<usize>,
    /// The results are also given for each value of this tag.
    pub by: Option<String>,
}

impl Choices {
    pub(super) const WITHOUT_FLAGGED: &str =
        "The captions of workers with a quality signal are left out.";

    /// Returns the baseline's index among these conditions.
    pub fn baseline_among(&self, conditions: &[ConditionCounts], plan: &Plan) -> Option<usize> {
        let named = |name: &String| {
            conditions
                .iter()
                .position(|condition| condition.spec.has_name(name))
        };
        match &self.baseline {
            Some(name) => named(name),
            None => (plan.baseline.as_ref().and_then(named)).or_else(|| {
                conditions
                    .iter()
                    .position(|condition| !condition.workers.is_empty())
            }),
        }
    }
}

/// All that is read from the database for a study's results.
pub struct Evidence {
    pub title: String,
    pub type_names: Vec<TypeName>,
    /// The types that were found in these captions.
    pub exploratory: Vec<TypeName>,
    pub plan: Plan,
    pub frozen_plan: Option<FrozenPlan>,
    /// The pay that the study offers now, by which costs are compared.
    pub terms: Terms,
    pub conditions: Vec<ConditionCounts>,
    /// The conditions with these indices are compared with the baseline on the same photos.
    pub by_photo: BTreeMap<usize, SharedPhotos>,
    pub agreement: Vec<Agreement>,
    pub review: ReviewState,
    pub predictions: Vec<Predictions>,
    pub texts: TextEvidence,
    pub tagged: Option<Tagged>,
}

#[derive(Clone, Debug)]
pub struct Results {
    /// This is the study's title.
    pub title: String,
    pub choices: Choices,
    pub type_names: Vec<TypeName>,
    /// The types that were found in these captions.
    pub exploratory: Vec<TypeName>,
    pub plan: Plan,
    pub frozen_plan: Option<FrozenPlan>,
    /// The pay that the study offers now, by which costs are compared.
    pub terms: Terms,
    pub conditions: Vec<ConditionResult>,
    /// This is the baseline's index among the conditions.
    pub baseline: Option<usize>,
    pub comparisons: Vec<Comparison>,
    pub efforts: Vec<Effort>,
    /// These two are absent or empty unless they were asked for, since they take reading the captions.
    pub words: Option<WordResults>,
    pub objects: Vec<ObjectResults>,
    pub by_tag: Option<TagResults>,
    /// This holds the reviewers' agreement on each type, in the lexicon's order.
    pub agreement: Vec<Agreement>,
    pub review: ReviewState,
    /// There is one for each model that has judged hits. The latest comes first.
    pub judgings: Vec<Judging>,
}

impl Results {
    pub fn new(evidence: Evidence, choices: Choices) -> Self {
        let Evidence {
            title,
            type_names,
            exploratory,
            plan,
            frozen_plan,
            terms,
            conditions,
            by_photo,
            agreement,
            review,
            predictions,
            texts,
            tagged,
        } = evidence;
        let baseline = choices.baseline_among(&conditions, &plan);
        let result = |(series, counts)| ConditionResult::new(counts, series, type_names.len());
        let conditions: Vec<_> = conditions.into_iter().enumerate().map(result).collect();
        let judgings = predictions
            .iter()
            .map(|of_model| of_model.of_conditions(&conditions, &type_names))
            .collect();
        let counted = Self {
            title,
            choices,
            type_names,
            exploratory,
            plan,
            frozen_plan,
            terms,
            conditions,
            baseline,
            agreement,
            review,
            judgings,
            comparisons: Vec::new(),
            efforts: Vec::new(),
            words: None,
            objects: Vec::new(),
            by_tag: None,
        };
        let comparer = Comparer::new(&counted, &by_photo);
        let (comparisons, efforts) = (comparer.comparisons(), comparer.efforts());
        Self {
            comparisons,
            efforts,
            words: texts.words(&counted),
            objects: texts.objects(&counted),
            by_tag: tagged.map(|tagged| tagged.results(&counted)),
            ..counted
        }
    }

    /// Lists the conditions but for the one that another study has lent.
    pub fn own_conditions(&self) -> impl Iterator<Item = &ConditionResult> + Clone {
        self.conditions
            .iter()
            .filter(|condition| condition.counts.other_study.is_none())
    }

    /// Tells whether anyone has taken part. Otherwise all the captions were imported, or are a model's.
    pub fn has_submissions(&self) -> bool {
        self.conditions
            .iter()
            .any(|condition| condition.counts.submission_counts.assigned() > 0)
    }

    pub(super) const UNNAMED_AS_ONE_WORKER: &str = "Where a condition has named workers, its captions that name none count as one more worker’s, which makes its intervals wide and its tests weak.";

    pub(super) fn mixes_unnamed_captions(&self) -> bool {
        self.conditions
            .iter()
            .any(|condition| condition.counts.has_unnamed && condition.counts.workers.len() > 1)
    }

    /// Returns the paper's figure to show beside a condition's. One that replicates a row always has it.
    pub(super) fn paper_figure(
        &self,
        condition: &ConditionResult,
        type_index: usize,
    ) -> Option<f64> {
        let is_shown = self.choices.paper || condition.counts.spec.replicates.is_some();
        condition
            .paper(&self.type_names[type_index])
            .filter(|_| is_shown)
    }

    pub(super) fn shows_paper_figures(&self) -> bool {
        itertools::iproduct!(&self.conditions, 0..self.type_names.len())
            .any(|(condition, type_index)| self.paper_figure(condition, type_index).is_some())
    }

    pub(super) fn assisted_table(&self) -> Table {
        let mut rows = Vec::new();
        for judging in &self.judgings {
            for (condition, cells) in self.own_conditions().zip(&judging.cells) {
                rows.extend(
                    self.type_names
                        .iter()
                        .zip(cells)
                        .map(|(type_name, assisted)| judging::Row {
                            model: &judging.model,
                            source: condition.figure(),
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
        };
        judging::table(rows, &reading)
    }

    /// Warns if reviewers agree on every one of many hits, as they do when labels are copied.
    pub(super) fn suspicious_agreement(&self) -> Option<&'static str> {
        let hits: usize = self.agreement.iter().map(|of_type| of_type.hits).sum();
        let mut alphas = self
            .agreement
            .iter()
            .filter_map(|of_type| of_type.alpha)
            .peekable();
        let is_perfect = alphas.peek().is_some() && alphas.all(|alpha| alpha >= 1.0);
        (hits >= SUSPICIOUS_AGREEMENTS && is_perfect).then_some(
            "The reviewers never disagreed. Check that nobody’s labels are a copy of another’s.",
        )
    }

    /// Adds up the hits of the study's own conditions.
    pub fn all_hits(&self) -> HitCounts {
        self.own_conditions()
            .flat_map(|condition| &condition.types)
            .map(|cell| cell.counts)
            .sum()
    }
}
