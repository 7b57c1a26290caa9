//! The results as tables.

use itertools::chain;

use super::{
    ConditionResult, Missed, PAPER_TABLE_3, PAPER_TYPES, Results, TrueRate, TypeResult, percent,
};
use crate::report::{Figure, Grid, Table};
use crate::stats::Histogram;
use crate::stats::interval::Interval;
use crate::stats::permutation::MANY_WORKERS;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum TableName {
    TrueOccurrence,
    Paper,
    Comparisons,
    Workers,
    Occurrence,
    Length,
    Time,
    Keywords,
    Missed,
    Agreement,
}

impl Results {
    pub fn table(&self, name: TableName) -> Table {
        let mut table = match name {
            TableName::TrueOccurrence => self.true_occurrence(),
            TableName::Paper => return paper(),
            TableName::Comparisons => self.comparisons(),
            TableName::Workers => self.workers(),
            TableName::Occurrence => self.occurrence(),
            TableName::Length => {
                self.spread("Caption length, in words", "Captions", |c| &c.counts.words)
            }
            TableName::Time => self.spread("Time for one batch, in seconds", "Workers", |c| {
                &c.counts.seconds
            }),
            TableName::Keywords => self.keywords(),
            TableName::Missed => self.missed(),
            TableName::Agreement => self.agreement(),
        };
        table.notes.extend(
            self.choices
                .everyone
                .then(|| "Every finisher is included, also the surplus and the excluded.".into()),
        );
        table
    }

    /// One row for each condition, with a figure for each type and then the `more` columns.
    fn by_type<const N: usize>(
        &self,
        cell: impl Fn(&ConditionResult, usize) -> Figure,
        more: [&str; N],
        rest: impl Fn(&ConditionResult) -> [Figure; N],
    ) -> Grid {
        let row = |c: &ConditionResult| {
            chain!(
                [Figure::of(c.name())],
                (0..c.types.len()).map(|at| cell(c, at)),
                rest(c)
            )
            .collect()
        };
        let headings = chain!(self.type_names.iter().map(String::as_str), more);
        Grid::new(&["Condition"], headings, self.conditions.iter().map(row))
    }

    /// One row for each condition and type.
    fn long<const N: usize>(
        &self,
        headings: [&str; N],
        cells: impl Fn(&ConditionResult, usize) -> [Figure; N],
    ) -> Grid {
        let pairs = itertools::iproduct!(&self.conditions, self.type_names.iter().enumerate());
        let rows = pairs.map(|(c, (at, name))| {
            chain!([Figure::of(c.name()), Figure::of(name)], cells(c, at)).collect()
        });
        Grid::new(&["condition", "type"], headings, rows)
    }

    fn true_occurrence(&self) -> Table {
        let sizes = |c: &ConditionResult| {
            [
                Figure::of(c.captions),
                Figure::of(c.workers()),
                Figure::real(c.counts.words.mean(), 1),
            ]
        };
        let headings = [
            "captions",
            "workers",
            "mean_words",
            "hits",
            "labelled",
            "true",
            "unsure",
            "occurrence_pct",
            "hits_per_100_words",
            "true_pct",
            "ci95_low",
            "ci95_high",
            "estimated",
            "unsure_low",
            "unsure_high",
        ];
        let data = self.long(headings, |c, at| {
            let (result, [captions, workers, words]) = (&c.types[at], sizes(c));
            let (counts, rate) = (result.counts, result.true_rate);
            let [hits, labelled, trues, unsure] = [
                counts.hits(),
                counts.labelled(),
                counts.true_hits,
                counts.unsure,
            ]
            .map(Figure::of);
            let ([low, high], [least, most]) = (
                ends(rate.map(|rate| rate.interval)),
                ends(result.unsure_range),
            );
            let (density, estimated) = (
                Figure::real(c.hits_per_100_words(result), 3),
                Figure::maybe(rate.map(|rate| rate.is_estimate)),
            );
            [
                captions,
                workers,
                words,
                hits,
                labelled,
                trues,
                unsure,
                precise(result.occurrence),
                density,
                precise(rate.map(|rate| rate.share)),
                low,
                high,
                estimated,
                least,
                most,
            ]
        });

        let all = self.all_hits();
        let notes = [
            (
                true,
                "The percentage of captions with at least one true occurrence, and its 95% interval, which allows for each worker writing in one style.",
            ),
            (
                all.unlabelled + all.unsure > 0,
                "Some hits are unlabelled or unsure: ≈ marks an estimate, occurrence × true-positive rate.",
            ),
            (
                self.conditions
                    .iter()
                    .any(ConditionResult::has_plain_intervals),
                "A condition with one worker, or none named, has plain Wilson intervals.",
            ),
            (
                self.conditions.iter().any(|c| c.counts.tally.imported > 0),
                "Imported captions are included.",
            ),
            (
                self.conditions
                    .iter()
                    .any(|c| c.counts.spec.preset.is_some()),
                "Preset instructions are adapted from the originals.",
            ),
        ];
        Table {
            title: "True occurrence, %".into(),
            notes: notes
                .into_iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, note)| note.into())
                .collect(),
            shown: self.by_type(
                |c, at| c.types[at].figure(),
                ["Captions", "Workers", "Mean words"],
                sizes,
            ),
            data: Some(data),
        }
    }

    fn occurrence(&self) -> Table {
        let cell = |c: &ConditionResult, at: usize| {
            let result = &c.types[at];
            let density = c
                .hits_per_100_words(result)
                .map(|rate| format!("{rate:.2} per 100 words"));
            Figure::maybe(result.occurrence.map(percent)).with(density)
        };
        Table {
            title: "Keyword occurrence, %".into(),
            notes: vec!["The percentage of captions with a keyword, true or not. If the hits per 100 words do not rise with it, the captions are only longer.".into()],
            shown: self.by_type(cell, ["Mean words"], |c| [Figure::real(c.counts.words.mean(), 1)]),
            data: self.true_occurrence().data,
        }
    }

    fn comparisons(&self) -> Table {
        let baseline = self
            .baseline
            .map_or("a baseline", |at| self.conditions[at].name());
        let grid = |headings: &[&str], is_data: bool| {
            let p_value = |p: Option<f64>| match p {
                _ if is_data => Figure::real(p, 6),
                Some(p) if p < 0.001 => Figure::of("< 0.001"),
                p => Figure::real(p, 3),
            };
            let rows = self.comparisons.iter().map(|comparison| {
                let mark = if comparison.is_estimate { "≈ " } else { "" };
                let shown = Figure::of(format!("{mark}{:+.1}", 100.0 * comparison.difference));
                let (p, adjusted) = comparison.p.unzip();
                let mut row = vec![
                    Figure::of(self.conditions[comparison.condition].name()),
                    Figure::of(&self.type_names[comparison.reasoning_type]),
                    if is_data {
                        precise(Some(comparison.difference))
                    } else {
                        shown
                    },
                    p_value(p),
                    p_value(adjusted),
                ];
                row.extend(is_data.then(|| Figure::of(baseline)));
                row
            });
            Grid::new(
                if is_data {
                    &["condition", "type"]
                } else {
                    &["Condition", "Type"]
                },
                headings.iter().copied(),
                rows,
            )
        };
        let tested = self
            .comparisons
            .iter()
            .filter(|comparison| comparison.p.is_some())
            .count();
        Table {
            title: format!("Against {baseline}"),
            notes: vec![format!(
                "Differences in true occurrence, in points. Two-sided permutation tests over workers, within the batches that they share (seed {}), with Holm’s correction over those that were made ({tested}). A test needs two workers on each side. With over {MANY_WORKERS} on each, p is from the normal approximation to that test.",
                self.choices.seed
            )],
            shown: grid(&["Difference", "p", "p (Holm)"], false),
            data: Some(grid(&["difference_pct", "p", "p_holm", "baseline"], true)),
        }
    }

    fn workers(&self) -> Table {
        let row = |c: &ConditionResult| {
            let t = c.counts.tally;
            let counts = [
                t.assigned(),
                t.working,
                t.abandoned,
                t.withdrawn,
                t.pending,
                t.excluded,
                t.surplus,
                c.workers(),
                t.imported,
            ];
            chain!([Figure::of(c.name())], counts.map(Figure::of)).collect()
        };
        let headings = [
            "Assigned",
            "Working",
            "Abandoned",
            "Returned or rejected",
            "Pending",
            "Excluded",
            "Surplus",
            "Analysed",
            "Imported captions",
        ];
        Table {
            title: "Workers".into(),
            notes: vec!["Dropouts are replaced, which can hide a bias: look for a condition that loses more than the others.".into()],
            shown: Grid::new(&["Condition"], headings, self.conditions.iter().map(row)),
            data: None,
        }
    }

    fn spread(&self, title: &str, unit: &str, of: fn(&ConditionResult) -> &Histogram) -> Table {
        let row = |c: &ConditionResult| {
            let quartiles = [0.25, 0.5, 0.75].map(|share| of(c).quantile(share));
            let figures = chain!([of(c).mean()], quartiles).map(|value| Figure::real(value, 1));
            chain!([Figure::of(c.name()), Figure::of(of(c).count())], figures).collect()
        };
        let rows = self
            .conditions
            .iter()
            .filter(|c| of(c).count() > 0)
            .map(row);
        Table {
            title: title.into(),
            shown: Grid::new(&["Condition"], [unit, "Mean", "Q1", "Median", "Q3"], rows),
            ..Table::default()
        }
    }

    /// Each type's keywords that occur, the commonest first, with their captions in each condition.
    pub(super) fn keyword_counts(&self, type_name: &str) -> Vec<(&str, Vec<usize>)> {
        let mut counts = std::collections::BTreeMap::new();
        for (at, condition) in self.conditions.iter().enumerate() {
            for ((_, keyword), &captions) in condition
                .counts
                .keywords
                .iter()
                .filter(|((name, _), _)| name == type_name)
            {
                counts
                    .entry(keyword.as_str())
                    .or_insert_with(|| vec![0; self.conditions.len()])[at] = captions;
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, captions)| std::cmp::Reverse(captions.iter().sum::<usize>()));
        counts
    }

    fn keywords(&self) -> Table {
        let rows = self.type_names.iter().flat_map(|name| {
            self.keyword_counts(name)
                .into_iter()
                .map(move |(keyword, captions)| {
                    chain!(
                        [Figure::of(name), Figure::of(keyword)],
                        captions.into_iter().map(Figure::of)
                    )
                    .collect()
                })
        });
        let shown = Grid::new(
            &["Type", "Keyword"],
            self.conditions.iter().map(ConditionResult::name),
            rows,
        );
        Table {
            title: "Hits by keyword".into(),
            shown,
            ..Table::default()
        }
    }

    fn missed(&self) -> Table {
        let cell = |c: &ConditionResult, at: usize| {
            let Missed { sample, rate } = &c.missed[at];
            let judged = format!(
                "{} true of {} decided, {} sampled",
                sample.true_hits,
                sample.decided(),
                sample.hits()
            );
            rate.map(TrueRate::figure).unwrap_or_default().with(judged)
        };
        let data = self.long(
            [
                "sampled",
                "decided",
                "true",
                "missed_pct",
                "ci95_low",
                "ci95_high",
            ],
            |c, at| {
                let Missed { sample, rate } = &c.missed[at];
                let [sampled, decided, trues] =
                    [sample.hits(), sample.decided(), sample.true_hits].map(Figure::of);
                let [low, high] = ends(rate.map(|rate| rate.interval));
                [
                    sampled,
                    decided,
                    trues,
                    precise(rate.map(|rate| rate.share)),
                    low,
                    high,
                ]
            },
        );
        let mut shown = self.by_type(cell, [], |_| []);
        if self
            .conditions
            .iter()
            .flat_map(|c| &c.missed)
            .all(|missed| missed.sample.hits() == 0)
        {
            shown.rows.clear();
        }
        Table { title: "Missed by the keywords, %".into(),
            notes: vec!["The percentage of all captions that express a type without any of its keywords, from a random sample of those with no hit. It is no part of the paper’s measure.".into()],
            shown,
            data: Some(data),
        }
    }

    fn agreement(&self) -> Table {
        let doubled = self
            .type_names
            .iter()
            .zip(&self.agreement)
            .filter(|(_, agreement)| agreement.hits > 0);
        let rows = doubled.map(|(name, a)| {
            vec![
                Figure::of(name),
                Figure::of(a.hits),
                Figure::real(a.kappa, 3),
                Figure::real(a.alpha, 3),
            ]
        });
        Table {
            title: "Agreement".into(),
            notes: vec!["Before adjudication, with unsure as a third verdict, and without labels that name no reviewer. It is undefined where only one verdict was ever given.".into()],
            shown: Grid::new(&["Type"], ["Hits labelled twice", "Cohen’s kappa", "Krippendorff’s alpha"], rows),
            data: None,
        }
    }
}

fn paper() -> Table {
    let row = |(name, figures): (&str, [u8; 4])| {
        chain!([Figure::of(name)], figures.map(Figure::of)).collect()
    };
    Table {
        title: "The paper’s true occurrence, %".into(),
        notes: vec!["Table 3 of “Scale Can’t Overcome Pragmatics”, not this study: 100 captions in each row, and 50 in the last.".into()],
        shown: Grid::new(&["Instructions"], PAPER_TYPES, PAPER_TABLE_3.map(row)),
        data: None,
    }
}

/// A share as a percentage, for a program to read.
pub fn precise(share: Option<f64>) -> Figure {
    Figure::real(share.map(|share| 100.0 * share), 4)
}

pub fn ends(interval: Option<Interval>) -> [Figure; 2] {
    [
        interval.map(|interval| interval.low),
        interval.map(|interval| interval.high),
    ]
    .map(precise)
}

impl TrueRate {
    pub fn figure(self) -> Figure {
        let mark = if self.is_estimate { "≈ " } else { "" };
        Figure::of(format!("{mark}{}", percent(self.share))).with(self.interval.in_percent())
    }
}

impl TypeResult {
    fn figure(&self) -> Figure {
        let bound = self
            .occurrence
            .map(|share| format!("not yet judged; at most {}", percent(share)));
        let range = self
            .unsure_range
            .map(|range| format!("unsure all false or all true: {}", range.in_percent()));
        self.true_rate
            .map_or_else(|| Figure::default().with(bound), TrueRate::figure)
            .with(range)
    }
}
