//! Messages over the browser's WebTransport: a session's datagrams, and one stream.

use std::future::pending;

use js_sys::{Array, Object, Promise, Uint8Array};
use lockstride_proto::{Channel, MAX_DATAGRAM_BYTES, MIN_DATAGRAM_BYTES};
use wasm_bindgen::prelude::*;
use web_sys::{ReadableStream, WritableStream};

use super::hidden;
use super::js::{Reader, Writer, field, set_field, settled};
use crate::pipe::Pipe;
use crate::wire::framing::{Deframer, frame};
use crate::wire::{Fault, first};

// web-sys has these only behind a compiler flag, which every game would have to set.
#[wasm_bindgen]
extern "C" {
    type WebTransport;

    #[wasm_bindgen(constructor, catch)]
    fn new(url: &str, options: &Object) -> Result<WebTransport, JsValue>;
    #[wasm_bindgen(method, getter)]
    fn ready(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    fn closed(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    fn datagrams(this: &WebTransport) -> StreamPair;
    #[wasm_bindgen(method, js_name = createBidirectionalStream)]
    fn create_stream(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, catch)]
    fn close(this: &WebTransport) -> Result<(), JsValue>;

    /// A session's datagrams, or a stream that goes both ways.
    type StreamPair;

    #[wasm_bindgen(method, getter)]
    fn readable(this: &StreamPair) -> ReadableStream;
    #[wasm_bindgen(method, getter)]
    fn writable(this: &StreamPair) -> Option<WritableStream>;
    #[wasm_bindgen(method, getter, js_name = maxDatagramSize)]
    fn max_datagram_size(this: &StreamPair) -> Option<u32>;
    /// What newer browsers have in the place of `writable`, for datagrams.
    #[wasm_bindgen(method, catch, js_name = createWritable)]
    fn create_writable(this: &StreamPair) -> Result<WritableStream, JsValue>;
}

/// How many datagrams the browser holds each way. By default it is one, which a long frame loses.
const BUFFERED_DATAGRAMS: u32 = 128;

/// That setting's older and newer names.
const BUFFER_SETTINGS: [&str; 4] = [
    "incomingHighWaterMark",
    "outgoingHighWaterMark",
    "incomingMaxBufferedDatagrams",
    "outgoingMaxBufferedDatagrams",
];

/// An open session.
pub(in crate::client) struct Session {
    _transport: ClosesOnDrop,
    datagrams: (Reader, Writer),
    stream: (Reader, Writer),
    max_datagram_bytes: usize,
}

struct ClosesOnDrop(WebTransport);

impl Session {
    /// With no hashes, the relay must show a CA's certificate.
    pub(super) async fn connect(url: &str, hashes: &[[u8; 32]]) -> Result<Self, Fault> {
        if !is_offered() {
            return Err(Fault::Broken("this browser has no WebTransport for this page".into()));
        }
        let transport = ClosesOnDrop(WebTransport::new(url, &options(hashes))?);
        // The streams tell of the session's end. Nobody listening here would be logged as an error.
        drop(js_sys::futures::JsFuture::from(transport.0.closed()));
        settled(transport.0.ready()).await?;

        let datagrams = transport.0.datagrams();
        BUFFER_SETTINGS.iter().for_each(|name| set_field(&datagrams, name, BUFFERED_DATAGRAMS));
        // A byte less than the most, as for the relay's datagrams: HTTP/3 puts one in front.
        let stated = datagrams.max_datagram_size().map_or(usize::MAX, |bytes| bytes as usize);
        let max_datagram_bytes = stated.min(MAX_DATAGRAM_BYTES - 1);
        if max_datagram_bytes < MIN_DATAGRAM_BYTES {
            return Err(Fault::SmallDatagrams);
        }
        let stream: StreamPair = settled(transport.0.create_stream()).await?.unchecked_into();
        Ok(Self {
            datagrams: ends(&datagrams)?,
            stream: ends(&stream)?,
            max_datagram_bytes,
            _transport: transport,
        })
    }

    pub(super) fn max_datagram_bytes(&self) -> usize {
        self.max_datagram_bytes
    }

    /// Only the stream's reader reports a lost connection, as messages may be waiting before it.
    pub(super) async fn run(&self, outgoing: &Pipe, inbox: &Pipe) -> Fault {
        let write_datagrams = async {
            while let Some(message) = outgoing.next_on(Channel::Datagram).await {
                let _ = self.datagrams.1.write(&message).await;
            }
            pending().await
        };
        let write_stream = async {
            while let Some(message) = outgoing.next_on(Channel::Stream).await {
                let _ = self.stream.1.write(&frame(&message)).await;
            }
            // The relay closes the connection once it has read this far.
            let _ = self.stream.1.finish().await;
            pending().await
        };
        let read_datagrams = async {
            while let Ok(Some(datagram)) = self.datagrams.0.next().await {
                inbox.push(Channel::Datagram, datagram);
                hidden::note_arrival();
            }
            pending().await
        };
        let read_stream = async {
            let mut deframer = Deframer::default();
            loop {
                let fed = match self.stream.0.next().await {
                    Ok(Some(chunk)) => deframer.feed(&chunk, inbox).await,
                    Ok(None) => Err(Fault::Closed),
                    Err(fault) => Err(fault),
                };
                hidden::note_arrival();
                if let Err(fault) = fed {
                    return fault;
                }
            }
        };
        first(first(write_datagrams, write_stream), first(read_stream, read_datagrams)).await
    }
}

impl Drop for ClosesOnDrop {
    fn drop(&mut self) {
        let _ = self.0.close();
    }
}

/// Only a secure page has it.
pub(super) fn is_offered() -> bool {
    !field(&js_sys::global(), "WebTransport").is_undefined()
}

fn options(hashes: &[[u8; 32]]) -> Object {
    let entry = |hash: &[u8; 32]| {
        let entry = Object::new();
        set_field(&entry, "algorithm", "sha-256");
        set_field(&entry, "value", Uint8Array::from(&hash[..]));
        entry
    };
    let options = Object::new();
    if !hashes.is_empty() {
        set_field(&options, "serverCertificateHashes", hashes.iter().map(entry).collect::<Array>());
    }
    options
}

fn ends(pair: &StreamPair) -> Result<(Reader, Writer), Fault> {
    let writable = pair.writable().map_or_else(|| pair.create_writable(), Ok)?;
    Ok((Reader::new(&pair.readable())?, Writer::new(&writable)?))
}
