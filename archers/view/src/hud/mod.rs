//! The panels over the field. They are painted in the field's own layer, so windows always lie over them.

mod champion;
mod commands;
mod help;
mod minimap;
mod pen;
mod status;

use archers_picture::Scene;
use archers_rules::{Colour, Kind};
use eframe::egui::{Pos2, Rect, TextureHandle, Ui};

use self::minimap::Minimap;
use self::pen::{MARGIN, Pen};
use crate::camera::Camera;
use crate::controls::Controls;
use crate::drawing::Drawing;

#[derive(Default)]
pub(crate) struct Hud {
    minimap: Minimap,
    portraits: Vec<(Kind, Colour, TextureHandle)>,
    panels: Vec<Rect>,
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
        let status = status::show(&mut pen);
        champion::show(&mut pen, status);
        let corner = minimap.show(&mut pen);
        if scene.side().is_some() {
            commands::show(&mut pen, corner.right() + MARGIN);
        }
        if pen.controls.shows_help() {
            help::show(&mut pen);
        }
    }
}
