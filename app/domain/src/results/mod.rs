//! A study's results: the counts they rest on, the figures, and those figures as tables and charts.

pub mod caption;
pub mod charts;
mod compare;
pub mod export;
mod rate;
pub mod tables;

use std::collections::BTreeMap;

use crate::collect::progress::Tally;
use crate::review::agreement::Agreement;
use crate::stats::interval::Interval;
use crate::stats::{Histogram, real};
use crate::study::{ConditionSpec, InstructionPreset};
use crate::words::plural;

pub use compare::Comparison;
pub use rate::{HitCounts, TrueRate, TypeResult};

/// What a reader can choose.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(default)]
pub struct Choices {
    /// The condition that the others are compared with. Without one, the first with captions.
    pub baseline: Option<String>,
    /// Also the surplus, pending and excluded finishers.
    pub everyone: bool,
    /// Shows the paper's figures alongside.
    pub paper: bool,
    pub seed: u64,
}

/// The images that a worker captioned. Two workers with equal ones shared a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Images {
    Group(i64),
    /// A hash of their ids.
    Imported(u64),
}

/// One worker's captions in one condition.
#[derive(Clone, Debug)]
pub struct WorkerCounts {
    pub images: Images,
    pub captions: usize,
    /// In the lexicon's order.
    pub types: Vec<HitCounts>,
    /// The same for the sample of captions without a hit.
    pub sampled: Vec<HitCounts>,
}

/// All that is counted of one condition.
#[derive(Clone, Debug)]
pub struct ConditionCounts {
    pub spec: ConditionSpec,
    pub tally: Tally,
    pub workers: Vec<WorkerCounts>,
    /// Some captions came with no worker, and are taken as one worker's.
    pub has_unnamed: bool,
    pub words: Histogram,
    /// Each worker's time.
    pub seconds: Histogram,
    /// The captions that hold each keyword, by type and keyword.
    pub keywords: BTreeMap<(String, String), usize>,
}

#[derive(Clone, Debug)]
pub struct ConditionResult {
    pub counts: ConditionCounts,
    pub captions: usize,
    /// In the lexicon's order.
    pub types: Vec<TypeResult>,
    /// The same among the sampled captions without a hit.
    pub missed: Vec<Missed>,
}

/// What the keywords of one type missed.
#[derive(Clone, Debug)]
pub struct Missed {
    pub sample: HitCounts,
    /// The share of all captions that express the type without a keyword.
    pub rate: Option<TrueRate>,
}

impl ConditionResult {
    fn new(counts: ConditionCounts, type_count: usize) -> Self {
        let workers = &counts.workers;
        let of_type = |at: usize| {
            TypeResult::new(
                &workers
                    .iter()
                    .map(|w| (w.captions, w.types[at]))
                    .collect::<Vec<_>>(),
            )
        };
        let types: Vec<_> = (0..type_count).map(of_type).collect();
        let missed = |(at, result): (usize, &TypeResult)| {
            let sampled = workers.iter().map(|worker| worker.sampled[at]);
            let sample = sampled.clone().sum();
            let without_hit = 1.0 - result.occurrence.unwrap_or(0.0);
            Missed {
                sample,
                rate: TrueRate::of_decided(sampled).map(|rate| rate.times(without_hit)),
            }
        };
        Self {
            captions: workers.iter().map(|worker| worker.captions).sum(),
            missed: types.iter().enumerate().map(missed).collect(),
            types,
            counts,
        }
    }

    pub fn name(&self) -> &str {
        &self.counts.spec.name
    }

    /// Those that are named.
    pub fn workers(&self) -> usize {
        self.counts.workers.len() - usize::from(self.counts.has_unnamed)
    }

    /// With one worker, or none named, differences between workers cannot be allowed for.
    pub fn has_plain_intervals(&self) -> bool {
        self.counts.workers.len() == 1
    }

    pub fn hits_per_100_words(&self, result: &TypeResult) -> Option<f64> {
        let words = self.counts.words.sum();
        (words > 0).then(|| 100.0 * real(result.counts.hits()) / real(words))
    }

    /// The paper's true occurrence, in percent, under the instructions that these were adapted from.
    pub fn paper(&self, type_name: &str) -> Option<f64> {
        let spec = &self.counts.spec;
        let row = match (spec.preset?, spec.length.min_words) {
            (InstructionPreset::Coco, 50) => 4,
            (preset, ConditionSpec::USUAL_MIN_WORDS) => preset as usize,
            _ => return None,
        };
        let column = PAPER_TYPES.iter().position(|name| *name == type_name)?;
        Some(PAPER_TABLE_3[row].1[column].into())
    }
}

pub const PAPER_TYPES: [&str; 4] = ["spatial", "counting", "negation", "temporal"];

/// True occurrence in percent. The first four rows are in the order of [`InstructionPreset`].
pub const PAPER_TABLE_3: [(&str, [u8; 4]); 5] = [
    ("COCO", [8, 23, 2, 2]),
    ("LLaVA-1.5", [17, 38, 3, 0]),
    ("PixMo", [21, 43, 12, 1]),
    ("ours", [14, 39, 52, 44]),
    ("COCO at 50 words", [20, 50, 0, 0]),
];

/// The hits that have a label, and whose verdict may still change.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unsettled {
    pub disputed: usize,
    pub without_second_label: usize,
}

/// How far the review has come, beyond what the counts of hits show.
#[derive(Clone, Debug, Default)]
pub struct ReviewState {
    pub unsettled: Unsettled,
    /// Each group of reviewers who count as different people though their names are alike.
    pub lookalikes: Vec<Vec<String>>,
}

impl ReviewState {
    pub fn disputes(&self) -> Option<String> {
        let disputed = self.unsettled.disputed;
        (disputed > 0).then(|| {
            format!(
                "{} still to adjudicate, so the figures may change.",
                plural(disputed, "hit")
            )
        })
    }

    pub fn second_labels(&self) -> Option<String> {
        let waiting = self.unsettled.without_second_label;
        (waiting > 0).then(|| {
            format!(
                "{} still without a second label, so the figures and the agreement may change.",
                plural(waiting, "hit")
            )
        })
    }

    pub fn alike_names(&self) -> Option<String> {
        let groups: Vec<_> = self
            .lookalikes
            .iter()
            .map(|names| format!("“{}”", names.join("” and “")))
            .collect();
        (!groups.is_empty()).then(|| format!("These count as different reviewers: {}. If they are one person, agreement is too high.", groups.join("; ")))
    }
}

#[derive(Clone, Debug)]
pub struct Results {
    /// The study's.
    pub title: String,
    pub choices: Choices,
    pub type_names: Vec<String>,
    pub conditions: Vec<ConditionResult>,
    pub baseline: Option<usize>,
    pub comparisons: Vec<Comparison>,
    /// In the lexicon's order.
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
            .map(|at| compare::all(&conditions, at, choices.seed))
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

    pub fn all_hits(&self) -> HitCounts {
        self.conditions
            .iter()
            .flat_map(|condition| &condition.types)
            .map(|cell| cell.counts)
            .sum()
    }
}

/// A share as a percentage with one decimal.
pub fn percent(share: f64) -> String {
    format!("{:.1}", 100.0 * share)
}

impl Interval {
    /// "38.1–65.6".
    pub fn in_percent(self) -> String {
        format!("{}–{}", percent(self.low), percent(self.high))
    }
}
