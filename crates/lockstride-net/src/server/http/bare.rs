//! HTTP for a game that hosts, with only what the WebSocket library brings: `GET` in HTTP/1.1.
//!
//! That library's own `accept` won't do, as it answers nothing but an upgrade, and a browser first
//! asks for the certificates' hashes.

use std::rc::Rc;

use http::{Request, StatusCode};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio_tungstenite::tungstenite::Error;
use tokio_tungstenite::tungstenite::handshake::machine::TryParse;
use tokio_tungstenite::tungstenite::handshake::server::write_response;

use super::page::{self, MAX_HEAD_BYTES, Page};
use super::routes::{self, Caller, Site};
use crate::wire::Fault;
use crate::wire::websocket::{self, Duplex, Socket};

pub(super) async fn answer(
    site: Rc<Site>,
    mut stream: Box<dyn Duplex>,
    caller: Caller,
) -> Result<Option<(Socket, Caller)>, Fault> {
    let mut received = Vec::with_capacity(1024);
    let page = match read_request(&mut stream, &mut received).await {
        Ok(request) => site
            .route(&request, caller)
            .unwrap_or_else(|| routes::without_game(request.uri().path())),
        Err(Error::Io(error)) => return Err(Fault::broken(error)),
        Err(_) => page::text(StatusCode::BAD_REQUEST, "Only GET in HTTP/1.1 is served."),
    };
    send(&mut stream, &page).await.map_err(Fault::broken)?;
    if page.status() == StatusCode::SWITCHING_PROTOCOLS {
        return Ok(Some((websocket::accepted(stream, received).await, caller)));
    }
    stream.shutdown().await.map_err(Fault::broken)?;
    Ok(None)
}

/// Leaves in `received` what came beyond the request.
pub(crate) async fn read_request(
    stream: impl AsyncRead + Unpin,
    received: &mut Vec<u8>,
) -> Result<Request<()>, Error> {
    let mut stream = stream.take(MAX_HEAD_BYTES);
    loop {
        if stream.read_buf(received).await? == 0 {
            return Err(Error::Io(std::io::Error::other("the request is cut short, or too long")));
        }
        if let Some((length, request)) = Request::try_parse(received)? {
            received.drain(..length);
            return Ok(request);
        }
    }
}

async fn send(stream: &mut impl Duplex, page: &Page) -> Result<(), Error> {
    let mut bytes = Vec::new();
    write_response(&mut bytes, page)?;
    bytes.extend(page.body().as_bytes());
    stream.write_all(&bytes).await?;
    Ok(stream.flush().await?)
}
