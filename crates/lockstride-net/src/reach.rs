//! What a router has granted, which addresses stay off the internet, and which lead where.

use std::net::IpAddr;

pub use lockstride_proto::{NoPort, Reach};

/// What has come of asking the router.
#[cfg(not(target_family = "wasm"))]
#[cfg_attr(not(feature = "port-mapping"), expect(dead_code, reason = "nothing asks"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mapping {
    Asking,
    Made { outside: std::net::SocketAddr, inside: IpAddr },
    Failed(NoPort),
}

/// Whether the internet has no route to it.
pub(crate) fn is_local(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => {
            // 100.64.0.0/10 and 192.0.0.0/24, which providers use behind a NAT of their own.
            let is_providers = matches!(ip.octets(), [100, 64..128, ..] | [192, 0, 0, _]);
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || is_providers
        }
        IpAddr::V6(ip) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

/// This machine's own address on the way there. Connecting a UDP socket only looks up the route, and
/// sends nothing.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn source_towards(remote: std::net::SocketAddr) -> Option<IpAddr> {
    let socket = std::net::UdpSocket::bind(local_address(remote.ip())).ok()?;
    socket.connect(remote).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

/// What to bind to, to send there. It stays on loopback where it can, as a firewall may ask the player
/// about any other socket.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn local_address(remote: IpAddr) -> std::net::SocketAddr {
    use std::net::{Ipv4Addr, Ipv6Addr};

    let ip: IpAddr = match (remote, remote.is_loopback()) {
        (IpAddr::V4(_), true) => Ipv4Addr::LOCALHOST.into(),
        (IpAddr::V4(_), false) => Ipv4Addr::UNSPECIFIED.into(),
        (IpAddr::V6(_), true) => Ipv6Addr::LOCALHOST.into(),
        (IpAddr::V6(_), false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    (ip, 0).into()
}
