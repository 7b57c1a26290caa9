//! Answers with a recording. A browser asks for parts of one to seek in it, and Safari plays none that it cannot ask so of.

use axum::body::Bytes;
use axum::http::header::{ACCEPT_RANGES, CONTENT_RANGE, CONTENT_TYPE, RANGE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use http_range_header::parse_range_header;

pub(super) fn response(wav: Vec<u8>, request: &HeaderMap) -> Response {
    let headers = [(CONTENT_TYPE, "audio/wav"), (ACCEPT_RANGES, "bytes")];
    let (length, wav) = (wav.len(), Bytes::from(wav));
    let asked = request
        .get(RANGE)
        .and_then(|range| parse_range_header(range.to_str().ok()?).ok());
    let ranges = asked.and_then(|ranges| ranges.validate(length as u64).ok());
    let part = match ranges.as_deref() {
        Some([range]) => usize::try_from(*range.start())
            .ok()
            .zip(usize::try_from(*range.end()).ok()),
        _ => None,
    };
    // HTTP lets a server answer any range with the whole.
    let Some((first, last)) = part.filter(|(first, last)| first <= last && *last < length) else {
        return (headers, wav).into_response();
    };
    let range = [(CONTENT_RANGE, format!("bytes {first}-{last}/{length}"))];
    (
        StatusCode::PARTIAL_CONTENT,
        headers,
        range,
        wav.slice(first..=last),
    )
        .into_response()
}
