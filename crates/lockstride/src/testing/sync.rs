//! The sync test: finds nondeterminism on one machine, before any player does.

use lockstride_proto::Seat;
use lockstride_session::SessionError;

use super::twins::{SyncError, Twins, failed, listing};
use crate::{Game, SeatClaim, Session, SessionBuilder};

type Script<'a, G> = Box<dyn FnMut(u64, &G) -> Vec<(Seat, <G as Game>::Command)> + 'a>;

/// Checks that a game is deterministic, for so many ticks, with two seats.
///
/// `script` is given each tick's number and the state before it, and returns the commands to run,
/// each with its seat. The test ends early if the match does. For other options, see [`SyncTest`].
///
/// ```
/// use lockstride::{Game, Seat, testing::sync_test};
///
/// fn check<G: Game>(setup: G::Setup, bot: impl Fn(&G) -> G::Command) {
///     sync_test::<G>(setup, 1000, |_tick, state| vec![(Seat::new(0), bot(state))]);
/// }
/// ```
///
/// # Panics
/// With the first tick, phase and field that differ, or with the fields that hold floats.
#[track_caller]
pub fn sync_test<G: Game>(
    setup: G::Setup,
    ticks: u64,
    script: impl FnMut(u64, &G) -> Vec<(Seat, G::Command)>,
) {
    if let Err(error) = SyncTest::new(setup).ticks(ticks).script(script).run() {
        panic!("{} fails its sync test: {error}", G::NAME);
    }
}

/// Runs twin simulations on the same commands, and before every tick restores one from its
/// snapshot, has it predict that tick, and rolls it back.
///
/// They part if a tick depends on anything but the state: hash order, a skipped field, a global,
/// a cache that changes results, or anything that a clone shares or leaves out.
#[must_use]
pub struct SyncTest<'a, G: Game> {
    setup: G::Setup,
    ticks: u64,
    seats: u8,
    seed: u64,
    tick_rate: u32,
    allows_floats: bool,
    script: Script<'a, G>,
}

impl<'a, G: Game> SyncTest<'a, G> {
    /// For 300 ticks at 20 a second, with two seats, seed 0 and no commands.
    pub fn new(setup: G::Setup) -> Self {
        let script = Box::new(|_, _: &G| Vec::new());
        Self { setup, ticks: 300, seats: 2, seed: 0, tick_rate: 20, allows_floats: false, script }
    }

    /// How many ticks to run, unless the match ends sooner.
    pub fn ticks(self, ticks: u64) -> Self {
        Self { ticks, ..self }
    }

    /// How many seats there are. All are played.
    pub fn seats(self, seats: u8) -> Self {
        Self { seats, ..self }
    }

    /// The match's seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Ticks a second.
    pub fn tick_rate(self, tick_rate: u32) -> Self {
        Self { tick_rate, ..self }
    }

    /// Lets the state hold floats, for a game that runs on one kind of machine or never computes
    /// with them.
    pub fn allow_floats(self) -> Self {
        Self { allows_floats: true, ..self }
    }

    /// Gives the commands for each tick, from its number and the state before it.
    pub fn script(self, script: impl FnMut(u64, &G) -> Vec<(Seat, G::Command)> + 'a) -> Self {
        Self { script: Box::new(script), ..self }
    }

    /// Runs the twins, and gives their final hash.
    pub fn run(mut self) -> Result<u64, SyncError> {
        let mut twins = Twins::new(|| self.open())?;
        twins.compare(None)?;
        for tick in 0..self.ticks {
            self.check_floats(&twins.straight)?;
            let state = twins.straight.current().filter(|_| twins.straight.outcome().is_none());
            let Some(state) = state else { break };
            let mut commands = Vec::new();
            for (seat, command) in (self.script)(tick, state) {
                if seat.number() >= self.seats {
                    let seats = self.seats;
                    return Err(failed(format!(
                        "the script names {seat}, and the test has {seats} seats"
                    )));
                }
                commands.push((
                    seat,
                    twins.restored.simulation.write_command(&command).map_err(failed)?,
                ));
                twins.restored.send_ref(seat, &command).map_err(failed)?;
                twins.straight.send_ref(seat, &command).map_err(failed)?;
            }
            twins.step_after_rollback(commands)?;
            if twins.straight.hash() != twins.restored.hash() {
                twins.compare(Some(tick))?;
            }
        }
        self.check_floats(&twins.straight).map(|()| twins.straight.hash())
    }

    fn open(&self) -> Result<Session<G>, SessionError> {
        let builder =
            Session::builder().seats(self.seats).seed(self.seed).tick_rate(self.tick_rate);
        let builder = (1..self.seats)
            .fold(builder, |builder: SessionBuilder<G>, _| builder.add_seat(SeatClaim::new("")));
        builder.keep_previous(false).with_setup(&self.setup)?.solo()
    }

    fn check_floats(&self, twin: &Session<G>) -> Result<(), SyncError> {
        let paths = if self.allows_floats { Vec::new() } else { listing(twin)?.floats() };
        if paths.is_empty() { Ok(()) } else { Err(SyncError::Floats { paths }) }
    }
}

impl<G: Game> std::fmt::Debug for SyncTest<'_, G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { ticks, seats, seed, .. } = self;
        let mut fields = f.debug_struct("SyncTest");
        fields
            .field("ticks", ticks)
            .field("seats", seats)
            .field("seed", seed)
            .finish_non_exhaustive()
    }
}
