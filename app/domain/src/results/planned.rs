//! What the study's plan makes of its comparisons.

use itertools::Itertools;

use super::{Comparison, Results, Role};
use crate::stats::real;
use crate::study::plan::Primary;
use crate::words::{listed, plural};

const MOST_NAMED: usize = 3;

impl Results {
    fn has_planned_baseline(&self) -> bool {
        let planned = self.plan.baseline.as_ref().zip(self.baseline);
        planned.is_some_and(|(name, baseline)| self.conditions[baseline].counts.spec.has_name(name))
    }

    pub(super) fn role(&self, condition: usize, type_index: usize) -> Role {
        let type_name = &self.type_names[type_index];
        let spec = &self.conditions[condition].counts.spec;
        if self.exploratory.contains(type_name) {
            Role::Exploratory
        } else if self.has_planned_baseline()
            && self
                .plan
                .primary
                .iter()
                .any(|planned| planned.is(spec, type_name))
        {
            Role::Primary
        } else {
            Role::Other
        }
    }

    /// Lists the primary comparisons that have no test in these results.
    fn untested_primaries(&self) -> Vec<&Primary> {
        let is_tested = |planned: &Primary| {
            self.comparisons.iter().any(|one| {
                one.role == Role::Primary
                    && one.p.is_some()
                    && planned.is(
                        &self.conditions[one.condition].counts.spec,
                        &self.type_names[one.reasoning_type],
                    )
            })
        };
        self.plan
            .primary
            .iter()
            .filter(|planned| !is_tested(planned))
            .collect()
    }

    /// Says where these results cannot claim what the plan promises.
    pub(super) fn plan_caveats(&self) -> Vec<String> {
        if self.plan.primary.is_empty() {
            return Vec::new();
        }
        let timing = match &self.frozen_plan {
            None => Some("The plan is not frozen, since the study was never opened, so it may have been written after the captions.".into()),
            Some(frozen) => (frozen.captions_before > 0).then(|| format!("The study already had {} when its plan was frozen.", plural(frozen.captions_before, "caption"))),
        };
        let untested = self.untested_primaries();
        let coverage = if self.has_planned_baseline() {
            (!untested.is_empty()).then(|| {
                format!(
                    "Of the primary comparisons, {} could not be tested.",
                    listed(untested)
                )
            })
        } else {
            Some(format!(
                "The plan’s baseline is “{}”, so none of these comparisons is primary.",
                self.plan.baseline.as_deref().unwrap_or_default()
            ))
        };
        [timing, coverage].into_iter().flatten().collect()
    }

    pub(super) fn changes_since_plan(&self) -> Option<String> {
        let changes = self.frozen_plan.as_ref()?.changes.len();
        (changes > 0).then(|| {
            format!(
                "The design departs from the frozen plan by {}.",
                plural(changes, "change")
            )
        })
    }

    /// Returns the margin in points that the reader or the plan has stated.
    pub fn margin_of_loss(&self) -> Option<usize> {
        self.choices
            .within
            .filter(|&points| points > 0)
            .or(self.plan.margin)
    }

    /// Says for which of the other comparisons a loss beyond the margin is ruled out.
    pub(super) fn losses(&self) -> Option<String> {
        let margin = self.margin_of_loss()?;
        let others = self
            .comparisons
            .iter()
            .filter(|one| one.role == Role::Other)
            .collect_vec();
        let ruled_out = others
            .iter()
            .filter(|one| one.rules_out_loss(margin))
            .count();
        let all = (0..self.conditions.len())
            .filter(|&index| Some(index) != self.baseline && self.conditions[index].captions > 0);
        let all = all
            .cartesian_product(0..self.type_names.len())
            .filter(|&(index, of_type)| self.role(index, of_type) == Role::Other)
            .count();
        let kind = if self.plan.primary.is_empty() {
            "comparison"
        } else {
            "other comparison"
        };
        let open = others.iter().filter(|one| !one.rules_out_loss(margin));
        let open = listed(open.map(|one| {
            format!(
                "“{}” in {}",
                self.conditions[one.condition].label(),
                self.type_names[one.reasoning_type]
            )
        }));
        let is_short = (1..=MOST_NAMED).contains(&(all - ruled_out)) && others.len() == all;
        let except = if is_short {
            format!(", but not for {open}")
        } else {
            String::new()
        };
        (all > 0).then(|| {
            format!(
                "The intervals rule out a loss of {} or more in {ruled_out} of {}{except}.",
                plural(margin, "point"),
                plural(all, kind)
            )
        })
    }
}

impl Comparison {
    pub fn rules_out_loss(&self, points: usize) -> bool {
        self.interval
            .is_some_and(|interval| 100.0 * interval.low > -real(points))
    }

    pub fn rules_out_gain(&self, points: usize) -> bool {
        self.interval
            .is_some_and(|interval| 100.0 * interval.high < real(points))
    }
}
