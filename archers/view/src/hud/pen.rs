//! What every panel is drawn with: colours, text, buttons, portraits and bars.

use archers_picture::Scene;
use archers_rules::{Colour, Kind};
use eframe::egui::{
    Align2, Color32, FontId, Pos2, Rect, Response, Sense, StrokeKind, TextureFilter, TextureHandle,
    TextureOptions, Ui,
};

use crate::camera::Camera;
use crate::controls::{Action, Controls};
use crate::drawing::{ATLAS, Drawing, paint_whole, upload};

/// In points: between a panel and the field's edge, and within a panel.
pub(super) const MARGIN: f32 = 10.0;
pub(super) const PADDING: f32 = 6.0;
pub(super) const TEXT: Color32 = Color32::from_rgb(240, 236, 224);
pub(super) const FAINT: Color32 = Color32::from_rgb(168, 170, 168);
pub(super) const GOLD: Color32 = Color32::from_rgb(246, 202, 96);

/// What the panels of one frame draw with and act on.
pub(super) struct Pen<'a, 'scene> {
    pub(super) ui: &'a mut Ui,
    pub(super) scene: &'a Scene<'scene>,
    pub(super) camera: &'a mut Camera,
    pub(super) controls: &'a mut Controls,
    pub(super) drawing: &'a Drawing,
    pub(super) portraits: &'a mut Vec<(Kind, Colour, TextureHandle)>,
    pub(super) panels: &'a mut Vec<Rect>,
    /// Where panels may be.
    pub(super) area: Rect,
}

impl Pen<'_, '_> {
    pub(super) fn panel(&mut self, rect: Rect) {
        let (fill, edge) =
            (Color32::from_rgba_unmultiplied(18, 21, 26, 242), Color32::from_white_alpha(30));
        self.ui.painter().rect(rect, 7, fill, (1.0, edge), StrokeKind::Inside);
        self.panels.push(rect);
    }

    pub(super) fn text(
        &self,
        at: Pos2,
        anchor: Align2,
        text: impl ToString,
        size: f32,
        colour: Color32,
    ) -> Rect {
        self.ui.painter().text(at, anchor, text, FontId::proportional(size), colour)
    }

    /// A button's ground. It never takes the focus, so Space and Enter stay free.
    pub(super) fn button(&mut self, rect: Rect, action: Action) -> Response {
        let id = self.ui.make_persistent_id(format!("{action:?}"));
        let response = self.ui.interact(rect, id, Sense::CLICK);
        if response.clicked() {
            let is_shifted = self.ui.input(|input| input.modifiers.shift);
            self.controls.act(action, is_shifted, self.scene, self.camera);
        }
        let brightness = match self.controls.can(action, self.scene) {
            true if response.hovered() => 44,
            true => 22,
            false => 6,
        };
        let is_active = action == Action::Begin(self.controls.mode());
        let edge = if is_active { GOLD } else { Color32::TRANSPARENT };
        self.ui.painter().rect(
            rect,
            5,
            Color32::from_white_alpha(brightness),
            (1.5, edge),
            StrokeKind::Inside,
        );
        response
    }

    /// A kind of unit in the player's colour.
    pub(super) fn portrait(&mut self, kind: Kind, rect: Rect) {
        let Some(colour) = self.scene.seat.map(|seat| self.scene.colour(seat)) else { return };
        let known = self.portraits.iter().position(|it| (it.0, it.1) == (kind, colour));
        let index = known.unwrap_or_else(|| {
            let options = TextureOptions::LINEAR.with_mipmap_mode(Some(TextureFilter::Linear));
            let texture = upload(self.ui.ctx(), &ATLAS.portrait(kind, colour), options);
            self.portraits.push((kind, colour, texture));
            self.portraits.len() - 1
        });
        paint_whole(self.ui.painter(), &self.portraits[index].2, rect);
    }

    /// Shows a `share` of full health.
    pub(super) fn bar(&self, rect: Rect, share: f32) {
        let colour = if share > 0.3 {
            Color32::from_rgb(150, 226, 130)
        } else {
            Color32::from_rgb(255, 110, 80)
        };
        self.ui.painter().rect_filled(rect, 2, Color32::from_white_alpha(24));
        self.ui.painter().rect_filled(
            rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0)),
            2,
            colour,
        );
    }
}

/// With commas between the thousands.
pub(super) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
