//! One condition's counts, and the figures that follow from them.

use std::collections::{BTreeMap, HashMap};

use super::false_hits::FalseReasons;
use super::hit_counts::HitCounts;
use super::measure::Measure;
use super::paper::{PAPER_TABLE_3, PAPER_TYPES};
use super::rate::{TrueRate, TypeResult, WorkerHits};
use super::sample::{HitGroup, Samples};
use super::tally::Tally;
use crate::author::Author;
use crate::collect::progress::SubmissionCounts;
use crate::id::ConditionId;
use crate::parse::Slug;
use crate::report::{ConditionMark, Figure};
use crate::stats::{Histogram, real};
use crate::study::ConditionSpec;
use crate::type_name::TypeName;

/// The images that a worker captioned. Two workers with equal ones shared a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Images {
    Group(i64),
    /// This is a hash of the images' ids.
    Imported(u64),
}

/// One worker's captions in one condition.
#[derive(Clone, Debug)]
pub struct WorkerCounts {
    pub author: Author,
    pub images: Images,
    pub captions: usize,
    /// This counts the hits of each type, in the lexicon's order.
    pub types: Vec<HitCounts>,
    /// This counts the same for the sample of captions without a hit.
    pub sampled: Vec<HitCounts>,
    /// The same as `types`, with a hit counted once for each of its keywords' occurrences.
    pub occurrences: Vec<HitCounts>,
    pub words: usize,
    /// The time of each batch. An imported worker has none.
    pub seconds: Vec<usize>,
}

impl WorkerCounts {
    pub(super) fn of_type(&self, type_index: usize) -> WorkerHits {
        WorkerHits {
            captions: self.captions,
            counts: self.types[type_index],
        }
    }
}

/// All that is counted of one condition.
#[derive(Clone, Debug)]
pub struct ConditionCounts {
    pub id: ConditionId,
    pub spec: ConditionSpec,
    /// It belongs to this study, and not to the one whose results these are.
    pub other_study: Option<Slug>,
    pub submission_counts: SubmissionCounts,
    pub workers: Vec<WorkerCounts>,
    /// Some captions came with no worker, and are taken as one worker's.
    pub has_unnamed: bool,
    /// Some of its authors took part here, and were not imported.
    pub has_participants: bool,
    /// These models wrote some or all of its captions. Each is among the `workers`.
    pub models: Vec<ModelCaptions>,
    /// Researchers have set this many captions aside, which are in none of the counts.
    pub set_aside: usize,
    pub words: Histogram,
    /// This holds each submission's time.
    pub seconds: Histogram,
    /// This counts the captions that hold each keyword.
    pub keywords: BTreeMap<TypeKeyword, usize>,
    /// This holds why each type's false hits were false, in the lexicon's order.
    pub false_reasons: Vec<FalseReasons>,
}

impl ConditionCounts {
    /// Marks it as another study's, and names it as `--with` does.
    pub fn of_other_study(mut self, study: &Slug) -> Self {
        self.spec.display_name = Some(format!("{} ({study})", self.spec.label()));
        self.spec.name = format!("{study}:{}", self.spec.name);
        self.other_study = Some(study.clone());
        self
    }

    /// Gives the counts of each group of hits that a figure is estimated from.
    pub fn hit_groups(&self, type_names: &[TypeName]) -> Vec<(HitGroup, HitCounts)> {
        let kinds = itertools::iproduct!(type_names.iter().enumerate(), [true, false]);
        let counted = |((index, type_name), has_keyword): ((usize, &TypeName), bool)| {
            let group = HitGroup {
                condition: Some(self.id),
                type_name: type_name.clone(),
                has_keyword,
            };
            let of_worker = |worker: &WorkerCounts| {
                if has_keyword {
                    worker.types[index]
                } else {
                    worker.sampled[index]
                }
            };
            (group, self.workers.iter().map(of_worker).sum())
        };
        kinds.map(counted).collect()
    }

    /// Notes which of its labelled hits are in no random sample.
    pub fn mark_outside(&mut self, samples: &Samples, type_names: &[TypeName]) {
        let mut by_author: HashMap<_, _> = self
            .workers
            .iter_mut()
            .map(|worker| (Some(worker.author.id), worker))
            .collect();
        let outside = samples.labelled_outside().iter();
        for hit in outside.filter(|hit| hit.group.condition == Some(self.id)) {
            let index = type_names
                .iter()
                .position(|name| *name == hit.group.type_name);
            if let Some((worker, index)) = by_author.get_mut(&hit.author).zip(index) {
                let by_type = if hit.group.has_keyword {
                    &mut worker.types
                } else {
                    &mut worker.sampled
                };
                by_type[index].outside_sample.add(hit.verdict, 1);
                if hit.group.has_keyword {
                    worker.occurrences[index]
                        .outside_sample
                        .add(hit.verdict, 1 + hit.repeats);
                }
            }
        }
    }

    /// Tells whether it is all by a model, or from a file that names no more than one author.
    pub fn has_single_author(&self) -> bool {
        self.workers.len() == 1 && !self.has_participants
    }

    /// Tells whether the two must be compared on the same photos, since their workers cannot be permuted.
    pub fn is_compared_by_photo(&self, other: &Self) -> bool {
        self.has_single_author()
            || other.has_single_author()
            || self.other_study != other.other_study
    }
}

/// What one model wrote for a condition.
#[derive(Clone, Debug)]
pub struct ModelCaptions {
    pub model: String,
    pub captions: usize,
    pub breaking_length_rule: usize,
    /// It was asked about this many more photos, and gave nothing usable.
    pub photos_without_caption: usize,
    /// The captions that an earlier release stored with thinking or tags, or from a refusal or a broken reply.
    pub misread: usize,
}

/// One keyword of one type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TypeKeyword {
    pub type_name: TypeName,
    pub keyword: String,
}

#[derive(Clone, Debug)]
pub struct ConditionResult {
    pub counts: ConditionCounts,
    /// This is its index among the conditions, which gives its colour.
    pub series: usize,
    pub captions: usize,
    /// This holds the result for each type, in the lexicon's order.
    pub types: Vec<TypeResult>,
    /// This holds what each type's keywords missed, in the same order.
    pub missed: Vec<Missed>,
}

/// What the keywords of one type missed.
#[derive(Clone, Debug)]
pub struct Missed {
    pub sample: HitCounts,
    /// This share of all captions expresses the type without a keyword.
    pub rate: Option<TrueRate>,
}

impl ConditionResult {
    pub(super) fn new(counts: ConditionCounts, series: usize, type_count: usize) -> Self {
        let workers = &counts.workers;
        let mut types = Vec::new();
        let mut missed = Vec::new();
        for type_index in 0..type_count {
            let hits: Vec<_> = workers
                .iter()
                .map(|worker| worker.of_type(type_index))
                .collect();
            let result = TypeResult::new(&hits);
            let sampled = workers.iter().map(|worker| worker.sampled[type_index]);
            let without_hit = 1.0 - result.occurrence.unwrap_or(0.0);
            missed.push(Missed {
                sample: sampled.clone().sum(),
                rate: TrueRate::of_decided(sampled).map(|rate| rate.times(without_hit)),
            });
            types.push(result);
        }
        Self {
            captions: workers.iter().map(|worker| worker.captions).sum(),
            types,
            missed,
            counts,
            series,
        }
    }

    pub fn name(&self) -> &str {
        &self.counts.spec.name
    }

    /// Returns the name that people read.
    pub fn label(&self) -> &str {
        self.counts.spec.label()
    }

    pub(super) fn label_in_chart(&self) -> String {
        let by_model = if self.counts.models.is_empty() {
            ""
        } else {
            " (model)"
        };
        format!("{}{by_model}", self.label())
    }

    /// Makes the cell that names it in a table.
    pub(super) fn figure(&self) -> Figure {
        let by_model = (!self.counts.models.is_empty()).then(|| "by a model".to_owned());
        let mark = ConditionMark {
            name: self.name().into(),
            series: self.series,
        };
        Figure {
            condition: Some(mark),
            ..Figure::of(self.label()).with(by_model)
        }
    }

    /// Returns how many workers are named. Models, and captions that came with no worker, add none.
    pub fn workers(&self) -> usize {
        self.counts.workers.len() - usize::from(self.counts.has_unnamed) - self.counts.models.len()
    }

    /// Tells whether some worker has done more than one of the batches that are analysed.
    pub fn has_returning_workers(&self) -> bool {
        self.counts.seconds.count() > self.workers()
    }

    /// Returns whether there is one worker, or none named, so that differences between workers
    /// cannot be allowed for.
    pub fn has_plain_intervals(&self) -> bool {
        self.counts.workers.len() == 1
    }

    /// Counts every occurrence of a keyword, so that longer captions alone do not change it.
    pub fn hits_per_100_words(&self, type_index: usize) -> Option<f64> {
        let words = self.counts.words.sum();
        let occurrences = self
            .counts
            .workers
            .iter()
            .map(|worker| worker.occurrences[type_index].hits());
        (words > 0).then(|| 100.0 * real(occurrences.sum()) / real(words))
    }

    /// Returns the occurrences of keywords in true hits for each 100 words, if the labels tell.
    pub fn density(&self, type_index: usize) -> Option<f64> {
        let workers = self.counts.workers.iter();
        let total: Tally = workers
            .map(|worker| Measure::Density(type_index).of_worker(worker))
            .sum();
        Some(100.0 * total.share()?)
    }

    /// Returns the true occurrence, in percent, in the paper's row that goes with it.
    pub fn paper(&self, type_name: &str) -> Option<f64> {
        let wanted = self.counts.spec.paper_row()?;
        let row = PAPER_TABLE_3.iter().find(|known| known.row == wanted)?;
        let column = PAPER_TYPES.iter().position(|name| *name == type_name)?;
        Some(row.true_occurrence[column].into())
    }
}
