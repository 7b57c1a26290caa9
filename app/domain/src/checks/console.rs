//! What staff see when they check a caption, and what they say of it.

use super::check::{Check, CheckOutcome, CheckVerdict, Conclusion, conclude};
use crate::id::{CaptionId, CheckId};
use crate::images::Photo;
use crate::length::LengthRule;
use crate::parse::Invalid;
use crate::words::{self, MAX_CAPTION_CHARS};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CheckQueue {
    #[default]
    Unchecked,
    Disputed,
    /// Workers' edits that no member of staff has looked at.
    Edited,
    /// Captions that only workers have called wrong.
    Wrong,
}

impl CheckQueue {
    pub fn outcome(self) -> Option<CheckOutcome> {
        match self {
            Self::Unchecked => None,
            Self::Disputed => Some(CheckOutcome::Disputed),
            Self::Edited => Some(CheckOutcome::Edited),
            Self::Wrong => Some(CheckOutcome::Wrong),
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Unchecked => "Unchecked",
            Self::Disputed => "Disputed",
            Self::Edited => "Workers’ edits",
            Self::Wrong => "Called wrong",
        }
    }
}

/// A caption's text as written, with all its checks, oldest first.
#[derive(Clone, Debug)]
pub struct CheckedText {
    pub caption: CaptionId,
    pub written: String,
    pub checks: Vec<Check>,
}

impl CheckedText {
    pub fn conclusion(&self) -> Option<Conclusion> {
        conclude(&self.checks)
    }

    /// Returns the text of this edit, or without one the text as written.
    pub fn text_of(&self, edit: Option<CheckId>) -> &str {
        let edit = self.checks.iter().find(|check| Some(check.id) == edit);
        edit.and_then(|edit| edit.text.as_deref())
            .unwrap_or(&self.written)
    }

    /// Returns the edit that has the final text, if there is one.
    pub fn final_edit(&self) -> Option<CheckId> {
        self.conclusion()?.edit
    }

    /// Returns the newest check that a page would show as counting.
    pub fn last_counted(&self) -> Option<CheckId> {
        self.checks
            .iter()
            .rfind(|check| check.counts)
            .map(|check| check.id)
    }

    /// Works out the verdict on the text as written, and any edit, from what was `said` of the text that was shown.
    pub fn read(&self, said: &Said) -> Result<(CheckVerdict, Option<String>), Invalid> {
        let cleaned = |text: &str| words::clean(text).trim().to_owned();
        let shown = cleaned(self.text_of(said.basis));
        let in_box = said.text.as_deref().map_or(shown.clone(), cleaned);
        let refuse = |problem: &str| Err(Invalid(problem.into()));
        match said.verdict {
            CheckVerdict::Wrong => Ok((CheckVerdict::Wrong, None)),
            CheckVerdict::Right if in_box != shown => {
                refuse("the text has been changed; save the edit, or put the text back")
            }
            CheckVerdict::Edited if in_box == shown => {
                refuse("the text has not been changed; change it, or call it right")
            }
            _ if in_box == cleaned(&self.written) => Ok((CheckVerdict::Right, None)),
            _ if LengthRule::at_least_words(1).check(&in_box).is_err() => refuse(&format!(
                "a caption has at least one word, and at most {} characters",
                words::grouped(MAX_CAPTION_CHARS)
            )),
            _ => Ok((CheckVerdict::Edited, Some(in_box))),
        }
    }
}

/// What a member of staff says of a caption.
#[derive(Clone, Debug)]
pub struct Said {
    pub caption: CaptionId,
    /// The edit whose text the verdict is about, unless that is the text as written.
    pub basis: Option<CheckId>,
    pub verdict: CheckVerdict,
    /// What the box held, if the form has one.
    pub text: Option<String>,
    /// The newest check that the page showed as counting. With one, this is a ruling.
    pub last_seen: Option<CheckId>,
}

impl Said {
    /// Chooses one text outright: that of an edit, or with the id 0, which no check has, the text as written.
    pub fn for_text(caption: CaptionId, edit: CheckId, last_seen: Option<CheckId>) -> Self {
        Self {
            caption,
            basis: Some(edit).filter(|edit| edit.0 != 0),
            verdict: CheckVerdict::Right,
            text: None,
            last_seen,
        }
    }
}

/// A caption as the console shows it, without its author or its condition.
#[derive(Clone, Debug)]
pub struct BlindCaption {
    pub photo: Photo,
    pub text: CheckedText,
}

/// What the console shows now.
#[derive(Clone, Debug)]
pub struct Turn {
    pub queue: CheckQueue,
    /// The number of captions in each queue.
    pub waiting: Vec<(CheckQueue, usize)>,
    /// The caption to check, and the one after it.
    pub upcoming: Vec<BlindCaption>,
    /// The caption that this person checked last, which they can take back.
    pub last: Option<CaptionId>,
}
