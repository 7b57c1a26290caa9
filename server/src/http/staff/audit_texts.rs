//! The words that differ between two audits, and the captions behind a bar of an audit's omissions.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use tacit_app::pages::staff::audit::texts as pages;
use tacit_app::routes;
use tacit_service::results::omitted;
use tacit_service::{Core, Result, audit, study};

use super::auth::Researcher;
use super::results::texts::add_ticked;
use super::{FormFields, value};
use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::AUDIT_WORDS, show_words)
        .post(routes::AUDIT_WORDS, add_type)
        .get(routes::AUDIT_OBJECTS, show_category)
}

async fn words_page(
    staff: &Researcher,
    core: &Core,
    query: &FormFields,
    typed: &FormFields,
    error: Option<String>,
) -> Result<Response> {
    let words = audit::words(core, ["first", "second"].map(|name| value(query, name))).await?;
    let studies = study::all(core)
        .await?
        .into_iter()
        .filter(|study| study.settings.task.makes_captions() && !study.is_archived);
    let studies: Vec<_> = studies.map(|study| study.settings.slug).collect();
    let is_refused = error.is_some();
    let view = || pages::words(&staff.frame, &words, &studies, typed, error);
    Ok(if is_refused {
        refused(view)
    } else {
        page(view)
    })
}

async fn show_words(
    staff: Researcher,
    State(core): State<Core>,
    Query(query): Query<FormFields>,
) -> Result<Response> {
    words_page(&staff, &core, &query, &Vec::new(), None).await
}

/// The words come from other captions than the study's, so its own can test them.
async fn add_type(
    staff: Researcher,
    State(core): State<Core>,
    Query(query): Query<FormFields>,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let study = study::get(&core, value(&fields, "study")).await?;
    match refusal(add_ticked(&staff, &core, &study, &fields, false).await)? {
        Ok(response) => Ok(response),
        Err(error) => words_page(&staff, &core, &query, &fields, Some(error)).await,
    }
}

async fn show_category(
    staff: Researcher,
    State(core): State<Core>,
    Path(name): Path<String>,
    Query(query): Query<FormFields>,
) -> Result<Response> {
    let saved = audit::get(&core, &name).await?;
    let category = value(&query, "category");
    let photos = omitted::in_audit(&core, &saved, category).await?;
    Ok(page(|| {
        pages::category(&staff.frame, &saved, category, &photos)
    }))
}
