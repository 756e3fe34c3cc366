//! An HTTP response: its head, and a body that is short enough to hold.

use std::io;

use tokio::io::AsyncWriteExt;

use crate::wire::websocket::Duplex;

pub(super) const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

/// In every response. An invite is a secret, so it is no referrer. The policy is what any game can
/// live with; a page can add a stricter one.
const COMMON_HEADERS: &str = "Connection: close\r\n\
    X-Content-Type-Options: nosniff\r\n\
    Referrer-Policy: no-referrer\r\n\
    Content-Security-Policy: frame-ancestors 'self'; object-src 'none'; base-uri 'self'\r\n";

pub(super) struct Page {
    head: String,
    body: String,
}

impl Page {
    /// A head alone, to which the caller adds what it says of the body.
    pub(super) fn head(status: &str) -> Self {
        Self { head: format!("HTTP/1.1 {status}\r\n{COMMON_HEADERS}"), body: String::new() }
    }

    pub(super) fn new(status: &str, content_type: &str, body: String) -> Self {
        let page = Self::head(status)
            .with("Content-Type", content_type)
            .with("Content-Length", &body.len().to_string())
            .with("Cache-Control", "no-store");
        Self { body, ..page }
    }

    pub(super) fn text(status: &str, line: &str) -> Self {
        Self::new(status, PLAIN_TEXT, format!("{line}\n"))
    }

    pub(super) fn not_found() -> Self {
        Self::text("404 Not Found", "There is no such page.")
    }

    pub(super) fn redirect(to: &str) -> Self {
        Self::text("307 Temporary Redirect", to).with("Location", to)
    }

    pub(super) fn with(mut self, header: &str, value: &str) -> Self {
        self.head += &format!("{header}: {value}\r\n");
        self
    }

    pub(super) fn to_bytes(&self, head_only: bool) -> Vec<u8> {
        format!("{}\r\n{}", self.head, if head_only { "" } else { &self.body }).into()
    }

    pub(super) async fn send(&self, stream: &mut impl Duplex, head_only: bool) -> io::Result<()> {
        stream.write_all(&self.to_bytes(head_only)).await?;
        stream.shutdown().await
    }
}
