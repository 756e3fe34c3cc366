//! Real sessions play on a real relay, while the script has one side turn hostile.

use std::time::Duration;

use lockstride::{Audience, Pacing, Route, Seat, SeatToken, Session, SlowMachine};
use lockstride_proto::{
    Address, Channel, ConnectionId, ListenerEvent, MAX_DATAGRAM_BYTES, MAX_STREAM_MESSAGE_BYTES,
    PeerOutput, Relay, RelayLimits, RelayOutput, RelaySecret, TransportError, TransportEvent,
};

use crate::game::{Tally, glitch};
use crate::line::{Line, Nowhere, Socket};
use crate::script::{Script, edited};
use crate::text::assert_plain;
use crate::wire::{self, RelayFrame};

const MACHINES: usize = 4;
const FRAME: Duration = Duration::from_millis(50);
/// Keeps an input quick. Jumps in time reach the time-outs.
const MAX_FRAMES: u32 = 250;

/// Feeds a relay what hostile clients might send.
pub fn relay(input: &[u8]) {
    Table::play(Script(input), Hostile::Clients);
}

/// Feeds sessions what a hostile relay might send.
pub fn peer(input: &[u8]) {
    Table::play(Script(input), Hostile::Relay);
}

#[derive(Clone, Copy, PartialEq)]
enum Hostile {
    Clients,
    Relay,
}

/// Where the match can move to. Either gives it a charter, and a relay may then restart with other keys.
#[derive(Clone, Copy)]
struct Ways {
    has_fallback: bool,
    /// The relay counts as the first machine's own, and each session offers one.
    is_hosted: bool,
}

struct Table<'a> {
    hostile: Hostile,
    /// Each bit chooses one of the room's options.
    style: u8,
    ways: Ways,
    relay: Relay,
    machines: [Machine<'a>; MACHINES],
    now: Duration,
    frames: u32,
    connections: u64,
    /// The hostile side's real stream messages, to be sent again.
    heard: Vec<Vec<u8>>,
}

#[derive(Default)]
struct Machine<'a> {
    session: Option<Session<Tally>>,
    token: Option<SeatToken>,
    socket: Socket,
    line: Line<'a>,
    frozen_until: Duration,
    /// Its next step goes wrong.
    has_glitch: bool,
}

impl<'a> Table<'a> {
    fn play(mut script: Script<'a>, hostile: Hostile) {
        let bits = script.byte();
        let ways = Ways { has_fallback: bits & 1 == 1, is_hosted: bits & 2 == 2 };
        let mut table = Self {
            hostile,
            style: script.byte(),
            ways,
            relay: new_relay(ways, 0, 0),
            machines: Default::default(),
            now: Duration::ZERO,
            frames: 0,
            connections: 0,
            heard: Vec::new(),
        };
        table.open(0, 0);
        table.open(1, 0);
        table.run(script.byte() % 16);
        while !script.0.is_empty() && table.frames < MAX_FRAMES {
            table.step(&mut script);
            table.relay.check_invariants().unwrap();
        }
        table.frames = 0;
        table.run(4);
    }

    fn step(&mut self, script: &mut Script<'a>) {
        let (choice, value) = (usize::from(script.byte()), script.byte());
        let at = choice % MACHINES;
        let channel = if value.is_multiple_of(2) { Channel::Stream } else { Channel::Datagram };
        let machine = &mut self.machines[at];
        match choice / MACHINES % 16 {
            0 | 1 => self.run(value % 16),
            2 => self.now += Duration::from_millis(250) * value.into(),
            3 => self.open(at, value),
            4 | 5 => machine.act(value, script),
            6 => {
                (0..MACHINES).for_each(|at| self.cut(at));
                self.relay = new_relay(self.ways, value % 4, self.connections as u8);
            }
            7 => match value % 4 {
                0 => self.cut(at),
                1 => machine.frozen_until = self.now + Duration::from_millis(250) * value.into(),
                2 => machine.line.losses = value / 4,
                _ if value < 224 => machine.has_glitch = true,
                _ if value < 240 => self.relay.drain(self.now),
                _ => self.relay.quit(self.now),
            },
            8 => machine.line.edits = Some((channel, script.run())),
            9 | 10 => self.attack(at, channel, script.run().to_vec()),
            11 if !self.heard.is_empty() => {
                let earlier = &self.heard[usize::from(value) % self.heard.len()];
                self.attack(at, Channel::Stream, edited(earlier, script.run()));
            }
            12 if self.hostile == Hostile::Relay => machine.line.blob_edits = Some(script.run()),
            13 if self.hostile == Hostile::Relay => {
                let turn = RelayFrame::Turn { turn: script.run().to_vec(), tag: [0; 8] };
                self.forge(at, wire::encode(&turn), value);
            }
            14 => self.forge(at, self.timed_frame(script), value),
            _ => self.forge(at, script.run().to_vec(), value),
        }
    }

    /// A command that hopes for any tick, or a turn that puts commands on any of its ticks.
    fn timed_frame(&self, script: &mut Script<'_>) -> Vec<u8> {
        let (seat, sequence) = (Seat::new(script.byte() % 4), script.byte().into());
        if self.hostile == Hostile::Clients {
            let (tick, is_spaced) =
                (u64::from(script.byte()) << (script.byte() % 64), script.byte() < 128);
            let action = wire::Action::Timed { tick, is_spaced, command: script.run().to_vec() };
            return wire::encode(&wire::PeerFrame::Input(wire::Input {
                seat,
                sequence,
                turn: 0,
                action,
            }));
        }
        let offsets = script.run().to_vec();
        let batch = wire::Batch { seat, next_sequence: sequence, commands: vec![vec![1]] };
        let batches = vec![batch; offsets.len()];
        let turn = wire::Turn {
            ticks: script.byte(),
            changes: vec![wire::Change::Offsets(offsets)],
            batches,
        };
        wire::encode(&RelayFrame::Turn { turn: wire::encode(&turn), tag: [0; 8] })
    }

    /// Starts a new process on this machine: a player, a spectator, or the last one's heir.
    fn open(&mut self, at: usize, kind: u8) {
        let is_set = |bit: u8| self.style >> bit & 1 == 1;
        let mut builder = Session::<Tally>::builder()
            .seats(3)
            .start_at(if is_set(0) { 0 } else { 2 })
            .pacing(if is_set(1) { Pacing::Strict } else { Pacing::Realtime })
            .late_join(!is_set(2))
            .even_latency(is_set(3))
            .spectator_delay(Duration::from_millis(if is_set(4) { 300 } else { 0 }))
            .drop_timeout(Duration::from_secs(if is_set(5) { 30 } else { 1 }))
            .report_folder(None)
            .journal_folder(None)
            .predict(kind & 8 == 0)
            .seed(1);
        if kind % 8 == 7 {
            builder = builder.record_to(std::io::sink());
        }
        if self.ways.has_fallback {
            builder = builder.fallback(Route::new(Socket::default(), "room"));
        }
        if self.ways.is_hosted {
            builder = builder
                .migration(Nowhere)
                .relay_secret(RelaySecret::from_bytes([10 + at as u8; 32]));
        }
        if is_set(6) {
            builder = builder.slow_machine(SlowMachine::SlowsMatch);
        }
        if is_set(7) {
            builder = builder.password(if kind < 128 { "right" } else { "wrong" });
        }
        self.cut(at);
        let machine = &mut self.machines[at];
        machine.socket = Socket::default();
        let route = Route::new(machine.socket.clone(), "room");
        let opened = match (kind % 3, machine.token) {
            (1, _) => builder.watch(route),
            (2, Some(token)) => builder.seat_token(token).join(route),
            _ => builder.join_or_create(route, 7),
        };
        machine.session = Some(opened.unwrap());
    }

    fn run(&mut self, frames: u8) {
        for _ in 0..frames {
            (self.now, self.frames) = (self.now + FRAME, self.frames + 1);
            for at in 0..MACHINES {
                self.machines[at].update(self.now);
                self.carry_up(at);
                if self.machines[at].line.is_seized() {
                    let datagram = self.machines[at].line.keep_alive();
                    self.attack(at, Channel::Datagram, datagram);
                }
            }
            self.relay.advance(self.now);
            self.relay.check_invariants().unwrap();
            assert!(self.relay.next_wake().is_none_or(|wake| wake > self.now), "the relay spins");
            self.carry_down();
        }
    }

    fn carry_up(&mut self, at: usize) {
        let outputs = std::mem::take(&mut *self.machines[at].socket.outgoing.lock().unwrap());
        for output in outputs {
            match output {
                PeerOutput::Connect => self.connect(at),
                PeerOutput::Close => self.hang_up(at),
                PeerOutput::Send(channel, message) => {
                    self.carry(at, Hostile::Clients, channel, message)
                }
            }
        }
    }

    fn carry_down(&mut self) {
        while let Some(output) = self.relay.poll_output() {
            let find =
                |id| self.machines.iter().position(|machine| machine.line.connection == Some(id));
            match output {
                RelayOutput::Send { to, channel, message } => {
                    if let Some(at) = find(to) {
                        self.carry(at, Hostile::Relay, channel, message);
                    }
                }
                RelayOutput::Close(id) => find(id).into_iter().for_each(|at| self.cut(at)),
                RelayOutput::Log(line) => assert_plain(&line.to_string()),
            }
        }
    }

    fn carry(&mut self, at: usize, from: Hostile, channel: Channel, message: Vec<u8>) {
        let line = &mut self.machines[at].line;
        let is_hostile = from == self.hostile;
        if channel == Channel::Datagram {
            assert!(message.len() <= MAX_DATAGRAM_BYTES);
            if !line.passes(&message, is_hostile) {
                return;
            }
        }
        assert!(message.len() <= MAX_STREAM_MESSAGE_BYTES);
        if !is_hostile {
            return self.deliver(at, from, channel, message);
        }
        let mut messages = vec![message];
        if channel == Channel::Stream {
            self.heard.push(messages[0].clone());
            if from == Hostile::Relay {
                messages = line.swap_blob(messages.remove(0));
            }
        }
        for message in messages {
            let message = self.machines[at].line.alter(channel, message);
            self.attack(at, channel, message);
        }
    }

    fn forge(&mut self, at: usize, frame: Vec<u8>, times: u8) {
        for datagram in self.machines[at].line.forge(frame, usize::from(times % 8) + 1) {
            self.attack(at, Channel::Datagram, datagram);
        }
    }

    fn attack(&mut self, at: usize, channel: Channel, message: Vec<u8>) {
        let Machine { session, line, .. } = &self.machines[at];
        if self.hostile == Hostile::Clients && session.is_none() && line.connection.is_none() {
            self.connect(at);
        }
        self.deliver(at, self.hostile, channel, message);
    }

    fn deliver(&mut self, at: usize, from: Hostile, channel: Channel, message: Vec<u8>) {
        let Some(id) = self.machines[at].line.connection else { return };
        match from {
            Hostile::Clients => {
                self.relay.handle(self.now, ListenerEvent::Message(id, channel, message))
            }
            Hostile::Relay => self.machines[at].tell(TransportEvent::Message(channel, message)),
        }
    }

    fn connect(&mut self, at: usize) {
        self.hang_up(at);
        self.connections += 1;
        let id = ConnectionId(self.connections);
        self.machines[at].line.connection = Some(id);
        self.machines[at].tell(TransportEvent::Connected);
        let is_own = self.ways.is_hosted && at == 0;
        let address = if is_own { Address::OWN } else { Address(at as u128 / 2) };
        self.relay.handle(self.now, ListenerEvent::Connected(id, address));
    }

    fn hang_up(&mut self, at: usize) {
        if let Some(id) = self.machines[at].line.connection {
            self.machines[at].line = Line::default();
            self.relay.handle(self.now, ListenerEvent::Closed(id));
        }
    }

    fn cut(&mut self, at: usize) {
        self.hang_up(at);
        self.machines[at].tell(TransportEvent::Closed(TransportError::new("cut")));
    }
}

impl Machine<'_> {
    fn tell(&self, event: TransportEvent) {
        self.socket.incoming.lock().unwrap().push_back(event);
    }

    /// Plays a frame, and reads all that a game's interface would.
    fn update(&mut self, now: Duration) {
        let Some(session) = self.session.as_mut().filter(|_| now >= self.frozen_until) else {
            return;
        };
        glitch(self.has_glitch);
        match session.update(now) {
            Ok(frame) => assert!((0.0..=1.0).contains(&frame.alpha())),
            Err(error @ lockstride::SessionError::Panicked { .. }) => panic!("{error}"),
            Err(error) => assert_plain(&error.to_string()),
        }
        self.has_glitch = glitch(false);
        session.check_invariants().unwrap();
        session.seats().iter().for_each(|seat| assert_plain(&seat.name));
        std::hint::black_box((session.status(), session.stats(), session.seat()));
        self.token = session.seat_token().or(self.token);
    }

    /// Does something that a player may do. Being refused is fine.
    fn act(&mut self, action: u8, script: &mut Script<'_>) {
        let Some(session) = &mut self.session else { return };
        let seat = Seat::new(action / 16 % 4);
        let _ = match action % 16 {
            0 => session.chat(Audience::Everyone, "hello"),
            1 => session.send_message(Audience::Seats([seat].into_iter().collect()), script.run()),
            2 => session.pause(),
            3 => session.resume(),
            4 => session.set_speed(u32::from(script.byte()) * 4),
            5 => session.kick(seat),
            6 => session.adopt(seat),
            7 => session.resign(seat),
            8 => session.start(),
            9 => session.set_setup(&script.byte()),
            10 => session.set_player(seat, "name", action),
            11 if action & 64 != 0 => return session.set_predicting(action < 128),
            11 => return session.set_ready(action < 128),
            12 => return session.leave(),
            13 => session.send_as(seat, vec![0; usize::from(script.byte()) * 32]).map(drop),
            14 => return drop(session.save()),
            15 if action >= 128 => session.hold(script.run().to_vec(), script.byte().into()),
            _ => session.send(script.run().to_vec()).map(drop),
        };
    }
}

/// Its limits are low enough for a short script to reach.
fn new_relay(ways: Ways, keys: u8, life: u8) -> Relay {
    let mut limits = RelayLimits::default();
    (limits.rooms, limits.rooms_per_address, limits.spectators_per_room) = (3, 2, 2);
    (limits.password_tries_per_address, limits.turn_window_bytes) = (2, 4096);
    limits.command_bytes_per_second = 8192;
    let keys = if ways.has_fallback || ways.is_hosted { keys } else { 0 };
    let relay = Relay::new(RelaySecret::from_bytes([1 + keys; 32]), [life; 32], limits);
    if ways.is_hosted { relay.into_host(None) } else { relay }
}
