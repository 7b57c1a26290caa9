//! What a model's predictions add to a study's results or to an audit, as a table.

use std::collections::HashMap;

use super::assisted::{Assisted, JudgedHits, LabelsNeeded};
use super::condition::ConditionResult;
use super::figures::{interval_ends, precise_percent};
use super::hit_counts::HitCounts;
use super::rate::percent;
use super::sample::{HitGroup, Samples};
use crate::id::{AuthorId, ConditionId};
use crate::report::{Figure, Grid, Table};
use crate::review::label::Verdict;
use crate::stats::real;
use crate::type_name::TypeName;
use crate::words::grouped;

/// Intervals are to be this many points either way, unless the reader chooses otherwise.
pub const DEFAULT_MARGIN: usize = 5;

/// A number of hits that have the same author, type, prediction and label.
#[derive(Clone, Debug)]
pub struct PredictionCount {
    /// These two are absent in an audit.
    pub condition: Option<ConditionId>,
    pub author: Option<AuthorId>,
    pub type_name: TypeName,
    pub prediction: Verdict,
    pub verdict: Option<Verdict>,
    /// The place in the queue. Labelled hits are counted one by one, and only they have it.
    pub place: Option<i64>,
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
    /// Takes the hits whose labels are in no random sample as unlabelled.
    pub fn by_sample(mut self, samples: &Samples) -> Self {
        for count in &mut self.counts {
            let group = HitGroup {
                condition: count.condition,
                type_name: count.type_name.clone(),
                has_keyword: true,
            };
            if count
                .place
                .is_some_and(|place| !samples.contains(&group, place))
            {
                count.verdict = None;
            }
        }
        self
    }

    pub fn of_conditions(
        &self,
        conditions: &[ConditionResult],
        type_names: &[TypeName],
    ) -> Judging {
        let indexed = self.indexed();
        let of_condition = |condition: &ConditionResult| {
            let of_type = |(index, name): (usize, &TypeName)| {
                let authors = condition.counts.workers.iter().map(|worker| JudgedHits {
                    captions: worker.captions,
                    all: worker.types[index],
                    ..indexed
                        .get(&(
                            Some(condition.counts.id),
                            Some(worker.author.id),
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
    pub fn of_sample(&self, labels: &[HitCounts], type_names: &[TypeName]) -> Judging {
        let indexed = self.indexed();
        let of_type = |(&all, name): (&HitCounts, &TypeName)| {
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
}

fn notes(reading: &Reading, rows: &[Row<'_>]) -> Vec<String> {
    let Reading {
        margin, margin_of, ..
    } = *reading;
    let mut notes = vec![
        "The model only sorts the hits, and people’s labels say how many of each sort are true. A row has no figure until a random sample of its hits has labels.".into(),
        format!("The last column is for a 95% interval of ±{margin} points {margin_of}. “Out of reach” means that labelling all of the row’s hits would not be enough."),
    ];
    let of_one_model = rows.iter().filter(|row| row.model == rows[0].model);
    let hits: HitCounts = of_one_model.map(|row| row.assisted.counts).sum();
    notes.extend(hits.outside_sample.explanation());
    notes
}

/// Lays out the rows that have hits.
pub fn table<'a>(rows: impl IntoIterator<Item = Row<'a>>, reading: &Reading) -> Table {
    let rows: Vec<_> = rows
        .into_iter()
        .filter(|row| row.assisted.counts.hits() > 0)
        .collect();
    let (shown, data): (Vec<_>, Vec<_>) = rows
        .iter()
        .map(|row| {
            let needed = row.assisted.labels_needed(real(reading.margin) / 100.0);
            (
                row.for_people(needed, reading.decimals),
                row.for_programs(needed),
            )
        })
        .unzip();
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
        notes: notes(reading, &rows),
        shown: Grid::new(&["Model", reading.source, "Type"], headings, shown),
        data: Some(Grid::new(
            &["model", &reading.source.to_lowercase(), "type"],
            columns,
            data,
        )),
    }
}

impl Row<'_> {
    fn names_and_counts(&self) -> Vec<Figure> {
        let Assisted {
            counts, predicted, ..
        } = self.assisted;
        vec![
            Figure::of(self.model),
            self.source.clone(),
            Figure::of(self.type_name),
            Figure::of(counts.hits()),
            Figure::of(predicted),
            Figure::of(counts.labelled()),
        ]
    }

    fn for_people(&self, needed: Option<LabelsNeeded>, decimals: usize) -> Vec<Figure> {
        let rate = self.assisted.rate.map(|rate| rate.times(self.factor));
        let written = |share: f64| format!("{:.decimals$}", 100.0 * share);
        let interval = rate.map(|rate| {
            format!(
                "{}–{}",
                written(rate.interval.low),
                written(rate.interval.high)
            )
        });
        let agreement = self.assisted.agreement();
        let mut figures = self.names_and_counts();
        figures.extend([
            Figure::maybe(rate.map(|rate| written(rate.share))).with(interval),
            Figure::maybe(agreement.map(percent))
                .with(agreement.map(|_| format!("of {}", grouped(self.assisted.compared)))),
            Figure::maybe(needed.map(|needed| match needed {
                LabelsNeeded::About(0) => "none".into(),
                LabelsNeeded::About(labels) => format!("about {}", grouped(labels)),
                LabelsNeeded::PerhapsAll(labels) => {
                    format!("all {}, if that is enough", grouped(labels))
                }
                LabelsNeeded::MoreCaptions => "out of reach".into(),
            })),
        ]);
        figures
    }

    fn for_programs(&self, needed: Option<LabelsNeeded>) -> Vec<Figure> {
        let rate = self.assisted.rate.map(|rate| rate.times(self.factor));
        let [low, high] = interval_ends(rate.map(|rate| rate.interval));
        let mut figures = self.names_and_counts();
        figures.extend([
            precise_percent(rate.map(|rate| rate.share)),
            low,
            high,
            precise_percent(self.assisted.agreement()),
            Figure::of(self.assisted.compared),
            Figure::maybe(needed.and_then(|needed| match needed {
                LabelsNeeded::About(labels) | LabelsNeeded::PerhapsAll(labels) => Some(labels),
                LabelsNeeded::MoreCaptions => None,
            })),
        ]);
        figures
    }
}
