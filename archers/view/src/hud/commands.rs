//! The panels along the bottom: the selection and the control groups, and the buttons that give orders.

use archers_rules::{Kind, Order};
use eframe::egui::{Align2, Key, Pos2, Rect, Vec2, pos2, vec2};

use super::pen::{FAINT, GOLD, MARGIN, PADDING, Pen, TEXT, grouped};
use crate::controls::{Action, BATCH, Mode};

const CARD: Vec2 = vec2(74.0, 78.0);
const BUTTON_HEIGHT: f32 = 36.0;
const GROUP: Vec2 = vec2(58.0, 22.0);
const GAP: f32 = 4.0;

/// An action, its name and a hint.
type Button = (Action, &'static str, &'static str);

/// Above the cards,
const UPPER: [Button; 4] = [
    (Action::NextFormation, "", "Drag the right button to form ranks. This changes their shape."),
    (Action::Leave, "Leave", "The archers come out of the selected towers."),
    (
        Action::Begin(Mode::Build(Kind::Tower)),
        "Tower",
        "Then click near your units. Right-click it to send archers in.",
    ),
    (
        Action::Begin(Mode::Build(Kind::Gate)),
        "Gate",
        "Then click your wall: only your side can pass there.",
    ),
];
/// and below them.
const LOWER: [Button; 4] = [
    (Action::Begin(Mode::Attack), "Attack", "Then click: they go there, and fight on the way."),
    (Action::Stop, "Stop", "They drop their orders, and go for enemies that come near."),
    (Action::Hold, "Hold", "They stand firm, and fight only what comes within reach."),
    (Action::Demolish, "Demolish", "Pulls down the selected walls, gates and towers."),
];

/// The selection starts at `left`.
pub(super) fn show(pen: &mut Pen, left: f32) {
    let row = vec2(0.0, BUTTON_HEIGHT + GAP);
    let size = vec2(4.0 * (CARD.x + GAP) - GAP, CARD.y) + 2.0 * row + Vec2::splat(2.0 * PADDING);
    let panel = Rect::from_min_size(pen.area.max - size, size);
    pen.panel(panel);
    for (column, kind) in Kind::SOLDIERS.into_iter().chain([Kind::Wall]).enumerate() {
        let card = card_in(panel, column).translate(row);
        purchase(pen, card, kind);
        button(pen, card.min - row, UPPER[column]);
        button(pen, card.left_bottom() + vec2(0.0, GAP), LOWER[column]);
    }
    let top = selection(pen, left);
    groups(pen, left, top);
    advice(pen, panel);
}

fn button(pen: &mut Pen, corner: Pos2, (action, name, hint): Button) {
    let rect = Rect::from_min_size(corner, vec2(CARD.x, BUTTON_HEIGHT));
    pen.button(rect, action).on_hover_text(hint);
    let name = match action {
        Action::NextFormation => format!("{:?}", pen.controls.formation()),
        _ => name.into(),
    };
    let colour = if pen.controls.can(action, pen.scene) { TEXT } else { FAINT.gamma_multiply(0.6) };
    pen.text(rect.center() - vec2(0.0, 6.0), Align2::CENTER_CENTER, name, 13.0, colour);
    pen.text(rect.center() + vec2(0.0, 9.0), Align2::CENTER_CENTER, key_name(action), 10.0, FAINT);
    if let Action::Begin(Mode::Build(kind)) = action {
        pen.text(
            rect.right_center() + vec2(-5.0, 9.0),
            Align2::RIGHT_CENTER,
            kind.traits().cost,
            10.0,
            GOLD,
        );
    }
}

/// The card that trains a kind of soldier, or builds walls.
fn purchase(pen: &mut Pen, card: Rect, kind: Kind) {
    let (action, hint) = match kind {
        Kind::Archer => (Action::Train(kind), "Archers beat pikemen, and shoot over walls."),
        Kind::Pikeman => (Action::Train(kind), "Pikemen beat knights."),
        Kind::Knight => (Action::Train(kind), "Knights beat archers, and are fast."),
        _ => (Action::Begin(Mode::Build(kind)), "Then drag a line near your own units."),
    };
    let cost = kind.traits().cost;
    let price = match kind.is_soldier() {
        true => format!(
            "The keep trains {BATCH} at {cost} gold each; with Shift, all that you can pay for."
        ),
        false => format!("A block costs {cost} gold."),
    };
    pen.button(card, action).on_hover_text(format!("{hint}\n{price}"));
    figure(pen, card, kind);
    let colour = if pen.controls.can(action, pen.scene) { TEXT } else { FAINT.gamma_multiply(0.6) };
    pen.text(
        card.center_bottom() - vec2(0.0, 4.0),
        Align2::CENTER_BOTTOM,
        format!("{kind:?}"),
        13.0,
        colour,
    );
    pen.text(card.left_top() + vec2(5.0, 3.0), Align2::LEFT_TOP, key_name(action), 11.0, FAINT);
    pen.text(card.right_top() + vec2(-5.0, 3.0), Align2::RIGHT_TOP, cost, 11.0, GOLD);
    let training = pen.scene.side().into_iter().flat_map(|side| side.training());
    let waiting: u64 = training.filter(|it| it.0 == kind).map(|it| u64::from(it.1)).sum();
    if waiting > 0 {
        pen.text(
            card.right_bottom() - vec2(4.0, 20.0),
            Align2::RIGHT_BOTTOM,
            format!("+{waiting}"),
            12.0,
            TEXT,
        );
    }
}

/// Gives the top of its panel.
fn selection(pen: &mut Pen, left: f32) -> f32 {
    let companies = pen.controls.companies().to_vec();
    if companies.is_empty() {
        return pen.area.bottom();
    }
    let size =
        vec2(companies.len() as f32 * (CARD.x + GAP) - GAP, CARD.y) + Vec2::splat(2.0 * PADDING);
    let panel = Rect::from_min_size(pos2(left, pen.area.bottom() - size.y), size);
    pen.panel(panel);
    for (column, company) in companies.into_iter().enumerate() {
        let (card, kind) = (card_in(panel, column), company.kind);
        let hint =
            format!("{kind:?}\nClick to keep only these selected; with Shift, to drop them.");
        pen.button(card, Action::Narrow(kind)).on_hover_text(hint);
        figure(pen, card.translate(vec2(0.0, -6.0)), kind);
        pen.text(
            card.center_bottom() - vec2(0.0, 9.0),
            Align2::CENTER_BOTTOM,
            grouped(company.count.into()),
            14.0,
            TEXT,
        );
        let bar =
            Rect::from_center_size(card.center_bottom() - vec2(0.0, 6.0), vec2(CARD.x - 14.0, 4.0));
        pen.bar(bar, company.health);
        if kind == Kind::Tower {
            let inside =
                pen.controls.selected().iter().map(|&id| pen.scene.current.garrison(id).len());
            let text = format!(
                "{}/{}",
                inside.sum::<usize>(),
                company.count as usize * Order::MAX_GARRISON
            );
            pen.text(card.right_top() + vec2(-5.0, 3.0), Align2::RIGHT_TOP, text, 11.0, GOLD);
        }
    }
    panel.top() - GAP
}

fn groups(pen: &mut Pen, left: f32, bottom: f32) {
    let groups: Vec<_> = pen.controls.groups().collect();
    for (place, (group, size)) in groups.into_iter().enumerate() {
        let offset = vec2((place % 5) as f32, -((place / 5) as f32)) * (GROUP + Vec2::splat(GAP));
        let rect = Rect::from_min_size(pos2(left, bottom - GROUP.y) + offset, GROUP);
        pen.panel(rect);
        pen.button(rect, Action::RecallGroup(group));
        pen.text(rect.left_center() + vec2(5.0, 0.0), Align2::LEFT_CENTER, group, 13.0, GOLD);
        pen.text(
            rect.right_center() - vec2(5.0, 0.0),
            Align2::RIGHT_CENTER,
            grouped(size as u64),
            11.0,
            TEXT,
        );
    }
}

/// Says above the buttons what the mouse does now.
fn advice(pen: &mut Pen, buttons: Rect) {
    let advice = match pen.controls.mode() {
        Mode::Attack => "Click where to attack. Shift queues, Esc cancels.",
        Mode::Build(Kind::Wall) => "Drag a wall near your units, away from enemies.",
        Mode::Build(_) => "Click your wall, or open ground near your units.",
        Mode::Select if pen.controls.has_only_keep() => "Right-click where recruits are to gather.",
        Mode::Select if pen.controls.has_ordered() => return,
        Mode::Select if pen.controls.selected().is_empty() => {
            "Drag a box round your soldiers to select them."
        }
        Mode::Select => "Right-click to move, or drag it to form ranks.",
    };
    let rect = Rect::from_min_size(
        buttons.min - vec2(0.0, 26.0 + MARGIN / 2.0),
        vec2(buttons.width(), 26.0),
    );
    pen.panel(rect);
    pen.text(rect.center(), Align2::CENTER_CENTER, advice, 13.0, GOLD);
}

fn card_in(panel: Rect, column: usize) -> Rect {
    Rect::from_min_size(panel.min + vec2(PADDING + column as f32 * (CARD.x + GAP), PADDING), CARD)
}

/// A card's picture, sized so that the kinds stand on one line.
fn figure(pen: &mut Pen, card: Rect, kind: Kind) {
    let (side, drop) = match kind {
        Kind::Archer => (60.0, 38.0),
        Kind::Pikeman | Kind::Knight | Kind::Champion => (74.0, 33.0),
        Kind::Keep | Kind::Wall | Kind::Gate | Kind::Tower => (52.0, 34.0),
    };
    pen.portrait(
        kind,
        Rect::from_center_size(card.center_top() + vec2(0.0, drop), Vec2::splat(side)),
    );
}

fn key_name(action: Action) -> &'static str {
    action.key().map_or("", Key::name)
}
