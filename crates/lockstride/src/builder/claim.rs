//! A seat that a session asks for.

use lockstride_proto::{Claim, InvalidValue, Seat};
use lockstride_state::Layout;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A seat that a session asks for, with its player's name and settings.
#[derive(Clone, Debug)]
#[must_use]
pub struct SeatClaim<Settings> {
    pub(super) name: String,
    seat: Option<Seat>,
    settings: Settings,
}

impl<Settings: Serialize + Default> SeatClaim<Settings> {
    /// For the lowest free seat, with the default settings.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), seat: None, settings: Settings::default() }
    }

    /// For this seat and no other.
    pub fn at(self, seat: Seat) -> Self {
        Self { seat: Some(seat), ..self }
    }

    /// With these settings.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }
}

impl<Settings: Serialize + DeserializeOwned> SeatClaim<Settings> {
    pub(crate) fn encode(&self) -> Result<Claim, InvalidValue> {
        let settings = Layout::of::<Settings>().to_vec(&self.settings).map_err(|error| {
            InvalidValue::new(format!("can't write the seat's settings: {error}"))
        })?;
        let claim = Claim { seat: self.seat, name: self.name.clone(), settings };
        claim.check().map(|()| claim)
    }
}
