//! The last page: it hands in whatever this browser alone still has.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::HtmlTextAreaElement;

use super::browser::{self, Shelf};
use crate::domain::draft::{SaveRequest, SaveResponse};
use crate::domain::editor::Unsent;

pub const COMMENT_FIELD: &str = "comment";

#[island]
pub fn HandIn(task_url: String, save_url: String, comment_url: String) -> impl IntoView {
    Effect::new(move || {
        send_drafts(&task_url, &save_url);
        let url = comment_url.clone();
        window_event_listener_untyped("pagehide", move |_| send_comment(&url));
    });
}

/// The worker may have finished on another device while this one was offline.
fn send_drafts(task_url: &str, save_url: &str) {
    for (key, Unsent { edits, .. }) in Shelf::open().under(task_url) {
        let (url, request) = (save_url.to_owned(), SaveRequest { edits, ..SaveRequest::default() });
        spawn_local(async move {
            if request.edits.is_empty()
                || browser::post::<SaveResponse>(&url, &request, browser::PATIENCE).await.is_some()
            {
                Shelf::open().remove(&key);
            }
        });
    }
}

/// For a worker who types a comment and goes straight back to Prolific.
fn send_comment(url: &str) {
    let field = document().get_element_by_id(COMMENT_FIELD);
    let field = field.and_then(|field| field.dyn_into::<HtmlTextAreaElement>().ok());
    if let Some(field) = field.filter(|field| field.default_value() != Ok(field.value())) {
        browser::post_field_in_passing(url, COMMENT_FIELD, &field.value());
    }
}
