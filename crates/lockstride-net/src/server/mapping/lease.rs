//! A mapped port, by whichever protocol the router speaks.
//!
//! A URL has one port number for UDP and TCP. Where the router gives that number only for UDP, the
//! lease does without TCP, which only guests without UDP miss.

use std::net::SocketAddr;
use std::time::Duration;

use super::route::Route;
use super::{pcp, upnp};
use crate::NoPort;
use crate::reach::{Mapping, is_local};

/// Far more often than a lease needs, as a router that restarts forgets its ports.
const MAX_RENEWAL_INTERVAL: Duration = Duration::from_secs(60);
const MIN_RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Lease {
    listening: SocketAddr,
    route: Route,
    ports: Ports,
}

enum Ports {
    Pcp(Box<pcp::Ports>),
    Upnp(Box<upnp::Ports>),
}

impl Lease {
    pub(super) async fn ask(listening: SocketAddr) -> Result<Self, NoPort> {
        let route = Route::find(listening).ok_or(NoPort::NoRouter)?;
        // The search runs meanwhile, so that a router with only UPnP costs no second wait.
        let search = tokio::spawn(upnp::search(route));
        let ports = match pcp::Ports::ask(route).await {
            Ok(ports) => {
                search.abort();
                Ports::Pcp(ports.into())
            }
            Err(why) => {
                let gateway = search.await.ok().flatten().ok_or(why)?;
                Ports::Upnp(upnp::Ports::ask(gateway, route).await?.into())
            }
        };
        Self { listening, route, ports }.if_public().await
    }

    /// Starts anew if the router or the network has changed.
    pub(super) async fn renew(mut self) -> Result<Self, NoPort> {
        let is_renewed = Route::find(self.listening) == Some(self.route)
            && match &mut self.ports {
                Ports::Pcp(ports) => ports.renew().await.is_ok(),
                Ports::Upnp(ports) => ports.renew().await.is_ok(),
            };
        if is_renewed {
            return self.if_public().await;
        }
        let listening = self.listening;
        self.release().await;
        Self::ask(listening).await
    }

    pub(super) async fn release(self) {
        match self.ports {
            Ports::Pcp(ports) => ports.release().await,
            Ports::Upnp(ports) => ports.release().await,
        }
    }

    pub(super) fn mapping(&self) -> Mapping {
        Mapping::Made { outside: self.outside(), inside: self.route.ip.into() }
    }

    pub(super) fn time_to_renewal(&self) -> Duration {
        match &self.ports {
            Ports::Pcp(ports) => {
                (ports.lifetime() / 2).clamp(MIN_RENEWAL_INTERVAL, MAX_RENEWAL_INTERVAL)
            }
            Ports::Upnp(_) => MAX_RENEWAL_INTERVAL,
        }
    }

    fn outside(&self) -> SocketAddr {
        match &self.ports {
            Ports::Pcp(ports) => ports.outside(),
            Ports::Upnp(ports) => ports.outside(),
        }
    }

    async fn if_public(self) -> Result<Self, NoPort> {
        let ip = self.outside().ip();
        if is_local(ip) || ip.is_unspecified() {
            self.release().await;
            return Err(NoPort::SharedAddress);
        }
        Ok(self)
    }
}
