//! The relay: orders commands into turns for any number of rooms, and never simulates.

mod admission;
mod bulletin;
mod context;
mod controls;
mod feeding;
mod gate;
mod gathering;
mod governor;
mod member;
mod metrics;
mod play;
mod presence;
mod queues;
mod room;
mod sealer;
mod seating;
mod secret;
mod transfers;
mod vote;
mod window;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::bucket::Bucket;
use crate::limits::RelayLimits;
use crate::refusal::{Limited, Refusal};
use crate::transport::{
    Address, Channel, ConnectionId, Listener, ListenerEvent, MAX_STREAM_MESSAGE_BYTES,
};
use crate::wire::RoomId;
use context::Context;
pub use context::{RelayLog, RelayOutput};
use gate::Gate;
use gathering::Gathering;
pub use metrics::{LatenessHistogram, RelayMetrics};
use room::Room;
pub use secret::RelaySecret;

/// How long a new connection has to say hello.
const HELLO_TIME: Duration = Duration::from_secs(10);
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
/// Several times what a peer sends while it donates a snapshot at full speed.
const MESSAGES_PER_SECOND: u32 = 5_000;
const MESSAGE_BURST: u32 = 20_000;
/// A host's frame ends even if its guests send faster than it reads.
const EVENTS_PER_SERVE: usize = 16 * 1024;

/// A relay without I/O. Give it what its connections report and the time, then call
/// [`Relay::advance`], and carry out its outputs.
pub struct Relay {
    context: Context,
    gate: Gate,
    connections: BTreeMap<ConnectionId, Connection>,
    sites: BTreeMap<RoomId, Site>,
    names: BTreeMap<String, RoomId>,
    schedule: BTreeSet<(Duration, RoomId)>,
    sweep_at: Duration,
    draining: bool,
}

struct Connection {
    address: Address,
    /// None until its hello.
    room: Option<RoomId>,
    heard_at: Duration,
    messages: Bucket,
}

/// A room, or the place of one that is being handed back.
struct Site {
    stage: Stage,
    maker: Address,
    wake: Duration,
}

enum Stage {
    Open(Box<Room>),
    Gathering(Box<Gathering>),
}

impl Relay {
    /// `secret` stands behind turns and seat tokens, and must be the same after a restart.
    /// `entropy` must be random and new each time.
    pub fn new(secret: RelaySecret, entropy: [u8; 32], limits: RelayLimits) -> Self {
        Self {
            context: Context::new(secret, entropy, limits),
            gate: Gate::default(),
            connections: BTreeMap::new(),
            sites: BTreeMap::new(),
            names: BTreeMap::new(),
            schedule: BTreeSet::new(),
            sweep_at: Duration::ZERO,
            draining: false,
        }
    }

    /// Takes in what a connection reports.
    pub fn handle(&mut self, now: Duration, event: ListenerEvent) {
        self.context.set_time(now);
        match event {
            ListenerEvent::Connected(id, address) => self.accept(id, address),
            ListenerEvent::Message(id, channel, message) => self.receive(id, channel, &message),
            ListenerEvent::Closed(id) => self.forget(id),
        }
        self.forget_closed();
    }

    /// Does all that is due: seals turns, sends, and ends what has timed out.
    pub fn advance(&mut self, now: Duration) {
        self.context.set_time(now);
        let now = self.context.now;
        if now >= self.sweep_at {
            self.sweep();
        }
        while let Some(&(wake, id)) = self.schedule.first()
            && wake <= now
        {
            self.advance_site(id);
            self.forget_closed();
        }
    }

    /// When [`Relay::advance`] next has something to do.
    pub fn next_wake(&self) -> Option<Duration> {
        let sweep = (!self.connections.is_empty()).then_some(self.sweep_at);
        self.schedule.first().map(|&(wake, _)| wake).into_iter().chain(sweep).min()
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

    /// Refuses new rooms and closes the lobbies, but lets the matches end.
    pub fn drain(&mut self, now: Duration) {
        self.draining = true;
        self.close_sites(now, &Refusal::Draining, |stage| match stage {
            Stage::Open(room) => !room.has_started(),
            Stage::Gathering(_) => false,
        });
    }

    /// Tells every peer that its host has quit for good, so that it doesn't wait for a restart.
    pub fn quit(&mut self, now: Duration) {
        self.draining = true;
        self.close_sites(now, &Refusal::HostQuit, |_| true);
    }

    /// Counts what the relay holds and has done.
    pub fn metrics(&self) -> RelayMetrics {
        let is_live = |site: &&Site| match &site.stage {
            Stage::Open(room) => room.is_being_played(),
            Stage::Gathering(_) => true,
        };
        RelayMetrics {
            rooms: self.sites.len() as u64,
            matches: self.sites.values().filter(is_live).count() as u64,
            connections: self.connections.len() as u64,
            ..self.context.metrics.clone()
        }
    }

    /// Checks all that must hold between any two calls. For tests, after every step.
    pub fn check_invariants(&mut self) -> Result<(), crate::Violation> {
        for site in self.sites.values_mut() {
            let Stage::Open(room) = &mut site.stage else { continue };
            let mut lines = room.seating.members.values_mut().filter_map(|one| one.line.as_mut());
            lines.try_for_each(|line| line.lane.check_invariants())?;
        }
        Ok(())
    }

    fn accept(&mut self, id: ConnectionId, address: Address) {
        self.forget(id);
        if let Err(refusal) = self.gate.add_connection(address, &self.context.limits) {
            return self.context.refuse(id, refusal);
        }
        let messages = Bucket::new(MESSAGES_PER_SECOND, MESSAGE_BURST);
        let heard_at = self.context.now;
        self.connections.insert(id, Connection { address, room: None, heard_at, messages });
    }

    fn receive(&mut self, id: ConnectionId, channel: Channel, message: &[u8]) {
        let now = self.context.now;
        let Some(connection) = self.connections.get_mut(&id) else { return };
        self.context.metrics.bytes_received += message.len() as u64;
        let (address, room) = (connection.address, connection.room);
        let result = if !connection.messages.spend(now, 1) {
            Err(Refusal::Limit { what: Limited::Messages, limit: MESSAGES_PER_SECOND.into() })
        } else if message.len() > MAX_STREAM_MESSAGE_BYTES {
            Err(Refusal::Invalid(format!("a message of {} bytes", message.len())))
        } else if let Some(room) = room {
            connection.heard_at = now;
            self.deliver(room, id, channel, message)
        } else if channel == Channel::Stream {
            self.greet(id, address, message)
        } else {
            Ok(())
        };
        if let Err(refusal) = result {
            self.context.refuse(id, refusal);
        }
    }

    fn deliver(
        &mut self,
        room: RoomId,
        id: ConnectionId,
        channel: Channel,
        message: &[u8],
    ) -> Result<(), Refusal> {
        self.wake_at(room, self.context.now);
        match self.sites.get_mut(&room).map(|site| &mut site.stage) {
            Some(Stage::Open(room)) => room.receive(&mut self.context, id, channel, message),
            Some(Stage::Gathering(gathering)) if channel == Channel::Stream => {
                gathering.receive(&self.context, id, message)
            }
            _ => Ok(()),
        }
    }

    fn advance_site(&mut self, id: RoomId) {
        let Some(site) = self.sites.get_mut(&id) else { return };
        let wake = match &mut site.stage {
            Stage::Open(room) => room.advance(&mut self.context),
            Stage::Gathering(gathering) => match gathering.advance(&mut self.context) {
                None => return self.end_gathering(id),
                wake => wake,
            },
        };
        match wake {
            // Whatever a room asks for, time has to pass before it is advanced again.
            Some(wake) if wake <= self.context.now => {
                self.wake_at(id, self.context.now + Duration::from_micros(100));
            }
            Some(wake) => self.wake_at(id, wake),
            None => drop(self.remove_site(id)),
        }
    }

    fn wake_at(&mut self, id: RoomId, wake: Duration) {
        if let Some(site) = self.sites.get_mut(&id) {
            self.schedule.remove(&(site.wake, id));
            self.schedule.insert((wake, id));
            site.wake = wake;
        }
    }

    fn add_site(&mut self, id: RoomId, stage: Stage, maker: Address) -> Result<(), Refusal> {
        self.gate.add_room(maker, &self.context.limits)?;
        if let Stage::Open(room) = &stage {
            self.names.entry(room.name().to_owned()).or_insert(id);
        }
        self.sites.insert(id, Site { stage, maker, wake: self.context.now });
        self.wake_at(id, self.context.now);
        Ok(())
    }

    fn remove_site(&mut self, id: RoomId) -> Option<Site> {
        let site = self.sites.remove(&id)?;
        self.schedule.remove(&(site.wake, id));
        self.gate.remove_room(site.maker);
        if let Stage::Open(room) = &site.stage {
            self.context.log(room.name(), "closed".into());
            if self.names.get(room.name()) == Some(&id) {
                self.names.remove(room.name());
            }
        }
        Some(site)
    }

    fn close_sites(&mut self, now: Duration, refusal: &Refusal, test: impl Fn(&Stage) -> bool) {
        // What the rooms have yet to send goes first.
        self.advance(now);
        let doomed = self.sites.iter().filter(|(_, site)| test(&site.stage));
        let doomed: BTreeSet<RoomId> = doomed.map(|(&id, _)| id).collect();
        for (&id, connection) in &self.connections {
            if connection.room.is_some_and(|room| doomed.contains(&room)) {
                self.context.refuse(id, refusal.clone());
            }
        }
        for id in doomed {
            self.remove_site(id);
        }
        self.forget_closed();
    }

    fn sweep(&mut self) {
        let now = self.context.now;
        self.sweep_at = now + SWEEP_INTERVAL;
        self.gate.sweep(now);
        for (&id, connection) in &self.connections {
            let idle_time = self.context.limits.idle_time;
            let patience = connection.room.map_or(HELLO_TIME.min(idle_time), |_| idle_time);
            if now - connection.heard_at >= patience {
                self.context.close(id);
            }
        }
        self.forget_closed();
    }

    fn forget_closed(&mut self) {
        while let Some(id) = self.context.closed.pop() {
            self.forget(id);
        }
    }

    fn forget(&mut self, id: ConnectionId) {
        let Some(connection) = self.connections.remove(&id) else { return };
        self.gate.remove_connection(connection.address);
        let Some(room) = connection.room else { return };
        match self.sites.get_mut(&room).map(|site| &mut site.stage) {
            Some(Stage::Open(room)) => room.disconnect(&mut self.context, id),
            Some(Stage::Gathering(gathering)) => gathering.disconnect(id),
            None => {}
        }
        self.wake_at(room, self.context.now);
    }
}
