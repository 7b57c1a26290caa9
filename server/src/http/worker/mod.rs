//! Workers' requests. They need no script and no cookie: after consent, the unguessable token in
//! their address is all that identifies them.

mod arrival;
mod form;
mod task;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tacit_app::pages::worker::DeadEnd;
use tacit_app::routes;

use super::page::page_with;
use super::router::Routes;
use crate::service::Error;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::ARRIVE, arrival::arrive)
        .post(routes::ARRIVE, arrival::answer)
        .get(routes::DECLINED, arrival::declined)
        .get(routes::TASK, task::show)
        .post(routes::TASK, task::submit)
        .post(routes::SAVE, task::save)
        .get(routes::DONE, task::done)
        .post(routes::DONE, task::comment)
}

/// Why a worker cannot go on.
enum Stop {
    DeadEnd(StatusCode, DeadEnd),
    Failed(Error),
}

type Answer = Result<Response, Stop>;

const UNKNOWN_ADDRESS: Stop = Stop::DeadEnd(StatusCode::NOT_FOUND, DeadEnd::BrokenLink);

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
