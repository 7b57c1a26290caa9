//! One model's accuracy for each kind of right answer, such as each count or each relation.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Answer, BenchmarkResults, ModelAnswers, PromptVersion, Score};
use crate::report::{Figure, Grid, Table};
use crate::results::figures::{interval_ends, precise_percent};
use crate::results::percent;
use crate::words::{grouped, plural};

/// A benchmark can have hundreds of kinds. People are shown the commonest, and the rest as one.
const MAX_KINDS_SHOWN: usize = 30;

struct Kind {
    name: String,
    answers: Vec<Answer>,
}

impl BenchmarkResults {
    pub fn breakdown_table(&self, model: &ModelAnswers) -> Table {
        let mut kinds = self.kinds(model);
        let data = self.scored(&kinds).map(|(name, score)| {
            let mut row = vec![
                Figure::of(name),
                Figure::of(score.accuracy.answered),
                Figure::of(score.correct),
                Figure::of(score.unreadable),
                precise_percent(Some(score.accuracy.share)),
            ];
            row.extend(interval_ends(Some(score.accuracy.interval)));
            row
        });
        let data = Grid::new(
            &["right_answer"],
            [
                "answered",
                "correct",
                "unreadable",
                "accuracy_pct",
                "ci95_low",
                "ci95_high",
            ],
            data,
        );

        if kinds.len() > MAX_KINDS_SHOWN + 1 {
            let rest = kinds.split_off(MAX_KINDS_SHOWN);
            kinds.push(Kind {
                name: format!("({})", plural(rest.len(), "rarer answer")),
                answers: rest.into_iter().flat_map(|kind| kind.answers).collect(),
            });
        }
        let shown = self.scored(&kinds).map(
            |(
                name,
                Score {
                    accuracy,
                    correct,
                    unreadable,
                    ..
                },
            )| {
                vec![
                    Figure::of(name),
                    Figure::of(grouped(accuracy.answered)),
                    Figure::of(grouped(correct)),
                    Figure::of(grouped(unreadable)),
                    Figure::of(percent(accuracy.share)).with(accuracy.interval.in_percent()),
                ]
            },
        );
        let mut notes = vec!["A right answer is named by the words in which it differs from the other options. The intervals are 95%.".to_owned()];
        notes.extend(self.is_partial(model).then(|| {
            format!(
                "The run is partial: {} of {} items.",
                grouped(model.answers.len()),
                grouped(self.items.len())
            )
        }));
        notes.extend(self.score(&model.model).and_then(Score::doubt_in_words));
        notes.extend((model.corrected > 0).then(|| {
            format!(
                "A researcher has corrected {}.",
                plural(model.corrected, "reading")
            )
        }));
        notes.extend((model.prompt == Some(PromptVersion::FileOrder)).then(|| {
            "The model got the items and their options in the file’s order, so a liking for one letter can move its accuracy.".to_owned()
        }));
        Table {
            title: format!(
                "Accuracy by right answer · {} · {}",
                model.model.label, self.benchmark.name
            ),
            notes,
            shown: Grid::new(
                &["Right answer"],
                ["Answered", "Right", "Unreadable", "Accuracy, %"],
                shown,
            ),
            data: Some(data),
        }
    }

    /// Groups the answers, with counts first and in their order, and then the commonest words first.
    fn kinds(&self, model: &ModelAnswers) -> Vec<Kind> {
        let name_of = |answer: &Answer| {
            let item = &self.items[answer.item];
            Some(item.options.kind_of(item.gold))
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| "(no further words)".into())
        };
        let groups = model.answers.iter().copied().into_group_map_by(name_of);
        let kinds = groups
            .into_iter()
            .map(|(name, answers)| Kind { name, answers });
        kinds
            .sorted_by_cached_key(|kind| {
                (
                    kind.name.parse().unwrap_or(usize::MAX),
                    Reverse(kind.answers.len()),
                    kind.name.clone(),
                )
            })
            .collect()
    }

    fn scored<'a>(&'a self, kinds: &'a [Kind]) -> impl Iterator<Item = (&'a str, Score)> {
        kinds
            .iter()
            .filter_map(|kind| Some((kind.name.as_str(), Score::of(&self.items, &kind.answers)?)))
    }
}
