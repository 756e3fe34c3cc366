//! The versions, and the plain types that all parts of the ABI share.

use std::ffi::c_char;

use lockstride::{Audience, Seat, SeatSet, SeatStatus};

use crate::error::{Failure, Fallible};

/// The level of the ABI that this header describes. It rises when something is added. Nothing is
/// ever changed or removed, so a library of this level or a higher one will do.
pub const LS_ABI_VERSION: u32 = 2;

/// 0 for false; anything else is true. The library gives 0 or 1.
pub type LsBool = u32;

/// A seat's number, from 0 to 63, or `LS_NO_SEAT`.
pub type LsSeat = i32;
/// No seat: a spectator, or as an argument whichever seat the function says.
pub const LS_NO_SEAT: LsSeat = -1;

/// A set of seats, in which seat n is bit n.
pub type LsSeats = u64;
/// As the audience of a message: every player and spectator.
pub const LS_EVERYONE: LsSeats = u64::MAX;

/// Who plays a seat: one of `LS_SEAT_*`. It changes on the same tick on every peer.
pub type LsSeatStatus = u32;
/// No peer has played it.
pub const LS_SEAT_OPEN: LsSeatStatus = 0;
/// A peer plays it.
pub const LS_SEAT_PLAYING: LsSeatStatus = 1;
/// Its player has given up, and may still be watching.
pub const LS_SEAT_RESIGNED: LsSeatStatus = 2;
/// Its player has gone for good.
pub const LS_SEAT_LEFT: LsSeatStatus = 3;
/// Its player has been silent too long, or kept diverging. A silent one may come back.
pub const LS_SEAT_DROPPED: LsSeatStatus = 4;
/// The owner has thrown its player out.
pub const LS_SEAT_KICKED: LsSeatStatus = 5;

/// Bytes that the library lends. Whatever gives them says for how long.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsBytes {
    /// The first byte, at any alignment. It may be null if there are none.
    pub data: *const u8,
    /// How many there are.
    pub len: usize,
}

/// The `LS_ABI_VERSION` of the library that is loaded. Refuse one below the header's.
#[unsafe(no_mangle)]
pub extern "C" fn ls_abi_version() -> u32 {
    LS_ABI_VERSION
}

/// The library's release, such as "0.1.0". The text is constant.
#[unsafe(no_mangle)]
pub extern "C" fn ls_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The revision of the engine's own rules and stored layouts. Peers must agree on it.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rules_revision() -> u32 {
    lockstride::RULES_REVISION
}

impl From<&[u8]> for LsBytes {
    fn from(bytes: &[u8]) -> Self {
        if bytes.is_empty() {
            Self::default()
        } else {
            Self { data: bytes.as_ptr(), len: bytes.len() }
        }
    }
}

/// Narrows a number, or says that it is out of range.
pub(crate) fn narrow<T: TryFrom<i128>>(what: &str, value: impl Into<i128>) -> Fallible<T> {
    let value = value.into();
    T::try_from(value).map_err(|_| Failure::argument(format!("{what} can't be {value}")))
}

pub(crate) fn to_seat(number: impl Into<i128>) -> Fallible<Seat> {
    let number = number.into();
    let seat = u8::try_from(number).ok().filter(|&it| it < lockstride::limits::MAX_SEATS);
    seat.map(Seat::new).ok_or_else(|| Failure::argument(format!("no match has a seat {number}")))
}

pub(crate) fn to_optional_seat(seat: LsSeat) -> Fallible<Option<Seat>> {
    (seat != LS_NO_SEAT).then(|| to_seat(seat)).transpose()
}

pub(crate) fn from_seat(seat: impl Into<Option<Seat>>) -> LsSeat {
    seat.into().map_or(LS_NO_SEAT, |seat| seat.number().into())
}

pub(crate) fn from_seats(seats: SeatSet) -> LsSeats {
    seats.iter().fold(0, |bits, seat| bits | 1 << seat.number())
}

pub(crate) fn to_audience(seats: LsSeats) -> Audience {
    let members = (0..64).filter(|number| seats >> number & 1 == 1).map(Seat::new);
    if seats == LS_EVERYONE { Audience::Everyone } else { Audience::Seats(members.collect()) }
}

pub(crate) fn from_audience(audience: Audience) -> LsSeats {
    if let Audience::Seats(seats) = audience { from_seats(seats) } else { LS_EVERYONE }
}

pub(crate) fn from_seat_status(status: SeatStatus) -> LsSeatStatus {
    match status {
        SeatStatus::Playing => LS_SEAT_PLAYING,
        SeatStatus::Resigned => LS_SEAT_RESIGNED,
        SeatStatus::Left => LS_SEAT_LEFT,
        SeatStatus::Dropped => LS_SEAT_DROPPED,
        SeatStatus::Kicked => LS_SEAT_KICKED,
        _ => LS_SEAT_OPEN,
    }
}
