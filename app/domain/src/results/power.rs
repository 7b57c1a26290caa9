//! How many workers a study needs to find a difference, and what they cost.

use itertools::Itertools;

use super::{ConditionResult, HitCounts, Results, percent};
use crate::money::{Currency, Money};
use crate::parse::{self, Invalid};
use crate::report::{Figure, Grid, Table};
use crate::stats::permutation::power::{
    ASSUMED_CORRELATION, Curve, MOST_WORKERS, POWER, Point, STUDIES, Truth,
};
use crate::stats::real;
use crate::study::StudySpec;
use crate::study::checklist::Checklist;
use crate::type_name::TypeName;
use crate::words::{grouped, plural};

/// A pilot's estimate is kept below this, since at 1 a worker's captions would all be the same.
const HIGHEST_CORRELATION: f64 = 0.9;

/// What the simulated studies are like, and where that comes from.
#[derive(Clone, Debug)]
pub struct Assumptions {
    pub points: usize,
    pub truth: Truth,
    /// Absent without a pilot, since the type then makes no difference.
    pub type_name: Option<TypeName>,
    source: String,
}

impl Assumptions {
    pub fn without_pilot(points: usize) -> Self {
        let source = "Without a pilot the rates are taken to lie around 50%, where a difference is hardest to find.".into();
        Self {
            points,
            truth: Truth::around_one_half(real(points) / 100.0),
            type_name: None,
            source,
        }
    }

    /// Takes the `wanted` type, or else the one of the study's in which the difference is hardest to find.
    pub fn from_pilot(
        points: usize,
        spec: &StudySpec,
        pilot: &Results,
        wanted: Option<&str>,
    ) -> Result<Self, Invalid> {
        let primary = &spec.settings.plan.primary;
        let is_candidate = |name: &TypeName| match wanted {
            Some(wanted) => *name == *wanted.trim().to_lowercase(),
            None if primary.is_empty() => spec.lexicon.get(name).is_some(),
            None => primary.iter().any(|planned| planned.type_name == *name),
        };
        let names = pilot.type_names.iter().map(TypeName::as_str);
        let candidates = pilot
            .type_names
            .iter()
            .positions(is_candidate)
            .collect_vec();
        if candidates.is_empty() {
            return Err(
                match wanted.or(primary.first().map(|planned| planned.type_name.as_str())) {
                    Some(name) => parse::unknown(name, "is not a type of the pilot", names),
                    None => Invalid("the pilot has none of this study’s types".into()),
                },
            );
        }
        let own_baseline = spec
            .settings
            .plan
            .baseline
            .as_ref()
            .or(spec.conditions.first().map(|first| &first.name));
        let with_captions = || {
            pilot
                .conditions
                .iter()
                .filter(|condition| condition.captions > 0)
        };
        let baseline = with_captions().find(|condition| {
            own_baseline.is_some_and(|name| condition.counts.spec.has_name(name))
        });
        let baseline = baseline
            .or_else(|| with_captions().next())
            .ok_or_else(|| Invalid("the pilot has no captions yet".into()))?;
        let captions = real(spec.settings.items_per_worker);
        let variance = |Truth { rates, correlation }: Truth| {
            rates.iter().map(|rate| rate * (1.0 - rate)).sum::<f64>()
                * (1.0 + (captions - 1.0) * correlation)
        };
        let all = candidates
            .into_iter()
            .map(|of_type| Self::of_type(points, pilot, baseline, of_type));
        Ok(all
            .max_by(|a, b| variance(a.truth).total_cmp(&variance(b.truth)))
            .expect("there is a candidate"))
    }

    fn of_type(points: usize, pilot: &Results, baseline: &ConditionResult, of_type: usize) -> Self {
        let result = &baseline.types[of_type];
        let rate = result
            .true_rate
            .map(|rate| rate.share)
            .or(result.occurrence)
            .unwrap_or_default();
        let difference = real(points) / 100.0;
        // A rate that is too high to rise so far must fall, or else start lower.
        let rates = match rate {
            _ if rate + difference <= 1.0 => [rate, rate + difference],
            _ if rate >= difference => [rate, rate - difference],
            _ => [1.0 - difference, 1.0],
        };
        let correlation = correlation(pilot, of_type);
        let type_name = pilot.type_names[of_type].clone();
        let kind = if result.true_rate.is_some() {
            "true occurrence"
        } else {
            "occurrence, true or not,"
        };
        let likeness = if correlation.is_some() {
            "The correlation is its workers’."
        } else {
            "It has too few workers or hits to show a correlation, so that is assumed."
        };
        let caution = if rate > 0.0 {
            ""
        } else {
            " A rate of 0% is the easiest to differ from, so this power may be too high."
        };
        let source = format!(
            "The pilot’s {kind} of {type_name} is {}% in “{}”, of {}. {likeness}{caution}",
            percent(rate),
            baseline.label(),
            plural(baseline.captions, "caption")
        );
        Self {
            points,
            truth: Truth {
                rates,
                correlation: correlation.unwrap_or(ASSUMED_CORRELATION),
            },
            type_name: Some(type_name),
            source,
        }
    }
}

/// Estimates how alike one worker's captions are, by an analysis of variance within the conditions.
fn correlation(pilot: &Results, of_type: usize) -> Option<f64> {
    let (mut between, mut within, mut sizes, mut workers, mut captions) = (0.0, 0.0, 0.0, 0, 0);
    for condition in pilot
        .conditions
        .iter()
        .filter(|condition| condition.counts.workers.len() > 1)
    {
        let all = condition.types[of_type].counts;
        let count = |counts: HitCounts| {
            real(if all.decided() == all.hits() {
                counts.true_hits
            } else {
                counts.hits()
            })
        };
        let mean = count(all) / real(condition.captions);
        for worker in &condition.counts.workers {
            let (size, rate) = (
                real(worker.captions),
                count(worker.types[of_type]) / real(worker.captions),
            );
            between += size * (rate - mean).powi(2);
            within += size * rate * (1.0 - rate);
            sizes += size - size * size / real(condition.captions);
        }
        workers += condition.counts.workers.len() - 1;
        captions += condition.captions - condition.counts.workers.len();
    }
    let (between, within, size) = (
        between / real(workers),
        within / real(captions),
        sizes / real(workers),
    );
    let estimate = (between - within) / (between + (size - 1.0) * within);
    estimate
        .is_finite()
        .then(|| estimate.clamp(0.0, HIGHEST_CORRELATION))
}

/// One size of the study.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// In all conditions together.
    pub workers: usize,
    pub workers_per_condition: usize,
    /// With likely bonuses and any fee. Absent if the study pays nothing.
    pub cost: Option<Money>,
    pub power: f64,
}

#[derive(Clone, Debug)]
pub struct Power {
    pub assumptions: Assumptions,
    pub own: Size,
    /// The study is larger than the curve goes, and `own` has the power of the curve's end.
    pub is_own_a_bound: bool,
    pub needed: Option<Size>,
    pub curve: Vec<Size>,
    pub currency: Currency,
    /// The settings that give the size that is needed, in words.
    settings_needed: Option<String>,
    is_planned: bool,
}

impl Power {
    /// Simulates the study, which may take a second.
    pub fn new(
        spec: &StudySpec,
        list: &Checklist,
        assumptions: Assumptions,
    ) -> Result<Self, Invalid> {
        let settings = &spec.settings;
        let design = list.design;
        settings.require_captions()?;
        if list.items == 0 || list.conditions < 2 || spec.lexicon.types.is_empty() {
            return Err(Invalid("to have power, a study needs photos, keywords, and two conditions that workers get".into()));
        }
        if !spec.plans_only_for_workers() {
            return Err(Invalid("the plan names a condition that no worker gets, and power is simulated only between workers".into()));
        }
        let size = |Point { design, power }: Point| {
            let workers = design.workers_per_condition() * list.conditions;
            let cost = settings
                .pays()
                .then(|| list.likely_total.times(workers).shared_by(list.workers));
            Size {
                workers,
                workers_per_condition: design.workers_per_condition(),
                cost,
                power,
            }
        };
        let Curve {
            own,
            needed,
            points,
        } = design.curve(assumptions.truth);
        let settings_needed = needed
            .filter(|needed| needed.design != design && !settings.lets_workers_return())
            .map(|Point { design: needed, .. }| {
                if needed.groups < design.groups {
                    format!(
                        "Use the first {} photos (first_images)",
                        needed.groups * settings.items_per_worker
                    )
                } else {
                    format!(
                        "Collect {} captions for each photo (captions_per_image)",
                        needed.workers_per_group
                    )
                }
            });
        Ok(Self {
            assumptions,
            own: size(Point { design, ..own }),
            is_own_a_bound: own.design != design,
            needed: needed.map(size),
            curve: points.into_iter().map(size).collect(),
            currency: settings.terms.currency,
            settings_needed,
            is_planned: !settings.plan.is_empty(),
        })
    }

    pub fn answer(&self) -> String {
        let cost = |size: Size| {
            size.cost
                .map(|cost| format!(", for about {}", self.currency.format(cost)))
                .unwrap_or_default()
        };
        let at_least = if self.is_own_a_bound { "at least " } else { "" };
        let now = format!(
            "With its {}{}, the study has a chance of {at_least}{:.0}% to find a difference of {}.",
            plural(self.own.workers, "worker"),
            cost(self.own),
            100.0 * self.own.power,
            plural(self.assumptions.points, "point")
        );
        let wanted = 100.0 * POWER;
        let settings = self
            .settings_needed
            .as_ref()
            .map(|settings| format!(" {settings} for that."))
            .unwrap_or_default();
        match self.needed {
            Some(needed) => format!(
                "{now} For {wanted:.0}% it takes {}, {} in each condition{}.{settings}",
                plural(needed.workers, "worker"),
                grouped(needed.workers_per_condition),
                cost(needed)
            ),
            None => format!(
                "{now} Even {} workers in each condition would not reach {wanted:.0}%.",
                grouped(MOST_WORKERS)
            ),
        }
    }

    /// Gives the study's own power with its assumptions, for a preregistration.
    pub fn for_plan(&self) -> String {
        let Assumptions {
            points,
            truth,
            source,
            ..
        } = &self.assumptions;
        format!(
            "By {} simulated studies, its power to find a primary difference of {} is {}{:.0}%, at a correlation of {:.2} between one worker’s captions. {source}",
            grouped(STUDIES),
            plural(*points, "point"),
            if self.is_own_a_bound { "at least " } else { "" },
            100.0 * self.own.power,
            truth.correlation
        )
    }

    pub fn table(&self) -> Table {
        let row = |size: &Size| {
            let cost = Figure::maybe(size.cost.map(|cost| self.currency.format(cost)));
            vec![
                Figure::of(size.workers),
                Figure::of(size.workers_per_condition),
                cost,
                Figure::real(Some(100.0 * size.power), 0),
            ]
        };
        let Truth {
            rates: [baseline, condition],
            correlation,
        } = self.assumptions.truth;
        let family = if self.is_planned {
            "the primary comparisons"
        } else {
            "all types and conditions"
        };
        let method = format!(
            "Each row simulates {} studies with the results’ own test, adjusted for {family}, with every hit judged. The rate goes from {} to {}%, and one worker’s captions have a correlation of {correlation:.2}.",
            grouped(STUDIES),
            percent(baseline),
            percent(condition)
        );
        Table {
            title: format!("Power for {}", plural(self.assumptions.points, "point")),
            notes: vec![method, self.assumptions.source.clone()],
            shown: Grid::new(
                &[],
                ["Workers", "In each condition", "Likely cost", "Power, %"],
                self.curve.iter().map(row),
            ),
            data: None,
        }
    }
}
