//! A simulated network on virtual time: machines and their links, with seeded faults.

mod link;
mod network;
mod wire;

pub use link::{Link, LinkError};
pub use network::{Network, SimListener, SimTransport};
