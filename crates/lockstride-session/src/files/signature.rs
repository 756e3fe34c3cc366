//! A relay's signature on a match, as a game sees it, and checking a replay against it.

use std::fmt;

use lockstride_proto::{Ending, MatchResult, PublicKey, SeatSet, SignedResult, Transcript};
use lockstride_replay::{FileError, MatchFile, SignatureRecord};

use super::{convert, transcript};

/// A relay's signature on a finished match. It prints as 128 hexadecimal digits, which are the same
/// for every peer and every replay of the match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Signature(pub(crate) SignedResult);

/// Why a replay is not known to be a match that was played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SignatureError {
    /// Its match had no relay, or its writer didn't see the end agreed.
    #[error("the file has no signature")]
    Missing,
    /// It names another key than the one that was given.
    #[error("the file is signed by another relay, whose key is {0}")]
    OtherRelay(PublicKey),
    /// The key that it names has not made it.
    #[error("the file's signature is forged")]
    Forged,
    /// Its writer joined late, or missed ticks. Another peer's recording may have them all.
    #[error("the file doesn't have every tick of its match, so its signature can't be checked")]
    Partial,
    /// The signature is real, and the file says something else.
    #[error("the file is not the match that was signed: {0}")]
    Altered(&'static str),
    /// A part of it can't be read.
    #[error(transparent)]
    File(#[from] FileError),
}

impl Signature {
    /// The key of the relay that carried the match at its end.
    pub fn relay(&self) -> PublicKey {
        self.0.relay
    }

    /// Whether the match was played in the room of this name.
    pub fn is_of_room(&self, name: &str) -> bool {
        self.0.result.room == MatchResult::digest(name.as_bytes())
    }

    /// Whether the final hash and the outcome are a referee's. The relay itself runs no ticks.
    pub fn is_refereed(&self) -> bool {
        self.0.result.witnesses.is_none()
    }

    /// Otherwise, the seats whose word they are.
    pub fn witnesses(&self) -> SeatSet {
        self.0.result.witnesses.unwrap_or_default()
    }

    /// What a file says that it has, unchecked.
    #[doc(hidden)]
    pub fn of(file: &MatchFile) -> Option<Self> {
        let record = *file.signature()?;
        let SignatureRecord { room, outcome, neutral, hash, is_disputed, is_fork, .. } = record;
        let transcript =
            Transcript { tick: record.ticks, rate: record.tick_rate, digest: record.transcript };
        let ending = Ending { transcript, outcome, neutral };
        let witnesses = record.witnesses.map(convert::read_seats);
        let result = MatchResult { room, ending, hash, witnesses, is_disputed, is_fork };
        let relay = PublicKey::from_bytes(record.relay);
        Some(Self(SignedResult { result, relay, signature: record.signature }))
    }

    /// The file's signature, if one of these relays has made it for the very match that it holds.
    #[doc(hidden)]
    pub fn check(file: &MatchFile, relays: &[PublicKey]) -> Result<Self, SignatureError> {
        let signature = Self::of(file).ok_or(SignatureError::Missing)?;
        let Self(signed) = signature;
        if !relays.contains(&signed.relay) {
            return Err(SignatureError::OtherRelay(signed.relay));
        }
        if !signed.is_genuine() {
            return Err(SignatureError::Forged);
        }
        let MatchResult { ending, hash, is_disputed, is_fork, .. } = signed.result;
        let played = transcript::of(file, ending.neutral)?.ok_or(SignatureError::Partial)?;
        let is_same = played.transcript == ending.transcript;
        // A late joiner's recording begins with a state too, as that of a resumed save does.
        if !is_same && played.begins_with_state {
            return Err(SignatureError::Partial);
        }
        let checks = [
            (is_same, "its setup, seed, players or commands differ"),
            (played.lists_own_players, "it lists other players"),
            (played.hash.map(u64::to_le_bytes) == Some(hash), "its last hash differs"),
            (
                file.outcome().map(MatchResult::digest) == Some(ending.outcome),
                "its outcome differs",
            ),
            (file.dispute().is_some() || !is_disputed, "it hides a dispute"),
            (file.is_fork() || !is_fork, "it hides a fork"),
        ];
        match checks.into_iter().find(|(holds, _)| !holds) {
            Some((_, what)) => Err(SignatureError::Altered(what)),
            None => Ok(signature),
        }
    }

    pub(super) fn to_record(self) -> SignatureRecord {
        let SignedResult { result, relay, signature } = self.0;
        let MatchResult { room, ending, hash, witnesses, is_disputed, is_fork } = result;
        SignatureRecord {
            room,
            ticks: ending.transcript.tick,
            tick_rate: ending.transcript.rate,
            transcript: ending.transcript.digest,
            outcome: ending.outcome,
            neutral: ending.neutral,
            hash,
            witnesses: witnesses.map(convert::store_seats),
            is_disputed,
            is_fork,
            relay: relay.to_bytes(),
            signature,
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.signature.as_flattened().iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
