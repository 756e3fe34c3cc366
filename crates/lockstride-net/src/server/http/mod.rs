//! The relay's TCP side: one HTTP request a connection, for a WebSocket, a page or a file.

mod folder;
mod page;
mod request;
mod routes;

use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::task::spawn_local;
use tokio_rustls::TlsAcceptor;

pub(crate) use self::folder::WebFolder;
use self::page::Page;
pub(crate) use self::request::Request;
use self::routes::Route;
use super::certificate::Certificates;
use super::gate::Gate;
use super::hub::Hub;
use crate::RelayUrl;
use crate::wire::websocket::{self, Duplex, read_head};
use crate::wire::{Fault, Wire};

/// Who may read `/metrics`, which is served on the port that players use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MetricsAccess {
    /// This machine.
    #[default]
    Loopback,
    /// This machine and private networks.
    Private,
    /// Any address.
    Anyone,
}

/// What answers the requests.
pub(super) struct Site {
    pub(super) hub: Rc<Hub>,
    pub(super) tls: TlsAcceptor,
    pub(super) metrics_access: MetricsAccess,
    pub(super) url: RelayUrl,
    pub(super) certificates: Arc<Certificates>,
    pub(super) web: Option<Arc<WebFolder>>,
    /// Downloads are counted apart, so that they can't keep players out.
    pub(super) downloads: Gate,
}

const MAX_DOWNLOADS: usize = 256;
pub(crate) const MAX_DOWNLOADS_PER_ADDRESS: usize = 32;

/// The first byte of TLS. No HTTP request starts with it.
const TLS_HANDSHAKE: u8 = 0x16;

impl MetricsAccess {
    pub(crate) fn allows(self, ip: IpAddr) -> bool {
        let ip = ip.to_canonical();
        let private = match ip {
            IpAddr::V4(v4) => v4.is_private(),
            IpAddr::V6(v6) => v6.is_unique_local(),
        };
        match self {
            Self::Loopback => ip.is_loopback(),
            Self::Private => ip.is_loopback() || private,
            Self::Anyone => true,
        }
    }
}

pub(super) fn download_gate() -> Gate {
    Gate::new(MAX_DOWNLOADS, MAX_DOWNLOADS_PER_ADDRESS)
}

pub(super) async fn accept_all(listener: TcpListener, site: Rc<Site>) {
    loop {
        match listener.accept().await {
            Ok((tcp, from)) => {
                let Some(pass) = site.hub.gate().enter(Some(from.ip().into())) else { continue };
                let site = site.clone();
                spawn_local(async move {
                    site.hub.serve(from, pass, Box::pin(site.handshake(tcp, from))).await;
                });
                // Turns are sealed between handshakes, however many are waiting.
                tokio::task::yield_now().await;
            }
            Err(error) if error.kind() == std::io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                // Most likely the process is out of file descriptors, and trying again would spin.
                tracing::warn!("can't accept a TCP connection: {error}");
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        }
    }
}

impl Site {
    /// Answers a connection's request, and returns the WebSocket if it was for one.
    async fn handshake(&self, tcp: TcpStream, from: SocketAddr) -> Result<Option<Wire>, Fault> {
        websocket::tune(&tcp);
        let mut first = [0];
        tcp.peek(&mut first).await.map_err(Fault::broken)?;
        // Health checks and scrapers needn't deal with a self-made certificate.
        let has_tls = first == [TLS_HANDSHAKE];
        let mut stream: Box<dyn Duplex> = match has_tls {
            true => Box::new(self.tls.accept(tcp).await.map_err(Fault::broken)?),
            false => Box::new(tcp),
        };
        let head = read_head(&mut stream).await.map_err(Fault::broken)?;
        let Some(request) = Request::parse(&head.text) else {
            let page = Page::text("400 Bad Request", "That is not an HTTP request.");
            return page.send(&mut stream, false).await.map(|()| None).map_err(Fault::broken);
        };
        let page = match self.route(&request, from.ip(), has_tls) {
            Route::WebSocket { key } => {
                return websocket::accept(stream, key, head.beyond).await.map(Some);
            }
            Route::Page(page) => page,
            Route::File(download) => match self.downloads.enter(Some(from.ip().into())) {
                // It may take longer than a handshake.
                Some(pass) => {
                    spawn_local(async move {
                        if let Err(error) = download.send(&mut stream).await {
                            tracing::debug!(%from, "a download failed: {error}");
                        }
                        drop(pass);
                    });
                    return Ok(None);
                }
                None => Page::text("503 Service Unavailable", "The relay is busy. Try again.")
                    .with("Retry-After", "5"),
            },
        };
        page.send(&mut stream, request.is_head()).await.map(|()| None).map_err(Fault::broken)
    }
}
