//! The secret in a worker's own address, and what to answer when it leads to no work.

use axum::extract::{FromRequestParts, Path};
use axum::http::StatusCode;
use axum::http::request::Parts;
use tacit_app::pages::worker::{DeadEnd, NotSaved, OwnLink};
use tacit_app::routes;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::wording::Wording;
use tacit_domain::words;
use tacit_service::collect::task::{self, StoredTask};
use tacit_service::{Core, Error};
use uuid::Uuid;

use super::form::Fields;
use super::stop::{Answer, Stop};
use crate::http::App;
use crate::http::error::log;
use crate::http::page::page_with;

pub(super) struct Token(pub Uuid);

impl FromRequestParts<App> for Token {
    type Rejection = Stop;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Stop> {
        let path = Path::<String>::from_request_parts(parts, app).await.ok();
        let token = path.and_then(|Path(token)| token.parse().ok());
        token.map(Self).ok_or_else(Stop::unknown_address)
    }
}

/// Loads all that a worker's pages show.
pub(super) async fn load_task(core: &Core, token: Uuid) -> Result<StoredTask, Stop> {
    match task::load(core, token).await {
        Ok(loaded) => Ok(loaded),
        Err(error) => Err(stop_for(core, token, error).await),
    }
}

/// Chooses the page for an error. A worker whose work was erased is told so, and not that their
/// link is broken.
pub(super) async fn stop_for(core: &Core, token: Uuid, error: Error) -> Stop {
    if !matches!(error, Error::NotFound(_)) {
        return error.into();
    }
    match task::origin(core, token).await {
        Ok(Some(origin)) => {
            let dead_end = if origin.is_erased {
                DeadEnd::Erased
            } else {
                DeadEnd::BrokenLink
            };
            Stop::in_study(&origin.study, StatusCode::NOT_FOUND, dead_end)
        }
        Ok(None) => Stop::unknown_address(),
        Err(error) => error.into(),
    }
}

/// Answers a fault of the server's with a page that holds all that was posted, and can send it
/// again. It is in English if the study cannot be read either.
pub(super) async fn not_saved_page(
    core: &Core,
    token: Uuid,
    error: Error,
    fields: Fields,
) -> Answer {
    let Error::Internal(cause) = error else {
        return Err(stop_for(core, token, error).await);
    };
    log(&cause);
    let wording = match task::origin(core, token).await {
        Ok(Some(origin)) => origin.study.settings.wording(),
        Ok(None) | Err(_) => Wording::english(Recruitment::Open),
    };
    let fields = fields
        .0
        .into_iter()
        .map(|(name, value)| (name, words::clean(&value)))
        .collect();
    Ok(page_with(StatusCode::SERVICE_UNAVAILABLE, || {
        NotSaved { wording, fields }.page()
    }))
}

/// Returns the address that a worker is asked to keep, where the study's link would not lead back.
pub(super) fn own_link(app: &App, loaded: &StoredTask) -> Option<OwnLink> {
    let settings = &loaded.study.settings;
    let is_needed = settings
        .recruitment
        .needs_own_link(loaded.participant_id.as_ref());
    is_needed.then(|| OwnLink {
        url: format!(
            "{}{}",
            app.config.public_url,
            routes::TASK.path(loaded.submission.token)
        ),
        open_study_url: (settings.recruitment == Recruitment::Open)
            .then(|| routes::ARRIVE.path(&settings.slug)),
    })
}
