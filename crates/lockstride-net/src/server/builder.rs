//! A relay's settings, and starting it.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use lockstride_proto::{Relay, RelayLimits};
use rustls::pki_types::UnixTime;

use super::certificate::{CaCertificate, Certificates, Source};
use super::http::WebFolder;
use super::hub::Service;
use super::sockets::{Sockets, reachable_at};
use super::thread::Setup;
use super::{MetricsAccess, RelayKeys, RelayServer};
use crate::crypto::random;
use crate::relay_url::{RelayUrl, UrlError, parse_authority};

/// The settings of a relay that is yet to start. [`RelayServer::builder`] makes one.
#[derive(Clone, Debug)]
#[must_use]
pub struct RelayServerBuilder {
    keys: RelayKeys,
    limits: RelayLimits,
    advertised: Option<String>,
    certificate: Option<CaCertificate>,
    metrics_access: MetricsAccess,
    web: Option<PathBuf>,
    allows_unencrypted: bool,
}

/// Why a relay could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// The address is in use, is not this machine's, or is not allowed.
    #[error("can't listen on {address}: {cause}")]
    Listen {
        /// What was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// What was to be advertised is not `HOST` or `HOST:PORT`.
    #[error("can't advertise that address: {0}")]
    Advertised(UrlError),
    /// A CA's certificate or its key is missing, damaged, or not for this relay.
    #[error("can't use the certificate: {0}")]
    Certificate(String),
    /// The folder to serve is missing, or holds no page.
    #[error("can't serve the game: {0}")]
    Web(String),
    /// A game was to be served to other machines, with neither a CA's certificate nor leave to do
    /// without.
    #[error("browsers on other machines don't accept a self-made certificate")]
    Unencrypted,
    /// The system refused a thread or another resource.
    #[error("can't start the relay: {0}")]
    System(io::Error),
}

impl RelayServerBuilder {
    pub(super) fn new(keys: RelayKeys) -> Self {
        Self {
            keys,
            limits: RelayLimits::default(),
            advertised: None,
            certificate: None,
            metrics_access: MetricsAccess::default(),
            web: None,
            allows_unencrypted: false,
        }
    }

    /// Sets what the relay allows.
    pub fn limits(mut self, limits: RelayLimits) -> Self {
        self.limits = limits;
        self
    }

    /// Sets the `HOST` or `HOST:PORT` in the URL, for a relay with a name or behind a router.
    ///
    /// The default is the address that it listens on; for `0.0.0.0` or `[::]`, that of the
    /// machine's first network interface.
    pub fn advertise(mut self, host: impl Into<String>) -> Self {
        self.advertised = Some(host.into());
        self
    }

    /// Shows a CA's certificate instead of a self-made one. The URL then pins no key.
    pub fn certificate(mut self, certificate: CaCertificate) -> Self {
        self.certificate = Some(certificate);
        self
    }

    /// Sets who may read `/metrics`.
    pub fn metrics_access(mut self, access: MetricsAccess) -> Self {
        self.metrics_access = access;
        self
    }

    /// Serves the files in this folder to browsers, and its `index.html` at every invite. It
    /// must not hold the relay's keys.
    ///
    /// Without a CA's certificate the URL starts with `http://`, and the relay serves only this
    /// machine, unless [unencrypted play is allowed](Self::allow_unencrypted).
    pub fn web(mut self, folder: impl Into<PathBuf>) -> Self {
        self.web = Some(folder.into());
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
        let relay = Relay::new(self.keys.secret(), random(), self.limits.clone());
        self.start_service(address, Box::new(relay))
    }

    pub(crate) fn start_service(
        self,
        address: SocketAddr,
        service: Box<dyn Service>,
    ) -> Result<RelayServer, ServerError> {
        let (host, port) = match &self.advertised {
            Some(text) => parse_authority(text.trim()).map_err(ServerError::Advertised)?,
            None => (reachable_at(address.ip()).to_string(), None),
        };
        let (source, pin) = match self.certificate {
            Some(files) => (Source::Ca(files), None),
            None => (Source::Own(self.keys.clone()), Some(self.keys.pin())),
        };
        let is_http = pin.is_some() && (self.web.is_some() || self.allows_unencrypted);
        let url_at = |own_port| RelayUrl::new(host.clone(), port.unwrap_or(own_port), pin, is_http);
        let is_local = address.ip().is_loopback() && url_at(address.port()).is_loopback();
        if is_http && !is_local && !self.allows_unencrypted {
            return Err(ServerError::Unencrypted);
        }
        let web = self.web.map(WebFolder::open).transpose().map_err(ServerError::Web)?;
        let certificates = Arc::new(Certificates::new(source, &host, UnixTime::now())?);
        let sockets =
            Sockets::bind(address).map_err(|cause| ServerError::Listen { address, cause })?;

        let address = sockets.address;
        let url = url_at(address.port());
        let setup = Setup {
            url: url.clone(),
            web,
            sockets,
            certificates,
            service,
            keys: self.keys,
            idle_time: self.limits.idle_time,
            metrics_access: self.metrics_access,
        };
        let (requests, thread) = setup.spawn().map_err(ServerError::System)?;
        Ok(RelayServer { url, address, requests, thread: Some(thread) })
    }
}
