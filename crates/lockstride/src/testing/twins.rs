//! Twin sessions on the same ticks, one of which is restored from its snapshot before each.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use lockstride_loop::Playback;
use lockstride_proto::{Seat, TickInput};
use lockstride_session::{Request, SessionError, StateId, Step};
use lockstride_state::{Listing, diff};

use crate::{Game, Session};

/// How many differing fields an error names.
const MAX_DIFFERENCES: usize = 8;

/// What a [`SyncTest`](super::SyncTest) or [`reproduce`](super::reproduce) has found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SyncError {
    /// The twins have parted.
    #[error("the twins differ {}:{}", moment(*.tick, *.phase), lines(.differences))]
    #[non_exhaustive]
    Diverged {
        /// The first tick after which they differ; none if their first states do.
        tick: Option<u64>,
        /// The first of that tick's [phases](crate::Tick::end_phase) after which they do.
        phase: Option<&'static str>,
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
    /// The game could not be started, saved or restored, or its input was refused.
    #[error("{0}")]
    Failed(String),
}

impl From<SessionError> for SyncError {
    fn from(error: SessionError) -> Self {
        failed(error)
    }
}

pub(super) struct Twins<G: Game> {
    pub(super) straight: Session<G>,
    pub(super) restored: Session<G>,
    snapshot: Vec<u8>,
}

impl<G: Game> Twins<G> {
    /// Makes both first states. They are compared by the first step or [`Twins::compare`].
    pub(super) fn new(
        open: impl Fn() -> Result<Session<G>, SessionError>,
    ) -> Result<Self, SyncError> {
        let twin = || {
            let mut twin = open()?;
            twin.update(Duration::ZERO)?;
            twin.simulation.phases = Some(Vec::new());
            Ok::<_, SessionError>(twin)
        };
        Ok(Self { straight: twin()?, restored: twin()?, snapshot: Vec::new() })
    }

    /// Runs one tick on both.
    pub(super) fn step(&mut self) -> Result<(), SyncError> {
        self.restore()?;
        self.run_tick()
    }

    /// The same, after the restored twin has predicted a tick with these commands and rolled it back.
    pub(super) fn step_after_rollback(
        &mut self,
        commands: Vec<(Seat, Vec<u8>)>,
    ) -> Result<(), SyncError> {
        const COPY: StateId = StateId::Predicted(0);

        self.restore()?;
        let Session { played, simulation, .. } = &mut self.restored;
        let context = &mut played.context().ok_or_else(SessionError::not_started)?.clone();
        let (tick, rate) = (context.clock().tick(), context.clock().rate());
        let input = &TickInput { tick, rate, commands, ..TickInput::default() };
        let step = Step { input, context, playback: Playback::Live, is_drawn: false };
        let _revision = simulation.enter_revision();
        let rolled_back = catch_unwind(AssertUnwindSafe(|| {
            simulation.states.copy(StateId::Main, COPY);
            simulation.carry_out(Request::Step(COPY, step))?;
            // As in play, the tick that counts runs on a copy that was made over the wrong state.
            simulation.states.copy(StateId::Main, COPY);
            simulation.states.swap_with_main(COPY);
            Ok(())
        }));
        rolled_back.unwrap_or_else(|panic| Err(SessionError::panicked(tick, &*panic)))?;
        self.run_tick()
    }

    fn restore(&mut self) -> Result<(), SessionError> {
        self.snapshot.clear();
        self.restored.simulation.save(StateId::Main, &mut self.snapshot)?;
        self.restored.simulation.load(StateId::Main, &self.snapshot)
    }

    fn run_tick(&mut self) -> Result<(), SyncError> {
        for twin in [&mut self.straight, &mut self.restored] {
            twin.single_step().map_err(failed)?;
            match twin.update(Duration::ZERO).map(drop) {
                // Twins that differ from a replay may well differ from each other, which says more.
                Ok(()) | Err(SessionError::Mismatch { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Names what differs after this tick; none for the first states.
    pub(super) fn compare(&self, tick: Option<u64>) -> Result<(), SyncError> {
        let twins = [&self.straight, &self.restored];
        let [one, other] = twins.map(|twin| twin.snapshot());
        if one? == other? {
            return Ok(());
        }
        let [one, other] = twins.map(|twin| twin.simulation.phases.iter().flatten());
        let phase = one.zip(other).find(|(one, other)| one != other).map(|(&(name, _), _)| name);
        let found = diff(&listing(&self.straight)?, &listing(&self.restored)?, MAX_DIFFERENCES);
        let path = found.first().map_or("", |first| first.path()).into();
        let mut differences: Vec<String> = found.iter().map(ToString::to_string).collect();
        if differences.is_empty() {
            differences
                .push("they drew different amounts of random numbers, or ended differently".into());
        }
        Err(SyncError::Diverged { tick, phase, path, differences })
    }
}

pub(super) fn listing<G: Game>(twin: &Session<G>) -> Result<Listing, SyncError> {
    Listing::of(twin.current().ok_or_else(SessionError::not_started)?).map_err(failed)
}

pub(super) fn failed(error: impl ToString) -> SyncError {
    SyncError::Failed(error.to_string())
}

fn moment(tick: Option<u64>, phase: Option<&str>) -> String {
    let phase = phase.map_or(String::new(), |phase| format!(", first in its phase {phase:?}"));
    tick.map_or("from the start".into(), |tick| format!("after tick {tick}{phase}"))
}

fn lines(items: &[String]) -> String {
    items.iter().flat_map(|item| ["\n  ", item]).collect()
}
