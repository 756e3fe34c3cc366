//! Where journals are kept: what a disk, a browser and a rig each provide.

use std::task::Poll;
use std::time::Duration;

use lockstride_proto::Blob;
use lockstride_replay::{Cover, JournalPacker};

/// A game keeps so many journals that no session has open, for so long.
pub const MAX_JOURNALS: usize = 8;
/// See [`MAX_JOURNALS`].
pub const JOURNAL_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// One user's journals, each known by its game and its name. Both are plain file names.
pub trait JournalStore: Send + Sync {
    /// The game's journals that no session has open, each with the time since it was last written.
    fn list(&self, game: &str) -> Vec<(Cover, Duration)>;

    /// Takes a journal for one session, whether or not it is there yet.
    fn open(&self, game: &str, name: &str) -> Box<dyn JournalFile>;
}

/// One journal, which no other session writes while this is held. Dropping it waits for the writes
/// that it has been given, if it can wait.
pub trait JournalFile: Send + Sync {
    /// Whether another session has it open. Writes fail until that one lets go.
    fn is_taken(&self) -> bool;

    /// What it says of itself, if it is there.
    fn cover(&self) -> Option<Cover>;

    /// Its bytes, as they were when it was opened.
    fn read(&mut self) -> Poll<JournalBytes>;

    /// Begins a write, without waiting for it. One with an opening replaces the journal in one
    /// step, so that a power cut leaves the old one or the new. A new setup is safe before that.
    fn write(&mut self, now: Duration, write: JournalWrite);

    /// Says once how the oldest write has ended: when it would outlast a power cut, or has failed.
    fn poll_write(&mut self, now: Duration) -> Poll<Result<(), String>>;

    /// Removes it, unless it is another session's.
    fn remove(self: Box<Self>);
}

/// A journal's two containers. One that isn't there is empty.
#[derive(Default)]
pub struct JournalBytes {
    pub(super) setup: Vec<u8>,
    pub(super) journal: Vec<u8>,
}

/// What is to be added to a journal, or to replace it.
pub struct JournalWrite {
    pub(super) opening: Option<Opening>,
    pub(super) entries: Vec<u8>,
}

pub(super) struct Opening {
    pub(super) cover: Cover,
    pub(super) setup: SetupChange,
    pub(super) base: Option<Blob>,
}

/// What becomes of the stored setup when the rest is replaced.
pub(super) enum SetupChange {
    Keep,
    Remove,
    Replace(Blob),
}

impl JournalWrite {
    /// The new cover, if it replaces the journal.
    pub fn cover(&self) -> Option<&Cover> {
        self.opening.as_ref().map(|opening| &opening.cover)
    }

    /// The bytes that replace the setup's container, if any do. They are empty for no setup.
    pub(super) fn pack_setup(&self) -> Result<Option<Vec<u8>>, String> {
        match self.opening.as_ref().map(|opening| &opening.setup) {
            None | Some(SetupChange::Keep) => Ok(None),
            Some(SetupChange::Remove) => Ok(Some(Vec::new())),
            Some(SetupChange::Replace(setup)) => {
                JournalPacker::pack_setup(setup.bytes()).map(Some).map_err(|it| it.to_string())
            }
        }
    }

    /// Its other bytes. `packer` is that of the writes before, and none if the last of them failed.
    pub fn pack(&self, packer: &mut Option<JournalPacker>) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        if let Some(Opening { cover, base, .. }) = &self.opening {
            let begun = JournalPacker::begin(cover, base.as_ref().map(Blob::bytes), &mut bytes);
            *packer = Some(begun.map_err(|error| error.to_string())?);
        }
        let packer = packer.as_mut().ok_or("an earlier write has failed")?;
        packer.add(&self.entries, &mut bytes).map_err(|error| error.to_string())?;
        Ok(bytes)
    }
}
