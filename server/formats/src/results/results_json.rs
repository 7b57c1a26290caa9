//! The output of `tacit results --json`. A field that ends in `_pct` is in percent.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use tacit_domain::results::{Basis, Certainty, Comparison, ConditionResult, Missed, Results};
use tacit_domain::stats::interval::Interval;
use tacit_domain::type_name::TypeName;

use super::further_json::{ByTagJson, EffortJson, GapJson, PlanJson, WordJson};
use super::objects_json::Objects;
use crate::json_list::sorted_json;

#[derive(Serialize)]
struct ResultsJson<'a> {
    conditions: Vec<ConditionJson<'a>>,
    baseline: Option<&'a str>,
    comparisons: Vec<ComparisonJson<'a>>,
    efforts: Vec<EffortJson<'a>>,
    words: Vec<WordJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    by_tag: Option<ByTagJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<PlanJson<'a>>,
    agreement: BTreeMap<&'a str, AgreementJson>,
}

#[derive(Serialize)]
struct ConditionJson<'a> {
    name: &'a str,
    display_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    replicates: Option<&'static str>,
    captions: usize,
    workers: usize,
    /// The model that wrote its captions.
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    mean_words: Option<f64>,
    interval: IntervalMethod,
    assigned: usize,
    abandoned: usize,
    withdrawn: usize,
    excluded: usize,
    surplus: usize,
    failed_questions: usize,
    /// Left out where nobody was, so that reports from before surveys still pass their check.
    #[serde(skip_serializing_if = "Option::is_none")]
    screened_out: Option<usize>,
    set_aside_captions: usize,
    imported_captions: usize,
    types: BTreeMap<&'a str, TypeJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    objects: Option<Objects<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    objects_by_model: Option<Objects<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum IntervalMethod {
    Plain,
    ByWorker,
}

#[derive(Serialize)]
struct TypeJson<'a> {
    hits: usize,
    labelled: usize,
    #[serde(rename = "true")]
    true_hits: usize,
    #[serde(rename = "false")]
    false_hits: usize,
    unsure: usize,
    occurrence_pct: Option<f64>,
    hits_per_100_words: Option<f64>,
    /// The same for the true hits alone.
    density: Option<f64>,
    true_pct: Option<f64>,
    estimated: bool,
    ci95_pct: Option<[f64; 2]>,
    unsure_range_pct: Option<[f64; 2]>,
    /// If every undecided hit were false, and if every one were true.
    bounds_pct: Option<[f64; 2]>,
    /// The labelled hits that are in no random sample.
    outside_sample: usize,
    missed: Option<MissedJson>,
    false_reasons: ReasonsJson,
    /// From the paper's row that goes with the condition.
    #[serde(skip_serializing_if = "Option::is_none")]
    paper_pct: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assisted: Option<AssistedJson<'a>>,
}

#[derive(Serialize)]
struct ReasonsJson {
    wrong_sense: usize,
    not_in_image: usize,
    no_reason: usize,
}

/// The figures from the model that judged last.
#[derive(Serialize)]
struct AssistedJson<'a> {
    model: &'a str,
    predicted: usize,
    labelled: usize,
    true_pct: Option<f64>,
    ci95_pct: Option<[f64; 2]>,
    agreement_pct: Option<f64>,
    labels_are_random: bool,
}

/// What a sample of the captions without a hit says that the keywords miss.
#[derive(Serialize)]
struct MissedJson {
    sampled: usize,
    labelled: usize,
    #[serde(rename = "true")]
    true_captions: usize,
    missed_pct: Option<f64>,
    ci95_pct: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct ComparisonJson<'a> {
    condition: &'a str,
    #[serde(rename = "type")]
    type_name: &'a str,
    difference_pct: f64,
    ci95_pct: Option<[f64; 2]>,
    role: &'static str,
    density: Option<GapJson>,
    cost_per_true_caption: Option<GapJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules_out_loss: Option<bool>,
    /// A side has only bounds, and the difference is the smallest that they allow.
    at_least: bool,
    p: Option<f64>,
    p_adjusted: Option<f64>,
    p_holm: Option<f64>,
    unit: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    shared_photos: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    test: Option<&'static str>,
}

#[derive(Serialize)]
struct AgreementJson {
    hits: usize,
    kappa: Option<f64>,
    alpha: Option<f64>,
}

pub fn json(results: &Results) -> Value {
    let type_names = &results.type_names;
    let agreement = results.agreement.iter().map(|agreement| AgreementJson {
        hits: agreement.hits,
        kappa: agreement.kappa.map(rounded),
        alpha: agreement.alpha.map(rounded),
    });
    sorted_json(&ResultsJson {
        conditions: (0..results.conditions.len())
            .map(|place| ConditionJson::new(results, place))
            .collect(),
        baseline: results
            .baseline
            .map(|index| results.conditions[index].name()),
        comparisons: results
            .comparisons
            .iter()
            .map(|comparison| ComparisonJson::new(comparison, results))
            .collect(),
        efforts: EffortJson::all(results),
        words: WordJson::all(results),
        by_tag: ByTagJson::new(results),
        plan: PlanJson::new(results),
        agreement: type_names
            .iter()
            .map(TypeName::as_str)
            .zip(agreement)
            .collect(),
    })
}

impl<'a> ConditionJson<'a> {
    fn new(results: &'a Results, place: usize) -> Self {
        let condition = &results.conditions[place];
        let type_names = &results.type_names;
        let submission_counts = condition.counts.submission_counts;
        let types = (0..type_names.len()).map(|index| TypeJson {
            assisted: AssistedJson::new(results, place, index)
                .filter(|_| condition.counts.other_study.is_none()),
            paper_pct: condition.paper(&type_names[index]),
            ..TypeJson::new(condition, index)
        });
        Self {
            name: condition.name(),
            display_name: condition.label(),
            replicates: condition.counts.spec.replicates.map(Into::into),
            captions: condition.captions,
            workers: condition.workers(),
            model: condition
                .counts
                .models
                .first()
                .map(|written| written.model.as_str()),
            mean_words: condition.counts.words.mean().map(rounded),
            interval: if condition.has_plain_intervals() {
                IntervalMethod::Plain
            } else {
                IntervalMethod::ByWorker
            },
            assigned: submission_counts.assigned(),
            abandoned: submission_counts.abandoned,
            withdrawn: submission_counts.withdrawn,
            excluded: submission_counts.excluded,
            surplus: submission_counts.surplus,
            failed_questions: submission_counts.failed_questions,
            screened_out: Some(submission_counts.screened_out).filter(|&count| count > 0),
            set_aside_captions: condition.counts.set_aside,
            imported_captions: submission_counts.imported,
            objects: Objects::in_study(results, place, false),
            objects_by_model: Objects::in_study(results, place, true),
            types: type_names.iter().map(TypeName::as_str).zip(types).collect(),
        }
    }
}

impl TypeJson<'_> {
    fn new(condition: &ConditionResult, type_index: usize) -> Self {
        let result = &condition.types[type_index];
        let reasons = condition.counts.false_reasons[type_index];
        Self {
            hits: result.counts.hits(),
            labelled: result.counts.labelled(),
            true_hits: result.counts.true_hits,
            false_hits: result.counts.false_hits,
            unsure: result.counts.unsure,
            occurrence_pct: result.occurrence.map(percent),
            hits_per_100_words: condition.hits_per_100_words(type_index).map(rounded),
            density: condition.density(type_index).map(rounded),
            true_pct: result.true_rate.map(|rate| percent(rate.share)),
            estimated: result.true_rate.is_some_and(|rate| rate.is_estimate),
            ci95_pct: result.true_rate.map(|rate| percent_range(rate.interval)),
            unsure_range_pct: result.unsure_range.map(percent_range),
            bounds_pct: result.bounds.map(percent_range),
            outside_sample: result.counts.outside_sample.hits(),
            missed: MissedJson::new(&condition.missed[type_index]),
            assisted: None,
            paper_pct: None,
            false_reasons: ReasonsJson {
                wrong_sense: reasons.wrong_sense,
                not_in_image: reasons.not_in_image,
                no_reason: condition.false_without_reason(type_index),
            },
        }
    }
}

impl<'a> AssistedJson<'a> {
    /// Returns `None` if no model has judged.
    fn new(results: &'a Results, condition: usize, type_index: usize) -> Option<Self> {
        let judging = results.judgings.first()?;
        let assisted = &judging.cells[condition][type_index];
        Some(Self {
            model: &judging.model,
            predicted: assisted.predicted,
            labelled: assisted.counts.labelled(),
            true_pct: assisted.rate.map(|rate| percent(rate.share)),
            ci95_pct: assisted.rate.map(|rate| percent_range(rate.interval)),
            agreement_pct: assisted.agreement().map(percent),
            labels_are_random: assisted.counts.outside_sample.hits() == 0,
        })
    }
}

impl MissedJson {
    /// Returns `None` if no caption was sampled.
    fn new(missed: &Missed) -> Option<Self> {
        (missed.sample.hits() > 0).then(|| Self {
            sampled: missed.sample.hits(),
            labelled: missed.sample.labelled(),
            true_captions: missed.sample.true_hits,
            missed_pct: missed.rate.map(|rate| percent(rate.share)),
            ci95_pct: missed.rate.map(|rate| percent_range(rate.interval)),
        })
    }
}

impl<'a> ComparisonJson<'a> {
    fn new(comparison: &Comparison, results: &'a Results) -> Self {
        let p = comparison.p.map(|p| p.uncorrected);
        let p_holm = comparison.p.map(|p| p.holm);
        Self {
            condition: results.conditions[comparison.condition].name(),
            type_name: &results.type_names[comparison.reasoning_type],
            difference_pct: percent(comparison.difference),
            ci95_pct: comparison.interval.map(percent_range),
            role: comparison.role.into(),
            density: comparison.density.map(GapJson::from),
            cost_per_true_caption: results.cost_in_units(comparison.cost).map(GapJson::from),
            rules_out_loss: results
                .margin_of_loss()
                .map(|margin| comparison.rules_out_loss(margin)),
            at_least: comparison.certainty == Certainty::AtLeast,
            p,
            p_adjusted: comparison.p.map(|p| p.adjusted),
            p_holm,
            unit: comparison.basis.unit(),
            shared_photos: comparison.basis.shared_photos(),
            test: match comparison.basis {
                Basis::SharedPhotos { test, .. } => Some(test.into()),
                Basis::Workers | Basis::NoSharedPhotos => None,
            },
        }
    }
}

/// Converts a share of 1 to a rounded percentage.
pub fn percent(share: f64) -> f64 {
    rounded(100.0 * share)
}

pub fn percent_range(interval: Interval) -> [f64; 2] {
    [percent(interval.low), percent(interval.high)]
}

/// Rounds to six decimal places.
pub fn rounded(number: f64) -> f64 {
    (number * 1e6).round() / 1e6
}
