//! The paper's Table 1: occurrence and estimated true occurrence of corpora, of mixes of them, and of
//! a study's conditions.

use itertools::Itertools;

use super::SavedAudit;
use crate::parse::{Invalid, Slug};
use crate::report::{Figure, Grid, Table};
use crate::results::tables::{ends, precise};
use crate::results::{HitCounts, PAPER_TYPES, Results, TrueRate, TypeResult, percent};
use crate::stats::interval::Interval;
use crate::stats::real;
use crate::study::lexicon::Lexicon;
use crate::words::grouped;

#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    pub captions: usize,
    /// By the type's name.
    pub cells: Vec<(String, Cell)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub occurrence: f64,
    pub rate: Option<TrueRate>,
    pub unsure_range: Option<Interval>,
    /// For one corpus, how many of its sampled hits were judged true or false.
    pub judged: Option<usize>,
}

impl Cell {
    /// The occurrence is counted, so only the true-positive rate is uncertain.
    fn estimate(occurrence: f64, hits: usize, sample: HitCounts) -> Self {
        let exact = |share| TrueRate {
            share,
            interval: Interval {
                low: share,
                high: share,
            },
            is_estimate: false,
        };
        let rate = match TrueRate::of_decided([sample].into_iter()) {
            _ if hits == 0 => Some(exact(0.0)),
            Some(rate) if sample.decided() == hits => Some(exact(occurrence * rate.share)),
            rate => rate.map(|rate| rate.times(occurrence)),
        };
        let share = |trues| occurrence * real(trues) / real(sample.labelled());
        let unsure_range = (sample.unsure > 0).then(|| Interval {
            low: share(sample.true_hits),
            high: share(sample.true_hits + sample.unsure),
        });
        Self {
            occurrence,
            rate,
            unsure_range,
            judged: Some(sample.decided()),
        }
    }

    /// The weights add up to one. The interval squares and adds the parts' distances to their ends.
    fn mixed(parts: &[(f64, Self)]) -> Self {
        let rates: Option<Vec<_>> = parts
            .iter()
            .map(|(weight, cell)| Some(cell.rate?.times(*weight)))
            .collect();
        let rate = rates.map(|rates| {
            let share: f64 = rates.iter().map(|rate| rate.share).sum();
            let reach = |end: fn(Interval) -> f64| {
                rates
                    .iter()
                    .map(|rate| (end(rate.interval) - rate.share).powi(2))
                    .sum::<f64>()
                    .sqrt()
            };
            let interval = Interval {
                low: share - reach(|own| own.low),
                high: share + reach(|own| own.high),
            };
            TrueRate {
                share,
                interval,
                is_estimate: rates.iter().any(|rate| rate.is_estimate),
            }
        });
        let end = |end: fn(Interval) -> f64| {
            parts
                .iter()
                .map(|(weight, cell)| {
                    Some(
                        weight
                            * cell
                                .unsure_range
                                .map(end)
                                .or(cell.rate.map(|rate| rate.share))?,
                    )
                })
                .sum::<Option<f64>>()
        };
        let range = end(|own| own.low)
            .zip(end(|own| own.high))
            .map(|(low, high)| Interval { low, high });
        Self {
            occurrence: parts
                .iter()
                .map(|(weight, cell)| weight * cell.occurrence)
                .sum(),
            rate,
            unsure_range: range
                .filter(|_| parts.iter().any(|(_, cell)| cell.unsure_range.is_some())),
            judged: None,
        }
    }

    /// With two decimals, since a corpus's rates are small.
    fn figure(self) -> Figure {
        let fine = |share: f64| format!("{:.2}", 100.0 * share);
        let span = |interval: Interval| format!("{}–{}", fine(interval.low), fine(interval.high));
        let rate = self
            .rate
            .map_or("not judged".into(), |rate| fine(rate.share));
        let interval = self
            .rate
            .map(|rate| rate.interval)
            .filter(|interval| interval.low < interval.high);
        let unsure = self
            .unsure_range
            .map(|range| format!("unsure all false or all true: {}", span(range)));
        Figure::of(format!("{} / {rate}", fine(self.occurrence)))
            .with(interval.map(span))
            .with(
                self.judged
                    .filter(|&judged| judged > 0)
                    .map(|judged| format!("{judged} judged")),
            )
            .with(unsure)
    }
}

impl Row {
    pub fn of_audit(
        SavedAudit {
            name,
            audit,
            labels,
            ..
        }: &SavedAudit,
    ) -> Self {
        let cells = audit.types.iter().zip(labels).map(|(own, &sample)| {
            (
                own.reasoning_type.name.clone(),
                Cell::estimate(audit.share(own.hits), own.hits, sample),
            )
        });
        Self {
            name: name.to_string(),
            captions: audit.captions(),
            cells: cells.collect(),
        }
    }

    /// Weights are in proportion to how often training draws from each corpus. It has the types that
    /// all its parts have with the same keywords.
    pub fn of_mix(name: &str, parts: &[(f64, &SavedAudit)]) -> Self {
        let total: f64 = parts.iter().map(|(weight, _)| weight).sum();
        let types = parts
            .iter()
            .take(1)
            .flat_map(|(_, first)| &first.audit.types)
            .map(|own| &own.reasoning_type);
        let cells = types.filter_map(|wanted| {
            let part = |&(weight, saved): &(f64, &SavedAudit)| {
                saved
                    .audit
                    .lexicon()
                    .get(&wanted.name)
                    .filter(|own| own.keywords == wanted.keywords)?;
                Some((weight / total, Self::of_audit(saved).cell(&wanted.name)?))
            };
            Some((
                wanted.name.clone(),
                Cell::mixed(&parts.iter().map(part).collect::<Option<Vec<_>>>()?),
            ))
        });
        let shares = parts
            .iter()
            .map(|(weight, saved)| format!("{}% {}", percent(weight / total), saved.name))
            .join(", ");
        Self {
            name: format!("{name} ({shares})"),
            captions: parts.iter().map(|(_, saved)| saved.audit.captions()).sum(),
            cells: cells.collect(),
        }
    }

    pub fn of_study(slug: &Slug, results: &Results) -> Vec<Self> {
        let cell = |(name, own): (&String, &TypeResult)| {
            Some((
                name.clone(),
                Cell {
                    occurrence: own.occurrence?,
                    rate: own.true_rate,
                    unsure_range: own.unsure_range,
                    judged: None,
                },
            ))
        };
        let rows = results.conditions.iter().map(|condition| Self {
            name: format!("{slug}: {}", condition.name()),
            captions: condition.captions,
            cells: results
                .type_names
                .iter()
                .zip(&condition.types)
                .filter_map(cell)
                .collect(),
        });
        rows.collect()
    }

    fn cell(&self, type_name: &str) -> Option<Cell> {
        self.cells
            .iter()
            .find(|(name, _)| name == type_name)
            .map(|(_, cell)| *cell)
    }
}

pub fn weight(typed: &str) -> Result<f64, Invalid> {
    let weight = typed
        .trim()
        .trim_end_matches('%')
        .parse()
        .ok()
        .filter(|weight| (1e-9..=1e15).contains(weight));
    weight.ok_or_else(|| Invalid::value(typed, "is not a weight above zero, such as 0.25"))
}

/// Occurrence and estimated true occurrence, in percent.
const PAPER_TABLE_1: [(&str, [(f64, f64); 4]); 4] = [
    ("LAION-2B", [(0.3, 0.1), (8.8, 1.7), (0.8, 0.1), (0.9, 0.2)]),
    ("COCO", [(3.7, 3.7), (10.8, 10.4), (0.2, 0.1), (0.2, 0.1)]),
    (
        "LLaVA-1.5 training mix",
        [(5.8, 4.7), (12.4, 6.0), (5.2, 1.4), (1.7, 0.6)],
    ),
    (
        "Molmo training mix",
        [(3.3, 2.2), (28.8, 16.8), (6.0, 3.2), (2.9, 0.3)],
    ),
];

/// Gives the paper's figures for these types, one row for each corpus and type, `width` cells wide.
fn paper_data(types: &[&str], width: usize) -> Vec<Vec<Figure>> {
    let mut rows = Vec::new();
    for (corpus, figures) in PAPER_TABLE_1 {
        for (name, (occurrence, true_occurrence)) in PAPER_TYPES.into_iter().zip(figures) {
            let mut row = vec![
                Figure::of(format!("The paper’s {corpus}")),
                Figure::of(name),
                Figure::default(),
                Figure::real(Some(occurrence), 1),
                Figure::real(Some(true_occurrence), 1),
            ];
            row.resize(width, Figure::default());
            rows.extend(types.contains(&name).then_some(row));
        }
    }
    rows
}

/// A warning for a table whose rows were counted with these lexicons, if a column mixes keywords.
pub fn unlike_keywords(lexicons: &[Lexicon]) -> Option<String> {
    let types = lexicons.iter().flat_map(|lexicon| &lexicon.types);
    let distinct = types
        .map(|own| (&own.name, own.keywords.iter().sorted().collect_vec()))
        .unique();
    let names = distinct.map(|(name, _)| name).duplicates().join(", ");
    (!names.is_empty()).then(|| format!("The rows do not all use the same keywords for: {names}."))
}

pub fn table(rows: &[Row], with_paper: bool) -> Table {
    let types = rows
        .iter()
        .flat_map(|row| &row.cells)
        .map(|(name, _)| name.as_str())
        .unique()
        .collect_vec();
    let own = rows.iter().map(|row| {
        let cells = types
            .iter()
            .map(|name| row.cell(name).map(Cell::figure).unwrap_or_default());
        [Figure::of(&row.name), Figure::of(grouped(row.captions))]
            .into_iter()
            .chain(cells)
            .collect()
    });
    let paper = PAPER_TABLE_1
        .iter()
        .filter(|_| with_paper)
        .map(|(name, figures)| {
            let cells = types.iter().map(|name| {
                let pair = PAPER_TYPES
                    .iter()
                    .position(|known| known == name)
                    .map(|at| figures[at]);
                Figure::maybe(pair.map(|(occurrence, true_occurrence)| {
                    format!("{occurrence:.1} / {true_occurrence:.1}")
                }))
            });
            [Figure::of(format!("The paper’s {name}")), Figure::default()]
                .into_iter()
                .chain(cells)
                .collect()
        });
    let data = rows.iter().flat_map(|row| {
        row.cells.iter().map(move |(name, cell)| {
            let first = [
                Figure::of(&row.name),
                Figure::of(name),
                Figure::of(row.captions),
                precise(Some(cell.occurrence)),
                precise(cell.rate.map(|rate| rate.share)),
            ];
            [
                &first[..],
                &ends(cell.rate.map(|rate| rate.interval)),
                &ends(cell.unsure_range),
                &[Figure::maybe(cell.judged)],
            ]
            .concat()
        })
    });
    let headings = [
        "captions",
        "occurrence_pct",
        "true_pct",
        "ci95_low",
        "ci95_high",
        "unsure_low",
        "unsure_high",
        "judged",
    ];
    let paper_data = if with_paper {
        paper_data(&types, 2 + headings.len())
    } else {
        Vec::new()
    };
    Table {
        title: "Occurrence / true occurrence, %".into(),
        notes: vec!["A corpus’s true occurrence is its occurrence × the true-positive rate of its sampled hits, with a 95% interval. So is a study’s, until all its hits are judged. A mix is the weighted mean of its corpora.".into()],
        shown: Grid::new(&["Corpus"], ["Captions"].into_iter().chain(types.iter().copied()), own.chain(paper)),
        data: Some(Grid::new(&["corpus", "type"], headings, data.chain(paper_data))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(true_hits: usize, false_hits: usize) -> HitCounts {
        HitCounts {
            true_hits,
            false_hits,
            ..HitCounts::default()
        }
    }

    #[test]
    fn an_estimate_scales_wilsons_interval_and_a_full_count_has_none() {
        // Wilson's interval for 20 in 100 is 13.34–28.88%.
        assert_eq!(
            Cell::estimate(0.1, 5_000, judged(20, 80))
                .figure()
                .to_string(),
            "10.00 / 2.00 (1.33–2.89; 100 judged)"
        );
        assert_eq!(
            Cell::estimate(0.1, 100, judged(20, 80))
                .figure()
                .to_string(),
            "10.00 / 2.00 (100 judged)"
        );
        assert_eq!(
            Cell::estimate(0.1, 100, judged(0, 0)).figure().to_string(),
            "10.00 / not judged"
        );
    }

    #[test]
    fn a_column_that_mixes_keywords_is_named() {
        let mut other = Lexicon::paper();
        other.types[0].keywords.reverse();
        assert_eq!(unlike_keywords(&[Lexicon::paper(), other.clone()]), None);
        other.types[2].keywords.push("no".into());
        assert!(
            unlike_keywords(&[Lexicon::paper(), other])
                .unwrap()
                .ends_with(": negation.")
        );
    }

    #[test]
    fn a_mix_of_two_equal_corpora_is_surer_than_either_by_the_root_of_two() {
        let cell = Cell::estimate(0.1, 5_000, judged(20, 80));
        assert_eq!(
            Cell::mixed(&[(0.5, cell), (0.5, cell)])
                .figure()
                .to_string(),
            "10.00 / 2.00 (1.53–2.63)"
        );
        let unjudged = Cell::estimate(0.3, 5_000, judged(0, 0));
        assert_eq!(
            Cell::mixed(&[(0.75, cell), (0.25, unjudged)])
                .figure()
                .to_string(),
            "15.00 / not judged"
        );
    }
}
