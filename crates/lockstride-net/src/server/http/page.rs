//! Responses whose body is short enough to hold, and the headers that every response has.

use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::{Response, StatusCode};

/// The most bytes of a request's line and headers.
pub(super) const MAX_HEAD_BYTES: u64 = 16 * 1024;

/// An invite is a secret, so it is no referrer. The policy is what any game can live with; a page
/// can add a stricter one.
const COMMON_HEADERS: [(HeaderName, &str); 4] = [
    (header::CONNECTION, "close"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'self'; object-src 'none'; base-uri 'self'"),
];

const NOTICE_STYLE: &str = "html { color-scheme: light dark; font: 17px/1.5 system-ui, sans-serif } \
    body { margin: 30vh auto 0; max-width: 36em; padding: 0 24px; text-align: center; overflow-wrap: anywhere } \
    h1 { font-weight: 400 } p::first-letter { text-transform: uppercase }";

pub(super) type Page = Response<String>;

pub(super) fn add_common_headers(headers: &mut HeaderMap) {
    headers.extend(COMMON_HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
}

pub(super) fn new(status: StatusCode, content_type: &'static str, body: String) -> Page {
    let length = body.len();
    let mut page = Page::new(body);
    *page.status_mut() = status;
    let headers = page.headers_mut();
    add_common_headers(headers);
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    headers.insert(header::CONTENT_LENGTH, length.into());
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    page
}

pub(super) fn text(status: StatusCode, line: &str) -> Page {
    new(status, "text/plain; charset=utf-8", format!("{line}\n"))
}

/// For a person who has followed a link. `words` may quote that link.
pub(super) fn notice(status: StatusCode, title: &'static str, words: &str) -> Page {
    let words = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let html = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}</title>\n<style>{NOTICE_STYLE}</style>\n<h1>{title}</h1>\n<p>{words}</p>\n"
    );
    new(status, "text/html; charset=utf-8", html)
}

pub(super) fn not_found() -> Page {
    notice(
        StatusCode::NOT_FOUND,
        "There is no such page",
        "If this is an invite, was it copied whole?",
    )
}

pub(super) fn with(mut page: Page, name: HeaderName, value: &'static str) -> Page {
    page.headers_mut().insert(name, HeaderValue::from_static(value));
    page
}
