//! How a screen asks for another.

use lockstride::{Save, Seat};

use crate::venue::Plan;

/// Where a screen sends the player.
pub(crate) enum Go {
    /// To the menu. A seat in a match is kept.
    Menu,
    /// To the menu, and out of the match for good.
    Leave,
    /// To the menu's page for hosting a save.
    Host(Saved),
    Play(Box<Plan>),
}

/// A match to host from its middle.
#[derive(Clone)]
pub(crate) struct Saved {
    pub(crate) save: Save,
    /// The host's.
    pub(crate) seat: Seat,
    pub(crate) has_fog: bool,
}

impl Go {
    pub(crate) fn play(plan: Plan) -> Self {
        Self::Play(Box::new(plan))
    }
}
