//! The address that a request came from. It is used for rate limits, and never stored or logged.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::extract::rejection::ExtensionRejection;
use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::request::Parts;

use super::App;

pub(super) struct ClientAddress(pub IpAddr);

impl FromRequestParts<App> for ClientAddress {
    type Rejection = ExtensionRejection;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Self::Rejection> {
        let ConnectInfo(peer) = ConnectInfo::<SocketAddr>::from_request_parts(parts, app).await?;
        let forwarded = app
            .config
            .behind_proxy
            .then(|| forwarded_for(parts))
            .flatten();
        Ok(Self(match forwarded.unwrap_or(peer.ip()).to_canonical() {
            // One subscriber has a whole /64 to choose addresses from.
            IpAddr::V6(address) => {
                Ipv6Addr::from_bits(address.to_bits() & (u128::MAX << 64)).into()
            }
            address @ IpAddr::V4(_) => address,
        }))
    }
}

/// Returns the last address in `X-Forwarded-For`, which the proxy added. Any before it are whatever
/// the client claimed.
fn forwarded_for(parts: &Parts) -> Option<IpAddr> {
    let header = parts
        .headers
        .get_all("x-forwarded-for")
        .iter()
        .next_back()?;
    header
        .to_str()
        .ok()?
        .rsplit(',')
        .next()?
        .trim()
        .parse()
        .ok()
}
