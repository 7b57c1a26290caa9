//! The web server. A handler parses its request, checks who is calling, calls a service and
//! presents the answer. Workers' handlers and staff handlers do not import each other.

mod assets;
mod client;
mod connections;
mod error;
mod metrics;
mod page;
mod public;
mod public_url;
mod router;
mod staff;
mod throttle;
mod worker;

use std::net::IpAddr;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

pub use assets::HAS_BUNDLE;
use axum::extract::FromRef;
use axum::http::{Method, StatusCode};
use axum::middleware::{from_fn_with_state, map_response};
pub use metrics::Metrics;
pub use public_url::PublicUrl;
use tokio::net::TcpListener;
use tower_http::compression::CompressionLayer;
use tower_http::timeout::{RequestBodyTimeoutLayer, TimeoutLayer};

use self::router::Routes;
use self::throttle::Throttle;
use crate::service::Core;

const PREVIEWS_PER_MINUTE: NonZero<u32> = NonZero::new(60).unwrap();

#[derive(Clone, Debug)]
pub struct Config {
    pub public_url: PublicUrl,
    /// One reverse proxy stands in front, and its `X-Forwarded-For` can be believed.
    pub behind_proxy: bool,
    /// From one address.
    pub consents_per_minute: NonZero<u32>,
    /// Offers links that arrive as made-up workers.
    pub is_demo: bool,
    /// How long a client may send nothing in the middle of a request.
    pub client_timeout: Duration,
    pub metrics: Metrics,
}

#[derive(Clone)]
struct App {
    core: Core,
    config: Arc<Config>,
    consents: Arc<Throttle<IpAddr>>,
    /// All previews share one limit, because anyone can ask for one and each is a write.
    previews: Arc<Throttle<()>>,
    sign_ins: Arc<staff::SignInThrottle>,
}

impl FromRef<App> for Core {
    fn from_ref(app: &App) -> Self {
        app.core.clone()
    }
}

/// Serves until `shutdown` completes, and then finishes the requests in flight.
pub async fn serve(
    listener: TcpListener,
    core: Core,
    config: Config,
    shutdown: impl Future<Output = ()> + Send + 'static,
) {
    let (patience, metrics) = (config.client_timeout, config.metrics.clone());
    let app = App {
        core,
        consents: Arc::new(Throttle::per_minute(config.consents_per_minute)),
        previews: Arc::new(Throttle::per_minute(PREVIEWS_PER_MINUTE)),
        sign_ins: Arc::default(),
        config: Arc::new(config),
    };
    let router = (public::routes().merge(worker::routes()).into_router())
        .layer(CompressionLayer::new().compress_when(page::is_html))
        // Only staff send anything that may take long.
        .layer(TimeoutLayer::with_status_code(
            StatusCode::REQUEST_TIMEOUT,
            4 * patience,
        ))
        .merge(staff::guarded(staff::routes().into_router(), &app))
        .fallback(public::not_found)
        .layer(RequestBodyTimeoutLayer::new(patience))
        .layer(map_response(page::add_security_headers))
        .layer(from_fn_with_state(metrics, metrics::observe))
        .with_state(app);
    connections::serve(listener, router, patience, shutdown).await;
}

/// The method and pattern of every route, so that a test can show that each one is guarded.
pub fn route_table() -> Vec<(Method, &'static str)> {
    Routes::merge(public::routes(), worker::routes())
        .merge(staff::routes())
        .into_table()
}
