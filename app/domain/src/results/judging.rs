//! What a model's predictions add to a study's results or to an audit, as a table.

use std::collections::HashMap;

use super::assisted::{Assisted, JudgedHits, LabelsNeeded};
use super::condition::ConditionResult;
use super::rate::{HitCounts, percent};
use crate::id::{AuthorId, ConditionId};
use crate::report::{Figure, Grid, Table};
use crate::review::label::Verdict;
use crate::stats::real;
use crate::words::grouped;

/// Intervals are to be this many points either way, unless the reader chooses otherwise.
pub const DEFAULT_MARGIN: usize = 5;

/// A number of hits that have the same author, type, prediction and label.
#[derive(Clone, Debug)]
pub struct PredictionCount {
    /// These two are absent in an audit.
    pub condition: Option<ConditionId>,
    pub author: Option<AuthorId>,
    pub type_name: String,
    pub prediction: Verdict,
    pub verdict: Option<Verdict>,
    pub hits: usize,
}

/// One model's predictions for a study or an audit.
#[derive(Clone, Debug)]
pub struct Predictions {
    pub model: String,
    pub counts: Vec<PredictionCount>,
}

/// The assisted figures from one model.
#[derive(Clone, Debug)]
pub struct Judging {
    pub model: String,
    /// There is a list for each condition, with the figures of each type. An audit has one list.
    pub cells: Vec<Vec<Assisted>>,
}

type Key<'a> = (Option<ConditionId>, Option<AuthorId>, &'a str);

impl Predictions {
    pub fn of_conditions(&self, conditions: &[ConditionResult], type_names: &[String]) -> Judging {
        let indexed = self.indexed();
        let of_condition = |condition: &ConditionResult| {
            let of_type = |(index, name): (usize, &String)| {
                let authors = condition.counts.workers.iter().map(|worker| JudgedHits {
                    captions: worker.captions,
                    all: worker.types[index],
                    ..indexed
                        .get(&(
                            Some(condition.counts.id),
                            Some(worker.author),
                            name.as_str(),
                        ))
                        .copied()
                        .unwrap_or_default()
                });
                Assisted::new(&authors.collect::<Vec<_>>())
            };
            type_names.iter().enumerate().map(of_type).collect()
        };
        self.judging(conditions.iter().map(of_condition).collect())
    }

    /// Gives the share of an audit's hits that are true, from the `labels` of each type's sample.
    pub fn of_sample(&self, labels: &[HitCounts], type_names: &[String]) -> Judging {
        let indexed = self.indexed();
        let of_type = |(&all, name): (&HitCounts, &String)| {
            let predicted = indexed
                .get(&(None, None, name.as_str()))
                .copied()
                .unwrap_or_default();
            Assisted::new(&[JudgedHits {
                captions: all.hits(),
                all,
                ..predicted
            }])
        };
        self.judging(vec![labels.iter().zip(type_names).map(of_type).collect()])
    }

    fn indexed(&self) -> HashMap<Key<'_>, JudgedHits> {
        let mut indexed: HashMap<_, JudgedHits> = HashMap::new();
        for count in &self.counts {
            let judged = indexed
                .entry((count.condition, count.author, count.type_name.as_str()))
                .or_default();
            let stratum = if count.prediction == Verdict::True {
                &mut judged.predicted_true
            } else {
                &mut judged.predicted_false
            };
            stratum.add(count.verdict, count.hits);
        }
        indexed
    }

    fn judging(&self, mut cells: Vec<Vec<Assisted>>) -> Judging {
        // A type with no hit has a rate without labels, but nothing is assisted until people begin.
        if cells
            .iter()
            .flatten()
            .all(|cell| cell.counts.labelled() == 0)
        {
            cells.iter_mut().flatten().for_each(|cell| cell.rate = None);
        }
        Judging {
            model: self.model.clone(),
            cells,
        }
    }
}

/// One row of the table of assisted figures.
pub struct Row<'a> {
    pub model: &'a str,
    /// This names the condition or the audit.
    pub source: Figure,
    pub type_name: &'a str,
    pub assisted: &'a Assisted,
    /// The rate is multiplied by this: an audit's occurrence, or 1.
    pub factor: f64,
}

/// How a table of assisted figures is to be read.
pub struct Reading {
    /// This heads the column of conditions or audits.
    pub source: &'static str,
    pub decimals: usize,
    pub margin: usize,
    /// This says what the margin is of.
    pub margin_of: &'static str,
    pub are_labels_random: bool,
}

pub const NOT_RANDOM: &str = "The labelled hits are not the front of the review queue, as when they were picked by hand, or labelled before the rest came in. Unless they are a random sample, the assisted figures may be biased. Labelling on in the queue mends that.";

fn notes(reading: &Reading) -> Vec<String> {
    let Reading {
        margin,
        margin_of,
        are_labels_random,
        ..
    } = *reading;
    let mut notes = vec![
        "The model only sorts the hits, and people’s labels say how many of each sort are true. A row has no figure until some of its hits have labels.".into(),
        format!("The last column is for a 95% interval of ±{margin} points {margin_of}. “Out of reach” means that labelling all of the row’s hits would not be enough."),
    ];
    notes.extend((!are_labels_random).then(|| NOT_RANDOM.into()));
    notes
}

/// Lays out the rows that have hits.
pub fn table<'a>(rows: impl IntoIterator<Item = Row<'a>>, reading: &Reading) -> Table {
    let Reading {
        source,
        decimals,
        margin,
        ..
    } = *reading;
    let rows: Vec<_> = rows
        .into_iter()
        .filter(|row| row.assisted.counts.hits() > 0)
        .collect();
    let names = |row: &Row<'_>| {
        [
            Figure::of(row.model),
            row.source.clone(),
            Figure::of(row.type_name),
        ]
    };
    let counts = |row: &Row<'_>| {
        [
            row.assisted.counts.hits(),
            row.assisted.predicted,
            row.assisted.counts.labelled(),
        ]
        .map(Figure::of)
    };
    let needed = |row: &Row<'_>| row.assisted.labels_needed(real(margin) / 100.0);
    let agreement = |row: &Row<'_>| row.assisted.agreement();
    let shown = rows.iter().map(|row| {
        let rate = row.assisted.rate.map(|rate| rate.times(row.factor));
        let written = |share: f64| format!("{:.decimals$}", 100.0 * share);
        let figures = [
            Figure::maybe(rate.map(|rate| written(rate.share))).with(rate.map(|rate| {
                format!(
                    "{}–{}",
                    written(rate.interval.low),
                    written(rate.interval.high)
                )
            })),
            Figure::maybe(agreement(row).map(percent))
                .with(agreement(row).map(|_| format!("of {}", grouped(row.assisted.compared)))),
            Figure::maybe(needed(row).map(|needed| match needed {
                LabelsNeeded::About(0) => "none".into(),
                LabelsNeeded::About(labels) => format!("about {}", grouped(labels)),
                LabelsNeeded::MoreCaptions => "out of reach".into(),
            })),
        ];
        [names(row), counts(row), figures].concat()
    });
    let data = rows.iter().map(|row| {
        let rate = row.assisted.rate.map(|rate| rate.times(row.factor));
        let precise = |share: Option<f64>| Figure::real(share.map(|share| 100.0 * share), 4);
        let rates = [
            rate.map(|rate| rate.share),
            rate.map(|rate| rate.interval.low),
            rate.map(|rate| rate.interval.high),
        ]
        .map(precise);
        let more = needed(row).and_then(|needed| match needed {
            LabelsNeeded::About(labels) => Some(labels),
            LabelsNeeded::MoreCaptions => None,
        });
        let rest = [
            precise(agreement(row)),
            Figure::of(row.assisted.compared),
            Figure::maybe(more),
        ];
        [names(row), counts(row), rates, rest].concat()
    });
    let headings = [
        "Hits",
        "Predicted",
        "Labelled",
        "Assisted, %",
        "Agrees with people, %",
        "More labels needed",
    ];
    let columns = [
        "hits",
        "predicted",
        "labelled",
        "true_pct",
        "ci95_low",
        "ci95_high",
        "agreement_pct",
        "compared",
        "labels_needed",
    ];
    Table {
        title: "Assisted true occurrence".into(),
        notes: notes(reading),
        shown: Grid::new(&["Model", source, "Type"], headings, shown),
        data: Some(Grid::new(
            &["model", &source.to_lowercase(), "type"],
            columns,
            data,
        )),
    }
}
