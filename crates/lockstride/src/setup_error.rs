//! A game's refusal of a setup or a snapshot.

use std::fmt;

/// Why a game can't start from a setup or go on from a snapshot, in words for a player.
///
/// Any error converts to it with `?`. For that, it can't be an `Error` itself, but it converts to a boxed one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetupError(String);

impl SetupError {
    /// Says what is wrong.
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

impl<E: std::error::Error> From<E> for SetupError {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl From<SetupError> for Box<dyn std::error::Error + Send + Sync> {
    fn from(error: SetupError) -> Self {
        error.0.into()
    }
}

impl From<SetupError> for Box<dyn std::error::Error> {
    fn from(error: SetupError) -> Self {
        error.0.into()
    }
}

impl fmt::Display for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
