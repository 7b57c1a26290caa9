//! Looking a study's lookalikes over.

use axum::extract::{Query, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::paging::Paging;
use tacit_app::pages::staff::study::lookalikes as pages;
use tacit_app::routes;
use tacit_service::{Core, Result, lookalikes};

use crate::http::page::page;
use crate::http::router::Routes;
use crate::http::staff::auth::{InStudy, Researcher};

const GROUPS_PER_PAGE: usize = 30;

pub(in crate::http::staff) fn routes() -> Routes {
    Routes::default().get(routes::LOOKALIKES, show)
}

#[derive(Deserialize)]
struct Wanted {
    among: Option<usize>,
    page: Option<usize>,
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(wanted): Query<Wanted>,
) -> Result<Response> {
    let number = wanted.page.unwrap_or(1).max(1);
    let listing = lookalikes::list(&core, &study, wanted.among, number, GROUPS_PER_PAGE).await?;
    let paging = Paging::new(wanted.page, GROUPS_PER_PAGE, listing.total);
    Ok(page(|| pages::page(&staff.frame, &study, &listing, paging)))
}
