//! Keeps a form that was posted after its sign-in had expired.

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Request};
use axum::http::header::{ACCEPT, CONTENT_TYPE, HeaderName};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tacit_app::pages::staff::accounts::login::Expired;
use tacit_domain::words;

use crate::http::page::page_with;

/// Marks the response that sends someone to the sign-in page.
#[derive(Clone, Copy)]
pub(super) struct SignedOut;

/// Answers a browser with a page that holds the form and can send it again. A script is redirected.
pub(super) async fn keep_form(request: Request, next: Next) -> Response {
    if request.method() != Method::POST || !is_browsers_form(request.headers()) {
        return next.run(request).await;
    }
    let (parts, body) = request.into_parts();
    let form = match Bytes::from_request(Request::new(body), &()).await {
        Ok(form) => form,
        Err(rejection) => return rejection.into_response(),
    };
    let response = next
        .run(Request::from_parts(parts, Body::from(form.clone())))
        .await;
    if response.extensions().get::<SignedOut>().is_none() {
        return response;
    }
    let fields: Vec<_> = form_urlencoded::parse(&form)
        .map(|(name, value)| (words::clean(&name), words::clean(&value)))
        .collect();
    // A password must not be written into a page.
    if fields.is_empty() || fields.iter().any(|(name, _)| name.contains("password")) {
        return response;
    }
    page_with(StatusCode::FORBIDDEN, || Expired { fields }.page())
}

fn is_browsers_form(headers: &HeaderMap) -> bool {
    let has = |name: HeaderName, text: &str| {
        headers
            .get(name)
            .and_then(|value| value.to_str().ok())
            .is_some_and(|value| value.contains(text))
    };
    has(CONTENT_TYPE, "x-www-form-urlencoded") && has(ACCEPT, "text/html")
}
