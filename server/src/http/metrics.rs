//! Counting and logging requests. A request is known by its route's pattern alone, since its address
//! may hold Prolific ids or a worker's secret.

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::get;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;

type Labels<const N: usize> = [(&'static str, String); N];

#[derive(Clone, Debug)]
pub struct Metrics {
    requests: Family<Labels<3>, Counter>,
    seconds: Family<Labels<2>, Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            requests: Family::default(),
            seconds: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.001, 4.0, 8))
            }),
        }
    }
}

impl Metrics {
    /// Serves `/metrics`. It has a listener of its own, so that no proxy rule can make it public by
    /// mistake.
    pub async fn serve(self, listener: TcpListener) -> std::io::Result<()> {
        let mut registry = Registry::with_prefix("tacit");
        registry.register("requests", "Answered requests", self.requests);
        registry.register(
            "request_seconds",
            "The time until an answer began",
            self.seconds,
        );
        let show = async |State(registry): State<Arc<Registry>>| {
            let mut text = String::new();
            encode(&mut text, &registry).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
            Ok::<_, StatusCode>((
                [(
                    CONTENT_TYPE,
                    "application/openmetrics-text; version=1.0.0; charset=utf-8",
                )],
                text,
            ))
        };
        axum::serve(
            listener,
            Router::new()
                .route("/metrics", get(show))
                .with_state(Arc::new(registry)),
        )
        .await
    }
}

/// Logs a request, and adds it to the counts and timings.
pub(super) async fn observe(
    State(metrics): State<Metrics>,
    request: Request,
    next: Next,
) -> Response {
    let route = request
        .extensions()
        .get::<MatchedPath>()
        .map_or("other", MatchedPath::as_str)
        .to_owned();
    // A client may make up any number of methods.
    let method = [Method::GET, Method::POST]
        .iter()
        .find(|known| *known == request.method())
        .map_or("other".into(), Method::to_string);
    let start = Instant::now();
    let response = next.run(request).await;

    let status = response.status();
    let seconds = start.elapsed().as_secs_f64();
    if status.is_server_error() {
        tracing::warn!(method, route, status = status.as_u16(), seconds, "request");
    } else {
        tracing::debug!(method, route, status = status.as_u16(), seconds, "request");
    }
    let method = ("method", method);
    let route = ("route", route);
    metrics
        .seconds
        .get_or_create(&[method.clone(), route.clone()])
        .observe(seconds);
    metrics
        .requests
        .get_or_create(&[method, route, ("status", status.as_str().into())])
        .inc();
    response
}
