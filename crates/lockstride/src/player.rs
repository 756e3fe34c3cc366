//! A seat as the rules see it.

use lockstride_proto::{Seat, SeatInfo, SeatStatus};

/// A seat as the rules see it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player<Settings> {
    /// Which seat.
    pub seat: Seat,
    /// Who plays it.
    pub status: SeatStatus,
    /// Its player's name. It holds no control characters.
    pub name: String,
    /// Who its player is, by the ticket that the relay has checked; none on a relay without tickets.
    pub identity: Option<String>,
    /// What its player chose.
    pub settings: Settings,
}

impl<Settings> Player<Settings> {
    pub(crate) fn of(seat: Seat, info: &SeatInfo, read: fn(&[u8]) -> Settings) -> Self {
        Self {
            seat,
            status: info.status,
            name: info.name.clone(),
            identity: info.identity.clone(),
            settings: read(&info.settings),
        }
    }
}
