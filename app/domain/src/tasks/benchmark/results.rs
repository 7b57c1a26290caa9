//! What the workers of one study have answered on its benchmark.

use std::collections::BTreeMap;

use crate::benchmarks::Accuracy;
use crate::parse::Slug;
use crate::participant::Pseudonym;
use crate::report::{Figure, Grid, Table};
use crate::results::percent;
use crate::stats::real;
use crate::words::plural;

pub struct AnswerResults {
    pub benchmark: Slug,
    pub items: usize,
    /// Absent until a submission counts.
    pub accuracy: Option<Accuracy>,
    pub workers: BTreeMap<Pseudonym, WorkerScore>,
    /// Paragraphs that sum up the survey and the comprehension questions.
    pub questions: Vec<String>,
}

#[derive(Default)]
pub struct WorkerScore {
    pub condition: String,
    pub answers: usize,
    pub right: usize,
}

impl AnswerResults {
    pub fn finding(&self) -> String {
        let Some(accuracy) = self.accuracy else {
            return "No submission counts yet.".into();
        };
        format!(
            "On “{}”, {} {} {}.",
            self.benchmark,
            plural(self.workers.len(), "worker"),
            if self.workers.len() == 1 {
                "was"
            } else {
                "were"
            },
            accuracy.in_words(self.items)
        )
    }

    pub fn table(&self) -> Table {
        let row = |(worker, score): (&Pseudonym, &WorkerScore)| {
            vec![
                Figure::of(worker),
                Figure::of(&score.condition),
                Figure::of(score.answers),
                Figure::of(score.right),
                Figure::of(percent(real(score.right) / real(score.answers))),
            ]
        };
        Table {
            title: "Right answers by worker".into(),
            notes: vec!["Only counted submissions are here.".into()],
            shown: Grid::new(
                &["Worker", "Condition"],
                ["Answers", "Right", "Right, %"],
                self.workers.iter().map(row),
            ),
            data: None,
        }
    }
}
