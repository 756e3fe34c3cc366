//! A player's place on the network.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use iroh::RelayMap;
use iroh::endpoint::Builder;
use lockstride::net::{Listener, Migration, Transport};

use crate::driver::Driver;
use crate::listener::Door;
use crate::{Invite, IrohListener, IrohTransport};

/// How long an invite is held back for want of a relay, which may be down.
const RELAY_PATIENCE: Duration = Duration::from_secs(5);

/// A player's place on the network: a new key, its sockets, and a thread. It is also the
/// [`Migration`] of a session that uses it.
///
/// Its clones, listeners and transports share it. No method blocks, but dropping the last of them
/// waits up to 0.7 s for the last stream messages to arrive.
#[derive(Clone, Debug)]
pub struct Node {
    driver: Arc<Driver>,
    door: Arc<Door>,
    relays: RelayMap,
    started: Instant,
}

impl Node {
    pub(crate) fn start(builder: Builder, relays: RelayMap) -> io::Result<Self> {
        let door = Arc::new(Door::new());
        let answering = door.clone();
        let driver =
            Driver::start(builder, move |incoming, tasks| answering.answer(incoming, tasks))?;
        Ok(Self { driver: Arc::new(driver), door, relays, started: Instant::now() })
    }

    /// What leads others here. It is none until the node has found its relay, or has tried for 5
    /// seconds. It changes with the network, but an older one works while its relay is the same.
    pub fn invite(&self) -> Option<Invite> {
        let invite = Invite::of(&self.driver.endpoint.addr())?;
        let awaits_relay = invite.relay().is_none() && !self.relays.is_empty();
        if awaits_relay && self.started.elapsed() < RELAY_PATIENCE { None } else { Some(invite) }
    }

    /// Lets guests in, for a session's `host_on`. New guests go to the latest listener, and are
    /// refused once it is dropped.
    pub fn listener(&self) -> IrohListener {
        self.door.open(self.driver.clone())
    }

    /// A transport to another node. The invite's relay is used only if it is one of this node's.
    pub fn transport(&self, invite: &Invite) -> IrohTransport {
        IrohTransport::new(self.driver.clone(), invite.target(&self.relays))
    }
}

impl Migration for Node {
    fn address(&mut self) -> Option<String> {
        self.invite().map(|invite| invite.to_string())
    }

    fn listen(&mut self) -> Option<Box<dyn Listener>> {
        Some(Box::new(self.listener()))
    }

    fn transport(&mut self, address: &str) -> Option<Box<dyn Transport>> {
        Some(Box::new(Self::transport(self, &address.parse().ok()?)))
    }
}
