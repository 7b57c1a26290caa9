//! Staff requests. Who may call a handler is the type of its first argument.

mod auth;
mod login;
mod origin;
mod results;
mod review;
mod sessions;
mod studies;
mod submissions;

use axum::Router;
use axum::middleware::from_fn_with_state;
pub(super) use login::SignInThrottle;

use super::App;
use super::router::Routes;

pub(super) fn routes() -> Routes {
    [login::routes, studies::routes, submissions::routes, review::routes, results::routes]
        .into_iter()
        .fold(Routes::default(), |all, routes| all.merge(routes()))
}

/// Adds sessions, and the check that a POST came from one of our own pages.
pub(super) fn guarded(router: Router<App>, app: &App) -> Router<App> {
    router.layer(sessions::layer(app)).layer(from_fn_with_state(app.clone(), origin::check))
}
