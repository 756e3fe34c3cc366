//! The rules and bots of Archers, Lockstride's sample game. Nothing here does I/O.
//!
//! Each seat has a keep, which earns gold and trains soldiers. The last keep standing wins.
//!
//! ```
//! use std::time::Duration;
//! use archers_rules::{Battle, Landscape, Setup};
//! use lockstride::Session;
//!
//! // Seat 1 is open, so a bot plays it.
//! let setup = Setup::new(Landscape::Meadow.map(96)?, 200).ticks(400);
//! let mut session = Session::<Battle>::builder().seats(2).seed(1).solo(setup)?;
//! let mut now = Duration::ZERO;
//! while session.update(now)?.outcome().is_none() {
//!     now += Duration::from_millis(50);
//! }
//! assert!(session.current().is_some_and(|battle| battle.killed() > 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrows;
mod battle;
pub mod bot;
mod champion;
mod colour;
mod combat;
mod command;
mod deploy;
mod event;
mod formation;
mod game;
mod garrison;
mod ground;
mod keeps;
mod kind;
mod landscape;

mod orders;
mod riding;
mod selection;
mod setup;
mod side;
mod spawning;
mod tally;
mod towers;
mod units;
mod version;
mod version1;
mod view;
mod walls;

pub use arrows::Arrow;
pub use battle::{Battle, Outcome};
pub use champion::{Champion, Reins};
pub use colour::Colour;
pub use command::{Command, Order, Selection};
pub use event::Event;
pub use formation::Formation;
pub use ground::Ground;
pub use kind::{Kind, Traits};
pub use landscape::Landscape;
pub use setup::{Board, Setup};
pub use side::Side;
pub use tally::Tally;
pub use view::UnitView;
