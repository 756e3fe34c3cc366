//! The journals' bytes in IndexedDB. Each piece has its journal's id and its own number for a key.
//! One of a setup has the word `setup` between the two.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::futures::JsFuture;
use js_sys::{Array, Function, JSON, Promise, Uint8Array};
use lockstride_replay::JournalPacker;
use wasm_bindgen::prelude::*;

use super::js::{EverySecond, Listener, field, global, no_storage, reason};
use super::pieces::{Piece, Pieces};

const NAME: &str = "lockstride";
const FORMAT_VERSION: u32 = 1;
const PIECES: &str = "journals";
/// Another tab can hold the database up, and a match must not wait for it for good.
const PATIENCE_SECONDS: u32 = 20;

#[wasm_bindgen]
extern "C" {
    type Factory;

    #[wasm_bindgen(method, catch)]
    fn open(this: &Factory, name: &str, version: u32) -> Result<JsValue, JsValue>;

    #[derive(Clone)]
    type Connection;

    #[wasm_bindgen(method, catch, js_name = createObjectStore)]
    fn create_store(this: &Connection, name: &str) -> Result<Store, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn transaction(
        this: &Connection,
        store: &str,
        mode: &str,
        options: &JsValue,
    ) -> Result<Transaction, JsValue>;

    #[wasm_bindgen(method)]
    fn close(this: &Connection);

    #[derive(Clone)]
    type Transaction;

    #[wasm_bindgen(method, catch, js_name = objectStore)]
    fn store(this: &Transaction, name: &str) -> Result<Store, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn commit(this: &Transaction) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch)]
    fn abort(this: &Transaction) -> Result<(), JsValue>;

    type Store;

    #[wasm_bindgen(method, catch)]
    fn put(this: &Store, value: &JsValue, key: &JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn delete(this: &Store, keys: &JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = getAll)]
    fn get_all(this: &Store, keys: &JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = getAllKeys)]
    fn all_keys(this: &Store) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_namespace = IDBKeyRange, js_name = bound)]
    fn key_range(first: &JsValue, last: &JsValue) -> JsValue;
}

pub(super) struct Database {
    connection: Connection,
    _steps_aside: Listener,
}

/// Where a journal's next piece goes, and what packs it.
pub(super) struct Tail {
    packer: JournalPacker,
    number: u32,
}

/// The piece that replaces a journal.
pub(super) struct First {
    pub(super) cover: Vec<u8>,
    pub(super) keeps_setup: bool,
}

/// A write that is under way.
struct Feed {
    id: String,
    transaction: Transaction,
    store: Store,
    pieces: Pieces,
    tail: Result<Tail, String>,
}

impl Database {
    pub(super) async fn open() -> Result<Self, String> {
        let factory = global::<Factory>("indexedDB").ok_or_else(no_storage)?;
        let request = factory.open(NAME, FORMAT_VERSION).map_err(reason)?;
        let opening = request.clone();
        let creates = Listener::new(&request, "upgradeneeded", move || {
            // Without the store, every transaction says what is wrong.
            let _ = field(&opening, "result").unchecked_into::<Connection>().create_store(PIECES);
        });
        // If it is answered too late, the database still needs its store.
        let opened = ended(&request, "success", "error").await;
        if opened.is_err() && field(&request, "readyState") == "pending" {
            std::mem::forget(creates);
        }
        opened?;
        let connection: Connection = field(&request, "result").unchecked_into();
        let closing = connection.clone();
        let steps_aside = Listener::new(&connection, "versionchange", move || closing.close());
        Ok(Self { connection, _steps_aside: steps_aside })
    }

    /// The journals that have any bytes here.
    pub(super) async fn ids(&self) -> Result<Vec<String>, String> {
        let keys = self.ask(Store::all_keys).await?;
        let mut ids: Vec<_> = keys.iter().filter_map(|key| field(&key, "0").as_string()).collect();
        ids.dedup();
        Ok(ids)
    }

    /// A journal's pieces up to the one of this number, joined.
    pub(super) async fn read(&self, id: &str, last: u32) -> Result<Vec<u8>, String> {
        self.join(&keys(id, last)).await
    }

    pub(super) async fn read_setup(&self, id: &str) -> Result<Vec<u8>, String> {
        self.join(&key_range(&setup_key(id, 0), &setup_key(id, u32::MAX))).await
    }

    async fn join(&self, keys: &JsValue) -> Result<Vec<u8>, String> {
        let pieces = self.ask(|store| store.get_all(keys)).await?;
        let mut bytes = Vec::new();
        for piece in pieces.iter().map_while(|piece| piece.dyn_into::<Uint8Array>().ok()) {
            bytes.extend(piece.to_vec());
        }
        Ok(bytes)
    }

    pub(super) async fn remove(&self, id: &str) -> Result<(), String> {
        let (transaction, store) = self.begin("readwrite")?;
        store.delete(&keys_with_setup(id)).and_then(|_| transaction.commit()).map_err(reason)?;
        finished(&transaction).await
    }

    /// Adds to a journal. With a first piece it replaces it, and all of that happens or none.
    pub(super) async fn write(
        &self,
        id: &str,
        first: Option<First>,
        pieces: Pieces,
        tail: Tail,
    ) -> Result<Tail, String> {
        let (transaction, store) = self.begin("readwrite")?;
        let feed =
            Feed { id: id.into(), transaction: transaction.clone(), store, pieces, tail: Ok(tail) };
        let feed = Rc::new(RefCell::new(feed));
        feed.borrow_mut().step(first);
        // Each answer is a task of its own, so the page draws between two pieces. The transaction
        // ends unless the next request is made within that task, which a future can't promise.
        let fed = feed.clone();
        let _feeds = Listener::new(&transaction, "success", move || fed.borrow_mut().answered());
        let finished = finished(&transaction).await;
        let tail = std::mem::replace(&mut feed.borrow_mut().tail, Err(String::new()))?;
        finished.map(|()| tail)
    }

    async fn ask(
        &self,
        ask: impl FnOnce(&Store) -> Result<JsValue, JsValue>,
    ) -> Result<Array, String> {
        let (transaction, store) = self.begin("readonly")?;
        let request = ask(&store).map_err(reason)?;
        finished(&transaction).await?;
        field(&request, "result").dyn_into().map_err(reason)
    }

    fn begin(&self, mode: &str) -> Result<(Transaction, Store), String> {
        // By default a transaction may be complete before it is on the disk.
        let options = JSON::parse(r#"{"durability":"strict"}"#).map_err(reason)?;
        let transaction = self.connection.transaction(PIECES, mode, &options).map_err(reason)?;
        let store = transaction.store(PIECES).map_err(reason)?;
        Ok((transaction, store))
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.connection.close();
    }
}

impl Tail {
    pub(super) fn new(packer: JournalPacker) -> Self {
        Self { packer, number: 0 }
    }
}

impl Feed {
    fn answered(&mut self) {
        if !self.pieces.is_empty() {
            self.step(None);
        }
    }

    fn step(&mut self, first: Option<First>) {
        if let Err(error) = self.put(first) {
            self.tail = Err(error);
            // It fails only if the transaction has ended already.
            let _ = self.transaction.abort();
        }
    }

    /// Puts the first piece in place of what was there, or else adds the next.
    fn put(&mut self, first: Option<First>) -> Result<(), String> {
        let (id, Ok(tail)) = (&self.id, &mut self.tail) else { return Ok(()) };
        let piece = match first {
            Some(First { cover, keeps_setup }) => {
                let old = if keeps_setup { keys(id, u32::MAX) } else { keys_with_setup(id) };
                self.store.delete(&old).map_err(reason)?;
                Piece::Journal(cover)
            }
            None => self.pieces.next(&mut tail.packer)?,
        };
        let (key, bytes) = match piece {
            Piece::Setup(number, bytes) => (setup_key(id, number), bytes),
            Piece::Journal(bytes) => {
                tail.number += 1;
                (key(id, tail.number - 1), bytes)
            }
        };
        self.store.put(&Uint8Array::from(&bytes[..]), &key).map_err(reason)?;
        if self.pieces.is_empty() {
            // From here on it no longer needs the page, which may be closing.
            self.transaction.commit().map_err(reason)?;
        }
        Ok(())
    }
}

fn key(id: &str, number: u32) -> JsValue {
    Array::of2(&id.into(), &number.into()).into()
}

fn keys(id: &str, last: u32) -> JsValue {
    key_range(&key(id, 0), &key(id, last))
}

fn setup_key(id: &str, number: u32) -> JsValue {
    Array::of3(&id.into(), &"setup".into(), &number.into()).into()
}

/// IndexedDB sorts texts after numbers.
fn keys_with_setup(id: &str) -> JsValue {
    key_range(&key(id, 0), &setup_key(id, u32::MAX))
}

async fn finished(transaction: &Transaction) -> Result<(), String> {
    ended(transaction, "complete", "abort").await.inspect_err(|_| {
        // One that was waited for in vain must not take effect later, or in part.
        let _ = transaction.abort();
    })
}

/// Waits for one of two events. It counts timers and not time, as a frozen page hears nothing.
async fn ended(target: &JsValue, good: &'static str, bad: &'static str) -> Result<(), String> {
    let mut waiting = None;
    let promise = Promise::new(&mut |resolve: Function, reject: Function| {
        let (failed, give_up, mut seconds) = (target.clone(), reject.clone(), 0);
        waiting = Some((
            Listener::new(target, good, move || drop(resolve.call0(&JsValue::NULL))),
            Listener::new(target, bad, move || {
                drop(reject.call1(&JsValue::NULL, &reason(field(&failed, "error")).into()));
            }),
            EverySecond::new(move || {
                seconds += 1;
                if seconds == PATIENCE_SECONDS {
                    let words = "the browser's storage doesn't answer";
                    drop(give_up.call1(&JsValue::NULL, &words.into()));
                }
            }),
        ));
    });
    let ended = JsFuture::from(promise).await;
    ended.map(drop).map_err(|words| words.as_string().unwrap_or_default())
}
