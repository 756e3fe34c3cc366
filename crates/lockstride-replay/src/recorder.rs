//! Writing a draft as it grows, off the game's thread.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use sync_wrapper::SyncWrapper;

use crate::container::{Kind, Packer};
use crate::limits::MAX_RECORD_BYTES;
use crate::{Draft, FileError, MAX_FILE_BYTES};

/// A setup and a snapshot at their limits may wait for the disk, and no more.
const MAX_WAITING_BYTES: u64 = 2 * MAX_RECORD_BYTES + 1024 * 1024;

type Records = Vec<(Kind, Vec<u8>)>;

/// Packs and writes records on a thread of its own; in a browser, at once. An error is in words for
/// a player, and is final.
pub struct Recorder(Mode);

enum Mode {
    Direct(SyncWrapper<Writer>),
    Threaded {
        records: Sender<Records>,
        waiting_bytes: Arc<AtomicU64>,
        thread: JoinHandle<Result<(), String>>,
    },
    Closed,
}

struct Writer {
    sink: Box<dyn Write + Send>,
    packer: Packer,
    buffer: Vec<u8>,
    written: u64,
}

impl Recorder {
    /// Writes nothing yet.
    pub fn new(sink: Box<dyn Write + Send>) -> Result<Self, String> {
        let mut buffer = Vec::new();
        let mut writer = Writer { sink, packer: Packer::new(&mut buffer), buffer, written: 0 };
        if cfg!(target_family = "wasm") {
            return Ok(Self(Mode::Direct(SyncWrapper::new(writer))));
        }
        let (records, receiver) = mpsc::channel::<Records>();
        let waiting_bytes = Arc::new(AtomicU64::new(0));
        let waiting = waiting_bytes.clone();
        let write = move || {
            receiver.iter().try_for_each(|records| {
                writer.write(&records)?;
                waiting.fetch_sub(bytes_of(&records), Ordering::Relaxed);
                Ok(())
            })
        };
        let thread = std::thread::Builder::new().name("lockstride recorder".into()).spawn(write);
        let thread = thread.map_err(|error| format!("can't start a thread: {error}"))?;
        Ok(Self(Mode::Threaded { records, waiting_bytes, thread }))
    }

    /// Takes all that the draft has so far. The error may be that of an earlier call's records.
    pub fn write(&mut self, draft: &mut Draft) -> Result<(), String> {
        let batch = draft.take_records();
        match &mut self.0 {
            Mode::Closed => Ok(()),
            Mode::Direct(writer) => writer.get_mut().write(&batch),
            Mode::Threaded { thread, .. } if thread.is_finished() => self.close(),
            Mode::Threaded { records, waiting_bytes, .. } => {
                if waiting_bytes.fetch_add(bytes_of(&batch), Ordering::Relaxed) > MAX_WAITING_BYTES
                {
                    // The thread is left to finish by itself, as it may hang.
                    self.0 = Mode::Closed;
                    return Err("the disk doesn't keep up".into());
                }
                records.send(batch).or_else(|_| self.close())
            }
        }
    }

    /// Waits until all has been written.
    pub fn close(&mut self) -> Result<(), String> {
        let Mode::Threaded { records, thread, .. } = std::mem::replace(&mut self.0, Mode::Closed)
        else {
            return Ok(());
        };
        drop(records);
        thread.join().unwrap_or_else(|_| Err("the writer has panicked".into()))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // Whoever wanted the error has closed it.
        let _ = self.close();
    }
}

impl Writer {
    fn write(&mut self, records: &Records) -> Result<(), String> {
        for (kind, content) in records {
            self.packer
                .pack(*kind, content, &mut self.buffer)
                .map_err(|error| error.to_string())?;
            self.written += self.buffer.len() as u64;
            if self.written > MAX_FILE_BYTES {
                return Err(FileError::TooLarge { what: "file", limit: MAX_FILE_BYTES }.to_string());
            }
            self.sink.write_all(&self.buffer).map_err(|error| error.to_string())?;
            self.buffer.clear();
        }
        self.sink.flush().map_err(|error| error.to_string())
    }
}

fn bytes_of(records: &Records) -> u64 {
    records.iter().map(|(_, content)| content.len() as u64).sum()
}
