//! A study as it is stored, and as a study file describes it.

use super::condition::ConditionSpec;
use super::lexicon::Lexicon;
use super::settings::Settings;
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
}

#[derive(Clone, Debug)]
pub struct Study {
    pub id: StudyId,
    pub state: StudyState,
    pub settings: Settings,
    pub is_archived: bool,
    /// Its Prolific ids have been removed.
    pub is_purged: bool,
    pub created_at: Timestamp,
}

impl Study {
    /// Returns the moment after which an unfinished submission must have been heard from to be
    /// live.
    pub fn live_since(&self, now: Timestamp) -> Timestamp {
        now - self.settings.abandon_after
    }
}

/// Everything that a study file says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StudySpec {
    pub settings: Settings,
    pub conditions: Vec<ConditionSpec>,
    pub lexicon: Lexicon,
}
