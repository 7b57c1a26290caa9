//! A study as it is stored, and as a study file describes it.

use super::condition::ConditionSpec;
use super::lexicon::Lexicon;
use super::questions::{self, TRIES};
use super::settings::Settings;
use super::survey::SurveyQuestion;
use crate::Timestamp;
use crate::id::StudyId;

pub const MAX_CONDITIONS: usize = 50;

/// Whether a study takes workers. Pausing and closing turn newcomers away, but those already
/// working can always finish.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum StudyState {
    Draft,
    Open,
    Paused,
    /// The study is over, and those who finished can read the debrief.
    Closed,
    /// It holds a report's captions and labels, whose workers it knows only by their pseudonyms. It
    /// never takes any of its own.
    Loaded,
}

impl StudyState {
    /// Tells whether workers have ever been let in.
    pub fn has_opened(self) -> bool {
        matches!(self, Self::Open | Self::Paused | Self::Closed)
    }
}

#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Study {
    pub id: StudyId,
    pub state: StudyState,
    pub settings: Settings,
    /// Without any, it has no hits, no review and no report.
    pub has_keywords: bool,
    /// One of its conditions is spoken, so that everyone consents to being recorded and checks their microphone.
    pub has_speech: bool,
    pub is_archived: bool,
    /// Its participants' ids have been removed.
    pub is_purged: bool,
    pub created_at: Timestamp,
}

impl Study {
    pub fn consent_text(&self) -> String {
        self.settings.consent_text(self.has_speech)
    }

    /// Warns whoever is about to pay a bonus, while the person who gets it may still come back.
    pub fn bonus_warning(&self) -> Option<&'static str> {
        let is_running = matches!(self.state, StudyState::Open | StudyState::Paused);
        (is_running && self.settings.lets_workers_return()).then_some(
            "Workers can still come back for more batches. A bonus tells them that time is paid, so they may then write more. If you can, pay bonuses once the study has closed.",
        )
    }

    /// Returns the moment after which an unfinished submission must have been heard from to be
    /// live.
    pub fn live_since(&self, now: Timestamp) -> Timestamp {
        now - self.settings.abandon_after
    }
}

/// What every page of a study needs to know of it, beside its settings.
#[derive(Clone, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Outline {
    pub conditions: Vec<ConditionSpec>,
    /// Workers have done every batch.
    pub is_finished: bool,
    /// It pays, or has done so.
    pub has_pay: bool,
    /// Some of its captions have been checked, or a study is set up to check them.
    pub has_checks: bool,
    /// Some photo of its image set has objects.
    pub has_objects: bool,
}

/// Everything that a study file says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StudySpec {
    pub settings: Settings,
    pub conditions: Vec<ConditionSpec>,
    pub lexicon: Lexicon,
}

impl StudySpec {
    pub fn has_speech(&self) -> bool {
        self.conditions
            .iter()
            .any(|condition| condition.manner.is_spoken())
    }

    /// Lists the keys of all the answers that a worker can give apart from the task.
    pub fn answer_keys(&self) -> Vec<String> {
        let survey = self.settings.survey.all().iter();
        let conditions = self.conditions.iter();
        let asked = conditions.filter_map(|condition| condition.questions.as_ref());
        let most = asked.map(|questions| questions.all().len()).max();
        let comprehension = itertools::iproduct!(0..TRIES, 0..most.unwrap_or(0))
            .map(|(earlier_tries, place)| questions::answer_key(place, earlier_tries));
        survey
            .map(SurveyQuestion::answer_key)
            .chain(comprehension)
            .collect()
    }
}
