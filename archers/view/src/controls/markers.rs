//! What the controls draw over the field: the box, the planned wall, the routes and the orders' markers.

use archers_picture::{Lens, Scene};
use eframe::egui::{
    Color32, CursorIcon, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Ui, Vec2, vec2,
};

use super::pointer::{Drag, plan_wall};
use super::{Controls, Mode, picking};
use crate::camera::Camera;

/// The seconds that a marker lasts.
const LIFE: f64 = 0.9;
/// The routes of so many selected soldiers are looked at.
const ROUTES: usize = 8;
const PEACEFUL: Color32 = Color32::from_rgb(232, 255, 214);
const HOSTILE: Color32 = Color32::from_rgb(255, 110, 80);
const GOLDEN: Color32 = Color32::from_rgb(255, 214, 110);

/// They differ in shape, and not only in colour.
#[derive(Clone, Copy)]
pub(super) enum Sign {
    Move,
    Attack,
    Stand,
    Muster,
    Block,
}

pub(super) struct Marker {
    pub(super) sign: Sign,
    pub(super) at: [f32; 2],
    pub(super) since: f64,
}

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
            (drag, Mode::Build) => {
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

impl Marker {
    /// `age` goes from 0 to 1.
    fn paint(&self, painter: &Painter, camera: &Camera, age: f32) {
        let (at, opacity) = (camera.to_screen(self.at), 1.0 - age * age);
        let flat = |way: Vec2| vec2(way.x, way.y * Lens::TILT);
        let ring = |radius: f32, colour: Color32| {
            for (width, colour) in [(4.5, Color32::from_black_alpha(110)), (2.5, colour)] {
                let stroke = Stroke::new(width, colour.gamma_multiply(opacity));
                painter.add(Shape::ellipse_stroke(at, flat(Vec2::splat(radius)), stroke));
            }
        };
        let closing = 10.0 + 18.0 * (1.0 - age).powi(3);
        match self.sign {
            Sign::Move => {
                ring(closing, PEACEFUL);
                painter.circle_filled(at, 3.0, PEACEFUL.gamma_multiply(opacity));
            }
            Sign::Attack => {
                ring(closing, HOSTILE);
                cross(
                    painter,
                    at,
                    flat(Vec2::splat(closing)),
                    Stroke::new(3.0, Color32::WHITE.gamma_multiply(opacity)),
                );
            }
            Sign::Stand => ring(14.0 + 30.0 * age, PEACEFUL),
            Sign::Muster => ring(camera.lens().zoom * (3.0 + 2.0 * age), GOLDEN),
            Sign::Block => paint_block(painter, camera, self.at, true, opacity),
        }
    }
}

fn paint_block(
    painter: &Painter,
    camera: &Camera,
    [x, y]: [f32; 2],
    is_allowed: bool,
    opacity: f32,
) {
    let rect = Rect::from_min_max(
        camera.to_screen([x - 1.0, y - 1.0]),
        camera.to_screen([x + 1.0, y + 1.0]),
    );
    let colour = if is_allowed { PEACEFUL } else { HOSTILE }.gamma_multiply(opacity);
    painter.rect(rect, 0, colour.gamma_multiply(0.35), (1.0, colour), StrokeKind::Inside);
    if !is_allowed {
        cross(painter, rect.center(), rect.size() / 2.0, Stroke::new(1.0, colour));
    }
}

fn cross(painter: &Painter, at: Pos2, half: Vec2, stroke: Stroke) {
    for way in [half, vec2(half.x, -half.y)] {
        painter.line_segment([at - way, at + way], stroke);
    }
}

fn flag(painter: &Painter, foot: Pos2, colour: Color32) {
    let top = foot - vec2(0.0, 18.0);
    painter.line_segment([foot, top], (1.5, colour));
    let cloth = vec![top, top + vec2(11.0, 4.0), top + vec2(0.0, 8.0)];
    painter.add(Shape::convex_polygon(cloth, colour, Stroke::NONE));
}
