//! The parts of the task page that change as the worker types. The server and the island both show
//! them as this module words them.

use tacit_domain::collect::draft::{Draft, Outcome};
use tacit_domain::words::{LengthError, LengthRule, count_words, plural};

use super::form::caption_field;
use crate::components::html::escaped;

/// These are the values of the two buttons that settle a conflict.
pub(super) const TAKE_RIVAL: &str = "take-rival";
pub(super) const KEEP_THIS_TAB: &str = "keep-own";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveState {
    /// No script is running, or not yet.
    ByHand,
    Untouched,
    Saving,
    Saved,
    Retrying,
    Conflict,
    /// Save or Finish has been pressed, and the server has yet to answer.
    Submitting,
}

impl SaveState {
    pub fn message(self) -> &'static str {
        match self {
            Self::ByHand => "Press Save to keep new text",
            Self::Untouched => "Saves as you type",
            Self::Saving => "Saving…",
            Self::Saved => "Saved",
            Self::Retrying => "Not saved yet, retrying",
            Self::Conflict => "Choose which text to keep",
            Self::Submitting => "Sending your work…",
        }
    }

    /// Returns whether a screen reader should speak the message. It would otherwise speak at every
    /// pause in typing.
    pub fn is_announced(self) -> bool {
        matches!(self, Self::Retrying | Self::Conflict | Self::Submitting)
    }
}

/// The word count and the error under one box.
pub struct BoxStatus {
    pub is_ready: bool,
    pub has_error: bool,
    pub html: String,
}

impl BoxStatus {
    /// Describes the draft. A short text is an error only once a finish `was_refused`.
    pub fn new(draft: &Draft, rule: LengthRule, was_refused: bool) -> Self {
        let outcome = draft.outcome(rule);
        let words = plural(count_words(&draft.text), "word");
        let count = match outcome {
            Ok(Outcome::Caption) => format!("{words} · ready"),
            Ok(Outcome::Gap) => "Reported · no description needed".into(),
            Err(LengthError::TooFewWords {
                words: written,
                min,
            }) if written > 0 => {
                format!("{words} · {} more needed", min - written)
            }
            Err(_) => format!("{words} · {rule}"),
        };
        let error = outcome
            .err()
            .filter(|error| was_refused || *error == LengthError::TooManyCharacters);
        let error_html = error
            .map(|error| format!(r#"<p class="error">{error}</p>"#))
            .unwrap_or_default();
        Self {
            is_ready: outcome.is_ok(),
            has_error: error.is_some(),
            html: format!(r#"{error_html}<p class="count">{count}</p>"#),
        }
    }
}

/// How far the whole page has come.
pub struct Progress {
    total: usize,
    unfinished: Vec<usize>,
}

impl Progress {
    pub fn new<'a>(drafts: impl ExactSizeIterator<Item = &'a Draft>, rule: LengthRule) -> Self {
        let total = drafts.len();
        let unfinished = drafts
            .enumerate()
            .filter(|(_, draft)| draft.outcome(rule).is_err());
        Self {
            total,
            unfinished: unfinished.map(|(position, _)| position).collect(),
        }
    }

    pub fn first_unfinished(&self) -> Option<usize> {
        self.unfinished.first().copied()
    }

    /// Returns the progress bar, with a link to the first unfinished box.
    pub fn html(&self) -> String {
        let total = self.total;
        let ready = total - self.unfinished.len();
        let jump = self.first_unfinished().map(|position| {
            format!(
                r##"<a class="jump" href="#{}">Go to first unfinished</a>"##,
                caption_field(position)
            )
        });
        format!(
            r#"<progress aria-hidden="true" value="{ready}" max="{total}"></progress><strong>{ready} of {total} ready</strong>{}"#,
            jump.unwrap_or_default()
        )
    }

    /// Says how many boxes are left to fix once a finish `was_refused`. Otherwise it is empty.
    pub fn warning(&self, was_refused: bool) -> String {
        match self.unfinished.len() {
            left @ 1.. if was_refused => {
                format!("Not finished yet: {} to fix.", plural(left, "description"))
            }
            _ => String::new(),
        }
    }
}

/// Offers the choice between the text in a box and the `rival` text that was saved elsewhere.
pub(super) fn conflict_html(rival: &str) -> String {
    format!(
        "<div class='notice warn conflict'>\
           <p>Different text for this photo was saved in another tab or on another device:</p>\
           <blockquote translate='no'>{}</blockquote>\
           <div class='actions'>\
             <button type='button' value='{TAKE_RIVAL}'>Use that text</button>\
             <button type='button' value='{KEEP_THIS_TAB}'>Keep the text in this box</button>\
           </div>\
         </div>",
        escaped(rival)
    )
}
