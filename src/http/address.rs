//! Which address a request came from.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::IpNet;

/// The other end of the TCP connection.
#[derive(Clone, Copy)]
pub(super) struct Peer(pub IpAddr);

/// Each proxy appends whom it heard from, so only what trusted ones appended is believed.
pub(super) fn client(Peer(peer): Peer, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
    let lines = headers.get_all("x-forwarded-for").into_iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
    let mut address = peer.to_canonical();
    while proxies.iter().any(|proxy| proxy.contains(&address)) {
        let Some(earlier) = hops.next().and_then(parse) else { break };
        address = earlier.to_canonical();
    }
    address
}

fn parse(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let bare = hop.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(hop);
    bare.parse().ok().or_else(|| Some(hop.parse::<SocketAddr>().ok()?.ip()))
}
