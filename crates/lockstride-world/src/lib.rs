//! Deterministic maps, paths, crowds and spatial queries.
//!
//! A [`World`] holds units, which are discs on a grid [`map`]. It walks them to their goals, keeps
//! them out of each other and out of walls, and answers a game's questions about who is where.
//! Its results are the same bits on every target, instruction set and thread count.
//!
//! ```
//! use lockstride_math::{GameClock, Vec2, fx};
//! use lockstride_world::{Activity, UnitSpec, World, map::Map};
//!
//! let map = Map::from_fn(32, 32, |x, y| x != 16 || y > 24)?;
//! let mut world = World::new(&map);
//! let scout = world.spawn(Vec2::from_ints(4, 4), &UnitSpec::new(fx!(0.4), fx!(3)))?;
//! let goal = Vec2::from_ints(28, 4);
//! world.order_move([scout], goal);
//!
//! let mut clock = GameClock::new(20);
//! while world.activity(scout) == Some(Activity::Moving) {
//!     world.step(clock.span());
//!     clock.advance();
//! }
//! assert!(world.position(scout).is_some_and(|at| at.is_within(goal, fx!(0.1))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations)]

mod activity;
mod bodies;
mod broadphase;
mod class;
mod error;
mod formation;
mod heading;
pub mod map;
mod movement;
pub mod nav;
mod pick;
mod query;
mod relief;
mod revision;
mod revision1;
mod scale;
mod shape;
mod shared;
mod simd;
mod spec;
mod structure;
mod target;
mod teams;
mod tiles;
mod walls;
mod workers;
mod world;

pub use activity::{Activity, Report, ReportKind};
pub use class::{ClassError, ClassId, MoveClass};
pub use error::{AttachError, SpawnError, SpeedError};
pub use pick::{Groups, Pick, Region};
pub use query::{Cone, Filter, Hit, Lookout, Sighting, Visibility};
pub use revision::{RULES_REVISION, RevisionScope};
pub use shape::{Formation, Shape};
pub use simd::Simd;
pub use spec::{Layers, Unit, UnitId, UnitSpec};
pub use structure::{PlaceError, Sealed, Structure, StructureId, StructureSpec};
pub use target::Target;
pub use teams::Team;
pub use world::World;
