//! The address at which workers and staff reach the server.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::str::FromStr;

use tacit_app::routes;
use tacit_domain::parse::Invalid;
use tacit_domain::study::Settings;
use url::Url;

/// A scheme, a host and perhaps a port, as a browser writes them in `Origin`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicUrl(String);

impl PublicUrl {
    pub fn is_https(&self) -> bool {
        self.0.starts_with("https:")
    }

    /// Returns the link that a study's workers follow, with placeholders for any ids.
    pub fn study_link(&self, settings: &Settings) -> String {
        format!(
            "{self}{}{}",
            routes::ARRIVE.path(&settings.slug),
            settings.link_query()
        )
    }
}

impl From<SocketAddr> for PublicUrl {
    fn from(mut address: SocketAddr) -> Self {
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        Self(format!("http://{address}"))
    }
}

impl FromStr for PublicUrl {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        match Url::parse(typed) {
            Ok(url) if matches!(url.scheme(), "http" | "https") && url.path() == "/" => {
                Ok(Self(url.origin().ascii_serialization()))
            }
            Ok(url) if matches!(url.scheme(), "http" | "https") => Err(Invalid::value(
                typed,
                "has a path, and Tacit cannot be served under a sub-path. Give it a host name of its own, such as https://tacit.example.org",
            )),
            _ => Err(Invalid::value(
                typed,
                "must be a scheme and a host with no path, such as https://tacit.example.org",
            )),
        }
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
