//! The comparisons that a study commits to before it opens.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::fields::{Key, Kind, Mistake, Reader};
use super::settings::MAX_MARKDOWN_CHARS;
use super::{ConditionSpec, StudySpec};
use crate::Timestamp;
use crate::images::Digest;
use crate::parse::{self, Invalid, Slug};
use crate::type_name::TypeName;

pub const MAX_MARGIN: usize = 50;
const MAX_PRIMARY: usize = 100;

/// A study without one has the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub primary: Vec<Primary>,
    /// A stored plan always has one.
    pub baseline: Option<String>,
    /// A loss of fewer points than this counts as none.
    pub margin: Option<usize>,
    pub hypothesis: Option<String>,
    /// The preregistration gives the power for this many points, with the rates of any pilot.
    pub difference: Option<usize>,
    pub pilot: Option<String>,
}

/// One condition against the baseline, in one type.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Primary {
    pub condition: String,
    pub type_name: TypeName,
}

impl Primary {
    pub fn is(&self, condition: &ConditionSpec, type_name: &TypeName) -> bool {
        condition.has_name(&self.condition) && self.type_name == *type_name
    }

    fn read_list(lines: &str) -> Result<Vec<Self>, Invalid> {
        let read = |line: &str| {
            let (condition, type_name) = line.split_once(':').ok_or_else(|| {
                Invalid::value(line, "is not a condition and a type, such as ours:counting")
            })?;
            Ok(Self {
                condition: parse::line(condition, 200)?,
                type_name: parse::line(&type_name.to_lowercase(), 200)?.into(),
            })
        };
        let all: Result<Vec<_>, Invalid> = lines
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(read)
            .collect();
        let all = all?
            .into_iter()
            .unique_by(|one| one.to_string().to_lowercase())
            .collect_vec();
        if all.len() > MAX_PRIMARY {
            return Err(Invalid(format!(
                "a plan has at most {MAX_PRIMARY} primary comparisons"
            )));
        }
        Ok(all)
    }
}

impl fmt::Display for Primary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.condition, self.type_name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum PlanKey {
    Primary,
    Baseline,
    Margin,
    Hypothesis,
    Difference,
    Pilot,
}

impl Key for PlanKey {
    fn kind(self) -> Kind {
        match self {
            Self::Primary => Kind::Lines,
            Self::Baseline | Self::Pilot => Kind::Line,
            Self::Margin | Self::Difference => Kind::Number,
            Self::Hypothesis => Kind::Markdown,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Primary => "Primary comparisons",
            Self::Baseline => "Baseline",
            Self::Margin => "Margin, in points",
            Self::Hypothesis => "Hypothesis",
            Self::Difference => "Expected difference, in points",
            Self::Pilot => "Pilot",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Difference => {
                "The preregistration then gives the power to find it. It may be left out."
            }
            Self::Pilot => "The study whose rates that power rests on. It may be left out.",
            Self::Primary => "Each is a condition and a type, such as ours:counting.",
            Self::Baseline => {
                "The condition that they are compared with. Without one, it is the first."
            }
            Self::Margin => "To show that no other type loses this much. It may be left out.",
            Self::Hypothesis => "What you expect, and why, in Markdown. It may be left out.",
        }
    }

    fn default_text(self) -> Option<&'static str> {
        None
    }
}

impl Plan {
    pub fn read(typed: &[(PlanKey, String)]) -> Result<Self, Vec<Mistake<PlanKey>>> {
        let mut reader = Reader::new(typed);
        let primary = reader.required(PlanKey::Primary, Primary::read_list);
        let baseline = reader.optional(PlanKey::Baseline, |text| parse::line(text, 200));
        let margin = reader.optional(PlanKey::Margin, |text| {
            parse::whole_number(text, 1..=MAX_MARGIN)
        });
        let hypothesis = reader.optional(PlanKey::Hypothesis, |text| {
            parse::text(text, MAX_MARKDOWN_CHARS)
        });
        let difference = reader.optional(PlanKey::Difference, |text| {
            parse::whole_number(text, 1..=100)
        });
        let pilot = reader.optional(PlanKey::Pilot, |text| Ok(text.parse::<Slug>()?.to_string()));
        reader.finish(|| {
            Some(Self {
                primary: primary?,
                baseline,
                margin,
                hypothesis,
                difference,
                pilot,
            })
        })
    }

    /// Writes one value as [`Self::read`] takes it back. Returns `None` if it is not set.
    pub fn text(&self, key: PlanKey) -> Option<String> {
        match key {
            PlanKey::Primary => (!self.is_empty()).then(|| self.primary.iter().join("\n")),
            PlanKey::Baseline => self.baseline.clone(),
            PlanKey::Margin => self.margin.map(|points| points.to_string()),
            PlanKey::Difference => self.difference.map(|points| points.to_string()),
            PlanKey::Pilot => self.pilot.clone(),
            PlanKey::Hypothesis => self.hypothesis.clone(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.primary.is_empty()
    }

    /// Returns the most primary types that one condition has, and the number of conditions that have any.
    pub fn family(&self) -> Option<(usize, usize)> {
        let by_condition = self
            .primary
            .iter()
            .counts_by(|planned| planned.condition.to_lowercase());
        Some((*by_condition.values().max()?, by_condition.len()))
    }

    /// Tells whether a file or a form that states this plan leaves the `frozen` one as it is.
    pub fn restates(&self, frozen: &Self) -> bool {
        let names = |plan: &Self| {
            plan.primary
                .iter()
                .map(|planned| planned.to_string().to_lowercase())
                .sorted()
                .collect_vec()
        };
        let baseline = |plan: &Self| plan.baseline.as_ref().map(|name| name.to_lowercase());
        names(self) == names(frozen)
            && (self.baseline.is_none() || baseline(self) == baseline(frozen))
            && (self.margin, &self.hypothesis) == (frozen.margin, &frozen.hypothesis)
            && (self.difference, &self.pilot) == (frozen.difference, &frozen.pilot)
    }
}

impl StudySpec {
    /// Tells whether workers get every condition that its plan names. Otherwise its design does not give its power.
    pub fn plans_only_for_workers(&self) -> bool {
        let plan = &self.settings.plan;
        let mut named = plan
            .primary
            .iter()
            .map(|planned| &planned.condition)
            .chain(&plan.baseline);
        named.all(|name| {
            self.conditions
                .iter()
                .any(|condition| condition.has_name(name) && condition.has_workers)
        })
    }

    /// Returns its plan with a baseline, or says what the plan names that cannot be compared.
    pub fn checked_plan(&self) -> Result<Plan, Invalid> {
        let mut plan = self.settings.plan.clone();
        if plan.is_empty() {
            return Ok(plan);
        }
        let in_plan = |problem: Invalid| Invalid(format!("the plan: {problem}"));
        if !self.settings.task.makes_captions() {
            return Err(in_plan(Invalid(
                "only a study of captions can have one".into(),
            )));
        }
        let condition = |name: &str| {
            let names = self
                .conditions
                .iter()
                .map(|condition| condition.name.as_str());
            let found = self
                .conditions
                .iter()
                .find(|condition| condition.has_name(name));
            found.ok_or_else(|| {
                in_plan(parse::unknown(
                    name,
                    "is not a condition of this study",
                    names,
                ))
            })
        };
        let first = self.conditions.first().map_or("", |first| &first.name);
        let baseline = condition(plan.baseline.as_deref().unwrap_or(first))?;
        plan.baseline = Some(baseline.name.clone());
        for planned in &mut plan.primary {
            planned
                .condition
                .clone_from(&condition(&planned.condition)?.name);
            let names = self.lexicon.types.iter().map(|known| known.name.as_str());
            let problem = match self.lexicon.get(&planned.type_name) {
                None => parse::unknown(&planned.type_name, "is not a type of this study", names),
                Some(known) if known.is_exploratory => Invalid::value(
                    &known.name,
                    "was found in this study’s captions, so only a fresh study can plan to test it",
                ),
                Some(_) if planned.condition == baseline.name => Invalid::value(
                    &planned.condition,
                    "is the baseline, and cannot be compared with itself",
                ),
                Some(_) => continue,
            };
            return Err(in_plan(problem));
        }
        Ok(plan)
    }
}

/// What a study with a plan was when it opened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrozenPlan {
    /// The preregistration, as Markdown.
    pub text: String,
    /// The SHA-256 of that text.
    pub digest: Digest,
    pub frozen_at: Timestamp,
    /// The study file, without what a report leaves out.
    pub study_file: String,
    /// Those that workers were to get, and how many captions each.
    pub conditions: Vec<String>,
    pub captions_planned: usize,
    /// How many studies' participants were to be turned away.
    pub excluded_studies: usize,
    /// Imported captions and models' may be there before a study opens.
    pub captions_before: usize,
    /// How the design now differs. It is worked out on reading, but a loaded study keeps its report's.
    #[serde(default)]
    pub changes: Vec<String>,
}

impl FrozenPlan {
    pub fn stamp(&self) -> String {
        format!(
            "frozen on {}, when the study opened",
            self.frozen_at.format("%-d %B %Y at %H:%M:%S UTC")
        )
    }

    /// Returns the text, and below it one line with its time and digest.
    pub fn document(&self) -> String {
        format!(
            "{}This plan was {}. The SHA-256 of all but this last line is {}.\n",
            self.text,
            self.stamp(),
            self.digest
        )
    }
}
