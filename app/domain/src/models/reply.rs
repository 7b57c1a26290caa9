//! What a model's reply comes to.

use super::Said;
use super::refusal::is_refusal;

/// Raise it with any change to how replies are read. Stored replies are then read again.
pub const READER_VERSION: usize = 2;

/// What became of one request.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Whole,
    /// The model declined, or a filter withheld the reply.
    Refused,
    Empty,
    /// It reached the limit on tokens.
    CutOff,
    /// The endpoint did not take the request, so the model never saw it.
    Rejected,
    /// The reply was whole, and gave no verdict or chose no option.
    Unreadable,
    /// It reached the limit on tokens, but had already given its answer.
    CutOffAfterAnswer,
    /// The endpoint was at fault, or broke the reply off.
    Failed,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Self::Whole => "usable",
            Self::Refused => "refused",
            Self::Empty => "empty",
            Self::CutOff => "cut off",
            Self::Rejected => "rejected by the endpoint",
            Self::Unreadable => "unreadable",
            Self::CutOffAfterAnswer => "cut off after its answer",
            Self::Failed => "failed at the endpoint",
        }
    }

    pub fn is_usable(self) -> bool {
        matches!(self, Self::Whole | Self::CutOffAfterAnswer)
    }

    /// Tells whether the model has tried to answer, so that the reply is right or wrong on a benchmark.
    pub fn is_scored(self) -> bool {
        !matches!(self, Self::Refused | Self::Rejected | Self::Failed)
    }
}

/// A reply's text, or the reason why it has none that can be used.
pub type Reply = Result<String, Outcome>;

/// The tokens that an endpoint says one request has used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub prompt_tokens: usize,
    pub completion_tokens: usize,
}

impl Said {
    /// Takes what a finished reply says. It fails if the reply declines the task.
    pub fn in_reply(content: &str) -> Result<Self, Outcome> {
        let said = Self::without_markup(content)?;
        if said.declines() {
            return Err(Outcome::Refused);
        }
        Ok(said)
    }

    pub(crate) fn declines(&self) -> bool {
        self.boxed.is_empty() && is_refusal(&self.text)
    }
}
