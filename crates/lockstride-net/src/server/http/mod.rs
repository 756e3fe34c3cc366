//! The relay's TCP side: one HTTP request a connection, for a WebSocket, a page or a file.
//!
//! [`routes`] decides what a request gets. One of two servers reads it and sends that.

mod access;
pub(crate) mod bare;
mod page;
mod routes;
#[cfg(feature = "web")]
pub(crate) mod web;

use std::future::ready;
use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;

use tokio::net::TcpStream;
use tokio::task::spawn_local;
use tokio::time::timeout;

pub use self::access::MetricsAccess;
use self::routes::Caller;
pub(super) use self::routes::Site;
#[cfg(feature = "web")]
pub(super) use self::web::{Proxies, WebFolder, WebSettings};
use super::gate::{Gate, HANDSHAKE_TIME};
use super::listener::Listener;
use crate::wire::tcp::Tcp;
use crate::wire::websocket::{Duplex, Socket};
use crate::wire::{Fault, Wire};

/// The first byte of TLS. No HTTP request starts with it.
const TLS_HANDSHAKE: u8 = 0x16;

/// Handshakes at once from trusted proxies, each of which speaks for many addresses.
const MAX_PROXY_PASSES: usize = 1024;

/// What speaks HTTP for a relay.
#[derive(Clone, Debug)]
pub(super) enum HttpServer {
    /// For a game that hosts.
    Bare,
    /// For a relay that stands alone, perhaps with a game for browsers.
    #[cfg(feature = "web")]
    Web(WebSettings),
}

impl HttpServer {
    pub(super) fn has_game(&self) -> bool {
        match self {
            Self::Bare => false,
            #[cfg(feature = "web")]
            Self::Web(web) => web.folder.is_some(),
        }
    }

    /// Says why its game can't be served.
    pub(super) fn check(&self) -> Result<(), String> {
        match self {
            #[cfg(feature = "web")]
            Self::Web(WebSettings { folder: Some(folder), .. }) => folder.check(),
            _ => Ok(()),
        }
    }

    /// It never returns.
    pub(super) async fn accept_all(self, listener: Listener, site: Site) {
        let site = Rc::new(site);
        match self {
            Self::Bare => accept_with(listener, site, |_| false, bare::answer).await,
            #[cfg(feature = "web")]
            Self::Web(settings) => {
                let proxies = settings.proxies.clone();
                let server = web::WebServer::new(settings);
                let answer =
                    async move |site, stream, caller| server.answer(site, stream, caller).await;
                accept_with(listener, site, |ip| proxies.contains(ip), answer).await;
            }
        }
    }
}

/// `answer` answers a connection's request, and returns the WebSocket and its client if it was for one.
async fn accept_with<A>(
    mut listener: Listener,
    site: Rc<Site>,
    is_proxy: impl Fn(IpAddr) -> bool,
    answer: A,
) where
    A: AsyncFn(Rc<Site>, Box<dyn Duplex>, Caller) -> Result<Option<(Socket, Caller)>, Fault>
        + Clone
        + 'static,
{
    let proxy_gate = Gate::new(MAX_PROXY_PASSES, MAX_PROXY_PASSES);
    loop {
        let (tcp, from) = listener.accept().await;
        let gate = if is_proxy(from.ip()) { &proxy_gate } else { site.hub.gate() };
        let Some(pass) = gate.enter(Some(from.ip().into())) else { continue };
        let (site, answer) = (site.clone(), answer.clone());
        spawn_local(async move {
            let handshake = async {
                let (stream, caller) = open(&site, tcp, from).await?;
                answer(site.clone(), stream, caller).await
            };
            // It ends here, as only the request tells whose connection this is.
            let (from, wire) = match timeout(HANDSHAKE_TIME, Box::pin(handshake)).await {
                Ok(Ok(Some((socket, client)))) => {
                    (SocketAddr::new(client.ip, from.port()), Ok(Some(Wire::from(socket))))
                }
                Ok(Ok(None)) => return,
                Ok(Err(fault)) => (from, Err(fault)),
                Err(_) => (from, Err(Fault::Broken("it took too long".into()))),
            };
            site.hub.serve(from, pass, ready(wire)).await;
        });
        // Turns are sealed between handshakes, however many are waiting.
        tokio::task::yield_now().await;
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
    Ok((stream, Caller { ip: from.ip(), has_tls, is_named_by_proxy: false }))
}
