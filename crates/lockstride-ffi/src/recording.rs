//! Recording a match into memory, for a game that stores it elsewhere than on a disk.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::LsResult;
use crate::handles::{Kind, ask, create};
use crate::{LsBytes, LsHandle};

const MAX_WAITING_BYTES: usize = 512 << 20;

/// The bytes of a replay as a session writes them, for `ls_options_set_recording`. They are whole once
/// the session has finished, left or been destroyed. If 512 MiB of them wait, the recording stops.
pub type LsRecording = LsHandle;

/// Makes an empty recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_recording_create(recording: *mut LsRecording) -> LsResult {
    create(recording, || Ok(Recording::default()))
}

/// Lends the bytes that have come since the last call, until the next one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_recording_take(
    recording: LsRecording,
    bytes: *mut LsBytes,
) -> LsResult {
    ask(recording, bytes, |Recording { spool, lent }: &mut Recording| {
        lent.clear();
        std::mem::swap(lent, &mut spool.lock());
        Ok(lent[..].into())
    })
}

#[derive(Default)]
pub(crate) struct Recording {
    pub(crate) spool: Spool,
    lent: Vec<u8>,
}

impl Kind for Recording {
    const NAME: &str = "LsRecording";
}

/// What the session's thread has written, and the game has not yet taken.
#[derive(Clone, Default)]
pub(crate) struct Spool(Arc<Mutex<Vec<u8>>>);

impl Spool {
    fn lock(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl io::Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut waiting = self.lock();
        if waiting.len() + bytes.len() > MAX_WAITING_BYTES {
            return Err(io::Error::other("the game doesn't take the recording's bytes"));
        }
        waiting.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
