//! Refuses a staff POST that another site made a browser send.

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;

use crate::http::error::error_page;
use crate::http::{App, PublicUrl};

/// Refuses a request that may change something, unless it comes from this site.
pub(super) async fn check(State(app): State<App>, request: Request, next: Next) -> Response {
    if request.method().is_safe() || is_from_this_site(request.headers(), &app.config.public_url) {
        return next.run(request).await;
    }
    let text =
        "this form was sent from another site. If it was not, the server’s --public-url is wrong";
    error_page(StatusCode::FORBIDDEN, "Refused", text)
}

fn is_from_this_site(headers: &HeaderMap, public_url: &PublicUrl) -> bool {
    let header = |name: &str| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    let is_this_site = |origin: &str| {
        let host = origin.split_once("://").map(|(_, host)| host);
        origin == public_url.to_string()
            || host.is_some_and(|host| Some(host) == header(HOST.as_str()))
    };
    match (header("sec-fetch-site"), header(ORIGIN.as_str())) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => is_this_site(origin),
        // Browsers send at least one of the two, so this is a script that was given the cookie.
        (None, None) => true,
    }
}
