//! Opening a plan's session over a relay: its own, or one elsewhere.

use lockstride_proto::{Intent, PeerConfig, RelayLimits, RelaySecret, RoomSpec};
use lockstride_replay::HostRecord;
use lockstride_session::{
    Carrier, ListenerMesh, Match, Mesh, Origin, Resumable, SessionError, Ways,
};

use super::plan::{Opened, Plan};
use crate::Route;
use crate::route::invite_to;

impl Plan {
    /// Starts a network relay in this process, and makes a room on it.
    #[cfg(all(feature = "net", not(target_family = "wasm")))]
    pub fn host(self, address: &str, origin: &Origin) -> Opened {
        self.host_room(address, Some(origin))
    }

    /// Without an origin, the room is one that the token's match is to be rebuilt in.
    #[cfg(all(feature = "net", not(target_family = "wasm")))]
    fn host_room(mut self, address: &str, origin: Option<&Origin>) -> Opened {
        use lockstride_net::RelayKeys;
        use lockstride_session::Host;

        use crate::hosting::{Listening, NetHost};

        let earlier = self.earlier();
        let stored = match earlier.as_ref().and_then(relay_of) {
            Some(HostRecord::Network { keys, .. }) => RelayKeys::from_bytes(keys).ok(),
            _ => None,
        };
        let keys = self.relay_keys.take().or(stored).unwrap_or_else(RelayKeys::generate);
        let room = match &earlier {
            Some(earlier) => earlier.room().into(),
            // Whoever reaches the port learns the rest of the invite from the certificate.
            None => keys.secret().room_name(random().ok_or_else(no_randomness)?, self.token),
        };
        let (advertised, limits) = (self.advertised.take(), self.limits());
        let (maps_port, token) = (self.maps_port, self.token);
        let listening = Listening { advertised, keys, limits, maps_port, token, follows: None };
        let host = NetHost::start(address, listening)?;
        let url = host.address();
        let first = url.as_ref().and_then(|url| url.parse().ok());
        let mesh = first.map(|first| Box::new(crate::mesh::NetMesh { first, standby: None }) as _);
        let config = match origin {
            Some(origin) => self.maker(room, Intent::Create, origin),
            None => self.guest(room),
        };
        self.open(config, (Carrier::Hosted(Box::new(host)), url), mesh)
    }

    /// A browser can't start a network relay.
    #[cfg(all(feature = "net", target_family = "wasm"))]
    pub fn host(self, _address: &str, _origin: &Origin) -> Opened {
        Err(SessionError::Host("a browser can't listen: create a room on a relay".into()))
    }

    /// Runs a relay on a game's own listener, and makes a room on it.
    #[cfg(not(target_family = "wasm"))]
    pub fn host_on(mut self, listener: Box<dyn crate::net::Listener>, origin: &Origin) -> Opened {
        let stored = match self.earlier().as_ref().and_then(relay_of) {
            Some(&HostRecord::Listener(secret)) => Some(RelaySecret::from_bytes(secret)),
            _ => self.new_secret(),
        };
        let secret = self.relay_secret.take().or(stored).ok_or_else(no_randomness)?;
        let entropy = self.entropy.or_else(random).ok_or_else(no_randomness)?;
        let host = lockstride_session::ListenerHost::new(
            secret,
            entropy,
            self.limits(),
            self.token,
            listener,
        );
        let (config, mesh) = (self.maker(String::new(), Intent::Create, origin), self.own_mesh());
        self.open(config, (Carrier::Hosted(Box::new(host)), None), mesh)
    }

    /// Makes a room on a relay that runs elsewhere, or by its intent joins one that is there.
    pub fn create(self, route: Route, intent: fn(RoomSpec) -> Intent, origin: &Origin) -> Opened {
        let config = self.maker(route.room.clone(), intent, origin);
        self.visit(config, route)
    }

    /// Takes its seats in a room.
    pub fn enter(self, route: Route) -> Opened {
        let config = self.guest(route.room.clone());
        self.visit(config, route)
    }

    /// Watches a room under this name, whatever seats it would claim.
    pub fn watch(self, route: Route, spectator_name: String) -> Opened {
        let config =
            PeerConfig { claims: Vec::new(), spectator_name, ..self.guest(route.room.clone()) };
        self.visit(config, route)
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
        if let Some((migration, address)) = self.migration.as_mut().zip(interrupted.invite())
            && let Some(transport) = migration.get_mut().transport(address)
        {
            let route = Route::boxed(transport, interrupted.room().into());
            return self.enter(Route { address: Some(address.into()), ..route });
        }
        #[cfg(feature = "net")]
        if let Some(Ok(route)) = interrupted.invite().map(crate::IntoRoute::into_route) {
            return self.enter(route);
        }
        Err(SessionError::Invalid(
            "that match is on the game's own transport: join or host it with its seat token".into(),
        ))
    }

    fn visit(mut self, config: PeerConfig, route: Route) -> Opened {
        let mesh = self.own_mesh();
        #[cfg(feature = "net")]
        let mesh = mesh.or_else(|| {
            let (first, contact) = route.network.clone()?;
            let standby =
                crate::mesh::Standby { contact, limits: self.limits(), maps_port: self.maps_port };
            Some(Box::new(crate::mesh::NetMesh { first, standby: Some(standby) }))
        });
        self.open(config, route.into_way(), mesh)
    }

    fn open(
        self,
        mut config: PeerConfig,
        first: (Carrier, Option<String>),
        mesh: Option<Box<dyn Mesh>>,
    ) -> Opened {
        config.follows_successors = mesh.is_some();
        let earlier = self.earlier();
        if let Some(earlier) = &earlier {
            config.ticket = config.ticket.or_else(|| earlier.ticket());
            // A ticket or a quick match has left its name to the relay.
            if config.room.is_empty() {
                config.room = earlier.room().into();
            }
        }
        let earlier_standby = earlier.as_ref().and_then(relay_of).cloned();
        let fallbacks =
            self.fallbacks.into_iter().map(|route| route.into_inner().map(Route::into_way));
        let fallbacks = fallbacks.collect::<Result<_, _>>()?;
        let ways = Ways {
            first,
            fallbacks,
            mesh,
            offers_site: self.has_migration,
            earlier_standby,
            invite_to,
        };
        Match::online(config, ways, self.local)
    }

    /// The game's own network, if it has given one.
    fn own_mesh(&mut self) -> Option<Box<dyn Mesh>> {
        let (migration, limits) = (self.migration.take()?.into_inner(), self.limits());
        Some(Box::new(ListenerMesh {
            migration,
            secret: self.new_secret(),
            entropy: self.entropy.or_else(random),
            limits,
        }))
    }

    fn new_secret(&self) -> Option<RelaySecret> {
        // A relay only ever hashes either, so a seed's two can be alike.
        self.entropy
            .map(|entropy| entropy.map(|byte| !byte))
            .or_else(random)
            .map(RelaySecret::from_bytes)
    }

    /// The journal of the process whose token it has.
    fn earlier(&self) -> Option<Resumable> {
        Resumable::find(self.local.journal.store.as_deref()?, &self.local.identity, self.token?)
    }

    /// A player's machine serves its own room, and none for strangers.
    fn limits(&self) -> RelayLimits {
        let mut limits = self.relay_limits.clone();
        limits.rooms = 1;
        limits
    }
}

/// How a process ran its relay, as a host or as a successor.
fn relay_of(earlier: &Resumable) -> Option<&HostRecord> {
    earlier.host().or(earlier.standby())
}

/// None in a browser, which hosts nothing.
fn random<const N: usize>() -> Option<[u8; N]> {
    #[cfg(not(target_family = "wasm"))]
    {
        let mut bytes = [0; N];
        getrandom::fill(&mut bytes).ok().map(|()| bytes)
    }
    #[cfg(target_family = "wasm")]
    None
}

#[cfg(not(target_family = "wasm"))]
fn no_randomness() -> SessionError {
    SessionError::Host("the system has no random numbers".into())
}
