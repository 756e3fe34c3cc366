//! What the player can ask for, by a key or by a button.

use archers_rules::Kind;

/// What a key or a button does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    /// A batch, or with Shift as many as the gold allows.
    Train(Kind),
    Begin(Mode),
    Stop,
    Hold,
    Demolish,
    /// Has the archers come out of the selected towers.
    Leave,
    /// Chooses the next shape for a drag of the right button.
    NextFormation,
    SelectArmy,
    /// Keeps only this kind selected, or with Shift all but it.
    Narrow(Kind),
    RecallGroup(usize),
    SetGroup(usize),
    ExtendGroup(usize),
    GoHome,
    /// Takes the champion's reins, or lets go of them.
    Ride,
    ToggleHelp,
}

/// What the left button does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Mode {
    #[default]
    Select,
    Attack,
    /// A wall is dragged, and a gate or a tower is clicked.
    Build(Kind),
}
