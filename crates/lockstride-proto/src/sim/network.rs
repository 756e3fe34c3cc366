//! The simulated network: machines, the connections between them, and the virtual clock.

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

/// Machines that reach each other over simulated links. Clones share it.
#[derive(Clone)]
pub struct Network(Arc<Mutex<Shared>>);

/// One machine's way to another on a [`Network`]. Dropping it ends its connection without a word, as
/// a killed process would.
pub struct SimTransport {
    network: Network,
    socket: usize,
}

/// A machine's listening end on a simulated network. Dropping it ends all connections without a word.
pub struct SimListener {
    network: Network,
    machine: usize,
    life: u64,
}

struct Shared {
    now: Duration,
    rng: Rng,
    machines: Vec<Machine>,
    sockets: Vec<Socket>,
    connections: Vec<Connection>,
    last_id: u64,
}

#[derive(Default)]
struct Machine {
    link: Link,
    /// Only machines on the same side reach each other.
    side: u8,
    /// Whether it answers that nothing listens, while that is so.
    refuses: bool,
    /// Counts the listeners that it has had.
    life: u64,
    /// None while nobody listens.
    listener: Option<VecDeque<ListenerEvent>>,
}

struct Socket {
    from: usize,
    to: usize,
    connection: Option<ConnectionId>,
    inbox: VecDeque<TransportEvent>,
}

struct Connection {
    id: ConnectionId,
    socket: usize,
    stage: Stage,
    up: Wire,
    down: Wire,
    /// Whether each end is still there, and whether it said that it was going.
    client: End,
    server: End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Shaking { until: Duration, answer: Answer },
    Open,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    None,
    Refused,
    /// By the listener of this life, if it is still there when the handshake ends.
    Accepted(u64),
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
            sockets: Vec::new(),
            connections: Vec::new(),
            last_id: 0,
        })))
    }

    /// Adds a machine, and gives its number. Between two machines, each fault is that of the worse link.
    pub fn add_machine(&self, link: Link) -> usize {
        let mut shared = self.lock();
        shared.machines.push(Machine { link, ..Machine::default() });
        shared.machines.len() - 1
    }

    /// Starts listening on a machine, in place of any earlier listener there.
    pub fn listen(&self, machine: usize) -> SimListener {
        let mut shared = self.lock();
        shared.stop_listening(machine);
        let own = &mut shared.machines[machine];
        own.life += 1;
        own.listener = Some(VecDeque::new());
        SimListener { network: self.clone(), machine, life: own.life }
    }

    /// A way from one machine to the listener on another.
    pub fn transport(&self, from: usize, to: usize) -> SimTransport {
        let mut shared = self.lock();
        shared.sockets.push(Socket { from, to, connection: None, inbox: VecDeque::new() });
        SimTransport { network: self.clone(), socket: shared.sockets.len() - 1 }
    }

    /// How many machines there are.
    pub fn machines(&self) -> usize {
        self.lock().machines.len()
    }

    /// Changes a machine's link, for the packets sent from now on.
    pub fn set_link(&self, machine: usize, link: Link) {
        self.lock().machines[machine].link = link;
    }

    /// Only machines on the same side reach each other. All begin on side 0.
    pub fn set_side(&self, machine: usize, side: u8) {
        self.lock().machines[machine].side = side;
    }

    /// Whether a machine answers that nothing listens on it. By default it is silent.
    pub fn set_refuses(&self, machine: usize, refuses: bool) {
        self.lock().machines[machine].refuses = refuses;
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.lock().now
    }

    /// When something next reaches a listener or changes on the way to one.
    pub fn next_event(&self) -> Option<Duration> {
        let next = |connection: &Connection| match connection.stage {
            Stage::Shaking { until, .. } => Some(until),
            // Arrivals at a transport wait for its next poll, but a stream has to be kept flowing.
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
        let Shared { now, machines, sockets, connections, .. } = shared;
        connections.retain_mut(|connection| {
            let socket = &mut sockets[connection.socket];
            let link = socket.link(machines);
            let server = &mut machines[socket.to];
            match connection.stage {
                Stage::Shaking { until, .. } if *now < until => connection.client == End::Open,
                Stage::Shaking { answer, .. } => {
                    connection.finish_handshake(socket, server, answer)
                }
                Stage::Open => connection.deliver(*now, &link, socket, server.listener.as_mut()),
            }
        });
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Socket {
    fn link(&self, machines: &[Machine]) -> Link {
        let (from, to) = (&machines[self.from], &machines[self.to]);
        match () {
            _ if self.from == self.to => Link::default(),
            _ if from.side != to.side => from.link.cut(),
            _ => from.link.worst_with(to.link),
        }
    }
}

impl Connection {
    fn finish_handshake(
        &mut self,
        socket: &mut Socket,
        server: &mut Machine,
        answer: Answer,
    ) -> bool {
        if self.client != End::Open {
            return false;
        }
        let is_accepted = answer == Answer::Accepted(server.life);
        let Some(listener) = server.listener.as_mut().filter(|_| is_accepted) else {
            socket.inbox.push_back(TransportEvent::Closed(match answer {
                Answer::Refused => TransportError::refused("nothing listens there"),
                _ => TransportError::new("nobody answers"),
            }));
            return false;
        };
        listener.push_back(ListenerEvent::Connected(self.id, Address(self.socket as u128)));
        socket.inbox.push_back(TransportEvent::Connected);
        self.stage = Stage::Open;
        self.server = End::Open;
        true
    }

    /// False once neither end is there.
    fn deliver(
        &mut self,
        now: Duration,
        link: &Link,
        socket: &mut Socket,
        listener: Option<&mut VecDeque<ListenerEvent>>,
    ) -> bool {
        let mut listener = listener.filter(|_| self.server == End::Open);
        while let Some((channel, message)) = self.up.poll(now, link) {
            if let Some(listener) = &mut listener {
                listener.push_back(ListenerEvent::Message(self.id, channel, message));
            }
        }
        while let Some((channel, message)) = self.down.poll(now, link) {
            let has_room = channel == Channel::Stream || socket.inbox.len() < INBOX_DATAGRAMS;
            if self.client == End::Open && has_room {
                socket.inbox.push_back(TransportEvent::Message(channel, message));
            }
        }
        let is_cut = link.is_cut();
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
                socket.inbox.push_back(TransportEvent::Closed(error));
                self.client = End::Gone;
            }
        }
        self.client != End::Gone || self.server != End::Gone
    }
}

impl Shared {
    fn stop_listening(&mut self, machine: usize) {
        self.machines[machine].listener = None;
        for connection in &mut self.connections {
            if connection.server == End::Open && self.sockets[connection.socket].to == machine {
                connection.server = End::Gone;
            }
        }
    }

    fn connection(&mut self, id: ConnectionId) -> Option<(&mut Connection, Link)> {
        let connection = self.connections.iter_mut().find(|connection| connection.id == id)?;
        let link = self.sockets[connection.socket].link(&self.machines);
        Some((connection, link))
    }

    fn hang_up(&mut self, socket: usize, end: End) {
        self.sockets[socket].inbox.clear();
        let id = self.sockets[socket].connection.take();
        if let Some((connection, _)) = id.and_then(|id| self.connection(id))
            && connection.client == End::Open
        {
            connection.client = end;
        }
    }
}

#[doc(hidden)]
impl Transport for SimTransport {
    fn connect(&mut self) {
        let shared = &mut *self.network.lock();
        shared.hang_up(self.socket, End::Closing);
        shared.last_id += 1;
        let (id, socket) = (ConnectionId(shared.last_id), &mut shared.sockets[self.socket]);
        let (link, server) = (socket.link(&shared.machines), &shared.machines[socket.to]);
        let (answer, time) = match server.listener {
            _ if link.is_cut() => (Answer::None, CONNECT_TIMEOUT),
            // One round trip for TLS, and one for the session.
            Some(_) => (Answer::Accepted(server.life), 2 * link.round_trip),
            None if server.refuses => (Answer::Refused, link.round_trip),
            None => (Answer::None, CONNECT_TIMEOUT),
        };
        socket.connection = Some(id);
        shared.connections.push(Connection {
            id,
            socket: self.socket,
            stage: Stage::Shaking { until: shared.now + time, answer },
            up: Wire::new(shared.rng.fork()),
            down: Wire::new(shared.rng.fork()),
            client: End::Open,
            server: End::Gone,
        });
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        let shared = &mut *self.network.lock();
        let (now, id) = (shared.now, shared.sockets[self.socket].connection);
        if let Some((connection, link)) = id.and_then(|id| shared.connection(id))
            && connection.stage == Stage::Open
        {
            connection.up.send(now, &link, channel, message);
        }
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        self.network.lock().sockets[self.socket].inbox.pop_front()
    }

    fn close(&mut self) {
        self.network.lock().hang_up(self.socket, End::Closing);
    }
}

impl Drop for SimTransport {
    fn drop(&mut self) {
        self.network.lock().hang_up(self.socket, End::Gone);
    }
}

impl SimListener {
    fn with_connection(
        &self,
        id: ConnectionId,
        act: impl FnOnce(&mut Connection, &Link, Duration),
    ) {
        let shared = &mut *self.network.lock();
        let (now, is_alive) = (shared.now, shared.machines[self.machine].life == self.life);
        if let Some((connection, link)) = shared.connection(id)
            && is_alive
            && connection.server == End::Open
        {
            act(connection, &link, now);
        }
    }
}

#[doc(hidden)]
impl Listener for SimListener {
    fn poll(&mut self) -> Option<ListenerEvent> {
        let machine = &mut self.network.lock().machines[self.machine];
        machine.listener.as_mut().filter(|_| machine.life == self.life)?.pop_front()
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
        if shared.machines[self.machine].life == self.life {
            shared.stop_listening(self.machine);
        }
    }
}

impl std::fmt::Debug for SimListener {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SimListener").field("machine", &self.machine).finish_non_exhaustive()
    }
}
