//! Turns errors into responses. An error's kind decides the status, for a page and for JSON alike.
//! An internal cause is logged and never shown.

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::Serialize;
use tacit_app::pages::message;
use tacit_domain::study::{Key, Mistake, Setting};
use tacit_service::{Done, Error, Kind};

use super::page::page_with;

fn status_of(kind: Kind) -> StatusCode {
    match kind {
        Kind::NotFound => StatusCode::NOT_FOUND,
        Kind::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
        Kind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Kind::Forbidden => StatusCode::FORBIDDEN,
        Kind::Conflict => StatusCode::CONFLICT,
        Kind::Outside => StatusCode::BAD_GATEWAY,
        Kind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

pub(super) fn log(cause: &anyhow::Error) {
    tracing::error!("a request failed: {cause:#}");
}

/// Logs the error if it is internal, and returns what the caller may be told.
fn log_and_describe(error: &Error) -> String {
    let Error::Internal(cause) = error else {
        return error.to_string();
    };
    log(cause);
    match cause.downcast_ref::<Done>() {
        Some(done) => format!("{done}. The server’s log has the cause"),
        None => {
            "the fault is on our side, and nothing was changed. Please try again in a moment".into()
        }
    }
}

pub(super) fn error_page(status: StatusCode, title: &'static str, text: &str) -> Response {
    let shown = ShownError {
        title,
        text: text.to_owned(),
    };
    (
        Extension(shown),
        page_with(status, || message::error(title, text)),
    )
        .into_response()
}

/// What an error page says. It goes with the response, so that staff can be shown it among their own pages.
#[derive(Clone)]
pub(super) struct ShownError {
    pub title: &'static str,
    pub text: String,
}

/// The error of a route that answers with a page.
pub(super) struct PageError(pub Error);

impl From<Error> for PageError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        let Self(error) = self;
        let title = match error.kind() {
            Kind::NotFound => "Not found",
            Kind::Forbidden => "Not allowed",
            Kind::Internal => "Something went wrong",
            Kind::Invalid | Kind::TooLarge | Kind::Conflict | Kind::Outside => {
                "That cannot be done"
            }
        };
        error_page(status_of(error.kind()), title, &log_and_describe(&error))
    }
}

/// The error of a route that answers in JSON. Its body is
/// `{"error": {"kind": "not_found", "message": "there is no such study"}}`.
#[derive(Serialize)]
pub(super) struct JsonError {
    #[serde(skip)]
    status: StatusCode,
    error: ErrorDetails,
}

#[derive(Serialize)]
struct ErrorDetails {
    kind: Kind,
    message: String,
}

impl JsonError {
    /// Makes the error for a body that cannot be parsed at all.
    pub fn malformed(message: String) -> Self {
        Self {
            status: StatusCode::BAD_REQUEST,
            ..Error::invalid(message).into()
        }
    }

    /// Makes the error for a caller who has not shown who they are.
    pub fn unauthorized(message: &str) -> Self {
        Self {
            status: StatusCode::UNAUTHORIZED,
            ..Error::forbidden(message).into()
        }
    }
}

impl From<Error> for JsonError {
    fn from(error: Error) -> Self {
        Self {
            status: status_of(error.kind()),
            error: ErrorDetails {
                kind: error.kind(),
                message: log_and_describe(&error),
            },
        }
    }
}

impl IntoResponse for JsonError {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}

/// Puts on a page axum's refusal of a malformed address or form, or of the wrong method.
pub(super) async fn explain_rejection(response: Response) -> Response {
    const LONGEST_LINE: usize = 2_000;
    let status = response.status();
    if status == StatusCode::METHOD_NOT_ALLOWED {
        let text = "this address only takes a form, or takes none, so nothing was done";
        return error_page(status, "No page here", text);
    }
    let is_plain_text = response
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|content_type| content_type.as_bytes().starts_with(b"text/plain"));
    if !(status.is_client_error() && is_plain_text) {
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

/// Separates a refusal, which a form shows beside the typed text, from an error that ends the
/// request. The inner error is the refusal's text.
pub(super) fn refusal<T>(result: Result<T, Error>) -> Result<Result<T, String>, Error> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(error @ (Error::Refused { .. } | Error::Settings(_) | Error::Interrupted { .. })) => {
            Ok(Err(error.to_string()))
        }
        Err(error) => Err(error),
    }
}

/// The mistakes that belong beside settings' fields, and the text that stands above the form.
pub(super) type Mistakes = (Vec<Mistake<Setting>>, Option<String>);

/// Does what [`refusal`] does for a form of settings, and keeps each mistake with its field.
pub(super) fn mistakes<T>(result: Result<T, Error>) -> Result<Result<T, Mistakes>, Error> {
    match result {
        Err(Error::Settings(mistakes)) => {
            let lines = mistakes
                .iter()
                .map(|mistake| format!("{}: {}", mistake.key.label(), mistake.problem));
            let summary = lines.collect::<Vec<_>>().join("\n");
            Ok(Err((mistakes, Some(summary))))
        }
        other => Ok(refusal(other)?.map_err(|reason| (Vec::new(), Some(reason)))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_has_one_status_as_a_page_and_as_json() {
        let errors = || {
            [
                Error::not_found("study"),
                Error::invalid("no"),
                Error::too_large("no"),
                Error::forbidden("no"),
                Error::conflict("no"),
                Error::outside("no"),
                Error::Internal(anyhow::anyhow!("no")),
            ]
        };
        let expected = [404, 422, 413, 403, 409, 502, 500];
        let as_page = |error| PageError(error).into_response().status().as_u16();
        let as_json = |error| JsonError::from(error).into_response().status().as_u16();
        assert_eq!(errors().map(as_page), expected);
        assert_eq!(errors().map(as_json), expected);
    }

    #[test]
    fn json_names_the_kind_and_hides_an_internal_cause() {
        let body = |error| serde_json::to_string(&JsonError::from(error)).unwrap();
        assert_eq!(
            body(Error::not_found("study")),
            r#"{"error":{"kind":"not_found","message":"there is no such study"}}"#
        );
        assert_eq!(
            body(Error::Internal(anyhow::anyhow!("a secret"))),
            r#"{"error":{"kind":"internal","message":"the fault is on our side, and nothing was changed. Please try again in a moment"}}"#
        );
    }
}
