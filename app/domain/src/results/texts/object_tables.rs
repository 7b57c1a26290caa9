//! A study's omissions as sentences, tables and charts.

use itertools::{Itertools, chain};

use super::{Compared, ObjectResults};
use crate::objects::{self, COUNTING_RULE, Naming, Omissions, PRESENCE_RULE};
use crate::report::{Chart, Figure, Grid, Table};
use crate::results::figures::{interval_ends, p_figure, precise_percent, signed_range};
use crate::results::{ConditionResult, Effort, Results, percent};
use crate::stats::permutation::SIGNIFICANCE;
use crate::stats::real;
use crate::words::{listed, plural};

impl Results {
    /// Gives each condition that has captions of the source's photos.
    fn covered<'a>(
        &'a self,
        source: &'a ObjectResults,
    ) -> impl Iterator<Item = (&'a ConditionResult, &'a Omissions)> {
        self.conditions
            .iter()
            .zip(&source.conditions)
            .filter(|(_, omissions)| omissions.captions > 0)
    }

    pub fn omissions_finding(&self, source: &ObjectResults) -> String {
        let shares = self.covered(source).filter_map(|(condition, omissions)| {
            Some(format!(
                "{}% in “{}”",
                percent(omissions.all.share()?),
                condition.label()
            ))
        });
        let shares = listed(shares);
        let which = if source.is_by_model() {
            format!("that were {}", source.source())
        } else {
            "in their photos".into()
        };
        if shares.is_empty() {
            return format!("No object is known among those {which}.");
        }
        let of_all = source
            .by_size
            .iter()
            .filter(|one| one.objects == "all" && one.p_adjusted.is_some())
            .collect_vec();
        let clear = of_all
            .iter()
            .filter(|one| one.p_adjusted < Some(SIGNIFICANCE));
        let clear = listed(clear.map(|one| {
            format!(
                "“{}” ({:+.1} points)",
                self.conditions[one.condition].label(),
                100.0 * one.difference
            )
        }));
        let baseline = self.baseline_label();
        let comparison = match (of_all.is_empty(), clear.is_empty()) {
            (true, _) => String::new(),
            (false, true) => format!(" No difference from “{baseline}” in that is clear."),
            (false, false) => format!(" The difference from “{baseline}” is clear for {clear}."),
        };
        let has_same_photos = self
            .covered(source)
            .map(|(_, omissions)| omissions.all.photos())
            .all_equal();
        let caution = if has_same_photos {
            ""
        } else {
            " The conditions do not all have the same photos, so go by the differences and not by these shares."
        };
        format!("Of the objects {which}, captions name {shares}.{comparison}{caution}")
    }

    /// Longer captions name more, so this gives the objects in 100 words wherever the lengths differ clearly.
    pub fn omissions_and_length(&self, source: &ObjectResults) -> Option<String> {
        let per_100_words = |index: usize| {
            let words = source.words.get(index).filter(|&&words| words > 0)?;
            Some(100.0 * real(source.conditions[index].all.named()) / real(*words))
        };
        let baselines = per_100_words(self.baseline?)?;
        let sentence = |effort: &Effort| {
            let [own, other] = effort.words.filter(|words| words.is_significant())?.sides;
            Some(format!(
                "“{}” has {} captions ({own:.1} words against {other:.1}), which name {:.1} objects for each 100 words, against {baselines:.1}.",
                self.conditions[effort.condition].label(),
                if own > other { "longer" } else { "shorter" },
                per_100_words(effort.condition)?
            ))
        };
        self.efforts
            .iter()
            .filter_map(sentence)
            .reduce(|all, next| format!("{all} {next}"))
    }

    pub(in crate::results) fn omissions_chart(&self, by_model: bool) -> Chart {
        let source = self
            .objects
            .iter()
            .find(|source| source.is_by_model() == by_model);
        let panels = source.into_iter().flat_map(|source| self.covered(source));
        let mut chart = objects::chart(
            &panels
                .map(|(condition, omissions)| {
                    (condition.label_in_chart(), condition.series, omissions)
                })
                .collect_vec(),
        );
        if let Some(source) = source.filter(|_| by_model) {
            chart.legend = format!("The objects were {}. {}", source.source(), chart.legend);
        }
        chart
    }

    /// Names a row's objects, and says so if they are a model's.
    fn objects_cell(source: &ObjectResults, name: &str) -> Figure {
        Figure::of(if source.is_by_model() {
            format!("{name}, {}", source.source())
        } else {
            name.into()
        })
    }

    fn naming_table(&self, title: &str, groups: fn(&Omissions) -> Vec<(String, &Naming)>) -> Table {
        let (mut shown, mut data) = (Vec::new(), Vec::new());
        for source in &self.objects {
            for (condition, omissions) in self.covered(source) {
                for (name, naming) in groups(omissions)
                    .into_iter()
                    .filter(|(_, naming)| naming.present() > 0)
                {
                    let counts =
                        [naming.photos(), naming.present(), naming.named()].map(Figure::of);
                    let start = chain!(
                        [condition.figure(), Self::objects_cell(source, &name)],
                        counts
                    );
                    shown.push(chain!(start.clone(), [naming.figure()]).collect());
                    data.push(
                        chain!(
                            start,
                            [precise_percent(naming.share())],
                            interval_ends(naming.interval())
                        )
                        .collect(),
                    );
                }
            }
        }
        let covered: usize = self
            .objects
            .iter()
            .flat_map(|source| &source.conditions)
            .map(|omissions| omissions.captions)
            .sum();
        let lacking = self
            .own_conditions()
            .map(|condition| condition.captions)
            .sum::<usize>()
            .saturating_sub(covered);
        let left_out = (lacking > 0).then(|| {
            format!(
                "Left out: {} of photos whose objects are not known.",
                plural(lacking, "caption")
            )
        });
        Table {
            title: title.into(),
            notes: chain!(
                [format!(
                    "{PRESENCE_RULE} The 95% intervals allow for photos, and for workers where there are any."
                )],
                left_out
            )
            .collect(),
            shown: Grid::new(
                &["Condition", "Objects"],
                ["Photos", "Present", "Named", "Named, %"],
                shown,
            ),
            data: Some(Grid::new(
                &["condition", "objects"],
                [
                    "photos",
                    "present",
                    "named",
                    "named_pct",
                    "ci95_low",
                    "ci95_high",
                ],
                data,
            )),
        }
    }

    pub(in crate::results) fn omissions_by_size(&self) -> Table {
        self.naming_table("Objects that are named, by size", |omissions| {
            chain!(
                [("all".into(), &omissions.all)],
                omissions
                    .sizes
                    .iter()
                    .map(|(size, naming)| (size.to_string(), naming))
            )
            .collect()
        })
    }

    pub(in crate::results) fn omissions_by_category(&self) -> Table {
        self.naming_table("Objects that are named, by category", |omissions| {
            omissions
                .categories
                .iter()
                .map(|(name, naming)| (name.clone(), naming))
                .collect()
        })
    }

    pub(in crate::results) fn omissions_compared(&self) -> Table {
        let (mut shown, mut data) = (Vec::new(), Vec::new());
        for source in &self.objects {
            let sizes = source.by_size.iter().map(|one| (one, "size"));
            let categories = source.by_category.iter().map(|one| (one, "category"));
            for (
                Compared {
                    condition,
                    objects,
                    difference,
                    interval,
                    p_adjusted,
                },
                kind,
            ) in sizes.chain(categories)
            {
                let names = [
                    self.conditions[*condition].figure(),
                    Self::objects_cell(source, objects),
                ];
                data.push(
                    chain!(
                        names.clone(),
                        [Figure::of(kind), precise_percent(Some(*difference))],
                        interval_ends(*interval),
                        [Figure::real(*p_adjusted, 6)]
                    )
                    .collect(),
                );
                if kind == "size" || p_adjusted.is_some_and(|p| p < SIGNIFICANCE) {
                    let points = Figure::of(format!("{:+.1}", 100.0 * difference))
                        .with(interval.map(|interval| signed_range(interval.times(100.0), 1)));
                    shown.push(chain!(names, [points, p_figure(*p_adjusted)]).collect());
                }
            }
        }
        Table {
            title: format!("Objects that are named, against {}", self.baseline_label()),
            notes: chain!([format!(
                "In points. Of the categories, only those that differ clearly are here, and the CSV has all. {}",
                ObjectResults::TEST
            )], self.objects.iter().filter_map(|source| self.omissions_and_length(source))).collect(),
            shown: Grid::new(
                &["Condition", "Objects"],
                ["Difference", "p (adjusted)"],
                shown,
            ),
            data: Some(Grid::new(
                &["condition", "objects", "kind"],
                ["difference_pct", "ci95_low", "ci95_high", "p_adjusted"],
                data,
            )),
        }
    }

    pub(in crate::results) fn counting_table(&self) -> Table {
        let annotated = self.objects.iter().filter(|source| !source.is_by_model());
        let mut shown = Grid {
            text_columns: 2,
            ..Grid::default()
        };
        for (condition, omissions) in annotated.flat_map(|source| self.covered(source)) {
            let own = omissions.counting_table().shown;
            shown.headings = chain!(["Condition".into()], own.headings).collect();
            shown.rows.extend(
                own.rows
                    .into_iter()
                    .map(|row| chain!([condition.figure()], row).collect()),
            );
        }
        Table {
            title: "Objects that are counted".into(),
            notes: vec![COUNTING_RULE.into()],
            shown,
            data: None,
        }
    }
}
