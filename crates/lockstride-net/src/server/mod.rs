//! A relay on the network, running on threads of its own.

mod addresses;
mod builder;
pub(crate) mod certificate;
mod error;
pub(crate) mod gate;
mod handle;
pub(crate) mod http;
mod hub;
pub(crate) mod interfaces;
mod keys;
pub(crate) mod listener;
mod local;
#[cfg(feature = "port-mapping")]
mod mapping;
mod message;
mod metrics;
mod quic;
pub(crate) mod service;
mod shards;
pub(crate) mod sockets;
mod thread;

pub use self::builder::RelayServerBuilder;
pub use self::certificate::CaCertificate;
pub use self::error::ServerError;
pub use self::handle::RelayServer;
pub use self::http::MetricsAccess;
pub use self::keys::{KeysError, RelayKeys};
pub use self::local::LocalTransport;
