//! Lockstride's sockets and relay server: WebTransport, with WebSocket where UDP is blocked.
//!
//! This crate is internal: only what `lockstride` re-exports of it is public. It carries the
//! protocol's messages and decides nothing about turns. Nothing in its interface is async. In a
//! browser it has only the client, on the browser's own WebTransport and WebSocket.
//!
//! ```
//! use lockstride_net::{Client, RelayKeys, RelayServer};
//! use lockstride_proto::{Transport, TransportEvent};
//!
//! let server = RelayServer::builder(RelayKeys::generate()).start("127.0.0.1:0".parse()?)?;
//! let invite = server.url().with_room("Friday night").to_string();
//!
//! let mut guest = Client::new(invite.parse()?);
//! guest.connect();
//! let event = loop {
//!     match guest.poll() {
//!         Some(event) => break event,
//!         None => std::thread::sleep(std::time::Duration::from_millis(5)),
//!     }
//! };
//! assert_eq!(event, TransportEvent::Connected);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod client;
#[cfg(not(target_family = "wasm"))]
mod crypto;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod line;
mod pipe;
mod random;
mod reach;
mod relay_url;
#[cfg(not(target_family = "wasm"))]
mod server;
#[cfg(all(test, feature = "web"))]
mod tests;
#[cfg(not(target_family = "wasm"))]
mod udp;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod waiting;
mod wire;

pub use client::Client;
#[doc(hidden)]
pub use client::Contact;
#[cfg(target_family = "wasm")]
pub use client::HiddenFrames;
#[cfg(not(target_family = "wasm"))]
pub use client::TrustError;
pub use reach::{NoPort, Reach};
pub use relay_url::{RelayUrl, UrlError};
#[cfg(not(target_family = "wasm"))]
pub use server::{
    CaCertificate, KeysError, LocalTransport, MetricsAccess, RelayKeys, RelayServer,
    RelayServerBuilder, ServerError,
};
pub use wire::Carrier;
