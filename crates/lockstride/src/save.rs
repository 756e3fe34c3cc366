//! A match's state at one tick, to store and resume.

use std::path::Path;

use lockstride_replay::{FileError, FileKind};
use lockstride_session::Replay;

/// All that a match can be resumed from: its setup, its seats and its state at one tick.
///
/// [`Session::save`](crate::Session::save) makes one, and
/// [`SessionBuilder::load`](crate::SessionBuilder::load) plays on from it. None of its texts
/// holds a control character.
///
/// ```no_run
/// use lockstride::{Game, Save, Session};
///
/// fn save_and_load<G: Game>(session: &Session<G>) -> Result<Session<G>, Box<dyn std::error::Error>> {
///     session.save()?.write_new("autumn.lockstride")?;
///     Ok(Session::builder().load(&Save::read("autumn.lockstride")?)?.solo()?)
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Save(pub(crate) Replay);

impl Save {
    /// Reads a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::checked(Replay::read(path)?)
    }

    /// Reads a file's bytes.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, FileError> {
        Self::checked(Replay::from_bytes(bytes)?)
    }

    /// Writes a new file. If there is one already, that is an error, and it stays as it is.
    pub fn write_new(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        self.0.write_new(path)
    }

    /// The bytes of its file.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// The name of the game that made it.
    pub fn game(&self) -> &str {
        self.0.game()
    }

    /// That game's version.
    pub fn version(&self) -> u32 {
        self.0.version()
    }

    /// How many ticks its state has run.
    pub fn tick(&self) -> u64 {
        *self.0.ticks().start()
    }

    /// The players' names, by seat.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.names()
    }

    fn checked(file: Replay) -> Result<Self, FileError> {
        match file.kind() {
            FileKind::Save => Ok(Self(file)),
            found => Err(FileError::not_a_save(found)),
        }
    }
}
