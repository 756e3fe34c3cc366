//! Lockstride matches between homes with no set-up: [iroh](https://docs.rs/iroh) punches holes
//! through both routers, and goes through a relay where it can't.
//!
//! A [`Node`] is a player's place on that network. It calls no server that the game hasn't chosen.
//!
//! ```no_run
//! use lockstride::{Game, Route, Session};
//! use lockstride_iroh::Node;
//!
//! fn host<G: Game>(node: &Node, setup: G::Setup) -> Result<Session<G>, lockstride::SessionError> {
//!     Session::builder().migration(node.clone()).host_on(node.listener(), setup)
//! }
//!
//! fn join<G: Game>(node: &Node, invite: &str) -> Result<Session<G>, Box<dyn std::error::Error>> {
//!     let route = Route::new(node.transport(&invite.parse()?), "");
//!     Ok(Session::builder().migration(node.clone()).join(route)?)
//! }
//!
//! let node = Node::builder().relay("https://iroh.example.com").start()?;
//! # Ok::<(), lockstride_iroh::StartError>(())
//! ```

#![warn(missing_debug_implementations)]

mod builder;
mod driver;
mod invite;
mod link;
mod listener;
mod node;
mod transport;

pub use builder::{NodeBuilder, StartError};
pub use invite::{Invite, InviteError};
pub use listener::IrohListener;
pub use node::Node;
pub use transport::IrohTransport;
