//! Workers check the captions of another study.

mod english;
mod signals;

use strum::VariantArray;

use super::Description;
use crate::checks::check::CheckVerdict;
use crate::collect::form::{Choice, EDITED, Form, UNCHANGED};
use crate::collect::item::{Shown, ShownItem};
use crate::images::Photo;
use crate::length::LengthRule;
use crate::wording::{Phrase, Wording};

pub(super) const DESCRIPTION: Description = Description {
    source: "study",
    item: "caption",
    response: "check",
    responses_heading: "Checks",
    import_command: None,
    listed_work: "check a description of each",
    usual_instructions: Some(
        "Read each description, and compare it with its photo.\n\n\
         - If all that it says is true, it is **right**. It need not mention everything.\n\
         - If it has a typing mistake or a wrong detail, such as a count or a colour, **correct it** in the box. Change as little as you can.\n\
         - If it is mostly untrue, or about another photo, it is **wrong**.",
    ),
    has_text: true,
    has_choices: true,
    groups_as_workers_come: true,
    english: english::english,
    assess: signals::assess,
};

pub fn shown(
    photo: Photo,
    photo_name: String,
    text: String,
    is_planted: bool,
    wording: &Wording,
) -> Shown {
    let choice = |&verdict: &CheckVerdict| {
        let (value, phrase) = match verdict {
            CheckVerdict::Right => (UNCHANGED, Phrase::CaptionIsRight),
            CheckVerdict::Edited => (EDITED, Phrase::CaptionIsEdited),
            CheckVerdict::Wrong => (verdict.into(), Phrase::CaptionIsWrong),
        };
        Choice {
            value: value.into(),
            label: wording.get(phrase),
        }
    };
    Shown {
        photo: Some(photo),
        photo_name,
        question: None,
        form: Form {
            // The writer's own rule would tell their condition.
            text: Some(LengthRule::at_least_words(1)),
            choices: CheckVerdict::VARIANTS.iter().map(choice).collect(),
            given_text: Some(text),
            sound: None,
        },
        right_choice: is_planted.then_some(CheckVerdict::Wrong.into()),
        ..Shown::default()
    }
}

pub fn verdict(item: &ShownItem) -> Option<CheckVerdict> {
    Some(CheckVerdict::VARIANTS[item.place_chosen()?])
}

/// Tells whether its worker has noticed that the item is planted. Returns `None` for any other item.
pub fn is_caught(item: &ShownItem) -> Option<bool> {
    item.shown.right_choice?;
    let given = item.shown.form.given_text.as_deref()?;
    Some(crate::checks::planted::is_caught(
        verdict(item)?,
        given,
        &item.draft().text,
    ))
}
