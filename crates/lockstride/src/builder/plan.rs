//! How a session is to play, without a game's types: what the builder and the C ABI both fill in.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use lockstride_proto::{
    Claim, Identity, Intent, Migration, Pacing, PeerConfig, Properties, RelayLimits, RelaySecret,
    RoomOptions, RoomSpec, SeatToken, SignedTicket, SlowMachine,
};

use lockstride_session::{Match, MatchOptions, Origin, Saved, SessionError};
use sync_wrapper::SyncWrapper;

use crate::{RULES_REVISION, Route};

pub(super) type Opened = Result<Match, SessionError>;

/// The options of [`SessionBuilder`](crate::SessionBuilder), which documents them.
#[allow(missing_docs, reason = "each field is one of the builder's methods")]
#[allow(missing_debug_implementations, reason = "it is hidden, and holds secrets")]
pub struct Plan {
    pub room: RoomOptions,
    pub seats: Option<u8>,
    pub start_at: Option<u8>,
    pub slow_machine: Option<SlowMachine>,
    pub seed: Option<u64>,
    pub is_listed: bool,
    pub properties: Properties,
    pub password: Option<String>,
    pub ticket: Option<SignedTicket>,
    pub claims: Vec<Claim>,
    pub token: Option<SeatToken>,
    pub is_ready: bool,
    pub is_referee: bool,
    pub reconnect_timeout: Duration,
    pub local: MatchOptions,
    pub relay_limits: RelayLimits,
    pub relay_secret: Option<RelaySecret>,
    #[cfg(all(feature = "net", not(target_family = "wasm")))]
    pub relay_keys: Option<lockstride_net::RelayKeys>,
    pub advertised: Option<String>,
    pub maps_port: bool,
    pub has_migration: bool,
    pub migration: Option<SyncWrapper<Box<dyn Migration>>>,
    pub fallbacks: Vec<SyncWrapper<Result<Route, SessionError>>>,
    /// In place of the system's random numbers, for a match that a seed repeats.
    pub entropy: Option<[u8; 32]>,
}

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Plan>();
};

impl Plan {
    /// The game's own network between the players.
    pub fn set_migration(&mut self, migration: Option<Box<dyn Migration>>) {
        self.migration = migration.map(SyncWrapper::new);
    }

    /// The next relay to fall back on.
    pub fn add_fallback(&mut self, route: Result<Route, SessionError>) {
        self.fallbacks.push(SyncWrapper::new(route));
    }

    /// The defaults, for this version of this game.
    pub fn new(game: &str, version: u32) -> Self {
        let identity =
            Identity { game: game.into(), version, rules_revision: RULES_REVISION, layout: 0 };
        Self {
            room: RoomOptions::default(),
            seats: None,
            start_at: None,
            slow_machine: None,
            seed: None,
            is_listed: false,
            properties: Properties::new(),
            password: None,
            ticket: None,
            claims: Vec::new(),
            token: None,
            is_ready: true,
            is_referee: false,
            reconnect_timeout: Duration::from_secs(600),
            local: MatchOptions::new(identity),
            relay_limits: RelayLimits::default(),
            relay_secret: None,
            #[cfg(all(feature = "net", not(target_family = "wasm")))]
            relay_keys: None,
            advertised: None,
            maps_port: false,
            has_migration: true,
            migration: None,
            fallbacks: Vec::new(),
            entropy: None,
        }
    }

    /// Sets what [`SessionBuilder::ranked`](crate::SessionBuilder::ranked) says.
    pub fn make_ranked(&mut self) {
        self.slow_machine = Some(SlowMachine::FallsBehind);
        self.room = RoomOptions {
            pacing: Pacing::Realtime,
            late_join: false,
            spectators: false,
            // A player that feigns a long round trip would have the others' commands held back.
            even_latency: false,
            players_may_pause: false,
            owner_powers: false,
            ..self.room.clone()
        };
    }

    /// Takes a save's number of seats and its tick rate.
    pub fn fit(&mut self, saved: &Saved) {
        self.seats = Some(saved.seats());
        self.room.tick_rate = saved.tick_rate();
    }

    /// Plays on this machine alone.
    pub fn solo(mut self, origin: &Origin) -> Opened {
        lockstride_proto::ensure(!self.is_referee, || "a solo match has no referee".into())?;
        let numbered = self.claims.iter().filter_map(|claim| Some(claim.seat?.index() + 1));
        let claimed = numbered.fold(self.claims.len(), usize::max);
        self.seats.get_or_insert(u8::try_from(claimed).unwrap_or(u8::MAX));
        let seed = self.seed.unwrap_or_else(random_seed);
        Match::solo(self.room_options(), &self.claims, seed, origin, self.local)
    }

    fn room_options(&self) -> RoomOptions {
        let seats = self.seats.unwrap_or(self.room.seats);
        let listing = self.is_listed.then(|| self.properties.clone());
        let options = RoomOptions { seats, listing, ..self.room.clone() };
        let slow_machine = self.slow_machine.unwrap_or(match options.pacing {
            Pacing::Strict => SlowMachine::LowersRateTo(options.tick_rate.div_ceil(2)),
            _ => SlowMachine::FallsBehind,
        });
        RoomOptions { start_at: self.start_at.unwrap_or(seats), slow_machine, ..options }
    }

    pub(super) fn guest(&self, room: String) -> PeerConfig {
        PeerConfig {
            identity: self.local.identity.clone(),
            room,
            password: self.password.clone(),
            ticket: self.ticket.clone(),
            intent: Intent::Join,
            setup: None,
            claims: if self.is_referee { Vec::new() } else { self.claims.clone() },
            is_referee: self.is_referee,
            spectator_name: String::new(),
            token: self.token,
            ready: self.is_ready,
            reconnect_timeout: self.reconnect_timeout,
            fallbacks: self.fallbacks.len(),
            follows_successors: false,
        }
    }

    pub(super) fn maker(
        &self,
        room: String,
        intent: fn(RoomSpec) -> Intent,
        origin: &Origin,
    ) -> PeerConfig {
        PeerConfig {
            intent: intent(origin.spec(self.room_options(), self.seed)),
            setup: Some(origin.blob().clone()),
            ..self.guest(room)
        }
    }
}

/// The standard library's hash keys are random, except in a browser.
fn random_seed() -> u64 {
    let keys = RandomState::new();
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    return keys.hash_one(js_sys::Math::random().to_bits());
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    keys.hash_one(())
}
