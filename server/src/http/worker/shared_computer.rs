//! An open study's link, in a browser that remembers somebody's work. The visitor is asked first,
//! because they may be the next person at a shared computer.

use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use tacit_app::pages::worker::WhoIsThis;
use tacit_app::routes;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::Study;
use tacit_service::{Core, study};

use super::remembered;
use super::stop::{Answer, Stop};
use crate::http::page::{page, see_other};

pub(super) fn ask(study: &Study) -> Response {
    let settings = &study.settings;
    page(|| {
        WhoIsThis {
            wording: settings.wording(),
            resume_url: routes::RESUME.path(&settings.slug),
            start_anew_url: routes::START_ANEW.path(&settings.slug),
        }
        .page()
    })
}

/// Leads to the work that the browser remembers.
pub(super) async fn resume(
    State(core): State<Core>,
    Path(slug): Path<String>,
    headers: HeaderMap,
) -> Answer {
    let study = study::find(&core, &slug).await?;
    let study = study.ok_or_else(Stop::unknown_address)?;
    let token = remembered::tokens(&headers, &study)
        .first()
        .copied()
        .filter(|_| study.settings.recruitment == Recruitment::Open);
    Ok(see_other(match token {
        Some(token) => routes::TASK.path(token),
        None => routes::ARRIVE.path(&study.settings.slug),
    }))
}
