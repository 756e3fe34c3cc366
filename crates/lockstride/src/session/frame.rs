//! One update, and what it gives to draw.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use lockstride_loop::{Blend, DrawTime, Emitted};
use lockstride_proto::Seat;
use lockstride_session::{Cue, IdSighting, Notice, SessionError, StateId, Status};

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
        drop(self.simulation.options.cues.as_mut().map(|cues| cues.drain()));
        self.played.begin_frame(now);
        while let Some(request) = self.played.next_request() {
            // No tick runs on a state that a panic has left, and none is saved.
            let state = request.state();
            let result = catch_unwind(AssertUnwindSafe(|| self.simulation.carry_out(request)));
            let panicked = |panic: Box<_>| Err(SessionError::panicked(self.played.tick(), &*panic));
            if let Err(error) = result.unwrap_or_else(panicked) {
                // A copy over it could keep what half a tick has left in its buffers.
                if let Some(torn @ StateId::Predicted(_)) = state {
                    *self.simulation.states.place(torn) = None;
                }
                self.played.fail_request(error);
            }
            if std::mem::take(&mut self.simulation.was_tampered_with) {
                self.played.discard_prediction();
            }
        }
        if !self.played.needs_spare() {
            self.simulation.states.spare = None;
        }
        self.simulation.states.predicted.truncate(self.played.predicted_states().into());
        self.read_outcome();
        self.played.end_frame();
        if let Some(cues) = &mut self.simulation.options.cues {
            cues.settle(self.played.open_ticks());
        }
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

    /// The newest state, which is a predicted one while the session predicts; none until the match
    /// has started here.
    pub fn current(&self) -> Option<&'a G> {
        self.state_ahead(self.session.played.depth())
    }

    /// The newest state that no rollback will change. It is [`current`](Self::current) too, unless
    /// the session predicts.
    pub fn confirmed(&self) -> Option<&'a G> {
        self.session.current()
    }

    /// How many ticks that has run.
    pub fn confirmed_tick(&self) -> u64 {
        self.session.tick()
    }

    /// Follows whether units that a player has picked are confirmed, for [`Session::send_after`].
    /// `exist` says whether a state has them all. None if neither the drawn state nor one before it has.
    pub fn sighting(&self, exist: impl Fn(&G) -> bool) -> Option<IdSighting> {
        let played = &self.session.played;
        let first = (0..=played.depth()).find(|&ticks| self.state_ahead(ticks).is_some_and(&exist));
        first.map(|ticks| played.sighting(ticks))
    }

    fn state_ahead(&self, ticks: usize) -> Option<&'a G> {
        self.session.simulation.states.get(self.session.played.state_ahead(ticks))
    }

    /// The state one tick before. It is the newest too where there is nothing to draw from: at the
    /// start, after a load, or if the session doesn't keep it.
    pub fn previous(&self) -> Option<&'a G> {
        match self.session.played.depth() {
            0 => self.session.simulation.previous(),
            depth => self.state_ahead(depth - 1),
        }
    }

    /// How far to draw from the previous state (0) towards the newest (1).
    #[allow(clippy::disallowed_types, reason = "it is for drawing")]
    pub fn alpha(&self) -> f32 {
        self.session.alpha.map_or(0.0, |clock| clock.alpha_at(self.session.now))
    }

    /// What a [`Smoother`](crate::Smoother) needs to know of this frame.
    pub fn draw_time(&self) -> DrawTime {
        DrawTime::new(self.tick(), self.alpha(), self.session.now, self.session.stats().rollbacks)
    }

    /// The news of events, as they are predicted, confirmed or cancelled. There are cues once
    /// [`predict`](crate::SessionBuilder::predict) or [`Session::set_predicting`] has been called,
    /// even with `false`, and in any kind of match.
    pub fn cues(&self) -> &'a [Cue<G::Event>] {
        self.session.simulation.options.cues.as_ref().map_or(&[], |cues| cues.news())
    }

    /// What this frame's confirmed ticks emitted, each with its tick and whether that ran live.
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
        self.session.tick() + self.session.played.depth() as u64
    }

    /// How the match ended, once a confirmed tick has ended it.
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
