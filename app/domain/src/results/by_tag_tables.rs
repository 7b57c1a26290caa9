//! The tables and the finding for each kind of photo.

use itertools::{Itertools, chain};

use super::Results;
use super::by_tag::{TagCell, TagResults};
use super::figures::{interval_ends, p_figure, precise_percent, signed_range};
use crate::report::{Figure, Grid, Table};
use crate::stats::permutation::SIGNIFICANCE;
use crate::words::listed;

impl Results {
    /// Says whether any effect differs between the kinds of photo.
    pub fn tag_finding(&self) -> Option<String> {
        let TagResults { tag, effects, .. } = self.by_tag.as_ref()?;
        let clear = effects
            .iter()
            .filter(|effect| effect.p_adjusted < SIGNIFICANCE);
        let clear = clear
            .map(|effect| {
                format!(
                    "that of “{}” on {}",
                    self.conditions[effect.condition].label(),
                    self.type_names[effect.reasoning_type]
                )
            })
            .collect_vec();
        Some(if effects.is_empty() {
            format!(
                "There are too few values, workers or judged hits to test whether an effect differs by “{tag}”."
            )
        } else if clear.is_empty() {
            format!(
                "No effect differs clearly by “{tag}”. That does not show that each is the same for all photos: see the intervals."
            )
        } else {
            format!("By “{tag}”, these effects differ: {}.", listed(clear))
        })
    }

    pub(super) fn by_tag_table(&self) -> Table {
        let Some(TagResults { tag, cells, .. }) = &self.by_tag else {
            return Table::default();
        };
        let names = |cell: &TagCell| {
            [
                self.conditions[cell.condition].figure(),
                Figure::of(&self.type_names[cell.reasoning_type]),
                Figure::of(&cell.value),
                Figure::of(cell.captions),
            ]
        };
        let shown = cells.iter().map(|cell| {
            let difference = Figure::maybe(
                cell.difference
                    .map(|share| format!("{:+.1}", 100.0 * share)),
            );
            chain!(
                names(cell),
                [
                    cell.result.figure(),
                    difference.with(
                        cell.interval
                            .map(|interval| signed_range(interval.times(100.0), 1))
                    )
                ]
            )
            .collect()
        });
        let data = cells.iter().map(|cell| {
            let rate = cell.result.true_rate;
            chain!(
                names(cell),
                [precise_percent(rate.map(|rate| rate.share))],
                interval_ends(rate.map(|rate| rate.interval)),
                [precise_percent(cell.difference)],
                interval_ends(cell.interval)
            )
            .collect()
        });
        Table {
            title: format!("True occurrence by {tag}, %"),
            notes: vec![format!(
                "With 95% intervals. A difference is from “{}”, in points, on the photos that both captioned.",
                self.baseline_label()
            )],
            shown: Grid::new(
                &["Condition", "Type", &tag.to_string()],
                ["Captions", "True occurrence", "Difference"],
                shown,
            ),
            data: Some(Grid::new(
                &["condition", "type", "value"],
                [
                    "captions",
                    "true_pct",
                    "ci95_low",
                    "ci95_high",
                    "difference_pct",
                    "difference_low",
                    "difference_high",
                ],
                data,
            )),
        }
    }

    pub(super) fn tag_effects_table(&self) -> Table {
        let Some(TagResults { tag, effects, .. }) = &self.by_tag else {
            return Table::default();
        };
        let rows = |figure: fn(Option<f64>) -> Figure| {
            effects.iter().map(move |effect| {
                let names = [
                    self.conditions[effect.condition].figure(),
                    Figure::of(&self.type_names[effect.reasoning_type]),
                    Figure::maybe((effect.p_adjusted < SIGNIFICANCE).then_some(&effect.value)),
                ];
                chain!(names, [effect.p, effect.p_adjusted].map(Some).map(figure)).collect()
            })
        };
        Table {
            title: format!("Does the effect differ by {tag}?"),
            notes: vec![Self::TAG_TEST.into()],
            shown: Grid::new(
                &["Condition", "Type", "Stands out"],
                ["p", "p (adjusted)"],
                rows(p_figure),
            ),
            data: Some(Grid::new(
                &["condition", "type", "value"],
                ["p", "p_adjusted"],
                rows(|p| Figure::real(p, 6)),
            )),
        }
    }

    pub(super) const TAG_TEST: &str = "The difference from the baseline on each value’s photos is held against that on all the others, by a t test with the jackknife over workers. The smallest p is multiplied by the number of such tests, and adjusted across conditions and types by Holm’s method.";
}
