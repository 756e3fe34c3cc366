//! One update, and what it gives to draw.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use lockstride_loop::{Blend, Emitted};
use lockstride_proto::Seat;
use lockstride_session::{Notice, SessionError, Status};

use crate::{Game, Session};

impl<G: Game> Session<G> {
    /// Runs the ticks that are due by `now`, the time since any fixed origin, and gives the frame to
    /// draw. Catching up takes about 30 ms of a call, or one tick if that is longer. Where the game's
    /// own part of a frame is long, it takes 1.5 times as long as that, up to 250 ms.
    ///
    /// An error is final, and every later call gives it again. The last state is still there to
    /// [save](Self::save), and [`frame`](Self::frame) has it with this call's events and notices.
    /// A panic in the game's code is such an error, [`SessionError::Panicked`], and can leave half a
    /// tick in that state. A host goes on calling this after an error, for its guests' sake.
    pub fn update(&mut self, now: Duration) -> Result<Frame<'_, G>, SessionError> {
        let _revision = self.simulation.enter_revision();
        self.simulation.events.clear();
        self.played.begin_frame(now);
        while let Some(request) = self.played.next_request() {
            // No tick runs on a state that a panic has left, and none is saved.
            match catch_unwind(AssertUnwindSafe(|| self.simulation.carry_out(request))) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => self.played.fail_request(error),
                Err(panic) => {
                    self.played.fail_request(SessionError::panicked(self.played.tick(), &*panic));
                }
            }
        }
        if !self.played.needs_spare() {
            self.simulation.spare = None;
        }
        self.read_outcome();
        self.played.end_frame();
        self.alpha = Some(self.played.alpha_clock());
        self.now = now;
        match self.played.error() {
            Some(error) => Err(error.clone()),
            None => Ok(self.frame()),
        }
    }

    /// The frame that the last [`update`](Self::update) made, with the same events and notices.
    pub fn frame(&self) -> Frame<'_, G> {
        Frame { session: self }
    }

    /// A repair can take an outcome back or replace it.
    fn read_outcome(&mut self) {
        let bytes = self.played.context().and_then(|context| context.outcome());
        match bytes.map(self.simulation.types().read_outcome).transpose() {
            Ok(outcome) => self.outcome = outcome,
            Err(error) => {
                self.played.fail(SessionError::State(format!("can't read the outcome: {error}")))
            }
        }
    }
}

/// What one [`Session::update`] gives to draw.
pub struct Frame<'a, G: Game> {
    pub(super) session: &'a Session<G>,
}

impl<'a, G: Game> Frame<'a, G> {
    /// The previous state and the newest, to draw between; none until the match has started here.
    pub fn states(&self) -> Option<(&'a G, &'a G)> {
        self.previous().zip(self.current())
    }

    /// What interpolates between those two, by [`alpha`](Self::alpha).
    pub fn blend(&self) -> Blend {
        Blend::new(self.alpha())
    }

    /// The newest state; none until the match has started here.
    pub fn current(&self) -> Option<&'a G> {
        self.session.current()
    }

    /// The state one tick before. It is the newest too where there is nothing to draw from: at the
    /// start, after a load, or if the session doesn't keep it.
    pub fn previous(&self) -> Option<&'a G> {
        self.session.simulation.previous()
    }

    /// How far to draw from the previous state (0) towards the newest (1).
    #[allow(clippy::disallowed_types, reason = "it is for drawing")]
    pub fn alpha(&self) -> f32 {
        self.session.alpha.map_or(0.0, |clock| clock.alpha_at(self.session.now))
    }

    /// What this frame's ticks emitted, each with its tick and whether that ran live.
    pub fn events(&self) -> impl ExactSizeIterator<Item = &'a Emitted<G::Event>> + use<'a, G> {
        self.session.simulation.events.iter()
    }

    /// What has happened outside the simulation since the last frame.
    pub fn notices(&self) -> &'a [Notice] {
        self.session.played.notices()
    }

    /// What the session is doing.
    pub fn status(&self) -> Status {
        self.session.status()
    }

    /// How many ticks the newest state has run.
    pub fn tick(&self) -> u64 {
        self.session.tick()
    }

    /// How the match ended, once it has.
    pub fn outcome(&self) -> Option<&'a G::Outcome> {
        self.session.outcome()
    }

    /// Whether the match is [disputed](Session::is_disputed), and its outcome with it.
    pub fn is_disputed(&self) -> bool {
        self.session.is_disputed()
    }

    /// The setup, once it has come.
    pub fn setup(&self) -> Option<&'a G::Setup> {
        self.session.setup()
    }

    /// The seat of this machine's player; a spectator has none.
    pub fn seat(&self) -> Option<Seat> {
        self.session.seat()
    }
}

impl<G: Game> Clone for Frame<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Game> Copy for Frame<'_, G> {}

impl<G: Game> std::fmt::Debug for Frame<'_, G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Frame").field("session", self.session).finish()
    }
}
