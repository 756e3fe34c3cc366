//! What host migration needs of a network: a way to each successor, and a relay of one's own.

use lockstride_proto::{Migration, RelayLimits, RelaySecret, SeatToken, Transport};
use lockstride_replay::HostRecord;

use crate::host::{Host, ListenerHost};

/// A network on which players reach each other.
pub trait Mesh: Send {
    /// A transport to another player's relay; none if the address is not one to go to.
    fn transport(&mut self, address: &str) -> Option<Box<dyn Transport>>;

    /// Starts a relay for this token's match alone, as an earlier process did if that can be.
    fn stand_by(&mut self, token: SeatToken, earlier: Option<&HostRecord>)
    -> Option<Box<dyn Host>>;

    /// Where the others reach this machine, if its relay doesn't know.
    fn address(&mut self) -> Option<String> {
        None
    }
}

/// A game's own network.
pub struct ListenerMesh {
    /// The game's part.
    pub migration: Box<dyn Migration>,
    /// These three are for its relay; without the random bytes, it has none.
    pub secret: Option<RelaySecret>,
    #[allow(missing_docs, reason = "see above")]
    pub entropy: Option<[u8; 32]>,
    #[allow(missing_docs, reason = "see above")]
    pub limits: RelayLimits,
}

impl Mesh for ListenerMesh {
    fn transport(&mut self, address: &str) -> Option<Box<dyn Transport>> {
        self.migration.transport(address)
    }

    fn stand_by(
        &mut self,
        token: SeatToken,
        earlier: Option<&HostRecord>,
    ) -> Option<Box<dyn Host>> {
        let secret = match earlier {
            Some(&HostRecord::Listener(secret)) => RelaySecret::from_bytes(secret),
            _ => self.secret.clone()?,
        };
        let (entropy, limits) = (self.entropy?, self.limits.clone());
        Some(Box::new(ListenerHost::new(
            secret,
            entropy,
            limits,
            Some(token),
            self.migration.listen()?,
        )))
    }

    fn address(&mut self) -> Option<String> {
        self.migration.address()
    }
}
