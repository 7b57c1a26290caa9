//! `tacit serve`.

use std::io::ErrorKind;
use std::num::NonZero;
use std::time::Duration;

use anyhow::Result;
use rustls_acme::acme::LETS_ENCRYPT_PRODUCTION_DIRECTORY;
use tacit_app::routes;
use tacit_service::accounts::setup;
use tacit_service::background::{self, TimedSync};
use tacit_service::{Core, Unhealthy};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use url::{Host, Url};

use crate::http::{self, Config, Metrics, PublicUrl, Tls};

#[derive(clap::Args)]
#[group(id = "serve")]
pub(crate) struct Args {
    /// The address and port to listen on. 0.0.0.0:8080 lets in others on the same network
    /// [default: 127.0.0.1:8080, or 0.0.0.0:443 with --domain]
    #[arg(long, env = "TACIT_LISTEN", value_name = "ADDR")]
    listen: Option<String>,
    /// Serve HTTPS under this name, with a certificate from Let's Encrypt, whose terms you thereby accept
    #[arg(long, env = "TACIT_DOMAIN", value_name = "HOST", value_parser = domain_name, conflicts_with = "behind_proxy")]
    domain: Option<String>,
    /// The ACME directory of another authority
    #[arg(long, env = "TACIT_ACME_URL", value_name = "URL", requires = "domain")]
    acme_url: Option<Url>,
    /// The address at which workers reach this server, such as https://tacit.example.org
    #[arg(long, env = "TACIT_PUBLIC_URL", value_name = "URL")]
    #[allow(clippy::doc_markdown, reason = "this is help text")]
    public_url: Option<PublicUrl>,
    /// Believe the X-Forwarded-For header of the one reverse proxy in front
    #[arg(long, env = "TACIT_BEHIND_PROXY", value_parser = clap::builder::BoolishValueParser::new())]
    behind_proxy: bool,
    /// The most consents that one address may give in a minute
    #[arg(
        long,
        env = "TACIT_CONSENTS_PER_MINUTE",
        default_value = "3000",
        value_name = "N"
    )]
    consents_per_minute: NonZero<u32>,

    /// Serve Prometheus metrics on this address, which should not be public
    #[arg(long, env = "TACIT_METRICS_LISTEN", value_name = "ADDR")]
    metrics_listen: Option<String>,

    #[arg(long, env = "TACIT_LOG_FORMAT", default_value = "text", value_enum)]
    log_format: LogFormat,

    /// error, warn, info, or debug for a line on each request
    #[arg(
        long,
        env = "TACIT_LOG_LEVEL",
        default_value = "info",
        value_name = "LEVEL"
    )]
    log_level: Level,
}

impl Args {
    pub fn announce(&self, message: &str) {
        self.log_format.announce(message);
    }
}

/// Reads a host's name, which people also paste as a whole address.
fn domain_name(typed: &str) -> Result<String, &'static str> {
    match Host::parse(
        typed
            .trim_start_matches("https://")
            .trim_end_matches(['/', '.']),
    ) {
        Ok(Host::Domain(name)) => Ok(name),
        _ => Err("give a name such as tacit.example.org, with no port or path"),
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl LogFormat {
    /// For whoever starts the server, whatever the log's level.
    fn announce(self, message: &str) {
        match self {
            Self::Text => tell!("{message}"),
            Self::Json => tell!(
                "{}",
                serde_json::json!({ "level": "INFO", "message": message })
            ),
        }
    }
}

const CLIENT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_OPEN_FILES: u64 = 65_536;

pub(crate) const NO_BUNDLE: &str = "This build has plain forms only: no live word count, saving while \
    typing or active time. Run `rustup target add wasm32-unknown-unknown` and build again.";

pub(crate) async fn run(core: &Core, args: Args) -> Result<()> {
    let server = Server::bind(core, args).await?;
    core.check_writable().await?;
    if let Err(fault @ Unhealthy::Photos) = core.check_health().await {
        server.log_format.announce(&format!("warning: {fault}"));
    }
    if let Some(secret) = setup::new_link(core).await? {
        let link = format!("{}{}", server.own_url, routes::SETUP.path(secret));
        server.log_format.announce(&format!("There is no admin yet. Make one at this one-time link:\n  {link}\nOr run: tacit user add NAME --role admin"));
    }
    server.run(core).await
}

pub(crate) struct Server {
    listener: TcpListener,
    metrics_listener: Option<TcpListener>,
    log_format: LogFormat,
    /// The address for whoever starts the server. In a container, its network’s would not reach it.
    pub own_url: PublicUrl,
    pub config: Config,
}

impl Server {
    pub async fn bind(core: &Core, args: Args) -> Result<Self> {
        let usual = if args.domain.is_some() {
            "0.0.0.0:443"
        } else {
            "127.0.0.1:8080"
        };
        let listener = listen(args.listen.as_deref().unwrap_or(usual), "--listen").await?;
        let address = listener.local_addr()?;
        let metrics_listener = match &args.metrics_listen {
            Some(address) => Some(listen(address, "--metrics-listen").await?),
            None => None,
        };
        start_logging(args.log_format, args.log_level);
        let mut stated_url = args.public_url;
        let mut tls = None;
        if let Some(domain) = &args.domain {
            let directory = args
                .acme_url
                .map_or(LETS_ENCRYPT_PRODUCTION_DIRECTORY.parse(), Ok)?;
            tls = Some(Tls::start(
                domain,
                &directory,
                &core.data_folder().join("certificates"),
            )?);
            stated_url = stated_url.or(Some(
                format!("https://{domain}:{}", address.port()).parse()?,
            ));
        }
        let config = Config {
            public_url: stated_url.clone().unwrap_or_else(|| address.into()),
            tls,
            behind_proxy: args.behind_proxy,
            consents_per_minute: args.consents_per_minute,
            is_demo: false,
            client_timeout: CLIENT_TIMEOUT,
            wait_for_jobs: Duration::from_secs(5),
            metrics: Metrics::default(),
        };
        // Each worker holds a connection, and the usual limit of 1,024 files is less than a crowd.
        if let Err(error) = rlimit::increase_nofile_limit(MAX_OPEN_FILES) {
            tracing::warn!("cannot raise the limit on open files: {error}");
        }
        Ok(Self {
            listener,
            metrics_listener,
            log_format: args.log_format,
            own_url: stated_url.unwrap_or_else(|| PublicUrl::on_this_computer(address)),
            config,
        })
    }

    pub async fn run(self, core: &Core) -> Result<()> {
        if !http::HAS_BUNDLE {
            self.log_format.announce(NO_BUNDLE);
        }
        if let Some(listener) = self.metrics_listener {
            self.log_format.announce(&format!(
                "Metrics at http://{}/metrics",
                listener.local_addr()?
            ));
            tokio::spawn(self.config.metrics.clone().serve(listener));
        }
        // The demo's workers are made up, and Prolific has not heard of them.
        let is_syncing = core.prolific().is_ok() && !self.config.is_demo;
        let timed_sync = if is_syncing {
            TimedSync::On
        } else {
            TimedSync::Off
        };
        let _background =
            AbortOnDropHandle::new(tokio::spawn(background::run(core.clone(), timed_sync)));
        let stop = stop_signal()?;
        let address = self.listener.local_addr()?;
        let scheme = if self.config.tls.is_some() {
            "https"
        } else {
            "http"
        };
        self.log_format
            .announce(&format!("Listening on {scheme}://{address} (Ctrl-C stops)"));
        if self.own_url != self.config.public_url {
            self.log_format.announce(&format!(
                "Others on this network reach it at {}",
                self.config.public_url
            ));
        }
        http::serve(self.listener, core.clone(), self.config, stop).await;
        Ok(())
    }
}

async fn listen(address: &str, flag: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|error| {
        let advice = if error.kind() == ErrorKind::PermissionDenied {
            "a port below 1024 needs root or CAP_NET_BIND_SERVICE, which deploy/tacit.service gives"
                .into()
        } else {
            format!("give {flag} a free address, such as 127.0.0.1:8081")
        };
        anyhow::Error::from(error).context(format!("cannot listen on {address} ({advice})"))
    })
}

/// Libraries are heard only from warnings up, since below that they may quote what passes through them.
fn start_logging(format: LogFormat, level: Level) {
    let filter = Targets::new()
        .with_target("tacit", level)
        .with_default(level.min(Level::WARN));
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false);
    let lines = match format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry()
        .with(lines)
        .with(filter)
        .init();
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    const SIGXFSZ: i32 = 25;
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    // By default, a write past a limit on the size of files ends the process. With a handler it only fails.
    drop(signal(SignalKind::from_raw(SIGXFSZ))?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_proxy_drops_an_idle_connection_before_the_server_does() {
        let caddyfile = include_str!("../../../../deploy/Caddyfile");
        let seconds = caddyfile
            .lines()
            .find_map(|line| line.trim().strip_prefix("keepalive ")?.strip_suffix('s'));
        assert!(Duration::from_secs(seconds.unwrap().parse().unwrap()) < CLIENT_TIMEOUT);
    }
}
