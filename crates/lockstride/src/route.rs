//! The way to a room.

use std::fmt;

use lockstride_proto::Transport;
use lockstride_session::{Carrier, SessionError};

use self::sealed::Sealed;

/// The way to a room: a transport to its relay, and its name there.
pub struct Route {
    pub(crate) transport: Box<dyn Transport>,
    pub(crate) room: String,
    /// Where it leads, in the words of a network that has no URLs.
    pub(crate) address: Option<String>,
    /// The invite that it was made of, and what tells of its client's connections.
    #[cfg(feature = "net")]
    pub(crate) network: Option<(lockstride_net::RelayUrl, lockstride_net::Contact)>,
}

impl Route {
    /// To the room of this name, over any transport. The room of `host_on` has the empty name.
    pub fn new(transport: impl Transport + 'static, room: impl Into<String>) -> Self {
        Self::boxed(Box::new(transport), room.into())
    }

    pub(crate) fn boxed(transport: Box<dyn Transport>, room: String) -> Self {
        Self {
            transport,
            room,
            address: None,
            #[cfg(feature = "net")]
            network: None,
        }
    }

    /// Its transport, with the address that an invite is made of.
    pub(crate) fn into_way(self) -> (Carrier, Option<String>) {
        let address = self.address;
        #[cfg(feature = "net")]
        let address = self.network.map(|(url, _)| url.to_string()).or(address);
        (Carrier::Remote(self.transport), address)
    }
}

/// The invite to a room at a relay's URL. An address on a game's own network stays as it is.
#[cfg_attr(not(feature = "net"), expect(unused_variables, reason = "there are no URLs"))]
pub(crate) fn invite_to(address: &str, room: &str) -> String {
    #[cfg(feature = "net")]
    if let Ok(url) = address.parse::<lockstride_net::RelayUrl>() {
        return url.with_room(room).to_string();
    }
    address.into()
}

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Route").field("room", &self.room).finish_non_exhaustive()
    }
}

/// What a session can be pointed at: a [`Route`], or with the feature `net` an invite as text or
/// as a `RelayUrl`. No other type can implement it.
pub trait IntoRoute: Sealed {
    /// Refuses an invite that is malformed.
    fn into_route(self) -> Result<Route, SessionError>;
}

mod sealed {
    pub trait Sealed {}
}

impl Sealed for Route {}

impl IntoRoute for Route {
    fn into_route(self) -> Result<Route, SessionError> {
        Ok(self)
    }
}

#[cfg(feature = "net")]
mod invites {
    use lockstride_net::{Client, RelayUrl};

    use super::{IntoRoute, Route, Sealed, SessionError};

    impl Route {
        /// To the room of an invite, by a client that was made for it.
        #[doc(hidden)]
        pub fn by_client(client: Client, invite: &RelayUrl) -> Self {
            let network = Some((invite.clone(), client.contact()));
            Self { network, ..Self::new(client, invite.room().unwrap_or_default()) }
        }
    }

    impl Sealed for RelayUrl {}
    impl Sealed for &RelayUrl {}
    impl Sealed for String {}
    impl Sealed for &String {}
    impl Sealed for &str {}

    impl IntoRoute for RelayUrl {
        fn into_route(self) -> Result<Route, SessionError> {
            Ok(Route::by_client(Client::new(self.clone()), &self))
        }
    }

    impl IntoRoute for &RelayUrl {
        fn into_route(self) -> Result<Route, SessionError> {
            self.clone().into_route()
        }
    }

    impl IntoRoute for String {
        fn into_route(self) -> Result<Route, SessionError> {
            self.as_str().into_route()
        }
    }

    impl IntoRoute for &str {
        fn into_route(self) -> Result<Route, SessionError> {
            self.parse::<RelayUrl>()
                .map_err(|error| SessionError::Invalid(error.to_string()))?
                .into_route()
        }
    }

    impl IntoRoute for &String {
        fn into_route(self) -> Result<Route, SessionError> {
            self.as_str().into_route()
        }
    }
}
