//! People's answers: the human estimate, and where people disagree with a benchmark's file.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::worker_interval::widened_by_workers;
use super::{Accuracy, BenchmarkResults, Item, PersonAnswer};
use crate::report::{Figure, Grid, Table};
use crate::stats::real;

/// An item that people have answered.
#[derive(Clone, Debug)]
pub struct PeoplesChoices<'a> {
    pub item: &'a Item,
    /// These are the choices of all who answered it.
    pub choices: Vec<usize>,
}

impl PeoplesChoices<'_> {
    pub fn people_choosing(&self, option: usize) -> usize {
        self.choices
            .iter()
            .filter(|&&choice| choice == option)
            .count()
    }

    fn share_agreeing(&self) -> f64 {
        real(self.people_choosing(self.item.gold)) / real(self.choices.len())
    }
}

impl BenchmarkResults {
    pub fn human_estimate(&self) -> Option<Accuracy> {
        human_estimate(&self.items, &self.people)
    }

    pub fn people_count(&self) -> usize {
        self.people
            .iter()
            .unique_by(|answer| &answer.person)
            .count()
    }

    /// Lists the disagreements, with the least support for the file first.
    pub fn disagreements(&self) -> Vec<PeoplesChoices<'_>> {
        by_item(&self.items, &self.people)
            .filter(|answered| {
                answered.people_choosing(answered.item.gold) < answered.choices.len()
            })
            .sorted_by(|a, b| {
                a.share_agreeing()
                    .total_cmp(&b.share_agreeing())
                    .then(b.choices.len().cmp(&a.choices.len()))
            })
            .collect()
    }

    pub fn disagreement_table(&self) -> Table {
        let row = |disagreement: PeoplesChoices<'_>| {
            let Item {
                position,
                image,
                options,
                gold,
                ..
            } = disagreement.item;
            let others = disagreement
                .choices
                .iter()
                .filter(|choice| *choice != gold)
                .unique();
            vec![
                Figure::of(position),
                Figure::of(image),
                Figure::of(&options.texts()[*gold]),
                Figure::of(others.map(|&choice| &options.texts()[choice]).join("; ")),
                Figure::of(disagreement.choices.len()),
                Figure::of(disagreement.people_choosing(*gold)),
            ]
        };
        Table {
            title: format!(
                "Where people disagree with the file · {}",
                self.benchmark.name
            ),
            notes: vec!["Items are counted from 0.".into()],
            shown: Grid::new(
                &["Item", "Image", "The file has", "People chose"],
                ["People", "Agreeing"],
                self.disagreements().into_iter().map(row),
            ),
            data: None,
        }
    }
}

/// Returns people's accuracy. Each item weighs the same, however many people answered it.
pub fn human_estimate(items: &[Item], answers: &[PersonAnswer]) -> Option<Accuracy> {
    let shares = by_item(items, answers).map(|answered| (answered.item, answered.share_agreeing()));
    let accuracy = Accuracy::of(shares)?;
    Some(Accuracy {
        interval: widened_by_workers(accuracy, answers, items),
        ..accuracy
    })
}

fn by_item<'a>(
    items: &'a [Item],
    answers: &[PersonAnswer],
) -> impl Iterator<Item = PeoplesChoices<'a>> {
    let mut by_item: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for answer in answers {
        by_item.entry(answer.item).or_default().push(answer.choice);
    }
    by_item.into_iter().map(|(item, choices)| PeoplesChoices {
        item: &items[item],
        choices,
    })
}
