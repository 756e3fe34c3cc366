//! Crowd scenes: their format, a runner, a judge, generated variants and random towns.
//!
//! The tests, `lockstride crowd` and the benchmark share this. `scenes/README.md` describes the format.
//!
//! This crate is internal: none of it is public.
#![expect(
    clippy::disallowed_types,
    clippy::float_arithmetic,
    reason = "scenes are written and judged in floats; the simulation gets them as Fx"
)]

mod case;
mod class;
mod clicks;
mod expect;
mod geometry;
mod judge;
pub mod picture;
mod run;
mod scene;
mod town;
mod trace;
mod tracks;
mod variant;

pub use case::Case;
pub use class::{Class, GROUND_LETTERS, LoadError, load_map, parse_kind};
pub use clicks::{Progress, Trip};
pub use expect::Expect;
pub use judge::{Finding, Verdict, judge};
pub use run::Run;
pub use scene::{Block, Formation, Gate, Group, Order, Scene, SceneError};
pub use town::{Fault, Town, draw_town, judge_town};
pub use trace::Trace;
pub use tracks::Tracks;
pub use variant::Variant;
