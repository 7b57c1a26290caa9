//! The paper's Figure 3: error against training compute, with power laws fitted to it.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::{BenchmarkResults, Compute};
use crate::parse::{self, Invalid};
use crate::report::{Dot, Figure, Grid, Point, Scatter, Table, Trend};
use crate::review::reviewer::comparable;
use crate::stats::interval::Interval;
use crate::stats::power_law::{FEWEST_POINTS, PowerLaw};

/// The accuracy, in percent, for which the compute is worked out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target(pub f64);

impl Default for Target {
    fn default() -> Self {
        Self(90.0)
    }
}

impl FromStr for Target {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        match parse::real_number(typed.trim().trim_end_matches('%'))? {
            percent if (1.0..100.0).contains(&percent) => Ok(Self(percent)),
            _ => Err(Invalid::value(
                typed,
                "is not a percentage from 1 to below 100; a power law never comes to an error of zero",
            )),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One model's compute and accuracy.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelScore {
    pub label: String,
    pub compute: Compute,
    pub accuracy_pct: f64,
    pub group: Option<String>,
}

impl ModelScore {
    fn point(&self) -> Point {
        Point {
            x: self.compute.0,
            y: 100.0 - self.accuracy_pct,
        }
    }
}

/// A power law, and the points that it was fitted to.
#[derive(Clone, Debug)]
pub struct Fit {
    pub name: String,
    /// These are in the order of their compute.
    pub points: Vec<Point>,
    /// This is `None` if the points are too few.
    pub law: Option<PowerLaw>,
}

/// What a fit says of the compute that a target needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Needed {
    /// The exponent's whole interval is at zero or above.
    NotFalling,
    /// The exponent's interval reaches both sides of zero.
    NoClearFall,
    Compute {
        estimate: f64,
        interval: Interval,
        is_among_models: bool,
    },
}

impl Needed {
    pub fn compute(self) -> Option<f64> {
        self.estimate_and_ends()[0]
    }

    /// Returns the ends of the compute's 95% interval.
    pub fn ends(self) -> Option<[Option<f64>; 2]> {
        let [_, ends @ ..] = self.estimate_and_ends();
        matches!(self, Self::Compute { .. }).then_some(ends)
    }

    /// A compute is missing if no number is that large.
    fn estimate_and_ends(self) -> [Option<f64>; 3] {
        let Self::Compute {
            estimate, interval, ..
        } = self
        else {
            return [None; 3];
        };
        [estimate, interval.low, interval.high]
            .map(|compute| compute.is_finite().then_some(compute))
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::NotFalling => "not falling",
            Self::NoClearFall => "no clear fall",
            Self::Compute {
                is_among_models: true,
                ..
            } => "interpolation",
            Self::Compute { .. } => "extrapolation",
        }
    }

    fn figure(self) -> Figure {
        if !matches!(self, Self::Compute { .. }) {
            return Figure::of(self.label());
        }
        let [estimate, low, high] = self
            .estimate_and_ends()
            .map(|compute| compute.map_or("over 1e308".into(), |compute| format!("{compute:.1e}")));
        Figure::of(estimate).with(format!("{low} to {high}, {}", self.label()))
    }
}

impl Fit {
    fn new(name: &str, points: Vec<Point>) -> Self {
        Self {
            name: name.into(),
            law: PowerLaw::fit(&points),
            points,
        }
    }

    pub fn needed(&self, Target(accuracy): Target) -> Option<Needed> {
        let law = self.law?;
        let error = 100.0 - accuracy;
        let estimate = law.x_for(error);
        Some(match law.interval_for(error) {
            Some(interval) => Needed::Compute {
                estimate,
                interval,
                is_among_models: (self.points.first()?.x..=self.points.last()?.x)
                    .contains(&estimate),
            },
            None if law.interval.low < 0.0 => Needed::NoClearFall,
            None => Needed::NotFalling,
        })
    }

    fn trend(&self, series: Option<usize>, is_dashed: bool) -> Option<Trend> {
        let law = self.law?;
        Some(Trend {
            from: law.at(self.points.first()?.x),
            to: law.at(self.points.last()?.x),
            series,
            is_dashed,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Scaling {
    subject: String,
    /// These are in the order of their compute.
    models: Vec<ModelScore>,
    pub all: Fit,
    /// This is the fit to the models that beat every cheaper one.
    pub frontier: Fit,
    pub groups: Vec<Fit>,
    /// These name the models that have a compute and are in no fit, each with the reason.
    pub left_out: Vec<String>,
}

impl BenchmarkResults {
    pub fn scaling(&self) -> Scaling {
        let mut scores = Vec::new();
        let mut partial = Vec::new();
        for answers in &self.models {
            let model = &answers.model;
            match model.compute.zip(self.score(model)) {
                Some(_) if self.is_partial(answers) => {
                    partial.push(format!("{} (its run is partial)", model.label));
                }
                Some((compute, score)) => scores.push(ModelScore {
                    label: model.label.clone(),
                    compute,
                    accuracy_pct: 100.0 * score.accuracy.share,
                    group: model.group.clone(),
                }),
                None => {}
            }
        }
        let mut scaling = Scaling::new(self.benchmark.name.as_str(), scores);
        scaling.left_out.extend(partial);
        scaling
    }
}

impl Scaling {
    /// Fits the scores. The `subject` says in the titles what they are scores of.
    pub fn new(subject: &str, scores: Vec<ModelScore>) -> Self {
        let (mut models, faultless): (Vec<_>, Vec<_>) =
            scores.into_iter().partition(|score| score.point().y > 0.0);
        models.sort_by(|a, b| {
            a.compute
                .0
                .total_cmp(&b.compute.0)
                .then(b.accuracy_pct.total_cmp(&a.accuracy_pct))
        });
        let points = models.iter().map(ModelScore::point).collect_vec();

        let mut frontier: Vec<Point> = Vec::new();
        for &point in &points {
            if frontier.last().is_none_or(|best| point.y < best.y) {
                frontier.push(point);
            }
        }
        let names = models
            .iter()
            .filter_map(|model| model.group.as_deref())
            .unique_by(|name| comparable(name));
        let group_fit = |name: &str| {
            let members = models.iter().filter(|model| is_in_group(model, name));
            Fit::new(name, members.map(ModelScore::point).collect())
        };
        Self {
            subject: subject.into(),
            all: Fit::new("All models", points),
            frontier: Fit::new("Those that beat every cheaper one", frontier),
            groups: names.map(group_fit).collect(),
            left_out: faultless
                .iter()
                .map(|model| format!("{} (an error of zero has no logarithm)", model.label))
                .collect(),
            models,
        }
    }

    /// Says why there is no fit, if there is none.
    pub fn require_fit(&self) -> Result<(), Invalid> {
        if self.all.law.is_some() {
            return Ok(());
        }
        Err(Invalid(format!(
            "a fit needs {FEWEST_POINTS} models with a compute and a whole run, not all with the same compute; there are {}{}",
            self.models.len(),
            self.left_out_note()
                .map(|note| format!(". {note}"))
                .unwrap_or_default()
        )))
    }

    pub fn left_out_note(&self) -> Option<String> {
        (!self.left_out.is_empty()).then(|| format!("Left out: {}.", self.left_out.join(", ")))
    }

    pub fn table(&self, target: Target) -> Table {
        let fits = || [&self.all, &self.frontier].into_iter().chain(&self.groups);
        let shown = fits().map(|fit| {
            let exponent = |law: PowerLaw| {
                Figure::real(Some(law.exponent), 3).with(format!(
                    "{:.3} to {:.3}",
                    law.interval.low, law.interval.high
                ))
            };
            vec![
                Figure::of(&fit.name),
                Figure::of(fit.points.len()),
                fit.law.map_or_else(
                    || Figure::default().with("too few to fit".to_owned()),
                    exponent,
                ),
                Figure::real(fit.law.and_then(|law| law.r_squared), 2),
                fit.needed(target).map(Needed::figure).unwrap_or_default(),
            ]
        });
        let data = fits().map(|fit| {
            let needed = fit.needed(target);
            let [compute, low, high] = needed
                .map_or([None; 3], Needed::estimate_and_ends)
                .map(|compute| Figure::maybe(compute.map(|compute| format!("{compute:.6e}"))));
            vec![
                Figure::of(&fit.name),
                Figure::maybe(needed.map(Needed::label)),
                Figure::of(fit.points.len()),
                Figure::real(fit.law.map(|law| law.exponent), 6),
                Figure::real(fit.law.map(|law| law.interval.low), 6),
                Figure::real(fit.law.map(|law| law.interval.high), 6),
                Figure::real(fit.law.and_then(|law| law.r_squared), 6),
                Figure::of(target),
                compute,
                low,
                high,
            ]
        });
        let method = "Each fit is least squares of log error on log compute, with a 95% interval. Where that interval holds zero there is “no clear fall”, which does not show that there is none. A compute’s 95% interval assumes that the power law goes on. Models that beat every cheaper one fall by their selection alone, so read that row beside the first.";
        Table {
            title: format!("Power laws of error in compute · {}", self.subject),
            notes: [method.into()]
                .into_iter()
                .chain(self.left_out_note())
                .collect(),
            shown: Grid::new(
                &["Fitted to"],
                ["Models", "Exponent", "R²", &format!("GMACs for {target}%")],
                shown,
            ),
            data: Some(Grid::new(
                &["fit", "reading"],
                [
                    "points",
                    "exponent",
                    "ci95_low",
                    "ci95_high",
                    "r2",
                    "target_pct",
                    "compute_needed",
                    "compute_ci95_low",
                    "compute_ci95_high",
                ],
                data,
            )),
        }
    }

    /// Lists the numbers behind the chart. As CSV it is a scores file.
    pub fn points_table(&self) -> Table {
        let rows = |decimals| {
            self.models.iter().map(move |model| {
                vec![
                    Figure::of(&model.label),
                    Figure::maybe(model.group.as_ref()),
                    Figure::of(model.compute),
                    Figure::real(Some(model.accuracy_pct), decimals),
                ]
            })
        };
        Table {
            title: format!("Compute and accuracy · {}", self.subject),
            notes: self.left_out_note().into_iter().collect(),
            shown: Grid::new(
                &["Model", "Group"],
                ["Compute, GMACs", "Accuracy, %"],
                rows(1),
            ),
            data: Some(Grid::new(
                &["model", "group"],
                ["compute", "accuracy_pct"],
                rows(6),
            )),
        }
    }

    pub fn chart(&self) -> Scatter {
        let dot = |model: &ModelScore| Dot {
            label: model.label.clone(),
            point: model.point(),
            series: self
                .groups
                .iter()
                .position(|group| is_in_group(model, &group.name)),
            is_filled: self.frontier.points.contains(&model.point()),
        };
        let of_groups = self
            .groups
            .iter()
            .enumerate()
            .map(|(series, group)| group.trend(Some(series), false));
        let lines = [self.all.trend(None, false), self.frontier.trend(None, true)]
            .into_iter()
            .chain(of_groups);
        Scatter {
            title: format!("Error against training compute · {}", self.subject),
            legend: "The solid line fits all models. Filled ones beat every cheaper one, and a dashed line fits them.".into(),
            x_label: "Training compute, GMACs".into(),
            y_label: "Error, %".into(),
            series: self.groups.iter().map(|group| group.name.clone()).collect(),
            dots: self.models.iter().map(dot).collect(),
            lines: lines.flatten().collect(),
        }
    }
}

fn is_in_group(model: &ModelScore, group: &str) -> bool {
    model
        .group
        .as_deref()
        .is_some_and(|name| comparable(name) == comparable(group))
}
