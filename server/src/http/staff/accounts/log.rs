//! The log of who changed what.

use axum::extract::{Query, State};
use axum::response::Response;
use tacit_app::components::paging::Paging;
use tacit_app::pages::staff::Frame;
use tacit_app::pages::staff::accounts::log;
use tacit_app::routes;
use tacit_domain::study::Study;
use tacit_service::{Core, Result, changes};

use crate::http::page::page;
use crate::http::router::Routes;
use crate::http::staff::PageQuery;
use crate::http::staff::auth::{Admin, InStudy, Researcher};

const PER_PAGE: usize = 100;

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::LOG, show_whole_log)
        .get(routes::STUDY_LOG, show_study_log)
}

async fn show_whole_log(
    staff: Admin,
    State(core): State<Core>,
    Query(query): Query<PageQuery>,
) -> Result<Response> {
    show(&core, &staff.frame, None, query).await
}

async fn show_study_log(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<PageQuery>,
) -> Result<Response> {
    show(&core, &staff.frame, Some(&study), query).await
}

/// Shows one page of a study's log, or of the whole log.
async fn show(
    core: &Core,
    frame: &Frame,
    study: Option<&Study>,
    query: PageQuery,
) -> Result<Response> {
    let paging = Paging::new(query.page, PER_PAGE, changes::count(core, study).await?);
    let changes = changes::list(core, study, paging.rows()).await?;
    Ok(page(|| log::page(frame, study, changes, paging)))
}
