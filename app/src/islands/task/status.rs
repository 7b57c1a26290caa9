//! The parts of the task page that change as the worker types. The server and the island both show
//! them as this module renders them.

use tacit_domain::collect::draft::Draft;
use tacit_domain::collect::form::{Form, Incomplete, Outcome};
use tacit_domain::length::{LengthError, LengthRule};
use tacit_domain::wording::{Phrase, Wording};
use tacit_domain::words::{count_characters, count_words};

use super::form::{Task, caption_field, item_id};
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

/// The notes and the error of one item.
pub struct ItemStatus {
    pub is_ready: bool,
    pub has_error: bool,
    pub error_html: String,
    pub notes_html: String,
}

impl ItemStatus {
    /// Describes the draft. What it lacks is an error only once a finish has been refused.
    pub fn new(draft: &Draft, form: &Form, task: &Task) -> Self {
        let wording = &task.wording;
        let outcome = form.outcome(draft);
        let error = outcome.err().filter(|error| {
            task.refused
                || matches!(
                    error,
                    Incomplete::Length(LengthError::TooManyCharacters) | Incomplete::EditedAfterAll
                )
        });
        let error = error.map(|error| match error {
            Incomplete::Length(error) => wording.length_error(error),
            Incomplete::NoChoice => wording.get(Phrase::NothingChosen),
            Incomplete::NotSpoken => wording.get(Phrase::NotSpoken),
            Incomplete::NotEdited => wording.get(Phrase::NotEdited),
            Incomplete::EditedAfterAll => wording.get(Phrase::EditedAfterAll),
        });
        let notes = match (outcome, form.text) {
            (Ok(Outcome::Gap), _) => Some(wording.get(Phrase::Reported)),
            // The recorder says how much is left to speak.
            (Err(Incomplete::NotSpoken), _) => None,
            _ if form.takes_transcript(draft) => Some(wording.get(Phrase::FromRecording)),
            (_, Some(rule)) if form.given_text.is_none() => Some(count_line(draft, rule, wording)),
            _ => None,
        };
        let paragraph = |class, text: Option<String>| match text {
            Some(text) => format!(r#"<p class="{class}">{}</p>"#, escaped(&text)),
            None => String::new(),
        };
        Self {
            is_ready: outcome.is_ok(),
            has_error: error.is_some(),
            error_html: paragraph("error", error),
            notes_html: paragraph("count", notes),
        }
    }

    pub fn note_blocked_paste(&mut self, wording: &Wording) {
        let message = escaped(&wording.get(Phrase::NotPasted));
        self.notes_html
            .extend([r#"<p class="error" role="alert">"#, &message, "</p>"]);
    }
}

/// Says how long the text is, in the unit that matters now, and what it still needs.
fn count_line(draft: &Draft, rule: LengthRule, wording: &Wording) -> String {
    let outcome = rule.check(&draft.text);
    let more_needed = |count: usize| wording.fill(Phrase::MoreNeeded, &[("count", &count)]);
    let state = match outcome {
        Ok(()) => wording.get(Phrase::Ready),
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
    /// The id of the first unfinished item's text box, or else of that item.
    next_id: Option<String>,
}

impl Progress {
    pub fn new<'a>(task: &Task, draft_at: impl Fn(usize) -> &'a Draft) -> Self {
        let form_at = |position: usize| &task.items[position].form;
        let unfinished: Vec<_> = (0..task.items.len())
            .filter(|&position| form_at(position).outcome(draft_at(position)).is_err())
            .collect();
        let next_id = unfinished
            .first()
            .map(|&position| match form_at(position).text {
                Some(_) => caption_field(position),
                None => item_id(position),
            });
        Self {
            total: task.items.len(),
            unfinished,
            next_id,
        }
    }

    pub fn first_unfinished(&self) -> Option<usize> {
        self.unfinished.first().copied()
    }

    /// Returns the progress bar, with a link to the first unfinished item.
    pub fn html(&self, wording: &Wording) -> String {
        let total = self.total;
        let ready = total - self.unfinished.len();
        let jump = self.next_id.as_ref().map(|id| {
            format!(
                r##"<a class="jump" href="#{id}">{}</a>"##,
                escaped(&wording.get(Phrase::GoToUnfinished))
            )
        });
        format!(
            r#"<progress aria-hidden="true" value="{ready}" max="{total}"></progress><strong>{}</strong>{}"#,
            escaped(&wording.fill(Phrase::Progress, &[("ready", &ready), ("total", &total)])),
            jump.unwrap_or_default()
        )
    }

    /// Says how many items are left to fix once a finish has been refused. Otherwise it is empty.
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
