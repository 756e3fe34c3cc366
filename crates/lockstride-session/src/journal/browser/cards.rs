//! The cards in local storage, and the leases that this tab has on them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;
use web_time::SystemTime;

use super::card::{Card, Presence};
use super::js::{EverySecond, Listener, field, global, no_storage, reason};

/// A card's key is this, and then its journal's id.
const PREFIX: &str = "lockstride.journal.";
/// In session storage.
const TAB: &str = "lockstride.tab";

#[wasm_bindgen]
extern "C" {
    type Storage;

    #[wasm_bindgen(method, catch, js_name = getItem)]
    fn get(this: &Storage, key: &str) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(method, catch, js_name = setItem)]
    fn set(this: &Storage, key: &str, text: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch, js_name = removeItem)]
    fn remove(this: &Storage, key: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(js_namespace = performance, js_name = getEntriesByType)]
    fn performance_entries(kind: &str) -> Array;
}

pub(super) struct Cards {
    storage: Storage,
    document: JsValue,
    tab: u64,
    /// The journals that this page's sessions have open.
    open: RefCell<BTreeSet<String>>,
    /// A page that is going may still be told that it is hidden, and must not renew its leases then.
    is_gone: Cell<bool>,
}

thread_local! {
    static CARDS: Option<Rc<Cards>> = Cards::start();
}

impl Cards {
    pub(super) fn of_page() -> Result<Rc<Self>, String> {
        CARDS.with(Clone::clone).ok_or_else(no_storage)
    }

    fn start() -> Option<Rc<Self>> {
        let (storage, document) = (global("localStorage")?, global("document")?);
        let tab = tab_number(&document);
        let cards = Rc::new(Self {
            storage,
            document,
            tab,
            open: RefCell::default(),
            is_gone: false.into(),
        });
        let renewal = |is_gone: Option<bool>| {
            let cards = cards.clone();
            move || {
                cards.is_gone.set(is_gone.unwrap_or(cards.is_gone.get()));
                cards.open.borrow().iter().for_each(|id| cards.renew(id, cards.presence()));
            }
        };
        let window = js_sys::global();
        // They last as long as the page.
        std::mem::forget((
            EverySecond::new(renewal(None)),
            Listener::new(&cards.document, "visibilitychange", renewal(None)),
            Listener::new(&window, "pagehide", renewal(Some(true))),
            Listener::new(&window, "pageshow", renewal(Some(false))),
        ));
        Some(cards)
    }

    pub(super) fn get(&self, id: &str) -> Option<Card> {
        Card::parse(&self.storage.get(&key(id)).ok()??)
    }

    /// Whether it has one, even one that this build can't read.
    pub(super) fn has(&self, id: &str) -> bool {
        matches!(self.storage.get(&key(id)), Ok(Some(_)))
    }

    /// The ids that start so and that no session has open, each with its card, the newest first.
    pub(super) fn free(&self, start: &str) -> Vec<(String, Card)> {
        let keys = Object::keys(self.storage.unchecked_ref::<Object>());
        let ids = keys.iter().filter_map(|key| Some(key.as_string()?.strip_prefix(PREFIX)?.into()));
        let ids = ids.filter(|id: &String| id.starts_with(start) && !self.is_taken(id));
        let mut free: Vec<_> = ids.filter_map(|id| Some((id.clone(), self.get(&id)?))).collect();
        free.sort_by_key(|(_, card)| std::cmp::Reverse(card.played));
        free
    }

    pub(super) fn is_another_tabs(&self, id: &str) -> bool {
        self.get(id).is_some_and(|card| card.is_anothers(self.tab, now()))
    }

    /// Opens it for a session, unless another has it.
    pub(super) fn take(&self, id: &str) -> bool {
        if self.is_taken(id) {
            return false;
        }
        self.open.borrow_mut().insert(id.into());
        self.renew(id, self.presence());
        true
    }

    pub(super) fn release(&self, id: &str) {
        self.open.borrow_mut().remove(id);
        self.renew(id, Presence::Gone);
    }

    pub(super) fn store(&self, id: &str, cover: Vec<u8>) -> Result<(), String> {
        let mut card = Card::new(cover, now());
        if self.open.borrow().contains(id) {
            card.renew(self.tab, self.presence(), now());
        }
        self.storage.set(&key(id), &card.to_string()).map_err(reason)
    }

    pub(super) fn remove(&self, id: &str) {
        // One that stays goes when it is old.
        let _ = self.storage.remove(&key(id));
    }

    fn is_taken(&self, id: &str) -> bool {
        self.open.borrow().contains(id) || self.is_another_tabs(id)
    }

    /// Another tab may have taken it while this one was frozen, and then keeps it.
    fn renew(&self, id: &str, presence: Presence) {
        if let Some(mut card) = self.get(id).filter(|card| !card.is_anothers(self.tab, now())) {
            card.renew(self.tab, presence, now());
            // If this fails, so does the journal's next new state, which says why.
            let _ = self.storage.set(&key(id), &card.to_string());
        }
    }

    fn presence(&self) -> Presence {
        if self.is_gone.get() {
            Presence::Gone
        } else if field(&self.document, "hidden").is_truthy() {
            Presence::Hidden
        } else {
            Presence::Shown
        }
    }
}

#[allow(clippy::disallowed_methods, reason = "a journal's age is no simulation result")]
pub(super) fn now() -> Duration {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

fn key(id: &str) -> String {
    format!("{PREFIX}{id}")
}

/// A tab that has crashed or was discarded has let go of nothing, so it keeps its number when it is
/// loaded again. A duplicate has a copy of its session storage, and needs a number of its own.
fn tab_number(document: &JsValue) -> u64 {
    let storage = global::<Storage>("sessionStorage");
    let navigation = performance_entries("navigation").get(0);
    let is_same_tab =
        field(&navigation, "type") == "reload" || field(document, "wasDiscarded").is_truthy();
    let earlier = storage.as_ref().and_then(|it| it.get(TAB).ok()??.parse().ok());
    let number = earlier.filter(|_| is_same_tab).unwrap_or(js_sys::Math::random().to_bits());
    // Without it, such a tab waits for its leases to end.
    let _ = storage.map(|it| it.set(TAB, &number.to_string()));
    number
}
