//! The decoders below the protocol, without their sockets, for the fuzzer.

use futures_util::FutureExt;
use web_transport_proto::{ConnectRequest, ConnectResponse, Settings};

use crate::pipe::Pipe;
use crate::server::http::bare::read_request;
use crate::wire::framing::Deframer;
use crate::wire::tagged;

/// Reads the start of a TCP connection.
pub fn http_request(bytes: &[u8]) {
    read_request(bytes, &mut Vec::new()).now_or_never();
}

/// Reads the start of each QUIC stream that opens a WebTransport session.
pub fn http3_frames(bytes: &[u8]) {
    Settings::read(&mut &*bytes).now_or_never();
    ConnectRequest::read(&mut &*bytes).now_or_never();
    ConnectResponse::read(&mut &*bytes).now_or_never();
}

/// Reads a WebSocket's messages, and with them the framing that both carriers use.
pub fn websocket_messages<'a>(messages: impl IntoIterator<Item = &'a [u8]>) {
    let (mut deframer, inbox) = (Deframer::default(), Pipe::default());
    for message in messages {
        if tagged::read(message, &mut deframer, &inbox).now_or_never() != Some(Ok(())) {
            return;
        }
    }
}
