//! What a peer and a relay say about moving a match. A room that can't move has none of it.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::charter::{Handover, SignedCharter, Version};
use super::ledger::Ledger;
use super::statement::Statement;
use super::turn::Point;
use crate::keys::{PublicKey, Signature, Signer};
use crate::text::{InvalidValue, check_text, ensure};

/// How many guests of a host are named as its successors.
pub(crate) const MAX_SUCCESSORS: usize = 3;
/// The longest address of a successor.
pub const MAX_ADDRESS_BYTES: usize = 1024;
/// How many fallback relays a session can name.
pub const MAX_FALLBACKS: usize = 8;

/// A relay in a player's game, and where the others reach it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// The relay's key.
    pub relay: PublicKey,
    /// In the words of the players' network.
    pub address: String,
    /// Whether it is known to be reachable from the internet.
    pub is_public: bool,
    /// By that relay. Otherwise a guest could give its own address for another's key, and be sent the
    /// others' passes for that one.
    signature: Signature,
}

impl Site {
    pub(crate) fn new(signer: &Signer, address: String, is_public: bool) -> Self {
        let signature = signer.sign(&Statement::Site(&address).bytes());
        Self { relay: signer.key(), address, is_public, signature }
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        check_text("a successor's address", &self.address, MAX_ADDRESS_BYTES)?;
        let is_signed =
            self.relay.has_signed(&Statement::Site(&self.address).bytes(), self.signature);
        ensure(is_signed, || "an address that its relay didn't sign".into())
    }
}

/// What a peer is bound by. The default is that of a peer that knows no charter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pledge {
    /// The newest charter that it would still have after a crash.
    pub(crate) holds: Option<Version>,
    /// The highest term that it has voted for. It upholds no earlier one.
    pub(crate) promise: u32,
}

/// What a peer can do to keep the match going.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Means {
    /// Its own relay, if it would carry the match.
    pub(crate) site: Option<Site>,
    pub(crate) has_fallback: bool,
    /// While the relay drains: the processes of the fallbacks that have answered.
    pub(crate) reaches: Vec<u64>,
}

/// From a peer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Support {
    /// These two come whenever they change.
    Pledge(Pledge),
    Means(Means),
    Vote {
        term: u32,
        signature: Signature,
    },
    /// For a rebuilding relay or a fork's: each hand-over, the oldest first, and then the charter.
    Handover(Box<Handover>),
    Charter(SignedCharter),
    /// For a rebuilding relay: the newest ledger that was signed in a term, and then in a claim since.
    Signed(Box<Ledger>, Signature),
    /// The relay that carried the match has said so, or its machine has.
    RelayIsGone,
}

/// From a relay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Succession {
    /// All of them come before the first charter of each term, the oldest first.
    Handover(Box<Handover>),
    Charter(SignedCharter),
    /// A host's own site, and then its successors'. `is_confirmed`: the relay is upheld.
    Sites {
        sites: Vec<Site>,
        is_confirmed: bool,
    },
    /// Asks for a vote, under this charter, for a history that has the match's up to `from`.
    Canvass {
        base: Version,
        term: u32,
        from: Point,
    },
    /// The relay would like to go. The peer is to say which fallbacks it reaches.
    Draining,
    /// The last turns come on the stream, as the lane gets no time to repeat them.
    Turn {
        number: u64,
        turn: ByteBuf,
        tag: [u8; 8],
    },
    /// The connection's last message. `to`: the fallback that every player reaches.
    Farewell {
        to: Option<u64>,
    },
}
