//! The panels over the field. They are painted in the field's own layer, so windows always lie over them.

mod commands;
mod help;
mod minimap;
mod status;

use archers_picture::Scene;
use archers_rules::{Colour, Kind};
use eframe::egui::{
    Align2, Color32, FontId, Pos2, Rect, Response, Sense, StrokeKind, TextureFilter, TextureHandle,
    TextureOptions, Ui,
};

use self::minimap::Minimap;
use crate::camera::Camera;
use crate::controls::{Action, Controls};
use crate::drawing::{ATLAS, Drawing, paint_whole, upload};

/// In points: between a panel and the field's edge, and within a panel.
const MARGIN: f32 = 10.0;
const PADDING: f32 = 6.0;
const TEXT: Color32 = Color32::from_rgb(240, 236, 224);
const FAINT: Color32 = Color32::from_rgb(168, 170, 168);
const GOLD: Color32 = Color32::from_rgb(246, 202, 96);

#[derive(Default)]
pub(crate) struct Hud {
    minimap: Minimap,
    portraits: Vec<(Kind, Colour, TextureHandle)>,
    panels: Vec<Rect>,
}

/// What the panels of one frame draw with and act on.
struct Pen<'a, 'scene> {
    ui: &'a mut Ui,
    scene: &'a Scene<'scene>,
    camera: &'a mut Camera,
    controls: &'a mut Controls,
    drawing: &'a Drawing,
    portraits: &'a mut Vec<(Kind, Colour, TextureHandle)>,
    panels: &'a mut Vec<Rect>,
    /// Where panels may be.
    area: Rect,
}

impl Hud {
    /// Whether a panel was at this point in the last frame.
    pub(crate) fn covers(&self, at: Pos2) -> bool {
        self.panels.iter().any(|panel| panel.contains(at))
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        scene: &Scene,
        camera: &mut Camera,
        controls: &mut Controls,
        drawing: &Drawing,
    ) {
        let Self { minimap, portraits, panels } = self;
        panels.clear();
        let area = camera.rect().shrink(MARGIN);
        let mut pen = Pen { ui, scene, camera, controls, drawing, portraits, panels, area };
        status::show(&mut pen);
        let corner = minimap.show(&mut pen);
        if scene.side().is_some() {
            commands::show(&mut pen, corner.right() + MARGIN);
        }
        if pen.controls.shows_help() {
            help::show(&mut pen);
        }
    }
}

impl Pen<'_, '_> {
    fn panel(&mut self, rect: Rect) {
        let (fill, edge) =
            (Color32::from_rgba_unmultiplied(18, 21, 26, 242), Color32::from_white_alpha(30));
        self.ui.painter().rect(rect, 7, fill, (1.0, edge), StrokeKind::Inside);
        self.panels.push(rect);
    }

    fn text(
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
    fn button(&mut self, rect: Rect, action: Action) -> Response {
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
    fn portrait(&mut self, kind: Kind, rect: Rect) {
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
    fn bar(&self, rect: Rect, share: f32) {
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
fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
