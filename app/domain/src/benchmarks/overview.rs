//! The tables that span all benchmarks: the paper's Table 2, and training data beside accuracy.

use itertools::Itertools;

use super::paper::{self, PAPER_TABLE_2};
use super::{Accuracy, BenchmarkResults, PromptVersion, Score, ScoredModel};
use crate::audit::SavedAudit;
use crate::audit::estimate::Estimate;
use crate::report::{Figure, Grid, Table};
use crate::results::figures::{interval_ends, precise_percent};
use crate::results::percent;

const NOTE: &str = "Each accuracy has its 95% interval, by image where items share one, and by worker where workers answered. An unreadable answer counts as wrong.";
const DOUBT_NOTE: &str = "“Could be” spans the accuracy with every unreadable, refused or failed reply wrong, and with every one right.";
const FILE_ORDER_NOTE: &str = "Some answers are from a run that kept the file’s order of items and options; each model’s page says which.";
const PARTIAL_NOTE: &str =
    "A partial figure rests on only some items, and cannot be ranked against a whole one.";

/// Lists the models that have answered any of the benchmarks, in the order in which they came.
pub fn scored_models(all: &[BenchmarkResults]) -> Vec<&ScoredModel> {
    let models = all
        .iter()
        .flat_map(|results| &results.models)
        .map(|answers| &answers.model);
    models
        .unique_by(|model| model.id)
        .sorted_by_key(|model| model.id)
        .collect()
}

/// Who a row of Table 2 is about.
#[derive(Clone, Copy)]
enum Answerer<'a> {
    Model(&'a ScoredModel),
    Chance,
    People,
    InPaper {
        name: &'static str,
        accuracies: [f64; 4],
    },
}

/// What is known of one answerer on one benchmark.
#[derive(Clone, Copy)]
enum Cell {
    Model(Score),
    People {
        accuracy: Accuracy,
        people: usize,
    },
    /// This share was not measured here.
    Stated(f64),
}

impl Answerer<'_> {
    fn label(self) -> Figure {
        match self {
            Self::Model(model) => Figure::of(&model.label),
            Self::Chance => Figure::of("Chance"),
            Self::People => Figure::of("People"),
            Self::InPaper { name, .. } => Figure::of(format!("The paper’s {name}")),
        }
    }

    fn cell(self, results: &BenchmarkResults) -> Option<Cell> {
        Some(match self {
            Self::Model(model) => Cell::Model(results.score(model)?),
            Self::Chance => Cell::Stated(results.chance()),
            Self::People => Cell::People {
                accuracy: results.human_estimate()?,
                people: results.people_count(),
            },
            Self::InPaper { accuracies, .. } => {
                Cell::Stated(accuracies[paper::column_of(&results.benchmark)?] / 100.0)
            }
        })
    }
}

impl Cell {
    fn measured(self) -> Option<Accuracy> {
        match self {
            Self::Model(Score { accuracy, .. }) | Self::People { accuracy, .. } => Some(accuracy),
            Self::Stated(_) => None,
        }
    }

    fn figure(self, items: usize) -> Figure {
        match self {
            Self::Model(score) => score.figure(items),
            Self::People {
                accuracy,
                people: 1,
            } => accuracy.figure(items).with("1 person".to_owned()),
            Self::People { accuracy, people } => {
                accuracy.figure(items).with(format!("{people} people"))
            }
            Self::Stated(share) => Figure::of(percent(share)),
        }
    }

    /// Returns the figures under [`DATA_FIGURES`].
    fn data(self, items: usize) -> Vec<Figure> {
        let measured = self.measured();
        let score = if let Self::Model(score) = self {
            Some(score)
        } else {
            None
        };
        let share = if let Self::Stated(share) = self {
            Some(share)
        } else {
            measured.map(|accuracy| accuracy.share)
        };
        let mut figures = vec![
            Figure::of(items),
            Figure::maybe(measured.map(|accuracy| accuracy.answered)),
            Figure::maybe(measured.map(|accuracy| u8::from(accuracy.answered < items))),
            Figure::maybe(score.map(|score| score.correct)),
            Figure::maybe(score.map(|score| score.unreadable)),
            precise_percent(share),
        ];
        figures.extend(interval_ends(measured.map(|accuracy| accuracy.interval)));
        figures.push(Figure::maybe(score.map(|score| score.unscored)));
        figures.push(Figure::maybe(score.map(|score| score.corrected)));
        figures.extend(interval_ends(score.map(Score::possible)));
        figures
    }
}

const DATA_FIGURES: [&str; 12] = [
    "items",
    "answered",
    "partial",
    "correct",
    "unreadable",
    "accuracy_pct",
    "ci95_low",
    "ci95_high",
    "refused_or_failed",
    "corrected",
    "possible_low",
    "possible_high",
];

/// Warns against reading a model's figure as the paper's, if it stands beside one.
pub fn other_prompt_note(all: &[BenchmarkResults]) -> Option<&'static str> {
    let answer_sets = all
        .iter()
        .filter(|results| paper::column_of(&results.benchmark).is_some())
        .flat_map(|results| &results.models);
    let has_own_run = answer_sets.map(|answers| answers.prompt.is_some()).max()?;
    Some(if has_own_run {
        "The models that Tacit ran had another prompt than the paper’s, and their replies were read by other rules, so their figures may differ from its rows for that reason alone. The same may hold for answers from a file."
    } else {
        "Answers from a file may come from another prompt than the paper’s, and may differ from its rows for that reason alone."
    })
}

/// Makes the paper's Table 2: models by benchmarks, with chance and people below them.
pub fn accuracy_table(all: &[BenchmarkResults], with_paper: bool) -> Table {
    let mut answerers = scored_models(all)
        .into_iter()
        .map(Answerer::Model)
        .collect_vec();
    answerers.extend([Answerer::Chance, Answerer::People]);
    let has_papers = all
        .iter()
        .any(|results| paper::column_of(&results.benchmark).is_some());
    if with_paper && has_papers {
        answerers
            .extend(PAPER_TABLE_2.map(|(name, accuracies)| Answerer::InPaper { name, accuracies }));
    }

    let mut shown = Vec::new();
    let mut data = Vec::new();
    let mut has_partial = false;
    for answerer in answerers {
        let mut row = vec![answerer.label()];
        for results in all {
            let items = results.items.len();
            let cell = answerer.cell(results);
            row.push(cell.map(|cell| cell.figure(items)).unwrap_or_default());
            has_partial |= cell
                .and_then(Cell::measured)
                .is_some_and(|accuracy| accuracy.answered < items);
            let labels = vec![answerer.label(), Figure::of(&results.benchmark.name)];
            data.extend(cell.map(|cell| [labels, cell.data(items)].concat()));
        }
        shown.push(row);
    }

    let paper_note = if has_papers {
        "The paper’s benchmarks are known by their type and their number of items."
    } else {
        "The paper has no figures for these: none has the type and the number of items of one of its benchmarks."
    };
    let answer_sets = || all.iter().flat_map(|results| &results.models);
    let has_doubt = answer_sets()
        .any(|set| set.unscored > 0 || set.answers.iter().any(|answer| answer.choice.is_none()));
    let has_file_order = answer_sets().any(|set| set.prompt == Some(PromptVersion::FileOrder));
    let notes = [
        Some(NOTE),
        has_partial.then_some(PARTIAL_NOTE),
        has_doubt.then_some(DOUBT_NOTE),
        has_file_order.then_some(FILE_ORDER_NOTE),
        with_paper.then_some(paper_note),
        other_prompt_note(all).filter(|_| with_paper),
    ];
    Table {
        title: "Accuracy, %".into(),
        notes: notes.into_iter().flatten().map(String::from).collect(),
        shown: Grid::new(
            &["Model"],
            all.iter().map(|results| results.benchmark.name.as_str()),
            shown,
        ),
        data: Some(Grid::new(&["model", "benchmark"], DATA_FIGURES, data)),
    }
}

/// Puts each model's accuracy beside the occurrence of that type in its training data. It has no rows
/// until a model names an audit.
pub fn training_table(all: &[BenchmarkResults], audits: &[SavedAudit]) -> Table {
    let mut shown = Vec::new();
    let mut data = Vec::new();
    for (model, results) in scored_models(all).into_iter().cartesian_product(all) {
        let (Some(audit), Some(score)) = (&model.trained_on, results.score(model)) else {
            continue;
        };
        let items = results.items.len();
        let estimate = results.occurrence_in_training(model, audits);
        let labels = vec![
            Figure::of(&model.label),
            Figure::of(audit),
            Figure::of(&results.benchmark.name),
            Figure::of(&results.benchmark.type_name),
        ];
        let occurrence = estimate.map_or_else(
            || Figure::default().with("the audit has no such type".to_owned()),
            Estimate::figure,
        );
        shown.push(
            [
                labels.clone(),
                vec![
                    occurrence,
                    score.figure(items),
                    Figure::of(percent(results.chance())),
                ],
            ]
            .concat(),
        );

        let rate = estimate.and_then(|estimate| estimate.rate);
        let mut row = labels;
        row.push(precise_percent(
            estimate.map(|estimate| estimate.occurrence),
        ));
        row.push(precise_percent(rate.map(|rate| rate.share)));
        row.extend(interval_ends(rate.map(|rate| rate.interval)));
        row.extend(Cell::Model(score).data(items));
        data.push(row);
    }
    let data_figures = [
        &[
            "occurrence_pct",
            "true_pct",
            "true_ci95_low",
            "true_ci95_high",
        ][..],
        &DATA_FIGURES,
    ]
    .concat();
    Table {
        title: "Training data and accuracy".into(),
        notes: vec!["Occurrence is the share of the audited captions that hold a keyword of the benchmark’s type. True occurrence leaves out the false hits.".into()],
        shown: Grid::new(&["Model", "Trained on", "Benchmark", "Type"], ["Occurrence / true occurrence, %", "Accuracy, %", "Chance, %"], shown),
        data: Some(Grid::new(&["model", "trained_on", "benchmark", "type"], data_figures, data)),
    }
}
