//! The roster: who holds which seat.

use serde::{Deserialize, Serialize};

use crate::ids::MemberId;
use crate::keys::PublicKey;
use crate::options::PauseBudget;
use crate::refusal::Refusal;
use crate::seat::{Seat, SeatInfo, SeatSet, SeatStatus};
use crate::text::{InvalidValue, ensure};

/// How many departed members a roster remembers.
const MAX_REMOVED: usize = 64;
/// And how many banned addresses.
const MAX_BANS: usize = 64;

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
    /// Comes of its token.
    pub(crate) key: PublicKey,
}

/// A seat that has a holder but isn't playing is kept for a peer that is loading or away.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SeatRecord {
    pub(crate) holder: Option<Holder>,
    /// The dropped player from whom the holder has adopted it, and who gets it back on returning.
    pub(crate) lender: Option<Holder>,
    pub(crate) info: SeatInfo,
}

/// The relay's MAC of a banned address, which tells a peer nothing of the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ban(pub(crate) [u8; 8]);

/// Why a member may not come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Removal {
    Left,
    Kicked,
    Diverged,
}

impl Removal {
    pub(crate) fn refusal(self) -> Refusal {
        match self {
            Self::Left => Refusal::Left,
            Self::Kicked => Refusal::Kicked,
            Self::Diverged => Refusal::Diverged,
        }
    }

    pub(crate) fn seat_status(self) -> SeatStatus {
        match self {
            Self::Left => SeatStatus::Left,
            Self::Kicked => SeatStatus::Kicked,
            Self::Diverged => SeatStatus::Dropped,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub(crate) seats: Vec<SeatRecord>,
    pub(crate) owner: Seat,
    pub(crate) removed: Vec<(MemberId, Removal)>,
    pub(crate) bans: Vec<Ban>,
    /// For each seat, what its players have used of the pause budget.
    pub(crate) pauses_used: Vec<PauseBudget>,
    /// Once a room has one it always has, whether or not that is there.
    pub(crate) referee: Option<Holder>,
}

impl Roster {
    pub(crate) fn new(seats: u8) -> Self {
        Self {
            seats: vec![SeatRecord::default(); seats.into()],
            owner: Seat::new(0),
            removed: Vec::new(),
            bans: Vec::new(),
            pauses_used: vec![PauseBudget::default(); seats.into()],
            referee: None,
        }
    }

    pub(crate) fn check(&self, seats: u8) -> Result<(), InvalidValue> {
        let fits = self.seats.len() == usize::from(seats)
            && self.pauses_used.len() == usize::from(seats)
            && self.owner.number() < seats
            && self.removed.len() <= MAX_REMOVED
            && self.bans.len() <= MAX_BANS;
        ensure(fits, || "the roster doesn't fit the room".into())?;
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

    /// The seats that others have adopted from this member.
    pub(crate) fn seats_lent_by(&self, member: MemberId) -> SeatSet {
        self.seats_where(|record| record.lender.is_some_and(|lender| lender.member == member))
    }

    pub(crate) fn is_referee(&self, member: MemberId) -> bool {
        self.referee.is_some_and(|referee| referee.member == member)
    }

    /// Whether the member holds a seat or is the referee, and so can hand the room back.
    pub(crate) fn has_part(&self, member: MemberId) -> bool {
        !self.seats_of(member).is_empty() || self.is_referee(member)
    }

    /// None unless the member holds a seat, has lent one, or is the referee.
    pub(crate) fn key_of(&self, member: MemberId) -> Option<PublicKey> {
        let players = self.seats.iter().flat_map(|record| [record.holder, record.lender]);
        players.chain([self.referee]).flatten().find(|it| it.member == member).map(|it| it.key)
    }

    pub(crate) fn has_lent_seats(&self) -> bool {
        self.seats.iter().any(|record| record.lender.is_some())
    }

    /// Whether one peer has all the players, those who are away included.
    pub(crate) fn has_one_peer(&self) -> bool {
        let mut holders = self.seats.iter().filter_map(|record| record.holder);
        let first = holders.next();
        first.is_some() && holders.all(|it| Some(it) == first) && !self.has_lent_seats()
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

    pub(crate) fn lender(&self, seat: Seat) -> Option<Holder> {
        self.seats.get(seat.index())?.lender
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

    pub(crate) fn note_ban(&mut self, ban: Ban) {
        if self.bans.len() >= MAX_BANS {
            self.bans.remove(0);
        }
        self.bans.push(ban);
    }
}
