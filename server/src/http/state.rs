//! The server's settings, and the state that all requests share.

use std::net::IpAddr;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRef;
use tacit_service::Core;

use super::Tls;
use super::metrics::Metrics;
use super::public_url::PublicUrl;
use super::throttle::{SignInThrottle, Throttle};

const PREVIEWS_PER_MINUTE: NonZero<u32> = NonZero::new(60).unwrap();

#[derive(Clone, Debug)]
pub struct Config {
    pub public_url: PublicUrl,
    /// Without it, the server speaks plain HTTP.
    pub tls: Option<Tls>,
    /// One reverse proxy stands in front, and its `X-Forwarded-For` can be believed.
    pub behind_proxy: bool,
    /// One address may consent this often.
    pub consents_per_minute: NonZero<u32>,
    /// The overview of a demo offers links that arrive as made-up workers.
    pub is_demo: bool,
    /// A client may send nothing for this long in the middle of a request.
    pub client_timeout: Duration,
    /// A form waits this long for its job, and then leads to the page that shows the progress.
    pub wait_for_jobs: Duration,
    pub metrics: Metrics,
}

#[derive(Clone)]
pub(crate) struct App {
    pub(super) core: Core,
    pub(super) config: Arc<Config>,
    pub(super) consents: Arc<Throttle<IpAddr>>,
    /// All previews share one limit, because anyone can ask for one and each is a write.
    pub(super) previews: Arc<Throttle<()>>,
    pub(super) sign_ins: Arc<SignInThrottle>,
}

impl App {
    pub(super) fn new(core: Core, config: Config) -> Self {
        Self {
            core,
            consents: Arc::new(Throttle::per_minute(config.consents_per_minute)),
            previews: Arc::new(Throttle::per_minute(PREVIEWS_PER_MINUTE)),
            sign_ins: Arc::default(),
            config: Arc::new(config),
        }
    }
}

impl FromRef<App> for Core {
    fn from_ref(app: &App) -> Self {
        app.core.clone()
    }
}
