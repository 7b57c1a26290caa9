//! Lays a study's results out as charts.

use itertools::Itertools;

use super::keywords::KeywordCount;
use super::texts::Reading;
use super::{ConditionResult, Results, TrueRate, TypeResult};
use crate::report::{Bar, Chart, Figure, Panel};
use crate::stats::interval::Interval;
use crate::stats::{Histogram, real};
use crate::type_name::TypeName;

const MAX_KEYWORDS: usize = 10;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum ChartName {
    TrueOccurrence,
    Length,
    Time,
    Keywords,
    Omissions,
    OmissionsByModel,
}

impl ChartName {
    pub fn needs(self) -> Reading {
        if matches!(self, Self::Omissions | Self::OmissionsByModel) {
            Reading::OBJECTS
        } else {
            Reading::COUNTS
        }
    }
}

impl Results {
    pub fn chart(&self, name: ChartName) -> Chart {
        const QUARTILES: &str = "Bars are medians, and lines span the middle half.";
        match name {
            ChartName::TrueOccurrence => {
                let panels = self.rate_panels();
                let mut cells = self
                    .conditions
                    .iter()
                    .flat_map(|condition| &condition.types);
                let has_bounds = cells.clone().any(TypeResult::has_only_bounds);
                let has_estimates =
                    cells.any(|result| result.true_rate.is_some_and(|rate| rate.is_estimate));
                let legend = [
                    Some("Lines are 95% intervals."),
                    has_estimates.then_some("≈ marks an estimate."),
                    has_bounds.then_some("With no bar, only bounds are known."),
                    self.shows_paper_figures()
                        .then_some("A diamond is the paper’s figure."),
                ];
                let legend = legend.into_iter().flatten().join(" ");
                self.titled("True occurrence, % of captions", &legend, panels)
            }
            ChartName::Length => {
                let panels = self.quartile_panels(|condition| &condition.counts.words, 1.0);
                self.titled("Caption length, in words", QUARTILES, panels)
            }
            ChartName::Time => {
                let panels = self.quartile_panels(|condition| &condition.counts.seconds, 60.0);
                self.titled("Time for one batch, in minutes", QUARTILES, panels)
            }
            ChartName::Omissions | ChartName::OmissionsByModel => {
                let chart = self.omissions_chart(name == ChartName::OmissionsByModel);
                self.titled(&chart.title, &chart.legend, chart.panels)
            }
            ChartName::Keywords => {
                let legend = "Captions in all conditions, for the commonest keywords.";
                self.titled("Hits by keyword", legend, self.keyword_panels())
            }
        }
    }

    /// Makes a chart that names the study, and says so if every finisher is included.
    fn titled(&self, title: &str, legend: &str, panels: Vec<Panel>) -> Chart {
        let everyone = if self.choices.everyone {
            " Every finisher is included."
        } else {
            ""
        };
        let flagged = if self.choices.without_flagged {
            " Flagged workers are left out."
        } else {
            ""
        };
        Chart {
            title: format!("{title} · {}", self.title),
            legend: format!("{legend}{everyone}{flagged}"),
            panels,
        }
    }

    /// Makes one bar for each condition, with its name and its colour.
    fn bars(&self, bar: impl Fn(&ConditionResult) -> Bar) -> Vec<Bar> {
        let named = |condition: &ConditionResult| Bar {
            label: condition.label_in_chart(),
            series: condition.series,
            ..bar(condition)
        };
        self.conditions.iter().map(named).collect()
    }

    /// Makes one panel for each type, with each condition's true occurrence.
    fn rate_panels(&self) -> Vec<Panel> {
        let panel = |(type_index, name): (usize, &TypeName)| {
            let bar = |condition: &ConditionResult| {
                let result = &condition.types[type_index];
                let rate = result.true_rate;
                let bounds = result.bounds.filter(|_| result.has_only_bounds());
                let bounds = bounds.map(|bounds| {
                    let Interval { low, high } = bounds.times(100.0);
                    format!("{}–{}", low.floor(), high.ceil())
                });
                Bar {
                    value: rate.map(|rate| 100.0 * rate.share),
                    figure: rate.map_or_else(|| Figure::maybe(bounds), TrueRate::figure),
                    whisker: rate.map(|rate| rate.interval.times(100.0)),
                    mark: self.paper_figure(condition, type_index),
                    ..Bar::default()
                }
            };
            Panel {
                title: if self.exploratory.contains(name) {
                    format!("{name} (exploratory)")
                } else {
                    name.to_string()
                },
                bars: self.bars(bar),
            }
        };
        self.type_names.iter().enumerate().map(panel).collect()
    }

    /// Makes one panel with each condition's median and quartiles, divided by `unit`.
    fn quartile_panels(
        &self,
        histogram_of: fn(&ConditionResult) -> &Histogram,
        unit: f64,
    ) -> Vec<Panel> {
        let bar = |condition: &ConditionResult| {
            let [low, value, high] = [0.25, 0.5, 0.75]
                .map(|share| Some(histogram_of(condition).quantile(share)? / unit));
            let whisker = low.zip(high).map(|(low, high)| Interval { low, high });
            Bar {
                value,
                figure: Figure::real(value, 1),
                whisker,
                ..Bar::default()
            }
        };
        vec![Panel {
            title: String::new(),
            bars: self.bars(bar),
        }]
    }

    fn keyword_panels(&self) -> Vec<Panel> {
        let bar = |count: KeywordCount<'_>| {
            let total = count.total();
            Bar {
                label: count.keyword.into(),
                value: Some(real(total)),
                figure: Figure::of(total),
                ..Bar::default()
            }
        };
        let panel = |name: &TypeName| Panel {
            title: name.to_string(),
            bars: self
                .keyword_counts(name)
                .into_iter()
                .take(MAX_KEYWORDS)
                .map(bar)
                .collect(),
        };
        self.type_names.iter().map(panel).collect()
    }
}
