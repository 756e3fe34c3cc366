//! The widget, and the order of its frame.

use archers_picture::Scene;
use archers_rules::{Order, Reins};
use eframe::egui::{Pos2, Sense, Ui, UiBuilder};
use lockstride::world::UnitId;

use crate::camera::Camera;
use crate::controls::Controls;
use crate::drawing::Drawing;
use crate::hud::Hud;

/// The view of a match. A seek or a load needs no notice; a new match needs [`reset`](Self::reset).
#[derive(Default)]
pub struct Battlefield(Option<Parts>);

struct Parts {
    /// The digest of the map that the rest is for.
    map: u64,
    camera: Camera,
    controls: Controls,
    drawing: Drawing,
    hud: Hud,
}

impl Battlefield {
    /// Forgets the camera, the selection and the dead, for a new match.
    pub fn reset(&mut self) {
        self.0 = None;
    }

    /// Fills the rest of `ui` with the battle and its HUD, and gives the orders to send.
    ///
    /// What is to lie over it must be in a layer of its own, such as an `Area`, or clicks go through.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) -> Vec<Order> {
        let (mut ui, Parts { camera, controls, drawing, hud, .. }) = self.begin(ui, scene);
        controls.read(&ui, scene, camera, |at| hud.covers(at));
        drawing.paint(&ui, scene, camera, controls.selected());
        controls.paint(&ui, scene, camera);
        hud.show(&mut ui, scene, camera, controls, drawing);
        controls.take_orders()
    }

    /// Fills the rest of `ui` with the battle alone, seen by a camera that follows the fighting.
    pub fn show_backdrop(&mut self, ui: &mut Ui, scene: &Scene) {
        let (ui, Parts { camera, drawing, .. }) = self.begin(ui, scene);
        camera.follow_fighting(&ui, scene);
        drawing.paint(&ui, scene, camera, &[]);
    }

    /// Where a point of the map was in the last frame, in egui's points; none if it was out of view.
    pub fn on_screen(&self, point: lockstride::Vec2) -> Option<Pos2> {
        let camera = &self.0.as_ref()?.camera;
        Some(camera.to_screen(point.to_f32())).filter(|&at| camera.rect().contains(at))
    }

    /// The selected units, by ascending index.
    pub fn selected(&self) -> &[UnitId] {
        self.0.as_ref().map_or(&[], |parts| parts.controls.selected())
    }

    /// What the player held for the champion in the last frame.
    pub fn reins(&self) -> Reins {
        self.0.as_ref().map_or_else(Reins::default, |parts| parts.controls.reins())
    }

    /// Takes the rest of `ui`, and gives a `Ui` for just that.
    fn begin(&mut self, ui: &mut Ui, scene: &Scene) -> (Ui, &mut Parts) {
        let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let mut ui = ui.new_child(UiBuilder::new().id_salt("battlefield").max_rect(rect));
        ui.shrink_clip_rect(rect);
        let map = scene.setup.map().digest();
        self.0.take_if(|parts| parts.map != map);
        let parts = self.0.get_or_insert_with(|| Parts {
            map,
            camera: Camera::on_armies(scene),
            controls: Controls::default(),
            drawing: Drawing::new(ui.ctx(), scene),
            hud: Hud::default(),
        });
        parts.camera.resize(rect, ui.pixels_per_point());
        (ui, parts)
    }
}
