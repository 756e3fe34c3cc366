//! What the keys mean.

use archers_rules::Kind;
use eframe::egui::{Event, InputState, Key, Modifiers};

use super::{Action, Mode};

const DIGITS: [Key; 10] = {
    use Key::{Num0, Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9};
    [Num0, Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9]
};
const BINDINGS: [(Key, Action); 16] = [
    (Key::A, Action::Begin(Mode::Attack)),
    (Key::S, Action::Stop),
    (Key::H, Action::Hold),
    (Key::F, Action::NextFormation),
    (Key::L, Action::Leave),
    (Key::B, Action::Begin(Mode::Build(Kind::Wall))),
    (Key::G, Action::Begin(Mode::Build(Kind::Gate))),
    (Key::T, Action::Begin(Mode::Build(Kind::Tower))),
    (Key::Q, Action::Train(Kind::Archer)),
    (Key::W, Action::Train(Kind::Pikeman)),
    (Key::E, Action::Train(Kind::Knight)),
    (Key::R, Action::Ride),
    (Key::Delete, Action::Demolish),
    (Key::Backspace, Action::Demolish),
    (Key::Home, Action::GoHome),
    (Key::F1, Action::ToggleHelp),
];

impl Action {
    /// The key that does it.
    pub(crate) fn key(self) -> Option<Key> {
        BINDINGS.iter().find(|(_, action)| *action == self).map(|(key, _)| *key)
    }
}

/// What a key press asks for, and whether Shift was down.
pub(super) fn action_of(event: &Event) -> Option<(Action, bool)> {
    let &Event::Key { key, physical_key, pressed: true, repeat, modifiers } = event else {
        return None;
    };
    // By the key's place, as Shift turns a digit into a sign. Alt, as browsers take Ctrl and a digit.
    let action = match DIGITS.iter().position(|&digit| digit == physical_key.unwrap_or(key)) {
        Some(group) if modifiers.command || modifiers.alt => Action::SetGroup(group),
        Some(group) if modifiers.shift => Action::ExtendGroup(group),
        Some(group) => Action::RecallGroup(group),
        None if modifiers.command && key == Key::A => Action::SelectArmy,
        None if modifiers.command || modifiers.alt => return None,
        None => BINDINGS.iter().find(|(bound, _)| *bound == key)?.1,
    };
    (!repeat || matches!(action, Action::Train(_))).then_some((action, modifiers.shift))
}

pub(super) fn take_escape(input: &mut InputState) -> bool {
    input.consume_key(Modifiers::NONE, Key::Escape)
}
