//! The battlefield of Archers: its drawing, camera and controls, as an egui widget.
//!
//! It touches GL only when egui paints, so everything else also runs with no window.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "it only draws")]

mod battlefield;
mod camera;
mod controls;
mod drawing;
mod hud;
mod preview;

pub use archers_picture::Scene;
use archers_rules::Colour;
pub use battlefield::Battlefield;
use eframe::egui::Color32;
pub use preview::MapPreview;

/// A team colour, to draw with.
pub fn tint(colour: Colour) -> Color32 {
    let [red, green, blue] = colour.rgb();
    Color32::from_rgb(red, green, blue)
}
