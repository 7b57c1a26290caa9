//! The paper's Table 4: models beside a base model, on the same items.

use std::collections::BTreeMap;

use itertools::{EitherOrBoth, Itertools};

use super::{BenchmarkResults, ModelAnswers, PromptVersion, Score};
use crate::audit::SavedAudit;
use crate::audit::estimate::Estimate;
use crate::report::{Figure, Grid, Table};
use crate::results::figures::{interval_ends, p_figure, precise_percent};
use crate::stats::paired::{self, Difference, Pairs};
use crate::words::{grouped, listed};

const DATA_FIGURES: [&str; 11] = [
    "training_occurrence_pct",
    "training_true_pct",
    "answered",
    "accuracy_pct",
    "paired_items",
    "only_base",
    "only_model",
    "difference_pct",
    "ci95_low",
    "ci95_high",
    "p",
];

/// One model of the table.
struct Row<'a> {
    label: &'a str,
    training: Option<Estimate>,
    score: Option<Score>,
    /// The base has none, and nor has a model that answered none of the base's items.
    difference: Option<Difference>,
}

impl BenchmarkResults {
    /// Compares two models on the items that both have answered, if there are any.
    pub fn difference(&self, first: &ModelAnswers, second: &ModelAnswers) -> Option<Difference> {
        let merged = first
            .answers
            .iter()
            .merge_join_by(&second.answers, |a, b| a.item.cmp(&b.item));
        let mut by_image: BTreeMap<&str, Pairs> = BTreeMap::new();
        for (of_first, of_second) in merged.filter_map(EitherOrBoth::both) {
            let is_first_right = of_first.is_right(&self.items);
            let is_second_right = of_second.is_right(&self.items);
            let pairs = by_image
                .entry(&self.items[of_first.item].image)
                .or_default();
            pairs.items += 1;
            pairs.only_first += usize::from(is_first_right && !is_second_right);
            pairs.only_second += usize::from(is_second_right && !is_first_right);
        }
        paired::difference(&by_image.into_values().collect_vec())
    }

    /// Compares each of the `others` with the `base`.
    pub fn comparison_table(
        &self,
        base: &ModelAnswers,
        others: &[&ModelAnswers],
        audits: &[SavedAudit],
    ) -> Table {
        let models = [&[base], others].concat();
        let rows = models
            .iter()
            .enumerate()
            .map(|(place, answers)| Row {
                label: &answers.model.label,
                training: self.occurrence_in_training(&answers.model, audits),
                score: self.score(&answers.model),
                difference: self.difference(base, answers).filter(|_| place > 0),
            })
            .collect_vec();
        let has_training = rows.iter().any(|row| row.training.is_some());
        let training =
            has_training.then(|| format!("% {} data: occurrence / true", self.benchmark.type_name));
        let headings = [
            "Accuracy, %",
            "Difference, points",
            "Only the base right",
            "Only this right",
            "p",
        ];
        let shown = rows
            .iter()
            .map(|row| row.shown(self.items.len(), has_training));

        let test = if self.images() == self.items.len() {
            "p is from McNemar’s exact test"
        } else {
            "Items share images, so the interval goes by image, and p is exact over flips of each image’s sign"
        };
        let mut notes = vec![format!(
            "A difference is the model’s accuracy less the base’s, on the items that both answered, with a 95% interval. {test}."
        )];
        notes.extend(
            (others.len() > 1).then(|| "No p is corrected for the number of comparisons.".into()),
        );
        let unshuffled = models
            .iter()
            .filter(|answers| answers.prompt == Some(PromptVersion::FileOrder))
            .map(|answers| &answers.model.label)
            .collect_vec();
        notes.extend((!unshuffled.is_empty()).then(|| {
            format!(
                "{} had an earlier prompt, with the options in the file’s order. A difference may come from that.",
                listed(unshuffled)
            )
        }));
        Table {
            title: format!(
                "Models beside {} · {}",
                base.model.label, self.benchmark.name
            ),
            notes,
            shown: Grid::new(
                &["Model"],
                training.into_iter().chain(headings.map(String::from)),
                shown,
            ),
            data: Some(Grid::new(
                &["model"],
                DATA_FIGURES,
                rows.iter().map(Row::data),
            )),
        }
    }
}

impl Row<'_> {
    fn shown(&self, items: usize, has_training: bool) -> Vec<Figure> {
        let points = |share: f64| format!("{:+.1}", 100.0 * share);
        let difference = |Difference {
                              total,
                              share,
                              interval,
                              ..
                          }| {
            let is_partial = total.items < items;
            Figure::of(format!(
                "{}{}",
                if is_partial { "partial: " } else { "" },
                points(share)
            ))
            .with(format!(
                "{} to {}",
                points(interval.low),
                points(interval.high)
            ))
            .with(
                is_partial.then(|| format!("{} of {} items", grouped(total.items), grouped(items))),
            )
        };
        let mut figures = vec![Figure::of(self.label)];
        figures
            .extend(has_training.then(|| self.training.map(Estimate::figure).unwrap_or_default()));
        figures.extend([
            self.score
                .map(|score| score.figure(items))
                .unwrap_or_default(),
            self.difference.map(difference).unwrap_or_default(),
            Figure::maybe(
                self.difference
                    .map(|difference| grouped(difference.total.only_first)),
            ),
            Figure::maybe(
                self.difference
                    .map(|difference| grouped(difference.total.only_second)),
            ),
            p_figure(self.difference.map(|difference| difference.p)),
        ]);
        figures
    }

    fn data(&self) -> Vec<Figure> {
        let Self {
            label,
            training,
            score,
            difference,
        } = *self;
        let total = difference.map(|difference| difference.total);
        let mut figures = vec![
            Figure::of(label),
            precise_percent(training.map(|estimate| estimate.occurrence)),
            precise_percent(training.and_then(|estimate| Some(estimate.rate?.share))),
            Figure::maybe(score.map(|score| score.accuracy.answered)),
            precise_percent(score.map(|score| score.accuracy.share)),
            Figure::maybe(total.map(|total| total.items)),
            Figure::maybe(total.map(|total| total.only_first)),
            Figure::maybe(total.map(|total| total.only_second)),
            precise_percent(difference.map(|difference| difference.share)),
        ];
        figures.extend(interval_ends(
            difference.map(|difference| difference.interval),
        ));
        figures.push(Figure::maybe(
            difference.map(|difference| format!("{:.6e}", difference.p)),
        ));
        figures
    }
}
