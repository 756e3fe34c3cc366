//! How a screen asks for another.

use crate::venue::Plan;

/// Where a screen sends the player.
pub(crate) enum Go {
    Menu,
    Play(Plan),
}
