//! Workers read another study's captions, and pick each one's photo out of its lookalikes.

mod english;
pub mod results;

use super::{Description, choice_signals};
use crate::benchmarks::Options;
use crate::collect::form::{Choice, Form};
use crate::collect::item::Shown;
use crate::images::Photo;
use crate::wording::{Phrase, Wording};

pub(super) const DESCRIPTION: Description = Description {
    source: "study",
    item: "caption",
    response: "answer",
    responses_heading: "Guesses",
    import_command: None,
    listed_work: "choose the one that a description is about",
    usual_instructions: Some(
        "Read each description, and choose the photo that it describes.\n\nThe photos are in a random order. If you cannot tell, make your best guess.",
    ),
    has_text: false,
    has_choices: true,
    groups_as_workers_come: true,
    english: english::english,
    assess: choice_signals::assess,
};

/// A choice's value is its letter on the page, which says nothing of the photo.
pub fn shown(
    photo: Photo,
    photo_name: String,
    caption: String,
    among: Vec<Photo>,
    wording: &Wording,
) -> Shown {
    let choice = |place| {
        let letter = Options::letter(place);
        Choice {
            value: letter.into(),
            label: wording.fill(Phrase::PhotoToChoose, &[("letter", &letter)]),
        }
    };
    Shown {
        right_choice: among.iter().position(|one| one.digest == photo.digest),
        photo: Some(photo),
        photo_name,
        question: Some(caption),
        form: Form {
            choices: (0..among.len()).map(choice).collect(),
            ..Form::default()
        },
        among,
        ..Shown::default()
    }
}
