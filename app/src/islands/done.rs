//! The island of the last page. It sends whatever this browser alone still has.

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use tacit_domain::collect::draft::{SaveRequest, SaveResponse};
use tacit_domain::collect::editor::Unsent;
use tacit_domain::wording::{Phrase, Wording};
use web_sys::{HtmlFormElement, HtmlTextAreaElement};

use super::browser::{self, LocalStorage};
use crate::components::html::escaped;

pub const COMMENT_FORM: &str = "comment-form";
pub const COMMENT_FIELD: &str = "comment";
/// The element with this id says how sending the comment goes.
pub const COMMENT_STATE: &str = "comment-state";

/// Sends the drafts that are left in local storage, and makes sure that a comment is not lost.
#[island]
pub fn HandIn(
    task_url: String,
    save_url: String,
    comment_url: String,
    wording: Wording,
) -> impl IntoView {
    Effect::new(move || {
        send_drafts(&task_url, &save_url);
        let url = comment_url.clone();
        window_event_listener_untyped("pagehide", move |_| send_changed_comment(&url));
        let url = comment_url.clone();
        let wording = wording.clone();
        window_event_listener(ev::submit, move |event| {
            let form: HtmlFormElement = event_target(&event);
            if form.id() == COMMENT_FORM {
                event.prevent_default();
                spawn_local(submit_if_reachable(form, url.clone(), wording.clone()));
            }
        });
    });
}

/// Sends the drafts in local storage, because the worker may have finished on another device while
/// this one was offline.
fn send_drafts(task_url: &str, save_url: &str) {
    for (key, Unsent { edits, .. }) in LocalStorage::open().entries_with_prefix(task_url) {
        let url = save_url.to_owned();
        let request = SaveRequest {
            edits,
            ..SaveRequest::default()
        };
        spawn_local(async move {
            if request.edits.is_empty()
                || browser::post::<SaveResponse>(&url, &request, browser::TIMEOUT)
                    .await
                    .is_some()
            {
                LocalStorage::open().remove(&key);
            }
        });
    }
}

/// Submits the form only if the server answers. Otherwise the browser's error page would take the
/// comment, and the completion code with it.
async fn submit_if_reachable(form: HtmlFormElement, url: String, wording: Wording) {
    browser::show_html(
        COMMENT_STATE,
        &escaped(&wording.get(Phrase::SendingComment)),
    );
    if browser::can_reach(&url).await {
        form.submit().ok();
    } else {
        browser::show_html(
            COMMENT_STATE,
            &escaped(&wording.get(Phrase::CommentNotSent)),
        );
    }
}

/// Sends the comment of a worker who types one and leaves the page.
fn send_changed_comment(url: &str) {
    let field = browser::by_id::<HtmlTextAreaElement>(COMMENT_FIELD);
    if let Some(field) = field.filter(|field| field.default_value() != Ok(field.value())) {
        browser::send_field_beacon(url, COMMENT_FIELD, &field.value());
    }
}
