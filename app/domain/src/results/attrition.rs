//! The table of what became of each condition's workers.

use itertools::chain;

use super::{ConditionResult, Results};
use crate::report::{Figure, Grid, Table};
use crate::words::{grouped, plural};

/// A column's heading, and the way to get its figure.
type Column = (&'static str, fn(&ConditionResult) -> usize);

const USUAL: [Column; 9] = [
    ("Assigned", |condition| {
        condition.counts.submission_counts.assigned()
    }),
    ("Working", |condition| {
        condition.counts.submission_counts.working
    }),
    ("Abandoned", |condition| {
        condition.counts.submission_counts.abandoned
    }),
    ("Returned or rejected", |condition| {
        condition.counts.submission_counts.withdrawn
    }),
    ("Pending", |condition| {
        condition.counts.submission_counts.pending
    }),
    ("Excluded", |condition| {
        condition.counts.submission_counts.excluded
    }),
    ("Surplus", |condition| {
        condition.counts.submission_counts.surplus
    }),
    ("Analysed", ConditionResult::workers),
    ("Imported captions", |condition| {
        condition.counts.submission_counts.imported
    }),
];
const FAILED_QUESTIONS: Column = ("Failed the questions", |condition| {
    condition.counts.submission_counts.failed_questions
});
const SCREENED_OUT: Column = ("Screened out", |condition| {
    condition.counts.submission_counts.screened_out
});
const SET_ASIDE: Column = ("Captions set aside", |condition| condition.counts.set_aside);

impl Results {
    pub(super) fn attrition(&self) -> Table {
        let any_condition = |test: fn(&ConditionResult) -> bool| self.conditions.iter().any(test);
        let mut columns = USUAL.to_vec();
        if any_condition(|condition| condition.counts.spec.questions.is_some()) {
            columns.push(FAILED_QUESTIONS);
        }
        if any_condition(|condition| condition.counts.submission_counts.screened_out > 0) {
            columns.push(SCREENED_OUT);
        }
        if any_condition(|condition| condition.counts.set_aside > 0) {
            columns.push(SET_ASIDE);
        }
        let row = |condition: &ConditionResult| {
            let figures = columns
                .iter()
                .map(|(_, count)| Figure::of(count(condition)));
            chain!([condition.figure()], figures).collect()
        };
        let mut notes = vec![
            "Dropouts are replaced, which can hide a bias if one condition loses more than the others.".into(),
        ];
        if any_condition(ConditionResult::has_returning_workers) {
            notes.push("Some workers did several batches. “Analysed” counts people, and the columns before it count submissions.".into());
        }
        Table {
            title: "Workers".into(),
            notes,
            shown: Grid::new(
                &["Condition"],
                columns.iter().map(|(heading, _)| *heading),
                self.conditions.iter().map(row),
            ),
            data: None,
        }
    }

    /// Says of each model which captions it wrote, and what it failed to write.
    pub(super) fn model_notes(&self) -> impl Iterator<Item = String> {
        self.conditions.iter().flat_map(|condition| {
            condition.counts.models.iter().map(|written| {
                let misread = match written.misread {
                    0 => String::new(),
                    count => format!(
                        " Thinking, tags, a refusal or a broken reply was stored in {}, and counts in these figures. Remove the model’s captions, and run it again.",
                        plural(count, "caption")
                    ),
                };
                format!(
                    "The model {} wrote {} of “{}”, of which {} outside the length rule. It gave no usable reply for {}.{misread}",
                    written.model,
                    plural(written.captions, "caption"), condition.label(),
                    grouped(written.breaking_length_rule),
                    plural(written.photos_without_caption, "photo"),
                )
            })
        })
    }

    /// Says how many captions were set aside, if any were.
    pub(super) fn set_aside_note(&self) -> Option<String> {
        let count = self
            .conditions
            .iter()
            .map(|condition| condition.counts.set_aside)
            .sum();
        (count > 0).then(|| {
            format!(
                "Left out: {} that a researcher set aside.",
                plural(count, "caption")
            )
        })
    }
}
