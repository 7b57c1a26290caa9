//! The list of studies, and each study's overview.

use axum::Form;
use axum::extract::{Path, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::domain::id::ConditionId;
use tacit_app::domain::study::Study;
use tacit_app::domain::{parse, prolific};
use tacit_app::pages::admin::overview::Overview;
use tacit_app::pages::admin::studies::{self as list_page, StudyRow};
use tacit_app::routes;

use super::auth::{InStudy, Researcher, Reviewer, WithId};
use crate::http::App;
use crate::http::error::refusal;
use crate::http::page::{page, refused, see_other};
use crate::http::router::Routes;
use crate::service::{Core, Result, arrival, demo, review, studies};

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::STUDIES, list)
        .get(routes::STUDY, show)
        .post(routes::STUDY_STATE, set_state)
        .post(routes::TRY_CONDITION, try_condition)
}

async fn list(staff: Reviewer, State(core): State<Core>) -> Result<Response> {
    let row = |(study, (batches, counted))| StudyRow { study, batches, counted };
    let rows = studies::list(&core).await?.into_iter().map(row).collect();
    Ok(page(|| list_page::page(&staff.0, rows)))
}

async fn show(
    staff: Researcher,
    State(app): State<App>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let overview = overview(&app, study).await?;
    Ok(page(|| overview.page(&staff.0)))
}

#[derive(Deserialize)]
struct StateForm {
    state: String,
}

async fn set_state(
    staff: Researcher,
    State(app): State<App>,
    InStudy(study): InStudy,
    Form(form): Form<StateForm>,
) -> Result<Response> {
    let state = parse::variant(&form.state)?;
    match refusal(studies::set_state(&app.core, &staff.actor(), &study, state).await)? {
        Ok(()) => Ok(see_other(routes::STUDY.path(&study.settings.slug))),
        Err(error) => {
            let overview = Overview { error: Some(error), ..overview(&app, study).await? };
            Ok(refused(|| overview.page(&staff.0)))
        }
    }
}

async fn try_condition(
    _: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(WithId { id }): Path<WithId<ConditionId>>,
) -> Result<Response> {
    Ok(see_other(routes::TASK.path(arrival::try_condition(&core, &study, id).await?)))
}

async fn overview(App { core, config, .. }: &App, study: Study) -> Result<Overview> {
    let slug = &study.settings.slug;
    let (hits, labelled_hits) = review::count(core, &study).await?;
    let demo_worker_url = || format!("{}?{}", routes::ARRIVE.path(slug), demo::worker_query(core));
    Ok(Overview {
        progress: studies::progress(core, &study).await?,
        hits,
        labelled_hits,
        prolific_url: config.public_url.study_link(slug, prolific::LINK_TEMPLATE),
        demo_worker_url: config.is_demo.then(demo_worker_url),
        error: None,
        study,
    })
}
