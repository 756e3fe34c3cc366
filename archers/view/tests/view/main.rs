//! The battlefield, driven through egui with no window, and the sprites that it would draw.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "the screen is in floats")]

mod camera;
mod colours;
mod desk;
mod orders;
mod riding;
mod selecting;
mod sprites;
