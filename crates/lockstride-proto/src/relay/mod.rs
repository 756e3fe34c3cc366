//! The relay: orders commands into turns for any number of rooms, and never simulates.
//!
//! Each part owns its data, and uses only those below it:
//!
//! | part | owns |
//! | --- | --- |
//! | `shards` | a connection's first messages, and which of a relay's shards they lead to |
//! | `rooms`, `names`, `connections` | which rooms there are, and where each name and each connection leads |
//! | `matching` | which listed rooms a search or a quick match finds |
//! | `rebuild`, with `testimony` and `lineages` | a room that its peers are handing back |
//! | `room`, `controls` | one room's lobby and match, and where each message goes |
//! | `transfers` | setups, states and comparisons on their way from peer to peer |
//! | `play`, with `presence`, `pauses`, `feeding` and `status` | the running match |
//! | `steward` | the right to carry the match, and who carries it next |
//! | `notary` | the signed result |
//! | `trust`, with `vote` and `rulings` | whose state is right |
//! | `sealer`, with `queues`, `governor`, `signing` and `window` | the ledger and the turns |
//! | `seating` | the roster and the members |
//! | `policy` | who may vote, donate, own, pause or be waited for |
//! | `guest` with `admission`, `member`, `backing`, `line` | one peer's states, and its connection |
//! | `context`, with `gate`, `secret`, `shared` and `metrics` | what all rooms share |

mod admission;
mod backing;
mod connections;
mod context;
mod controls;
mod feeding;
mod gate;
mod governor;
mod guest;
mod line;
mod lineages;
mod matching;
mod member;
mod metrics;
mod names;
mod notary;
mod pauses;
mod play;
mod policy;
mod presence;
mod queues;
mod rebuild;
mod room;
mod rooms;
mod rulings;
mod sealer;
mod seating;
mod secret;
mod shards;
mod shared;
mod signing;
mod status;
mod steward;
mod testimony;
mod transfers;
mod trust;
mod vote;
mod window;

use std::sync::Arc;
use std::time::Duration;

use crate::invariant::Violation;
use crate::keys::PublicKey;
use crate::limits::RelayLimits;
use crate::refusal::Refusal;
use crate::ticket::TicketReader;
use crate::token::SeatToken;
use crate::transport::{Channel, ConnectionId, Listener, ListenerEvent};
use connections::Connections;
use context::{Context, Duty};
pub use context::{RelayLog, RelayOutput};
pub use metrics::{LatenessHistogram, RelayMetrics};
use rooms::{Closing, Rooms};
pub use secret::RelaySecret;

const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
/// A host's frame ends even if its guests send faster than it reads.
const EVENTS_PER_SERVE: usize = 16 * 1024;

/// A relay without I/O. Give it what its connections report and the time, then call
/// [`Relay::advance`], and carry out its outputs.
pub struct Relay {
    context: Context,
    connections: Connections,
    rooms: Rooms,
    /// When to look for idle connections.
    sweep_at: Duration,
}

impl Relay {
    /// `secret` stands behind turns and seat tokens, and must be the same after a restart.
    /// `entropy` must be random and new each time.
    pub fn new(secret: RelaySecret, entropy: [u8; 32], limits: RelayLimits) -> Self {
        Self {
            context: Context::new(secret, entropy, limits),
            connections: Connections::default(),
            rooms: Rooms::default(),
            sweep_at: Duration::ZERO,
        }
    }

    /// Makes it the relay in a player's game. It then serves that player's room alone, which is the
    /// token's if there is one, and looks for successors among the guests.
    pub fn into_host(mut self, token: Option<SeatToken>) -> Self {
        self.context.duty = Duty::Hosting(token.map(|token| token.room.family()));
        self
    }

    /// Admits only the holders of tickets that `reader` accepts.
    pub fn require_tickets(&mut self, reader: Arc<dyn TicketReader>) {
        self.context.tickets = Some(reader);
    }

    /// What its signatures are checked with.
    pub fn key(&self) -> PublicKey {
        self.context.signer.key()
    }

    /// Takes in what a connection reports.
    pub fn handle(&mut self, now: Duration, event: ListenerEvent) {
        self.context.set_time(now);
        match event {
            ListenerEvent::Connected(id, address) => {
                self.forget(id);
                if let Err(refusal) = self.connections.add(&mut self.context, id, address) {
                    self.context.refuse(id, refusal);
                }
            }
            ListenerEvent::Message(id, Channel::Stream, message) if self.is_in_no_room(id) => {
                Self::greet_among(&mut [self], 0, now, id, &message);
            }
            ListenerEvent::Message(id, channel, message) => {
                if let Err(refusal) = self.receive(id, channel, &message) {
                    self.context.refuse(id, refusal);
                }
            }
            ListenerEvent::Closed(id) => self.forget(id),
        }
        self.forget_closed();
    }

    /// Says of a new connection that it carries no larger datagram than this.
    pub fn limit_datagrams(&mut self, connection: ConnectionId, bytes: usize) {
        if let Some(connection) = self.connections.get_mut(connection) {
            connection.datagram_bytes = u32::try_from(bytes).unwrap_or(u32::MAX);
        }
    }

    /// Does all that is due: seals turns, sends, and ends what has timed out.
    pub fn advance(&mut self, now: Duration) {
        self.context.set_time(now);
        let now = self.context.now;
        if now >= self.sweep_at {
            self.sweep_at = now + SWEEP_INTERVAL;
            self.context.gate.lock().sweep(now);
            self.rooms.close_displaced(&mut self.context);
            self.connections.close_idle(&mut self.context);
            self.forget_closed();
        }
        while self.rooms.advance_one(&mut self.context, &mut self.connections) {
            self.forget_closed();
        }
    }

    /// When [`Relay::advance`] next has something to do.
    pub fn next_wake(&self) -> Option<Duration> {
        let sweep = (self.connections.count() > 0).then_some(self.sweep_at);
        [self.rooms.next_wake(), sweep].into_iter().flatten().min()
    }

    /// Takes the next thing to do.
    pub fn poll_output(&mut self) -> Option<RelayOutput> {
        self.context.outputs.pop_front()
    }

    /// Does all of the above over a listener. The log is dropped.
    pub fn serve(&mut self, now: Duration, listener: &mut dyn Listener) {
        for event in std::iter::from_fn(|| listener.poll()).take(EVENTS_PER_SERVE) {
            self.handle(now, event);
        }
        self.advance(now);
        while let Some(output) = self.poll_output() {
            match output {
                RelayOutput::Send { to, channel, message } => listener.send(to, channel, &message),
                RelayOutput::Close(connection) => listener.close(connection),
                RelayOutput::Log(_) => {}
            }
        }
    }

    /// Refuses new rooms and closes the lobbies, but lets the matches end, or move to a fallback.
    pub fn drain(&mut self, now: Duration) {
        self.context.is_draining = true;
        self.shut_down(now, Closing::Lobbies);
    }

    /// Hands each match on that can move, and tells all other peers that their host has quit for good.
    pub fn quit(&mut self, now: Duration) {
        self.shut_down(now, Closing::Everything);
    }

    /// Counts what the relay holds and has done.
    pub fn metrics(&self) -> RelayMetrics {
        RelayMetrics {
            rooms: self.rooms.count() as u64,
            matches: self.rooms.count_matches() as u64,
            connections: self.connections.count() as u64,
            ..self.context.metrics.clone()
        }
    }

    /// Checks all that must hold between any two calls. For tests, after every step.
    pub fn check_invariants(&mut self) -> Result<(), Violation> {
        self.rooms.check_invariants(&self.context, &self.connections)
    }

    fn receive(
        &mut self,
        id: ConnectionId,
        channel: Channel,
        message: &[u8],
    ) -> Result<(), Refusal> {
        let Some(connection) = self.connections.get_mut(id) else { return Ok(()) };
        self.context.metrics.bytes_received += message.len() as u64;
        connection.hear(self.context.now, message)?;
        match connection.room {
            Some(room) => self.rooms.receive(&mut self.context, room, id, channel, message),
            None => Ok(()),
        }
    }

    fn shut_down(&mut self, now: Duration, closing: Closing) {
        // What the rooms have yet to send goes first.
        self.advance(now);
        if closing == Closing::Everything {
            self.rooms.hand_on(&mut self.context);
            self.forget_closed();
        }
        self.rooms.shut_down(&mut self.context, &self.connections, closing);
        self.forget_closed();
    }

    /// A connection that the relay closes is lost to its room just as one that breaks.
    fn forget_closed(&mut self) {
        while let Some(id) = self.context.closed.pop() {
            self.forget(id);
        }
    }

    fn forget(&mut self, id: ConnectionId) {
        if let Some(connection) = self.connections.remove(&mut self.context, id)
            && let Some(room) = connection.room
        {
            self.rooms.connection_lost(&mut self.context, room, id);
        }
    }
}
