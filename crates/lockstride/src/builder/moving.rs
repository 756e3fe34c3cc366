//! How a match outlives its host or its relay, and how a host is reached.

use lockstride_proto::Migration;

use super::SessionBuilder;
use crate::{Game, IntoRoute};

/// Outliving a host or a relay. A hosted match on the network needs none of these to move to a guest
/// when its host goes.
impl<G: Game> SessionBuilder<G> {
    /// Whether this machine takes part in host migration; it does by default.
    ///
    /// Without it, a guest listens on no port, gives its address to nobody and is never the successor,
    /// though it follows one. A host names no successors, so its match ends when it leaves.
    pub fn host_migration(mut self, takes_part: bool) -> Self {
        self.plan.has_migration = takes_part;
        self
    }

    /// Host migration on a game's own network, for [`host_on`](Self::host_on) and a
    /// [`Route`](crate::Route). Every session of the match needs it to follow a successor.
    pub fn migration(mut self, migration: impl Migration + 'static) -> Self {
        self.plan.set_migration(Some(Box::new(migration)));
        self
    }

    /// Adds a relay to go on with if the match's own is out of reach, gone for good or draining. Give
    /// all players the same ones in the same order, up to 8. A room in its URL is ignored.
    pub fn fallback(mut self, relay: impl IntoRoute) -> Self {
        self.plan.add_fallback(relay.into_route());
        self
    }

    /// Whether a host asks its router for a port, so that guests on the internet reach it; not by default.
    /// A guest does the same to be a successor, if its host is on the internet.
    ///
    /// [`Session::reach`](crate::Session::reach) tells what comes of it, and the
    /// [invite](crate::Session::invite) gains the address.
    #[cfg(feature = "net")]
    pub fn map_port(mut self, asks: bool) -> Self {
        self.plan.maps_port = asks;
        self
    }
}
