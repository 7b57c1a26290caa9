//! The files that `build.rs` embedded, served precompressed from an address that changes with them.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use leptos::config::LeptosOptions;
use tacit_app::components::shell::Assets;
use tacit_app::routes;
use toml::de::DeTable;

struct Asset {
    name: &'static str,
    content_type: &'static str,
    plain: &'static [u8],
    gzip: &'static [u8],
    brotli: &'static [u8],
}

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// A browser may keep for ever whatever is named by its content.
pub(super) const CACHE_FOR_EVER: &str = "public, max-age=31536000, immutable";

/// Pages link to the embedded files through this.
pub(super) static FOR_PAGES: LazyLock<Assets> = LazyLock::new(|| Assets {
    root: routes::ASSET
        .path(VERSION, "")
        .trim_end_matches('/')
        .to_owned(),
    islands: HAS_BUNDLE.then_some(leptos_options().expect("Leptos.toml is valid")),
});

/// Leptos's own reader of this file would add a library of regular expressions to the binary.
fn leptos_options() -> Option<LeptosOptions> {
    let file = DeTable::parse(include_str!("../../../Leptos.toml")).ok()?;
    let package = file.get_ref().get("package")?.get_ref();
    let table = package.get("metadata")?.get_ref().get("leptos")?.get_ref();
    let setting = |key: &str| table.get(key)?.get_ref().as_str();
    let options = LeptosOptions::builder()
        .output_name(setting("output-name")?)
        .site_pkg_dir(setting("site-pkg-dir")?)
        .env(setting("env")?);
    Some(options.build())
}

/// Returns the content type of a download with this file name. Any other than the few that
/// `build.rs` lists is plain text.
pub(super) fn download_content_type(name: &str) -> &'static str {
    DOWNLOAD_TYPES
        .iter()
        .find(|(extension, _)| name.ends_with(extension))
        .map_or("text/plain; charset=utf-8", |(_, content_type)| {
            content_type
        })
}

/// Answers with an embedded file, in the smallest encoding that the browser accepts.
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
    let headers = [
        (CONTENT_TYPE, asset.content_type),
        (CACHE_CONTROL, CACHE_FOR_EVER),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_have_the_content_types_that_browsers_insist_on() {
        for (name, content_type) in [
            ("style.css", "text/css; charset=utf-8"),
            ("fallback.js", "text/javascript; charset=utf-8"),
            ("icon.svg", "image/svg+xml"),
        ] {
            let asset = ASSETS.iter().find(|asset| asset.name == name).unwrap();
            assert_eq!(asset.content_type, content_type);
        }
        for (name, content_type) in [
            ("a.csv", "text/csv; charset=utf-8"),
            ("a.json", "application/json"),
            ("a.zip", "application/zip"),
            ("a.jsonl", "text/plain; charset=utf-8"),
        ] {
            assert_eq!(download_content_type(name), content_type);
        }
    }
}
