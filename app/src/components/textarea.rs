//! The only way that a `<textarea>` gets onto a page.

use leptos::prelude::*;

use super::html::escaped;

/// Renders a box that starts with `text`. Spread further attributes onto it with `{..}`.
///
/// Leptos does not escape the children of a `<textarea>`, so there `</textarea>` in a caption would
/// inject HTML and `&amp;` would be garbled.
#[component]
pub fn TextArea(text: String) -> impl IntoView {
    view! { <textarea inner_html=escaped(&text)></textarea> }
}
