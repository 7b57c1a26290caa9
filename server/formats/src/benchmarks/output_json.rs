//! What `tacit benchmarks` prints with `--json`.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use tacit_domain::benchmarks::scaling::{Fit, Needed, Scaling, Target};
use tacit_domain::benchmarks::{Accuracy, BenchmarkResults, ScoredModel, scored_models};
use tacit_domain::participant::Pseudonym;
use tacit_domain::stats::paired::Difference;
use tacit_domain::tasks::benchmark::results::{AnswerResults, WorkerScore};

use crate::json_list::sorted_json;
use crate::results::results_json::{percent, percent_range, rounded};

#[derive(Serialize)]
struct TableJson<'a> {
    models: Vec<ModelJson<'a>>,
    benchmarks: BTreeMap<&'a str, BenchmarkJson<'a>>,
}

#[derive(Serialize)]
struct ModelJson<'a> {
    name: &'a str,
    compute: Option<f64>,
    group: Option<&'a str>,
    trained_on: Option<String>,
    benchmarks: BTreeMap<&'a str, ScoreJson>,
}

#[derive(Serialize)]
struct ScoreJson {
    #[serde(flatten)]
    accuracy: AccuracyJson,
    correct: usize,
    unreadable: usize,
    refused_or_failed: usize,
    corrected: usize,
    /// The accuracy if each item without a choice were wrong, and if each were right.
    possible_pct: [f64; 2],
    prompt: Option<String>,
}

#[derive(Serialize)]
struct AccuracyJson {
    items: usize,
    answered: usize,
    partial: bool,
    accuracy_pct: f64,
    ci95_pct: [f64; 2],
}

/// Writes what the workers of one study have answered.
pub fn study(results: &AnswerResults) -> Value {
    let worker = |(worker, score): (&Pseudonym, &WorkerScore)| {
        json!({
            "worker": worker.to_string(),
            "condition": score.condition,
            "answers": score.answers,
            "correct": score.right,
        })
    };
    json!({
        "benchmark": results.benchmark.as_str(),
        "people": results.accuracy.map(|accuracy| AccuracyJson::new(accuracy, results.items)),
        "workers": results.workers.iter().map(worker).collect::<Value>(),
    })
}

impl AccuracyJson {
    fn new(accuracy: Accuracy, items: usize) -> Self {
        Self {
            items,
            answered: accuracy.answered,
            partial: accuracy.answered < items,
            accuracy_pct: percent(accuracy.share),
            ci95_pct: percent_range(accuracy.interval),
        }
    }
}

#[derive(Serialize)]
struct BenchmarkJson<'a> {
    #[serde(rename = "type")]
    type_name: &'a str,
    items: usize,
    images: usize,
    chance_pct: f64,
    people: Option<AccuracyJson>,
}

pub fn table(all: &[BenchmarkResults]) -> Value {
    let benchmarks = all.iter().map(|results| {
        let items = results.items.len();
        let json = BenchmarkJson {
            type_name: &results.benchmark.type_name,
            items,
            images: results.images(),
            chance_pct: percent(results.chance()),
            people: results
                .human_estimate()
                .map(|accuracy| AccuracyJson::new(accuracy, items)),
        };
        (results.benchmark.name.as_str(), json)
    });
    sorted_json(&TableJson {
        models: scored_models(all)
            .into_iter()
            .map(|model| model_json(model, all))
            .collect(),
        benchmarks: benchmarks.collect(),
    })
}

fn model_json<'a>(model: &'a ScoredModel, all: &'a [BenchmarkResults]) -> ModelJson<'a> {
    let scores = all.iter().filter_map(|results| {
        let answers = results.model_labelled(&model.label).ok()?;
        let score = results.score(model)?;
        let json = ScoreJson {
            accuracy: AccuracyJson::new(score.accuracy, results.items.len()),
            correct: score.correct,
            unreadable: score.unreadable,
            refused_or_failed: score.unscored,
            corrected: score.corrected,
            possible_pct: percent_range(score.possible()),
            prompt: answers.prompt.map(|prompt| prompt.to_string()),
        };
        Some((results.benchmark.name.as_str(), json))
    });
    ModelJson {
        name: &model.label,
        compute: model.compute.map(|compute| compute.0),
        group: model.group.as_deref(),
        trained_on: model.trained_on.as_ref().map(ToString::to_string),
        benchmarks: scores.collect(),
    }
}

#[derive(Serialize)]
struct DifferenceJson {
    items: usize,
    partial: bool,
    only_first: usize,
    only_second: usize,
    difference_pct: f64,
    ci95_pct: [f64; 2],
    p: f64,
}

/// Writes a difference on a benchmark that has this many `items`.
pub fn difference(
    Difference {
        total,
        share,
        interval,
        p,
    }: Difference,
    items: usize,
) -> Value {
    sorted_json(&DifferenceJson {
        items: total.items,
        partial: total.items < items,
        only_first: total.only_first,
        only_second: total.only_second,
        difference_pct: percent(share),
        ci95_pct: percent_range(interval),
        p,
    })
}

#[derive(Serialize)]
struct ScalingJson<'a> {
    all: FitJson,
    frontier: FitJson,
    groups: BTreeMap<&'a str, FitJson>,
    target_pct: f64,
    left_out: &'a [String],
}

#[derive(Serialize)]
struct FitJson {
    points: usize,
    exponent: Option<f64>,
    ci95: Option<[f64; 2]>,
    r2: Option<f64>,
    compute_needed: Option<f64>,
    compute_ci95: Option<[Option<f64>; 2]>,
    reading: Option<&'static str>,
}

pub fn scaling(scaling: &Scaling, target: Target) -> Value {
    let json = |fit: &Fit| FitJson {
        points: fit.points.len(),
        exponent: fit.law.map(|law| rounded(law.exponent)),
        ci95: fit
            .law
            .map(|law| [law.interval.low, law.interval.high].map(rounded)),
        r2: fit.law.and_then(|law| law.r_squared).map(rounded),
        compute_needed: fit.needed(target).and_then(Needed::compute),
        compute_ci95: fit.needed(target).and_then(Needed::ends),
        reading: fit.needed(target).map(Needed::label),
    };
    sorted_json(&ScalingJson {
        all: json(&scaling.all),
        frontier: json(&scaling.frontier),
        groups: scaling
            .groups
            .iter()
            .map(|group| (group.name.as_str(), json(group)))
            .collect(),
        target_pct: target.0,
        left_out: &scaling.left_out,
    })
}
