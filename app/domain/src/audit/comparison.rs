//! The paper's Table 1: occurrence and estimated true occurrence of corpora, of mixes of them, and of
//! a study's conditions.

use itertools::Itertools;

use super::SavedAudit;
use super::estimate::{Estimate, Weighted};
use crate::parse::{Invalid, Slug};
use crate::report::{Figure, Grid, Table};
use crate::results::figures::{interval_ends, precise_percent};
use crate::results::paper::{PAPER_TABLE_1, PAPER_TYPES, PaperCorpus};
use crate::results::{Results, percent};
use crate::study::lexicon::{Lexicon, ReasoningType};
use crate::type_name::TypeName;
use crate::words::grouped;

const NOTE: &str = "A corpus’s true occurrence is its occurrence × the true-positive rate of its sampled hits, with a 95% interval. So is a study’s, until all its hits are judged. A mix is the weighted mean of its corpora.";

const DATA_LABELS: [&str; 2] = ["corpus", "type"];
const DATA_FIGURES: [&str; 8] = [
    "captions",
    "occurrence_pct",
    "true_pct",
    "ci95_low",
    "ci95_high",
    "unsure_low",
    "unsure_high",
    "judged",
];

/// One corpus, one mix or one condition.
#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    pub captions: usize,
    cells: Vec<Cell>,
}

#[derive(Clone, Debug)]
struct Cell {
    type_name: TypeName,
    estimate: Estimate,
}

/// One corpus in a mix.
#[derive(Clone, Copy, Debug)]
pub struct MixPart<'a> {
    pub weight: f64,
    pub saved: &'a SavedAudit,
}

impl Row {
    pub fn of_audit(saved: &SavedAudit) -> Self {
        let audit = &saved.audit;
        let cells = audit
            .types
            .iter()
            .zip(&saved.labels)
            .map(|(count, &sample)| Cell {
                type_name: count.reasoning_type.name.clone(),
                estimate: Estimate::from_sample(audit.share(count.hits), count.hits, sample),
            });
        Self {
            name: saved.name.to_string(),
            captions: audit.captions(),
            cells: cells.collect(),
        }
    }

    /// Makes the row of a mix of corpora, whose weights are in proportion to how often training
    /// draws from each. It has the types that all its parts have with the same keywords.
    pub fn of_mix(name: &str, parts: &[MixPart<'_>]) -> Self {
        let total_weight: f64 = parts.iter().map(|part| part.weight).sum();
        let mixed_cell = |wanted: &ReasoningType| {
            let mut weighted = Vec::new();
            for MixPart { weight, saved } in parts {
                if saved.audit.lexicon().get(&wanted.name)?.keywords != wanted.keywords {
                    return None;
                }
                weighted.push(Weighted {
                    weight: weight / total_weight,
                    estimate: Self::of_audit(saved).estimate(&wanted.name)?,
                });
            }
            Some(Cell {
                type_name: wanted.name.clone(),
                estimate: Estimate::of_mix(&weighted),
            })
        };
        let types = parts
            .first()
            .map(|first| first.saved.audit.lexicon().types)
            .unwrap_or_default();
        let shares = parts
            .iter()
            .map(|MixPart { weight, saved }| {
                format!("{}% {}", percent(weight / total_weight), saved.name)
            })
            .join(", ");
        Self {
            name: format!("{name} ({shares})"),
            captions: parts.iter().map(|part| part.saved.audit.captions()).sum(),
            cells: types.iter().filter_map(mixed_cell).collect(),
        }
    }

    /// Makes one row for each of a study's conditions.
    pub fn of_study(slug: &Slug, results: &Results) -> Vec<Self> {
        let mut rows = Vec::new();
        for condition in &results.conditions {
            let types = results.type_names.iter().zip(&condition.types);
            let cells = types.filter_map(|(type_name, result)| {
                let estimate = Estimate {
                    occurrence: result.occurrence?,
                    rate: result.true_rate,
                    unsure_range: result.unsure_range,
                    judged: None,
                    has_labels: result.counts.decided() > 0,
                };
                Some(Cell {
                    type_name: type_name.clone(),
                    estimate,
                })
            });
            rows.push(Self {
                name: format!("{slug}: {}", condition.name()),
                captions: condition.captions,
                cells: cells.collect(),
            });
        }
        rows
    }

    pub fn estimate(&self, type_name: &str) -> Option<Estimate> {
        let cell = self.cells.iter().find(|cell| cell.type_name == type_name)?;
        Some(cell.estimate)
    }
}

/// Reads a corpus's weight in a mix, with or without a percent sign.
pub fn parse_weight(typed: &str) -> Result<f64, Invalid> {
    match typed.trim().trim_end_matches('%').parse() {
        Ok(weight) if (1e-9..=1e15).contains(&weight) => Ok(weight),
        _ => Err(Invalid::value(
            typed,
            "is not a weight above zero, such as 0.25",
        )),
    }
}

/// Returns a warning if these lexicons give different keywords to a type of the same name.
pub fn unlike_keywords(lexicons: &[Lexicon]) -> Option<String> {
    let types = lexicons.iter().flat_map(|lexicon| &lexicon.types);
    let distinct = types.unique_by(|ReasoningType { name, keywords, .. }| {
        (name, keywords.iter().sorted().collect_vec())
    });
    let names = distinct
        .map(|reasoning_type| &reasoning_type.name)
        .duplicates()
        .join(", ");
    (!names.is_empty()).then(|| format!("The rows do not all use the same keywords for: {names}."))
}

/// Lays the rows out as a table, with the paper's figures below them if `with_paper`.
pub fn table(rows: &[Row], with_paper: bool) -> Table {
    let cells = rows.iter().flat_map(|row| &row.cells);
    let type_names = cells
        .map(|cell| cell.type_name.as_str())
        .unique()
        .collect_vec();
    let paper: &[PaperCorpus] = if with_paper { &PAPER_TABLE_1 } else { &[] };
    Table {
        title: "Occurrence / true occurrence, %".into(),
        notes: vec![NOTE.into()],
        shown: shown_grid(rows, paper, &type_names),
        data: Some(data_grid(rows, paper, &type_names)),
    }
}

/// Makes the table of one audit alone.
pub fn table_of_audit(saved: &SavedAudit) -> Table {
    let with_paper = false;
    table(&[Row::of_audit(saved)], with_paper)
}

/// Makes the grid that people read, with one row for each corpus and one column for each type.
fn shown_grid(rows: &[Row], paper: &[PaperCorpus], type_names: &[&str]) -> Grid {
    let mut lines = Vec::new();
    for row in rows {
        let mut line = vec![Figure::of(&row.name), Figure::of(grouped(row.captions))];
        for type_name in type_names {
            line.push(
                row.estimate(type_name)
                    .map(Estimate::figure)
                    .unwrap_or_default(),
            );
        }
        lines.push(line);
    }
    for corpus in paper {
        let mut line = vec![paper_label(corpus), Figure::default()];
        for type_name in type_names {
            let column = PAPER_TYPES.iter().position(|known| known == type_name);
            line.push(Figure::maybe(column.map(|column| {
                format!(
                    "{:.1} / {:.1}",
                    corpus.occurrence[column], corpus.true_occurrence[column]
                )
            })));
        }
        lines.push(line);
    }
    Grid::new(&["Corpus"], [&["Captions"], type_names].concat(), lines)
}

/// Makes the grid that programs read, with one row for each corpus and type.
fn data_grid(rows: &[Row], paper: &[PaperCorpus], type_names: &[&str]) -> Grid {
    let mut lines = Vec::new();
    for row in rows {
        for Cell {
            type_name,
            estimate,
        } in &row.cells
        {
            let mut line = vec![
                Figure::of(&row.name),
                Figure::of(type_name),
                Figure::of(row.captions),
                precise_percent(Some(estimate.occurrence)),
                precise_percent(estimate.rate.map(|rate| rate.share)),
            ];
            line.extend(interval_ends(estimate.rate.map(|rate| rate.interval)));
            line.extend(interval_ends(estimate.unsure_range));
            line.push(Figure::maybe(estimate.judged));
            lines.push(line);
        }
    }
    for corpus in paper {
        for (column, type_name) in PAPER_TYPES.iter().enumerate() {
            if type_names.contains(type_name) {
                let mut line = vec![
                    paper_label(corpus),
                    Figure::of(type_name),
                    Figure::default(),
                    Figure::real(Some(corpus.occurrence[column]), 1),
                    Figure::real(Some(corpus.true_occurrence[column]), 1),
                ];
                line.resize(DATA_LABELS.len() + DATA_FIGURES.len(), Figure::default());
                lines.push(line);
            }
        }
    }
    Grid::new(&DATA_LABELS, DATA_FIGURES, lines)
}

fn paper_label(corpus: &PaperCorpus) -> Figure {
    Figure::of(format!("The paper’s {}", corpus.name))
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
