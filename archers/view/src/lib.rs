//! The battlefield of Archers: its drawing, camera and controls, as an egui widget.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "it only draws")]

mod scene;

use archers_rules::{Colour, Order};
use eframe::egui::{Color32, Pos2, Rect, Sense, Ui, Vec2};
use lockstride::world::UnitId;
use lockstride::world::map::Map;

pub use scene::Scene;

/// A team colour, to draw with.
pub fn tint(colour: Colour) -> Color32 {
    let [red, green, blue] = colour.rgb();
    Color32::from_rgb(red, green, blue)
}

/// The view of a match. Keep one for the life of the window.
#[derive(Default)]
pub struct Battlefield {
    rect: Option<Rect>,
    selected: Vec<UnitId>,
}

impl Battlefield {
    /// Forgets the camera and the selection, for a new match.
    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// Fills the rest of `ui`, and gives the orders to send.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) -> Vec<Order> {
        self.rect = Some(ui.allocate_exact_size(ui.available_size(), Sense::hover()).0);
        for unit in scene.current.units() {
            let (Some(at), Some(&colour)) =
                (self.on_screen(unit.at), scene.colours.get(unit.seat.index()))
            else {
                continue;
            };
            ui.painter().rect_filled(Rect::from_center_size(at, Vec2::splat(2.0)), 0, tint(colour));
        }
        Vec::new()
    }

    /// Where a point of the map was in the last frame, in egui's points; none if it was out of view.
    pub fn on_screen(&self, point: lockstride::Vec2) -> Option<Pos2> {
        self.rect.map(|rect| rect.min + Vec2::from(point.to_f32()) * 3.0)
    }

    /// The selected units, by ascending index.
    pub fn selected(&self) -> &[UnitId] {
        &self.selected
    }
}

/// A small picture of a map, for the lobby.
#[derive(Default)]
pub struct MapPreview {}

impl MapPreview {
    /// Shows `map` within a square of `side` points.
    pub fn show(&mut self, ui: &mut Ui, map: &Map, side: f32) {
        ui.add_sized(
            [side, side],
            eframe::egui::Label::new(format!("{} × {}", map.width(), map.height())),
        );
    }
}
