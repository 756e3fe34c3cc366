//! How a session is to play, without a game's types: what the builder and the C ABI both fill in.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use lockstride_proto::{
    Claim, Identity, Intent, Pacing, PeerConfig, RelayLimits, RelaySecret, RoomOptions, RoomSpec,
    SeatToken, SlowMachine,
};
#[cfg(not(target_family = "wasm"))]
use lockstride_replay::HostRecord;
use lockstride_session::{Carrier, Match, MatchOptions, Origin, Resumable, Saved, SessionError};

use crate::{RULES_REVISION, Route};

type Opened = Result<Match, SessionError>;

/// The options of [`SessionBuilder`](crate::SessionBuilder), which documents them.
#[allow(missing_docs, reason = "each field is one of the builder's methods")]
#[allow(missing_debug_implementations, reason = "it is hidden, and holds secrets")]
pub struct Plan {
    pub room: RoomOptions,
    pub seats: Option<u8>,
    pub start_at: Option<u8>,
    pub slow_machine: Option<SlowMachine>,
    pub seed: Option<u64>,
    pub password: Option<String>,
    pub claims: Vec<Claim>,
    pub token: Option<SeatToken>,
    pub is_ready: bool,
    pub reconnect_timeout: Duration,
    pub local: MatchOptions,
    pub relay_limits: RelayLimits,
    pub relay_secret: Option<RelaySecret>,
    #[cfg(all(feature = "net", not(target_family = "wasm")))]
    pub relay_keys: Option<lockstride_net::RelayKeys>,
    pub advertised: Option<String>,
}

impl Plan {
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
            password: None,
            claims: Vec::new(),
            token: None,
            is_ready: true,
            reconnect_timeout: Duration::from_secs(600),
            local: MatchOptions::new(identity),
            relay_limits: RelayLimits::default(),
            relay_secret: None,
            #[cfg(all(feature = "net", not(target_family = "wasm")))]
            relay_keys: None,
            advertised: None,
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
        let numbered = self.claims.iter().filter_map(|claim| Some(claim.seat?.index() + 1));
        let claimed = numbered.fold(self.claims.len(), usize::max);
        self.seats.get_or_insert(u8::try_from(claimed).unwrap_or(u8::MAX));
        let seed = self.seed.unwrap_or_else(random_seed);
        Match::solo(self.room_options(), &self.claims, seed, origin, self.local)
    }

    /// Starts a network relay in this process, and makes a room on it.
    #[cfg(all(feature = "net", not(target_family = "wasm")))]
    pub fn host(self, address: &str, origin: &Origin) -> Opened {
        self.host_room(address, Some(origin))
    }

    /// Without an origin, the room is one that the token's match is to be rebuilt in.
    #[cfg(all(feature = "net", not(target_family = "wasm")))]
    fn host_room(mut self, address: &str, origin: Option<&Origin>) -> Opened {
        use lockstride_net::RelayKeys;

        let stored = match self.earlier_host() {
            Some(HostRecord::Network { keys, .. }) => RelayKeys::from_bytes(&keys).ok(),
            _ => None,
        };
        let keys = self.relay_keys.take().or(stored).unwrap_or_else(RelayKeys::generate);
        // Whoever reaches the port learns the rest of the invite from the certificate.
        let room = keys.secret().room_name(random()?, self.token);
        let (stored, advertised) = (keys.to_bytes(), self.advertised.take());
        let (host, url) =
            crate::hosting::NetHost::start(address, advertised.clone(), keys, self.limits())?;
        let address = host.address().to_string();
        self.local.journal.host = Some(HostRecord::Network { address, advertised, keys: stored });
        let invite = url.with_room(&room).to_string();
        let config = match origin {
            Some(origin) => self.maker(room, Intent::Create, origin),
            None => self.guest(room),
        };
        Match::online(config, Carrier::Hosted(Box::new(host)), Some(invite), self.local)
    }

    /// A browser can't start a network relay.
    #[cfg(all(feature = "net", target_family = "wasm"))]
    pub fn host(self, _address: &str, _origin: &Origin) -> Opened {
        Err(SessionError::Host("a browser can't listen: create a room on a relay".into()))
    }

    /// Runs a relay on a game's own listener, and makes a room on it.
    #[cfg(not(target_family = "wasm"))]
    pub fn host_on(mut self, listener: Box<dyn crate::net::Listener>, origin: &Origin) -> Opened {
        let stored = match self.earlier_host() {
            Some(HostRecord::Listener(secret)) => secret,
            _ => random()?,
        };
        let secret = self.relay_secret.take().unwrap_or(RelaySecret::from_bytes(stored));
        self.local.journal.host = Some(HostRecord::Listener(secret.to_bytes()));
        let relay = lockstride_proto::Relay::new(secret, random()?, self.limits());
        let host = lockstride_session::ListenerHost::new(relay, listener);
        let config = self.maker(String::new(), Intent::Create, origin);
        Match::online(config, Carrier::Hosted(Box::new(host)), None, self.local)
    }

    /// Makes a room on a relay that runs elsewhere, or by its intent joins one that is there.
    pub fn create(self, route: Route, intent: fn(RoomSpec) -> Intent, origin: &Origin) -> Opened {
        let config = self.maker(route.room, intent, origin);
        Match::online(config, Carrier::Remote(route.transport), route.invite, self.local)
    }

    /// Takes its seats in a room.
    pub fn enter(self, route: Route) -> Opened {
        let config = self.guest(route.room);
        Match::online(config, Carrier::Remote(route.transport), route.invite, self.local)
    }

    /// Watches a room under this name, whatever seats it would claim.
    pub fn watch(self, route: Route, spectator_name: String) -> Opened {
        let config = PeerConfig { claims: Vec::new(), spectator_name, ..self.guest(route.room) };
        Match::online(config, Carrier::Remote(route.transport), route.invite, self.local)
    }

    /// The matches that its journals lead back into.
    pub fn resumable(&self) -> Vec<Resumable> {
        let store = self.local.journal.store.as_deref();
        store.map_or(Vec::new(), |store| Resumable::list(store, &self.local.identity))
    }

    /// Removes the journal of one of them.
    pub fn discard(&self, interrupted: &Resumable) {
        if let Some(store) = &self.local.journal.store {
            interrupted.remove(store.as_ref());
        }
    }

    /// Goes back into one of them, as its host or by its invite.
    pub fn resume(mut self, interrupted: &Resumable) -> Opened {
        self.token = Some(interrupted.seat_token());
        self.local.journal.is_exclusive = true;
        #[cfg(all(feature = "net", not(target_family = "wasm")))]
        if let Some(HostRecord::Network { address, advertised, .. }) = interrupted.host() {
            self.advertised = self.advertised.or(advertised.clone());
            return self.host_room(address, None);
        }
        #[cfg(feature = "net")]
        if let Some(invite) = interrupted.invite() {
            return self.enter(crate::IntoRoute::into_route(invite)?);
        }
        Err(SessionError::Invalid(
            "that match is on the game's own transport: join or host it with its seat token".into(),
        ))
    }

    /// How the process whose token it has ran its relay.
    #[cfg(not(target_family = "wasm"))]
    fn earlier_host(&self) -> Option<HostRecord> {
        let store = self.local.journal.store.as_deref()?;
        Resumable::find(store, &self.local.identity, self.token?)?.host().cloned()
    }

    /// A player's machine serves its own room, and none for strangers.
    #[cfg(not(target_family = "wasm"))]
    fn limits(&self) -> RelayLimits {
        let mut limits = self.relay_limits.clone();
        limits.rooms = 1;
        limits
    }

    fn room_options(&self) -> RoomOptions {
        let seats = self.seats.unwrap_or(self.room.seats);
        let options = RoomOptions { seats, ..self.room.clone() };
        let slow_machine = self.slow_machine.unwrap_or(match options.pacing {
            Pacing::Strict => SlowMachine::LowersRateTo(options.tick_rate.div_ceil(2)),
            _ => SlowMachine::FallsBehind,
        });
        RoomOptions { start_at: self.start_at.unwrap_or(seats), slow_machine, ..options }
    }

    fn guest(&self, room: String) -> PeerConfig {
        PeerConfig {
            identity: self.local.identity.clone(),
            room,
            password: self.password.clone(),
            intent: Intent::Join,
            setup: None,
            claims: self.claims.clone(),
            spectator_name: String::new(),
            token: self.token,
            ready: self.is_ready,
            reconnect_timeout: self.reconnect_timeout,
        }
    }

    fn maker(&self, room: String, intent: fn(RoomSpec) -> Intent, origin: &Origin) -> PeerConfig {
        PeerConfig {
            intent: intent(origin.spec(self.room_options(), self.seed)),
            setup: Some(origin.blob().clone()),
            ..self.guest(room)
        }
    }
}

#[cfg(not(target_family = "wasm"))]
fn random<const N: usize>() -> Result<[u8; N], SessionError> {
    let mut bytes = [0; N];
    let filled = getrandom::fill(&mut bytes).map(|()| bytes);
    filled.map_err(|error| SessionError::Host(format!("the system has no random numbers: {error}")))
}

/// The standard library's hash keys are random, except in a browser.
fn random_seed() -> u64 {
    let keys = RandomState::new();
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    return keys.hash_one(js_sys::Math::random().to_bits());
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    keys.hash_one(())
}
