//! The files that `build.rs` embedded, served precompressed from an address that changes with them.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use tacit_app::components::shell::Assets;
use tacit_app::routes;

struct Asset {
    name: &'static str,
    plain: &'static [u8],
    gzip: &'static [u8],
    brotli: &'static [u8],
}

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// For whatever is named by its content.
pub(super) const FOREVER: &str = "public, max-age=31536000, immutable";

pub(super) static FOR_PAGES: LazyLock<Assets> = LazyLock::new(|| Assets {
    root: routes::ASSET
        .path(VERSION, "")
        .trim_end_matches('/')
        .to_owned(),
    islands: HAS_BUNDLE.then(|| {
        leptos::config::get_config_from_str(include_str!("../../../Leptos.toml"))
            .expect("Leptos.toml is valid")
    }),
});

pub(super) async fn serve(
    Path((version, name)): Path<(String, String)>,
    request: HeaderMap,
) -> Response {
    // Another release's bundle would not fit the page. Without one, the forms still work.
    let Some(asset) = ASSETS
        .iter()
        .find(|asset| asset.name == name && version == VERSION)
    else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let content_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    let headers = [
        (CONTENT_TYPE, content_type),
        (CACHE_CONTROL, FOREVER),
        (VARY, "accept-encoding"),
    ];
    let accepted = request
        .get(ACCEPT_ENCODING)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    let is_accepted = |encoding: &str| accepted.split(',').any(|offer| offer.trim() == encoding);
    match [("br", asset.brotli), ("gzip", asset.gzip)]
        .into_iter()
        .find(|(name, _)| is_accepted(name))
    {
        Some((encoding, body)) => (headers, [(CONTENT_ENCODING, encoding)], body).into_response(),
        None => (headers, asset.plain).into_response(),
    }
}
