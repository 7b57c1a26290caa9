//! `tacit serve`.

use std::num::NonZero;

use anyhow::{Context, Result};
use tacit_app::routes;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::http::{self, Config, PublicUrl};
use crate::service::pay::statuses;
use crate::service::{Core, setup};

#[derive(clap::Args)]
#[group(id = "serve")]
pub(super) struct Args {
    /// The address and port to listen on
    #[arg(long, env = "TACIT_LISTEN", default_value = "127.0.0.1:8080", value_name = "ADDR")]
    listen: String,
    /// The address at which workers reach this server, such as https://tacit.example.org
    #[arg(long, env = "TACIT_PUBLIC_URL", value_name = "URL")]
    #[allow(clippy::doc_markdown, reason = "this is help text")]
    public_url: Option<PublicUrl>,
    /// Believe the X-Forwarded-For header of the one reverse proxy in front
    #[arg(long, env = "TACIT_BEHIND_PROXY")]
    behind_proxy: bool,
    /// The most consents that one address may give in a minute
    #[arg(long, env = "TACIT_CONSENTS_PER_MINUTE", default_value = "1200", value_name = "N")]
    consents_per_minute: NonZero<u32>,
}

pub(super) async fn run(core: &Core, args: Args) -> Result<()> {
    let server = Server::bind(args).await?;
    if let Some(secret) = setup::new_link(core).await? {
        let link = format!("{}{}", server.config.public_url, routes::SETUP.path(secret));
        tell!("There is no admin yet. Make one at this one-time link:\n  {link}");
        tell!("Or run: tacit user add NAME --role admin");
    }
    server.run(core).await
}

pub(super) struct Server {
    listener: TcpListener,
    pub config: Config,
}

impl Server {
    pub async fn bind(args: Args) -> Result<Self> {
        let Args { listen, public_url, behind_proxy, consents_per_minute } = args;
        let listener = TcpListener::bind(&listen).await;
        let listener = listener.with_context(|| {
            format!(
                "cannot listen on {listen} (give --listen a free address, such as 127.0.0.1:8081)"
            )
        })?;
        let public_url = public_url.unwrap_or(listener.local_addr()?.into());
        Ok(Self {
            listener,
            config: Config { public_url, behind_proxy, consents_per_minute, is_demo: false },
        })
    }

    pub async fn run(self, core: &Core) -> Result<()> {
        tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
        if !http::HAS_BUNDLE {
            tell!(
                "This build has plain forms only: no live word count, saving while typing or active \
                 time. Run `rustup target add wasm32-unknown-unknown` and build again."
            );
        }
        // The demo's workers are made up, and Prolific has not heard of them.
        let _syncing = (core.prolific().is_ok() && !self.config.is_demo)
            .then(|| AbortOnDropHandle::new(tokio::spawn(keep_in_sync(core.clone()))));
        let stop = stop_signal()?;
        tell!("Listening on http://{} (Ctrl-C stops)", self.listener.local_addr()?);
        Ok(http::serve(self.listener, core.clone(), self.config, stop).await?)
    }
}

async fn keep_in_sync(core: Core) {
    loop {
        if let Err(error) = statuses::sync_due(&core).await {
            tracing::warn!("cannot start a sync: {error:#}");
        }
        tokio::time::sleep(statuses::SYNC_EVERY / 10).await;
    }
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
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
