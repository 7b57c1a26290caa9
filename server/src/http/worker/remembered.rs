//! The cookie by which a browser finds its way back to its work, where the study's link is too
//! easy to come by to do so. The worker's own link does the same.

use axum::http::HeaderMap;
use axum::http::header::{COOKIE, HeaderName, SET_COOKIE};
use tacit_domain::study::Study;
use tower_sessions::cookie::time::Duration;
use tower_sessions::cookie::{Cookie, SameSite};
use uuid::Uuid;

use crate::http::PublicUrl;

const PATH: &str = "/s";
const LIFETIME: Duration = Duration::days(90);

fn cookie_name(study: &Study) -> String {
    format!("tacit_work_{}", study.id)
}

/// Returns the token that the browser was last given for this study.
pub(super) fn token(headers: &HeaderMap, study: &Study) -> Option<Uuid> {
    // Another program on this host may have set a cookie that is not ASCII.
    let lines = headers
        .get_all(COOKIE)
        .iter()
        .map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies
        .find(|cookie| cookie.name() == cookie_name(study))?
        .value()
        .parse()
        .ok()
}

/// Returns the header that has the browser remember this token.
pub(super) fn header(
    study: &Study,
    token: Uuid,
    public_url: &PublicUrl,
) -> [(HeaderName, String); 1] {
    let cookie = Cookie::build((cookie_name(study), token.to_string()))
        .path(PATH)
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(public_url.is_https())
        .max_age(LIFETIME);
    [(SET_COOKIE, cookie.to_string())]
}
