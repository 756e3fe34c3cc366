//! The window of Archers, for the desktop and the browser: everything around the battlefield.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::float_arithmetic,
    reason = "the simulation is in archers-rules: these floats and clocks only draw and measure"
)]

mod app;
mod backdrop;
mod buttons;
mod commander;
mod file_field;
mod go;
mod home;
mod menu;
#[cfg(not(target_family = "wasm"))]
mod native;
mod panel;
mod pasted;
mod planner;
mod platform;
mod play;
mod predicting;
mod probe;
mod roster;
mod seed;
mod stored;
mod takeover;
mod theme;
mod venue;
mod widgets;
mod words;

pub use app::App;
#[cfg(not(target_family = "wasm"))]
pub use native::open_window;

/// What the window shows first.
#[derive(Default)]
pub enum Launch {
    /// The menu.
    #[default]
    Menu,
    /// The room of this invite, as a player. After a crash that is the same seat again.
    Join(String),
    /// The room of this invite, as a spectator.
    Watch(String),
    /// The viewer, with this file.
    Replay(lockstride::Replay),
}

/// Is given the window's state as one JSON object, a few times a second, for tests.
pub type Observer = Box<dyn FnMut(&str)>;

/// Is given what would bring a new window to where this one now is: a room, or the menu.
pub type Follower = Box<dyn FnMut(Launch)>;

/// How the window starts.
#[derive(Default)]
pub struct Options {
    /// What it shows first.
    pub launch: Launch,
    /// The player's name, in place of the stored one.
    pub name: Option<String>,
    /// The URL of a relay to offer rooms on, such as the one that served the page.
    pub relay: Option<String>,
    /// Whether a bot plays the window's seat, and is ready at once.
    pub autopilot: bool,
    /// Who is told what the window shows.
    pub probe: Option<Observer>,
    /// Who is told when it enters or leaves a room.
    pub follower: Option<Follower>,
}
