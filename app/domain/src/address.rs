//! Web addresses.

use std::net::IpAddr;

use url::{Host, Url};

/// Tells whether a request to this address stays on the machine that makes it.
pub fn is_loopback(url: &Url) -> bool {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => IpAddr::from(address),
        Some(Host::Ipv6(address)) => address.to_canonical(),
        Some(Host::Domain(name)) => {
            return name.trim_end_matches('.').rsplit('.').next() == Some("localhost");
        }
        None => return false,
    };
    // Servers print `0.0.0.0` as their address, and a connection to it is a local one.
    address.is_loopback() || address.is_unspecified()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn host_is_loopback(host: &str) -> bool {
        is_loopback(&format!("http://{host}:8000/v1").parse().unwrap())
    }

    #[test]
    fn every_name_for_this_machine_is_known() {
        for host in [
            "LocalHost",
            "localhost.",
            "vlm.localhost",
            "[::1]",
            "0.0.0.0",
            "[::]",
        ] {
            assert!(host_is_loopback(host), "{host}");
        }
        for host in ["localhost.example.org", "notlocalhost", "[2001:db8::1]"] {
            assert!(!host_is_loopback(host), "{host}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_address_is_judged_alike_in_either_notation(first in 126..=128_u8, b: u8, c: u8, d: u8) {
            let address = format!("{first}.{b}.{c}.{d}");
            let mapped = format!("[::ffff:{address}]");
            prop_assert_eq!(host_is_loopback(&address), first == 127);
            prop_assert_eq!(host_is_loopback(&mapped), first == 127);
        }
    }
}
