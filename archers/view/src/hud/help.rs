//! The list of all controls.

use eframe::egui::{Align2, Rect, Vec2, pos2, vec2};

use super::pen::{FAINT, GOLD, Pen, TEXT};

const COLUMN: f32 = 390.0;
const KEYS: f32 = 150.0;
const LINE: f32 = 20.0;
const BORDER: f32 = 20.0;
const GOAL: &str = "Bring down every other keep. Archers beat pikemen, pikemen beat knights, and knights beat archers.";

/// A line with no meaning is a heading.
const COLUMNS: [&[(&str, &str)]; 2] = [
    &[
        ("Select", ""),
        ("Click, drag", "a unit, or all in a box"),
        ("Double-click", "all of its kind in view"),
        ("Shift", "adds to the selection"),
        ("Ctrl+A", "the whole army"),
        ("Ctrl or Alt + 0-9", "makes a group; Shift adds to it"),
        ("0-9", "selects a group; twice, goes to it"),
        ("", ""),
        ("Look", ""),
        ("Wheel, PgUp, PgDn", "zooms"),
        ("Arrows, middle drag", "pans, as the window's edges do"),
        ("Minimap", "click to look, right-click to send"),
        ("Home", "goes to your keep"),
        ("", ""),
        ("Ground", ""),
        ("Roads, swamps, fords", "roads are quick, and the rest slow"),
        ("Forests, hills", "hide you; arrows hit harder downhill"),
        ("", ""),
        ("Champion", ""),
        ("R", "takes his reins, or lets go"),
        ("Arrows, X, C", "ride, strike all round, charge"),
    ],
    &[
        ("Order", ""),
        ("Right-click", "moves, or attacks an enemy"),
        ("Right-drag", "forms ranks; F changes their shape"),
        ("A, then click", "moves and fights on the way"),
        ("Shift", "queues the order"),
        ("S, H", "stops, holds the ground"),
        ("Q, W, E", "trains archers, pikemen, knights"),
        ("Keep, right-click", "sets where its recruits gather"),
        ("B, then drag", "builds a wall; Delete pulls it down"),
        ("G or T, then click", "builds a gate, or a tower"),
        ("Right-click a tower", "sends archers in; L lets them out"),
        ("", ""),
        ("Match", ""),
        ("Space or P", "pauses; + and - change the speed"),
        ("Enter", "chats"),
        ("F2", "shows the engine at work"),
        ("Esc", "cancels, or opens the menu"),
    ],
];

pub(super) fn show(pen: &mut Pen) {
    let size = vec2(2.0 * COLUMN, LINE * (COLUMNS[0].len() + 2) as f32) + Vec2::splat(2.0 * BORDER);
    let panel = Rect::from_center_size(pen.area.center() - vec2(0.0, LINE), size);
    pen.panel(panel);
    let inside = panel.shrink(BORDER);
    pen.text(inside.center_top(), Align2::CENTER_TOP, GOAL, 15.0, TEXT);
    for (column, lines) in COLUMNS.into_iter().enumerate() {
        for (row, &(keys, meaning)) in lines.iter().enumerate() {
            let at = pos2(
                inside.left() + COLUMN * column as f32,
                inside.top() + LINE * (row + 2) as f32,
            );
            pen.text(
                at,
                Align2::LEFT_TOP,
                keys,
                14.0,
                if meaning.is_empty() { GOLD } else { TEXT },
            );
            pen.text(at + vec2(KEYS, 0.0), Align2::LEFT_TOP, meaning, 14.0, FAINT);
        }
    }
}
