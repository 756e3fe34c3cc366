//! The players: real peers on real sockets, with no game behind them.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use lockstride_net::{Carrier, Client, RelayUrl};
use lockstride_proto::{
    Blob, Claim, Identity, Intent, Opening, Peer, PeerConfig, PeerEvent, PeerTask, Phase, Progress,
    RoomOptions, RoomSpec, Transport,
};

const SEATS: u8 = 4;
const FRAME: Duration = Duration::from_micros(16_667);
const COMMAND_INTERVAL: Duration = Duration::from_secs(1);
const COMMAND_BYTES: usize = 40;
const JOIN_TIME: Duration = Duration::from_secs(30);

/// How often sockets are looked at. It is part of the lateness that peers see.
const POLL_INTERVAL: Duration = Duration::from_micros(500);

/// Rooms open this far apart. It doesn't divide a turn, so their turns are spread, as in life.
const ROOM_INTERVAL: Duration = Duration::from_micros(19_100);

pub(crate) struct Load {
    url: RelayUrl,
    origin: Instant,
    players: Vec<Player>,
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
}

struct Player {
    peer: Peer,
    client: Client,
    next_frame: Duration,
    next_command: Duration,
    /// The length of all the turns that have come.
    game_time: Duration,
    /// When each recent turn came, less the game time before it.
    offsets: Vec<Duration>,
}

impl Load {
    pub(crate) fn new(url: RelayUrl) -> Self {
        Self { url, origin: Instant::now(), players: Vec::new() }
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
            if self.players.len() < connections && Instant::now() >= next_room {
                next_room += ROOM_INTERVAL;
                let room = format!("room {}", self.players.len());
                for _ in 0..SEATS {
                    self.players.push(Player::new(&self.url, &room, self.origin.elapsed())?);
                }
            }
            self.poll(&mut Observed::default())?;
        }
        Ok(())
    }

    pub(crate) fn play(&mut self, time: Duration) -> Result<Observed> {
        self.players.iter_mut().for_each(|player| player.offsets.clear());
        let (started, mut observed) = (Instant::now(), Observed::default());
        while started.elapsed() < time {
            self.poll(&mut observed)?;
        }
        for room in self.players.chunks(SEATS.into()) {
            let offsets = room.iter().flat_map(|player| &player.offsets);
            let timetable = offsets.clone().min().copied().unwrap_or_default();
            observed.lateness.extend(offsets.map(|&offset| offset - timetable));
        }
        observed.lateness.sort_unstable();
        Ok(observed)
    }

    fn poll(&mut self, observed: &mut Observed) -> Result<()> {
        std::thread::sleep(POLL_INTERVAL);
        self.players.iter_mut().try_for_each(|player| player.poll(self.origin, observed))
    }
}

impl Drop for Load {
    /// Closes all at once, as each client's own drop would wait in turn.
    fn drop(&mut self) {
        self.players.iter_mut().for_each(|player| player.client.close());
    }
}

impl Observed {
    pub(crate) fn lateness_at(&self, quantile: f64) -> Option<Duration> {
        self.lateness.get((self.lateness.len() as f64 * quantile) as usize).copied()
    }
}

impl Player {
    fn new(url: &RelayUrl, room: &str, now: Duration) -> Result<Self> {
        let options = RoomOptions { seats: SEATS, start_at: SEATS, ..RoomOptions::default() };
        let opening = Opening::at_start(options.tick_rate);
        let setup = Blob::new(vec![0; 1024]);
        let peer = Peer::new(PeerConfig {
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
        })?;
        Ok(Self {
            peer,
            client: Client::new(url.clone()).only(Carrier::WebTransport),
            next_frame: now,
            next_command: now,
            game_time: Duration::ZERO,
            offsets: Vec::new(),
        })
    }

    /// Takes in what has come at once, to time it, but plays 60 frames a second as a game does.
    fn poll(&mut self, origin: Instant, observed: &mut Observed) -> Result<()> {
        while let Some(event) = self.client.poll() {
            self.peer.handle(origin.elapsed(), event);
        }
        let now = origin.elapsed();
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
        if now >= self.next_frame {
            self.next_frame = now.max(self.next_frame + FRAME);
            self.frame(now)?;
            observed.breaks += u64::from(self.peer.phase() != Phase::Running);
        }
        Ok(())
    }

    fn frame(&mut self, now: Duration) -> Result<()> {
        self.peer.advance(now);
        if let Some(error) = self.peer.error() {
            bail!("a peer has failed: {error:?}");
        }
        while let Some(task) = self.peer.next_task() {
            if let PeerTask::Start(_) = task {
                self.peer.note_progress(Progress::default());
            }
        }
        while let Some(input) = self.peer.take_tick() {
            self.peer.note_progress(Progress { tick: input.tick + 1, ..Progress::default() });
        }
        let seat = self.peer.room().and_then(|room| room.mine().first());
        if let Some(seat) = seat.filter(|_| !self.game_time.is_zero() && now >= self.next_command) {
            self.next_command = now + COMMAND_INTERVAL;
            self.peer.send(seat, vec![0; COMMAND_BYTES])?;
        }
        self.peer.send_to(&mut self.client);
        Ok(())
    }
}
