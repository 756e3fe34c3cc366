//! The whole map at the bottom left, to look and to give orders on.

use eframe::egui::{
    Color32, PointerButton, Pos2, Rect, Sense, StrokeKind, TextureHandle, TextureOptions, Vec2,
    pos2,
};

use super::pen::{PADDING, Pen};
use crate::controls::Mode;
use crate::drawing::{paint_whole, upload};

/// Its units move once in so many ticks.
const REFRESH: u64 = 4;

#[derive(Default)]
pub(super) struct Minimap {
    /// With the period of `REFRESH` ticks that it shows.
    radar: Option<(u64, TextureHandle)>,
    /// Whether the left button, which is down, was pressed to attack and not to look.
    is_aiming: bool,
}

impl Minimap {
    /// Gives its panel's place.
    pub(super) fn show(&mut self, pen: &mut Pen) -> Rect {
        let (scene, cells) = (pen.scene, pen.camera.cells());
        let side = (pen.area.height() * 0.22).clamp(100.0, 220.0);
        let panel =
            Rect::from_min_size(pos2(pen.area.left(), pen.area.bottom() - side), Vec2::splat(side));
        let scale = (side - 2.0 * PADDING) / cells.max_elem();
        let rect = Rect::from_center_size(panel.center(), cells * scale);
        pen.panel(panel);

        let response = pen.ui.interact(
            panel,
            pen.ui.make_persistent_id("minimap"),
            Sense::CLICK | Sense::DRAG,
        );
        if let Some(at) = response.interact_pointer_pos() {
            let point = ((at - rect.min) / scale).into();
            let (left, right, queued) = pen.ui.input(|input| {
                (
                    input.pointer.primary_pressed(),
                    input.pointer.secondary_pressed(),
                    input.modifiers.shift,
                )
            });
            if left {
                self.is_aiming = pen.controls.mode() == Mode::Attack;
            }
            let is_looking =
                left || pen.ui.input(|input| input.pointer.button_down(PointerButton::Primary));
            if right || left && self.is_aiming {
                pen.controls.send(scene, pen.camera.on_map(point), None, queued);
            } else if is_looking && !self.is_aiming {
                pen.camera.look_at(point);
            }
        }

        let (painter, period) = (pen.ui.painter().with_clip_rect(rect), scene.tick / REFRESH);
        self.radar.take_if(|(shown, _)| *shown != period);
        let (_, radar) = self.radar.get_or_insert_with(|| {
            (period, upload(pen.ui.ctx(), &archers_picture::radar(scene), TextureOptions::LINEAR))
        });
        pen.drawing.paint_overview(&painter, rect);
        paint_whole(&painter, radar, rect);
        let place = |point: [f32; 2]| rect.min + Vec2::from(point) * scale;
        let corner = |at: Pos2| place(pen.camera.to_map(at));
        let view = Rect::from_min_max(corner(pen.camera.rect().min), corner(pen.camera.rect().max));
        painter.rect_stroke(view.intersect(rect), 0, (1.0, Color32::WHITE), StrokeKind::Inside);
        for point in pen.controls.marked() {
            painter.circle_stroke(place(point), 4.0, (1.5, Color32::WHITE));
        }
        panel
    }
}
