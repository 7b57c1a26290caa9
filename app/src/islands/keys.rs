//! The keyboard, as both consoles read it.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

/// Lets a key press the page's button that names it in `aria-keyshortcuts`.
#[island]
pub fn ButtonKeys() -> impl IntoView {
    let press = |event: ev::KeyboardEvent| {
        let key = latin_key(&event).to_ascii_uppercase();
        if is_plain_press(&event)
            && key.chars().all(|c| c.is_ascii_alphanumeric())
            && let Ok(Some(button)) =
                document().query_selector(&format!("button[aria-keyshortcuts='{key}']"))
        {
            button.unchecked_into::<HtmlElement>().click();
        }
    };
    Effect::new(move || {
        window_event_listener(ev::keydown, press);
        // The style sheet shows the keys only once they work.
        if let Some(body) = document().body() {
            body.set_attribute("data-has-keys", "").ok();
        }
    });
}

/// A held key would answer what nobody has seen, and one with a modifier is the browser's.
pub fn is_plain_press(event: &ev::KeyboardEvent) -> bool {
    !(event.repeat() || event.ctrl_key() || event.meta_key() || event.alt_key())
}

/// Returns the key as it is labelled on a Latin keyboard. Where the layout has other letters, as a
/// Russian one has, or no digits in the top row, as a French one has, the key's place decides.
pub fn latin_key(event: &ev::KeyboardEvent) -> String {
    let key = event.key();
    let code = event.code();
    let letter = code.strip_prefix("Key").filter(|_| !key.is_ascii());
    letter
        .or(code.strip_prefix("Digit"))
        .map_or(key, Into::into)
}
