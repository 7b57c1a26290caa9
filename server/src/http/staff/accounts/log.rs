//! The log of who changed what.

use axum::extract::{Query, State};
use axum::response::Response;
use tacit_app::components::parts::Paging;
use tacit_app::pages::staff::Frame;
use tacit_app::pages::staff::accounts::log;
use tacit_app::routes;
use tacit_domain::study::Study;

use crate::http::page::page;
use crate::http::router::Routes;
use crate::http::staff::PageQuery;
use crate::http::staff::auth::{Admin, InStudy, Researcher};
use crate::service::{Core, Result, changes};

const PER_PAGE: usize = 100;

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::LOG, everything)
        .get(routes::STUDY_LOG, of_study)
}

async fn everything(
    staff: Admin,
    State(core): State<Core>,
    Query(query): Query<PageQuery>,
) -> Result<Response> {
    show(&core, &staff.0, None, query).await
}

async fn of_study(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<PageQuery>,
) -> Result<Response> {
    show(&core, &staff.0, Some(&study), query).await
}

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
