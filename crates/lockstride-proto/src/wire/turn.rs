//! Turns: what the relay seals and every peer runs.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::blob::BlobInfo;
use super::roster::{Ban, Holder, Removal, Roster, SeatRecord};
use super::transcript::Transcript;
use crate::ids::MemberId;
use crate::keys::{PublicKey, Signature};
use crate::options::{MAX_TICK_RATE, PauseBudget, check_range};
use crate::seat::Seat;
use crate::text::InvalidValue;

/// The speeds that a match can be set to, in percent.
const SPEED_PERCENT: RangeInclusive<u32> = 10..=800;

/// A turn's number is its place in the chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub(crate) ticks: u8,
    /// These take effect before the turn's first tick.
    pub(crate) changes: Vec<Change>,
    /// The commands in the order in which they run: on the first tick, but for [`Change::Offsets`].
    pub(crate) batches: Vec<Batch>,
}

impl Turn {
    pub(crate) fn signature(&self) -> Option<Signature> {
        self.changes.iter().find_map(|change| match change {
            Change::Signed(signature) => Some(*signature),
            _ => None,
        })
    }

    /// Adds its ticks to a transcript that has `done` of them already. `all`: the seats after a match's
    /// first turn, which lists every one.
    pub(crate) fn transcribe(&self, transcript: &mut Transcript, all: Option<&Roster>, done: u8) {
        let (mut rate, mut offsets, mut seats) = (transcript.rate, &[][..], Vec::new());
        for change in &self.changes {
            match change {
                Change::Tempo(tempo) => rate = tempo.rate,
                Change::Offsets(given) => offsets = given,
                Change::Seat(seat, record) => seats.push((*seat, &record.info)),
                _ => {}
            }
        }
        if let Some(roster) = all {
            seats = roster.iter().map(|(seat, record)| (seat, &record.info)).collect();
        }
        for offset in done..self.ticks {
            let batches = offsets.iter().chain(std::iter::repeat(&0)).zip(&self.batches);
            let commands = batches.filter(|(at, _)| **at == offset).flat_map(|(_, batch)| {
                batch.commands.iter().map(|command| (batch.seat, &command[..]))
            });
            let listed = if offset == 0 { &seats[..] } else { &[] };
            transcript.add_tick(rate, listed.iter().copied(), commands);
        }
    }

    /// Each batch, with how many of the turn's ticks come before its own.
    pub(crate) fn into_batches(self) -> impl Iterator<Item = (u8, Batch)> {
        let offsets = self.changes.into_iter().find_map(|change| match change {
            Change::Offsets(offsets) => Some(offsets.into_vec()),
            _ => None,
        });
        offsets.into_iter().flatten().chain(std::iter::repeat(0)).zip(self.batches)
    }
}

/// The order in which so many seats' commands run within a tick of this turn. The first rotates.
pub(crate) fn seats_in_turn(turn: u64, seats: usize) -> impl Iterator<Item = Seat> {
    let count = seats as u64;
    (0..count).map(move |place| Seat::new(((turn + place) % count) as u8))
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Batch {
    pub(crate) seat: Seat,
    /// The sequence number after this batch's last command.
    pub(crate) next_sequence: u64,
    pub(crate) commands: Vec<ByteBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Change {
    /// A relay has rebuilt the match from the turns before `turns_kept`.
    Epoch {
        number: u32,
        turns_kept: u64,
    },
    /// The relay's clock stood still before this turn, so its lateness says nothing of the link.
    Break,
    Tempo(Tempo),
    Seat(Seat, SeatRecord),
    Owner(Seat),
    Removed(MemberId, Removal),
    Banned(Ban),
    PausesUsed(Seat, PauseBudget),
    /// The chain vouches for it from here on, so any one peer can pass it on.
    Anchor(Anchor),
    /// For each batch, how many of the turn's ticks come before its own. Left out if all are 0.
    Offsets(ByteBuf),
    /// From here on the turns are this relay's, or are so by another right.
    Tenure(Tenure),
    /// The signature of the tenure's relay on the ledger before this turn.
    Signed(Signature),
    /// The room has a referee from here on, or that has another process.
    Referee(Holder),
}

/// A place in the match's own history. A later term outranks any number of turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Point {
    pub(crate) term: u32,
    pub(crate) turn: u64,
}

/// Who seals the turns of a match that has a charter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tenure {
    pub(crate) relay: PublicKey,
    /// 0 for a claim that no vote has confirmed.
    pub(crate) term: u32,
    /// Up to where a claim's turns are the match's own.
    pub(crate) from: Point,
}

impl Change {
    /// What a turn has to carry to make the old roster into the new one.
    pub(crate) fn between(old: &Roster, new: &Roster) -> Vec<Self> {
        let mut changes = Vec::new();
        for (seat, record) in new.iter() {
            if old.seats[seat.index()] != *record {
                changes.push(Self::Seat(seat, record.clone()));
            }
            let used = new.pauses_used[seat.index()];
            if old.pauses_used[seat.index()] != used {
                changes.push(Self::PausesUsed(seat, used));
            }
        }
        changes.extend(new.referee.filter(|_| old.referee != new.referee).map(Self::Referee));
        if old.owner != new.owner {
            changes.push(Self::Owner(new.owner));
        }
        for &(member, why) in &new.removed {
            if !old.removed.contains(&(member, why)) {
                changes.push(Self::Removed(member, why));
            }
        }
        let bans = new.bans.iter().filter(|ban| !old.bans.contains(ban));
        changes.extend(bans.copied().map(Self::Banned));
        changes
    }
}

/// How fast a match runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tempo {
    /// Ticks per second of game time.
    pub rate: u32,
    /// Game time per real time as the owner set it, in percent.
    pub speed_percent: u32,
    /// How much of that speed the slowest machine allows, in percent.
    pub throttle_percent: u32,
    /// The match is paused after this turn.
    pub paused_by: Option<Seat>,
}

impl Tempo {
    pub(crate) const MIN_THROTTLE_PERCENT: u32 = 10;

    /// Full speed at this rate.
    pub fn new(rate: u32) -> Self {
        Self { rate, speed_percent: 100, throttle_percent: 100, paused_by: None }
    }

    /// Game time per real time, in parts per million.
    pub fn speed_ppm(&self) -> u32 {
        self.speed_percent * self.throttle_percent * 100
    }

    /// The real time that this many ticks take.
    pub fn duration_of(&self, ticks: u64) -> Duration {
        Duration::from_nanos(self.tick_nanos().saturating_mul(ticks))
    }

    /// How many ticks fit in this real time.
    pub fn ticks_in(&self, time: Duration) -> u64 {
        u64::try_from(time.as_nanos()).unwrap_or(u64::MAX) / self.tick_nanos()
    }

    /// Refuses a speed that a match can't be set to.
    pub fn check_speed(percent: u32) -> Result<(), InvalidValue> {
        check_range("the speed in percent", percent, SPEED_PERCENT)
    }

    fn tick_nanos(&self) -> u64 {
        1_000_000_000_000_000 / (u64::from(self.rate) * u64::from(self.speed_ppm()))
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        check_range("the tick rate", self.rate, 1..=MAX_TICK_RATE)?;
        Self::check_speed(self.speed_percent)?;
        check_range(
            "the throttle in percent",
            self.throttle_percent,
            Self::MIN_THROTTLE_PERCENT..=100,
        )
    }
}

/// A state that two independent peers have computed, and that every peer keeps to go back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Anchor {
    /// The state is the one before this turn.
    pub(crate) turn: u64,
    /// Of the ledger there, followed by the state.
    pub(crate) blob: BlobInfo,
}
