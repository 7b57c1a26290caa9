//! What a route can run: an async function of extractors, which may fail with a service's error.
//!
//! axum's own handlers cannot return that error, which belongs to another crate. These all have one
//! type too, so axum's routing is compiled once and not for every route.

use std::pin::Pin;
use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::response::{IntoResponse, Response};

use super::App;
use super::error::{JsonError, PageError};

type Responding = Pin<Box<dyn Future<Output = Response> + Send>>;

pub(super) type AnyHandler = Arc<dyn Fn(App, Request) -> Responding + Send + Sync>;

/// `Arguments` only keeps the implementations for different numbers of them apart.
pub(super) trait Handler<Arguments> {
    fn into_any(self) -> AnyHandler;
}

/// What a handler can return.
pub(super) trait Reply {
    fn respond(self) -> Response;
}

impl Reply for Response {
    fn respond(self) -> Response {
        self
    }
}

impl Reply for tacit_service::Error {
    fn respond(self) -> Response {
        PageError(self).into_response()
    }
}

impl Reply for JsonError {
    fn respond(self) -> Response {
        self.into_response()
    }
}

impl<T: IntoResponse, E: Reply> Reply for Result<T, E> {
    fn respond(self) -> Response {
        self.map_or_else(E::respond, T::into_response)
    }
}

impl<F, Fut> Handler<()> for F
where
    F: Fn() -> Fut + Copy + Send + Sync + 'static,
    Fut: Future<Output: Reply> + Send,
{
    fn into_any(self) -> AnyHandler {
        Arc::new(move |_, _| Box::pin(async move { self().await.respond() }))
    }
}

/// Implements [`Handler`] for functions of these arguments and a last one, which may read the body.
macro_rules! handler_of {
    ($($value:ident: $type:ident),*) => {
        impl<F, Fut, Via, $($type,)* Last> Handler<(Via, $($type,)* Last)> for F
        where
            F: Fn($($type,)* Last) -> Fut + Copy + Send + Sync + 'static,
            Fut: Future<Output: Reply> + Send,
            $($type: FromRequestParts<App> + Send,)*
            Last: FromRequest<App, Via> + Send,
        {
            fn into_any(self) -> AnyHandler {
                Arc::new(move |app, request| Box::pin(async move {
                    #[allow(unused_mut, reason = "a function may have only its last argument")]
                    let (mut parts, body) = request.into_parts();
                    $(let $value = match $type::from_request_parts(&mut parts, &app).await {
                        Ok(value) => value,
                        Err(rejection) => return rejection.into_response(),
                    };)*
                    let last = match Last::from_request(Request::from_parts(parts, body), &app).await {
                        Ok(value) => value,
                        Err(rejection) => return rejection.into_response(),
                    };
                    self($($value,)* last).await.respond()
                }))
            }
        }
    };
}

handler_of!();
handler_of!(first: A);
handler_of!(first: A, second: B);
handler_of!(first: A, second: B, third: C);
handler_of!(first: A, second: B, third: C, fourth: D);
handler_of!(first: A, second: B, third: C, fourth: D, fifth: E);
