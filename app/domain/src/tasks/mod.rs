//! What a study asks of workers. Each task has a folder, and this enum is the only way to it.
//! `docs/architecture.md` says how to add one.

pub mod benchmark;
pub mod caption;
pub mod check;
mod choice_signals;
mod description;

use std::time::Duration;

pub mod guess;

pub use self::description::{Assessment, Description};
use crate::collect::item::Response;
use crate::recruitment::Recruitment;
use crate::wording::Phrase;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Task {
    #[default]
    Caption,
    Benchmark,
    Check,
    Guess,
}

impl Task {
    pub fn description(self) -> &'static Description {
        match self {
            Self::Caption => &caption::DESCRIPTION,
            Self::Benchmark => &benchmark::DESCRIPTION,
            Self::Check => &check::DESCRIPTION,
            Self::Guess => &guess::DESCRIPTION,
        }
    }

    /// Returns the phrase's built-in text for a study that recruits in this way.
    pub fn english(self, phrase: Phrase, recruitment: Recruitment) -> &'static str {
        (self.description().english)(phrase, recruitment).unwrap_or(phrase.english(recruitment))
    }

    /// Judges the quality of one submission's responses, which took this much time.
    pub fn assess(self, responses: &[Response], time: Duration) -> Assessment {
        (self.description().assess)(responses, time)
    }

    /// Tells whether its studies have captions, and so keywords, review, results and a report.
    pub fn makes_captions(self) -> bool {
        self == Self::Caption
    }
}
