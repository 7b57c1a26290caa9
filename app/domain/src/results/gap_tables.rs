//! The tables of differences in density, length, time and cost.

use itertools::chain;

use super::figures::{p_figure, signed_range};
use super::{Gap, Results};
use crate::report::{Figure, Grid, Table};

struct Row {
    condition: usize,
    /// A type, or a measure with its unit.
    what: String,
    gap: Gap,
    decimals: usize,
}

impl Gap {
    pub fn times(self, factor: f64) -> Self {
        Self {
            sides: self.sides.map(|side| factor * side),
            interval: self.interval.map(|interval| interval.times(factor)),
            ..self
        }
    }
}

impl Results {
    pub(super) fn density_table(&self) -> Table {
        let rows = self.comparisons.iter().filter_map(|one| {
            Some(Row {
                condition: one.condition,
                what: self.type_names[one.reasoning_type].to_string(),
                gap: one.density?,
                decimals: 2,
            })
        });
        let note = "Occurrences of keywords in true hits for each 100 words, with the 95% interval of the difference. Longer captions alone do not raise it. It is tested as true occurrence is, and adjusted across types and conditions. The interval ignores that the sides share photos, so it need not agree with p.";
        self.gap_table(
            "Density, for each 100 words",
            "Type",
            note,
            &rows.collect::<Vec<_>>(),
        )
    }

    pub(super) fn effort_table(&self) -> Table {
        let currency = self.terms.currency;
        let mut rows = Vec::new();
        for effort in &self.efforts {
            let row = |what: String, gap: Option<Gap>, decimals| {
                Some(Row {
                    condition: effort.condition,
                    what,
                    gap: gap?,
                    decimals,
                })
            };
            rows.extend(row("words in a caption".into(), effort.words, 1));
            rows.extend(row("seconds for a batch".into(), effort.seconds, 0));
            for one in self
                .comparisons
                .iter()
                .filter(|one| one.condition == effort.condition)
            {
                rows.extend(row(
                    format!(
                        "{currency} for a true {} caption",
                        self.type_names[one.reasoning_type]
                    ),
                    self.cost_in_units(one.cost),
                    2,
                ));
            }
        }
        let note = "Means, with the 95% interval of the difference. Each measure is adjusted by itself. A cost is the base pay and the bonus for time under the study’s present terms, without fees, and needs a true caption on each side.";
        self.gap_table("Length, time and cost", "Measure", note, &rows)
    }

    /// Turns a cost in cents into one in whole units of the study's currency.
    pub fn cost_in_units(&self, cost: Option<Gap>) -> Option<Gap> {
        let cents_in_unit = u32::try_from(self.terms.currency.units(1).0).ok()?;
        Some(cost?.times(f64::from(cents_in_unit).recip()))
    }

    fn gap_table(&self, title: &str, what: &str, note: &str, rows: &[Row]) -> Table {
        let names = |row: &Row| {
            [
                self.conditions[row.condition].figure(),
                Figure::of(&row.what),
            ]
        };
        let shown = rows.iter().map(|row @ &Row { gap, decimals, .. }| {
            let difference = Figure::of(format!("{:+.decimals$}", gap.difference())).with(
                gap.interval
                    .map(|interval| signed_range(interval, decimals)),
            );
            chain!(
                names(row),
                gap.sides.map(|side| Figure::real(Some(side), decimals)),
                [difference, p_figure(gap.p_adjusted)]
            )
            .collect()
        });
        let data = rows.iter().map(|row @ &Row { gap, .. }| {
            let figures = [
                Some(gap.sides[0]),
                Some(gap.sides[1]),
                Some(gap.difference()),
                gap.interval.map(|interval| interval.low),
                gap.interval.map(|interval| interval.high),
                gap.p_adjusted,
            ];
            chain!(names(row), figures.map(|figure| Figure::real(figure, 6))).collect()
        });
        let hits = self.hits_of_all_conditions();
        let estimated = (hits.decided() < hits.hits()).then_some(
            "Some hits are not judged true or false, so figures of true hits are estimates.",
        );
        Table {
            title: title.into(),
            notes: chain!([note], estimated).map(String::from).collect(),
            shown: Grid::new(
                &["Condition", what],
                [
                    "Condition’s",
                    self.baseline_label(),
                    "Difference",
                    "p (adjusted)",
                ],
                shown,
            ),
            data: Some(Grid::new(
                &["condition", &what.to_lowercase()],
                [
                    "value",
                    "baseline_value",
                    "difference",
                    "ci95_low",
                    "ci95_high",
                    "p_adjusted",
                ],
                data,
            )),
        }
    }

    pub fn baseline_label(&self) -> &str {
        self.baseline
            .map_or("Baseline", |baseline| self.conditions[baseline].label())
    }
}
