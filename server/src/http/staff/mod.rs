//! Staff requests. Who may call a handler is the type of its first argument.

mod accounts;
mod audit;
mod audit_upload;
mod auth;
mod benchmarks;
mod collect;
mod expired;
mod fields;
mod images;
mod jobs;
mod models;
mod notices;
mod origin;
mod pay;
mod results;
mod review;
mod study;
mod upload;

use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state, map_response};
pub(super) use fields::{FormFields, PageQuery, value, version_of};

use super::error::explain_rejection;
use super::router::Routes;
use super::{App, sessions};

pub(super) fn routes() -> Routes {
    [
        accounts::users::routes,
        accounts::tokens::routes,
        audit::routes,
        benchmarks::routes,
        pay::routes,
        results::captions::routes,
        results::exports::routes,
        study::lexicon::routes,
        study::conditions::routes,
        images::routes,
        jobs::routes,
        models::routes,
        accounts::log::routes,
        study::new_study::routes,
        study::settings::routes,
        accounts::login::routes,
        study::studies::routes,
        study::survey::routes,
        study::wording::routes,
        collect::routes,
        review::routes,
        results::routes,
    ]
    .into_iter()
    .fold(Routes::default(), |all, routes| all.merge(routes()))
}

/// Adds sessions, and the check that a POST came from one of our own pages.
pub(super) fn guarded(router: Router<App>, app: &App) -> Router<App> {
    router
        .layer(from_fn_with_state(app.clone(), jobs::leave_slow_jobs))
        .layer(from_fn(expired::keep_form))
        .layer(map_response(explain_rejection))
        .layer(sessions::layer(app))
        .layer(from_fn_with_state(app.clone(), origin::check))
}
