//! A rig that plays `Tally`, numbers what its players send, and keeps what each of them sees.

use std::time::Duration;

use lockstride::net::RelayLimits;
use lockstride::testing::{Link, Rig};
use lockstride::{
    Notice, Replay, Rng, Route, Seat, SeatToken, SendError, Session, SessionBuilder, SessionError,
    Status,
};

use crate::cues::CueCheck;
use crate::histories::Histories;
use crate::{Event, Lie, Order, Setup, Tally};

type Builder = SessionBuilder<Tally>;
type Opened = Result<Session<Tally>, SessionError>;

/// A link from its text.
pub fn link(text: &str) -> Link {
    text.parse().expect("a link")
}

/// So many seconds.
pub fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// So many milliseconds.
pub fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A match of `Tally` under way.
pub struct Table {
    /// For faults. Peers are added, killed and restarted through the table.
    pub rig: Rig<Tally>,
    /// Each player sends a note in one of this many frames; none while it is 0.
    pub frames_per_note: u32,
    /// How each peer predicts, from the next process that it gets. One that is left out doesn't.
    pub foresights: Vec<Foresight>,
    /// Whether players hold something in each frame, which changes with each note.
    pub(crate) holds: bool,
    /// Whether players end any pause that they see.
    pub(crate) resumes: bool,
    /// How many peers the match started with.
    pub(crate) founders: usize,
    pub(crate) diaries: Vec<Diary>,
    pub(crate) senders: Vec<Sender>,
    /// Each peer that has been set to diverge, with the tick.
    pub(crate) wrongs: Vec<(usize, u64)>,
    pub(crate) liar: Option<usize>,
    lie: Option<Lie>,
    /// Whether the faults may leave a peer without a second honest witness.
    pub may_be_disputed: bool,
    /// The match's `snapshot_interval`.
    pub hash_interval: u64,
    /// Whether the faults may leave too few players to say that theirs is the match itself.
    pub may_be_fork: bool,
    carriage: Carriage,
    pub(crate) histories: Histories,
    rng: Rng,
}

/// What carries a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carriage {
    /// The rig's relay.
    OneRelay,
    /// That, with so many fallbacks.
    Fallbacks(usize),
    /// Peer 0's game.
    Hosted,
}

/// How a peer predicts.
#[derive(Clone, Copy, Debug)]
pub struct Foresight {
    /// Whether it does.
    pub is_on: bool,
    /// In ticks.
    pub input_delay: u8,
    /// In ticks.
    pub max_depth: u8,
}

/// How a process ends.
#[derive(Clone, Copy, Debug)]
pub enum Death {
    /// By SIGKILL.
    Killed,
    /// By a power cut, which tears what its journal was writing.
    PowerCut,
    /// With its disk, so that only its seat token is left.
    Wiped,
    /// By an early return, which drops its session.
    Dropped,
}

/// What one peer's present process has seen.
#[derive(Default)]
pub struct Diary {
    /// Its notices, each with the time at which it came.
    pub notices: Vec<(Duration, Notice)>,
    /// The tick and the seat of each note that it has run.
    pub notes: Vec<(u64, Seat)>,
    /// Each status that it has entered, with the time.
    pub statuses: Vec<(Duration, Status)>,
    token: Option<SeatToken>,
    pub(crate) cues: CueCheck,
    /// What its player holds.
    pub(crate) held: u8,
    /// Whether it carries the match, or its last process did.
    pub is_host: bool,
    /// It has lost a journal, with the successors that it knew of.
    pub(crate) was_wiped: bool,
    /// The seat that this process has resigned, and that an earlier one has.
    pub(crate) resigned: Option<Seat>,
    pub(crate) resigned_before: Option<Seat>,
    pub(crate) was_killed: bool,
    pub(crate) is_spectator: bool,
}

/// One process's time on one seat.
pub(crate) struct Sender {
    pub(crate) peer: usize,
    pub(crate) seat: Seat,
    pub(crate) sent: u32,
    pub(crate) is_killed: bool,
    /// An earlier process has resigned the seat, and died without knowing whether that has counted.
    pub(crate) follows_resignation: bool,
}

impl Diary {
    /// Whether this is a player's process that was there before the other's last loss of its relay.
    pub(crate) fn has_met(&self, other: &Self) -> bool {
        let since = |diary: &Self, index: usize| diary.statuses.get(index).map(|&(at, _)| at);
        !self.is_spectator && since(self, 0) < since(other, other.statuses.len().saturating_sub(1))
    }

    /// The latencies of its commands that ran from this time on.
    pub fn latencies_since(&self, since: Duration) -> Vec<Duration> {
        let latency = |(at, notice): &(Duration, Notice)| match notice {
            Notice::CommandRan { latency, .. } if *at >= since => Some(*latency),
            _ => None,
        };
        self.notices.iter().filter_map(latency).collect()
    }

    /// The desync reports that it has written.
    pub fn reports(&self) -> impl Iterator<Item = &Replay> {
        self.notices.iter().filter_map(|(_, notice)| match notice {
            Notice::DesyncReport { report, .. } => Some(report),
            _ => None,
        })
    }

    /// The mean latency of its commands that ran from this time on.
    pub fn mean_latency_since(&self, since: Duration) -> Duration {
        let latencies = self.latencies_since(since);
        latencies.iter().sum::<Duration>() / u32::try_from(latencies.len()).expect("a few")
    }
}

impl Table {
    /// A relay, and nobody yet.
    pub fn new(seed: u64) -> Self {
        Self::with_limits(seed, RelayLimits::default())
    }

    /// The same, with these limits.
    pub fn with_limits(seed: u64, limits: RelayLimits) -> Self {
        let (rig, rng) = (Rig::with_limits(seed, limits), Rng::stream(seed, 1));
        Self {
            rig,
            frames_per_note: 0,
            foresights: Vec::new(),
            holds: false,
            resumes: false,
            founders: 0,
            diaries: Vec::new(),
            senders: Vec::new(),
            wrongs: Vec::new(),
            liar: None,
            lie: None,
            may_be_disputed: false,
            hash_interval: 1,
            may_be_fork: false,
            carriage: Carriage::OneRelay,
            histories: Histories::default(),
            rng,
        }
    }

    /// A match of players on one kind of link, in play, with peer N on seat N.
    pub fn playing(players: u8, link: Link, options: impl FnOnce(Builder) -> Builder) -> Self {
        let mut table = Self::new(1);
        table.start(&vec![link; players.into()], Setup::default(), options);
        table
    }

    /// Chooses what carries the match, before it starts.
    pub fn set_carriage(&mut self, carriage: Carriage) {
        self.carriage = carriage;
        if let Carriage::Fallbacks(count) = carriage {
            for _ in 0..count {
                self.rig.add_fallback();
            }
        }
    }

    /// Seats a player for each link, peer N on seat N, and runs until all are in play.
    pub fn start(
        &mut self,
        links: &[Link],
        setup: Setup,
        options: impl FnOnce(Builder) -> Builder,
    ) {
        assert!(self.try_start(links, setup, options), "it never started: {}", self.describe());
    }

    /// The same. False if a link is so bad that a first connection times out, which is no fault.
    pub(crate) fn try_start(
        &mut self,
        links: &[Link],
        setup: Setup,
        options: impl FnOnce(Builder) -> Builder,
    ) -> bool {
        self.founders = links.len();
        let seats = u8::try_from(links.len()).expect("a few players");
        if self.carriage == Carriage::Hosted {
            let build = self.build_of(0);
            self.diaries.push(Diary { is_host: true, ..Diary::default() });
            let added = self.rig.add_host(links[0], |builder, listener| {
                options(build(builder).seats(seats)).host_on(listener, setup)
            });
            added.expect("valid options");
        } else {
            self.add(links[0], |builder, room| options(builder.seats(seats)).create(room, setup));
        }
        self.wait_until(|table| table.session(0).status() != Status::Connecting);
        for (seat, &link) in (0..).zip(links).skip(1) {
            self.add(link, |builder, room| builder.seat(Seat::new(seat)).join(room));
        }
        let has_timed_out = |table: &Self| {
            table
                .sessions()
                .any(|(_, one)| matches!(one.error(), Some(SessionError::Unreachable(_))))
        };
        self.wait_until(|table| {
            has_timed_out(table) || table.sessions().all(|(_, one)| one.tick() > 0)
        });
        !has_timed_out(self)
    }

    /// Adds a peer.
    pub fn add(&mut self, link: Link, open: impl FnOnce(Builder, Route) -> Opened) -> usize {
        let build = self.build_of(self.rig.peers());
        self.diaries.push(Diary::default());
        self.rig.add(link, |builder, room| open(build(builder), room)).expect("valid options")
    }

    /// Adds a spectator.
    pub fn watch(&mut self, link: Link) -> usize {
        let peer = self.add(link, |builder, room| builder.watch(room));
        self.diaries[peer].is_spectator = true;
        peer
    }

    /// Gives this peer a lying build, before it is added.
    pub fn set_liar(&mut self, peer: usize, lie: Lie) {
        (self.liar, self.lie) = (Some(peer), Some(lie));
        self.wrongs.push((peer, lie.from));
    }

    fn build_of(&self, peer: usize) -> impl FnOnce(Builder) -> Builder + use<> {
        let lie = self.lie.filter(|_| self.liar == Some(peer));
        let foresight = self.foresights.get(peer).copied();
        move |builder| {
            let builder =
                builder.configure(move |state| lie.into_iter().for_each(|lie| state.lie(lie)));
            foresight.into_iter().fold(builder, |builder, it| {
                builder.predict(it.is_on).input_delay(it.input_delay).max_prediction(it.max_depth)
            })
        }
    }

    /// Ends a peer's process without a word.
    pub fn kill(&mut self, peer: usize) {
        self.end(peer, Death::Killed);
    }

    /// Ends it in any way.
    pub fn end(&mut self, peer: usize, death: Death) {
        let token = match death {
            Death::Killed => self.rig.kill(peer),
            Death::PowerCut => self.rig.cut_power(peer),
            Death::Wiped => self.rig.wipe(peer),
            Death::Dropped => self.rig.take(peer).and_then(|session| session.seat_token()),
        };
        let token = token.or(self.diaries[peer].token);
        let is_host = self.diaries[peer].is_host && !matches!(death, Death::Wiped);
        let was_wiped = self.diaries[peer].was_wiped || matches!(death, Death::Wiped);
        let cues = CueCheck::after(&mut self.diaries[peer].cues);
        let resigned_before = self.diaries[peer].resigned.or(self.diaries[peer].resigned_before);
        self.diaries[peer] = Diary {
            token,
            cues,
            is_host,
            was_wiped,
            resigned_before,
            was_killed: true,
            ..Diary::default()
        };
        self.histories.forget(peer);
        let own = self.senders.iter_mut().filter(|sender| sender.peer == peer);
        own.for_each(|sender| sender.is_killed = true);
    }

    /// Gives a killed peer a new process, with its seat token. One that was the host hosts again.
    pub fn rejoin(&mut self, peer: usize) {
        if !self.diaries[peer].is_host {
            return self.rejoin_as_guest(peer);
        }
        let token = self.diaries[peer].token.expect("it had been let in");
        let build = self.build_of(peer);
        let hosted = self.rig.restart_host(peer, |builder, listener| {
            build(builder).seat_token(token).host_on(listener, Setup::default())
        });
        hosted.expect("valid options");
    }

    /// The same, by the invite that the others have now.
    pub fn rejoin_as_guest(&mut self, peer: usize) {
        self.diaries[peer].is_host = false;
        let token = self.diaries[peer].token.expect("it had been let in");
        let build = self.build_of(peer);
        let rejoined =
            self.rig.restart(peer, |builder, room| build(builder).seat_token(token).join(room));
        rejoined.expect("valid options");
    }

    /// Flips a bit of a peer's digest after the step of this tick.
    pub fn corrupt(&mut self, peer: usize, tick: u64) {
        self.spoil(peer, tick, false);
    }

    /// The same, and marks the state, so that no match may end on it undisputed.
    pub fn taint(&mut self, peer: usize, tick: u64) {
        self.spoil(peer, tick, true);
    }

    fn spoil(&mut self, peer: usize, tick: u64, is_marked: bool) {
        self.wrongs.push((peer, tick));
        let bit = 1 << (self.wrongs.len() % 64);
        self.rig.corrupt(peer, tick, move |state| {
            state.digest ^= bit;
            state.is_tainted |= is_marked;
        });
    }

    /// A peer's session, which must be running.
    pub fn session(&self, peer: usize) -> &Session<Tally> {
        self.rig.session(peer).expect("a running peer")
    }

    /// The same, to act on.
    pub fn session_mut(&mut self, peer: usize) -> &mut Session<Tally> {
        self.rig.session_mut(peer).expect("a running peer")
    }

    /// The sessions that are running, each with its peer's number.
    pub fn sessions(&self) -> impl Iterator<Item = (usize, &Session<Tally>)> {
        (0..self.rig.peers()).filter_map(|peer| Some((peer, self.rig.session(peer)?)))
    }

    /// A peer's state, which it must have.
    pub fn state(&self, peer: usize) -> &Tally {
        self.session(peer).current().expect("a state")
    }

    /// What a peer has seen.
    pub fn diary(&self, peer: usize) -> &Diary {
        &self.diaries[peer]
    }

    /// Sends a peer's next note.
    pub fn send(&mut self, peer: usize, padding_bytes: usize) -> Result<(), SendError> {
        let seat = self.session(peer).seat().ok_or(SendError::NoSeat)?;
        self.send_as(peer, seat, padding_bytes)
    }

    /// The same, for any of its seats.
    pub fn send_as(&mut self, peer: usize, seat: Seat, bytes: usize) -> Result<(), SendError> {
        let is_it =
            |sender: &Sender| (sender.peer, sender.seat, sender.is_killed) == (peer, seat, false);
        let index = self.senders.iter().position(is_it).unwrap_or_else(|| {
            let follows_resignation = self.diaries[peer].resigned_before == Some(seat);
            self.senders.push(Sender {
                peer,
                seat,
                sent: 0,
                is_killed: false,
                follows_resignation,
            });
            self.senders.len() - 1
        });
        let (sender, number) = (index as u32, self.senders[index].sent);
        let note = Order::Note { sender, number, padding: vec![7; bytes].into() };
        self.session_mut(peer).send_as(seat, note)?;
        self.senders[index].sent += 1;
        Ok(())
    }

    /// Runs for this long.
    pub fn run_for(&mut self, time: Duration) {
        self.run_until(time, |_| false);
    }

    /// Runs until the test passes after a frame, and says how long that took. None after `most`.
    pub fn run_until(
        &mut self,
        most: Duration,
        mut test: impl FnMut(&Self) -> bool,
    ) -> Option<Duration> {
        let start = self.rig.now();
        while !test(self) {
            let peer = self.rig.next_frame(start + most)?;
            self.write_diary(peer);
            if self.carriage != Carriage::OneRelay {
                self.histories.follow(self.rig.now(), peer, &self.rig[peer]);
            }
            if self.resumes && matches!(self.session(peer).status(), Status::Paused { .. }) {
                // Those who may not are denied, and those who ask too often are refused.
                let _ = self.session_mut(peer).resume();
            }
            if self.frames_per_note > 0 && self.rng.odds(1, self.frames_per_note) {
                // A player that can't send now has nothing counted against it.
                let _ = self.send(peer, 4);
                self.diaries[peer].held = self.diaries[peer].held % 7 + 1;
            }
            if self.holds {
                let held = self.diaries[peer].held;
                let _ = self.session_mut(peer).hold(Order::Hold(held), (held & 1).into());
            }
        }
        Some(self.rig.now() - start)
    }

    /// Runs until the test passes, and says how long that took.
    ///
    /// # Panics
    /// After two minutes.
    #[track_caller]
    pub fn wait_until(&mut self, test: impl FnMut(&Self) -> bool) -> Duration {
        match self.run_until(seconds(120), test) {
            Some(time) => time,
            None => panic!("it never happened: {}", self.describe()),
        }
    }

    fn write_diary(&mut self, peer: usize) {
        let (now, diary) = (self.rig.now(), &mut self.diaries[peer]);
        let Some(frame) = self.rig.session(peer).map(Session::frame) else { return };
        diary.notices.extend(frame.notices().iter().map(|notice| (now, notice.clone())));
        diary.notes.extend(frame.events().map(|emitted| {
            let Event::Ran(seat) = emitted.event;
            (emitted.tick, seat)
        }));
        if peer < self.foresights.len() {
            diary.cues.follow(frame);
        }
        for notice in frame.notices() {
            if let Notice::Moved { is_host, .. } = notice {
                diary.is_host = *is_host;
            }
        }
        let status = frame.status();

        if diary.statuses.last().is_none_or(|&(_, last)| last != status) {
            diary.statuses.push((now, status));
        }
    }
}
