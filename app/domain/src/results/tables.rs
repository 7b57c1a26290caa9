//! Lays a study's results out as tables.

use itertools::chain;

use super::figures::{interval_ends, precise_percent};
use super::paper::{PAPER_TABLE_3, PAPER_TYPES, PaperCondition};
use super::study::Choices;
use super::texts::Reading;
use super::{ConditionResult, Missed, Results, TrueRate, TypeResult, percent};
use crate::report::{Figure, Grid, Table};
use crate::stats::Histogram;
use crate::type_name::TypeName;
use crate::words::listed;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum TableName {
    TrueOccurrence,
    Paper,
    Comparisons,
    Density,
    Effort,
    Workers,
    Occurrence,
    Length,
    Time,
    Keywords,
    Missed,
    Agreement,
    Assisted,
    FalseHits,
    Words,
    Omissions,
    OmissionsByCategory,
    OmissionsCompared,
    Counting,
    ByTag,
    TagEffects,
}

impl TableName {
    /// Says what must be read of the captions themselves for this table.
    pub fn needs(self) -> Reading {
        match self {
            Self::Words => Reading::WORDS,
            Self::Omissions
            | Self::OmissionsByCategory
            | Self::OmissionsCompared
            | Self::Counting => Reading::OBJECTS,
            _ => Reading::COUNTS,
        }
    }
}

impl Results {
    pub fn table(&self, name: TableName) -> Table {
        let mut table = match name {
            TableName::TrueOccurrence => self.true_occurrence(),
            TableName::Paper => return paper_table(),
            TableName::Comparisons => self.comparison_table(),
            TableName::Density => self.density_table(),
            TableName::Effort => self.effort_table(),
            TableName::Words => self.words_table(),
            TableName::Omissions => self.omissions_by_size(),
            TableName::OmissionsByCategory => self.omissions_by_category(),
            TableName::OmissionsCompared => self.omissions_compared(),
            TableName::Counting => self.counting_table(),
            TableName::ByTag => self.by_tag_table(),
            TableName::TagEffects => self.tag_effects_table(),
            TableName::Workers => self.attrition(),
            TableName::Occurrence => self.occurrence(),
            TableName::Length => {
                self.distribution("Caption length, in words", "Captions", |condition| {
                    &condition.counts.words
                })
            }
            TableName::Time => {
                let unit = if self
                    .conditions
                    .iter()
                    .any(ConditionResult::has_returning_workers)
                {
                    "Batches"
                } else {
                    "Workers"
                };
                self.distribution("Time for one batch, in seconds", unit, |condition| {
                    &condition.counts.seconds
                })
            }
            TableName::Keywords => self.keywords(),
            TableName::Missed => self.missed(),
            TableName::Agreement => self.agreement(),
            TableName::Assisted => self.assisted_table(),
            TableName::FalseHits => self.false_hits(),
        };
        if self.choices.everyone {
            let note = "Every finisher is included, also the surplus and the excluded.";
            table.notes.push(note.into());
        }
        if self.choices.without_flagged {
            table.notes.push(Choices::WITHOUT_FLAGGED.into());
        }
        table
    }

    /// Makes a grid with one row for each condition: a figure for each type, and then the `more`
    /// columns, whose figures `rest` gives.
    fn wide_grid<const N: usize>(
        &self,
        cell: impl Fn(&ConditionResult, usize) -> Figure,
        more: [&str; N],
        rest: impl Fn(&ConditionResult) -> [Figure; N],
    ) -> Grid {
        let row = |condition: &ConditionResult| {
            chain!(
                [condition.figure()],
                (0..condition.types.len()).map(|type_index| cell(condition, type_index)),
                rest(condition)
            )
            .collect()
        };
        let headings = chain!(self.type_names.iter().map(TypeName::as_str), more);
        Grid::new(&["Condition"], headings, self.conditions.iter().map(row))
    }

    /// Makes a grid with one row for each condition and type. If a model wrote any, a last column names it.
    pub(super) fn long_grid<const N: usize>(
        &self,
        headings: [&str; N],
        cells: impl Fn(&ConditionResult, usize) -> [Figure; N],
    ) -> Grid {
        let has_models = self
            .conditions
            .iter()
            .any(|condition| !condition.counts.models.is_empty());
        let pairs = itertools::iproduct!(&self.conditions, self.type_names.iter().enumerate());
        let rows = pairs.map(|(condition, (type_index, name))| {
            chain!(
                [Figure::of(condition.name()), Figure::of(name)],
                cells(condition, type_index),
                has_models.then(|| Figure::maybe(
                    condition
                        .counts
                        .models
                        .first()
                        .map(|written| &written.model)
                ))
            )
            .collect()
        });
        Grid::new(
            &["condition", "type"],
            chain!(headings, has_models.then_some("model")),
            rows,
        )
    }

    fn true_occurrence(&self) -> Table {
        let shown = self.wide_grid(
            |condition, type_index| {
                let paper = self
                    .paper_figure(condition, type_index)
                    .map(|figure| format!("paper: {figure}"));
                condition.types[type_index].figure().with(paper)
            },
            ["Captions", "Workers", "Mean words"],
            |condition| {
                [
                    Figure::of(condition.captions),
                    Figure::of(condition.workers()),
                    mean_words(condition),
                ]
            },
        );
        Table {
            title: "True occurrence, %".into(),
            notes: self.true_occurrence_notes(),
            shown,
            data: Some(self.occurrence_data()),
        }
    }

    fn true_occurrence_notes(&self) -> Vec<String> {
        let any_condition = |test: fn(&ConditionResult) -> bool| self.conditions.iter().any(test);
        let hits = self.all_hits();
        let mut notes = vec![
            "The percentage of captions with at least one true occurrence, and its 95% interval, which allows for each worker writing in one style.",
        ];
        if hits.unlabelled + hits.unsure > 0 {
            notes.push("Some hits are unlabelled or unsure: ≈ marks an estimate, occurrence × the true-positive rate of a random sample.");
        }
        if self
            .conditions
            .iter()
            .flat_map(|condition| &condition.types)
            .any(TypeResult::has_only_bounds)
        {
            notes.push("Where the labels are no random sample, “between” spans the undecided hits being all false and all true.");
        }
        if any_condition(ConditionResult::has_plain_intervals) {
            notes.push("A condition with a single author has plain Wilson intervals.");
        }
        if self.mixes_unnamed_captions() {
            notes.push(Self::UNNAMED_AS_ONE_WORKER);
        }
        if hits.unsure > 0 {
            notes.push(
                "After “unsure” is the range from all unsure hits being false to all being true.",
            );
        }
        if any_condition(|condition| condition.counts.submission_counts.imported > 0) {
            notes.push("Imported captions are included.");
        }
        if any_condition(|condition| condition.counts.spec.preset.is_some()) {
            notes.push("Preset instructions are adapted from the originals.");
        }
        notes
            .into_iter()
            .map(String::from)
            .chain((!self.exploratory.is_empty()).then(|| {
                format!(
                    "Exploratory, since found in these captions: {}.",
                    listed(&self.exploratory)
                )
            }))
            .chain(self.replication_notes())
            .chain(self.set_aside_note())
            .chain(self.model_notes())
            .collect()
    }

    /// Names the paper's row for each condition that replicates one.
    fn replication_notes(&self) -> impl Iterator<Item = String> {
        self.conditions.iter().filter_map(|condition| {
            let spec = &condition.counts.spec;
            let wanted = spec.replicates.and(spec.paper_row())?;
            let row = PAPER_TABLE_3.iter().find(|known| known.row == wanted)?;
            Some(format!(
                "Beside “{}” stands the paper’s row “{}”.",
                spec.label(),
                row.name
            ))
        })
    }

    /// Makes the grid behind both tables of occurrence, for programs to read.
    fn occurrence_data(&self) -> Grid {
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
            "paper_pct",
            "at_least_pct",
            "at_most_pct",
        ];
        self.long_grid(headings, |condition, type_index| {
            let result = &condition.types[type_index];
            let rate = result.true_rate;
            let [low, high] = interval_ends(rate.map(|rate| rate.interval));
            let [at_least, at_most] = interval_ends(result.bounds);
            let [unsure_low, unsure_high] = interval_ends(result.unsure_range);
            [
                Figure::of(condition.captions),
                Figure::of(condition.workers()),
                mean_words(condition),
                Figure::of(result.counts.hits()),
                Figure::of(result.counts.labelled()),
                Figure::of(result.counts.true_hits),
                Figure::of(result.counts.unsure),
                precise_percent(result.occurrence),
                Figure::real(condition.hits_per_100_words(type_index), 3),
                precise_percent(rate.map(|rate| rate.share)),
                low,
                high,
                Figure::maybe(rate.map(|rate| rate.is_estimate)),
                unsure_low,
                unsure_high,
                Figure::maybe(self.paper_figure(condition, type_index)),
                at_least,
                at_most,
            ]
        })
    }

    fn occurrence(&self) -> Table {
        let cell = |condition: &ConditionResult, type_index: usize| {
            let result = &condition.types[type_index];
            let density = condition
                .hits_per_100_words(type_index)
                .map(|rate| format!("{rate:.2} per 100 words"));
            Figure::maybe(result.occurrence.map(percent)).with(density)
        };
        Table {
            title: "Keyword occurrence, %".into(),
            notes: vec!["The percentage of captions with a keyword, true or not. Beside it is how often the keywords occur in 100 words. If that does not rise too, the captions are only longer.".into()],
            shown: self.wide_grid(cell, ["Mean words"], |condition| [mean_words(condition)]),
            data: Some(self.occurrence_data()),
        }
    }

    /// Makes a table of the mean and the quartiles of each condition's histogram. `unit` heads the
    /// column that counts its values.
    fn distribution(
        &self,
        title: &str,
        unit: &str,
        histogram_of: fn(&ConditionResult) -> &Histogram,
    ) -> Table {
        let row = |condition: &ConditionResult| {
            let quartiles = [0.25, 0.5, 0.75].map(|share| histogram_of(condition).quantile(share));
            let figures = chain!([histogram_of(condition).mean()], quartiles)
                .map(|value| Figure::real(value, 1));
            chain!(
                [
                    condition.figure(),
                    Figure::of(histogram_of(condition).count())
                ],
                figures
            )
            .collect()
        };
        let rows = self
            .conditions
            .iter()
            .filter(|condition| histogram_of(condition).count() > 0)
            .map(row);
        Table {
            title: title.into(),
            shown: Grid::new(&["Condition"], [unit, "Mean", "Q1", "Median", "Q3"], rows),
            ..Table::default()
        }
    }

    fn keywords(&self) -> Table {
        let mut rows = Vec::new();
        for name in &self.type_names {
            for count in self.keyword_counts(name) {
                let mut row = vec![Figure::of(name), Figure::of(count.keyword)];
                row.extend(count.captions.into_iter().map(Figure::of));
                rows.push(row);
            }
        }
        let grid = |heading: fn(&ConditionResult) -> &str| {
            Grid::new(
                &["Type", "Keyword"],
                self.conditions.iter().map(heading),
                rows.clone(),
            )
        };
        Table {
            title: "Hits by keyword".into(),
            notes: Vec::new(),
            shown: grid(ConditionResult::label),
            data: Some(grid(ConditionResult::name)),
        }
    }

    fn missed(&self) -> Table {
        let cell = |condition: &ConditionResult, type_index: usize| {
            let Missed { sample, rate } = &condition.missed[type_index];
            let judged = format!(
                "{} true of {} decided, {} sampled",
                sample.true_hits,
                sample.decided(),
                sample.hits()
            );
            rate.map(TrueRate::figure).unwrap_or_default().with(judged)
        };
        let data = self.long_grid(
            [
                "sampled",
                "decided",
                "true",
                "missed_pct",
                "ci95_low",
                "ci95_high",
            ],
            |condition, type_index| {
                let Missed { sample, rate } = &condition.missed[type_index];
                let [sampled, decided, trues] =
                    [sample.hits(), sample.decided(), sample.true_hits].map(Figure::of);
                let [low, high] = interval_ends(rate.map(|rate| rate.interval));
                [
                    sampled,
                    decided,
                    trues,
                    precise_percent(rate.map(|rate| rate.share)),
                    low,
                    high,
                ]
            },
        );
        let mut shown = self.wide_grid(cell, [], |_| []);
        if self
            .conditions
            .iter()
            .flat_map(|condition| &condition.missed)
            .all(|missed| missed.sample.hits() == 0)
        {
            shown.rows.clear();
        }
        Table {
            title: "Missed by the keywords, %".into(),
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
        let rows = doubled.map(|(name, agreement)| {
            vec![
                Figure::of(name),
                Figure::of(agreement.hits),
                Figure::real(agreement.kappa, 3),
                Figure::real(agreement.alpha, 3),
            ]
        });
        Table {
            title: "Agreement".into(),
            notes: chain!(["Before adjudication and before any later change of keywords, with unsure as a third verdict, and without labels that name no reviewer. It is undefined where only one verdict was ever given."], self.suspicious_agreement()).map(String::from).collect(),
            shown: Grid::new(&["Type"], ["Hits labelled twice", "Cohen’s kappa", "Krippendorff’s alpha"], rows),
            data: None,
        }
    }
}

fn paper_table() -> Table {
    let row = |paper: PaperCondition| {
        chain!(
            [Figure::of(paper.name)],
            paper.true_occurrence.map(Figure::of)
        )
        .collect()
    };
    let note = "Table 3 of “Scale Can’t Overcome Pragmatics”, not this study: 100 captions in each row, and 50 in the last.";
    Table {
        title: "The paper’s true occurrence, %".into(),
        notes: vec![note.into()],
        shown: Grid::new(&["Instructions"], PAPER_TYPES, PAPER_TABLE_3.map(row)),
        data: None,
    }
}

fn mean_words(condition: &ConditionResult) -> Figure {
    Figure::real(condition.counts.words.mean(), 1)
}
