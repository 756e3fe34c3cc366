//! The last call on a builder: where the session plays.

use lockstride_proto::Intent;
use lockstride_session::{Match, Origin, SessionError};
use lockstride_state::Layout;

use super::{Plan, SessionBuilder};
use crate::{Game, IntoRoute, Replay, Save, Session, versions};

type Opened<G> = Result<Session<G>, SessionError>;

/// Where the session plays. None of these waits for the network: what becomes of the attempt is
/// told by [`Session::update`].
impl<G: Game> SessionBuilder<G> {
    /// Plays on this machine alone. The seats that it doesn't take stay open.
    pub fn solo(self, setup: G::Setup) -> Opened<G> {
        self.with_setup(&setup)?.solo()
    }

    /// Starts a relay in this process, listening on `address` (`host:port`), and makes a room on it.
    /// Guests need [`Session::invite`], which holds a new secret for each room. A browser can't listen, so there it is an error.
    #[cfg(feature = "net")]
    pub fn host(self, address: &str, setup: G::Setup) -> Opened<G> {
        self.with_setup(&setup)?.host(address)
    }

    /// Runs a relay on a game's own listener, such as Steam's, and makes a room on it. It needs no
    /// thread: the relay works within [`Session::update`].
    #[cfg(not(target_family = "wasm"))]
    pub fn host_on(
        self,
        listener: impl crate::net::Listener + 'static,
        setup: G::Setup,
    ) -> Opened<G> {
        self.with_setup(&setup)?.host_on(listener)
    }

    /// Makes a room on a relay that runs elsewhere.
    pub fn create(self, room: impl IntoRoute, setup: G::Setup) -> Opened<G> {
        self.with_setup(&setup)?.create(room)
    }

    /// Takes a seat in a room, and makes the room from this setup if it isn't there.
    pub fn join_or_create(self, room: impl IntoRoute, setup: G::Setup) -> Opened<G> {
        let origin = Self::origin(&setup)?;
        self.open(|plan| plan.create(room.into_route()?, Intent::JoinOrCreate, &origin))
    }

    /// Takes a seat in a room.
    pub fn join(self, room: impl IntoRoute) -> Opened<G> {
        self.open(|plan| plan.enter(room.into_route()?))
    }

    /// Watches a room's match, without a seat.
    pub fn watch(mut self, room: impl IntoRoute) -> Opened<G> {
        self.plan.local.neutral = Self::neutral()?;
        let played = self.plan.watch(room.into_route()?, self.first_claim.name)?;
        Ok(Session::new(played, self.simulation))
    }

    /// Plays on from a save, with its setup, its number of seats and its tick rate. Each player
    /// gets the seat that had their [name](Self::name), unless they ask for a [`seat`](Self::seat).
    pub fn load(mut self, save: &Save) -> Result<SavedMatch<G>, SessionError> {
        let saved = versions::load::<G>(save, &self.plan.local)?;
        self.plan.fit(&saved);
        Ok(SavedMatch { builder: self, origin: saved.origin()? })
    }

    /// Plays a file back, and checks each tick against the hash that it has for it. The session has
    /// no seat, and can [pause](Session::pause), [step](Session::single_step), [seek](Session::seek),
    /// change its [speed](Session::set_speed) and [save](Session::save).
    pub fn replay(mut self, replay: &Replay) -> Opened<G> {
        self.simulation.version = versions::play(replay, &mut self.plan.local)?;
        Ok(Session::new(Match::replay(replay.clone(), self.plan.local)?, self.simulation))
    }

    pub(crate) fn with_setup(self, setup: &G::Setup) -> Result<SavedMatch<G>, SessionError> {
        Ok(SavedMatch { builder: self, origin: Self::origin(setup)? })
    }

    pub(crate) fn origin(setup: &G::Setup) -> Result<Origin, SessionError> {
        G::check(setup).map_err(|error| SessionError::Setup(error.to_string()))?;
        let bytes = Layout::of::<G::Setup>()
            .to_vec(setup)
            .map_err(|error| SessionError::Setup(format!("can't write the setup: {error}")))?;
        Origin::new(&bytes, None)
    }

    fn neutral() -> Result<Option<Vec<u8>>, SessionError> {
        let written = G::neutral().map(|command| Layout::of::<G::Command>().to_vec(&command));
        written.transpose().map_err(|error| {
            SessionError::Invalid(format!("can't write the neutral command: {error}"))
        })
    }

    /// Opens a session that claims seats.
    pub(super) fn open(
        mut self,
        open: impl FnOnce(Plan) -> Result<Match, SessionError>,
    ) -> Opened<G> {
        self.plan.local.neutral = Self::neutral()?;
        let claims = std::iter::once(&self.first_claim).chain(&self.more_claims);
        self.plan.claims = claims.map(|claim| claim.encode()).collect::<Result<_, _>>()?;
        Ok(Session::new(open(self.plan)?, self.simulation))
    }
}

/// A builder with a save to play on from. It ends as [`SessionBuilder`] does, without the setup.
#[must_use]
pub struct SavedMatch<G: Game> {
    builder: SessionBuilder<G>,
    origin: Origin,
}

impl<G: Game> SavedMatch<G> {
    /// As [`SessionBuilder::solo`].
    pub fn solo(self) -> Opened<G> {
        self.builder.open(|plan| plan.solo(&self.origin))
    }

    /// As [`SessionBuilder::host`].
    #[cfg(feature = "net")]
    pub fn host(self, address: &str) -> Opened<G> {
        self.builder.open(|plan| plan.host(address, &self.origin))
    }

    /// As [`SessionBuilder::host_on`].
    #[cfg(not(target_family = "wasm"))]
    pub fn host_on(self, listener: impl crate::net::Listener + 'static) -> Opened<G> {
        self.builder.open(|plan| plan.host_on(Box::new(listener), &self.origin))
    }

    /// As [`SessionBuilder::create`].
    pub fn create(self, room: impl IntoRoute) -> Opened<G> {
        self.builder.open(|plan| plan.create(room.into_route()?, Intent::Create, &self.origin))
    }
}

impl<G: Game> std::fmt::Debug for SavedMatch<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SavedMatch").field("builder", &self.builder).finish_non_exhaustive()
    }
}
