//! Journals in memory, for a rig's machines.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::Duration;

use lockstride_replay::{Cover, JournalPacker};

use super::store::{JournalBytes, JournalFile, JournalStore, JournalWrite};

/// How long a write takes to become safe against a power cut.
const SYNC_TIME: Duration = Duration::from_millis(250);

/// One machine's disk. Clones share it.
#[derive(Clone, Default)]
pub struct MemoryJournals(Arc<Mutex<BTreeMap<(String, String), Stored>>>);

#[derive(Default)]
struct Stored {
    setup: Vec<u8>,
    bytes: Vec<u8>,
    /// What a power cut would do to the last write.
    unsynced: Option<Unsynced>,
    is_open: bool,
}

enum Unsynced {
    /// These are still the bytes on the disk, and perhaps the setup.
    Replacing(Vec<u8>, Option<Vec<u8>>),
    /// From here on.
    Appending(usize),
}

struct MemoryFile {
    journals: MemoryJournals,
    key: (String, String),
    is_taken: bool,
    packer: Option<JournalPacker>,
    writes: VecDeque<(Duration, Result<(), String>)>,
}

impl MemoryJournals {
    /// Loses every journal.
    pub fn wipe(&self) {
        self.lock().clear();
    }

    /// Spoils the writes that were not yet safe. Of what was being added, so many 256ths arrive,
    /// and zeros stand for the rest. A new setup is there once half has arrived.
    pub fn cut_power(&self, arrived: u8) {
        for Stored { setup, bytes, unsynced, .. } in self.lock().values_mut() {
            match unsynced.take() {
                Some(Unsynced::Replacing(old, old_setup)) => {
                    *bytes = old;
                    if let Some(old) = old_setup.filter(|_| arrived < 128) {
                        *setup = old;
                    }
                }
                Some(Unsynced::Appending(from)) => {
                    let cut = from + (bytes.len() - from) * usize::from(arrived) / 256;
                    bytes[cut..].fill(0);
                }
                None => {}
            }
        }
    }

    /// Each journal's bytes and its setup's, to look at or to damage.
    pub fn for_each(&self, mut visit: impl FnMut(&mut Vec<u8>, &mut Vec<u8>)) {
        for stored in self.lock().values_mut() {
            stored.unsynced = None;
            visit(&mut stored.bytes, &mut stored.setup);
        }
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<(String, String), Stored>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl JournalStore for MemoryJournals {
    fn list(&self, game: &str) -> Vec<(Cover, Duration)> {
        let journals = self.lock();
        let free = journals.iter().filter(|((of, _), stored)| of == game && !stored.is_open);
        free.filter_map(|(_, stored)| Some((Cover::read(&stored.bytes)?, Duration::ZERO))).collect()
    }

    fn open(&self, game: &str, name: &str) -> Box<dyn JournalFile> {
        let key = (game.to_owned(), name.to_owned());
        let is_taken =
            std::mem::replace(&mut self.lock().entry(key.clone()).or_default().is_open, true);
        let (journals, writes) = (self.clone(), VecDeque::new());
        Box::new(MemoryFile { journals, key, is_taken, packer: None, writes })
    }
}

impl MemoryFile {
    fn with<T>(&self, act: impl FnOnce(&mut Stored) -> T) -> T {
        act(self.journals.lock().entry(self.key.clone()).or_default())
    }

    fn store(&mut self, write: &JournalWrite) -> Result<(), String> {
        if self.is_taken {
            return Err("another session has it open".into());
        }
        let (setup, bytes) = (write.pack_setup()?, write.pack(&mut self.packer)?);
        self.with(|stored| {
            if write.cover().is_some() {
                let old = std::mem::replace(&mut stored.bytes, bytes);
                let old_setup = setup.map(|new| std::mem::replace(&mut stored.setup, new));
                stored.unsynced = Some(Unsynced::Replacing(old, old_setup));
            } else {
                stored.unsynced.get_or_insert(Unsynced::Appending(stored.bytes.len()));
                stored.bytes.extend(bytes);
            }
        });
        Ok(())
    }
}

impl JournalFile for MemoryFile {
    fn is_taken(&self) -> bool {
        self.is_taken
    }

    fn cover(&self) -> Option<Cover> {
        self.with(|stored| Cover::read(&stored.bytes))
    }

    fn read(&mut self) -> Poll<JournalBytes> {
        let (setup, journal) = self.with(|stored| (stored.setup.clone(), stored.bytes.clone()));
        Poll::Ready(JournalBytes { setup, journal })
    }

    fn write(&mut self, now: Duration, write: JournalWrite) {
        let result = self.store(&write);
        self.writes.push_back((now + SYNC_TIME, result));
    }

    fn poll_write(&mut self, now: Duration) -> Poll<Result<(), String>> {
        let Some((_, result)) = self.writes.pop_front_if(|(at, _)| *at <= now) else {
            return Poll::Pending;
        };
        self.with(|stored| stored.unsynced = None);
        Poll::Ready(result)
    }

    fn remove(self: Box<Self>) {
        if !self.is_taken {
            self.journals.lock().remove(&self.key);
        }
    }
}

impl Drop for MemoryFile {
    fn drop(&mut self) {
        if let Some(stored) = self.journals.lock().get_mut(&self.key) {
            stored.is_open &= self.is_taken;
        }
    }
}
