//! Finds the IP address that a request came from.

use std::{
    convert::Infallible,
    net::{IpAddr, Ipv6Addr, SocketAddr},
};

use axum::{
    extract::{ConnectInfo, FromRequestParts},
    http::request::Parts,
};

/// `None` for a request from this process.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClientAddress(pub Option<IpAddr>);

impl ClientAddress {
    /// Only a proxy on this machine is trusted, and only for the address that it added to `X-Forwarded-For`.
    pub fn of(request: &Parts) -> Self {
        let peer = request.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip().to_canonical());
        let forwarded = || {
            let line = request.headers.get_all("x-forwarded-for").iter().next_back()?;
            line.to_str().ok()?.rsplit(',').next()?.trim().parse::<IpAddr>().ok()
        };
        Self(peer.map(|peer| if peer.is_loopback() { forwarded().unwrap_or(peer).to_canonical() } else { peer }))
    }

    /// One machine has a whole /64 of IPv6 addresses to choose from.
    pub fn network(self) -> Self {
        match self.0 {
            Some(IpAddr::V6(address)) => Self(Some(Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into())),
            _ => self,
        }
    }
}

impl<S: Sync> FromRequestParts<S> for ClientAddress {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::of(parts))
    }
}
