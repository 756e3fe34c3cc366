//! The champion's panel: the button that rides him, his health, and his next charge.

use archers_rules::{Champion, Kind};
use eframe::egui::{Align2, Rect, pos2, vec2};
use lockstride::GameTime;

use super::pen::{FAINT, GOLD, MARGIN, PADDING, Pen, TEXT};
use crate::controls::{Action, CHARGE, STRIKE};

const ROW: f32 = 22.0;

/// It lies below the panel `above`.
pub(super) fn show(pen: &mut Pen, above: Rect) {
    let scene = pen.scene;
    let Some(champion) = scene.seat.and_then(|seat| scene.current.champion(seat)) else { return };
    let is_riding = pen.controls.reins().calls;
    let size = vec2(above.width(), 2.0 * PADDING + ROW * if is_riding { 3.0 } else { 1.0 });
    let panel = Rect::from_min_size(above.left_bottom() + vec2(0.0, MARGIN / 2.0), size);
    pen.panel(panel);
    let inside = panel.shrink(PADDING);
    let button = inside.with_max_y(inside.top() + ROW);
    pen.button(button, Action::Ride);
    let label = if is_riding { "R  Let go of the reins" } else { "R  Ride your champion" };
    pen.text(button.center(), Align2::CENTER_CENTER, label, 13.0, GOLD);
    if !is_riding {
        return;
    }

    let row = |row: f32| pos2(inside.left() + 4.0, inside.top() + ROW * (row + 0.55));
    let wait = |until: GameTime| (until - scene.current.now()).as_secs_fx().to_f32();
    let Some(unit) = scene.champion() else {
        let text = match wait(champion.returns()).ceil() {
            _ if scene.side().is_some_and(|side| side.keep().is_none()) => {
                "No keep is left to send him.".into()
            }
            0.0 => "He is on his way.".into(),
            seconds => format!("He has fallen, and returns in {seconds} s."),
        };
        pen.text(row(1.5), Align2::LEFT_CENTER, text, 13.0, TEXT);
        return;
    };
    let health = unit.health.to_f32() / Kind::Champion.traits().health.to_f32();
    let rest = 1.0 - wait(champion.next_charge()) / Champion::CHARGE_PERIOD.as_secs_fx().to_f32();
    let bars = [("health", health, inside.left() + 4.0), ("charge", rest, inside.center().x + 4.0)];
    for (name, share, left) in bars {
        let y = row(1.0).y;
        pen.text(pos2(left, y), Align2::LEFT_CENTER, name, 11.0, FAINT);
        pen.bar(Rect::from_x_y_ranges(left + 38.0..=left + 102.0, y - 3.0..=y + 3.0), share);
    }
    let keys = format!("Arrows ride, {} strikes, {} charges", STRIKE.name(), CHARGE.name());
    pen.text(row(2.0), Align2::LEFT_CENTER, keys, 13.0, TEXT);
}
