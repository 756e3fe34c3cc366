//! Turns a battle of Archers into sprites and images: all of a frame's work that grows with the
//! armies. It needs no window or GL, so tests and benchmarks run it as the game does.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "it only draws")]

mod atlas;
mod frame;
mod image;
mod lens;
mod noise;
mod overlays;
mod scene;
mod selection;
mod sprite;
mod terrain;

pub use atlas::Atlas;
pub use frame::Composer;
pub use image::Image;
pub use lens::Lens;
pub use overlays::{fog, radar};
pub use scene::Scene;
pub use selection::{Company, muster};
pub use sprite::Sprite;
pub use terrain::{Surface, Terrain, grain, overview};
