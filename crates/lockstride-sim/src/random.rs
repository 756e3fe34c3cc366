//! A random match with random faults, from a seed.

use std::time::Duration;

use lockstride::net::RelayLimits;
use lockstride::testing::Link;
use lockstride::{
    Pacing, Refusal, Replay, Rng, SeatStatus, Session, SessionBuilder, SessionError, SlowMachine,
};

use crate::checks::is_in_play;
use crate::faults::{Plan, random_link};
use crate::{Failure, Setup, Table, Tally, Tape, millis, seconds, watch};

/// Faults begin within this time of the start.
const STORM: Duration = Duration::from_secs(8);

/// What a match came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The faults that it suffered, and their undoing.
    pub faults: u64,
    /// The commands that ran.
    pub commands: u64,
    /// The snapshots that its surviving processes loaded.
    pub loads: u64,
    /// Its final hash.
    pub hash: u64,
}

/// Plays the match of this seed, heals it, and checks it. `tell` is given a line for each step.
pub fn play_random(
    seed: u64,
    mut tell: impl FnMut(&dyn Fn() -> String),
) -> Result<Summary, Failure> {
    let mut rng = Rng::stream(seed, 2);
    let links: Vec<Link> = (0..rng.range(2..6)).map(|_| random_link(&mut rng)).collect();
    let has_free_seat = rng.odds(1, 3);
    let tape = rng.odds(1, 4).then(Tape::default);
    let Some(mut table) = lay_table(seed, &mut rng, &links, has_free_seat, tape.clone()) else {
        return Ok(Summary::default());
    };
    let plan = Plan::new(&mut rng, &links, has_free_seat, STORM);
    tell(&|| links.iter().map(|link| format!("{link:?}\n")).collect());
    tell(&|| format!("{:?}", table.session(0).stats()));

    table.frames_per_note = *rng.choose(&[2, 10, 30]).expect("some values");
    let start = table.rig.now();
    for &(at, fault) in &plan.faults {
        table.run_for((start + at).saturating_sub(table.rig.now()));
        tell(&|| format!("{at:?}: {fault:?}{}", table.describe()));
        fault.strike(&mut table);
    }
    heal(&mut table);
    tell(&|| format!("healed{}", table.describe()));
    let finished = table.try_finish();
    tell(&|| {
        table
            .sessions()
            .map(|(peer, _)| {
                format!("\npeer {peer}, from {start:?}: {:?}", table.diary(peer).statuses)
            })
            .collect()
    });
    finished?;
    let is_tainted = check_winner(&table)?;
    tape.filter(|_| !is_tainted).map_or(Ok(()), |tape| check_recording(&mut table, &tape))?;
    Ok(summarise(&table, plan.faults.len()))
}

/// Says whether a corrupted state has won. One may only if the others were out of the vote, as a
/// player that has resigned can be without its seat showing it.
fn check_winner(table: &Table) -> Result<bool, Failure> {
    let mut states = table.sessions().filter(|(_, one)| one.error().is_none());
    let Some(state) = states.find_map(|(_, one)| one.current()).filter(|state| state.is_tainted)
    else {
        return Ok(false);
    };
    let was_out = |peer: usize| {
        let stats = table.rig.session(peer).map(Session::stats);
        table.diary(peer).was_killed || stats.is_none_or(|stats| stats.loads > stats.repairs)
    };
    let is_excused = table.corruptions.len() > 1
        || state.seat_changes.iter().any(|&(.., status)| status != SeatStatus::Playing)
        || (0..table.founders).any(was_out)
        // A late joiner takes its state from whoever is there, and then votes for it.
        || table.sessions().any(|(peer, one)| peer >= table.founders && one.seat().is_some());
    if is_excused { Ok(true) } else { Err(Failure::Agreement("a corrupted state has won".into())) }
}

/// The first process's recording plays without a mismatch, whatever it had to load on the way.
fn check_recording(table: &mut Table, tape: &Tape) -> Result<(), Failure> {
    let has_stayed = !table.diary(0).was_killed && table.session(0).error().is_none();
    // One that went may have gone with wrong ticks that nobody had ruled on.
    if !has_stayed && !table.corruptions.is_empty() {
        return Ok(());
    }
    let end = has_stayed.then(|| table.session(0).hash());
    table.kill(0);
    let failed = |what: String| Failure::Agreement(format!("the recording: {what}"));
    let replay = Replay::from_bytes(tape.bytes()).map_err(|error| failed(error.to_string()))?;
    let mut session =
        Session::builder().replay(&replay).map_err(|error| failed(error.to_string()))?;
    watch::<Tally>(&mut session).map_err(|error| failed(error.to_string()))?;
    match end.is_none_or(|hash| hash == session.hash()) && replay.is_complete() {
        true => Ok(()),
        false => Err(failed("it ends otherwise than the match".into())),
    }
}

fn lay_table(
    seed: u64,
    rng: &mut Rng,
    links: &[Link],
    has_free_seat: bool,
    tape: Option<Tape>,
) -> Option<Table> {
    let mut limits = RelayLimits::default();
    if rng.odds(1, 4) {
        // A few seconds of turns, so that peers fall out of the window.
        limits.turn_window_bytes = 48 * 1024;
    }
    let mut table = Table::with_limits(seed, limits);
    table.rig.set_frame_rate(*rng.choose(&[20, 30, 30, 60]).expect("some values"));
    let state_bytes = *rng.choose(&[0, 0, 0, 40_000]).expect("some values");
    let players = links.len() as u8;
    let has_started =
        table.try_start(links, Setup { state_bytes, ..Setup::default() }, |builder| {
            let builder = builder.seats(players + u8::from(has_free_seat)).start_at(players);
            let builder = tape.into_iter().fold(builder, SessionBuilder::record_to);
            random_options(rng, builder.late_join(has_free_seat))
        });
    has_started.then_some(table)
}

fn random_options(rng: &mut Rng, mut builder: SessionBuilder<Tally>) -> SessionBuilder<Tally> {
    let mut one_in = |count| rng.odds(1, count);
    if one_in(3) {
        builder = builder.pacing(Pacing::Strict);
    }
    if one_in(5) {
        builder = builder.ticks_per_turn(3);
    }
    if one_in(4) {
        builder = builder.tick_rate(if one_in(2) { 7 } else { 60 });
    }
    if one_in(4) {
        let policies =
            [SlowMachine::SlowsMatch, SlowMachine::LowersRateTo(5), SlowMachine::FallsBehind];
        builder = builder.slow_machine(policies[usize::from(one_in(2)) + usize::from(one_in(2))]);
    }
    if one_in(2) {
        builder = builder.drop_timeout(seconds(3));
    }
    if one_in(6) {
        builder = builder.spectator_delay(seconds(2));
    }
    if one_in(6) {
        builder = builder.snapshot_interval(7);
    }
    builder.even_latency(one_in(6))
}

/// Waits out the last faults, and has players do what they would: end a pause, and try again.
fn heal(table: &mut Table) {
    let is_calm = |table: &Table| {
        table.sessions().all(|(_, session)| session.error().is_some() || is_in_play(session))
    };
    table.resumes = true;
    for _ in 0..200 {
        table.run_for(millis(500));
        (0..table.rig.peers()).for_each(|peer| retry(table, peer));
        let has_retry = |table: &Table| table.sessions().any(|(_, one)| came_too_early(one));
        if table.run_until(seconds(1), |table| !is_calm(table) || has_retry(table)).is_none() {
            return;
        }
    }
}

/// Whether a process without a state was turned away while no relay or donor was there for it.
fn came_too_early(session: &Session<Tally>) -> bool {
    let has_no_seat = session.local_seats().is_empty();
    (session.current().is_none() || has_no_seat)
        && matches!(
            session.error(),
            Some(
                SessionError::Unreachable(_)
                    | SessionError::Refused(
                        Refusal::NoSuchRoom | Refusal::NoDonor | Refusal::MatchGone
                    )
            )
        )
}

/// A player from the start tries again with its token, and a newcomer goes home.
fn retry(table: &mut Table, peer: usize) {
    if table.rig.session(peer).is_some_and(came_too_early) {
        table.kill(peer);
        if peer < table.founders {
            table.rejoin(peer);
        }
    }
}

fn summarise(table: &Table, faults: usize) -> Summary {
    let live = || table.sessions().map(|(_, one)| one).filter(|one| one.error().is_none());
    let state = live().find_map(|session| session.current());
    Summary {
        faults: faults as u64,
        commands: state.map_or(0, |state| state.next.values().copied().map(u64::from).sum()),
        loads: live().map(|session| u64::from(session.stats().loads)).sum(),
        hash: live().next().map_or(0, |session| session.hash()),
    }
}
