//! The list of studies, and each study's overview.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::study::links::Reach;
use tacit_app::pages::staff::study::overview::{Overview, PHOTOS_SHOWN};
use tacit_app::pages::staff::study::studies as list_page;
use tacit_app::routes;
use tacit_domain::parse;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::review::console::Queue;
use tacit_domain::study::Study;
use tacit_domain::study::checklist::Warning;
use tacit_service::checks::setup;
use tacit_service::collect::invitations;
use tacit_service::install::demo;
use tacit_service::results::power;
use tacit_service::review::queue::ReviewSession;
use tacit_service::study::{self, budget, growth, listings};
use tacit_service::{Core, Result};

use crate::http::App;
use crate::http::error::refusal;
use crate::http::page::{page, refused, see_other};
use crate::http::router::Routes;
use crate::http::staff::auth::{InStudy, Researcher, Reviewer};
use crate::http::staff::checks;

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::STUDIES, list)
        .get(routes::STUDY, show)
        .post(routes::STUDY_STATE, set_state)
        .post(routes::ADD_PHOTOS, add_photos)
}

#[derive(Deserialize)]
struct ListQuery {
    #[serde(default)]
    archived: bool,
}

async fn list(
    staff: Reviewer,
    State(core): State<Core>,
    Query(query): Query<ListQuery>,
) -> Result<Response> {
    let rows = study::list(&core).await?;
    Ok(page(|| list_page::page(&staff.frame, rows, query.archived)))
}

async fn show(
    staff: Researcher,
    State(app): State<App>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let overview = overview(&app, &staff, study).await?;
    Ok(page(|| overview.page(&staff.frame)))
}

#[derive(Deserialize)]
struct StateForm {
    state: String,
}

/// Opens, pauses or closes a study.
async fn set_state(
    staff: Researcher,
    State(app): State<App>,
    InStudy(study): InStudy,
    Form(form): Form<StateForm>,
) -> Result<Response> {
    let state = parse::variant(&form.state)?;
    match refusal(study::set_state(&app.core, &staff.actor(), &study, state).await)? {
        Ok(()) => Ok(see_other(routes::STUDY.path(&study.settings.slug))),
        Err(error) => {
            let overview = Overview {
                error: Some(error),
                ..overview(&app, &staff, study).await?
            };
            Ok(refused(|| overview.page(&staff.frame)))
        }
    }
}

async fn add_photos(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let done = growth::add_photos(&core, &staff.actor(), &study).await?;
    staff
        .report(
            &routes::STUDY.path(&study.settings.slug),
            Notice::done(done),
        )
        .await
}

/// Loads all that a study's overview shows.
async fn overview(
    App { core, config, .. }: &App,
    staff: &Researcher,
    study: Study,
) -> Result<Overview> {
    let demo_worker_url = || match study.settings.recruitment {
        Recruitment::Open => routes::START_ANEW.path(&study.settings.slug),
        _ => format!(
            "{}?{}",
            routes::ARRIVE.path(&study.settings.slug),
            demo::worker_query(core, &study.settings)
        ),
    };
    let progress = study::progress(core, &study).await?;
    let mut checklist = study::checklist(core, &study, &progress).await?;
    let reach = config.public_url.reach();
    // Where only this computer or its network is reached, the link's own advice says more.
    let is_exposed = matches!(reach, Reach::Anywhere(_)) || study.settings.uses_prolific();
    let is_unencrypted = is_exposed && !config.public_url.is_https();
    checklist
        .warnings
        .extend(is_unencrypted.then_some(Warning::NotHttps));
    let is_insecure = !config.public_url.is_https() && !matches!(reach, Reach::ThisComputer { .. });
    checklist
        .warnings
        .extend((study.has_speech && is_insecure).then_some(Warning::MicrophoneNeedsHttps));
    let finances = if staff.frame.outline.has_pay {
        Some(budget::finances(core, &study).await?)
    } else {
        None
    };
    let second_pass = if study.settings.task.makes_captions() {
        Some(checks::second_pass(core, &study).await?)
    } else {
        None
    };
    Ok(Overview {
        detectable_points: power::detectable_points(checklist.design).await?,
        checklist,
        can_create_draft: core.prolific().is_ok() && !listings::has_draft(core, &study).await?,
        progress,
        hits: ReviewSession::new(
            core,
            &study.clone().into(),
            &staff.frame.user,
            Queue::Counted,
        )?
        .counts()
        .await?,
        pace: study::pace(core, &study).await?,
        finances,
        second_pass,
        checked: setup::checked_by(core, &study).await?,
        photos: study::photos(core, &study, PHOTOS_SHOWN).await?,
        invitations: invitations::all(core, &study).await?,
        reach,
        demo_worker_url: config.is_demo.then(demo_worker_url),
        error: None,
        study,
    })
}
