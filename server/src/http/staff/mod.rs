//! Staff requests. Who may call a handler is the type of its first argument.

mod accounts;
mod audits;
mod auth;
mod captions;
mod conditions;
mod expired;
mod exports;
mod images;
mod lexicon;
mod log;
mod login;
mod new_study;
mod notices;
mod origin;
mod pay;
mod results;
mod review;
mod sessions;
mod settings;
mod studies;
mod submissions;
mod upload;

use std::fmt::Display;

use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::response::Response;
pub(super) use login::SignInThrottle;
use serde::Deserialize;

use super::App;
use super::error::explain_rejection;
use super::page::see_other;
use super::router::Routes;

pub(super) fn routes() -> Routes {
    [
        accounts::routes,
        audits::routes,
        pay::routes,
        captions::routes,
        exports::routes,
        lexicon::routes,
        conditions::routes,
        images::routes,
        log::routes,
        new_study::routes,
        settings::routes,
        login::routes,
        studies::routes,
        submissions::routes,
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
    pairs.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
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
