//! The browser's timers, streams and errors, as both carriers use them.

use std::time::Duration;

use js_sys::futures::JsFuture;
use js_sys::{Date, Function, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{
    ReadableStream, ReadableStreamDefaultReader, Response, WritableStream,
    WritableStreamDefaultWriter,
};

use crate::wire::Fault;

// web-sys has these only on `Window` and on a worker's scope, apart.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, ms: u32);

    fn fetch(url: &str, options: &Object) -> Promise;

    type AbortController;

    #[wasm_bindgen(constructor)]
    fn new() -> AbortController;

    #[wasm_bindgen(method)]
    fn abort(this: &AbortController);

    type MessageChannel;

    #[wasm_bindgen(constructor)]
    fn new() -> MessageChannel;

    type MessagePort;

    #[wasm_bindgen(method, js_name = postMessage)]
    fn post(this: &MessagePort, message: JsValue);

    #[wasm_bindgen(method)]
    fn close(this: &MessagePort);
}

/// An HTTP request. Dropping it ends it: a few that hang would keep all others to their host waiting.
pub(super) struct Request(AbortController);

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

impl Request {
    pub(super) fn new() -> Self {
        Self(AbortController::new())
    }

    pub(super) async fn get(&self, url: &str) -> Result<Response, Fault> {
        let options = Object::new();
        set_field(&options, "signal", field(&self.0, "signal"));
        Ok(settled(fetch(url, &options)).await?.unchecked_into())
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        self.0.abort();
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

/// In a hidden page, a timer that ends a chain of timers runs only once a minute. So each of these
/// begins in a task that is no timer's.
pub(in crate::client) async fn sleep(time: Duration) {
    next_task().await;
    let ms = time.as_millis().try_into().unwrap_or(u32::MAX);
    let _ = settled(Promise::new(&mut |wake, _| set_timeout(&wake, ms))).await;
}

/// Goes on in a message's task, which no browser delays.
pub(super) async fn next_task() {
    let channel = MessageChannel::new();
    let [near, far] =
        ["port1", "port2"].map(|it| field(&channel, it).unchecked_into::<MessagePort>());
    let arrival = Promise::new(&mut |wake, _| set_field(&near, "onmessage", wake));
    far.post(JsValue::NULL);
    // A task of its own closes the port, even if this future is dropped.
    let closed = js_sys::futures::future_to_promise(async move {
        let _ = settled(arrival).await;
        near.close();
        Ok(JsValue::NULL)
    });
    let _ = settled(closed).await;
}

/// Since 1970, so it counts the time in which the machine has slept.
pub(super) fn now() -> Duration {
    Duration::from_millis(Date::now() as u64)
}

/// A worker never is.
pub(super) fn is_hidden() -> bool {
    let document = field(&js_sys::global(), "document");
    document.is_object() && field(&document, "hidden").is_truthy()
}

pub(super) fn user_agent() -> String {
    field(&field(&js_sys::global(), "navigator"), "userAgent").as_string().unwrap_or_default()
}

/// An object's property, or `undefined`.
pub(super) fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or(JsValue::UNDEFINED)
}

pub(super) fn set_field(object: &JsValue, name: &str, value: impl Into<JsValue>) {
    let _ = Reflect::set(object, &name.into(), &value.into());
}
