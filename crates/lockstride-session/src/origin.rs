//! What a match is made from: a setup, and the state of a save if it resumes one.

use lockstride_proto::{Blob, MAX_BLOB_BYTES, Opening, RoomOptions, RoomSpec};
use lockstride_state::snapshot;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::error::SessionError;
use crate::snapshot::join_state;

/// A match's setup as it is sent to joiners, with where game time starts.
#[derive(Clone, Debug)]
pub struct Origin {
    blob: Blob,
    /// None for a new match.
    resumed_at: Option<Opening>,
    /// Who sat where in the save.
    saved_names: Vec<String>,
}

/// The blob's content.
#[derive(Serialize, Deserialize)]
struct Parts<'a> {
    #[serde(with = "serde_bytes")]
    setup: &'a [u8],
    #[serde(borrow, with = "serde_bytes")]
    state: Option<&'a [u8]>,
}

/// An origin's blob as a peer gets it, once it is known to read. Clones share it.
#[derive(Clone)]
pub(crate) struct Setup(Blob);

impl Setup {
    pub(crate) fn read(blob: Blob) -> Result<Self, SessionError> {
        match snapshot::read::<Parts<'_>>(blob.bytes()) {
            Ok(_) => Ok(Self(blob)),
            Err(error) => Err(SessionError::Setup(format!("the setup is damaged: {error}"))),
        }
    }

    /// The game's own setup.
    pub(crate) fn game(&self) -> &[u8] {
        self.parts().setup
    }

    /// The state that the match resumes, if it does.
    pub(crate) fn saved_state(&self) -> Option<&[u8]> {
        self.parts().state
    }

    fn parts(&self) -> Parts<'_> {
        snapshot::read(self.0.bytes()).expect("it has been read before")
    }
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
            saved_names: Vec::new(),
        })
    }

    pub(crate) fn with_saved_names(self, saved_names: Vec<String>) -> Self {
        Self { saved_names, ..self }
    }

    pub(crate) fn saved_names(&self) -> &[String] {
        &self.saved_names
    }

    /// The bytes that joiners get.
    pub fn blob(&self) -> &Blob {
        &self.blob
    }

    /// What a relay makes a room from.
    pub fn spec(&self, options: RoomOptions, seed: Option<u64>) -> RoomSpec {
        let opening = self.opening(&options);
        RoomSpec::new(options, seed, &self.blob, opening).with_saved_names(self.saved_names.clone())
    }

    pub(crate) fn opening(&self, options: &RoomOptions) -> Opening {
        self.resumed_at.unwrap_or(Opening::at_start(options.tick_rate))
    }
}
