//! The transcript: a hash of all that a match's rules are given, tick by tick. Every ledger has it,
//! and it can be computed again from a replay. `docs/file-format.md` specifies it, so it never changes.

use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use super::blob::BlobInfo;
use super::codec::encode;
use crate::options::Identity;
use crate::seat::{Seat, SeatInfo};

/// The hash of a match's terms and of its inputs so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transcript {
    /// The number of the next tick.
    pub tick: u64,
    /// That of the last tick. The hash covers it once another follows.
    pub rate: u32,
    /// The hash.
    pub digest: [u8; 32],
}

/// What a transcript begins with.
pub struct Terms<'a> {
    /// The game. Its layout doesn't count.
    pub identity: &'a Identity,
    /// The setup, with the state of a save that the match resumes.
    pub setup: BlobInfo,
    /// The room's own rate.
    pub tick_rate: u32,
    /// How often the state is hashed.
    pub snapshot_interval: u32,
    /// The first tick's number.
    pub tick: u64,
    /// The seed, the first tick rate and the seats; none for a save, which has its own.
    pub start: Option<(u64, u32, Vec<&'a SeatInfo>)>,
}

impl Transcript {
    /// Before the first tick.
    pub fn new(terms: Terms<'_>) -> Self {
        let Terms { identity, setup, tick_rate, snapshot_interval, tick, start } = terms;
        let game = (&identity.game, identity.version, identity.rules_revision);
        let start = start.map(|(seed, rate, seats)| {
            (seed, rate, seats.into_iter().map(stored).collect::<Vec<_>>())
        });
        let bytes = encode(&(game, setup.digest, tick_rate, snapshot_interval, tick, start));
        Self { tick, rate: tick_rate, digest: blake3::derive_key("lockstride transcript", &bytes) }
    }

    /// Adds the next tick: its rate, the seats that it lists, and its commands in their order.
    pub fn add_tick<'a>(
        &mut self,
        rate: u32,
        seats: impl IntoIterator<Item = (Seat, &'a SeatInfo)>,
        commands: impl IntoIterator<Item = (Seat, &'a [u8])>,
    ) {
        let seats: Vec<_> = seats.into_iter().map(|(seat, info)| (seat, stored(info))).collect();
        let commands: Vec<_> = commands.into_iter().map(|it| (it.0, Bytes::new(it.1))).collect();
        self.digest = blake3::keyed_hash(&self.digest, &encode(&(rate, seats, commands))).into();
        self.tick += 1;
        self.rate = rate;
    }
}

/// A seat as a file has it, whatever the wire comes to add.
fn stored(info: &SeatInfo) -> impl Serialize {
    (info.status, &info.name, Bytes::new(&info.settings), &info.identity)
}
