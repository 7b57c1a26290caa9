//! Workers answer the items of a benchmark, which gives its human estimate.

pub(super) mod english;
pub mod results;

use super::description::Description;
use crate::benchmarks::{Item, Options, place_of_item};
use crate::collect::form::{Choice, Form};
use crate::collect::item::Shown;

pub(super) const DESCRIPTION: Description = Description {
    source: "benchmark",
    item: "item",
    response: "answer",
    responses_heading: "Answers",
    import_command: Some("tacit benchmarks import"),
    listed_work: "choose the best answer for each",
    usual_instructions: Some(
        "Look at each photo, and choose the option that fits it best.\n\nIf you cannot tell, make your best guess.",
    ),
    has_text: false,
    has_choices: true,
    groups_as_workers_come: false,
    english: english::english,
    assess: super::choice_signals::assess,
};

/// Lists the options' places in the benchmark's file, in the order in which models and staff get them too.
fn order(item: &Item) -> Vec<usize> {
    item.options.shown_order(place_of_item(item.position))
}

/// A choice's value is its letter on the page. Its place in the file could tell which is right.
pub fn shown(item: &Item) -> Shown {
    let order = order(item);
    let choice = |(place, &option): (usize, &usize)| Choice {
        value: Options::letter(place).into(),
        label: item.options.texts()[option].clone(),
    };
    Shown {
        photo: Some(item.photo.clone()),
        photo_name: item.image.clone(),
        question: item.options.question().map(Into::into),
        form: Form {
            choices: order.iter().enumerate().map(choice).collect(),
            ..Form::default()
        },
        right_choice: order.iter().position(|&option| option == item.gold),
        ..Shown::default()
    }
}

/// Returns the place in the benchmark's file of the option that has this place on the form.
pub fn option_at(item: &Item, place: usize) -> usize {
    order(item)[place]
}
