//! The results as charts.

use super::{ConditionResult, Results};
use crate::report::{Bar, Chart, Figure, Panel};
use crate::stats::interval::Interval;
use crate::stats::{Histogram, real};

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
}

impl Results {
    pub fn chart(&self, name: ChartName) -> Chart {
        const QUARTILES: &str = "Bars are medians, and lines span the middle half.";
        let (title, legend, panels) = match name {
            ChartName::TrueOccurrence if self.choices.paper => (
                "True occurrence, % of captions",
                "Lines are 95% intervals, ≈ marks an estimate, and ◆ is the paper’s figure.",
                self.rates(),
            ),
            ChartName::TrueOccurrence => (
                "True occurrence, % of captions",
                "Lines are 95% intervals, and ≈ marks an estimate.",
                self.rates(),
            ),
            ChartName::Length => (
                "Caption length, in words",
                QUARTILES,
                self.quartiles(|c| &c.counts.words, 1.0),
            ),
            ChartName::Time => (
                "Time for one batch, in minutes",
                QUARTILES,
                self.quartiles(|c| &c.counts.seconds, 60.0),
            ),
            ChartName::Keywords => (
                "Hits by keyword",
                "Captions in all conditions, for the commonest keywords.",
                self.keyword_panels(),
            ),
        };
        let everyone = if self.choices.everyone {
            " Every finisher is included."
        } else {
            ""
        };
        Chart {
            title: format!("{title} · {}", self.title),
            legend: format!("{legend}{everyone}"),
            panels,
        }
    }

    /// One bar for each condition.
    fn bars(&self, bar: impl Fn(&ConditionResult) -> Bar) -> Vec<Bar> {
        let named = |(series, c): (usize, &ConditionResult)| Bar {
            label: c.name().into(),
            series,
            ..bar(c)
        };
        self.conditions.iter().enumerate().map(named).collect()
    }

    fn rates(&self) -> Vec<Panel> {
        let panel = |(at, name): (usize, &String)| {
            let bar = |condition: &ConditionResult| {
                let rate = condition.types[at].true_rate;
                Bar {
                    value: rate.map(|rate| 100.0 * rate.share),
                    figure: rate.map(super::TrueRate::figure).unwrap_or_default(),
                    whisker: rate.map(|rate| rate.interval.times(100.0)),
                    mark: condition.paper(name).filter(|_| self.choices.paper),
                    ..Bar::default()
                }
            };
            Panel {
                title: name.clone(),
                bars: self.bars(bar),
            }
        };
        self.type_names.iter().enumerate().map(panel).collect()
    }

    fn quartiles(&self, of: fn(&ConditionResult) -> &Histogram, unit: f64) -> Vec<Panel> {
        let bar = |condition: &ConditionResult| {
            let [low, value, high] =
                [0.25, 0.5, 0.75].map(|share| Some(of(condition).quantile(share)? / unit));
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
        let bar = |(keyword, captions): (&str, Vec<usize>)| {
            let total = captions.iter().sum();
            Bar {
                label: keyword.into(),
                value: Some(real(total)),
                figure: Figure::of(total),
                ..Bar::default()
            }
        };
        let panel = |name: &String| Panel {
            title: name.clone(),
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
