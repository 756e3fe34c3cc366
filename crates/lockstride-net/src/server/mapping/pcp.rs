//! Ports by PCP, or by NAT-PMP from a router that knows only that.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU16;
use std::time::Duration;

use crab_nat::{
    InternetProtocol, MappingFailure, PortMapping, PortMappingOptions, PortMappingType,
    TimeoutConfig, natpmp, pcp,
};

use super::route::{LEASE_SECONDS, Route};
use crate::NoPort;

/// The router is one hop away, so three tries in 700 ms are enough.
const TIMEOUTS: TimeoutConfig = TimeoutConfig {
    initial_timeout: Duration::from_millis(100),
    max_retries: 2,
    max_retry_timeout: None,
};

pub(super) struct Ports {
    outside_ip: IpAddr,
    udp: PortMapping,
    tcp: Option<PortMapping>,
}

impl Ports {
    pub(super) async fn ask(route: Route) -> Result<Self, NoPort> {
        let udp = map(route, InternetProtocol::Udp, route.port).await?;
        let outside_ip = match outside_ip(&udp).await {
            Ok(ip) => ip,
            Err(why) => {
                let _ = udp.try_drop().await;
                return Err(why);
            }
        };
        let mut tcp = map(route, InternetProtocol::Tcp, udp.external_port()).await.ok();
        if let Some(useless) = tcp.take_if(|tcp| tcp.external_port() != udp.external_port()) {
            let _ = useless.try_drop().await;
        }
        Ok(Self { outside_ip, udp, tcp })
    }

    pub(super) async fn renew(&mut self) -> Result<(), NoPort> {
        self.udp.renew().await.map_err(reason)?;
        if let Some(tcp) = &mut self.tcp {
            tcp.renew().await.map_err(reason)?;
            if tcp.external_port() != self.udp.external_port() {
                return Err(NoPort::Refused);
            }
        }
        self.outside_ip = outside_ip(&self.udp).await?;
        Ok(())
    }

    pub(super) async fn release(self) {
        for mapping in std::iter::once(self.udp).chain(self.tcp) {
            let _ = mapping.try_drop().await;
        }
    }

    pub(super) fn outside(&self) -> SocketAddr {
        SocketAddr::new(self.outside_ip, self.udp.external_port().get())
    }

    /// What the router has granted, which may be less than was asked for.
    pub(super) fn lifetime(&self) -> Duration {
        Duration::from_secs(self.udp.lifetime().into())
    }
}

async fn map(
    route: Route,
    protocol: InternetProtocol,
    wanted: NonZeroU16,
) -> Result<PortMapping, NoPort> {
    let options = PortMappingOptions {
        external_port: Some(wanted),
        lifetime_seconds: Some(LEASE_SECONDS),
        timeout_config: Some(TIMEOUTS),
    };
    let asked =
        PortMapping::new(route.router.into(), route.ip.into(), protocol, route.port, options);
    asked.await.map_err(reason)
}

async fn outside_ip(mapping: &PortMapping) -> Result<IpAddr, NoPort> {
    match mapping.mapping_type() {
        PortMappingType::Pcp { external_ip, .. } => Ok(external_ip.to_canonical()),
        PortMappingType::NatPmp => {
            let ip = natpmp::external_address(mapping.gateway(), Some(TIMEOUTS)).await;
            ip.map(IpAddr::from).map_err(|failure| reason(failure.into()))
        }
    }
}

fn reason(failure: MappingFailure) -> NoPort {
    match failure {
        MappingFailure::Pcp(pcp::Failure::Timeout | pcp::Failure::Socket(_))
        | MappingFailure::NatPmp(natpmp::Failure::Timeout | natpmp::Failure::Socket(_)) => {
            NoPort::NoAnswer
        }
        _ => NoPort::Refused,
    }
}
