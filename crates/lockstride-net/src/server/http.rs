//! The relay's TCP side: one HTTP request a connection, for a WebSocket, health or metrics.

use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;
use std::time::Duration;

use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::spawn_local;
use tokio_rustls::TlsAcceptor;

use super::hub::Hub;
use super::metrics;
use crate::wire::websocket::{self, MAX_HEADERS, header, read_head};
use crate::wire::{CONNECT_PATH, Fault, Wire};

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
}

/// As much of an HTTP request as is looked at.
pub(crate) struct Request<'a> {
    method: &'a str,
    path: &'a str,
    websocket_key: Option<&'a [u8]>,
}

enum Route {
    WebSocket { key: Vec<u8> },
    Page(Page),
}

struct Page {
    status: &'static str,
    content_type: &'static str,
    body: String,
    head_only: bool,
}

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
    async fn handshake(&self, mut tcp: TcpStream, from: SocketAddr) -> Result<Option<Wire>, Fault> {
        websocket::tune(&tcp);
        let mut first = [0];
        tcp.peek(&mut first).await.map_err(Fault::broken)?;
        if first != [TLS_HANDSHAKE] {
            // Health checks and scrapers needn't deal with a self-made certificate.
            let head = read_head(&mut tcp).await.map_err(Fault::broken)?;
            let page = match self.route(&head.text, from) {
                Route::Page(page) => page,
                Route::WebSocket { .. } => Page::text("403 Forbidden", "Players must use TLS."),
            };
            return page.send(&mut tcp).await.map(|()| None);
        }
        let mut tls = self.tls.accept(tcp).await.map_err(Fault::broken)?;
        let head = read_head(&mut tls).await.map_err(Fault::broken)?;
        match self.route(&head.text, from) {
            Route::Page(page) => page.send(&mut tls).await.map(|()| None),
            Route::WebSocket { key } => {
                websocket::accept(tls.into(), &key, head.beyond).await.map(Some)
            }
        }
    }

    fn route(&self, head: &[u8], from: SocketAddr) -> Route {
        let Some(Request { method, path, websocket_key }) = Request::parse(head) else {
            return Route::Page(Page::text("400 Bad Request", "That is not an HTTP request."));
        };
        let page = match (method, path) {
            ("GET", CONNECT_PATH) => match websocket_key {
                Some(key) => return Route::WebSocket { key: key.to_vec() },
                None => Page::text("400 Bad Request", "This path takes WebSocket version 13."),
            },
            ("GET" | "HEAD", _) => self.page(path, from),
            _ => Page::text("501 Not Implemented", "Only GET and HEAD are served."),
        };
        Route::Page(Page { head_only: method == "HEAD", ..page })
    }

    fn page(&self, path: &str, from: SocketAddr) -> Page {
        match path {
            "/healthz" if self.hub.is_draining() => {
                Page::text("503 Service Unavailable", "draining")
            }
            "/healthz" => Page::text("200 OK", "ok"),
            "/metrics" if self.metrics_access.allows(from.ip()) => Page {
                content_type: metrics::CONTENT_TYPE,
                ..Page::text("200 OK", metrics::render(&self.hub).trim_end())
            },
            "/metrics" => Page::text("403 Forbidden", "Metrics are not open to this address."),
            _ if path == "/" || path.starts_with("/key/") || path.starts_with("/room/") => {
                Page::text("200 OK", "This is a Lockstride relay. Paste its URL into your game.")
            }
            _ => Page::text("404 Not Found", "There is no such page."),
        }
    }
}

impl<'a> Request<'a> {
    pub(crate) fn parse(head: &'a [u8]) -> Option<Self> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(head).ok()?;
        let (method, path) = (request.method?, request.path?.split('?').next()?);
        Some(Self { method, path, websocket_key: websocket_key(request.headers) })
    }
}

impl Page {
    fn text(status: &'static str, line: &str) -> Self {
        let content_type = "text/plain; charset=utf-8";
        Self { status, content_type, body: format!("{line}\n"), head_only: false }
    }

    async fn send(&self, stream: &mut (impl AsyncWrite + Unpin)) -> Result<(), Fault> {
        let Self { status, content_type, body, head_only } = self;
        let response = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n\
             Cache-Control: no-store\r\nConnection: close\r\n\r\n{}",
            body.len(),
            if *head_only { "" } else { body }
        );
        stream.write_all(response.as_bytes()).await.map_err(Fault::broken)?;
        stream.shutdown().await.map_err(Fault::broken)
    }
}

fn websocket_key<'a>(headers: &[httparse::Header<'a>]) -> Option<&'a [u8]> {
    let is_websocket = header(headers, "upgrade")?.eq_ignore_ascii_case(b"websocket")
        && header(headers, "sec-websocket-version")? == b"13";
    header(headers, "sec-websocket-key").filter(|_| is_websocket)
}
