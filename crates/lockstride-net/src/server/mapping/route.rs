//! Which router to ask, and for what.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU16;

/// What a port is asked for. It ends by itself this long after a crash.
pub(super) const LEASE_SECONDS: u32 = 600;

/// A relay's IPv4 address and port, and the router of that network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Route {
    pub(super) ip: Ipv4Addr,
    pub(super) port: NonZeroU16,
    pub(super) router: Ipv4Addr,
}

impl Route {
    /// Reads the system's tables, and sends nothing.
    pub(super) fn find(listening: SocketAddr) -> Option<Self> {
        let port = NonZeroU16::new(listening.port())?;
        let wanted = listening.ip().to_canonical();
        let mut interfaces = netdev::get_interfaces();
        interfaces.sort_by_key(|interface| !interface.default);
        interfaces.iter().find_map(|interface| {
            let router = *interface.gateway.as_ref()?.ipv4.first()?;
            let network = interface.ipv4.iter().find(|network| {
                let is_heard = wanted.is_unspecified() || wanted == IpAddr::V4(network.addr());
                is_heard && network.contains(&router)
            })?;
            Some(Self { ip: network.addr(), port, router })
        })
    }
}
