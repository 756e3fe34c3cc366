//! What says whether a state can be trusted: anchors, warrants and disputes.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::ledger::{Ledger, RoomInfo};
use super::statement::Statement;
use crate::ids::RoomId;
use crate::keys::{PublicKey, Signature, Signer};
use crate::seat::{MAX_SEATS, SeatSet};
use crate::text::{InvalidValue, ensure};

/// A peer that comes back runs about this much of the match again, at most.
const ANCHOR_INTERVAL: Duration = Duration::from_secs(10);

impl RoomInfo {
    /// Peers propose an anchor after each turn that raises this number.
    pub(crate) fn anchor_period(&self, tick: u64) -> u64 {
        tick / (ANCHOR_INTERVAL.as_secs() * u64::from(self.options.tick_rate))
    }
}

/// The state that a peer still has when it asks for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum OwnState {
    /// It has run `tick` ticks, and has the turns up to this point of the chain.
    Sound { tick: u64, turn: u64, chain: [u8; 32] },
    /// It can't compute the hash of this checkpoint, so no earlier state helps it.
    Outvoted { checkpoint: u64 },
}

/// What a download is, beyond having the announced digest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Warrant {
    /// A setup, a comparison, or a spectator's state.
    Plain,
    /// A state that only its donor has computed. Whoever plays on from it brings this dispute.
    OnTrust(SealedDispute),
    /// A history, whose turns must lead to this ledger.
    LeadsTo(Box<Ledger>),
    /// A state that two witnesses have offered, with the relay's seal on it as an anchor.
    Witnessed([u8; 8]),
}

/// Why nobody can tell whether a match's state is the one that its rules give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dispute {
    /// How many ticks the state in question has run.
    pub tick: u64,
    /// The side whose state was kept comes first.
    pub sides: Vec<DisputeSide>,
}

/// The peers on one side of a dispute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DisputeSide {
    /// Their seats.
    pub seats: SeatSet,
    /// Their hash of that state; none where it was taken on trust, and not voted on.
    pub hash: Option<[u8; 8]>,
}

/// Peers hand it to the next relay. The signature keeps one player from making it up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SealedDispute {
    pub(crate) dispute: Dispute,
    pub(crate) relay: PublicKey,
    pub(crate) signature: Signature,
}

impl Dispute {
    pub(crate) fn signed_by(self, signer: &Signer, room: RoomId) -> SealedDispute {
        let signature = signer.sign(&Statement::Dispute(room, &self).bytes());
        SealedDispute { dispute: self, relay: signer.key(), signature }
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        let sides = self.sides.len();
        ensure((2..=MAX_SEATS.into()).contains(&sides), || format!("a dispute has {sides} sides"))
    }
}
