//! The pages on which a worker's request ends early.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tacit_app::pages::worker::{DeadEnd, DeadEndPage};
use tacit_domain::participant::ParticipantId;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::{Study, StudyState};
use tacit_domain::wording::Wording;
use tacit_service::Error;

use crate::http::handler::Reply;
use crate::http::page::page_with;

/// Why a worker cannot go on.
pub(super) enum Stop {
    DeadEnd(StatusCode, Box<DeadEndPage>),
    Failed(Error),
}

pub(super) type Answer = Result<Response, Stop>;

impl Stop {
    pub fn in_study(study: &Study, status: StatusCode, dead_end: DeadEnd) -> Self {
        Self::DeadEnd(
            status,
            DeadEndPage::new(dead_end, study.settings.wording()).into(),
        )
    }

    /// Turns someone away for good, with the way back to their panel if the study has one.
    pub fn screened_out(study: &Study, id: Option<&ParticipantId>, dead_end: DeadEnd) -> Self {
        let address = study.settings.screen_out_url.as_ref().zip(id);
        let page = DeadEndPage {
            screen_out_url: address.map(|(address, id)| address.filled(id.as_str(), "")),
            ..DeadEndPage::new(dead_end, study.settings.wording())
        };
        Self::DeadEnd(StatusCode::OK, page.into())
    }

    /// Turns away someone who has taken part. On a panel they may be a finisher in another browser,
    /// who is owed the debrief.
    pub fn took_part(study: &Study) -> Self {
        let settings = &study.settings;
        let is_debriefed = study.state == StudyState::Closed && !settings.uses_prolific();
        let page = DeadEndPage {
            debrief: settings.debrief.clone().filter(|_| is_debriefed),
            ..DeadEndPage::new(DeadEnd::AlreadyTookPart, settings.wording())
        };
        Self::DeadEnd(StatusCode::OK, page.into())
    }

    /// Answers an address that belongs to no study. Its study may have been deleted, so nothing says
    /// where the visitor came from.
    pub fn unknown_address() -> Self {
        Self::unknown_address_from(Recruitment::Open)
    }

    pub fn unknown_address_from(recruitment: Recruitment) -> Self {
        let page = DeadEndPage::new(DeadEnd::BrokenLink, Wording::english(recruitment));
        Self::DeadEnd(StatusCode::NOT_FOUND, page.into())
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Reply for Stop {
    fn respond(self) -> Response {
        self.into_response()
    }
}

impl IntoResponse for Stop {
    fn into_response(self) -> Response {
        match self {
            Self::DeadEnd(status, dead_end) => page_with(status, || dead_end.page()),
            Self::Failed(error) => error.respond(),
        }
    }
}
