//! Ports by UPnP. The library bounds each answer to 1 MiB and 10 seconds.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use igd_next::PortMappingProtocol::{self, TCP, UDP};
use igd_next::aio::tokio::{Tokio, search_gateway};
use igd_next::{AddPortError, GetExternalIpError, RequestError, SearchOptions};

use super::route::{LEASE_SECONDS, Route};
use crate::NoPort;
use crate::random::random;

type Gateway = igd_next::aio::Gateway<Tokio>;

/// A router may wait for up to 3 seconds before it answers the library's search.
const SEARCH_TIME: Duration = Duration::from_secs(4);

/// How many random numbers to try when another machine has the relay's own.
const OTHER_PORT_TRIES: u32 = 4;
const FIRST_DYNAMIC_PORT: u16 = 0xc000;

/// What the router's list of ports shows.
const DESCRIPTION: &str = "Lockstride";

pub(super) struct Ports {
    gateway: Gateway,
    inside: SocketAddr,
    outside: SocketAddr,
    has_tcp: bool,
}

pub(super) async fn search(route: Route) -> Option<Gateway> {
    let mut options = SearchOptions::default();
    options.bind_addr = (route.ip, 0).into();
    options.timeout = Some(SEARCH_TIME);
    search_gateway(options).await.ok()
}

impl Ports {
    pub(super) async fn ask(gateway: Gateway, route: Route) -> Result<Self, NoPort> {
        let inside = SocketAddr::from((route.ip, route.port.get()));
        let outside = SocketAddr::new(outside_ip(&gateway).await?, inside.port());
        let mut ports = Self { gateway, inside, outside, has_tcp: false };
        let mut tries_left = OTHER_PORT_TRIES;
        loop {
            match ports.map(UDP).await {
                Ok(()) => break,
                Err(AddPortError::PortInUse) if tries_left > 0 => {
                    tries_left -= 1;
                    ports.outside.set_port(u16::from_le_bytes(random()) | FIRST_DYNAMIC_PORT);
                }
                Err(_) => return Err(NoPort::Refused),
            }
        }
        ports.has_tcp = ports.map(TCP).await.is_ok();
        Ok(ports)
    }

    pub(super) async fn renew(&mut self) -> Result<(), NoPort> {
        self.outside.set_ip(outside_ip(&self.gateway).await?);
        self.map(UDP).await.map_err(|_| NoPort::Refused)?;
        self.has_tcp |= self.map(TCP).await.is_ok();
        Ok(())
    }

    pub(super) async fn release(self) {
        let _ = self.gateway.remove_port(UDP, self.outside.port()).await;
        if self.has_tcp {
            let _ = self.gateway.remove_port(TCP, self.outside.port()).await;
        }
    }

    pub(super) fn outside(&self) -> SocketAddr {
        self.outside
    }

    async fn map(&self, protocol: PortMappingProtocol) -> Result<(), AddPortError> {
        let port = self.outside.port();
        let add =
            |seconds| self.gateway.add_port(protocol, port, self.inside, seconds, DESCRIPTION);
        match add(LEASE_SECONDS).await {
            Err(AddPortError::OnlyPermanentLeasesSupported) => add(0).await,
            result => result,
        }
    }
}

async fn outside_ip(gateway: &Gateway) -> Result<IpAddr, NoPort> {
    gateway.get_external_ip().await.map_err(|error| match error {
        // A router that has no public address answers with an empty one.
        GetExternalIpError::RequestError(RequestError::InvalidResponse(_)) => NoPort::SharedAddress,
        _ => NoPort::Refused,
    })
}
