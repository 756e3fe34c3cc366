//! What the controls draw over the field: the box, the planned wall or ranks, the routes and the orders' markers.

use archers_picture::Scene;
use archers_rules::{Formation, Kind};
use eframe::egui::{Color32, CursorIcon, Painter, Rect, Stroke, StrokeKind, Ui};
use lockstride::{Fx, Vec2};

use super::gesture::Drag;
use super::markers::{GOLDEN, PEACEFUL, flag, paint_block};
use super::pointer::{plan_block, plan_wall};
use super::{Controls, Mode, picking};
use crate::camera::Camera;

/// The seconds that a marker lasts.
const LIFE: f64 = 0.9;
/// The routes of so many selected soldiers are looked at.
const ROUTES: usize = 8;
/// A planned formation shows up to so many of its places.
const PLACES: usize = 3000;

impl Controls {
    pub(crate) fn paint(&mut self, ui: &Ui, scene: &Scene, camera: &Camera) {
        let painter = ui.painter();
        self.paint_routes(painter, scene, camera);
        if let Some(rally) = &self.rally {
            flag(painter, camera.to_screen(rally.point.to_f32()), GOLDEN);
        }
        self.markers.retain(|marker| self.now - marker.since < LIFE);
        for marker in &self.markers {
            marker.paint(painter, camera, ((self.now - marker.since) / LIFE) as f32);
        }
        let Some(at) = self.hover else { return };
        let point = camera.on_map(camera.to_map(at));
        match (self.drag, self.mode) {
            (Some(Drag::Box { from }), _) => {
                let rect = Rect::from_two_pos(camera.to_screen(from), at);
                painter.rect(
                    rect,
                    0,
                    PEACEFUL.gamma_multiply(0.12),
                    (1.5, PEACEFUL),
                    StrokeKind::Middle,
                );
            }
            (Some(Drag::Pan { .. }), _) => ui.ctx().set_cursor_icon(CursorIcon::Grabbing),
            (Some(Drag::Front { from, pressed, .. }), _) => {
                if let Some(front) = self.front(from, pressed, at, scene, camera) {
                    self.paint_ranks(painter, scene, camera, front);
                }
            }
            (_, Mode::Build(kind @ (Kind::Gate | Kind::Tower))) => {
                if let Some((centre, is_allowed)) = plan_block(scene, kind, point) {
                    paint_block(painter, camera, centre.to_f32(), is_allowed, 1.0);
                }
            }
            (drag, Mode::Build(_)) => {
                let from = if let Some(Drag::Wall { from }) = drag { from } else { point };
                for (centre, is_allowed) in plan_wall(scene, from, point).1 {
                    paint_block(painter, camera, centre.to_f32(), is_allowed, 1.0);
                }
            }
            (_, mode) => {
                let is_on_enemy = || {
                    !self.selected().is_empty() && picking::enemy_at(scene, camera, at).is_some()
                };
                if mode == Mode::Attack || is_on_enemy() {
                    ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
                }
            }
        }
    }

    /// The points of the map that have a marker.
    pub(crate) fn marked(&self) -> impl Iterator<Item = [f32; 2]> {
        self.markers.iter().map(|marker| marker.at)
    }

    /// Where the selected soldiers would stand, and an arrow the way that they would face.
    fn paint_ranks(&self, painter: &Painter, scene: &Scene, camera: &Camera, front: [Vec2; 2]) {
        let places = scene.current.places(self.selected(), self.formation, front);
        let radius = (0.2 * camera.lens().zoom).max(1.2);
        for place in places.iter().step_by(places.len().div_ceil(PLACES).max(1)) {
            painter.circle(
                camera.to_screen(place.to_f32()),
                radius,
                PEACEFUL,
                (1.0, Color32::from_black_alpha(110)),
            );
        }
        let middle = front[0].lerp(front[1], Fx::HALF);
        let [left, right, foot, ahead] =
            [front[0], front[1], middle, middle + Formation::facing(front)]
                .map(|it| camera.to_screen(it.to_f32()));
        let stroke = Stroke::new(2.0, GOLDEN);
        painter.line_segment([left, right], stroke);
        painter.arrow(foot, (ahead - foot).normalized() * 36.0, stroke);
    }

    /// Where the selected soldiers are going, with a flag at each goal.
    fn paint_routes(&self, painter: &Painter, scene: &Scene, camera: &Camera) {
        let (world, mut drawn) = (scene.current.world(), Vec::new());
        for id in self.selected.sample(ROUTES) {
            let goals: Vec<_> = world.goals(id).collect();
            if goals.is_empty() || drawn.contains(&goals) {
                continue;
            }
            let points: Vec<_> = goals.iter().map(|goal| camera.to_screen(goal.to_f32())).collect();
            painter.line(points.clone(), Stroke::new(1.5, PEACEFUL.gamma_multiply(0.5)));
            points.into_iter().for_each(|foot| flag(painter, foot, PEACEFUL));
            drawn.push(goals);
        }
    }
}
