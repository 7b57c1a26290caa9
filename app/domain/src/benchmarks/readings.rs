//! How each of a model's replies was read, and the corrections that researchers have made.

use itertools::Itertools;

use super::{BenchmarkResults, ModelAnswers};
use crate::models::Outcome;
use crate::report::{Figure, Grid, Table};

/// One stored answer, with what it was read from.
#[derive(Clone, Debug)]
pub struct Reading {
    pub item: usize,
    /// The option that Tacit found in the text.
    pub read_as: Option<usize>,
    pub outcome: Outcome,
    pub text: String,
    /// The options' places in the file, in the order in which the model got them. Empty for the file's order.
    pub shown: Vec<usize>,
    pub correction: Option<Correction>,
}

/// What a researcher says that a reply chose.
#[derive(Clone, Debug)]
pub struct Correction {
    pub by: String,
    /// Absent if the reply chose no option.
    pub choice: Option<usize>,
}

impl Reading {
    /// Returns the choice that is scored.
    pub fn choice(&self) -> Option<usize> {
        self.correction
            .as_ref()
            .map_or(self.read_as, |correction| correction.choice)
    }

    pub fn is_scored(&self) -> bool {
        self.correction.is_some() || self.outcome.is_scored()
    }

    /// Lists the places of an item's `options` in the order in which the model got them.
    pub fn order(&self, options: usize) -> Vec<usize> {
        if self.shown.is_empty() {
            (0..options).collect()
        } else {
            self.shown.clone()
        }
    }
}

impl BenchmarkResults {
    /// Lists each of a model's answers, with its text and any correction.
    pub fn readings_table(&self, model: &ModelAnswers, readings: &[Reading]) -> Table {
        let row = |reading: &Reading| {
            let item = &self.items[reading.item];
            let is_right = reading.choice() == Some(item.gold);
            vec![
                Figure::of(reading.item),
                Figure::of(&reading.text),
                Figure::of(reading.order(item.options.texts().len()).iter().join(" ")),
                Figure::of(reading.outcome),
                Figure::maybe(reading.correction.as_ref().map(|correction| &correction.by)),
                Figure::maybe(reading.read_as),
                Figure::maybe(reading.choice()),
                Figure::maybe(reading.is_scored().then_some(u8::from(is_right))),
            ]
        };
        Table {
            title: format!("Answers · {} · {}", model.model.label, self.benchmark.name),
            notes: vec!["Options are named by their place in the file, from 0. A letter in a text refers to the order shown. The choice is what is scored: a researcher’s correction, or else what the text was read as.".into()],
            shown: Grid::new(
                &["item", "text", "order_shown", "outcome", "corrected_by"],
                ["read_as", "choice", "correct"],
                readings.iter().map(row),
            ),
            data: None,
        }
    }
}
