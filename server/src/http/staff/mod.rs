//! Staff requests. Who may call a handler is the type of its first argument.

mod accounts;
pub mod audit;
mod auth;
pub mod collect;
mod expired;
mod images;
mod notices;
mod origin;
mod pay;
mod results;
mod review;
mod sessions;
pub mod study;
mod upload;

use std::fmt::Display;

pub(super) use accounts::login::SignInThrottle;
use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::response::Response;
use serde::Deserialize;

use super::App;
use super::error::explain_rejection;
use super::page::see_other;
use super::router::Routes;

pub(super) fn routes() -> Routes {
    [
        accounts::routes,
        audit::routes,
        pay::routes,
        results::captions::routes,
        results::exports::routes,
        study::lexicon::routes,
        study::conditions::routes,
        images::routes,
        accounts::log::routes,
        study::new_study::routes,
        study::settings::routes,
        accounts::login::routes,
        study::studies::routes,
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
        .layer(from_fn(expired::keep_form))
        .layer(map_response(explain_rejection))
        .layer(sessions::layer(app))
        .layer(from_fn_with_state(app.clone(), origin::check))
}

/// A form's fields, by name and value.
type Pairs = Vec<(String, String)>;

fn value<'a>(pairs: &'a Pairs, name: &str) -> &'a str {
    pairs
        .iter()
        .find(|(own, _)| own == name)
        .map_or("", |(_, value)| value)
}

#[derive(Deserialize)]
struct PageQuery {
    page: Option<usize>,
}

/// The query of a page that follows a change.
#[derive(Deserialize)]
struct Saved {
    saved: Option<String>,
}

impl Saved {
    fn at(path: impl Display) -> Response {
        see_other(format!("{path}?saved"))
    }
}
