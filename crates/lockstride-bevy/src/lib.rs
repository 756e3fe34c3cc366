//! Plays a [Lockstride](lockstride) match in a Bevy app.
//!
//! The rules stay a [`Game`](lockstride::Game), outside the ECS, and Bevy is the input and the view.
//!
//! | to | use |
//! | --- | --- |
//! | play | [`LockstridePlugin`], and insert an [`ActiveSession`] |
//! | give orders | write [`SendCommand`], and read [`SendFailed`] |
//! | hear what happens | read [`GameEvent`], [`SessionNotice`] and [`SessionFailed`] |
//! | predict | [`SendCommand::held`], [`GameCue`], and the session's [`frame`](lockstride::Session::frame) |
//! | draw units | [`MirrorPlugin`], and query [`Mirrored`] and [`Position`] |
//! | schedule systems | [`LockstrideSystems`], [`in_lobby`], [`in_match`] and [`state_changed`] |
//!
//! ```
//! use bevy_app::App;
//! use bevy_time::TimePlugin;
//! use lockstride::{Arena, Game, Session, SetupError, Start, Tick, Vec2};
//! use lockstride_bevy::{ActiveSession, LockstridePlugin, MirrorPlugin, Position, SendCommand};
//!
//! #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
//! struct Camp { tents: Arena<Vec2> }
//!
//! impl Game for Camp {
//!     const NAME: &str = "camp";
//!     const VERSION: u32 = 1;
//!     type Setup = ();
//!     type SeatSettings = ();
//!     type Command = Vec2; // Where to pitch a tent.
//!     type Event = ();
//!     type Outcome = ();
//!
//!     fn start(_: &Start<Self>) -> Result<Self, SetupError> {
//!         Ok(Self::default())
//!     }
//!
//!     fn step(&mut self, tick: &mut Tick<Self>) {
//!         self.tents.extend(tick.commands().map(|(_seat, &place)| place));
//!     }
//! }
//!
//! let mut app = App::new();
//! app.add_plugins((TimePlugin, LockstridePlugin::<Camp>::default()))
//!     .add_plugins(MirrorPlugin::new(|camp: &Camp| &camp.tents, |tents, id| tents.get(id).copied()))
//!     .insert_resource(ActiveSession::new(Session::<Camp>::builder().solo(())?));
//!
//! app.world_mut().write_message(SendCommand::<Camp>::new(Vec2::from_ints(3, 4)));
//! app.update(); // Sends it.
//! app.world_mut().resource_mut::<ActiveSession<Camp>>().single_step()?;
//! app.update(); // Runs it.
//!
//! let mut positions = app.world_mut().query::<&Position>();
//! let tent = positions.single(app.world())?;
//! assert_eq!((tent.x, tent.y), (3.0, 4.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations)]

mod conditions;
mod messages;
mod mirror;
mod plugin;
mod session;

pub use conditions::{in_lobby, in_match, state_changed};
pub use messages::{GameCue, GameEvent, SendCommand, SendFailed, SessionFailed, SessionNotice};
pub use mirror::{Mirror, MirrorPlugin, Mirrored, Position};
pub use plugin::{LockstridePlugin, LockstrideSystems};
pub use session::{ActiveSession, BevyGame};
