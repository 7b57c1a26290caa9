//! The pages on which a worker's request ends early.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tacit_app::pages::worker::DeadEnd;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::Study;
use tacit_domain::wording::Wording;

use crate::http::page::page_with;
use crate::service::{Core, Error, study};

/// Why a worker cannot go on.
pub(super) enum Stop {
    DeadEnd(StatusCode, DeadEnd, Wording),
    Failed(Error),
}

pub(super) type Answer = Result<Response, Stop>;

impl Stop {
    pub fn in_study(study: &Study, status: StatusCode, dead_end: DeadEnd) -> Self {
        Self::DeadEnd(status, dead_end, study.settings.wording())
    }

    /// Answers an address that belongs to no study. It speaks of Prolific only if all studies use it.
    pub async fn unknown_address(core: &Core) -> Self {
        let recruitment = match study::all_use_prolific(core).await {
            Ok(true) => Recruitment::Prolific,
            Ok(false) => Recruitment::Panel,
            Err(error) => return Self::Failed(error),
        };
        Self::DeadEnd(
            StatusCode::NOT_FOUND,
            DeadEnd::BrokenLink,
            Wording::english(recruitment),
        )
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl IntoResponse for Stop {
    fn into_response(self) -> Response {
        match self {
            Self::DeadEnd(status, dead_end, wording) => {
                page_with(status, || dead_end.page(&wording))
            }
            Self::Failed(error) => error.into_response(),
        }
    }
}
