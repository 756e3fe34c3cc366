//! The sync test: finds nondeterminism on one machine, before any player does.

use std::time::Duration;

use lockstride_proto::Seat;
use lockstride_session::SessionError;
use lockstride_state::{Listing, diff};

use crate::{Game, SeatClaim, Session, SessionBuilder};

/// How many differing fields an error names.
const MAX_DIFFERENCES: usize = 8;

type Script<'a, G> = Box<dyn FnMut(u64, &G) -> Vec<(Seat, <G as Game>::Command)> + 'a>;

/// Checks that a game is deterministic, for so many ticks, with two seats.
///
/// `script` is given each tick's number and the state before it, and returns the commands to run.
/// For other options, see [`SyncTest`].
///
/// # Panics
/// With the first tick and field that differ, or with the fields that hold floats.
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

/// Runs twin simulations on the same commands, and restores one from its snapshot before every tick.
///
/// They part if a tick depends on anything but the state: hash order, a skipped field, a global,
/// or a cache that changes results.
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

/// What a [`SyncTest`] has found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SyncError {
    /// The twins have parted.
    #[error("the twins differ {}:{}", moment(*.tick), lines(.differences))]
    #[non_exhaustive]
    Diverged {
        /// The first tick after which they differ; none if their first states do.
        tick: Option<u64>,
        /// The path of the first field that differs.
        path: String,
        /// Up to eight fields, each with both values.
        differences: Vec<String>,
    },
    /// The state holds floats, which twins on one machine can't show to differ between machines.
    #[error("the state holds floats, which may differ between machines:{}", lines(.paths))]
    #[non_exhaustive]
    Floats {
        /// Their fields.
        paths: Vec<String>,
    },
    /// The game could not be started, saved or restored, or the script's command was refused.
    #[error("{0}")]
    Failed(String),
}

impl From<SessionError> for SyncError {
    fn from(error: SessionError) -> Self {
        failed(error)
    }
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
        let (mut straight, mut restored) = (self.twin()?, self.twin()?);
        compare(&straight, &restored, None)?;
        let mut snapshot = Vec::new();
        for tick in 0..self.ticks {
            // A listing is dear, and floats rarely hide for long.
            if tick.is_power_of_two() {
                self.check_floats(&straight)?;
            }
            let Some(state) = straight.current().filter(|_| straight.outcome().is_none()) else {
                break;
            };
            for (seat, command) in (self.script)(tick, state) {
                restored.send_ref(seat, &command).map_err(failed)?;
                straight.send_ref(seat, &command).map_err(failed)?;
            }
            snapshot.clear();
            restored.simulation.save(&mut snapshot)?;
            restored.simulation.load(&snapshot)?;
            for twin in [&mut straight, &mut restored] {
                twin.single_step().map_err(failed)?;
                twin.update(Duration::ZERO)?;
            }
            compare(&straight, &restored, Some(tick))?;
        }
        self.check_floats(&straight).map(|()| straight.hash())
    }

    fn twin(&self) -> Result<Session<G>, SyncError> {
        let builder =
            Session::builder().seats(self.seats).seed(self.seed).tick_rate(self.tick_rate);
        let builder = (1..self.seats)
            .fold(builder, |builder: SessionBuilder<G>, _| builder.add_seat(SeatClaim::new("")));
        let mut twin = builder.keep_previous(false).with_setup(&self.setup)?.solo()?;
        twin.update(Duration::ZERO)?;
        Ok(twin)
    }

    fn check_floats(&self, twin: &Session<G>) -> Result<(), SyncError> {
        let paths = listing(twin)?.floats();
        if self.allows_floats || paths.is_empty() {
            Ok(())
        } else {
            Err(SyncError::Floats { paths })
        }
    }
}

fn compare<G: Game>(
    straight: &Session<G>,
    restored: &Session<G>,
    tick: Option<u64>,
) -> Result<(), SyncError> {
    if straight.hash() == restored.hash() {
        return Ok(());
    }
    let found = diff(&listing(straight)?, &listing(restored)?, MAX_DIFFERENCES);
    Err(match found.first() {
        Some(first) => {
            let differences = found.iter().map(ToString::to_string).collect();
            SyncError::Diverged { tick, path: first.path().into(), differences }
        }
        None => {
            let differences =
                vec!["they drew different amounts of random numbers, or ended differently".into()];
            SyncError::Diverged { tick, path: String::new(), differences }
        }
    })
}

fn listing<G: Game>(twin: &Session<G>) -> Result<Listing, SyncError> {
    Listing::of(twin.current().ok_or_else(crate::simulation::not_started)?).map_err(failed)
}

fn failed(error: impl ToString) -> SyncError {
    SyncError::Failed(error.to_string())
}

fn moment(tick: Option<u64>) -> String {
    tick.map_or("from the start".into(), |tick| format!("after tick {tick}"))
}

fn lines(items: &[String]) -> String {
    items.iter().flat_map(|item| ["\n  ", item]).collect()
}
