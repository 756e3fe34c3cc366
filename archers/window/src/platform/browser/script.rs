//! What `files.js` offers, which says what each function does.

use wasm_bindgen::prelude::*;
use web_sys::File;

use crate::platform::files::Pending;

/// For a file that is opened, and for one recording.
pub(super) const MAX_BYTES: usize = 128 << 20;

#[wasm_bindgen(module = "/src/platform/browser/files.js")]
extern "C" {
    pub(super) fn append(started: f64, number: u32, bytes: Vec<u8>);
    pub(super) async fn list() -> JsValue;
    #[wasm_bindgen(catch)]
    pub(super) async fn read(started: f64) -> Result<File, JsValue>;
    pub(super) fn about() -> String;
    pub(super) fn download(file: &File);
    pub(super) async fn choose(endings: &str) -> Option<File>;
}

/// The message of what has been thrown.
pub(super) fn reason(thrown: JsValue) -> String {
    thrown.unchecked_into::<js_sys::Error>().message().as_string().unwrap_or_default()
}

/// Works between the page's frames.
pub(super) fn beside<T: 'static>(work: impl Future<Output = T> + 'static) -> Pending<T> {
    let (pending, finish) = Pending::new();
    wasm_bindgen_futures::spawn_local(async move { finish(work.await) });
    pending
}
