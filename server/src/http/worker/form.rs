//! Reads a worker's form so that one bad field never costs the others: an enormous field is cut, and
//! bytes that are not text are replaced.

use std::collections::HashMap;

use axum::extract::{DefaultBodyLimit, FromRequest, RawForm, Request};
use axum::http::StatusCode;
use axum::response::Response;
use tacit_app::islands::task::{
    REPORT_FIELD, SENT_AT_FIELD, caption_field, choice_field, problem_field, shown_field,
};
use tacit_domain::study::Settings;
use tacit_domain::words;
use tacit_service::collect::task::{Posted, PostedItem};

use crate::http::error::error_page;

/// A form or a background save may be this large. That leaves room for the longest drafts in any
/// script, at twelve bytes for each escaped character.
pub(super) const MAX_BODY_BYTES: usize = 16_000_000;
const MAX_FIELD_CHARS: usize = 1_000_000;
/// axum's `Form` has no such limit, so a body of tiny fields would take many times its size.
const MAX_FIELDS: usize = 1_000;

/// The fields of a worker's form, by name.
pub(super) struct Fields(pub HashMap<String, String>);

impl<S: Send + Sync> FromRequest<S> for Fields {
    type Rejection = Response;

    async fn from_request(mut request: Request, state: &S) -> Result<Self, Response> {
        DefaultBodyLimit::max(MAX_BODY_BYTES).apply(&mut request);
        let RawForm(body) = RawForm::from_request(request, state)
            .await
            .map_err(|rejection| unreadable_form_page(rejection.status()))?;
        let fields = form_urlencoded::parse(&body)
            .take(MAX_FIELDS)
            .map(|(name, value)| {
                let value = words::truncate(&value, MAX_FIELD_CHARS).to_owned();
                (name.into_owned(), value)
            });
        Ok(Self(fields.collect()))
    }
}

fn unreadable_form_page(status: StatusCode) -> Response {
    let reason = match status {
        StatusCode::UNSUPPORTED_MEDIA_TYPE => "the request was not a form",
        StatusCode::PAYLOAD_TOO_LARGE => "the form holds far too much text",
        _ => "the form did not arrive whole",
    };
    let text = format!("{reason}. Go back and try again: what was saved before is still there");
    error_page(status, "That was not saved", &text)
}

impl Fields {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Reads the fields as the task form. Any action but a finish is taken as a save, which can do
    /// no harm.
    pub fn task(&self) -> Posted {
        let item = |position| {
            let text = self.get(&caption_field(position));
            let choice = self.get(&choice_field(position));
            let problem = self.get(&problem_field(position));
            text.or(choice).or(problem).map(|_| PostedItem {
                text: text.map(words::clean),
                choice: choice.map(Into::into),
                problem: problem.and_then(|problem| problem.parse().ok()),
            })
        };
        let shown = |position| self.get(&shown_field(position))?.parse().ok();
        let positions = 0..Settings::MAX_ITEMS_PER_WORKER;
        Posted {
            items: positions.clone().map(item).collect(),
            shown: positions.map(shown).collect(),
            page_sent_at: self.get(SENT_AT_FIELD).and_then(|at| at.parse().ok()),
            report: self
                .get(REPORT_FIELD)
                .and_then(|report| serde_json::from_str(report).ok()),
            finish: self.get("action") == Some("finish"),
        }
    }
}
