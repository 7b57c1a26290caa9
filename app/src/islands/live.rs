//! Islands that keep part of a page up to date, by asking the server for the page again. The server
//! stays the only place that renders it.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{Document, Element, FormData, HtmlFormElement, UrlSearchParams};

use super::browser;

/// The id of the element that is kept up to date.
pub const LIVE: &str = "live";

/// Refreshes for as long as the element has a `data-refresh` attribute.
#[island]
pub fn Refresh(url: String, seconds: u64) -> impl IntoView {
    let is_waiting = StoredValue::new(false);
    let refresh = move || {
        let is_wanted =
            live_element().is_some_and(|live_element| live_element.has_attribute("data-refresh"));
        if is_wanted && browser::is_visible() && !is_waiting.get_value() {
            is_waiting.set_value(true);
            let url = url.clone();
            spawn_local(async move {
                let page = browser::page(&url, None).await;
                if live_element().is_some_and(|live_element| !is_in_use(&live_element)) {
                    replace_live_element(page);
                }
                is_waiting.set_value(false);
            });
        }
    };
    Effect::new(move || set_interval(refresh.clone(), Duration::from_secs(seconds)));
}

/// Asks for a form's preview whenever the typing in it pauses.
#[island]
pub fn Preview(form_id: String) -> impl IntoView {
    const PAUSE: Duration = Duration::from_millis(250);
    let edits = StoredValue::new(0u32);
    let preview = move |form: HtmlFormElement, edit: u32| async move {
        let is_latest = || edits.get_value() == edit;
        if let Some(fields) = fields(&form).filter(|_| is_latest()) {
            fields.append("action", "preview");
            // By its attribute, since a control named `action` hides the property.
            let url = form.get_attribute("action").unwrap_or_default();
            replace_live_element(
                browser::page(&url, Some(fields))
                    .await
                    .filter(|_| is_latest()),
            );
        }
    };
    let typed = move |_| {
        edits.update_value(|edits| *edits += 1);
        let edit = edits.get_value();
        if let Some(form) = document().get_element_by_id(&form_id) {
            set_timeout(
                move || spawn_local(preview(form.unchecked_into(), edit)),
                PAUSE,
            );
        }
    };
    Effect::new(move || {
        window_event_listener_untyped("input", typed.clone());
    });
}

fn fields(form: &HtmlFormElement) -> Option<UrlSearchParams> {
    let data = FormData::new_with_form(form).ok()?;
    UrlSearchParams::new_with_str_sequence_sequence(&data).ok()
}

fn live_element() -> Option<Element> {
    document().get_element_by_id(LIVE)
}

/// Tells whether replacing the element would take away the focus or a selection.
fn is_in_use(live_element: &Element) -> bool {
    let selection = window()
        .get_selection()
        .ok()
        .flatten()
        .filter(|s| !s.is_collapsed());
    let selected = selection.and_then(|selection| selection.anchor_node());
    live_element.contains(document().active_element().as_deref())
        || live_element.contains(selected.as_ref())
}

fn replace_live_element(page: Option<Document>) {
    let fresh = page.and_then(|page| page.get_element_by_id(LIVE));
    if let Some((old, fresh)) = live_element()
        .zip(fresh)
        .filter(|(old, new)| !old.is_equal_node(Some(new)))
    {
        old.replace_with_with_node_1(&fresh).ok();
    }
}
