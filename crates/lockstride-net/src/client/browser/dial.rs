//! Reaching a relay from a browser: WebTransport gets a head start, and WebSocket joins in if it
//! fails or stays silent.

use std::cell::RefCell;
use std::net::IpAddr;
use std::pin::pin;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{Either, select, select_ok};
use js_sys::{Array, JSON};
use lockstride_proto::TransportError;
use wasm_bindgen::JsCast;
use web_sys::Response;

use super::Wire;
use super::js::{self, Reader, Request};
use super::websocket::Socket;
use super::webtransport::{self, Session};
use crate::Carrier;
use crate::client::caution::{Caution, has_stalling_webtransport};
use crate::client::target::{TIME_LIMIT, Target, UDP_PATIENCE, WRONG_KEY, timed_out};
use crate::relay_url::{KeyPin, hex, parse_hash};
use crate::wire::{CERTIFICATES_PATH, CONNECT_PATH, Fault, first};

/// WebTransport's head start where the last connection did without it.
const SHORT_UDP_PATIENCE: Duration = Duration::from_millis(500);

/// Waits are made of such steps, so that time in which the page was busy or frozen doesn't count.
const STEP: Duration = Duration::from_millis(250);

const MAX_HASH_LIST_BYTES: usize = 4096;

const SELF_MADE: &str = "a browser can't check its self-made certificate; \
                         it needs a CA's, or to allow unencrypted play";

const NO_ANSWER: &str = "it doesn't answer, or this page may not reach it";

thread_local! {
    static CAUTION: RefCell<Caution> = RefCell::default();
}

/// A browser has no settings of its own.
#[derive(Clone, Default)]
pub(crate) struct Dialer;

impl Dialer {
    /// Makes one attempt. A browser doesn't tell its own address.
    pub(in crate::client) async fn dial(
        &self,
        target: &Target,
    ) -> Result<(Wire, Option<IpAddr>), TransportError> {
        let attempt = async {
            let relay = target.url.authority();
            let hashes = match target.url.pin() {
                Some(pin) => certificate_hashes(target, pin).await?,
                None if CAUTION.with_borrow(|it| it.doubts(&relay, js::now())) => {
                    knock(&relay).await.map_err(|fault| target.unreachable(&fault))?;
                    Vec::new()
                }
                None => Vec::new(),
            };
            CAUTION.with_borrow_mut(|it| it.begin_attempt(&relay, js::now()));
            let wire =
                connect(target, &hashes).await.map_err(|fault| target.unreachable(&fault))?;
            CAUTION.with_borrow_mut(|it| it.note_success(&relay));
            Ok((wire, None))
        };
        first(attempt, wait(TIME_LIMIT).map(|()| Err(target.unreachable(&timed_out())))).await
    }
}

async fn connect(target: &Target, hashes: &[[u8; 32]]) -> Result<Wire, Fault> {
    let place = format!("{}{CONNECT_PATH}", target.url.authority());
    // WebSocket has no way to accept a certificate by its hash.
    let scheme = if target.url.pin().is_some() { "ws" } else { "wss" };
    let webtransport = pin!(async {
        Session::connect(&format!("https://{place}"), hashes).await.map(Wire::WebTransport)
    });
    let websocket =
        pin!(async { Socket::connect(&format!("{scheme}://{place}")).await.map(Wire::WebSocket) });
    // Such a relay refuses a WebSocket without TLS.
    let needs_webtransport = target.url.pin().is_some() && !target.url.is_http();
    let is_counted = match target.only {
        Some(Carrier::WebTransport) => return webtransport.await,
        Some(Carrier::WebSocket) => return websocket.await,
        None if needs_webtransport => false,
        None if risks_webtransport() => true,
        None => return websocket.await,
    };
    let webtransport = pin!(webtransport.inspect(|result| {
        if is_counted && result.is_ok() {
            CAUTION.with_borrow_mut(Caution::note_handshake_done);
        }
    }));
    let was_on_websocket = target.previous == Some(Carrier::WebSocket);
    let patience = if was_on_websocket { SHORT_UDP_PATIENCE } else { UDP_PATIENCE };
    match select(webtransport, pin!(wait(patience))).await {
        Either::Left((Ok(wire), _)) => Ok(wire),
        Either::Left((Err(_), _)) => websocket.await,
        Either::Right(((), webtransport)) => {
            Ok(select_ok([Either::Left(webtransport), Either::Right(websocket)]).await?.0)
        }
    }
}

fn risks_webtransport() -> bool {
    webtransport::is_offered()
        && !has_stalling_webtransport(&js::user_agent())
        && CAUTION.with_borrow_mut(|it| it.begin_handshake(js::now()))
}

/// Whether a relay with a CA's certificate is there. It has no hashes to list, and lets any page read
/// that. A proxy whose relay is away answers with an error of its own.
async fn knock(relay: &str) -> Result<(), Fault> {
    let response = Request::new().get(&format!("https://{relay}{CERTIFICATES_PATH}")).await;
    match response.map_err(|_| Fault::Broken(NO_ANSWER.into()))?.status() {
        status @ 500.. => Err(Fault::Broken(format!("HTTP {status}"))),
        _ => Ok(()),
    }
}

/// Asks anew for every attempt, as the certificates change while the relay's URL stays.
async fn certificate_hashes(
    target: &Target,
    KeyPin(pin): KeyPin,
) -> Result<Vec<[u8; 32]>, TransportError> {
    // Nothing vouches for the answer, so a URL that promises TLS off this machine is refused.
    if !target.url.is_http() && !target.url.is_loopback() {
        return Err(target.untrusted(SELF_MADE));
    }
    let url = format!("http://{}{CERTIFICATES_PATH}{}", target.url.authority(), hex(&pin));
    let request = Request::new();
    let response = request.get(&url).await;
    let response = response.map_err(|_| target.unreachable(&Fault::Broken(NO_ANSWER.into())))?;
    let hashes = match response.status() {
        200 => read_hashes(&response).await,
        404 => return Err(target.untrusted(WRONG_KEY)),
        status => Err(Fault::Broken(format!("HTTP {status}"))),
    };
    hashes.map_err(|fault| target.unreachable(&fault))
}

async fn read_hashes(response: &Response) -> Result<Vec<[u8; 32]>, Fault> {
    let malformed = || Fault::NotARelay("it doesn't list its certificates".into());
    let (reader, mut body) = (Reader::new(&response.body().ok_or_else(malformed)?)?, Vec::new());
    while let Some(chunk) = reader.next().await? {
        body.extend(chunk);
        if body.len() > MAX_HASH_LIST_BYTES {
            return Err(malformed());
        }
    }
    let json = JSON::parse(&String::from_utf8_lossy(&body)).map_err(|_| malformed())?;
    let listed: Array = js::field(&json, "sha256").dyn_into().map_err(|_| malformed())?;
    let hashes = listed.iter().map(|hash| parse_hash(&hash.as_string()?).ok());
    hashes.collect::<Option<_>>().ok_or_else(malformed)
}

async fn wait(time: Duration) {
    for _ in 0..time.as_millis() / STEP.as_millis() {
        js::sleep(STEP).await;
    }
}
