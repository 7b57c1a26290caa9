//! The table of each condition against the baseline.

use itertools::{Itertools, chain};

use super::figures::{interval_ends, p_figure, precise_percent, signed_range};
use super::same_photos::PhotoTest;
use super::{Basis, Certainty, Comparison, Results, Role};
use crate::report::{Figure, Grid, Table};
use crate::stats::permutation::MANY_WORKERS;
use crate::words::plural;

impl Comparison {
    fn against_margin(&self, points: usize) -> &'static str {
        match (self.rules_out_loss(points), self.rules_out_gain(points)) {
            (true, true) => "within it",
            (true, false) => "no such loss",
            (false, _) => "a loss is possible",
        }
    }

    /// Writes the difference in points, with its sign.
    pub(super) fn points(&self) -> String {
        let mark = match self.certainty {
            Certainty::Counted => "",
            Certainty::Estimated => "≈ ",
            Certainty::AtLeast if self.difference > 0.0 => "≥ ",
            Certainty::AtLeast => "≤ ",
        };
        format!("{mark}{:+.1}", 100.0 * self.difference)
    }
}

impl Results {
    pub(super) fn comparison_table(&self) -> Table {
        let baseline = self.baseline.map(|index| &self.conditions[index]);
        let names = |comparison: &Comparison| {
            [
                self.conditions[comparison.condition].figure(),
                Figure::of(&self.type_names[comparison.reasoning_type]),
            ]
        };
        let has_roles = self
            .comparisons
            .iter()
            .any(|comparison| comparison.role != Role::Other);
        let margin = self.margin_of_loss();
        let shown = self.comparisons.iter().map(|comparison| {
            let unit = match comparison.basis {
                Basis::Workers => "workers".into(),
                Basis::SharedPhotos { photos, .. } => plural(photos, "shared photo"),
                Basis::NoSharedPhotos => "no shared photo is judged".into(),
            };
            chain!(
                names(comparison),
                has_roles.then(|| Figure::of(comparison.role)),
                [
                    Figure::of(unit),
                    Figure::of(comparison.points()).with(
                        comparison
                            .interval
                            .map(|interval| signed_range(interval.times(100.0), 1))
                    )
                ],
                [
                    comparison.p.map(|p| p.uncorrected),
                    comparison.p.map(|p| p.adjusted)
                ]
                .map(p_figure),
                margin.map(|margin| Figure::of(comparison.against_margin(margin)))
            )
            .collect()
        });
        let data = self.comparisons.iter().map(|comparison| {
            chain!(
                names(comparison),
                [precise_percent(Some(comparison.difference))],
                [
                    comparison.p.map(|p| p.uncorrected),
                    comparison.p.map(|p| p.holm)
                ]
                .map(|p| Figure::real(p, 6)),
                [
                    Figure::maybe(baseline.map(|baseline| &baseline.counts.spec.name)),
                    Figure::of(comparison.basis.unit()),
                    Figure::maybe(comparison.basis.shared_photos()),
                    Figure::real(comparison.p.map(|p| p.adjusted), 6),
                    Figure::of(comparison.certainty == Certainty::AtLeast),
                ],
                interval_ends(comparison.interval),
                [Figure::of(comparison.role)]
            )
            .collect()
        });
        Table {
            title: format!(
                "Against {}",
                baseline.map_or("a baseline", |baseline| baseline.label())
            ),
            notes: chain!(
                ["Differences in true occurrence, in points, with 95% intervals.".to_owned()],
                self.test_descriptions()
            )
            .collect(),
            shown: Grid::new(
                if has_roles {
                    &["Condition", "Type", "Role", "Unit"]
                } else {
                    &["Condition", "Type", "Unit"]
                },
                chain!(
                    ["Difference", "p", "p (adjusted)"].map(String::from),
                    margin.map(|margin| format!("Margin of {margin}"))
                ),
                shown,
            ),
            data: Some(Grid::new(
                &["condition", "type"],
                [
                    "difference_pct",
                    "p",
                    "p_holm",
                    "baseline",
                    "unit",
                    "shared_photos",
                    "p_adjusted",
                    "at_least",
                    "ci95_low",
                    "ci95_high",
                    "role",
                ],
                data,
            )),
        }
    }

    /// Describes each kind of comparison that was made.
    pub(super) fn test_descriptions(&self) -> Vec<String> {
        let (by_worker, by_photo): (Vec<&Comparison>, Vec<_>) = self
            .comparisons
            .iter()
            .partition(|comparison| comparison.basis == Basis::Workers);
        let extent = |family: &[&Comparison]| {
            let tested = family.iter().filter(|comparison| comparison.p.is_some());
            let conditions = tested.clone().map(|comparison| comparison.condition);
            format!(
                "{} in {}",
                plural(tested.count(), "test"),
                plural(conditions.dedup().count(), "condition")
            )
        };
        let uses = |wanted| {
            by_photo.iter().any(|comparison| matches!(comparison.basis, Basis::SharedPhotos { test, .. } if test == wanted))
        };
        let seed = self.choices.seed;
        let mut sentences = Vec::new();
        if !by_worker.is_empty() {
            sentences.push(format!("Workers are compared by two-sided permutation tests, within the batches that they share (seed {seed}): {}. A test needs two workers on each side.", extent(&by_worker)));
        }
        if !by_photo.is_empty() {
            sentences.push(format!("A condition with a single author, or from another study, is compared on the photos that both sides captioned, each with the same weight: {}, which are adjusted among themselves.", extent(&by_photo)));
        }
        if uses(PhotoTest::Permutation) {
            sentences.push(format!(
                "Between two single authors, captions are permuted within photos (seed {seed})."
            ));
        }
        if uses(PhotoTest::Mover) {
            sentences.push("Where a side has workers, each side has its own interval, and the two are combined by MOVER. The p is the smallest α for which the 1 − α interval of the difference excludes zero.".into());
        }
        if self
            .comparisons
            .iter()
            .any(|comparison| comparison.p.is_some())
        {
            sentences.push(format!("A p is adjusted across its condition’s types by Westfall and Young’s step-down, and multiplied by the number of conditions that are compared. With over {MANY_WORKERS} workers or captions on each side, p is from the normal approximation to the permutations. Wherever no permutations are tried, the step-down is Holm’s."));
        }
        if self
            .comparisons
            .iter()
            .any(|comparison| comparison.certainty == Certainty::AtLeast)
        {
            sentences.push("Where a side has only bounds, the difference is the smallest that they allow (≥ or ≤), and is tested as if it were so.".into());
        }
        if self
            .comparisons
            .iter()
            .any(|comparison| comparison.role == Role::Primary)
        {
            sentences.push("The primary comparisons are adjusted among themselves alone.".into());
        }
        if self
            .comparisons
            .iter()
            .any(|comparison| comparison.role == Role::Exploratory)
        {
            sentences.push("An exploratory type was chosen from these captions, which makes its p too small. Such types are adjusted among themselves.".into());
        }
        if !self.comparisons.is_empty() {
            sentences.push("The interval of a difference combines those of its sides by MOVER. It is not adjusted, and ignores that the sides share photos, so it need not agree with p.".into());
        }
        if self.tests_single_author() {
            sentences.push(Self::SINGLE_AUTHOR_LIMIT.into());
        }
        sentences
    }

    pub(super) const SINGLE_AUTHOR_LIMIT: &str = "A comparison with a single author, such as a model, speaks only of that author on these photos.";

    pub(super) fn tests_single_author(&self) -> bool {
        let tested = self
            .comparisons
            .iter()
            .filter(|comparison| comparison.p.is_some());
        tested
            .flat_map(|comparison| chain!([comparison.condition], self.baseline))
            .any(|index| self.conditions[index].counts.has_single_author())
    }
}
