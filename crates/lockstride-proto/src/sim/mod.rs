//! A simulated network on virtual time: peers' links to one listener, with seeded faults.

mod link;
mod network;
mod wire;

pub use link::{Link, LinkError};
pub use network::{Network, SimListener, SimTransport};
