//! The cookie by which a browser finds its way back to its work, where the study's link is too
//! easy to come by to do so. The worker's own link does the same.

use axum::http::HeaderMap;
use axum::http::header::{COOKIE, HeaderName, SET_COOKIE};
use itertools::{Itertools, chain};
use tacit_domain::study::Study;
use tower_sessions::cookie::time::Duration;
use tower_sessions::cookie::{Cookie, SameSite};
use uuid::Uuid;

use crate::http::PublicUrl;

const PATH: &str = "/s";
const NAME_START: &str = "tacit_work_";
const LIFETIME: Duration = Duration::days(90);
/// Many people take their turn at a lab's computer, and a cookie holds 4 kB.
const MAX_TOKENS: usize = 30;

fn cookie_name(study: &Study) -> String {
    format!("{NAME_START}{}", study.id)
}

/// Returns the tokens that the browser has been given for this study, newest first.
pub(super) fn tokens(headers: &HeaderMap, study: &Study) -> Vec<Uuid> {
    tokens_in(headers, |name| name == cookie_name(study))
}

/// Returns the tokens that the browser has been given for other studies.
pub(super) fn tokens_elsewhere(headers: &HeaderMap, study: &Study) -> Vec<Uuid> {
    let mut tokens = tokens_in(headers, |name| {
        name.starts_with(NAME_START) && name != cookie_name(study)
    });
    tokens.truncate(MAX_TOKENS * 4);
    tokens
}

fn tokens_in(headers: &HeaderMap, is_wanted: impl Fn(&str) -> bool) -> Vec<Uuid> {
    // Another program on this host may have set a cookie that is not ASCII.
    let lines = headers
        .get_all(COOKIE)
        .iter()
        .map(|line| String::from_utf8_lossy(line.as_bytes()));
    let cookies = lines.flat_map(Cookie::split_parse).flatten();
    let wanted = cookies.filter(|cookie| is_wanted(cookie.name()));
    wanted
        .flat_map(|cookie| cookie.value().split('.').flat_map(str::parse).collect_vec())
        .collect()
}

/// Returns the header that has the browser remember this token, before the `earlier` ones.
pub(super) fn header(
    study: &Study,
    token: Uuid,
    earlier: &[Uuid],
    public_url: &PublicUrl,
) -> [(HeaderName, String); 1] {
    let tokens = chain!([&token], earlier)
        .unique()
        .take(MAX_TOKENS)
        .join(".");
    let cookie = Cookie::build((cookie_name(study), tokens))
        .path(PATH)
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(public_url.is_https())
        .max_age(LIFETIME);
    [(SET_COOKIE, cookie.to_string())]
}
