//! Listing a room, and finding one that others have listed.

use lockstride_proto::{Intent, PageRequest};
use lockstride_session::{Origin, SessionError};

use super::plan::Opened;
use super::{Plan, SessionBuilder};
use crate::matchmaking::RoomList;
use crate::{Game, IntoRoute, Route, Session};

/// Finding a match on a relay. See also [`matchmaking`](crate::matchmaking).
impl<G: Game> SessionBuilder<G> {
    /// Whether anyone who asks the relay learns of the room while it has a free seat; not by default. A
    /// relay that requires tickets lists no room.
    pub fn listed(mut self, is_listed: bool) -> Self {
        self.plan.is_listed = is_listed;
        self
    }

    /// Adds one of the game's own words for a listed room, such as its map: up to 8, with up to 64 bytes
    /// of key and of value. A search finds the rooms that have all of its own.
    pub fn property(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.plan.properties.insert(key.into(), value.into());
        self
    }

    /// Starts to fetch a relay's listed rooms of this version of the game, which have a free seat and
    /// this builder's [properties](Self::property).
    pub fn list_rooms(&self, relay: impl IntoRoute) -> Result<RoomList, SessionError> {
        self.plan.list_rooms(relay.into_route()?)
    }

    /// Takes a seat in the fullest listed room that fits, or makes a listed room from this setup. A room
    /// in the relay's URL is ignored.
    ///
    /// A room fits if it has this builder's [properties](Self::property), the same match's options and no
    /// password. Its setup is its maker's, so put what has to agree in a property.
    pub fn quick_match(
        self,
        relay: impl IntoRoute,
        setup: G::Setup,
    ) -> Result<Session<G>, SessionError> {
        let origin = Self::origin(&setup)?;
        self.open(|plan| plan.quick_match(relay.into_route()?, &origin))
    }
}

impl Plan {
    /// As [`SessionBuilder::list_rooms`].
    pub fn list_rooms(&self, relay: Route) -> Result<RoomList, SessionError> {
        let request = PageRequest::new(self.local.identity.clone(), self.properties.clone())?;
        Ok(RoomList::new(relay, request))
    }

    /// As [`SessionBuilder::quick_match`].
    pub fn quick_match(mut self, relay: Route, origin: &Origin) -> Opened {
        self.is_listed = true;
        self.create(Route { room: String::new(), ..relay }, Intent::QuickMatch, origin)
    }
}
