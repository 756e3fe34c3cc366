//! The addresses at which a running relay may be reached.

use std::net::SocketAddr;

use tokio::sync::watch;

use super::interfaces::OwnAddresses;
#[cfg(feature = "port-mapping")]
use super::mapping::Mapper;

use crate::reach::{Mapping, is_local};
use crate::{Reach, RelayUrl};

#[derive(Debug)]
pub(super) struct Addresses {
    pub(super) url: RelayUrl,
    pub(super) listening: SocketAddr,
    pub(super) has_udp: bool,
    /// None if the URL has an address that was given.
    own: Option<watch::Receiver<OwnAddresses>>,
    mapper: Option<Mapper>,
}

/// Takes the place of the real one in a build without it.
#[cfg(not(feature = "port-mapping"))]
#[derive(Debug)]
struct Mapper;

#[cfg(not(feature = "port-mapping"))]
impl Mapper {
    fn start(_: SocketAddr) -> Self {
        Self
    }

    fn mapping(&self) -> Mapping {
        Mapping::Failed(crate::NoPort::NotBuiltIn)
    }
}

impl Addresses {
    pub(super) fn new(
        url: RelayUrl,
        listening: SocketAddr,
        has_udp: bool,
        own: Option<watch::Receiver<OwnAddresses>>,
        maps_port: bool,
    ) -> Self {
        let own_ip = OwnAddresses::find(listening.ip()).first.to_canonical();
        let is_behind_router = is_local(own_ip) && !listening.ip().to_canonical().is_loopback();
        let mapper = (maps_port && is_behind_router).then(|| Mapper::start(listening));
        Self { url, listening, has_udp, own, mapper }
    }

    /// With the address that this machine has now.
    fn own_url(&self) -> RelayUrl {
        let Some(own) = &self.own else { return self.url.clone() };
        let host = own.borrow().first.to_string();
        RelayUrl::new(host, self.url.port(), self.url.pin(), self.url.is_http())
    }

    pub(super) fn reach(&self) -> Reach {
        match self.mapper.as_ref().map(Mapper::mapping) {
            Some(Mapping::Asking) => Reach::Asking,
            Some(Mapping::Made { .. }) => Reach::Internet,
            Some(Mapping::Failed(why)) => Reach::NoPort(why),
            None if self.own_url().is_loopback() => Reach::ThisMachine,
            None if self.own_url().stays_local() => Reach::LocalNetwork,
            None => Reach::Internet,
        }
    }

    pub(super) fn current_url(&self) -> RelayUrl {
        let mut url = self.own_url();
        let port = self.listening.port();
        if let Some(Mapping::Made { outside, inside }) = self.mapper.as_ref().map(Mapper::mapping) {
            let outside_ip = outside.ip().to_string();
            if url.stays_local() && url.pin().is_some() {
                // The first address is the one that a browser opens.
                let inner = url.host().to_owned();
                url = RelayUrl::new(outside_ip, outside.port(), url.pin(), url.is_http());
                url.add_address(inner, self.url.port());
            } else {
                url.add_address(outside_ip, outside.port());
            }
            url.add_address(inside.to_string(), port);
        }
        if let Some(ipv6) = self.own.as_ref().and_then(|own| own.borrow().ipv6) {
            url.add_address(ipv6.to_string(), port);
        }
        url
    }
}
