//! The web server. A handler parses its request, checks who is calling, calls a service and
//! presents the answer. Workers' handlers and staff handlers do not import each other.

mod assets;
mod client;
mod error;
mod page;
mod public;
mod public_url;
mod router;
mod staff;
mod throttle;
mod worker;

use std::net::{IpAddr, SocketAddr};
use std::num::NonZero;
use std::sync::Arc;

pub use assets::HAS_BUNDLE;
use axum::extract::FromRef;
use axum::http::Method;
use axum::middleware::map_response;
use axum::serve::ListenerExt;
pub use public_url::PublicUrl;
use tokio::net::TcpListener;

use self::router::Routes;
use self::throttle::Throttle;
use crate::service::Core;

#[derive(Clone, Debug)]
pub struct Config {
    pub public_url: PublicUrl,
    /// One reverse proxy stands in front, and its `X-Forwarded-For` can be believed.
    pub behind_proxy: bool,
    /// From one address.
    pub consents_per_minute: NonZero<u32>,
    /// Offers links that arrive as made-up workers.
    pub is_demo: bool,
}

#[derive(Clone)]
struct App {
    core: Core,
    config: Arc<Config>,
    consents: Arc<Throttle<IpAddr>>,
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
) -> std::io::Result<()> {
    let app = App {
        core,
        consents: Arc::new(Throttle::per_minute(config.consents_per_minute)),
        sign_ins: Arc::default(),
        config: Arc::new(config),
    };
    let router = (public::routes().merge(worker::routes()).into_router())
        .merge(staff::guarded(staff::routes().into_router(), &app))
        .fallback(public::not_found)
        .layer(map_response(page::add_security_headers))
        .with_state(app);
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let service = router.into_make_service_with_connect_info::<SocketAddr>();
    axum::serve(listener, service).with_graceful_shutdown(shutdown).await
}

/// The method and pattern of every route, so that a test can show that each one is guarded.
pub fn route_table() -> Vec<(Method, &'static str)> {
    Routes::merge(public::routes(), worker::routes()).merge(staff::routes()).into_table()
}
