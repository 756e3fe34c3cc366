//! What one update gives to draw.

use lockstride_loop::Emitted;
use lockstride_session::{Notice, Status};

use crate::{Game, Session};

/// What one [`Session::update`] gives to draw.
pub struct Frame<'a, G: Game> {
    pub(super) session: &'a Session<G>,
}

impl<'a, G: Game> Frame<'a, G> {
    /// The newest state; none until the match has started here.
    pub fn current(&self) -> Option<&'a G> {
        self.session.current()
    }

    /// The state one tick before. It is the newest too where there is nothing to draw from: at the
    /// start, after a load, or if the session doesn't keep it.
    pub fn previous(&self) -> Option<&'a G> {
        self.session.simulation.previous()
    }

    /// How far to draw from the previous state (0) towards the newest (1); see [`Blend`](crate::Blend).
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
}
