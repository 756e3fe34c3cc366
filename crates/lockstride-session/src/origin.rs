//! What a match is made from: a setup, and the state of a save if it resumes one.

use lockstride_proto::{Blob, MAX_BLOB_BYTES, Opening, RoomOptions, RoomSpec};
use lockstride_state::snapshot;
use serde::{Deserialize, Serialize};

use crate::{Context, SessionError};

/// A match's setup as it is sent to joiners, with where game time starts.
#[derive(Clone, Debug)]
pub struct Origin {
    blob: Blob,
    /// None for a new match.
    resumed_at: Option<Opening>,
}

/// The blob's content.
#[derive(Serialize, Deserialize)]
pub(crate) struct Parts<'a> {
    #[serde(with = "serde_bytes")]
    pub(crate) setup: &'a [u8],
    #[serde(borrow, with = "serde_bytes")]
    pub(crate) state: Option<&'a [u8]>,
}

impl<'a> Parts<'a> {
    pub(crate) fn of(blob: &'a Blob) -> Result<Self, SessionError> {
        snapshot::read(blob.bytes())
            .map_err(|error| SessionError::Setup(format!("the setup is damaged: {error}")))
    }
}

/// A state as it passes between peers: its chained hash, then its snapshot.
pub(crate) fn join_state(hash: u64, snapshot: &[u8]) -> Vec<u8> {
    [&hash.to_le_bytes()[..], snapshot].concat()
}

pub(crate) fn split_state(mut state: Vec<u8>) -> Result<(u64, Vec<u8>), SessionError> {
    let hash =
        state.first_chunk().ok_or_else(|| SessionError::State("the snapshot is empty".into()))?;
    let hash = u64::from_le_bytes(*hash);
    state.drain(..size_of::<u64>());
    Ok((hash, state))
}

impl Origin {
    /// From the game's setup, and the hash and the snapshot to resume if there are any.
    pub fn new(setup: &[u8], resumed: Option<(u64, &[u8])>) -> Result<Self, SessionError> {
        let context = resumed.map(|(_, snapshot)| Context::split(snapshot)).transpose()?;
        let state = resumed.map(|(hash, snapshot)| join_state(hash, snapshot));
        let bytes = snapshot::to_vec(&Parts { setup, state: state.as_deref() });
        let bytes = bytes.expect("bytes always serialise");
        if bytes.len() as u64 > MAX_BLOB_BYTES {
            let size = bytes.len();
            return Err(SessionError::Setup(format!(
                "the setup takes {size} bytes, and the limit is {MAX_BLOB_BYTES}"
            )));
        }
        Ok(Self {
            blob: Blob::new(bytes),
            resumed_at: context.map(|(context, _)| context.opening()),
        })
    }

    /// The bytes that joiners get.
    pub fn blob(&self) -> &Blob {
        &self.blob
    }

    /// What a relay makes a room from.
    pub fn spec(&self, options: RoomOptions, seed: Option<u64>) -> RoomSpec {
        let opening = self.opening(&options);
        RoomSpec::new(options, seed, &self.blob, opening)
    }

    pub(crate) fn opening(&self, options: &RoomOptions) -> Opening {
        self.resumed_at.unwrap_or(Opening::at_start(options.tick_rate))
    }
}
