//! A form that shows how much of its upload has gone, and keeps the chosen files if it is refused.

use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{File, FormData, HtmlFormElement, ProgressEvent, XmlHttpRequest};

use super::browser;

const SIGNED_OUT: &str = "Your sign-in has expired, and nothing was uploaded. Sign in again in another tab, and then try again here.";

#[derive(Clone, Debug, PartialEq)]
enum State {
    Idle,
    /// This share of the upload has been sent.
    Sending(f64),
    Failed(String),
}

/// Uploads the form's files with a progress bar. If they are larger than `max_bytes`, it shows the
/// message `too_large` and sends nothing.
#[island]
pub fn UploadForm(
    action: String,
    label: String,
    max_bytes: f64,
    too_large: String,
    children: Children,
) -> impl IntoView {
    let form = NodeRef::<html::Form>::new();
    let state = RwSignal::new(State::Idle);
    let is_sending = move || matches!(state.get(), State::Sending(_));

    let submit = move |event: ev::SubmitEvent| {
        let Some(form) = form.get_untracked() else {
            return;
        };
        let Ok(data) = FormData::new_with_form(&form) else {
            return;
        };
        if total_file_bytes(&data) > max_bytes {
            state.set(State::Failed(too_large.clone()));
        } else if send(&form, &data, state).is_err() {
            return;
        }
        event.prevent_default();
    };
    let progress = move || match state.get() {
        State::Sending(share) => Some(view! {
            <span class="meter">
                <progress aria-label="Uploaded" value=share></progress>
                {if share < 1.0 {
                    format!("{:.0}% uploaded", 100.0 * share)
                } else {
                    "Uploaded. Working on it…".into()
                }}
            </span>
        }),
        _ => None,
    };
    let failure = move || match state.get() {
        State::Failed(reason) => Some(view! {
            <p class="notice bad" role="alert">
                {reason}
            </p>
        }),
        _ => None,
    };

    view! {
        <form
            method="post"
            action=action
            enctype="multipart/form-data"
            node_ref=form
            on:submit=submit
        >
            {children()}
            {failure}
            <div class="actions">
                <button class="primary" disabled=is_sending>
                    {label}
                </button>
                {progress}
            </div>
        </form>
    }
}

fn total_file_bytes(data: &FormData) -> f64 {
    let values = data.values().into_iter().flatten();
    values
        .filter_map(|value| Some(value.dyn_ref::<File>()?.size()))
        .sum()
}

/// Starts the upload. It uses `XMLHttpRequest`, because `fetch` does not report an upload's
/// progress.
fn send(form: &HtmlFormElement, data: &FormData, state: RwSignal<State>) -> Result<(), JsValue> {
    let request = XmlHttpRequest::new()?;
    request.open("POST", &form.action())?;

    let on_progress = Closure::<dyn Fn(ProgressEvent)>::new(move |event: ProgressEvent| {
        state.set(State::Sending(event.loaded() / event.total().max(1.0)));
    });
    request
        .upload()?
        .set_onprogress(Some(on_progress.into_js_value().unchecked_ref()));

    let answered = request.clone();
    let on_end = Closure::once_into_js(move || match answered.status() {
        // The sign-in page would take the place of the form, and of the files that were chosen.
        Ok(200) if answered.response_url().ends_with("/login") => {
            state.set(State::Failed(SIGNED_OUT.into()));
        }
        Ok(200) => drop(window().location().assign(&answered.response_url())),
        _ => state.set(State::Failed(failure_reason(&answered))),
    });
    request.set_onloadend(Some(on_end.unchecked_ref()));

    request.send_with_opt_form_data(Some(data))?;
    state.set(State::Sending(0.0));
    Ok(())
}

/// Returns the error on the page that the server answered with, or else the likely cause.
fn failure_reason(answer: &XmlHttpRequest) -> String {
    let page = answer
        .response_text()
        .ok()
        .flatten()
        .and_then(|html| browser::parse_page(&html));
    let server_message = page.and_then(|page| {
        page.query_selector("[role=alert], .sheet p")
            .ok()??
            .text_content()
    });
    server_message.unwrap_or_else(|| match answer.status() {
        Ok(413) => "The upload is larger than the proxy in front of this server allows.".into(),
        _ => "The upload was cut off. Check your connection and try again.".into(),
    })
}
