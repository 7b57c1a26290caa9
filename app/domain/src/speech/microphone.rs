//! The check that everyone in a study with speech passes before they are assigned.

/// What came of a person's last try.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MicrophoneOutcome {
    /// They never pressed the button, or their browser ran no script.
    Untried,
    Unsupported,
    Missing,
    Refused,
    Silent,
    Heard,
}

impl MicrophoneOutcome {
    /// Says why someone with this outcome got no batch.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Untried => "did not try it",
            Self::Unsupported => "had a browser that could not record",
            Self::Missing => "had no microphone",
            Self::Refused => "did not allow the microphone",
            Self::Silent => "could not be heard",
            Self::Heard => "passed it, but did not go on or found no place",
        }
    }
}
