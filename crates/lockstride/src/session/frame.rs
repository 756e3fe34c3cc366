//! What one update gives to draw.

use lockstride_loop::{Blend, Emitted};
use lockstride_proto::Seat;
use lockstride_session::{Notice, Status};

use crate::{Game, Session};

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
