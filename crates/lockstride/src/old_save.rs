//! A save of an older version of a game.

use lockstride_state::snapshot;
use serde::de::DeserializeOwned;

use crate::SetupError;

/// A save that an older version of a game wrote, for [`Game::migrate`](crate::Game::migrate).
#[derive(Clone, Copy, Debug)]
pub struct OldSave<'a> {
    pub(crate) version: u32,
    pub(crate) setup: &'a [u8],
    pub(crate) state: &'a [u8],
}

impl OldSave<'_> {
    /// The version that wrote it.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Reads its setup, as a type with the layout of that version's.
    pub fn setup<T: DeserializeOwned>(&self) -> Result<T, SetupError> {
        Ok(snapshot::read(self.setup)?)
    }

    /// Reads its state, as a type with the layout of that version's.
    pub fn state<T: DeserializeOwned>(&self) -> Result<T, SetupError> {
        Ok(snapshot::read(self.state)?)
    }
}
