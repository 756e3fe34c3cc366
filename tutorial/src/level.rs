//! The setup: what is fixed for a match.

use lockstride::Vec2;
use serde::{Deserialize, Serialize};

/// A square of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    /// The column, from the left.
    pub x: u8,
    /// The row, from the top.
    pub y: u8,
}

impl Cell {
    /// Where it is, for distances.
    pub fn centre(self) -> Vec2 {
        Vec2::from_ints(self.x.into(), self.y.into())
    }
}

/// What the host chooses, and every guest is sent.
#[derive(Clone, Serialize, Deserialize)]
pub struct Level {
    /// The cells that creeps walk through, from their lair to the gate.
    pub road: Vec<Cell>,
    /// How many of them come.
    pub creeps: u16,
}

impl Level {
    /// The board's columns.
    pub const WIDTH: u8 = 26;
    /// Its rows.
    pub const HEIGHT: u8 = 9;

    /// Whether a tower may stand here.
    pub fn is_grass(&self, cell: Cell) -> bool {
        cell.x < Self::WIDTH && cell.y < Self::HEIGHT && !self.road.contains(&cell)
    }
}

impl Default for Level {
    fn default() -> Self {
        let upper = (0..13).map(|x| Cell { x, y: 2 });
        let down = (2..6).map(|y| Cell { x: 13, y });
        let lower = (13..Self::WIDTH).map(|x| Cell { x, y: 6 });
        Self { road: upper.chain(down).chain(lower).collect(), creeps: 30 }
    }
}
