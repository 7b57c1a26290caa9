//! Reads and changes the task form. Each part is looked up afresh, in case an extension replaced it.

use leptos::prelude::document;
use tacit_domain::collect::draft::Draft;
use tacit_domain::collect::form::Sound;
use tacit_domain::wording::Wording;
use wasm_bindgen::JsCast;
use web_sys::{
    Element, Event, HtmlElement, HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement,
};

use super::form::{
    REPORT_FIELD, caption_field, conflict_id, error_id, ids, item_id, notes_id, problem_field,
};
use super::status::{ItemStatus, SaveState, conflict_html};
use crate::components::html::escaped;
use crate::islands::browser::{by_id, show_html};

fn text_box(position: usize) -> Option<HtmlTextAreaElement> {
    by_id(&caption_field(position))
}

fn problem_menu(position: usize) -> Option<HtmlSelectElement> {
    by_id(&problem_field(position))
}

fn card(position: usize) -> Option<Element> {
    by_id(&item_id(position))
}

/// Returns the item's first radio button that matches the selector.
fn radio(position: usize, selector: &str) -> Option<HtmlInputElement> {
    let found = card(position)?.query_selector(&format!("[type=radio]{selector}"));
    found.ok()??.dyn_into().ok()
}

/// Returns what the worker has entered for this item.
pub fn read(position: usize) -> Option<Draft> {
    let text = text_box(position);
    // An item whose controls have been taken from the page must not pass for an empty one.
    if text.is_none() {
        radio(position, "")?;
    }
    Some(Draft {
        text: text.map(|text| text.value()).unwrap_or_default(),
        choice: radio(position, ":checked").map(|chosen| chosen.value()),
        problem: problem_menu(position)?.value().parse().ok(),
    })
}

/// Returns how far the item's recording has come, which `public/recorder.js` writes on its card.
pub fn sound(position: usize) -> Option<Sound> {
    serde_json::from_str(&card(position)?.get_attribute("data-sound")?).ok()
}

/// Puts the draft in its controls. It leaves them alone if only white space at the ends differs,
/// because the worker may be between two words.
pub fn show_draft(position: usize, draft: &Draft) {
    if read(position).is_none_or(|shown| shown.cleaned() == *draft) {
        return;
    }
    if let Some(text) = text_box(position) {
        text.set_value(&draft.text);
    }
    if let Some(menu) = problem_menu(position) {
        menu.set_value(draft.problem.map_or("", Into::into));
    }
    if let Some(chosen) = radio(position, ":checked") {
        chosen.set_checked(false);
    }
    if let Some(choice) = &draft.choice {
        choose(position, choice);
    }
}

pub fn choose(position: usize, value: &str) {
    if let Some(button) = radio(position, &format!("[value='{value}']")) {
        button.set_checked(true);
    }
}

/// Updates the notes of an item, and offers the `rival` response if another tab has saved one.
pub fn show_status(position: usize, status: &ItemStatus, rival: Option<&str>, wording: &Wording) {
    show_html(&error_id(position), &status.error_html);
    show_html(&notes_id(position), &status.notes_html);
    show_html(
        &conflict_id(position),
        &rival
            .map(|rival| conflict_html(rival, wording))
            .unwrap_or_default(),
    );
    if let Some(card) = card(position) {
        card.toggle_attribute_with_force("data-ready", status.is_ready)
            .ok();
    }
    match text_box(position) {
        Some(text) if status.has_error => text.set_attribute("aria-invalid", "true").ok(),
        Some(text) => text.remove_attribute("aria-invalid").ok(),
        None => None,
    };
}

pub fn show_save_state(state: SaveState, wording: &Wording) {
    let message = escaped(&wording.get(state.phrase()));
    if state.is_announced() {
        show_html(ids::ANNOUNCED_STATE, &message);
        show_html(ids::QUIET_STATE, "");
    } else {
        show_html(ids::ANNOUNCED_STATE, "");
        show_html(ids::QUIET_STATE, &message);
    }
    if let Some(element) = by_id::<Element>(ids::SAVE_STATE) {
        element.remove_attribute("data-saved-by-hand").ok();
    }
}

/// Puts the activity report in its hidden field, to be posted with the form.
pub fn set_report(json: &str) {
    if let Some(field) = by_id::<HtmlInputElement>(REPORT_FIELD) {
        field.set_value(json);
    }
}

/// Returns the element around the event's target that matches the selector.
pub fn target(event: &Event, selector: &str) -> Option<Element> {
    event
        .target()?
        .dyn_into::<Element>()
        .ok()?
        .closest(selector)
        .ok()?
}

/// Returns the position of the photo to whose card this element belongs.
pub fn position_of(element: &Element) -> Option<usize> {
    element
        .closest("[data-position]")
        .ok()??
        .get_attribute("data-position")?
        .parse()
        .ok()
}

/// Returns the position of the text box that the event is aimed at, if it is at one.
pub fn box_of(event: &Event) -> Option<usize> {
    position_of(&target(event, "textarea")?)
}

/// Returns the position of the caption box that has the focus, if one has.
pub fn position_in_focus() -> Option<usize> {
    position_of(
        &document()
            .active_element()
            .filter(JsCast::is_instance_of::<HtmlTextAreaElement>)?,
    )
}

/// Focuses the item's first control, and brings its whole card into view.
pub fn focus(position: usize) {
    if let Some(card) = card(position)
        && let Ok(Some(control)) = card.query_selector("[type=radio], .record, textarea")
    {
        card.scroll_into_view();
        control.unchecked_into::<HtmlElement>().focus().ok();
    }
}

/// Focuses the first button of the choice between two texts.
pub fn focus_conflict(position: usize) {
    let Some(panel) = by_id::<Element>(&conflict_id(position)) else {
        return;
    };
    panel.scroll_into_view_with_bool(false);
    if let Ok(Some(choice)) = panel.query_selector("button") {
        choice.unchecked_into::<HtmlElement>().focus().ok();
    }
}
