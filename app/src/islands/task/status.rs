//! The parts of the task page that change as the worker types. The server and the island both show
//! them as this module renders them.

use tacit_domain::collect::draft::{Draft, Outcome};
use tacit_domain::length::{LengthError, LengthRule};
use tacit_domain::wording::{Phrase, Wording};
use tacit_domain::words::{count_characters, count_words};

use super::form::{Task, caption_field};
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
    pub fn phrase(self) -> Phrase {
        match self {
            Self::ByHand => Phrase::SaveByHand,
            Self::Untouched => Phrase::SavesAsYouType,
            Self::Saving => Phrase::Saving,
            Self::Saved => Phrase::Saved,
            Self::Retrying => Phrase::Retrying,
            Self::Conflict => Phrase::ChooseText,
            Self::Submitting => Phrase::Submitting,
        }
    }

    /// Returns whether a screen reader should speak the message. It would otherwise speak at every
    /// pause in typing.
    pub fn is_announced(self) -> bool {
        matches!(self, Self::Retrying | Self::Conflict | Self::Submitting)
    }
}

/// The word count and the error of one box.
pub struct BoxStatus {
    pub is_ready: bool,
    pub has_error: bool,
    pub error_html: String,
    pub count_html: String,
}

impl BoxStatus {
    /// Describes the draft. A short text is an error only once a finish has been refused.
    pub fn new(draft: &Draft, task: &Task) -> Self {
        let outcome = draft.outcome(task.rule);
        let error = outcome
            .err()
            .filter(|error| task.refused || *error == LengthError::TooManyCharacters);
        let error_html = error
            .map(|error| {
                format!(
                    r#"<p class="error">{}</p>"#,
                    escaped(&task.wording.length_error(error))
                )
            })
            .unwrap_or_default();
        let count = escaped(&count_line(draft, task.rule, &task.wording));
        Self {
            is_ready: outcome.is_ok(),
            has_error: error.is_some(),
            error_html,
            count_html: format!(r#"<p class="count">{count}</p>"#),
        }
    }
}

/// Says how long the draft is, in the unit that matters now, and what it still needs.
fn count_line(draft: &Draft, rule: LengthRule, wording: &Wording) -> String {
    let outcome = draft.outcome(rule);
    let more_needed = |count: usize| wording.fill(Phrase::MoreNeeded, &[("count", &count)]);
    let state = match outcome {
        Ok(Outcome::Gap) => return wording.get(Phrase::Reported),
        Ok(Outcome::Caption) => wording.get(Phrase::Ready),
        Err(
            LengthError::TooFewWords {
                words: written,
                min,
            }
            | LengthError::TooFewCharacters {
                characters: written,
                min,
            },
        ) if written > 0 => more_needed(min - written),
        Err(_) => wording.short_rule(rule),
    };
    let lacks_characters = matches!(
        outcome,
        Err(LengthError::TooFewCharacters {
            characters: 1..,
            ..
        })
    );
    let length = if lacks_characters || rule.only_characters().is_some() {
        wording.characters(count_characters(&draft.text))
    } else {
        wording.words(count_words(&draft.text))
    };
    format!("{length} · {state}")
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
    pub fn html(&self, wording: &Wording) -> String {
        let total = self.total;
        let ready = total - self.unfinished.len();
        let jump = self.first_unfinished().map(|position| {
            format!(
                r##"<a class="jump" href="#{}">{}</a>"##,
                caption_field(position),
                escaped(&wording.get(Phrase::GoToUnfinished))
            )
        });
        format!(
            r#"<progress aria-hidden="true" value="{ready}" max="{total}"></progress><strong>{}</strong>{}"#,
            escaped(&wording.fill(Phrase::Progress, &[("ready", &ready), ("total", &total)])),
            jump.unwrap_or_default()
        )
    }

    /// Says how many boxes are left to fix once a finish has been refused. Otherwise it is empty.
    pub fn warning_html(&self, task: &Task) -> String {
        match self.unfinished.len() {
            left @ 1.. if task.refused => escaped(&task.wording.count(
                left,
                Phrase::LeftToFixOne,
                Phrase::LeftToFix,
            )),
            _ => String::new(),
        }
    }
}

/// Offers the choice between the text in a box and the `rival` text that was saved elsewhere.
pub(super) fn conflict_html(rival: &str, wording: &Wording) -> String {
    let [explanation, take, keep] = [
        Phrase::OtherText,
        Phrase::UseOtherText,
        Phrase::KeepThisText,
    ]
    .map(|phrase| escaped(&wording.get(phrase)));
    format!(
        "<div class='notice warn conflict'>\
            <p>{explanation}</p>\
            <blockquote translate='no' dir='auto'>{}</blockquote>\
            <div class='actions'>\
                <button type='button' value='{TAKE_RIVAL}'>{take}</button>\
                <button type='button' value='{KEEP_THIS_TAB}'>{keep}</button>\
            </div>\
        </div>",
        escaped(rival)
    )
}
