//! What the two sides of a desync tell each other. The relay passes it on unread.

use lockstride_proto::{MAX_HASH_LOG_BYTES, Mismatch};
use lockstride_replay::Machine;
use lockstride_state::snapshot;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::ring::Ring;

/// A mark takes at most 17 bytes.
const MAX_MARKS: usize = MAX_HASH_LOG_BYTES / 18;

/// One of the wrong peer's states. A trail is a list of them, oldest first.
#[derive(Serialize, Deserialize)]
struct Mark {
    tick: u64,
    hash: [u8; 8],
    is_held: bool,
}

/// A witness's answer to a trail.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Evidence {
    pub(super) machine: Machine,
    pub(super) last_equal: Option<u64>,
    pub(super) first_different: Option<u64>,
    /// The witness's first state that differs and that both hold.
    pub(super) state: Option<(u64, ByteBuf)>,
}

/// The hashes from the last agreed one on.
pub(crate) fn trail(ring: &Ring, ruling: &Mismatch) -> Vec<u8> {
    let agreed = ruling.agreed.max(ring.sound());
    let since = agreed.and_then(|tick| ring.hashed_before(tick)).map_or(0, |(tick, _)| tick);
    let mark = |(tick, hash): (u64, u64)| Mark {
        tick,
        hash: hash.to_le_bytes(),
        is_held: ring.state_at(tick).is_some(),
    };
    let marks = ring.hashes().filter(|&(tick, _)| tick >= since).map(mark).take(MAX_MARKS);
    snapshot::to_vec(&marks.collect::<Vec<_>>()).expect("a trail is plain data")
}

/// Holds the own states against a trail.
pub(crate) fn testify(ring: &Ring, trail: &[u8], machine: &Machine) -> Vec<u8> {
    let mut evidence = Evidence { machine: machine.clone(), ..Evidence::default() };
    for mark in snapshot::read::<Vec<Mark>>(trail).unwrap_or_default() {
        let Some(own) = ring.hash_at(mark.tick) else { continue };
        if own.to_le_bytes() == mark.hash {
            evidence.last_equal = Some(mark.tick);
            continue;
        }
        evidence.first_different.get_or_insert(mark.tick);
        if let Some(state) = ring.state_at(mark.tick).filter(|_| mark.is_held) {
            evidence.state = Some((mark.tick, state.snapshot.clone().into()));
            break;
        }
    }
    snapshot::to_vec(&evidence).expect("evidence is plain data")
}
