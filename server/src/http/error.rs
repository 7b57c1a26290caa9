//! Errors as pages. An internal cause is logged and never shown.

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use tacit_app::pages::message;
use tacit_domain::study::{Key, Mistake, Setting};

use super::page::page_with;
use crate::service::{Done, Error};

pub(super) fn error_page(status: StatusCode, title: &'static str, text: &str) -> Response {
    page_with(status, || message::error(title, text))
}

pub(super) fn log(cause: &anyhow::Error) {
    tracing::error!("a request failed: {cause:#}");
}

/// axum refuses a malformed address or form with one bare line, which this puts on a page.
pub(super) async fn explain_rejection(response: Response) -> Response {
    const LONGEST_LINE: usize = 2_000;
    let status = response.status();
    let is_bare = response
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"text/plain"));
    if !(status.is_client_error() && is_bare) {
        return response;
    }
    let line = axum::body::to_bytes(response.into_body(), LONGEST_LINE)
        .await
        .unwrap_or_default();
    let text = format!(
        "part of this address or form is not valid, so nothing was done. Go back and try again ({})",
        String::from_utf8_lossy(&line)
    );
    error_page(status, "That cannot be read", &text)
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        match &self {
            Self::NotFound(what) => error_page(StatusCode::NOT_FOUND, "Not found", what),
            Self::Refused { .. } | Self::Settings(_) => error_page(
                StatusCode::UNPROCESSABLE_ENTITY,
                "That cannot be done",
                &self.to_string(),
            ),
            Self::Internal(cause) => {
                log(cause);
                let text = cause.downcast_ref::<Done>().map_or(
                    "the fault is on our side, and nothing was changed. Please try again in a moment".into(),
                    |done| format!("{done}. The server’s log has the cause"),
                );
                error_page(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "Something went wrong",
                    &text,
                )
            }
        }
    }
}

/// Parts a refusal, which a form shows beside the typed text, from an error that ends the request.
pub(super) fn refusal<T>(result: Result<T, Error>) -> Result<Result<T, String>, Error> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(error @ (Error::Refused { .. } | Error::Settings(_))) => Ok(Err(error.to_string())),
        Err(error) => Err(error),
    }
}

/// The mistakes that belong beside settings' fields, or else the refusal of the whole form.
pub(super) type Mistakes = (Vec<Mistake<Setting>>, Option<String>);

/// As [`refusal`], for a form of settings.
pub(super) fn mistakes<T>(result: Result<T, Error>) -> Result<Result<T, Mistakes>, Error> {
    match result {
        Err(Error::Settings(mistakes)) => {
            let lines = mistakes
                .iter()
                .map(|m| format!("{}: {}", m.key.label(), m.problem));
            let summary = lines.collect::<Vec<_>>().join("\n");
            Ok(Err((mistakes, Some(summary))))
        }
        other => Ok(refusal(other)?.map_err(|reason| (Vec::new(), Some(reason)))),
    }
}
