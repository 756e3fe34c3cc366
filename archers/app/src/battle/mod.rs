//! `archers battle`: a relay and a whole simulation for each bot, on virtual time.

mod audit;
mod fault;
mod report;
mod schedule;
mod tampering;
mod watch;

use std::time::Duration;

use anyhow::{Result, bail};
use archers_rules::{Battle, Outcome};
use clap::value_parser;
use lockstride::testing::{Link, Rig};
use lockstride::world::Simd;
use lockstride::{Rng, Seat, Session, SessionBuilder, Status};

use self::fault::{Fault, Harm};
use self::report::Report;
use self::schedule::Schedule;
use self::tampering::Tampering;
use self::watch::Watch;
use crate::figures::{Spread, rounded};
use crate::files::Files;
use crate::output;
use crate::player::Player;
use crate::scenario::Scenario;

/// With no fault lasting and no tick run for this long, the match is stuck.
const PATIENCE: Duration = Duration::from_secs(600);
/// The random streams of the bots start here, clear of the engine's.
const BOT_STREAMS: u64 = 1 << 32;

#[derive(clap::Parser)]
pub(crate) struct Args {
    #[command(flatten)]
    scenario: Scenario,
    /// Every peer's link to the relay, such as rtt=100,jitter=10,loss=2,kbps=28.8 [default: perfect]
    #[arg(long)]
    link: Option<Link>,
    /// freeze:PEER@TICK+SECONDS, kill:PEER@TICK+SECONDS, wipe:PEER@TICK+SECONDS,
    /// slow:PEER@TICK+SECONDS, relay@TICK+SECONDS or corrupt:PEER@TICK; may be repeated
    #[arg(long = "fault", value_name = "FAULT")]
    faults: Vec<Fault>,
    #[command(flatten)]
    files: Files,
    /// Have every peer predict, so that its own commands show at once
    #[arg(long)]
    predict: bool,
    /// Threads for each simulation; they change no result
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=64))]
    threads: u8,
    /// Print the figures as JSON, and nothing else, on standard output
    #[arg(long)]
    json: bool,
}

/// Gives the checks that failed.
pub(crate) fn run(args: &Args) -> Result<Vec<String>> {
    let Scenario { players, ticks, .. } = args.scenario;
    args.faults.iter().try_for_each(|fault| fault.check(players, ticks))?;
    let mut arena = Arena::new(args)?;
    let bar = output::progress(ticks, args.json);
    while !arena.is_over() {
        arena.next_frame()?;
        bar.set_position(arena.watch.foremost);
    }
    drop(bar);
    let report = arena.report()?;
    output::print(&report, &report.to_string(), args.json)?;
    Ok(report.failures)
}

impl Args {
    /// The options that are a machine's own, and not the match's.
    fn equip(&self, builder: SessionBuilder<Battle>) -> SessionBuilder<Battle> {
        let threads = self.threads.into();
        let builder = if self.predict { builder.predict(true) } else { builder };
        self.files.reporting(builder).configure(move |battle| battle.set_threads(threads))
    }

    /// The first peer that sees the whole match as it was, if any does.
    fn recorder(&self) -> u8 {
        let suffers = |harm| self.faults.iter().any(|fault| fault.harm == harm);
        let harms = |peer: usize| {
            (suffers(Harm::Kill(peer)) || suffers(Harm::Wipe(peer)), suffers(Harm::Corrupt(peer)))
        };
        (0..self.scenario.players).min_by_key(|&peer| harms(peer.into())).unwrap_or(0)
    }
}

/// Peer N plays seat N.
struct Arena<'a> {
    args: &'a Args,
    rig: Rig<Battle>,
    players: Vec<Player>,
    schedule: Schedule,
    tampering: Tampering,
    watch: Watch,
    /// When a fault last lasted.
    excused_until: Duration,
}

impl<'a> Arena<'a> {
    fn new(args: &'a Args) -> Result<Self> {
        let (scenario, setup) = (&args.scenario, args.scenario.setup()?);
        args.files.make_report_folder()?;
        let (mut rig, mut players) = (Rig::new(scenario.seed), Vec::new());
        let tampering = Tampering::new(&args.faults);
        rig.record_tick_times();
        for seat in 0..scenario.players {
            let peer = rig.add(args.link.unwrap_or_default(), |builder, room| {
                let builder =
                    if seat == args.recorder() { args.files.recording(builder) } else { builder };
                let builder = scenario.describe(args.equip(builder)).seat(Seat::new(seat));
                builder.name(format!("bot {seat}")).join_or_create(room, setup.clone())
            })?;
            tampering.arm(&mut rig, peer, 0);
            players.push(Player::new(Rng::stream(scenario.seed, BOT_STREAMS + u64::from(seat))));
        }
        let (schedule, watch) = (Schedule::new(&args.faults, rig.peers()), Watch::new(rig.peers()));
        Ok(Self { args, rig, players, schedule, tampering, watch, excused_until: Duration::ZERO })
    }

    fn is_over(&self) -> bool {
        let is_done = |session: &Session<Battle>| {
            matches!(session.status(), Status::Finished { .. } | Status::Ended)
        };
        (0..self.rig.peers()).all(|peer| self.rig.session(peer).is_some_and(is_done))
            || self.rig.now() > self.watch.last_tick_at.max(self.excused_until) + PATIENCE
    }

    fn next_frame(&mut self) -> Result<()> {
        let Self { args, rig, players, schedule, tampering, watch, excused_until } = self;
        let healing = schedule.next_healing();
        *excused_until = healing.unwrap_or_default().max(*excused_until);
        if let Some(peer) = rig.next_frame(healing.unwrap_or(rig.now() + PATIENCE)) {
            let now = rig.now();
            if let Some(session) = rig.session_mut(peer) {
                watch.observe(peer, session, now);
                let ticks_left =
                    schedule.last_tick(peer, args.scenario.ticks).saturating_sub(watch.foremost);
                players[peer].play(session, now, ticks_left);
            }
            schedule.time_recovery(rig, peer, watch.foremost);
            schedule.inflict(rig, peer, &mut players[peer]);
        }
        schedule.heal(rig, |rig, peer, token| {
            rig.restart(peer, |builder, room| match token {
                Some(token) => args.equip(builder).seat_token(token).join(room),
                None => args.equip(builder).join(room),
            })?;
            tampering.arm(rig, peer, players[peer].kills);
            Ok(())
        })
    }

    fn report(&self) -> Result<Report> {
        let Self { args: Args { scenario, .. }, rig, watch, .. } = self;
        let sessions = (0..rig.peers()).filter_map(|peer| rig.session(peer));
        let peers: Vec<_> = sessions.clone().zip(&self.players).collect();
        let foremost =
            sessions.clone().filter(|it| it.current().is_some()).max_by_key(|it| it.tick());
        let Some((session, battle)) = foremost.and_then(|it| Some((it, it.current()?))) else {
            match sessions.clone().find_map(Session::error) {
                _ if watch.foremost > 0 => {
                    bail!("these faults left no peer with a state of the match")
                }
                Some(error) => bail!("the match didn't start on this link: {error}"),
                None => bail!("the match didn't start on this link within {PATIENCE:?}"),
            }
        };
        let injected = self.tampering.injections();
        let mut desyncs: Vec<_> = self.players.iter().flat_map(|it| it.desyncs.clone()).collect();
        desyncs.sort_by_key(|desync| desync.tick);
        let mut failures = audit::audit(&peers, scenario.ticks);
        failures.extend(audit::audit_repairs(&peers, &injected));
        if watch.saw_desync && injected.is_empty() {
            failures.push("a peer diverged, and no fault had changed its state".into());
        }
        let stats = session.stats();
        let last_tick = Duration::from_secs(1) / stats.tick_rate.max(1);
        Ok(Report {
            ticks: session.tick(),
            virtual_s: rounded((watch.duration() + last_tick).as_secs_f64()),
            units_start: scenario.units,
            units_end: battle.soldiers(),
            units_killed: battle.killed(),
            units_fighting: watch.mean(|count| count.fighting).round() as u64,
            moving_share: rounded(watch.share(|count| count.moving)),
            walking_share: rounded(watch.share(|count| count.walking)),
            winner: match session.outcome() {
                Some(Outcome::Won(seat)) => Some(seat.number()),
                _ => None,
            },
            disputed: sessions.clone().any(Session::is_disputed),
            simd: Simd::active().name(),
            tick_ms: Spread::of(&rig.tick_times(0)),
            snapshot_bytes: stats.snapshot_bytes,
            peak_memory_mb: report::peak_memory_mb(),
            peers: peers.iter().map(|(session, player)| player.figures(session)).collect(),
            faults: self.schedule.figures(),
            injected,
            desyncs,
            failures,
            is_predicted: self.args.predict,
        })
    }
}
