//! What a relay tells anyone who asks of the rooms that their makers have listed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::text::{InvalidValue, MAX_NAME_BYTES, check_text, ensure};

/// The most rooms on one page of a relay's list.
pub(crate) const MAX_PAGE_ROOMS: usize = 32;
/// The most properties of a listed room.
pub const MAX_PROPERTIES: usize = 8;
/// The longest key or value of a property.
pub const MAX_PROPERTY_BYTES: usize = 64;

/// A game's own words for a room, such as its map and its mode.
pub type Properties = BTreeMap<String, String>;

/// A listed room that has a free seat. None of its texts holds a control character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListedRoom {
    /// Its name on the relay.
    pub name: String,
    /// What its maker says of it.
    pub properties: Properties,
    /// How many seats it has.
    pub seats: u8,
    /// How many of them are taken.
    pub players: u8,
    /// Whether it takes a password to enter.
    pub has_password: bool,
    /// Whether its match runs, and takes late players.
    pub has_started: bool,
}

/// Some of a relay's listed rooms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RoomPage {
    /// Up to 32, in the order of their names.
    pub rooms: Vec<ListedRoom>,
    /// Whether another page follows.
    pub has_more: bool,
}

impl RoomPage {
    /// Refuses one that no relay gives for the names after this one.
    pub(crate) fn check(&self, after: Option<&str>) -> Result<(), InvalidValue> {
        let count = self.rooms.len();
        let names = after.into_iter().chain(self.rooms.iter().map(|room| room.name.as_str()));
        let is_sound = count <= MAX_PAGE_ROOMS
            && (count == MAX_PAGE_ROOMS || !self.has_more)
            && names.is_sorted_by(|earlier, later| earlier < later)
            && self.rooms.iter().all(|room| room.players < room.seats);
        ensure(is_sound, || "a malformed list of rooms".into())?;
        self.rooms.iter().try_for_each(|room| {
            check_text("a room's name", &room.name, MAX_NAME_BYTES)?;
            check_properties(&room.properties)
        })
    }
}

pub(crate) fn check_properties(properties: &Properties) -> Result<(), InvalidValue> {
    ensure(properties.len() <= MAX_PROPERTIES, || {
        format!("a room has {} properties, and the limit is {MAX_PROPERTIES}", properties.len())
    })?;
    properties.iter().try_for_each(|(key, value)| {
        check_text("a property's key", key, MAX_PROPERTY_BYTES)?;
        check_text(&format!("the property {key:?}"), value, MAX_PROPERTY_BYTES)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(names: impl IntoIterator<Item = impl ToString>, has_more: bool) -> RoomPage {
        let room = |name: String| ListedRoom {
            name,
            properties: Properties::new(),
            seats: 2,
            players: 1,
            has_password: false,
            has_started: false,
        };
        RoomPage { rooms: names.into_iter().map(|it| room(it.to_string())).collect(), has_more }
    }

    #[test]
    fn a_page_that_could_steer_a_terminal_or_lead_in_a_circle_is_refused() {
        assert_eq!(page(10..42, true).check(Some("0")), Ok(()));
        assert!(page(10..42, true).check(Some("10")).is_err());
        assert!(page(10..43, false).check(None).is_err());
        assert!(page(0..0, true).check(None).is_err());
        assert!(page(["b", "a"], false).check(None).is_err());
        assert!(page(["\u{1b}[2J"], false).check(None).is_err());
    }
}
