//! What a match is made from: a setup, and the state of a save if it resumes one.

use lockstride_proto::{Blob, MAX_BLOB_BYTES, Opening, RoomOptions, RoomSpec};
use lockstride_replay::Keyframe;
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
    pub(crate) keyframe: Option<&'a [u8]>,
}

impl<'a> Parts<'a> {
    pub(crate) fn of(blob: &'a Blob) -> Result<Self, SessionError> {
        snapshot::read(blob.bytes())
            .map_err(|error| SessionError::Setup(format!("the setup is damaged: {error}")))
    }
}

impl Origin {
    /// From the game's setup, and the state to resume if there is one.
    pub fn new(setup: &[u8], keyframe: Option<&Keyframe>) -> Result<Self, SessionError> {
        let context = keyframe.map(|keyframe| Context::split(&keyframe.snapshot)).transpose()?;
        let keyframe = keyframe.map(Keyframe::to_bytes);
        let bytes = snapshot::to_vec(&Parts { setup, keyframe: keyframe.as_deref() });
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
