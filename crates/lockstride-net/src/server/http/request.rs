//! As much of an HTTP request as is looked at.

use crate::wire::websocket::{MAX_HEADERS, header};

pub(crate) struct Request<'a> {
    pub(super) method: &'a str,
    /// It starts with a slash, and is still percent-encoded.
    pub(super) path: &'a str,
    /// Empty, or from the question mark on.
    pub(super) query: &'a str,
    pub(super) websocket_key: Option<&'a [u8]>,
    pub(super) if_none_match: &'a str,
    accept_encoding: &'a str,
}

impl<'a> Request<'a> {
    pub(crate) fn parse(head: &'a [u8]) -> Option<Self> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(head).ok()?;
        let target = request.path.filter(|target| target.starts_with('/'))?;
        let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
        let text = |name| str::from_utf8(header(request.headers, name)?).ok();
        Some(Self {
            method: request.method?,
            path,
            query,
            websocket_key: websocket_key(request.headers),
            if_none_match: text("if-none-match").unwrap_or_default(),
            accept_encoding: text("accept-encoding").unwrap_or_default(),
        })
    }

    pub(super) fn is_head(&self) -> bool {
        self.method == "HEAD"
    }

    /// Whether it names this content encoding, with a weight above zero.
    pub(super) fn accepts(&self, encoding: &str) -> bool {
        self.accept_encoding.split(',').any(|entry| {
            let (name, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
            name.trim().eq_ignore_ascii_case(encoding)
                && weight.contains(|digit| matches!(digit, '1'..='9'))
        })
    }
}

fn websocket_key<'a>(headers: &[httparse::Header<'a>]) -> Option<&'a [u8]> {
    let is_websocket = header(headers, "upgrade")?.eq_ignore_ascii_case(b"websocket")
        && header(headers, "sec-websocket-version")? == b"13";
    header(headers, "sec-websocket-key").filter(|_| is_websocket)
}
