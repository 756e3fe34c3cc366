//! The browser's timers, streams and errors, as both carriers use them.

use std::time::Duration;

use js_sys::futures::JsFuture;
use js_sys::{Function, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{
    ReadableStream, ReadableStreamDefaultReader, WritableStream, WritableStreamDefaultWriter,
};

use crate::wire::Fault;

// web-sys has these only on `Window` and on a worker's scope, apart.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, ms: u32);

    pub(super) fn fetch(url: &str) -> Promise;
}

/// Reads a stream of byte arrays.
pub(super) struct Reader(ReadableStreamDefaultReader);

/// Writes a stream of byte arrays.
pub(super) struct Writer(WritableStreamDefaultWriter);

impl From<JsValue> for Fault {
    fn from(thrown: JsValue) -> Self {
        let message = field(&thrown, "message").as_string();
        Self::quoting(message.as_deref().unwrap_or("the browser gave no reason"))
    }
}

impl Reader {
    pub(super) fn new(stream: &ReadableStream) -> Result<Self, Fault> {
        Ok(Self(ReadableStreamDefaultReader::new(stream)?))
    }

    /// `None` is the stream's end.
    pub(super) async fn next(&self) -> Result<Option<Vec<u8>>, Fault> {
        let chunk = field(&settled(self.0.read()).await?, "value");
        Ok(chunk.dyn_ref().map(Uint8Array::to_vec))
    }

    /// Tells the source that the rest isn't wanted.
    pub(super) async fn cancel(self) {
        let _ = settled(self.0.cancel()).await;
    }
}

impl Writer {
    pub(super) fn new(stream: &WritableStream) -> Result<Self, Fault> {
        Ok(Self(stream.get_writer()?))
    }

    /// Waits until the browser has room for more.
    pub(super) async fn write(&self, bytes: &[u8]) -> Result<(), Fault> {
        settled(self.0.write_with_chunk(&Uint8Array::from(bytes))).await.map(drop)
    }

    pub(super) async fn finish(&self) -> Result<(), Fault> {
        settled(self.0.close()).await.map(drop)
    }
}

pub(super) async fn settled(promise: Promise) -> Result<JsValue, Fault> {
    Ok(JsFuture::from(promise).await?)
}

pub(in crate::client) async fn sleep(time: Duration) {
    let ms = time.as_millis().try_into().unwrap_or(u32::MAX);
    let _ = settled(Promise::new(&mut |wake, _| set_timeout(&wake, ms))).await;
}

/// An object's property, or `undefined`.
pub(super) fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or(JsValue::UNDEFINED)
}

pub(super) fn set_field(object: &JsValue, name: &str, value: impl Into<JsValue>) {
    let _ = Reflect::set(object, &name.into(), &value.into());
}
