//! A report's `data/report.json`: its format, and what its results rest on beside the rows of its data.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tacit_domain::parse::Invalid;
use tacit_domain::results::{Choices, ConditionResult, Results};
use tacit_domain::study::StudySpec;

#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    pub tacit_version: String,
    baseline: Option<String>,
    seed: u64,
    /// The tables also show this condition of another study.
    pub with: Option<String>,
    #[serde(default)]
    paper: bool,
    #[serde(default)]
    margin: Option<usize>,
    #[serde(default)]
    within: Option<usize>,
    /// The tag by which the results are also given.
    #[serde(default)]
    pub by: Option<String>,
    /// The models that judged hits, the latest first. Their requests may all be about captions that are not published.
    #[serde(default)]
    pub judges: Vec<String>,
    #[serde(default)]
    pub conditions: BTreeMap<String, UnpublishedCounts>,
}

/// A condition's counts of what the data has no rows for, which a check must take on trust.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct UnpublishedCounts {
    pub planned_batches: u32,
    /// The unfinished submissions that were not yet abandoned.
    pub working: u32,
    pub set_aside_captions: u32,
    /// The photos for which each model gave no caption.
    pub photos_without_caption: BTreeMap<String, u32>,
    /// Each model's captions that an earlier release stored with thinking, tags or a refusal.
    pub misread_captions: BTreeMap<String, u32>,
}

impl Manifest {
    /// A check compares a report of this format to the letter. So a release that changes a method, a
    /// table or the finding's words needs the next number, and a rule for the reports before it.
    const FORMAT: u32 = 2;
    /// Tacit 0.2.0 wrote this one.
    const FIRST_FORMAT: u32 = 1;

    /// Describes the study's `own` results. Those that are `shown` may have another study's condition too.
    pub fn new(own: &Results, shown: &Results, version: &str) -> Self {
        let mut conditions = shown.conditions.iter();
        let lent = conditions.find(|condition| condition.counts.other_study.is_some());
        let counts = |condition: &ConditionResult| {
            (
                condition.name().to_owned(),
                UnpublishedCounts::of(condition),
            )
        };
        Self {
            format: Self::FORMAT,
            tacit_version: version.into(),
            baseline: own.choices.baseline.clone(),
            seed: own.choices.seed,
            with: lent.map(|condition| condition.name().to_owned()),
            paper: own.choices.paper,
            margin: own.choices.margin,
            within: own.choices.within,
            by: own.by_tag.as_ref().map(|by| by.tag.to_string()),
            judges: own
                .judgings
                .iter()
                .map(|judging| judging.model.clone())
                .collect(),
            conditions: own.conditions.iter().map(counts).collect(),
        }
    }

    /// Refuses a format that this release does not know.
    pub(super) fn check(&self) -> Result<(), Invalid> {
        if (Self::FIRST_FORMAT..=Self::FORMAT).contains(&self.format) {
            return Ok(());
        }
        Err(Invalid(format!(
            "it was made by Tacit {}, in a format that this release does not know; upgrade to load it",
            self.tacit_version
        )))
    }

    pub(super) fn check_baseline(&self, spec: &StudySpec) -> Result<(), Invalid> {
        let is_known = |name: &&String| spec.conditions.iter().any(|known| known.has_name(name));
        match self.baseline.as_ref().filter(|name| !is_known(name)) {
            Some(_) => Err(Invalid("its baseline is no condition of the study".into())),
            None => Ok(()),
        }
    }

    pub fn is_first_format(&self) -> bool {
        self.format == Self::FIRST_FORMAT
    }

    /// Returns the choices with which `results.json` was computed.
    pub fn choices(&self) -> Choices {
        Choices {
            baseline: self.baseline.clone(),
            seed: self.seed,
            paper: self.paper,
            margin: self.margin,
            within: self.within,
            by: self.by.clone(),
            ..Choices::default()
        }
    }
}

impl UnpublishedCounts {
    fn of(ConditionResult { counts, .. }: &ConditionResult) -> Self {
        let small = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        let by_model = counts.models.iter();
        Self {
            planned_batches: small(counts.submission_counts.batches),
            working: small(counts.submission_counts.working),
            set_aside_captions: small(counts.set_aside),
            misread_captions: by_model
                .clone()
                .map(|written| (written.model.clone(), small(written.misread)))
                .collect(),
            photos_without_caption: by_model
                .map(|written| (written.model.clone(), small(written.photos_without_caption)))
                .collect(),
        }
    }
}
