//! Seats: the players' places in a match.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::{InvalidValue, check_identity, check_player};

/// The most seats that a match can have.
pub const MAX_SEATS: u8 = 64;

/// One player's place in a match, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Seat(u8);

impl Seat {
    /// The seat with this number.
    pub const fn new(number: u8) -> Self {
        Self(number)
    }

    /// Its number.
    pub const fn number(self) -> u8 {
        self.0
    }

    /// Its number, for indexing.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seat {}", self.0)
    }
}

/// A set of seats.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SeatSet(u64);

impl SeatSet {
    /// No seat.
    pub const EMPTY: Self = Self(0);

    /// Adds a seat. One that no match can have is ignored.
    pub fn insert(&mut self, seat: Seat) {
        self.0 |= Self::bit(seat);
    }

    /// Takes a seat out.
    pub fn remove(&mut self, seat: Seat) {
        self.0 &= !Self::bit(seat);
    }

    /// Whether the seat is in the set.
    pub fn contains(self, seat: Seat) -> bool {
        self.0 & Self::bit(seat) != 0
    }

    /// Whether the two sets share a seat.
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// How many seats are in the set.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there is no seat in the set.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The seats, lowest first.
    pub fn iter(self) -> impl Iterator<Item = Seat> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| Seat(rest.trailing_zeros() as u8));
            rest &= rest.wrapping_sub(1);
            lowest
        })
    }

    /// The lowest seat.
    pub fn first(self) -> Option<Seat> {
        self.iter().next()
    }

    fn bit(seat: Seat) -> u64 {
        1u64.checked_shl(seat.0.into()).unwrap_or(0)
    }
}

impl FromIterator<Seat> for SeatSet {
    fn from_iter<I: IntoIterator<Item = Seat>>(seats: I) -> Self {
        Self(seats.into_iter().fold(0, |bits, seat| bits | Self::bit(seat)))
    }
}

impl Extend<Seat> for SeatSet {
    fn extend<I: IntoIterator<Item = Seat>>(&mut self, seats: I) {
        seats.into_iter().for_each(|seat| self.insert(seat));
    }
}

/// As in "no seat", "seat 1" and "seats 0, 2".
impl fmt::Display for SeatSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<_> = self.iter().map(|seat| seat.0.to_string()).collect();
        match numbers.len() {
            0 => f.write_str("no seat"),
            1 => write!(f, "seat {}", numbers[0]),
            _ => write!(f, "seats {}", numbers.join(", ")),
        }
    }
}

impl fmt::Debug for SeatSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(Seat::number)).finish()
    }
}

/// Who, if anyone, plays a seat. It changes on the same tick on every peer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SeatStatus {
    /// No peer has played it.
    #[default]
    Open,
    /// A peer plays it.
    Playing,
    /// Its player has given up, and may still be watching.
    Resigned,
    /// Its player has gone for good.
    Left,
    /// Its player has been silent too long, or kept diverging. A silent one may come back.
    Dropped,
    /// The owner has thrown its player out.
    Kicked,
}

impl fmt::Display for SeatStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Open => "open",
            Self::Playing => "playing",
            Self::Resigned => "resigned",
            Self::Left => "left",
            Self::Dropped => "dropped",
            Self::Kicked => "kicked",
        })
    }
}

/// What everyone knows of a seat.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatInfo {
    /// Who plays it.
    pub status: SeatStatus,
    /// Its player's name.
    pub name: String,
    /// The game's settings for it; empty for the game's default.
    #[serde(with = "serde_bytes")]
    pub settings: Vec<u8>,
    /// Who its player is, if a ticket has said so.
    pub identity: Option<String>,
}

impl SeatInfo {
    /// Refuses a name or settings that the protocol can't carry.
    pub fn check(&self) -> Result<(), InvalidValue> {
        self.identity.as_deref().map_or(Ok(()), check_identity)?;
        check_player(&self.name, &self.settings)
    }
}
