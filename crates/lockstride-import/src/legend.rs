//! What a game calls its kinds of ground.

use std::collections::BTreeMap;

use lockstride_world::map::Cell;

#[derive(Clone, Debug, Default)]
pub(crate) struct Legend {
    /// By their names in lower case.
    pub(crate) cells: BTreeMap<String, Cell>,
    /// Whether a map may name a kind that isn't here.
    #[cfg(feature = "tiled")]
    pub(crate) is_partial: bool,
}

impl Legend {
    pub(crate) fn add(&mut self, name: &str, cell: Cell) {
        self.cells.insert(name.trim().to_lowercase(), cell);
    }

    /// A kind that a file gives by its number is wall if the game has named it as one.
    pub(crate) fn numbered(&self, kind: u8) -> Option<Cell> {
        self.cells.values().copied().find(|cell| cell.kind() == kind)
    }
}
