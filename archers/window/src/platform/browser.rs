//! A browser: the page's storage, recordings in memory, and dropped files.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use archers_rules::{Battle, Board};
use eframe::egui::DroppedFileHandle;
use lockstride::world::map::Map;
use lockstride::{Replay, Session, SessionBuilder};
use web_time::Instant;

use super::files::{Listed, NamedMap, Opened, Pending, Wanted, summary};

pub(crate) const CAN_HOST: bool = false;

const PROFILE: &str = "archers.profile";
const TICKET: &str = "archers.ticket";
/// For a dropped file, for a recording, and for all earlier recordings together.
const MAX_BYTES: usize = 128 << 20;

pub(crate) struct Storage {
    /// The newest first.
    recordings: VecDeque<Recording>,
}

/// The session storage of a tab in which the first release has left a ticket.
pub(crate) struct TicketSlot(web_sys::Storage);

#[derive(Clone)]
pub(crate) struct Recording {
    bytes: Arc<Mutex<Vec<u8>>>,
    started: Instant,
}

/// A browser hosts no relay.
pub(crate) fn with_keys(builder: SessionBuilder<Battle>, _: &[u8]) -> SessionBuilder<Battle> {
    builder
}

/// Only a secure page may write to the clipboard.
pub(crate) fn can_copy() -> bool {
    web_sys::window().is_some_and(|window| window.is_secure_context())
}

pub(crate) fn open_dropped(
    file: DroppedFileHandle,
    wanted: Wanted,
) -> Pending<Result<Opened, String>> {
    let (pending, finish) = Pending::new();
    wasm_bindgen_futures::spawn_local(async move {
        let name = file.path().display().to_string();
        let bytes = match file.web_file() {
            Some(file) if file.size() > MAX_BYTES as f64 => {
                Err("a page opens up to 128 MiB".into())
            }
            _ => file.bytes_async().await,
        };
        let bytes = bytes.map_err(|error| format!("{name}: {error}"));
        finish(bytes.and_then(|bytes| {
            match wanted {
                Wanted::Replay => Replay::from_bytes(bytes)
                    .map(Opened::Replay)
                    .map_err(|error| format!("{name}: {error}")),
                Wanted::Map => {
                    read_map(&name, &bytes).map(|board| Opened::Map(NamedMap { name, board }))
                }
            }
        }));
    });
    pending
}

fn read_map(name: &str, bytes: &[u8]) -> Result<Board, String> {
    match archers_maps::from_file(name, bytes) {
        Some(board) => board.map_err(|error| error.to_string()),
        None => Map::parse(&encoding_rs::UTF_8.decode(bytes).0)
            .map(Board::from)
            .map_err(|error| format!("{name}: {error}")),
    }
}

impl Storage {
    pub(crate) fn of_user() -> Self {
        Self { recordings: VecDeque::new() }
    }

    pub(crate) fn profile(&self) -> Option<String> {
        site_storage()?.get_item(PROFILE).ok()?
    }

    /// If this fails, the player only has to type their name again.
    pub(crate) fn store_profile(&self, text: &str) {
        let _ = site_storage().map(|storage| storage.set_item(PROFILE, text));
    }

    /// Its sessions keep their journals in the page's storage.
    pub(crate) fn builder(&self) -> SessionBuilder<Battle> {
        Session::builder()
    }

    pub(crate) fn orphaned_ticket(&self) -> Option<(String, TicketSlot)> {
        let storage = web_sys::window()?.session_storage().ok()??;
        Some((storage.get_item(TICKET).ok()??, TicketSlot(storage)))
    }

    pub(crate) fn new_recording(&mut self) -> io::Result<Recording> {
        let recording = Recording { bytes: Arc::default(), started: Instant::now() };
        let mut total = 0;
        self.recordings.retain(|it| {
            let length = it.with_bytes(|bytes| bytes.len());
            total += length;
            length > 0 && total <= MAX_BYTES
        });
        self.recordings.push_front(recording.clone());
        Ok(recording)
    }

    pub(crate) fn replays(&self) -> Pending<Vec<Listed<Recording>>> {
        let list = |recording: &Recording| {
            Some(Listed {
                recording: recording.clone(),
                name: String::new(),
                age_seconds: recording.started.elapsed().as_secs(),
                summary: Ok(summary(&recording.read().ok()?)),
            })
        };
        ready(self.recordings.iter().filter_map(list).collect())
    }

    pub(crate) fn about_replays(&self) -> String {
        "The newest 128 MiB of matches are kept until this page is closed.".into()
    }
}

impl TicketSlot {
    pub(crate) fn discard(self) {
        // One that stays is refused by its relay, and discarded then.
        let _ = self.0.remove_item(TICKET);
    }
}

impl Recording {
    pub(crate) fn attach(&self, builder: SessionBuilder<Battle>) -> SessionBuilder<Battle> {
        builder.record_to(self.clone())
    }

    pub(crate) fn open(&self) -> Pending<Result<Opened, String>> {
        ready(self.read().map(Opened::Replay))
    }

    fn read(&self) -> Result<Replay, String> {
        Replay::from_bytes(self.with_bytes(|bytes| bytes.clone())).map_err(|it| it.to_string())
    }

    fn with_bytes<T>(&self, act: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        act(&mut self.bytes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Write for Recording {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        self.with_bytes(|bytes| match bytes.len() + more.len() {
            ..=MAX_BYTES => bytes.write(more),
            _ => Err(io::Error::other("a page keeps up to 128 MiB of a match")),
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn site_storage() -> Option<web_sys::Storage> {
    web_sys::window()?.local_storage().ok()?
}

fn ready<T>(result: T) -> Pending<T> {
    let (pending, finish) = Pending::new();
    finish(result);
    pending
}
