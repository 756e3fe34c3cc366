//! The players: real peers on real connections, with no game behind them.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use lockstride_proto::{
    Blob, Channel, Claim, Identity, Intent, Opening, Peer, PeerConfig, PeerEvent, PeerOutput,
    PeerTask, Phase, Progress, RoomOptions, RoomSpec, TransportEvent,
};
use quinn_proto::Connection;

use crate::bare::{Datagram, Trace};
use crate::quic::{Clients, Traffic};
use crate::session::Session;

const SEATS: u8 = 4;
const FRAME: Duration = Duration::from_micros(16_667);
const COMMAND_INTERVAL: Duration = Duration::from_secs(1);
const COMMAND_BYTES: usize = 40;
const JOIN_TIME: Duration = Duration::from_secs(30);

/// A relay takes 128 handshakes at once from one address.
const MAX_JOINING: usize = 120;

/// Rooms open this far apart. It doesn't divide a turn, so their turns are spread, as in life.
const ROOM_INTERVAL: Duration = Duration::from_micros(7_300);

pub(crate) struct Load {
    clients: Clients,
    origin: Instant,
    players: Vec<Player>,
    /// When each player's next frame is due.
    frames: Vec<Duration>,
}

/// What the peers saw in a while.
#[derive(Default)]
pub(crate) struct Observed {
    /// For each turn and peer, in rising order: how far it was behind the room's timetable, which
    /// is set by the most punctual arrival of any turn in that room.
    pub(crate) lateness: Vec<Duration>,
    pub(crate) commands_run: u64,
    /// How often a peer was out of its match, or a room's clock stood still.
    pub(crate) breaks: u64,
    pub(crate) trace: Trace,
    pub(crate) up: Traffic,
    pub(crate) down: Traffic,
}

struct Player {
    index: usize,
    peer: Peer,
    session: Session,
    next_command: Duration,
    /// The length of all the turns that have come.
    game_time: Duration,
    /// When each recent turn came, less the game time before it.
    offsets: Vec<Duration>,
}

impl Load {
    pub(crate) fn new(relay: SocketAddr, round_trip: Duration) -> Result<Self> {
        let clients = Clients::new(relay, round_trip)?;
        Ok(Self { clients, origin: Instant::now(), players: Vec::new(), frames: Vec::new() })
    }

    pub(crate) fn connections(&self) -> usize {
        self.players.len()
    }

    /// Opens rooms until there are this many players, all in running matches.
    pub(crate) fn grow_to(&mut self, connections: usize) -> Result<()> {
        let started = Instant::now();
        let mut next_room = started;
        let is_playing = |player: &Player| !player.game_time.is_zero();
        while self.players.len() < connections || !self.players.iter().all(is_playing) {
            ensure!(started.elapsed() < JOIN_TIME, "the matches did not start in {JOIN_TIME:?}");
            let joining = self.players.iter().filter(|player| !is_playing(player)).count();
            if self.players.len() < connections
                && joining < MAX_JOINING
                && Instant::now() >= next_room
            {
                next_room = Instant::now().max(next_room + ROOM_INTERVAL);
                let room = format!("room {}", self.players.len());
                for seat in 0..SEATS {
                    let now = self.origin.elapsed();
                    self.players.push(Player::new(self.players.len(), &room, now)?);
                    self.frames.push(now + FRAME * u32::from(seat) / u32::from(SEATS));
                    self.clients.connect()?;
                }
            }
            self.poll(&mut Observed::default())?;
        }
        Ok(())
    }

    pub(crate) fn play(&mut self, time: Duration) -> Result<Observed> {
        self.players.iter_mut().for_each(|player| player.offsets.clear());
        (self.clients.up, self.clients.down) = Default::default();
        let (started, mut observed) = (self.origin.elapsed(), Observed::default());
        while self.origin.elapsed() < started + time {
            self.poll(&mut observed)?;
        }
        for room in self.players.chunks(SEATS.into()) {
            let offsets = room.iter().flat_map(|player| &player.offsets);
            let timetable = offsets.clone().min().copied().unwrap_or_default();
            observed.lateness.extend(offsets.map(|&offset| offset - timetable));
        }
        observed.lateness.sort_unstable();
        observed.trace.count_from(started);
        Ok(Observed { up: self.clients.up, down: self.clients.down, ..observed })
    }

    /// Takes in what has come at once, to time it, but plays 60 frames a second as a game does.
    fn poll(&mut self, observed: &mut Observed) -> Result<()> {
        let stirred = self.clients.poll();
        let now = self.origin.elapsed();
        for index in stirred {
            self.players[index].receive(now, self.clients.get(index), observed)?;
            self.clients.flush(index);
        }
        for (index, frame) in self.frames.iter_mut().enumerate() {
            if *frame > now {
                continue;
            }
            // Frames that were missed are left out, so that the players' stay spread.
            while *frame <= now {
                *frame += FRAME;
            }
            if self.players[index].frame(now, self.clients.get(index), observed)? {
                self.clients.flush(index);
            }
        }
        Ok(())
    }
}

impl Observed {
    pub(crate) fn lateness_at(&self, quantile: f64) -> Option<Duration> {
        self.lateness.get((self.lateness.len() as f64 * quantile) as usize).copied()
    }
}

impl Player {
    fn new(index: usize, room: &str, now: Duration) -> Result<Self> {
        let options = RoomOptions { seats: SEATS, start_at: SEATS, ..RoomOptions::default() };
        let opening = Opening::at_start(options.tick_rate);
        let setup = Blob::new(vec![0; 1024]);
        let mut peer = Peer::new(PeerConfig {
            identity: Identity { game: "bench".into(), version: 1, rules_revision: 1, layout: 0 },
            room: room.into(),
            password: None,
            ticket: None,
            intent: Intent::JoinOrCreate(RoomSpec::new(options, Some(1), &setup, opening)),
            setup: Some(setup),
            claims: vec![Claim::default()],
            spectator_name: String::new(),
            token: None,
            ready: true,
            reconnect_timeout: JOIN_TIME,
            fallbacks: 0,
            follows_successors: false,
            is_referee: false,
        })?;
        peer.advance(now);
        peer.flush();
        ensure!(matches!(peer.poll_output(), Some(PeerOutput::Connect)), "a peer won't connect");
        Ok(Self {
            index,
            peer,
            session: Session::default(),
            next_command: now,
            game_time: Duration::ZERO,
            offsets: Vec::new(),
        })
    }

    fn receive(
        &mut self,
        now: Duration,
        connection: &mut Connection,
        observed: &mut Observed,
    ) -> Result<()> {
        while let Some(event) = self.session.poll(connection)? {
            if let TransportEvent::Message(Channel::Datagram, message) = &event {
                observed.trace.down.push(Datagram::carrying(message, now, self.index));
            }
            self.peer.handle(now, event);
        }
        while let Some(event) = self.peer.poll_event() {
            match event {
                PeerEvent::Turn { length, after_break, .. } => {
                    observed.breaks += u64::from(after_break);
                    self.offsets.push(now.saturating_sub(self.game_time));
                    self.game_time += length;
                }
                PeerEvent::CommandRan { .. } => observed.commands_run += 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// Says whether it has sent anything.
    fn frame(
        &mut self,
        now: Duration,
        connection: &mut Connection,
        observed: &mut Observed,
    ) -> Result<bool> {
        self.peer.advance(now);
        if let Some(error) = self.peer.error() {
            bail!("a peer has failed: {error:?}");
        }
        observed.breaks += u64::from(self.peer.phase() != Phase::Running);
        while let Some(task) = self.peer.next_task() {
            match task {
                PeerTask::Start(_) => self.peer.note_progress(Progress::default()),
                PeerTask::SaveState => self.peer.provide_state(&[]),
                _ => {}
            }
        }
        while let Some(input) = self.peer.take_tick() {
            self.peer.note_progress(Progress { tick: input.tick + 1, ..Progress::default() });
        }
        if !self.game_time.is_zero()
            && now >= self.next_command
            && let Some(seat) = self.peer.room().and_then(|room| room.mine().first())
        {
            self.next_command = now + COMMAND_INTERVAL;
            self.peer.send(seat, vec![0; COMMAND_BYTES])?;
        }

        self.peer.flush();
        let mut has_sent = false;
        while let Some(output) = self.peer.poll_output() {
            let PeerOutput::Send(channel, message) = output else {
                bail!("a peer has given up its connection");
            };
            if channel == Channel::Datagram {
                observed.trace.up.push(Datagram::carrying(&message, now, self.index));
            }
            self.session.send(connection, channel, &message)?;
            has_sent = true;
        }
        Ok(has_sent)
    }
}
