//! A bot at a session: when it gives orders, and what it measures.

use std::ops::Range;
use std::time::Duration;

use archers_rules::{Battle, Command, Event, bot};
use lockstride::{Notice, Rng, Seat, Session, Stats, Status};

use crate::figures::{DesyncFigures, PeerFigures, RateChange, Spread};

/// The time between orders, in microseconds. It varies so that they fall anywhere within a turn.
const PAUSE_US: Range<u64> = 750_000..1_250_000;
/// After a frame this long the state is stale, so the bot first lets it catch up.
const LONG_FRAME: Duration = Duration::from_secs(1);
/// The last order leaves this long before the end, and so many round trips more.
const QUIET_TIME: Duration = Duration::from_millis(1500);
const QUIET_ROUND_TRIPS: u32 = 8;

/// It can outlive a session, and then adds up the figures of all that it has played.
pub(crate) struct Player {
    /// What it has found out each time that it diverged.
    pub(crate) desyncs: Vec<DesyncFigures>,
    /// The files that it has failed to write, in words.
    pub(crate) mishaps: Vec<String>,
    /// The ticks that each repair has run again, from the first wrong one.
    pub(crate) repaired: Vec<Range<u64>>,
    /// How often its session was killed.
    pub(crate) kills: u32,
    rng: Rng,
    seat: Option<Seat>,
    last_frame: Duration,
    next_order: Option<Duration>,
    /// When it first had a state, and when it last had a new one.
    played: Option<Range<Duration>>,
    tick: u64,
    longest_stall: Duration,
    moves: u32,
    /// The sequence numbers that `send` accepted,
    sent: Vec<u32>,
    /// and those of them that had not run here when their session was killed.
    abandoned: Vec<u32>,
    latencies: Vec<Duration>,
    felt_latencies: Vec<Duration>,
    tick_rates: Vec<RateChange>,
    /// What came before the match, which is left out.
    lobby: Totals,
    /// What earlier sessions counted.
    earlier: Totals,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    stalled: Duration,
    bytes_up: u64,
    bytes_down: u64,
    loads: u32,
    repairs: u32,
    rollbacks: u64,
    ticks_rerun: u64,
}

impl Totals {
    fn plus(self, stats: &Stats) -> Self {
        Self {
            stalled: self.stalled + stats.stalled,
            bytes_up: self.bytes_up + stats.bytes_up,
            bytes_down: self.bytes_down + stats.bytes_down,
            loads: self.loads + stats.loads,
            repairs: self.repairs + stats.repairs,
            rollbacks: self.rollbacks + stats.rollbacks,
            ticks_rerun: self.ticks_rerun + stats.ticks_rerun,
        }
    }
}

impl Player {
    pub(crate) fn new(rng: Rng) -> Self {
        Self {
            desyncs: Vec::new(),
            mishaps: Vec::new(),
            repaired: Vec::new(),
            kills: 0,
            rng,
            seat: None,
            last_frame: Duration::ZERO,
            next_order: None,
            played: None,
            tick: 0,
            longest_stall: Duration::ZERO,
            moves: 0,
            sent: Vec::new(),
            abandoned: Vec::new(),
            latencies: Vec::new(),
            felt_latencies: Vec::new(),
            tick_rates: Vec::new(),
            lobby: Totals::default(),
            earlier: Totals::default(),
        }
    }

    /// Looks at the frame that the session has just made, and gives an order if one is due and
    /// `ticks_left` leaves it the time to run.
    pub(crate) fn play(&mut self, session: &mut Session<Battle>, now: Duration, ticks_left: u64) {
        self.observe(session, now);
        let has_slept = now - std::mem::replace(&mut self.last_frame, now) > LONG_FRAME;
        if session.current().is_none() || has_slept {
            self.next_order = None;
        } else if self.next_order.is_none_or(|due| due <= now) {
            let pause = Duration::from_micros(self.rng.range(PAUSE_US));
            let is_due = self.next_order.is_some();
            self.next_order = Some(now + if is_due { pause } else { pause / 2 });
            if is_due && has_time(session, ticks_left) {
                self.give_order(session);
            }
        }
    }

    /// Notes that its session is about to be killed.
    pub(crate) fn lose(&mut self, session: &Session<Battle>) {
        self.kills += 1;
        self.earlier = self.earlier.plus(&session.stats());
        if let Some(run) = self.own_commands_run(session) {
            let next = run.last().map_or(0, |last| last + 1);
            self.abandoned.extend(self.sent.iter().filter(|&&sequence| sequence >= next));
        }
    }

    /// The sequence numbers that must have run, given those that have: all that it sent, but for
    /// any that died with their session.
    pub(crate) fn commands_due(&self, run: &[u32]) -> Vec<u32> {
        let is_lost = |sequence| self.abandoned.contains(sequence) && !run.contains(sequence);
        self.sent.iter().filter(|sequence| !is_lost(sequence)).copied().collect()
    }

    pub(crate) fn figures(&self, session: &Session<Battle>) -> PeerFigures {
        let totals = self.earlier.plus(&session.stats());
        let time = self.played.as_ref().map_or(Duration::ZERO, |it| it.end - it.start);
        let per_second = |bytes: u64| (bytes as f64 / time.as_secs_f64().max(0.05)).round() as u64;
        let due = self.own_commands_run(session).map(|run| self.commands_due(&run).len());
        let sides = session.current().map_or(&[][..], Battle::sides);
        PeerFigures {
            seat: self.seat.map(Seat::number),
            hash: format!("{:016x}", session.hash()),
            ticks: session.tick(),
            commands_sent: self.sent.len() as u64,
            commands_lost: due.map_or(0, |due| self.sent.len() - due) as u64,
            commands_run: sides.iter().map(|side| side.tally().count()).sum(),
            own_commands_run: self.own_commands_run(session).map_or(0, |run| run.len() as u64),
            commands_in_order: sides
                .iter()
                .all(|side| side.tally().sequences().eq(0..side.tally().count() as u32)),
            latency_ms: Spread::of(&self.latencies),
            felt_latency_ms: Spread::of(match session.is_predicting() {
                true => &self.felt_latencies,
                false => &self.latencies,
            }),
            rollbacks: totals.rollbacks,
            ticks_rerun: totals.ticks_rerun,
            stalled_ms: totals.stalled.as_micros().div_ceil(1000) as u64,
            longest_stall_ms: self.longest_stall.as_millis() as u64,
            moves: self.moves,
            forked: session.is_fork(),
            up_bytes_per_s: per_second(totals.bytes_up - self.lobby.bytes_up),
            down_bytes_per_s: per_second(totals.bytes_down - self.lobby.bytes_down),
            repairs: totals.repairs,
            loads: totals.loads,
            tick_rates: self.tick_rates.clone(),
        }
    }

    fn own_commands_run(&self, session: &Session<Battle>) -> Option<Vec<u32>> {
        Some(session.current()?.sides().get(self.seat?.index())?.tally().sequences().collect())
    }

    fn observe(&mut self, session: &Session<Battle>, now: Duration) {
        let frame = session.frame();
        self.seat = session.seat().or(self.seat);
        match &mut self.played {
            Some(played) if frame.confirmed_tick() != self.tick => {
                self.longest_stall = self.longest_stall.max(now - played.end);
                played.end = now;
            }
            None if frame.current().is_some() => {
                (self.played, self.lobby) = (Some(now..now), self.earlier.plus(&session.stats()));
            }
            _ => {}
        }
        self.tick = frame.confirmed_tick();
        for notice in frame.notices() {
            match notice {
                Notice::CommandRan { latency, .. } => self.latencies.push(*latency),
                Notice::CommandShown { latency, .. } => self.felt_latencies.push(*latency),
                Notice::Moved { .. } => self.moves += 1,
                Notice::RecordingStopped { reason, .. } => {
                    self.mishaps.push(format!("the recording stopped: {reason}"));
                }
                Notice::JournalFailed { reason, .. } => eprintln!("no journal is kept: {reason}"),
                Notice::DesyncReport { report, file, .. } => {
                    let unwritten = file.as_ref().err();
                    self.mishaps
                        .extend(unwritten.map(|it| format!("a report wasn't written: {it}")));
                    let file = file.as_ref().ok().and_then(Option::as_deref);
                    self.desyncs.extend(report.desync().map(|it| DesyncFigures::of(it, file)));
                    self.repaired.extend(
                        report.desync().map(|it| *it.range().start()..frame.confirmed_tick()),
                    );
                }
                _ => {}
            }
        }
        for emitted in frame.events() {
            if let Event::TickRate(rate) = emitted.event {
                self.tick_rates.push(RateChange { tick: emitted.tick, rate });
            }
        }
    }

    fn give_order(&mut self, session: &mut Session<Battle>) {
        let Some((battle, seat)) = session.current().zip(session.seat()) else { return };
        let Some(side) = battle.sides().get(seat.index()) else { return };
        let sequence = match self.sent.last() {
            Some(last) => last + 1,
            None if session.status() == Status::Playing => side.tally().next_sequence(),
            // An earlier process's commands may be in the turns that it has yet to run.
            None => return,
        };
        let order = bot::decide(battle, seat, &mut self.rng);
        // If it is refused, as when too many are waiting, the bot just thinks again.
        if session.send(Command { sequence, order }).is_ok() {
            self.sent.push(sequence);
        }
    }
}

fn has_time(session: &Session<Battle>, ticks_left: u64) -> bool {
    let stats = session.stats();
    let behind = match session.status() {
        Status::CatchingUp { ticks, .. } => ticks,
        _ => 0,
    };
    let quiet = QUIET_TIME + stats.round_trip * QUIET_ROUND_TRIPS + stats.tick_cost * 4;
    ticks_left.saturating_sub(behind) as f64 > quiet.as_secs_f64() * f64::from(stats.tick_rate)
}
