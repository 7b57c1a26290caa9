//! The last page: it hands in whatever this browser alone still has.

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use tacit_domain::collect::draft::{SaveRequest, SaveResponse};
use tacit_domain::collect::editor::Unsent;
use web_sys::{HtmlFormElement, HtmlTextAreaElement};

use super::browser::{self, Shelf};

pub const COMMENT_FIELD: &str = "comment";
/// The id of the element that says how sending the comment goes.
pub const COMMENT_STATE: &str = "comment-state";

#[island]
pub fn HandIn(task_url: String, save_url: String, comment_url: String) -> impl IntoView {
    Effect::new(move || {
        send_drafts(&task_url, &save_url);
        let url = comment_url.clone();
        window_event_listener_untyped("pagehide", move |_| send_comment(&url));
        let url = comment_url.clone();
        window_event_listener(ev::submit, move |event| {
            event.prevent_default();
            spawn_local(submit_if_reachable(event_target(&event), url.clone()));
        });
    });
}

/// The worker may have finished on another device while this one was offline.
fn send_drafts(task_url: &str, save_url: &str) {
    for (key, Unsent { edits, .. }) in Shelf::open().under(task_url) {
        let (url, request) = (
            save_url.to_owned(),
            SaveRequest {
                edits,
                ..SaveRequest::default()
            },
        );
        spawn_local(async move {
            if request.edits.is_empty()
                || browser::post::<SaveResponse>(&url, &request, browser::PATIENCE)
                    .await
                    .is_some()
            {
                Shelf::open().remove(&key);
            }
        });
    }
}

/// The browser's error page would take the comment, and the completion code with it.
async fn submit_if_reachable(form: HtmlFormElement, url: String) {
    browser::show_html(COMMENT_STATE, "Sending…");
    if browser::can_reach(&url).await {
        form.submit().ok();
    } else {
        browser::show_html(
            COMMENT_STATE,
            "Your comment has not been sent. Check your connection and try again.",
        );
    }
}

/// For a worker who types a comment and goes straight back to Prolific.
fn send_comment(url: &str) {
    let field = browser::by_id::<HtmlTextAreaElement>(COMMENT_FIELD);
    if let Some(field) = field.filter(|field| field.default_value() != Ok(field.value())) {
        browser::post_field_in_passing(url, COMMENT_FIELD, &field.value());
    }
}
