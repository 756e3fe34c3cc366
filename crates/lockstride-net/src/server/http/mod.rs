//! The relay's TCP side: one HTTP request a connection, for a WebSocket, a page or a file.
//!
//! [`routes`] decides what a request gets. One of two servers reads it and sends that.

mod access;
pub(crate) mod bare;
mod page;
mod routes;
#[cfg(feature = "web")]
pub(crate) mod web;

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::task::spawn_local;

pub use self::access::MetricsAccess;
use self::routes::Caller;
pub(super) use self::routes::Site;
#[cfg(feature = "web")]
pub(super) use self::web::WebFolder;
use crate::wire::tcp::Tcp;
use crate::wire::websocket::{Duplex, Socket};
use crate::wire::{Fault, Wire};

/// The first byte of TLS. No HTTP request starts with it.
const TLS_HANDSHAKE: u8 = 0x16;

/// What speaks HTTP for a relay.
#[derive(Clone, Debug)]
pub(super) enum HttpServer {
    /// For a game that hosts.
    Bare,
    /// For a relay that stands alone, perhaps with a game for browsers.
    #[cfg(feature = "web")]
    Web(Option<WebFolder>),
}

impl HttpServer {
    pub(super) fn has_game(&self) -> bool {
        match self {
            Self::Bare => false,
            #[cfg(feature = "web")]
            Self::Web(folder) => folder.is_some(),
        }
    }

    /// Says why its game can't be served.
    pub(super) fn check(&self) -> Result<(), String> {
        match self {
            #[cfg(feature = "web")]
            Self::Web(Some(folder)) => folder.check(),
            _ => Ok(()),
        }
    }

    /// It never returns.
    pub(super) async fn accept_all(self, listener: TcpListener, site: Site) {
        let site = Rc::new(site);
        match self {
            Self::Bare => accept_with(listener, site, bare::answer).await,
            #[cfg(feature = "web")]
            Self::Web(folder) => {
                let server = web::WebServer::new(folder);
                let answer =
                    async move |site, stream, caller| server.answer(site, stream, caller).await;
                accept_with(listener, site, answer).await;
            }
        }
    }
}

/// `answer` answers a connection's request, and returns the WebSocket if it was for one.
async fn accept_with<A>(listener: TcpListener, site: Rc<Site>, answer: A)
where
    A: AsyncFn(Rc<Site>, Box<dyn Duplex>, Caller) -> Result<Option<Socket>, Fault>
        + Clone
        + 'static,
{
    loop {
        match listener.accept().await {
            Ok((tcp, from)) => {
                let Some(pass) = site.hub.gate().enter(Some(from.ip().into())) else { continue };
                let (site, answer) = (site.clone(), answer.clone());
                spawn_local(async move {
                    let handshake = async {
                        let (stream, caller) = open(&site, tcp, from).await?;
                        Ok(answer(site.clone(), stream, caller).await?.map(Wire::from))
                    };
                    site.hub.serve(from, pass, Box::pin(handshake)).await;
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

/// Starts TLS if the caller does. Health checks and scrapers needn't deal with a self-made
/// certificate.
async fn open(
    site: &Site,
    tcp: TcpStream,
    from: SocketAddr,
) -> Result<(Box<dyn Duplex>, Caller), Fault> {
    let mut first = [0];
    tcp.peek(&mut first).await.map_err(Fault::broken)?;
    let tcp = Tcp::new(tcp);
    let has_tls = first == [TLS_HANDSHAKE];
    let stream: Box<dyn Duplex> = if has_tls {
        Box::new(site.tls.accept(tcp).await.map_err(Fault::broken)?)
    } else {
        Box::new(tcp)
    };
    Ok((stream, Caller { ip: from.ip(), has_tls }))
}
