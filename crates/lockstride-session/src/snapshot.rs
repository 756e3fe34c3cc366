//! A state as bytes, with where it stands in its match.

use crate::error::SessionError;

#[derive(Clone)]
pub(crate) struct Snapshot {
    /// How many ticks it has run.
    pub(crate) tick: u64,
    /// The chained hash of all states up to it.
    pub(crate) hash: u64,
    /// The engine's `Context`, then the game's state.
    pub(crate) bytes: Vec<u8>,
}

/// A state as it passes between peers: its chained hash, then its bytes.
pub(crate) fn join_state(hash: u64, bytes: &[u8]) -> Vec<u8> {
    [&hash.to_le_bytes()[..], bytes].concat()
}

pub(crate) fn split_state(mut state: Vec<u8>) -> Result<(u64, Vec<u8>), SessionError> {
    let Some(&hash) = state.first_chunk() else {
        return Err(SessionError::State("the snapshot is empty".into()));
    };
    state.drain(..hash.len());
    Ok((u64::from_le_bytes(hash), state))
}
