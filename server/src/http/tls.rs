//! HTTPS with a certificate that the server gets and renews by itself.
//!
//! The authority checks the domain over TLS on port 443, so no other port has to be open.

use std::fs::DirBuilder;
use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use futures_util::StreamExt;
use rustls::server::Acceptor;
use rustls::{ClientConfig, ServerConfig};
use rustls_acme::caches::DirCache;
use rustls_acme::{AcmeConfig, AcmeState, EventOk, is_tls_alpn_challenge};
use rustls_platform_verifier::ConfigVerifierExt;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio_rustls::LazyConfigAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

#[derive(Clone, Debug)]
pub struct Tls {
    for_challenges: Arc<ServerConfig>,
    for_pages: Arc<ServerConfig>,
    _renewals: Arc<AbortOnDropHandle<()>>,
}

impl Tls {
    /// Begins to get a certificate from the ACME `directory`, unless the folder has one that is still fresh.
    pub fn start(domain: &str, directory: &Url, folder: &Path) -> Result<Self> {
        // It holds private keys.
        let mut private = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        (private.recursive(true).create(folder))
            .with_context(|| format!("cannot make {}", folder.display()))?;

        tacit_clients::tls::install_provider();
        let client = ClientConfig::with_platform_verifier()
            .context("cannot read the system’s root certificates")?;
        let state = AcmeConfig::new_with_client_config([domain], client.into())
            .directory(directory)
            .cache(DirCache::new(folder.to_owned()))
            .state();
        Ok(Self {
            for_challenges: state.challenge_rustls_config(),
            for_pages: state.default_rustls_config(),
            _renewals: AbortOnDropHandle::new(tokio::spawn(keep_fresh(state, domain.to_owned())))
                .into(),
        })
    }

    /// Completes a handshake. Returns `None` if the client was the authority, which wants nothing more.
    pub(super) async fn accept(
        &self,
        socket: TcpStream,
    ) -> io::Result<Option<TlsStream<TcpStream>>> {
        let handshake = LazyConfigAcceptor::new(Acceptor::default(), socket).await?;
        let is_challenge = is_tls_alpn_challenge(&handshake.client_hello());
        let config = if is_challenge {
            &self.for_challenges
        } else {
            &self.for_pages
        };
        let mut stream = handshake.into_stream(Arc::clone(config)).await?;
        if is_challenge {
            stream.shutdown().await?;
            return Ok(None);
        }
        Ok(Some(stream))
    }
}

/// Drives the orders, of which the library repeats a failed one after longer and longer waits.
async fn keep_fresh(mut state: AcmeState<io::Error>, domain: String) {
    while let Some(event) = state.next().await {
        match event {
            Ok(EventOk::DeployedNewCert) => tracing::info!("got a new certificate for {domain}"),
            Ok(EventOk::DeployedCachedCert) => {
                tracing::info!("using the stored certificate for {domain}");
            }
            Ok(EventOk::CertCacheStore | EventOk::AccountCacheStore) => {}
            Err(error) => tracing::error!(
                "cannot get or keep a certificate for {domain}, and will try again. The name must lead to this server, and port 443 must be open. The cause: {error}"
            ),
        }
    }
}
