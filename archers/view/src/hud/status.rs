//! The panel at the top left: gold, and each side's army and keep.

use archers_rules::Kind;
use eframe::egui::{Align2, Color32, Rect, Vec2, pos2, vec2};
use lockstride::Seat;

use super::pen::{FAINT, GOLD, PADDING, Pen, TEXT, grouped};
use crate::controls::Action;
use crate::tint;

const WIDTH: f32 = 236.0;
const HEAD: f32 = 30.0;
const ROW: f32 = 20.0;
const MAX_ROWS: usize = 8;

/// Gives its place.
pub(super) fn show(pen: &mut Pen) -> Rect {
    let (scene, sides) = (pen.scene, pen.scene.current.sides());
    let mut seats: Vec<_> = (0..sides.len() as u8).map(Seat::new).collect();
    seats.sort_by_key(|&seat| Some(seat) != scene.seat);
    seats.truncate(MAX_ROWS);
    let panel = Rect::from_min_size(
        pen.area.min,
        vec2(WIDTH, HEAD + ROW * seats.len() as f32 + 2.0 * PADDING),
    );
    pen.panel(panel);
    let inside = panel.shrink2(vec2(PADDING + 4.0, PADDING));

    let (mut left, y) = (inside.left(), inside.top() + 12.0);
    if let Some(side) = scene.side() {
        pen.ui.painter().circle(
            pos2(left + 6.0, y),
            5.5,
            GOLD,
            (1.5, Color32::from_rgb(170, 120, 40)),
        );
        let gold = grouped(side.gold().to_int().max(0) as u64);
        pen.text(pos2(left + 18.0, y), Align2::LEFT_CENTER, gold, 18.0, GOLD);
        left += 104.0;
    }
    let seconds = scene.current.now().as_secs();
    pen.text(
        pos2(left, y),
        Align2::LEFT_CENTER,
        format!("{}:{:02}", seconds / 60, seconds % 60),
        14.0,
        FAINT,
    );
    let help = Rect::from_center_size(pos2(inside.right() - 29.0, y), vec2(58.0, 22.0));
    pen.button(help, Action::ToggleHelp);
    pen.text(help.center(), Align2::CENTER_CENTER, "F1 Help", 12.0, TEXT);

    let has_fog = scene.side().is_some_and(|side| side.fog().is_some());
    for (row, seat) in seats.into_iter().enumerate() {
        let (side, y) = (&sides[seat.index()], inside.top() + HEAD + ROW * (row as f32 + 0.5));
        let (is_own, colour) = (Some(seat) == scene.seat, scene.colour(seat));
        let swatch = Rect::from_center_size(pos2(inside.left() + 6.0, y), Vec2::splat(11.0));
        pen.ui.painter().rect_filled(swatch.expand(1.0), 3, FAINT);
        pen.ui.painter().rect_filled(swatch, 2, tint(colour));
        pen.text(
            pos2(inside.left() + 18.0, y),
            Align2::LEFT_CENTER,
            if is_own { "You" } else { colour.name() },
            13.0,
            TEXT,
        );
        let is_known = is_own || !has_fog;
        let army = if is_known { grouped(side.soldiers().into()) } else { "?".to_owned() };
        pen.text(pos2(inside.left() + 116.0, y), Align2::RIGHT_CENTER, army, 14.0, TEXT);
        let label = pos2(inside.left() + 128.0, y);
        match side.keep().and_then(|keep| scene.current.unit(keep)) {
            None => drop(pen.text(label, Align2::LEFT_CENTER, "keep fallen", 11.0, FAINT)),
            Some(keep) if scene.shows(&keep) => {
                pen.text(label, Align2::LEFT_CENTER, "keep", 11.0, FAINT);
                let bar = Rect::from_x_y_ranges(label.x + 30.0..=inside.right(), y - 3.0..=y + 3.0);
                pen.bar(bar, keep.health.to_f32() / Kind::Keep.traits().health.to_f32());
            }
            Some(_) => {}
        }
    }
    panel
}
