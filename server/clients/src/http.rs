//! What every client of an outside service does alike.

use reqwest::{Client, ClientBuilder, Response};
use tacit_domain::address::is_loopback;
use url::Url;

/// Begins a client for the host of this address. A proxy is used only for another machine, since it
/// would otherwise be sent keys and photos that were meant to stay on this one.
pub(super) fn client_for(url: &Url) -> ClientBuilder {
    crate::tls::install_provider();
    let builder = Client::builder().user_agent(concat!("tacit/", env!("CARGO_PKG_VERSION")));
    if is_loopback(url) {
        builder.no_proxy()
    } else {
        builder
    }
}

/// Reads an answer's body. Returns `None` as soon as it proves longer than `max_bytes`.
pub(super) async fn read_body(
    response: &mut Response,
    max_bytes: u64,
) -> reqwest::Result<Option<Vec<u8>>> {
    if response.content_length() > Some(max_bytes) {
        return Ok(None);
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if (body.len() + chunk.len()) as u64 > max_bytes {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}
