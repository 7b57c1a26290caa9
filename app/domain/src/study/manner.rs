//! How a condition's captions are made, beyond its instructions: by typing or by speech, and of a photo alone or among lookalikes.

use super::condition::ConditionKey;
use super::fields::Reader;
use crate::lookalikes::read_among;
use crate::parse;
use crate::speech::MAX_SECONDS;
use crate::wording::{Phrase, Wording};
use crate::words::plural;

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
pub enum Input {
    #[default]
    Typing,
    Speech,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Manner {
    pub input: Input,
    /// Without it, any speech will do.
    pub min_seconds: Option<usize>,
    /// The number of photos that the writer sees, with their own.
    pub among: Option<usize>,
}

impl Manner {
    /// Half of a recording's limit, since long pauses take room and do not count.
    const MAX_MIN_SECONDS: usize = MAX_SECONDS / 2;

    pub(super) fn read(reader: &mut Reader<'_, ConditionKey>) -> Option<Self> {
        let input = reader.required(ConditionKey::Input, parse::variant);
        let min_seconds = reader.optional(ConditionKey::MinSeconds, |text| {
            parse::whole_number(text, 1..=Self::MAX_MIN_SECONDS)
        });
        let among = reader.optional(ConditionKey::Among, read_among);
        if min_seconds.is_some() && input == Some(Input::Typing) {
            reader.reject(
                ConditionKey::MinSeconds,
                "this goes with input = \"speech\"",
            );
        }
        Some(Self {
            input: input?,
            min_seconds,
            among,
        })
    }

    pub fn is_spoken(self) -> bool {
        self.input == Input::Speech
    }

    pub fn seconds_needed(self) -> usize {
        self.min_seconds.unwrap_or(1)
    }

    /// Returns what workers are told of it, under the instructions.
    pub fn rules(self, wording: &Wording) -> Vec<String> {
        let purpose = self.among.map(|_| wording.get(Phrase::AmongRule));
        let speaking = self.is_spoken().then(|| match self.min_seconds {
            Some(seconds) => {
                let time = wording.count(seconds, Phrase::SecondsOne, Phrase::Seconds);
                wording.fill(Phrase::SpeakForRule, &[("time", &time)])
            }
            None => wording.get(Phrase::SpeakRule),
        });
        purpose.into_iter().chain(speaking).collect()
    }

    /// Describes it for researchers and readers, unless it is typing about one photo.
    pub fn in_words(self) -> Option<String> {
        let spoken = self.is_spoken().then(|| match self.min_seconds {
            Some(seconds) => format!("spoken for at least {}", plural(seconds, "second")),
            None => "spoken".into(),
        });
        let among = self.among.map(|among| {
            format!(
                "written to tell the photo from {}",
                plural(among - 1, "lookalike")
            )
        });
        spoken
            .into_iter()
            .chain(among)
            .reduce(|first, second| format!("{first}, and {second}"))
    }
}
