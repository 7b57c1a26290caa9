//! What anyone may fetch. A photo's address is its digest, which cannot be guessed without it.

use axum::extract::{Path, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use tacit_app::pages::message;
use tacit_app::routes;
use tacit_service::images::{self, Size};
use tacit_service::{Core, Error, Result};

use super::assets;
use super::handler::Reply;
use super::page::page;
use super::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::HOME, async || page(message::home))
        .get(routes::HEALTH, health)
        .get(routes::ASSET, assets::serve)
        .get(routes::PHOTO, |core, digest| {
            photo(core, digest, Size::Full)
        })
        .get(routes::THUMBNAIL, |core, digest| {
            photo(core, digest, Size::Thumbnail)
        })
}

/// Answers a load balancer with 200, or with 503 and the cause.
async fn health(State(core): State<Core>) -> Response {
    match core.check_health().await {
        Ok(()) => (StatusCode::OK, "ok\n").into_response(),
        Err(fault) => (StatusCode::SERVICE_UNAVAILABLE, format!("{fault}\n")).into_response(),
    }
}

async fn photo(
    State(core): State<Core>,
    Path(digest): Path<String>,
    size: Size,
) -> Result<Response> {
    let digest = digest.parse().map_err(|_| Error::not_found("photo"))?;
    let jpeg = images::photo(&core, &digest, size).await?;
    Ok((
        [
            (CONTENT_TYPE, "image/jpeg"),
            (CACHE_CONTROL, assets::CACHE_FOR_EVER),
        ],
        jpeg,
    )
        .into_response())
}

/// Answers an unknown address. It redirects one that only has a slash too many at its end, as a
/// link that was typed by hand may.
pub(super) async fn not_found(uri: Uri) -> Response {
    let path = uri.path().trim_end_matches('/');
    let is_ours = path.starts_with("/s/") || path.starts_with(routes::STUDIES.path());
    if is_ours && path != uri.path() {
        let query = uri
            .query()
            .map(|query| format!("?{query}"))
            .unwrap_or_default();
        return Redirect::temporary(&format!("{path}{query}")).into_response();
    }
    let text = if path.starts_with(routes::STUDIES.path()) {
        "there is no page at this address"
    } else {
        "there is no page at this address. If you are taking part in a study, open it again from wherever you were invited"
    };
    Error::NotFound(text.into()).respond()
}
