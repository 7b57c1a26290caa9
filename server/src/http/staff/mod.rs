//! Staff requests. Who may call a handler is the type of its first argument.

mod accounts;
mod audit;
mod audit_texts;
mod audit_upload;
mod auth;
mod benchmarks;
mod checks;
mod collect;
mod errors;
mod expired;
mod fields;
mod images;
mod invitations;
mod jobs;
mod models;
mod notices;
mod origin;
mod pay;
mod recordings;
mod release;
mod results;
mod review;
mod study;
mod upload;

use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::routing::any;
pub(super) use fields::{FormFields, PageQuery, value, version_of};

use super::error::explain_rejection;
use super::router::Routes;
use super::{App, public, sessions};

pub(super) fn routes() -> Routes {
    [
        accounts::users::routes,
        accounts::tokens::routes,
        audit::routes,
        audit_texts::routes,
        results::texts::routes,
        study::plan::routes,
        benchmarks::routes,
        pay::routes,
        results::gallery::routes,
        results::exports::routes,
        study::lexicon::routes,
        study::conditions::routes,
        images::set::routes,
        images::upload::routes,
        invitations::routes,
        jobs::routes,
        models::routes,
        accounts::log::routes,
        study::new_study::routes,
        study::simple_study::routes,
        study::settings::routes,
        accounts::login::routes,
        study::studies::routes,
        study::survey::routes,
        study::wording::routes,
        collect::routes,
        checks::routes,
        recordings::routes,
        study::lookalikes::routes,
        release::routes,
        review::routes,
        results::routes,
    ]
    .into_iter()
    .fold(Routes::default(), |all, routes| all.merge(routes()))
}

/// Adds sessions, and the check that a POST came from one of our own pages.
pub(super) fn guarded(router: Router<App>, app: &App) -> Router<App> {
    router
        .route("/admin/{*unknown}", any(public::not_found))
        .layer(from_fn_with_state(app.clone(), jobs::leave_slow_jobs))
        .layer(from_fn(expired::keep_form))
        .layer(map_response(explain_rejection))
        .layer(from_fn_with_state(app.clone(), errors::keep_navigation))
        .layer(sessions::layer(app))
        .layer(from_fn_with_state(app.clone(), origin::check))
}
