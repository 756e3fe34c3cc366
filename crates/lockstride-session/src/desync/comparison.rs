//! What the two sides of a desync tell each other. The relay passes it on unread.

use lockstride_proto::{MAX_HASH_LOG_BYTES, Mismatch};
use lockstride_replay::Machine;
use lockstride_state::snapshot;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::ring::Ring;
use crate::snapshot::Snapshot;

/// An entry takes at most 17 bytes.
const MAX_LOG_ENTRIES: usize = MAX_HASH_LOG_BYTES / 18;

/// One of the outvoted peer's states. A hash log is a list of them, oldest first.
#[derive(Serialize, Deserialize)]
struct LogEntry {
    tick: u64,
    hash: [u8; 8],
    is_held: bool,
}

/// A reference peer's answer to a hash log. The default stands for no answer.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Comparison {
    pub(super) machine: Machine,
    pub(super) last_equal: Option<u64>,
    pub(super) first_different: Option<u64>,
    /// The reference peer's hash there.
    pub(super) first_hash: [u8; 8],
    /// The reference peer's first state that differs and that both hold, with its tick.
    pub(super) state: Option<(u64, ByteBuf)>,
}

/// The hashes from the last agreed one on. Without `wants_state`, the answer holds none.
pub(super) fn hash_log(ring: &Ring, mismatch: &Mismatch, wants_state: bool) -> Vec<u8> {
    let agreed = mismatch.agreed.max(ring.sound());
    let since = agreed.and_then(|tick| ring.hashed_before(tick)).map_or(0, |(tick, _)| tick);
    let mut log = Vec::new();
    for (tick, hash) in ring.hashes().filter(|&(tick, _)| tick >= since).take(MAX_LOG_ENTRIES) {
        log.push(LogEntry {
            tick,
            hash: hash.to_le_bytes(),
            is_held: wants_state && ring.state_at(tick).is_some(),
        });
    }
    snapshot::to_vec(&log).expect("a hash log is plain data")
}

/// Holds the own states against another peer's hash log.
pub(crate) fn compare(ring: &Ring, hash_log: &[u8], machine: &Machine) -> Vec<u8> {
    let mut comparison = Comparison { machine: machine.clone(), ..Comparison::default() };
    for entry in snapshot::read::<Vec<LogEntry>>(hash_log).unwrap_or_default() {
        let Some(own) = ring.hash_at(entry.tick) else { continue };
        if own.to_le_bytes() == entry.hash {
            comparison.last_equal = Some(entry.tick);
            continue;
        }
        comparison.note_different(entry.tick, own);
        if entry.is_held
            && let Some(state) = ring.state_at(entry.tick)
        {
            comparison.state = Some((entry.tick, state.bytes.clone().into()));
            break;
        }
    }
    snapshot::to_vec(&comparison).expect("a comparison is plain data")
}

impl Comparison {
    /// Holds a state that has been computed again against the ring of the wrong ones.
    pub(super) fn note_repeated(&mut self, right: &Snapshot, wrong: &Ring) {
        match wrong.hash_at(right.tick) {
            Some(hash) if hash == right.hash => self.last_equal = Some(right.tick),
            Some(_) if self.state.is_none() => {
                self.note_different(right.tick, right.hash);
                self.state =
                    wrong.state_at(right.tick).map(|_| (right.tick, right.bytes.clone().into()));
            }
            _ => {}
        }
    }

    fn note_different(&mut self, tick: u64, hash: u64) {
        if self.first_different.is_none() {
            self.first_different = Some(tick);
            self.first_hash = hash.to_le_bytes();
        }
    }

    /// Reads an answer. None if it is malformed, or doesn't fit the ring whose log it answers.
    pub(super) fn read(bytes: &[u8], ring: &Ring) -> Option<Self> {
        let comparison: Self = snapshot::read(bytes).ok()?;
        let Self { machine, last_equal, first_different, state, .. } = &comparison;
        let are_ticks_in_order = first_different
            .is_none_or(|first| *last_equal < Some(first) && ring.hash_at(first).is_some());
        let is_state_held = state.as_ref().is_none_or(|&(tick, _)| {
            first_different.is_some_and(|first| first <= tick) && ring.state_at(tick).is_some()
        });
        (machine.check().is_ok() && are_ticks_in_order && is_state_held).then_some(comparison)
    }

    /// The kept and the own snapshot of the state that is compared.
    pub(super) fn states<'a>(&'a self, ring: &'a Ring) -> Option<[&'a [u8]; 2]> {
        let (tick, kept) = self.state.as_ref()?;
        Some([kept, &ring.state_at(*tick)?.bytes])
    }
}
