//! A node's settings, and starting it.

use std::io;
use std::net::SocketAddr;

use iroh::dns::DnsResolver;
use iroh::endpoint::{PortmapperConfig, presets};
use iroh::tls::CaTlsConfig;
use iroh::{Endpoint, RelayMap, RelayMode, RelayUrl};
use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;

use crate::Node;
use crate::link::{ALPN, quic_config};

/// The settings of a node that is yet to start. [`Node::builder`] makes one.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct NodeBuilder {
    relays: Vec<String>,
    uses_n0_relays: bool,
    trusted_pems: Vec<Vec<u8>>,
    address: Option<SocketAddr>,
    maps_port: bool,
}

/// Why a node could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// This is no URL of a relay.
    #[error("{0:?} is not a relay's URL, such as https://iroh.example.com")]
    Relay(String),
    /// PEM text that was to be trusted holds no certificate, or a malformed one.
    #[error("the certificates to trust can't be read: {0}")]
    Trust(String),
    /// The system refused a socket or a thread.
    #[error("can't start the network: {0}")]
    System(io::Error),
}

impl Node {
    /// Prepares a node. Without a relay it calls no server, and reaches only the local network and
    /// public addresses.
    pub fn builder() -> NodeBuilder {
        NodeBuilder::default()
    }
}

impl NodeBuilder {
    /// Adds an iroh relay, which helps to punch holes, and carries the match where that fails. A
    /// node makes the nearest its own. All players need the same list.
    pub fn relay(mut self, url: impl Into<String>) -> Self {
        self.relays.push(url.into());
        self
    }

    /// Adds the public relays of n0, the makers of iroh, on their terms. They see the players'
    /// addresses, and not what they send.
    pub fn n0_relays(mut self) -> Self {
        self.uses_n0_relays = true;
        self
    }

    /// Trusts the certificates in this PEM text for relays, beside the well-known CAs.
    pub fn trust(mut self, pem: &[u8]) -> Self {
        self.trusted_pems.push(pem.to_vec());
        self
    }

    /// Uses only this address. The default is any free port on every interface.
    pub fn bind(mut self, address: SocketAddr) -> Self {
        self.address = Some(address);
        self
    }

    /// Lets iroh ask the router for a port, so that fewer matches are relayed. It is off by
    /// default, and does nothing for a node on loopback.
    #[cfg(feature = "port-mapping")]
    pub fn map_port(mut self, asks: bool) -> Self {
        self.maps_port = asks;
        self
    }

    /// Starts the node, and returns once its sockets are bound.
    ///
    /// # Errors
    /// If it can't have its sockets, or a setting is wrong.
    pub fn start(self) -> Result<Node, StartError> {
        let relays = self.relay_map()?;
        let mode =
            if relays.is_empty() { RelayMode::Disabled } else { RelayMode::Custom(relays.clone()) };
        let is_loopback = self.address.is_some_and(|address| address.ip().is_loopback());
        let mapper = if self.maps_port && !is_loopback {
            PortmapperConfig::default()
        } else {
            PortmapperConfig::Disabled
        };
        let mut builder = Endpoint::builder(presets::Minimal)
            .alpns(vec![ALPN.to_vec()])
            .transport_config(quic_config())
            .relay_mode(mode)
            .portmapper_config(mapper)
            // iroh's own would fall back to public name servers.
            .dns_resolver(DnsResolver::builder().with_system_defaults().disable_fallback().build())
            .ca_tls_config(CaTlsConfig::embedded().with_extra_roots(self.trusted()?));
        if let Some(address) = self.address {
            let bound = builder.clear_ip_transports().bind_addr(address);
            builder = bound.map_err(|error| StartError::System(io::Error::other(error)))?;
        }
        Node::start(builder, relays).map_err(StartError::System)
    }

    fn relay_map(&self) -> Result<RelayMap, StartError> {
        let parse = |text: &String| match text.trim().parse::<RelayUrl>() {
            Ok(url) if matches!(url.scheme(), "https" | "http") => Ok(url),
            _ => Err(StartError::Relay(text.clone())),
        };
        let relays: RelayMap = self.relays.iter().map(parse).collect::<Result<_, _>>()?;
        if self.uses_n0_relays {
            relays.extend(&RelayMode::Default.relay_map());
        }
        Ok(relays)
    }

    fn trusted(&self) -> Result<Vec<CertificateDer<'static>>, StartError> {
        let mut roots = Vec::new();
        for pem in &self.trusted_pems {
            let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pem);
            let found = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
            let found = found.map_err(|error| StartError::Trust(error.to_string()))?;
            if found.is_empty() {
                return Err(StartError::Trust("there is no BEGIN CERTIFICATE line".into()));
            }
            roots.extend(found);
        }
        Ok(roots)
    }
}
