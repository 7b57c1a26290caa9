//! Enlarges a photo on a click, and loads a broken one again.

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use tacit_domain::collect::draft::PhotoProblem;
use tacit_domain::wording::{Phrase, Wording};
use web_sys::{HtmlDialogElement, HtmlImageElement};

use super::controls;
use super::form::{ids, photo_id};
use crate::components::html::escaped;
use crate::islands::browser::{by_id, show_html};

const RETRY: Duration = Duration::from_secs(4);

/// Listens for clicks on photos, and checks regularly that all `photos` of them have loaded.
pub fn watch(photos: usize, wording: Wording) {
    let enlarged_name = escaped(&wording.get(Phrase::EnlargedPhoto));
    window_event_listener(ev::click, move |click| {
        if let Some(position) =
            controls::target(&click, "a.photo").and_then(|link| controls::position_of(&link))
        {
            click.prevent_default();
            enlarge(position, &enlarged_name);
        } else if controls::target(&click, "dialog").is_some()
            && let Some(dialog) = by_id::<HtmlDialogElement>(ids::ENLARGED)
        {
            dialog.close();
        }
    });
    set_interval(
        move || (0..photos).for_each(|position| reload_if_broken(position, &wording)),
        RETRY,
    );
}

/// Shows the photo in a dialog, unless the worker has reported it as upsetting.
fn enlarge(position: usize, escaped_name: &str) {
    let is_hidden = controls::read(position)
        .is_some_and(|draft| draft.problem == Some(PhotoProblem::Upsetting));
    let photo = by_id::<HtmlImageElement>(&photo_id(position)).filter(|_| !is_hidden);
    if let Some((photo, dialog)) = photo.zip(by_id::<HtmlDialogElement>(ids::ENLARGED)) {
        // The browser has escaped whatever could end the attribute in this address.
        show_html(
            ids::ENLARGED_PHOTO,
            &format!(r#"<img src="{}" alt="{escaped_name}">"#, photo.src()),
        );
        dialog.show_modal().ok();
    }
}

/// Loads the photo again if it failed. This is polled, because the `error` event may have come
/// before the island started.
fn reload_if_broken(position: usize, wording: &Wording) {
    let Some(photo) = by_id(&photo_id(position)).filter(HtmlImageElement::complete) else {
        return;
    };
    let is_broken = photo.natural_width() == 0;
    let phrase = if is_broken {
        Phrase::PhotoNotLoaded
    } else {
        Phrase::Photo
    };
    photo.set_alt(&wording.fill(phrase, &[("number", &(position + 1))]));
    if is_broken {
        photo.set_src(&photo.src());
    }
}
