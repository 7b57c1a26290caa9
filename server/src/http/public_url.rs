//! The address at which workers and staff reach the server.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::str::FromStr;

use tacit_app::pages::staff::study::links::Reach;
use tacit_app::routes;
use tacit_domain::parse::Invalid;
use tacit_domain::study::Settings;
use url::{Host, Url};

/// A scheme, a host and perhaps a port. It is written as a browser writes it in `Origin`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicUrl(Url);

impl PublicUrl {
    /// Returns the address at which this computer reaches a server that listens here.
    pub fn on_this_computer(mut listener: SocketAddr) -> Self {
        if listener.ip().is_unspecified() {
            listener.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let address = SocketAddr::new(listener.ip(), listener.port());
        format!("http://{address}")
            .parse()
            .expect("a socket’s address is a host and a port")
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    /// Returns the link that a study's workers follow, with placeholders for any ids.
    pub fn study_link(&self, settings: &Settings) -> String {
        format!(
            "{self}{}{}",
            routes::ARRIVE.path(&settings.slug),
            settings.link_query()
        )
    }

    /// Says who could open a link with this address.
    pub fn reach(&self) -> Reach {
        let (is_own, is_private) = match self.0.host() {
            Some(Host::Ipv4(ip)) => {
                let is_private = ip.is_private() || ip.is_link_local();
                (ip.is_loopback() || ip.is_unspecified(), is_private)
            }
            Some(Host::Ipv6(ip)) => (
                ip.is_loopback() || ip.is_unspecified(),
                ip.is_unique_local(),
            ),
            Some(Host::Domain(name)) => {
                let last_label = name.rsplit('.').next();
                (last_label == Some("localhost"), last_label == Some("local"))
            }
            None => (true, false),
        };
        if is_own {
            let port = self.0.port().unwrap_or(USUAL_PORT);
            let on_network =
                network_address().map(|ip| Self::from(SocketAddr::new(ip, port)).to_string());
            Reach::ThisComputer { port, on_network }
        } else if is_private {
            Reach::SameNetwork(self.to_string())
        } else {
            Reach::Anywhere(self.to_string())
        }
    }
}

const USUAL_PORT: u16 = 8080;

/// Returns the address that this computer has on the network of its default route.
fn network_address() -> Option<IpAddr> {
    // To connect a UDP socket sends nothing, and this address is reserved for documentation.
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect(("203.0.113.1", 9)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

/// A server that listens on every interface is given the address that others on its network can use.
impl From<SocketAddr> for PublicUrl {
    fn from(mut listener: SocketAddr) -> Self {
        if listener.ip().is_unspecified()
            && let Some(ip) = network_address()
        {
            listener.set_ip(ip);
        }
        Self::on_this_computer(listener)
    }
}

impl FromStr for PublicUrl {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        match Url::parse(typed) {
            Ok(url) if matches!(url.scheme(), "http" | "https") && url.path() == "/" => {
                Ok(Self(url))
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
        f.write_str(&self.0.origin().ascii_serialization())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_that_means_this_computer_is_never_one_to_share() {
        let link = |url: &str| url.parse::<PublicUrl>().unwrap().reach().link("/s");
        for own in [
            "127.0.0.1:8080",
            "127.8.0.1",
            "LOCALHOST",
            "tacit.localhost",
            "[::1]:80",
            "0.0.0.0",
        ] {
            assert_eq!(link(&format!("http://{own}")), None, "{own}");
        }
        for other in ["http://192.168.1.5:8080", "https://localhost.example.org"] {
            assert_eq!(link(other), Some(format!("{other}/s")));
        }
    }
}
