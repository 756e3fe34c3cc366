//! A relay's settings, and starting it.

use std::fmt;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::Arc;

use lockstride_proto::{Relay, RelayLimits, SeatToken, TicketReader};
use rustls::pki_types::UnixTime;

use super::addresses::Addresses;
use super::certificate::{CaCertificate, Certificates, Source};
use super::http::HttpServer;
#[cfg(feature = "web")]
use super::http::{Proxies, WebFolder, WebSettings};
use super::interfaces::OwnAddresses;
use super::service::Service;
use super::sockets::Sockets;
use super::thread::Setup;
use super::{MetricsAccess, RelayKeys, RelayServer, ServerError};
use crate::random::random;
use crate::relay_url::{HTTPS_PORT, RelayUrl, parse_authority};

/// Each hello waits for every shard, so more would gain nothing.
const MAX_THREADS: usize = 64;

/// The settings of a relay that is yet to start. [`RelayServer::builder`] makes one.
#[derive(Clone, Debug)]
#[must_use]
pub struct RelayServerBuilder {
    keys: RelayKeys,
    limits: RelayLimits,
    threads: usize,
    advertised: Option<String>,
    certificate: Option<CaCertificate>,
    metrics_access: MetricsAccess,
    http: HttpServer,
    allows_unencrypted: bool,
    maps_port: bool,
    has_tls_at_proxy: bool,
    tickets: Option<Tickets>,
}

#[derive(Clone)]
struct Tickets(Arc<dyn TicketReader>);

impl fmt::Debug for Tickets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tickets").finish_non_exhaustive()
    }
}

impl RelayServer {
    /// Prepares a relay. With the same keys and address, it has the same URL as last time.
    pub fn builder(keys: RelayKeys) -> RelayServerBuilder {
        RelayServerBuilder::new(keys)
    }
}

impl RelayServerBuilder {
    fn new(keys: RelayKeys) -> Self {
        Self {
            keys,
            limits: RelayLimits::default(),
            threads: 1,
            advertised: None,
            certificate: None,
            metrics_access: MetricsAccess::default(),
            http: HttpServer::Bare,
            allows_unencrypted: false,
            maps_port: false,
            has_tls_at_proxy: false,
            tickets: None,
        }
    }

    /// Sets what the relay allows.
    pub fn limits(mut self, limits: RelayLimits) -> Self {
        self.limits = limits;
        self
    }

    /// Shares the connections and rooms among so many threads, up to 64. The default is one. The
    /// limits, the rooms' names and the metrics stay those of one relay.
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.threads = threads.get().min(MAX_THREADS);
        self
    }

    /// Sets the `HOST` or `HOST:PORT` in the URL, for a relay with a name or behind a router.
    ///
    /// The default is the address that it listens on; for `0.0.0.0` or `[::]`, that of the
    /// machine's default route.
    pub fn advertise(mut self, host: impl Into<String>) -> Self {
        self.advertised = Some(host.into());
        self
    }

    /// Asks the router to let the internet reach this relay, by PCP, NAT-PMP or UPnP. It is off by
    /// default, needs the feature `port-mapping`, and does nothing for a relay on loopback.
    ///
    /// The relay starts without waiting for the answer: see [`RelayServer::reach`] and
    /// [`RelayServer::current_url`]. The port is renewed while it runs, and given back as it stops.
    pub fn map_port(mut self, asks: bool) -> Self {
        self.maps_port = asks;
        self
    }

    /// Shows a CA's certificate instead of a self-made one. The URL then pins no key.
    pub fn certificate(mut self, certificate: CaCertificate) -> Self {
        self.certificate = Some(certificate);
        self
    }

    /// Admits only the holders of tickets that `reader` accepts.
    pub fn require_tickets(mut self, reader: Arc<dyn TicketReader>) -> Self {
        self.tickets = Some(Tickets(reader));
        self
    }

    /// Sets who may read `/metrics`.
    pub fn metrics_access(mut self, access: MetricsAccess) -> Self {
        self.metrics_access = access;
        self
    }

    /// Answers on TCP as a web server does, for the health checks, scrapers and proxies of a relay
    /// that stands alone. Otherwise it answers only `GET` in HTTP/1.1, which is all that players
    /// send.
    #[cfg(feature = "web")]
    pub fn web_server(self) -> Self {
        self.with_web(|_| {})
    }

    /// Serves the files in this folder to browsers, and its `index.html` at every invite. It
    /// must not hold the relay's keys. This includes [`web_server`](Self::web_server).
    ///
    /// Without a CA's certificate the URL starts with `http://`, and the relay serves only this
    /// machine, unless [unencrypted play is allowed](Self::allow_unencrypted).
    #[cfg(feature = "web")]
    pub fn web(self, folder: impl Into<std::path::PathBuf>) -> Self {
        self.with_web(|web| web.folder = Some(WebFolder::new(folder.into())))
    }

    /// Believes what proxies in these networks say of a client's address and scheme, in
    /// `X-Forwarded-For` and `X-Forwarded-Proto`. This includes [`web_server`](Self::web_server).
    #[cfg(feature = "web")]
    pub fn trusted_proxies(self, networks: Vec<ipnet::IpNet>) -> Self {
        self.with_web(|web| web.proxies = Proxies(networks))
    }

    /// Says that the [advertised](Self::advertise) address is a trusted proxy's, which shows a CA's
    /// certificate. The URL then pins no key, and its port is 443 unless one is advertised.
    #[cfg(feature = "web")]
    pub fn tls_at_proxy(mut self, is_at_proxy: bool) -> Self {
        self.has_tls_at_proxy = is_at_proxy;
        self
    }

    #[cfg(feature = "web")]
    fn with_web(mut self, change: impl FnOnce(&mut WebSettings)) -> Self {
        let mut settings = match self.http {
            HttpServer::Bare => WebSettings::default(),
            HttpServer::Web(settings) => settings,
        };
        change(&mut settings);
        self.http = HttpServer::Web(settings);
        self
    }

    /// Lets browsers on any machine play without TLS, if the relay has no CA's certificate.
    pub fn allow_unencrypted(mut self, allowed: bool) -> Self {
        self.allows_unencrypted = allowed;
        self
    }

    /// Starts the relay, and returns once it listens. Port 0 takes any free port.
    ///
    /// # Errors
    /// If it can't listen there, or a setting is wrong.
    pub fn start(self, address: SocketAddr) -> Result<RelayServer, ServerError> {
        let mut relay = Relay::new(self.keys.secret(), random(), self.limits.clone());
        if let Some(Tickets(reader)) = &self.tickets {
            relay.require_tickets(reader.clone());
        }
        let shards = relay.into_shards(self.threads);
        self.start_shards(address, shards.into_iter().map(|it| Box::new(it) as _).collect())
    }

    /// Starts it as the relay in a player's game, which serves that player's room alone: the token's, if
    /// there is one.
    #[doc(hidden)]
    pub fn start_for_host(
        self,
        address: SocketAddr,
        token: Option<SeatToken>,
    ) -> Result<RelayServer, ServerError> {
        let relay = Relay::new(self.keys.secret(), random(), self.limits.clone());
        self.start_shards(address, vec![Box::new(relay.into_host(token))])
    }

    pub(crate) fn start_shards(
        self,
        address: SocketAddr,
        shards: Vec<Box<dyn Service>>,
    ) -> Result<RelayServer, ServerError> {
        self.start_on(address, shards, Sockets::bind)
    }

    pub(crate) fn start_on(
        self,
        address: SocketAddr,
        shards: Vec<Box<dyn Service>>,
        bind: impl FnOnce(SocketAddr) -> std::io::Result<Sockets>,
    ) -> Result<RelayServer, ServerError> {
        let own = OwnAddresses::find(address.ip());
        let (host, port) = match &self.advertised {
            Some(text) => parse_authority(text.trim()).map_err(ServerError::Advertised)?,
            None => (own.first.to_string(), None),
        };
        let (source, pin) = match self.certificate {
            Some(files) => (Source::Ca(files), None),
            None => (Source::Own(self.keys.clone()), Some(self.keys.pin())),
        };
        let (pin, port) =
            if self.has_tls_at_proxy { (None, port.or(Some(HTTPS_PORT))) } else { (pin, port) };
        let is_http = pin.is_some() && (self.http.has_game() || self.allows_unencrypted);
        let url_at = |own_port| RelayUrl::new(host.clone(), port.unwrap_or(own_port), pin, is_http);
        let is_local = address.ip().is_loopback() && url_at(address.port()).is_loopback();
        if is_http && !is_local && !self.allows_unencrypted {
            return Err(ServerError::Unencrypted);
        }
        self.http.check().map_err(ServerError::Web)?;
        let certificates = Arc::new(Certificates::new(source, &host, UnixTime::now())?);
        let sockets = bind(address).map_err(|cause| ServerError::Listen { address, cause })?;

        let (address, has_udp) = (sockets.address, sockets.udp.is_some());
        let may_change = self.advertised.is_none() && address.ip().is_unspecified();
        let (own_addresses, own) = may_change.then(|| tokio::sync::watch::channel(own)).unzip();
        let url = url_at(address.port());
        let setup = Setup {
            url: url.clone(),
            http: self.http,
            sockets,
            own_addresses,
            certificates,
            shards,
            keys: self.keys,
            idle_time: self.limits.idle_time,
            metrics_access: self.metrics_access,
        };
        let (messages, thread) = setup.spawn().map_err(ServerError::System)?;
        let addresses = Addresses::new(url, address, has_udp, own, self.maps_port);
        Ok(RelayServer::new(addresses, messages, thread))
    }
}
