//! The pages on which a worker's request ends early.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tacit_app::pages::worker::DeadEnd;

use crate::http::page::page_with;
use crate::service::Error;

/// Why a worker cannot go on.
pub(super) enum Stop {
    DeadEnd(StatusCode, DeadEnd),
    Failed(Error),
}

pub(super) type Answer = Result<Response, Stop>;

pub(super) const UNKNOWN_ADDRESS: Stop = Stop::DeadEnd(StatusCode::NOT_FOUND, DeadEnd::BrokenLink);

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error {
            Error::NotFound(_) => UNKNOWN_ADDRESS,
            error => Self::Failed(error),
        }
    }
}

impl IntoResponse for Stop {
    fn into_response(self) -> Response {
        match self {
            Self::DeadEnd(status, dead_end) => page_with(status, || dead_end.page()),
            Self::Failed(error) => error.into_response(),
        }
    }
}
