//! What each of the relay's own paths answers.

use std::net::IpAddr;
use std::sync::Arc;

use http::header::ACCESS_CONTROL_ALLOW_ORIGIN;
use http::{Method, Request, StatusCode};
use rustls::pki_types::UnixTime;
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::MetricsAccess;
use super::page::{self, Page};
use crate::RelayUrl;
use crate::relay_url::{KeyPin, hex};
use crate::server::certificate::Certificates;
use crate::server::hub::Hub;
use crate::server::metrics;
use crate::wire::{CERTIFICATES_PATH, CONNECT_PATH};

/// What the answers are made of.
pub(in crate::server) struct Site {
    pub(in crate::server) hub: Arc<Hub>,
    pub(in crate::server) tls: TlsAcceptor,
    pub(in crate::server) metrics_access: MetricsAccess,
    pub(in crate::server) url: RelayUrl,
    pub(in crate::server) certificates: Arc<Certificates>,
}

/// Who has sent a request.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub(super) ip: IpAddr,
    pub(super) has_tls: bool,
    /// Whether `ip` is what a trusted proxy has said of its client.
    pub(super) is_named_by_proxy: bool,
}

impl Site {
    /// None if the path is left to a game. After a page with the status 101, the connection is a
    /// WebSocket.
    pub(super) fn route(&self, request: &Request<()>, caller: Caller) -> Option<Page> {
        if !matches!(*request.method(), Method::GET | Method::HEAD) {
            return Some(page::text(StatusCode::NOT_IMPLEMENTED, "Only GET and HEAD are served."));
        }
        Some(match request.uri().path() {
            CONNECT_PATH => self.websocket(request, caller),
            "/healthz" if self.hub.is_draining() => {
                page::text(StatusCode::SERVICE_UNAVAILABLE, "draining")
            }
            "/healthz" => page::text(StatusCode::OK, "ok"),
            "/metrics" if self.shows_metrics(request, caller) => {
                page::new(StatusCode::OK, metrics::CONTENT_TYPE, metrics::render(&self.hub))
            }
            "/metrics" => page::text(
                StatusCode::FORBIDDEN,
                "Metrics are not open to this address, or through a proxy that is not trusted.",
            ),
            // A page from anywhere may ask, and must be able to read a refusal too.
            path if path.starts_with("/connect/") => {
                page::with(self.certificate_hashes(path), ACCESS_CONTROL_ALLOW_ORIGIN, "*")
            }
            path if path.starts_with('/') => return None,
            _ => page::text(StatusCode::BAD_REQUEST, "That is not a path."),
        })
    }

    fn shows_metrics(&self, request: &Request<()>, caller: Caller) -> bool {
        if caller.is_named_by_proxy {
            self.metrics_access.allows_client(caller.ip)
        } else {
            self.metrics_access.allows(caller.ip, request.headers())
        }
    }

    fn websocket(&self, request: &Request<()>, caller: Caller) -> Page {
        match create_response_with_body(request, String::new) {
            Ok(upgrade) if caller.has_tls || self.url.is_http() => upgrade,
            Ok(_) => page::text(StatusCode::FORBIDDEN, "Players must use TLS."),
            Err(_) => page::text(StatusCode::BAD_REQUEST, "This path takes WebSocket version 13."),
        }
    }

    /// The path holds the pin, so that a site without the invite can't enter a player's own relay.
    fn certificate_hashes(&self, path: &str) -> Page {
        let own_path =
            self.url.pin().map(|KeyPin(pin)| format!("{CERTIFICATES_PATH}{}", hex(&pin)));
        if own_path.as_deref() != Some(path) {
            return page::not_found();
        }
        let hashes = self.certificates.hashes_at(UnixTime::now());
        let quoted: Vec<_> = hashes.iter().map(|hash| format!("\"{}\"", hex(hash))).collect();
        let json = format!("{{\"sha256\":[{}]}}\n", quoted.join(","));
        page::new(StatusCode::OK, "application/json", json)
    }
}

/// What a path that is left to a game answers where there is none.
pub(super) fn without_game(path: &str) -> Page {
    if is_invite(path) {
        page::notice(StatusCode::OK, "This is a Lockstride relay", "Paste its URL into your game.")
    } else {
        page::not_found()
    }
}

pub(super) fn is_invite(path: &str) -> bool {
    path == "/" || path.starts_with("/key/") || path.starts_with("/room/")
}
