//! A study: its settings, its conditions and its state.

pub mod checklist;
mod condition;
mod consent;
mod fields;
pub mod image_groups;
pub mod lexicon;
mod lexicon_form;
pub mod listing;
pub mod pay_terms;
mod presets;
mod settings;

pub use condition::{Condition, ConditionKey, ConditionSpec};
pub use fields::{Key, Kind, Mistake, text_of, texts, typed};
pub use lexicon_form::TypeKey;
pub use presets::{InstructionPreset, StudyPreset};
pub use settings::{Setting, Settings};

use self::lexicon::Lexicon;
use crate::Timestamp;
use crate::id::StudyId;

pub const MAX_CONDITIONS: usize = 50;

/// Pausing and closing turn newcomers away. Those already working can always finish.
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
    /// Over: those who finished can read the debrief.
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
    /// An unfinished submission is live if it was last heard from after this.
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
