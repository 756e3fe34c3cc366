//! Which paths lead to a game's page, and which to its other files.

use http::header::{HeaderValue, LOCATION};
use http::{StatusCode, Uri};

use super::folder::INDEX_PATH;
use crate::RelayUrl;
use crate::relay_url::{KeyPin, hex};
use crate::server::http::page::{self, Page};
use crate::server::http::routes::{Caller, is_invite};

pub(super) enum Route<'a> {
    Page(Page),
    /// By its path in a URL.
    File(&'a str),
}

/// A game's page is only ever shown at a whole URL of this relay, so that it can join by its own
/// address, and the address bar holds an invite.
pub(super) fn route<'a>(relay: &RelayUrl, asked: &'a Uri, caller: Caller) -> Route<'a> {
    let (origin, path) = (relay.origin(), asked.path());
    let query = asked.query().map(|query| format!("?{query}")).unwrap_or_default();
    if caller.has_tls == relay.is_http() {
        return Route::Page(redirect(&format!("{origin}{path}{query}")));
    }
    if !is_invite(path) && path != INDEX_PATH {
        return Route::File(path);
    }
    let path = if path == INDEX_PATH { "/" } else { path };
    Route::Page(match relay.pin() {
        Some(KeyPin(pin)) if !path.starts_with("/key/") => {
            let room = path.trim_end_matches('/');
            redirect(&format!("/key/{}{room}{query}", hex(&pin)))
        }
        _ if path != asked.path() => redirect(&format!("{path}{query}")),
        _ => match format!("{origin}{path}").parse::<RelayUrl>() {
            Ok(_) => return Route::File(INDEX_PATH),
            Err(error) => {
                page::notice(StatusCode::NOT_FOUND, "This link is broken", &error.to_string())
            }
        },
    })
}

fn redirect(to: &str) -> Page {
    let Ok(location) = HeaderValue::from_str(to) else { return page::not_found() };
    let mut page = page::text(StatusCode::TEMPORARY_REDIRECT, to);
    page.headers_mut().insert(LOCATION, location);
    page
}
