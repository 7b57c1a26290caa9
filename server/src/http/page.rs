//! Turns a page into a response, and gives every response its security headers.

use std::fs::File;
use std::io::{self, Seek};

use axum::body::Body;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE,
    REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{Extensions, HeaderMap, HeaderName, HeaderValue, StatusCode, Version};
use axum::response::{Html, IntoResponse, Redirect, Response};
use tacit_app::components::shell::{self, Page, Rendered};
use tokio_util::io::ReaderStream;

use super::assets;

/// Renders a page, with a security policy that allows only its own scripts.
pub(super) fn page(build: impl FnOnce() -> Page) -> Response {
    let Rendered {
        html,
        nonce,
        has_remote_images,
    } = shell::render(&assets::FOR_PAGES, build);
    let remote_sources = if has_remote_images {
        " https: http:"
    } else {
        ""
    };
    let policy = format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; \
         style-src 'self'; img-src 'self'{remote_sources}; media-src 'self'; connect-src 'self'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'"
    );
    ([(CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response()
}

/// Renders a page with this status.
pub(super) fn page_with(status: StatusCode, build: impl FnOnce() -> Page) -> Response {
    (status, page(build)).into_response()
}

/// Renders a form again, with its text in place and the reason why it was refused. The status is
/// 422 whatever the kind of refusal.
pub(super) fn refused(build: impl FnOnce() -> Page) -> Response {
    page_with(StatusCode::UNPROCESSABLE_ENTITY, build)
}

pub(super) fn see_other(path: impl AsRef<str>) -> Response {
    Redirect::to(path.as_ref()).into_response()
}

/// Tells the compression layer whether a response is a page.
pub(super) fn is_html(_: StatusCode, _: Version, headers: &HeaderMap, _: &Extensions) -> bool {
    headers
        .get(CONTENT_TYPE)
        .is_some_and(|content_type| content_type.as_bytes().starts_with(b"text/html"))
}

/// Adds each security header that the response has not set itself.
pub(super) async fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in [
        // A worker's address is their secret, and must not follow them to another site.
        (REFERRER_POLICY, "same-origin"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-store"),
        (
            CONTENT_SECURITY_POLICY,
            "default-src 'none'; frame-ancestors 'none'",
        ),
    ] {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Returns the headers of a download. `name` is made of a slug and fixed words, so it needs no
/// escaping.
pub(super) fn attachment(name: &str) -> [(HeaderName, String); 2] {
    [
        (CONTENT_TYPE, assets::download_content_type(name).into()),
        (
            CONTENT_DISPOSITION,
            format!("attachment; filename=\"{name}\""),
        ),
    ]
}

/// Answers with all that has just been written to a temporary file, as a download.
pub(super) fn written_file(name: &str, mut file: File) -> io::Result<Response> {
    let length = file.stream_position()?;
    file.rewind()?;
    let body = Body::from_stream(ReaderStream::with_capacity(
        tokio::fs::File::from_std(file),
        1 << 16,
    ));
    Ok((attachment(name), [(CONTENT_LENGTH, length)], body).into_response())
}
