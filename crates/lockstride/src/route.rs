//! The way to a room.

use std::fmt;

use lockstride_proto::Transport;
use lockstride_session::SessionError;

use self::sealed::Sealed;

/// The way to a room: a transport to its relay, and its name there.
pub struct Route {
    pub(crate) transport: Box<dyn Transport>,
    pub(crate) room: String,
    pub(crate) invite: Option<String>,
}

impl Route {
    /// To the room of this name, over any transport. The room of `host_on` has the empty name.
    pub fn new(transport: impl Transport + 'static, room: impl Into<String>) -> Self {
        Self { transport: Box::new(transport), room: room.into(), invite: None }
    }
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

    impl Sealed for RelayUrl {}
    impl Sealed for &RelayUrl {}
    impl Sealed for String {}
    impl Sealed for &String {}
    impl Sealed for &str {}

    impl IntoRoute for RelayUrl {
        fn into_route(self) -> Result<Route, SessionError> {
            let (room, invite) =
                (self.room().unwrap_or_default().to_owned(), Some(self.to_string()));
            Ok(Route { invite, ..Route::new(Client::new(self), room) })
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
