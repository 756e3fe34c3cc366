//! How a session reaches its relay, and a relay inside a game's own process.

use std::collections::VecDeque;
use std::time::Duration;

use lockstride_proto::{
    Address, Channel, ConnectionId, Listener, ListenerEvent, PublicKey, Reach, Relay, RelayLimits,
    RelaySecret, SeatToken, Transport, TransportError, TransportEvent, Violation,
};

use lockstride_replay::HostRecord;

/// How a session reaches a relay.
pub enum Carrier {
    /// The relay is elsewhere.
    Remote(Box<dyn Transport>),
    /// The relay is in this process.
    Hosted(Box<dyn Host>),
}

impl Carrier {
    pub(crate) fn transport(&mut self) -> &mut dyn Transport {
        match self {
            Self::Remote(transport) => transport.as_mut(),
            Self::Hosted(host) => host.as_mut(),
        }
    }
}

/// A relay in this process, which is also its own peer's transport to it.
pub trait Host: Transport {
    /// Lets it work, unless it has a thread of its own.
    fn serve(&mut self, _now: Duration) {}

    /// Its public key.
    fn key(&self) -> PublicKey;

    /// What it signs with.
    fn secret(&self) -> &RelaySecret;

    /// What it takes to start it again.
    fn record(&self) -> HostRecord;

    /// Its URL as it stands now, if it is on the network.
    fn address(&self) -> Option<String> {
        None
    }

    /// Who can reach it there.
    fn reach(&self) -> Option<Reach> {
        None
    }

    /// Hands the match on, or tells the guests that it is going for good.
    fn quit(&mut self, now: Duration);

    /// Checks the relay's invariants, unless it has a thread of its own.
    fn check_invariants(&mut self) -> Result<(), Violation> {
        Ok(())
    }
}

/// A relay on a game's own [`Listener`]. It needs no thread: it works in the session's frames.
pub struct ListenerHost {
    relay: Relay,
    secret: RelaySecret,
    ends: Ends,
}

/// The guests' connections, and the host's own beside them.
struct Ends {
    guests: Box<dyn Listener>,
    to_relay: VecDeque<ListenerEvent>,
    to_peer: VecDeque<TransportEvent>,
    is_connected: bool,
}

/// No listener counts this far.
const OWN_CONNECTION: ConnectionId = ConnectionId(u64::MAX);

impl ListenerHost {
    /// Serves the listener's guests and the host's own peer, in the token's room if there is one.
    pub fn new(
        secret: RelaySecret,
        entropy: [u8; 32],
        limits: RelayLimits,
        token: Option<SeatToken>,
        guests: Box<dyn Listener>,
    ) -> Self {
        let relay = Relay::new(secret.clone(), entropy, limits).into_host(token);
        let ends = Ends {
            guests,
            to_relay: VecDeque::new(),
            to_peer: VecDeque::new(),
            is_connected: false,
        };
        Self { relay, secret, ends }
    }
}

impl Host for ListenerHost {
    fn key(&self) -> PublicKey {
        self.relay.key()
    }

    fn secret(&self) -> &RelaySecret {
        &self.secret
    }

    fn record(&self) -> HostRecord {
        HostRecord::Listener(self.secret.to_bytes())
    }

    fn serve(&mut self, now: Duration) {
        self.relay.serve(now, &mut self.ends);
    }

    fn quit(&mut self, now: Duration) {
        self.relay.quit(now);
        self.serve(now);
    }

    fn check_invariants(&mut self) -> Result<(), Violation> {
        self.relay.check_invariants()
    }
}

#[doc(hidden)]
impl Transport for ListenerHost {
    fn connect(&mut self) {
        self.close();
        self.ends.is_connected = true;
        self.ends.to_relay.push_back(ListenerEvent::Connected(OWN_CONNECTION, Address::OWN));
        self.ends.to_peer = [TransportEvent::Connected].into();
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        if self.ends.is_connected {
            self.ends.to_relay.push_back(ListenerEvent::Message(
                OWN_CONNECTION,
                channel,
                message.to_vec(),
            ));
        }
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        self.ends.to_peer.pop_front()
    }

    fn close(&mut self) {
        if std::mem::take(&mut self.ends.is_connected) {
            self.ends.to_relay.push_back(ListenerEvent::Closed(OWN_CONNECTION));
        }
        self.ends.to_peer.clear();
    }
}

impl Listener for Ends {
    fn poll(&mut self) -> Option<ListenerEvent> {
        self.to_relay.pop_front().or_else(|| self.guests.poll())
    }

    fn send(&mut self, to: ConnectionId, channel: Channel, message: &[u8]) {
        if to != OWN_CONNECTION {
            self.guests.send(to, channel, message);
        } else if self.is_connected {
            self.to_peer.push_back(TransportEvent::Message(channel, message.to_vec()));
        }
    }

    fn close(&mut self, connection: ConnectionId) {
        if connection != OWN_CONNECTION {
            self.guests.close(connection);
        } else if std::mem::take(&mut self.is_connected) {
            self.to_peer
                .push_back(TransportEvent::Closed(TransportError::new("the relay has closed it")));
        }
    }
}
