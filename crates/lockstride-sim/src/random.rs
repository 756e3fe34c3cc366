//! A random match with random faults, from a seed.

use std::time::Duration;

use lockstride::net::RelayLimits;
use lockstride::testing::Link;
use lockstride::{Pacing, Refusal, Rng, Session, SessionBuilder, SessionError, SlowMachine};

use crate::checks::is_in_play;
use crate::faults::{Plan, random_link};
use crate::{Carriage, Failure, Foresight, Setup, Table, Tally, Tape, millis, seconds};

/// Faults begin within this time of the start.
pub(crate) const STORM: Duration = Duration::from_secs(8);

/// What a match came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The faults that it suffered, and their undoing.
    pub faults: u64,
    /// The commands that ran.
    pub commands: u64,
    /// The snapshots that its surviving processes loaded.
    pub loads: u64,
    /// 1 if it was disputed.
    pub disputed: u64,
    /// How often its relay changed.
    pub moves: u64,
    /// How often a peer entered a fork.
    pub forks: u64,
    /// The rollbacks of its surviving processes.
    pub rollbacks: u64,
    /// The predicted events that were cancelled.
    pub cancelled: u64,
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
    let plan = Plan::new(&mut rng, &links, has_free_seat, STORM);
    let Some(mut table) =
        lay_table(seed, &mut rng, &links, &plan, Carriage::OneRelay, tape.clone())
    else {
        return Ok(Summary::default());
    };
    tell(&|| format!("liar: {:?}\n{:?}", plan.liar, table.foresights));
    tell(&|| links.iter().map(|link| format!("{link:?}\n")).collect());
    tell(&|| format!("{:?}", table.session(0).stats()));

    table.frames_per_note = *rng.choose(&[2, 10, 30]).expect("some values");
    // So that the first anchor falls among the faults, or before them.
    let start = table.rig.now() + seconds(*rng.choose(&[0, 0, 0, 3, 8]).expect("some values"));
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
    let summary = summarise(&table, plan.faults.len());
    tape.map_or(Ok(()), |tape| table.check_recording(&tape))?;
    Ok(summary)
}

pub(crate) fn lay_table(
    seed: u64,
    rng: &mut Rng,
    links: &[Link],
    plan: &Plan,
    carriage: Carriage,
    tape: Option<Tape>,
) -> Option<Table> {
    let mut limits = RelayLimits::default();
    if rng.odds(1, 4) {
        // A few seconds of turns, so that peers fall out of the window.
        limits.turn_window_bytes = 48 * 1024;
    }
    let mut table = Table::with_limits(seed, limits);
    table.set_carriage(carriage);
    let has_free_seat = plan.has_free_seat;
    table.may_be_disputed = plan.may_be_disputed();
    // In one match of four, no peer knows of prediction. Newcomers get those after the founders'.
    if rng.odds(3, 4) {
        table.foresights = (0..links.len() + 2).map(|_| random_foresight(rng)).collect();
    }
    table.holds = rng.odds(1, 3);
    plan.liar.into_iter().for_each(|(peer, lie)| table.set_liar(peer, lie));
    let hash_interval = if rng.odds(1, 6) { 7 } else { 1 };
    table.hash_interval = hash_interval.into();
    table.rig.set_frame_rate(*rng.choose(&[20, 30, 30, 60]).expect("some values"));
    let state_bytes = *rng.choose(&[0, 0, 0, 0, 0, 0, 0, 40_000]).expect("some values");
    let players = links.len() as u8;
    let has_started =
        table.try_start(links, Setup { state_bytes, ..Setup::default() }, |builder| {
            let builder = builder.seats(players + u8::from(has_free_seat)).start_at(players);
            let builder = tape.into_iter().fold(builder, SessionBuilder::record_to);
            random_options(rng, builder.late_join(has_free_seat).snapshot_interval(hash_interval))
        });
    has_started.then_some(table)
}

fn random_foresight(rng: &mut Rng) -> Foresight {
    let is_on = rng.odds(1, 2);
    let mut pick = |values: &[u8]| *rng.choose(values).expect("some values");
    Foresight { is_on, input_delay: pick(&[0, 0, 0, 2]), max_depth: pick(&[0, 1, 3, 8, 8, 20]) }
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

    builder.even_latency(one_in(6))
}

/// Waits out the last faults, and has people do what they would: end a pause, or go home.
pub(crate) fn heal(table: &mut Table) {
    let is_calm = |table: &Table| {
        table.sessions().all(|(_, session)| session.error().is_some() || is_in_play(session))
    };
    table.resumes = true;
    for _ in 0..200 {
        table.run_for(millis(500));
        for newcomer in table.founders..table.rig.peers() {
            if table.rig.session(newcomer).is_some_and(came_too_early) {
                table.kill(newcomer);
            }
        }
        let has_retry = |table: &Table| {
            table.sessions().any(|(peer, one)| peer >= table.founders && came_too_early(one))
        };
        if table.run_until(seconds(1), |table| !is_calm(table) || has_retry(table)).is_none() {
            return;
        }
    }
}

/// Whether a newcomer was turned away while no relay or donor was there for it.
fn came_too_early(session: &Session<Tally>) -> bool {
    let has_no_seat = session.local_seats().is_empty();
    (session.current().is_none() || has_no_seat)
        && matches!(
            session.error(),
            Some(
                SessionError::Unreachable(_)
                    | SessionError::Refused(
                        Refusal::NoSuchRoom
                            | Refusal::NoDonor
                            | Refusal::MatchGone
                            | Refusal::HostQuit
                    )
            )
        )
}

pub(crate) fn summarise(table: &Table, faults: usize) -> Summary {
    let live = || table.sessions().map(|(_, one)| one).filter(|one| one.error().is_none());
    let state = live().find_map(|session| session.current());
    Summary {
        faults: faults as u64,
        commands: state.map_or(0, |state| state.next.values().copied().map(u64::from).sum()),
        loads: live().map(|session| u64::from(session.stats().loads)).sum(),
        disputed: table.is_disputed().into(),
        moves: table.histories.moves,
        forks: table.histories.forks,
        rollbacks: live().map(|session| session.stats().rollbacks).sum(),
        cancelled: table.diaries.iter().map(|diary| diary.cues.cancelled).sum(),
        hash: live().next().map_or(0, |session| session.hash()),
    }
}
