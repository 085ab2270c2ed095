//! Host names.

use std::net::IpAddr;

/// Whether `host` is this machine. An IPv6 address may be in brackets.
pub fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
