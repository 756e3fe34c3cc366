//! The roster: who holds which seat.

use serde::{Deserialize, Serialize};

use crate::ids::MemberId;
use crate::refusal::Refusal;
use crate::seat::{Seat, SeatInfo, SeatSet, SeatStatus};
use crate::text::{InvalidValue, ensure};

/// How many departed members a roster remembers.
const MAX_REMOVED: usize = 64;

/// One process's time as a member. Each numbers its commands from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Incarnation {
    /// A process that comes back after a later one took over is refused.
    pub(crate) generation: u32,
    /// Tells processes apart that got one generation from different epochs.
    pub(crate) nonce: [u8; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Holder {
    pub(crate) member: MemberId,
    pub(crate) incarnation: Incarnation,
}

/// A seat that has a holder but isn't playing is kept for a peer that is loading or away.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SeatRecord {
    pub(crate) holder: Option<Holder>,
    pub(crate) info: SeatInfo,
}

/// Why a member may not come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Removal {
    Left,
    Kicked,
    Replaced,
    Diverged,
}

impl Removal {
    pub(crate) fn refusal(self) -> Refusal {
        match self {
            Self::Left => Refusal::Left,
            Self::Kicked => Refusal::Kicked,
            Self::Replaced => Refusal::Replaced,
            Self::Diverged => Refusal::Diverged,
        }
    }

    pub(crate) fn seat_status(self) -> SeatStatus {
        match self {
            Self::Left => SeatStatus::Left,
            Self::Kicked => SeatStatus::Kicked,
            Self::Replaced | Self::Diverged => SeatStatus::Dropped,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub(crate) seats: Vec<SeatRecord>,
    pub(crate) owner: Seat,
    pub(crate) removed: Vec<(MemberId, Removal)>,
}

impl Roster {
    pub(crate) fn new(seats: u8) -> Self {
        let seats = vec![SeatRecord::default(); seats.into()];
        Self { seats, owner: Seat::new(0), removed: Vec::new() }
    }

    pub(crate) fn check(&self, seats: u8) -> Result<(), InvalidValue> {
        let fits = self.seats.len() == usize::from(seats) && self.owner.number() < seats;
        ensure(fits && self.removed.len() <= MAX_REMOVED, || {
            "the roster doesn't fit the room".into()
        })?;
        self.seats.iter().try_for_each(|record| record.info.check())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Seat, &SeatRecord)> {
        (0..=u8::MAX).map(Seat::new).zip(&self.seats)
    }

    pub(crate) fn seats_where(&self, test: impl Fn(&SeatRecord) -> bool) -> SeatSet {
        self.iter().filter(|(_, record)| test(record)).map(|(seat, _)| seat).collect()
    }

    pub(crate) fn seats_of(&self, member: MemberId) -> SeatSet {
        self.seats_where(|record| record.holder.is_some_and(|holder| holder.member == member))
    }

    pub(crate) fn taken_seats(&self) -> SeatSet {
        self.seats_where(|record| record.holder.is_some())
    }

    pub(crate) fn seats_with(&self, status: SeatStatus) -> SeatSet {
        self.seats_where(|record| record.info.status == status)
    }

    pub(crate) fn holder(&self, seat: Seat) -> Option<Holder> {
        self.seats.get(seat.index())?.holder
    }

    /// The seat must be one of the room's.
    pub(crate) fn status(&self, seat: Seat) -> SeatStatus {
        self.seats[seat.index()].info.status
    }

    pub(crate) fn removal_of(&self, member: MemberId) -> Option<Removal> {
        self.removed.iter().find(|(removed, _)| *removed == member).map(|&(_, why)| why)
    }

    pub(crate) fn note_removal(&mut self, member: MemberId, why: Removal) {
        if self.removed.len() >= MAX_REMOVED {
            self.removed.remove(0);
        }
        self.removed.push((member, why));
    }
}
