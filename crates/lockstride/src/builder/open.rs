//! The last call on a builder: where the session plays.

use std::hash::{BuildHasher, RandomState};

use lockstride_proto::{Claim, Intent, Pacing, PeerConfig, RoomOptions, RoomSpec, SlowMachine};
use lockstride_session::{Carrier, Match, Origin, SessionError};
use lockstride_state::snapshot;

use super::SessionBuilder;
use crate::game::identity;
use crate::session::OwnSeat;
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
    /// Guests need [`Session::invite`].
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
        self.with_setup(&setup)?.make_at(room, Intent::JoinOrCreate)
    }

    /// Takes a seat in a room.
    pub fn join(self, room: impl IntoRoute) -> Opened<G> {
        let claims = self.claims()?;
        self.enter(room, claims)
    }

    /// Watches a room's match, without a seat.
    pub fn watch(self, room: impl IntoRoute) -> Opened<G> {
        self.enter(room, Vec::new())
    }

    /// Plays on from a save, with its setup, its number of seats and its tick rate. Each player
    /// asks for their old place with [`seat`](Self::seat).
    pub fn resume(self, save: &Save) -> Result<Resumed<G>, SessionError> {
        let origin = versions::resume::<G>(save)?;
        let builder = self.seats(save.names().len() as u8).tick_rate(save.0.tick_rate());
        Ok(Resumed { builder, origin })
    }

    /// Plays a file back, and checks each tick against the hash that it has for it. The session has
    /// no seat, and can [pause](Session::pause), [step](Session::single_step), [seek](Session::seek),
    /// change its [speed](Session::set_speed) and [save](Session::save).
    pub fn replay(self, replay: &Replay) -> Opened<G> {
        versions::check_playable::<G>(replay)?;
        Ok(Session::new(
            Match::replay(replay.clone(), self.local)?,
            self.simulation,
            OwnSeat::default(),
            None,
        ))
    }

    pub(crate) fn with_setup(self, setup: &G::Setup) -> Result<Resumed<G>, SessionError> {
        Ok(Resumed { builder: self, origin: Self::origin(setup)? })
    }

    pub(crate) fn origin(setup: &G::Setup) -> Result<Origin, SessionError> {
        let setup = snapshot::to_vec(setup);
        Origin::new(
            &setup
                .map_err(|error| SessionError::Setup(format!("can't write the setup: {error}")))?,
            None,
        )
    }

    fn claims(&self) -> Result<Vec<Claim>, SessionError> {
        let claims = std::iter::once(&self.first_claim).chain(&self.more_claims);
        claims.map(|claim| Ok(claim.encode()?)).collect()
    }

    fn room_options(&self) -> RoomOptions {
        let options = self.options.clone();
        let slow_machine = self.slow_machine.unwrap_or(match options.pacing {
            Pacing::Strict => SlowMachine::LowersRateTo(options.tick_rate.div_ceil(2)),
            _ => SlowMachine::FallsBehind,
        });
        RoomOptions { start_at: self.start_at.unwrap_or(options.seats), slow_machine, ..options }
    }

    fn enter(self, room: impl IntoRoute, claims: Vec<Claim>) -> Opened<G> {
        let route = room.into_route()?;
        let config = self.config(route.room, claims);
        self.connect(config, Carrier::Remote(route.transport), route.invite)
    }

    fn config(&self, room: String, claims: Vec<Claim>) -> PeerConfig {
        PeerConfig {
            identity: identity::<G>(),
            room,
            password: self.password.clone(),
            intent: Intent::Join,
            setup: None,
            claims,
            token: self.token,
            ready: self.is_ready,
            reconnect_timeout: self.reconnect_timeout,
        }
    }

    fn connect(self, config: PeerConfig, carrier: Carrier, invite: Option<String>) -> Opened<G> {
        let own_seat = OwnSeat::of(&config.claims, self.token);
        let played = Match::online(config, carrier, self.local)?;
        Ok(Session::new(played, self.simulation, own_seat, invite))
    }
}

/// A builder with a save to play on from. It ends as [`SessionBuilder`] does, without the setup.
#[must_use]
pub struct Resumed<G: Game> {
    builder: SessionBuilder<G>,
    origin: Origin,
}

impl<G: Game> Resumed<G> {
    /// As [`SessionBuilder::solo`].
    pub fn solo(self) -> Opened<G> {
        let Self { builder, origin } = self;
        // The standard library's hash keys are random, and need no dependency on any target.
        let seed = builder.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
        let (options, claims) = (builder.room_options(), builder.claims()?);
        let played = Match::solo(options, &claims, seed, &origin, builder.local)?;
        Ok(Session::new(played, builder.simulation, OwnSeat::of(&claims, None), None))
    }

    /// As [`SessionBuilder::host`].
    #[cfg(feature = "net")]
    pub fn host(mut self, address: &str) -> Opened<G> {
        let super::RelayOptions { limits, keys, advertised, .. } = self.builder.relay.take();
        let (host, invite) = crate::hosting::NetHost::start(address, advertised, keys, limits)?;
        self.make(String::new(), Intent::Create, Carrier::Hosted(Box::new(host)), Some(invite))
    }

    /// As [`SessionBuilder::host_on`].
    #[cfg(not(target_family = "wasm"))]
    pub fn host_on(mut self, listener: impl crate::net::Listener + 'static) -> Opened<G> {
        let random = || {
            let mut bytes = [0; 32];
            let filled = getrandom::fill(&mut bytes).map(|()| bytes);
            filled.map_err(|error| {
                SessionError::Host(format!("the system has no random numbers: {error}"))
            })
        };
        let super::RelayOptions { limits, secret, .. } = self.builder.relay.take();
        let secret = secret.unwrap_or(lockstride_proto::RelaySecret::from_bytes(random()?));
        let relay = lockstride_proto::Relay::new(secret, random()?, limits);
        let host = lockstride_session::ListenerHost::new(relay, Box::new(listener));
        self.make(String::new(), Intent::Create, Carrier::Hosted(Box::new(host)), None)
    }

    /// As [`SessionBuilder::create`].
    pub fn create(self, room: impl IntoRoute) -> Opened<G> {
        self.make_at(room, Intent::Create)
    }

    fn make_at(self, room: impl IntoRoute, intent: fn(RoomSpec) -> Intent) -> Opened<G> {
        let route = room.into_route()?;
        self.make(route.room, intent, Carrier::Remote(route.transport), route.invite)
    }

    fn make(
        self,
        room: String,
        intent: fn(RoomSpec) -> Intent,
        carrier: Carrier,
        invite: Option<String>,
    ) -> Opened<G> {
        let Self { builder, origin } = self;
        let config = PeerConfig {
            intent: intent(origin.spec(builder.room_options(), builder.seed)),
            setup: Some(origin.blob().clone()),
            ..builder.config(room, builder.claims()?)
        };
        builder.connect(config, carrier, invite)
    }
}
