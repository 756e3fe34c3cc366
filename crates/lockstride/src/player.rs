//! A seat as the rules see it.

use lockstride_proto::{Seat, SeatInfo, SeatStatus};
use lockstride_state::snapshot;
use serde::de::DeserializeOwned;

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
    /// What its player chose.
    pub settings: Settings,
}

impl<Settings: DeserializeOwned + Default> Player<Settings> {
    pub(crate) fn of(seat: Seat, info: &SeatInfo) -> Self {
        Self {
            seat,
            status: info.status,
            name: info.name.clone(),
            settings: read_settings(&info.settings),
        }
    }
}

pub(crate) fn read_settings<Settings: DeserializeOwned + Default>(bytes: &[u8]) -> Settings {
    snapshot::read(bytes).unwrap_or_default()
}
