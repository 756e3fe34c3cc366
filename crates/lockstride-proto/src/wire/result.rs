//! How a match has ended, and the relay's signature on that.

use serde::{Deserialize, Serialize};

use super::codec::encode;
use super::transcript::Transcript;
use crate::keys::{PublicKey, Signature, Signer};
use crate::seat::SeatSet;

/// What a peer says of its end, beside the hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    /// After the last tick. The relay checks it against its turns.
    pub transcript: Transcript,
    /// The digest of the outcome's bytes.
    pub outcome: [u8; 32],
    /// That of the command which the game runs for a seat whose player goes. No turn has it, and a
    /// replay does.
    pub neutral: Option<[u8; 32]>,
}

/// What a relay signs. A replay stores it, so its encoding never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchResult {
    /// The digest of the room's name, which may be a secret.
    pub room: [u8; 32],
    /// What was played, and what came of it.
    pub ending: Ending,
    /// The final hash.
    pub hash: [u8; 8],
    /// The seats whose peers gave that hash and outcome; none if the referee did.
    pub witnesses: Option<SeatSet>,
    /// Whether the match was disputed.
    pub is_disputed: bool,
    /// Whether it was a fork.
    pub is_fork: bool,
}

/// A result with a relay's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SignedResult {
    /// What is signed.
    pub result: MatchResult,
    /// By whom.
    pub relay: PublicKey,
    /// The two halves of an Ed25519 signature.
    pub signature: [[u8; 32]; 2],
}

impl MatchResult {
    /// What stands for a room's name, an outcome or a command.
    pub fn digest(bytes: &[u8]) -> [u8; 32] {
        blake3::derive_key("lockstride result", bytes)
    }

    pub(crate) fn signed_by(self, signer: &Signer) -> SignedResult {
        SignedResult { result: self, relay: signer.key(), signature: signer.sign(&self.bytes()).0 }
    }

    /// No `Statement` begins with this text. Those may change with the protocol, and this may not.
    fn bytes(&self) -> Vec<u8> {
        encode(&("lockstride result", self))
    }
}

impl SignedResult {
    /// Whether the relay that it names has signed it.
    pub fn is_genuine(&self) -> bool {
        self.relay.has_signed(&self.result.bytes(), Signature(self.signature))
    }
}
