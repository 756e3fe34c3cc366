//! The marks that orders leave on the field, and the shapes of flags and planned blocks.

use archers_picture::Lens;
use eframe::egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, vec2};

use crate::camera::Camera;

pub(super) const PEACEFUL: Color32 = Color32::from_rgb(232, 255, 214);
const HOSTILE: Color32 = Color32::from_rgb(255, 110, 80);
pub(super) const GOLDEN: Color32 = Color32::from_rgb(255, 214, 110);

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

impl Marker {
    /// `age` goes from 0 to 1.
    pub(super) fn paint(&self, painter: &Painter, camera: &Camera, age: f32) {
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

pub(super) fn paint_block(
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

pub(super) fn flag(painter: &Painter, foot: Pos2, colour: Color32) {
    let top = foot - vec2(0.0, 18.0);
    painter.line_segment([foot, top], (1.5, colour));
    let cloth = vec![top, top + vec2(11.0, 4.0), top + vec2(0.0, 8.0)];
    painter.add(Shape::convex_polygon(cloth, colour, Stroke::NONE));
}
