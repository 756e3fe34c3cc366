//! What each path answers.

use std::net::IpAddr;
use std::sync::Arc;

use rustls::pki_types::UnixTime;

use super::folder::{Download, INDEX_PATH, WebFolder};
use super::page::Page;
use super::{Request, Site};
use crate::RelayUrl;
use crate::relay_url::{KeyPin, hex};
use crate::server::metrics;
use crate::wire::{CERTIFICATES_PATH, CONNECT_PATH};

pub(super) enum Route<'a> {
    WebSocket { key: &'a [u8] },
    Page(Page),
    File(Download),
}

impl Site {
    pub(super) fn route<'a>(
        &self,
        request: &Request<'a>,
        from: IpAddr,
        has_tls: bool,
    ) -> Route<'a> {
        if !matches!(request.method, "GET" | "HEAD") {
            return Route::Page(Page::text("501 Not Implemented", "Only GET and HEAD are served."));
        }
        Route::Page(match request.path {
            CONNECT_PATH => match request.websocket_key.filter(|_| !request.is_head()) {
                Some(key) if has_tls || self.url.is_http() => return Route::WebSocket { key },
                Some(_) => Page::text("403 Forbidden", "Players must use TLS."),
                None => Page::text("400 Bad Request", "This path takes WebSocket version 13."),
            },
            "/healthz" if self.hub.is_draining() => {
                Page::text("503 Service Unavailable", "draining")
            }
            "/healthz" => Page::text("200 OK", "ok"),
            "/metrics" if self.metrics_access.allows(from) => {
                Page::new("200 OK", metrics::CONTENT_TYPE, metrics::render(&self.hub))
            }
            "/metrics" => Page::text("403 Forbidden", "Metrics are not open to this address."),
            // A page from anywhere may ask, and must be able to read a refusal too.
            path if path.starts_with("/connect/") => {
                self.certificate_hashes(path).with("Access-Control-Allow-Origin", "*")
            }
            path => match &self.web {
                Some(folder) => return self.game(folder, request, has_tls),
                None if is_invite(path) => Page::text(
                    "200 OK",
                    "This is a Lockstride relay. Paste its URL into your game.",
                ),
                None => Page::not_found(),
            },
        })
    }

    /// The path holds the pin, so that a site without the invite can't enter a player's own relay.
    fn certificate_hashes(&self, path: &str) -> Page {
        let own_path =
            self.url.pin().map(|KeyPin(pin)| format!("{CERTIFICATES_PATH}{}", hex(&pin)));
        if own_path.as_deref() != Some(path) {
            return Page::not_found();
        }
        let hashes = self.certificates.hashes_at(UnixTime::now());
        let quoted: Vec<_> = hashes.iter().map(|hash| format!("\"{}\"", hex(hash))).collect();
        Page::new("200 OK", "application/json", format!("{{\"sha256\":[{}]}}\n", quoted.join(",")))
    }

    /// A game's page is only ever shown at a whole URL of this relay, so that it can join by its
    /// own address, and the address bar holds an invite.
    fn game<'a>(&self, folder: &Arc<WebFolder>, request: &Request<'a>, has_tls: bool) -> Route<'a> {
        let (origin, Request { path, query, .. }) = (self.url.origin(), request);
        if has_tls == self.url.is_http() {
            return Route::Page(Page::redirect(&format!("{origin}{path}{query}")));
        }
        if !is_invite(path) && *path != INDEX_PATH {
            return Route::File(folder.download(path, request));
        }
        let path = if *path == INDEX_PATH { "/" } else { path };
        Route::Page(match self.url.pin() {
            Some(KeyPin(pin)) if !path.starts_with("/key/") => {
                let room = path.trim_end_matches('/');
                Page::redirect(&format!("/key/{}{room}{query}", hex(&pin)))
            }
            _ if path != request.path => Page::redirect(&format!("{path}{query}")),
            _ => match format!("{origin}{path}").parse::<RelayUrl>() {
                Ok(_) => return Route::File(folder.download(INDEX_PATH, request)),
                Err(error) => Page::text("404 Not Found", &format!("This link is broken: {error}")),
            },
        })
    }
}

fn is_invite(path: &str) -> bool {
    path == "/" || path.starts_with("/key/") || path.starts_with("/room/")
}
