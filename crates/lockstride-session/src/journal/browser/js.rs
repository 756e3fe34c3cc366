//! The browser's events, timers and errors. What journals use is declared by hand, here and beside
//! its use, as web-sys has no stable way to ask for a durable transaction.

use js_sys::{Function, Reflect};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub(super) type EventTarget;

    #[wasm_bindgen(method, js_name = addEventListener)]
    fn add_listener(this: &EventTarget, event: &str, listener: &Function, captures: bool);

    #[wasm_bindgen(method, js_name = removeEventListener)]
    fn remove_listener(this: &EventTarget, event: &str, listener: &Function, captures: bool);

    #[wasm_bindgen(js_name = setInterval)]
    fn set_interval(callback: &Function, ms: u32) -> JsValue;

    #[wasm_bindgen(js_name = clearInterval)]
    fn clear_interval(timer: &JsValue);
}

/// Hears one kind of event, of its target and of what is within that, until it is dropped.
pub(super) struct Listener {
    target: EventTarget,
    event: &'static str,
    callback: Closure<dyn FnMut()>,
}

/// Acts once a second, or as seldom as a hidden page may, until it is dropped.
pub(super) struct EverySecond {
    timer: JsValue,
    _callback: Closure<dyn FnMut()>,
}

impl Listener {
    pub(super) fn new(target: &JsValue, event: &'static str, act: impl FnMut() + 'static) -> Self {
        let target: EventTarget = target.clone().unchecked_into();
        let callback = Closure::<dyn FnMut()>::new(act);
        target.add_listener(event, callback.as_ref().unchecked_ref(), true);
        Self { target, event, callback }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.target.remove_listener(self.event, self.callback.as_ref().unchecked_ref(), true);
    }
}

impl EverySecond {
    pub(super) fn new(act: impl FnMut() + 'static) -> Self {
        let callback = Closure::<dyn FnMut()>::new(act);
        Self { timer: set_interval(callback.as_ref().unchecked_ref(), 1000), _callback: callback }
    }
}

impl Drop for EverySecond {
    fn drop(&mut self) {
        clear_interval(&self.timer);
    }
}

/// An object's property, or `undefined`, also where asking for it is refused.
pub(super) fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or(JsValue::UNDEFINED)
}

/// A global object, if this page or worker has it and may use it.
pub(super) fn global<T: JsCast>(name: &str) -> Option<T> {
    Some(field(&js_sys::global(), name)).filter(JsValue::is_object).map(JsCast::unchecked_into)
}

/// What the browser has thrown, in words for a player.
pub(super) fn reason(thrown: JsValue) -> String {
    match field(&thrown, "name").as_string().as_deref() {
        Some("QuotaExceededError") => "the browser's storage for this site is full".into(),
        Some(name) => format!("the browser's storage has failed ({name})"),
        None => "the browser's storage has failed".into(),
    }
}

pub(super) fn no_storage() -> String {
    "the browser lets this page store nothing".into()
}
