//! The web server. A handler parses its request, checks who is calling, calls a service and
//! presents the answer. Workers' handlers and staff handlers do not import each other.

mod api;
mod assets;
mod client;
mod connections;
mod error;
mod export_file;
mod handler;
mod metrics;
mod page;
mod public;
mod public_url;
mod router;
mod sessions;
mod staff;
mod state;
mod throttle;
mod tls;
mod wav;
mod worker;

pub use assets::HAS_BUNDLE;
use axum::http::{Method, StatusCode};
use axum::middleware::{from_fn_with_state, map_response};
pub use metrics::Metrics;
pub use public_url::PublicUrl;
pub(crate) use state::App;
pub use state::Config;
use tacit_service::Core;
pub use tls::Tls;
use tokio::net::TcpListener;
use tower_http::compression::CompressionLayer;
use tower_http::timeout::{RequestBodyTimeoutLayer, TimeoutLayer};

use self::router::Routes;

/// Serves until `shutdown` completes, and then finishes the requests in flight.
pub async fn serve(
    listener: TcpListener,
    core: Core,
    config: Config,
    shutdown: impl Future<Output = ()> + Send + 'static,
) {
    let client_timeout = config.client_timeout;
    let metrics = config.metrics.clone();
    let tls = config.tls.clone();
    let app = App::new(core, config);
    let last_page = worker::last_page_routes().into_router();
    let router = (public::routes().merge(worker::routes()).into_router())
        .merge(last_page.layer(sessions::layer(&app)))
        .layer(CompressionLayer::new().compress_when(page::is_html))
        // Only staff send anything that may take long.
        .layer(TimeoutLayer::with_status_code(
            StatusCode::REQUEST_TIMEOUT,
            4 * client_timeout,
        ))
        .merge(staff::guarded(staff::routes().into_router(), &app))
        .merge(api::routes().into_router())
        .fallback(public::not_found)
        .layer(RequestBodyTimeoutLayer::new(client_timeout))
        .layer(map_response(page::add_security_headers))
        .layer(from_fn_with_state(metrics, metrics::observe))
        .with_state(app);
    connections::serve(listener, router, tls, client_timeout, shutdown).await;
}

/// Lists the method and pattern of every route, so that a test can show that each one is guarded.
pub fn route_table() -> Vec<(Method, &'static str)> {
    Routes::merge(public::routes(), worker::routes())
        .merge(worker::last_page_routes())
        .merge(staff::routes())
        .merge(api::routes())
        .into_table()
}
