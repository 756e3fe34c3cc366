//! What a router has granted, and which addresses stay off the internet.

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
