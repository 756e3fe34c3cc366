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

pub(super) fn not_found() -> Page {
    text(StatusCode::NOT_FOUND, "There is no such page.")
}

pub(super) fn with(mut page: Page, name: HeaderName, value: &'static str) -> Page {
    page.headers_mut().insert(name, HeaderValue::from_static(value));
    page
}
