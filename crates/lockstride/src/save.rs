//! A match's state at one tick, to store and resume.

use std::fmt;
use std::path::Path;

use lockstride_proto::Identity;
use lockstride_replay::{FileError, SaveFile};
use lockstride_session::SessionError;

/// All that a match can be resumed from: its setup, its seats and its state at one tick.
///
/// [`Session::save`](crate::Session::save) makes one, and
/// [`SessionBuilder::resume`](crate::SessionBuilder::resume) plays on from it.
#[derive(Clone, PartialEq, Eq)]
pub struct Save(pub(crate) SaveFile);

impl Save {
    /// Reads a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        SaveFile::read(path.as_ref()).map(Self)
    }

    /// Writes a new file. If there is one already, that is an error, and it stays as it is.
    pub fn write_new(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        self.0.write_new(path.as_ref())
    }

    /// Reads a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        SaveFile::from_bytes(bytes).map(Self)
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, FileError> {
        self.0.to_bytes()
    }

    /// The name of the game that made it, as the file has it: escape it before showing it.
    pub fn game(&self) -> &str {
        &self.0.identity.game
    }

    /// That game's version.
    pub fn version(&self) -> u32 {
        self.0.identity.version
    }

    /// The players' names, by seat.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.seats.iter().map(|seat| seat.name.as_str())
    }

    pub(crate) fn check_identity(&self, ours: &Identity) -> Result<(), SessionError> {
        let Identity { game, version, rules_revision } = &self.0.identity;
        let reason = if *game != ours.game {
            format!("the save is of the game {game:?}, and this is {:?}", ours.game)
        } else if *version != ours.version {
            format!(
                "the save is of version {version} of the game, and this is version {}",
                ours.version
            )
        } else if *rules_revision != ours.rules_revision {
            format!(
                "the save has rules revision {rules_revision}, and this game has revision {}",
                ours.rules_revision
            )
        } else {
            return Ok(());
        };
        Err(SessionError::Incompatible(reason))
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Save")
            .field("game", &self.game())
            .field("version", &self.version())
            .finish_non_exhaustive()
    }
}
