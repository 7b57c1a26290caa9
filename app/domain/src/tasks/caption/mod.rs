//! Workers describe photos from an image set.

pub mod signals;

use std::time::Duration;

use self::signals::Written;
use super::description::{Assessment, Description};
use crate::collect::form::Form;
use crate::collect::item::{Response, Shown};
use crate::images::Photo;
use crate::length::LengthRule;

pub(super) const DESCRIPTION: Description = Description {
    source: "image set",
    item: "image",
    response: "caption",
    responses_heading: "Captions",
    import_command: Some("tacit images import"),
    listed_work: "write a description of each",
    usual_instructions: None,
    has_text: true,
    has_choices: false,
    groups_as_workers_come: false,
    english: |_, _| None,
    assess,
};

pub fn shown(photo: Photo, photo_name: String, rule: LengthRule) -> Shown {
    Shown {
        photo: Some(photo),
        photo_name,
        form: Form {
            text: Some(rule),
            ..Form::default()
        },
        ..Shown::default()
    }
}

fn assess(responses: &[Response], time: Duration) -> Assessment {
    let written: Vec<_> = responses
        .iter()
        .map(|Response { to, .. }| Written {
            text: &to.draft().text,
            inserted: to.item.inserted,
            is_spoken: to.shown.recording.is_some(),
            was_begun_after_leaving: to.item.was_begun_after_leaving,
        })
        .collect();
    Assessment {
        signals: signals::detect(&written, time),
        pasted_percent: Some(signals::pasted_percent(&written)),
    }
}
