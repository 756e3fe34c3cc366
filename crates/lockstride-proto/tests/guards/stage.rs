//! A relay with honest players and clients driven by hand, on links that lose and delay nothing.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::time::Duration;

use lockstride_proto::{
    Address, Channel, Claim, ConnectionId, Control, ListenerEvent, Opening, PeerConfig, PeerOutput,
    Relay, RelayLimits, RelayOutput, RelaySecret, RoomOptions, TransportError, TransportEvent,
};

use crate::client::Client;
use crate::player::{self, Player, ROOM, SETUP};
use crate::wire::{self, BlobInfo, Hello, Intent, PeerFrame, PeerMessage, RoomSpec, Token, Visit};

const FRAME: Duration = Duration::from_millis(50);

pub(crate) struct Stage {
    pub(crate) relay: Relay,
    pub(crate) now: Duration,
    pub(crate) log: Vec<String>,
    /// Every message from now on, if this is set.
    pub(crate) transcript: Option<Vec<(Direction, Channel, Vec<u8>)>>,
    /// The first player is the one in whose game the relay runs.
    pub(crate) is_hosted: bool,
    limits: RelayLimits,
    clients: BTreeMap<ConnectionId, Client>,
    players: Vec<(Option<ConnectionId>, Player)>,
    connections: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct PlayerId(usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    Up,
    Down,
}

/// A room that starts when its seats are taken.
pub(crate) fn seats(seats: u8) -> RoomOptions {
    RoomOptions { seats, start_at: seats, ..RoomOptions::default() }
}

pub(crate) fn limits(change: impl FnOnce(&mut RelayLimits)) -> RelayLimits {
    let mut limits = RelayLimits::default();
    change(&mut limits);
    limits
}

/// One with keys of its own. A stage begins with number 1.
pub(crate) fn relay(number: u8) -> Relay {
    Relay::new(RelaySecret::from_bytes([number; 32]), [number; 32], RelayLimits::default())
}

impl Hello {
    pub(crate) fn join() -> Self {
        Self { claims: vec![Claim::default()], ..Self::watch() }
    }

    pub(crate) fn watch() -> Self {
        Self {
            identity: player::identity(),
            room: ROOM.into(),
            password: None,
            ticket: None,
            is_referee: false,
            intent: Intent::Join,
            claims: Vec::new(),
            spectator_name: String::new(),
            visit: None,
            datagram_bytes: 1024,
        }
    }

    pub(crate) fn create(options: RoomOptions) -> Self {
        let (setup, opening) = (BlobInfo::of(SETUP), Opening::at_start(options.tick_rate));
        let spec = RoomSpec { options, seed: Some(7), setup, opening, saved_names: Vec::new() };
        Self { intent: Intent::Create(spec), ..Self::join() }
    }

    pub(crate) fn with_token(token: Token) -> Self {
        Self { visit: Some(token.visit()), ..Self::join() }
    }

    /// From the process that this client is, on a new connection.
    pub(crate) fn again(client: &Client) -> Self {
        let incarnation = client.welcome().map(|welcome| welcome.incarnation);
        let visit =
            Visit { incarnation, has_started: client.ledger.is_some(), ..client.token().visit() };
        Self { visit: Some(visit), ..Self::join() }
    }
}

impl Stage {
    pub(crate) fn new() -> Self {
        Self::with_limits(RelayLimits::default())
    }

    pub(crate) fn with_limits(limits: RelayLimits) -> Self {
        Self {
            relay: Relay::new(RelaySecret::from_bytes([1; 32]), [0; 32], limits.clone()),
            now: Duration::ZERO,
            log: Vec::new(),
            transcript: None,
            is_hosted: false,
            limits,
            clients: BTreeMap::new(),
            players: Vec::new(),
            connections: 0,
        }
    }

    /// A running match in which an honest owner has seat 0, a client seat 1, and honest players the
    /// rest of those that it starts at.
    pub(crate) fn start(&mut self, options: RoomOptions) -> (PlayerId, ConnectionId) {
        let owner = self.add_player(player::config(&options));
        self.run_ms(100);
        let client = self.greet(&Hello::join());
        for _ in 2..options.start_at {
            self.add_player(player::config(&options));
        }
        self.get_ready(client);
        self.run_ms(200);
        self.subscribe(client);
        self.run_ms(200);
        assert!(self[owner].progress.tick > 0 && !self[client].turns.is_empty());
        (owner, client)
    }

    pub(crate) fn add_player(&mut self, config: PeerConfig) -> PlayerId {
        self.players.push((None, Player::new(config)));
        PlayerId(self.players.len() - 1)
    }

    /// Connects from an address of its own, and says hello.
    pub(crate) fn greet(&mut self, hello: &Hello) -> ConnectionId {
        self.greet_from(1000 + self.connections, hello)
    }

    pub(crate) fn greet_from(&mut self, address: u64, hello: &Hello) -> ConnectionId {
        let id = self.connect(address);
        self.send(id, Channel::Stream, hello.bytes());
        id
    }

    pub(crate) fn connect(&mut self, address: u64) -> ConnectionId {
        let id = self.next_connection();
        self.clients.insert(id, Client::default());
        self.handle(ListenerEvent::Connected(id, Address(address.into())));
        id
    }

    pub(crate) fn disconnect(&mut self, id: ConnectionId) {
        self.clients.remove(&id);
        self.handle(ListenerEvent::Closed(id));
    }

    /// No time passes, so whatever the client then holds was answered at once.
    pub(crate) fn send(&mut self, id: ConnectionId, channel: Channel, message: Vec<u8>) {
        self.note(Direction::Up, channel, &message);
        self.handle(ListenerEvent::Message(id, channel, message));
    }

    pub(crate) fn request(&mut self, id: ConnectionId, request: &PeerMessage) {
        self.send(id, Channel::Stream, wire::encode(request));
    }

    pub(crate) fn control(&mut self, id: ConnectionId, control: Control) {
        self.request(id, &PeerMessage::Control(control));
    }

    pub(crate) fn push(&mut self, id: ConnectionId, inputs: impl IntoIterator<Item = PeerFrame>) {
        let frames = inputs.into_iter().map(|input| wire::encode(&input));
        for datagram in self[id].lane.frames(frames) {
            self.send(id, Channel::Datagram, datagram);
        }
    }

    pub(crate) fn get_ready(&mut self, id: ConnectionId) {
        self.request(id, &PeerMessage::Ready { setup: BlobInfo::of(SETUP).digest, ready: true });
    }

    pub(crate) fn subscribe(&mut self, id: ConnectionId) {
        self.push(id, [self[id].subscribe()]);
    }

    /// A new spectator that subscribes from this client's ledger, as if it had fetched a snapshot.
    pub(crate) fn watch_from(&mut self, client: ConnectionId) -> ConnectionId {
        let spectator = self.greet(&Hello::watch());
        self[spectator].ledger = self[client].ledger.clone();
        self.subscribe(spectator);
        spectator
    }

    pub(crate) fn run_ms(&mut self, millis: u64) {
        let end = self.now + Duration::from_millis(millis);
        while self.now < end {
            self.now += FRAME;
            (0..self.players.len()).for_each(|player| self.play_frame(player));
            let alive = self.clients.iter_mut().filter(|(_, it)| !it.is_mute && !it.is_closed);
            let signs: Vec<_> =
                alive.map(|(&id, client)| (id, client.lane.datagram(&[]))).collect();
            signs.into_iter().for_each(|(id, sign)| self.send(id, Channel::Datagram, sign));
            self.relay.check_invariants().unwrap();
            self.relay.advance(self.now);
            self.relay.check_invariants().unwrap();
            self.deliver();
        }
    }

    /// Kills the relay, and starts another with nothing but its secret.
    pub(crate) fn restart_relay(&mut self) {
        self.relay = Relay::new(
            RelaySecret::from_bytes([1; 32]),
            [self.connections as u8; 32],
            self.limits.clone(),
        );
        self.close_all();
    }

    /// Kills the relay for good. The players' sessions have found this one.
    pub(crate) fn move_to(&mut self, relay: Relay) {
        self.players.iter_mut().for_each(|(_, player)| player.peer.aim_at(Some(relay.key())));
        self.relay = relay;
        self.close_all();
    }

    fn close_all(&mut self) {
        let players = self.players.iter().filter_map(|(id, _)| *id);
        let all: Vec<_> = players.chain(self.clients.keys().copied()).collect();
        all.into_iter().for_each(|id| self.close(id));
    }

    /// The bytes of heap that the relay holds, found by dropping it.
    pub(crate) fn relay_memory(self) -> u64 {
        let relay = self.relay;
        allocation_counter::measure(|| drop(relay)).bytes_current.unsigned_abs()
    }

    fn play_frame(&mut self, index: usize) {
        if self.players[index].1.is_frozen {
            return;
        }
        self.players[index].1.frame(self.now);
        while let Some(output) = self.players[index].1.peer.poll_output() {
            match (output, self.players[index].0) {
                (PeerOutput::Connect, _) => {
                    let id = self.next_connection();
                    self.players[index].0 = Some(id);
                    self.players[index].1.peer.handle(self.now, TransportEvent::Connected);
                    let is_own = self.is_hosted && index == 0;
                    let address = if is_own { Address::OWN } else { Address(500 + index as u128) };
                    self.handle(ListenerEvent::Connected(id, address));
                }
                (PeerOutput::Send(channel, message), Some(id)) => self.send(id, channel, message),
                (PeerOutput::Close, Some(id)) => {
                    self.players[index].0 = None;
                    self.handle(ListenerEvent::Closed(id));
                }
                (_, None) => {}
            }
        }
    }

    fn next_connection(&mut self) -> ConnectionId {
        self.connections += 1;
        ConnectionId(self.connections)
    }

    fn handle(&mut self, event: ListenerEvent) {
        self.relay.handle(self.now, event);
        self.deliver();
    }

    fn deliver(&mut self) {
        while let Some(output) = self.relay.poll_output() {
            match output {
                RelayOutput::Send { to, channel, message } => {
                    self.note(Direction::Down, channel, &message);
                    match self.clients.get_mut(&to) {
                        Some(client) => client.receive(channel, &message),
                        None => self.tell_player(to, TransportEvent::Message(channel, message)),
                    }
                }
                RelayOutput::Close(id) => self.close(id),
                RelayOutput::Log(line) => self.log.push(line.to_string()),
            }
        }
    }

    fn note(&mut self, direction: Direction, channel: Channel, message: &[u8]) {
        if let Some(transcript) = &mut self.transcript {
            transcript.push((direction, channel, message.to_vec()));
        }
    }

    fn close(&mut self, id: ConnectionId) {
        self.clients.entry(id).and_modify(|client| client.is_closed = true);
        self.tell_player(id, TransportEvent::Closed(TransportError::new("closed")));
    }

    fn tell_player(&mut self, to: ConnectionId, event: TransportEvent) {
        if let Some((_, player)) = self.players.iter_mut().find(|(id, _)| *id == Some(to)) {
            player.peer.handle(self.now, event);
        }
    }
}

impl Index<ConnectionId> for Stage {
    type Output = Client;

    fn index(&self, id: ConnectionId) -> &Client {
        &self.clients[&id]
    }
}

impl IndexMut<ConnectionId> for Stage {
    fn index_mut(&mut self, id: ConnectionId) -> &mut Client {
        self.clients.get_mut(&id).unwrap()
    }
}

impl Index<PlayerId> for Stage {
    type Output = Player;

    fn index(&self, id: PlayerId) -> &Player {
        &self.players[id.0].1
    }
}

impl IndexMut<PlayerId> for Stage {
    fn index_mut(&mut self, id: PlayerId) -> &mut Player {
        &mut self.players[id.0].1
    }
}
