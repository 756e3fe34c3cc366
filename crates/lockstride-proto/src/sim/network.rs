//! The simulated network: machines, their connections to the one listener, and the virtual clock.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lockstride_math::Rng;

use super::link::Link;
use super::wire::Wire;
use crate::transport::{
    Address, Channel, ConnectionId, Listener, ListenerEvent, Transport, TransportError,
    TransportEvent,
};

/// An attempt that nobody answers fails after this.
const CONNECT_TIMEOUT: Duration = Duration::from_millis(500);
/// A frozen process's socket holds this many datagrams, and drops the rest.
const INBOX_DATAGRAMS: usize = 256;

/// A star of simulated links around one listener. Clones share it.
#[derive(Clone)]
pub struct Network(Arc<Mutex<Shared>>);

/// One machine's end of a [`Network`]. Dropping it ends its connection without a word, as a killed
/// process would.
pub struct SimTransport {
    network: Network,
    machine: usize,
}

/// The listening end of a [`Network`]. Dropping it ends all connections without a word.
pub struct SimListener {
    network: Network,
    life: u64,
}

struct Shared {
    now: Duration,
    rng: Rng,
    machines: Vec<Machine>,
    connections: Vec<Connection>,
    last_id: u64,
    /// Counts the listeners that there have been.
    life: u64,
    /// None while nobody listens.
    listener: Option<VecDeque<ListenerEvent>>,
}

struct Machine {
    link: Link,
    connection: Option<ConnectionId>,
    inbox: VecDeque<TransportEvent>,
}

struct Connection {
    id: ConnectionId,
    machine: usize,
    stage: Stage,
    up: Wire,
    down: Wire,
    /// Whether each end is still there, and whether it said that it was going.
    client: End,
    server: End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// The handshake ends then, if the listener of this life is still there.
    Shaking {
        until: Duration,
        life: Option<u64>,
    },
    Open,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Open,
    Closing,
    Gone,
}

impl Network {
    /// A network at time zero. The same seed and the same calls give the same faults.
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(Shared {
            now: Duration::ZERO,
            rng: Rng::new(seed),
            machines: Vec::new(),
            connections: Vec::new(),
            last_id: 0,
            life: 0,
            listener: None,
        })))
    }

    /// Starts listening, in place of any earlier listener.
    pub fn listen(&self) -> SimListener {
        let mut shared = self.lock();
        shared.stop_listening();
        shared.life += 1;
        shared.listener = Some(VecDeque::new());
        SimListener { network: self.clone(), life: shared.life }
    }

    /// Adds a machine with an address of its own. Machines count from 0.
    pub fn add_machine(&self, link: Link) -> SimTransport {
        let mut shared = self.lock();
        shared.machines.push(Machine { link, connection: None, inbox: VecDeque::new() });
        SimTransport { network: self.clone(), machine: shared.machines.len() - 1 }
    }

    /// Changes a machine's link, for the packets sent from now on.
    pub fn set_link(&self, machine: usize, link: Link) {
        if let Some(machine) = self.lock().machines.get_mut(machine) {
            machine.link = link;
        }
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.lock().now
    }

    /// When something next reaches the listener or changes on the way to it.
    pub fn next_event(&self) -> Option<Duration> {
        let next = |connection: &Connection| match connection.stage {
            Stage::Shaking { until, .. } => Some(until),
            // Arrivals at a machine wait for its next poll, but a stream has to be kept flowing.
            Stage::Open if connection.down.is_drained() => connection.up.next_event(),
            Stage::Open => {
                connection.up.next_event().into_iter().chain(connection.down.next_event()).min()
            }
        };
        self.lock().connections.iter().filter_map(next).min()
    }

    /// Moves the time forward, and delivers what has arrived by then.
    pub fn advance(&self, now: Duration) {
        let shared = &mut *self.lock();
        shared.now = shared.now.max(now);
        let Shared { now, machines, connections, listener, life, .. } = shared;
        connections.retain_mut(|connection| {
            let machine = &mut machines[connection.machine];
            match connection.stage {
                Stage::Shaking { until, .. } if *now < until => connection.client == End::Open,
                Stage::Shaking { life: asked, .. } => connection
                    .finish_handshake(machine, listener.as_mut().filter(|_| asked == Some(*life))),
                Stage::Open => connection.deliver(*now, machine, listener.as_mut()),
            }
        });
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Connection {
    fn finish_handshake(
        &mut self,
        machine: &mut Machine,
        listener: Option<&mut VecDeque<ListenerEvent>>,
    ) -> bool {
        if self.client != End::Open {
            return false;
        }
        let Some(listener) = listener else {
            machine.inbox.push_back(TransportEvent::Closed(TransportError::new("nobody answers")));
            return false;
        };
        listener.push_back(ListenerEvent::Connected(self.id, Address(self.machine as u128)));
        machine.inbox.push_back(TransportEvent::Connected);
        self.stage = Stage::Open;
        self.server = End::Open;
        true
    }

    /// False once neither end is there.
    fn deliver(
        &mut self,
        now: Duration,
        machine: &mut Machine,
        listener: Option<&mut VecDeque<ListenerEvent>>,
    ) -> bool {
        let mut listener = listener.filter(|_| self.server == End::Open);
        while let Some((channel, message)) = self.up.poll(now, &machine.link) {
            if let Some(listener) = &mut listener {
                listener.push_back(ListenerEvent::Message(self.id, channel, message));
            }
        }
        while let Some((channel, message)) = self.down.poll(now, &machine.link) {
            let has_room = channel == Channel::Stream || machine.inbox.len() < INBOX_DATAGRAMS;
            if self.client == End::Open && has_room {
                machine.inbox.push_back(TransportEvent::Message(channel, message));
            }
        }
        let is_cut = machine.link.loss_ppm >= 1_000_000;
        if self.client == End::Closing && (self.up.is_drained() || is_cut) {
            self.client = End::Gone;
            if let Some(listener) = listener.filter(|_| !is_cut) {
                listener.push_back(ListenerEvent::Closed(self.id));
                self.server = End::Gone;
            }
        }
        if self.server == End::Closing && (self.down.is_drained() || is_cut) {
            self.server = End::Gone;
            if self.client == End::Open && !is_cut {
                let error = TransportError::new("the relay has closed the connection");
                machine.inbox.push_back(TransportEvent::Closed(error));
                self.client = End::Gone;
            }
        }
        self.client != End::Gone || self.server != End::Gone
    }
}

impl Shared {
    fn stop_listening(&mut self) {
        self.listener = None;
        let open = self.connections.iter_mut().filter(|connection| connection.server == End::Open);
        open.for_each(|connection| connection.server = End::Gone);
    }

    fn connection(&mut self, id: ConnectionId) -> Option<(&mut Connection, &Link)> {
        let connection = self.connections.iter_mut().find(|connection| connection.id == id)?;
        let link = &self.machines[connection.machine].link;
        Some((connection, link))
    }

    fn hang_up(&mut self, machine: usize, end: End) {
        self.machines[machine].inbox.clear();
        let id = self.machines[machine].connection.take();
        if let Some((connection, _)) = id.and_then(|id| self.connection(id))
            && connection.client == End::Open
        {
            connection.client = end;
        }
    }
}

impl SimTransport {
    /// Its machine's number, for [`Network::set_link`].
    pub fn machine(&self) -> usize {
        self.machine
    }
}

#[doc(hidden)]
impl Transport for SimTransport {
    fn connect(&mut self) {
        let shared = &mut *self.network.lock();
        shared.hang_up(self.machine, End::Closing);
        shared.last_id += 1;
        let (id, machine) = (ConnectionId(shared.last_id), &mut shared.machines[self.machine]);
        let is_answered = shared.listener.is_some() && machine.link.loss_ppm < 1_000_000;
        // One round trip for TLS, and one for the session.
        let time = if is_answered { 2 * machine.link.round_trip } else { CONNECT_TIMEOUT };
        machine.connection = Some(id);
        shared.connections.push(Connection {
            id,
            machine: self.machine,
            stage: Stage::Shaking {
                until: shared.now + time,
                life: is_answered.then_some(shared.life),
            },
            up: Wire::new(shared.rng.fork()),
            down: Wire::new(shared.rng.fork()),
            client: End::Open,
            server: End::Gone,
        });
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        let shared = &mut *self.network.lock();
        let (now, id) = (shared.now, shared.machines[self.machine].connection);
        if let Some((connection, link)) = id.and_then(|id| shared.connection(id))
            && connection.stage == Stage::Open
        {
            connection.up.send(now, link, channel, message);
        }
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        self.network.lock().machines[self.machine].inbox.pop_front()
    }

    fn close(&mut self) {
        self.network.lock().hang_up(self.machine, End::Closing);
    }
}

impl Drop for SimTransport {
    fn drop(&mut self) {
        self.network.lock().hang_up(self.machine, End::Gone);
    }
}

impl SimListener {
    fn with_connection(
        &self,
        id: ConnectionId,
        act: impl FnOnce(&mut Connection, &Link, Duration),
    ) {
        let shared = &mut *self.network.lock();
        let (now, is_alive) = (shared.now, shared.life == self.life);
        if let Some((connection, link)) = shared.connection(id)
            && is_alive
            && connection.server == End::Open
        {
            act(connection, link, now);
        }
    }
}

#[doc(hidden)]
impl Listener for SimListener {
    fn poll(&mut self) -> Option<ListenerEvent> {
        let shared = &mut *self.network.lock();
        shared.listener.as_mut().filter(|_| shared.life == self.life)?.pop_front()
    }

    fn send(&mut self, to: ConnectionId, channel: Channel, message: &[u8]) {
        self.with_connection(to, |connection, link, now| {
            connection.down.send(now, link, channel, message)
        });
    }

    fn close(&mut self, connection: ConnectionId) {
        self.with_connection(connection, |connection, _, _| connection.server = End::Closing);
    }
}

impl Drop for SimListener {
    fn drop(&mut self) {
        let mut shared = self.network.lock();
        if shared.life == self.life {
            shared.stop_listening();
        }
    }
}
