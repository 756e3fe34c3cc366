//! What a map says of one cell.

/// One cell of a [`Map`](super::Map).
///
/// A wall stops every unit that doesn't fly, and every ray. What stops only some units, such as
/// water, is open ground of a kind that their [`MoveClass`](crate::MoveClass) forbids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Cell {
    is_open: bool,
    kind: u8,
    elevation: u8,
}

impl Cell {
    /// An open cell at elevation 0. The game gives the kinds their meanings.
    pub const fn ground(kind: u8) -> Self {
        Self { is_open: true, kind, elevation: 0 }
    }

    /// A wall at elevation 0, which is ground of this kind once it has been opened.
    pub const fn wall(kind: u8) -> Self {
        Self { is_open: false, kind, elevation: 0 }
    }

    /// The same cell at another height.
    pub const fn at_elevation(self, elevation: u8) -> Self {
        Self { elevation, ..self }
    }

    /// Whether it is no wall.
    pub const fn is_open(self) -> bool {
        self.is_open
    }

    /// Its kind.
    pub const fn kind(self) -> u8 {
        self.kind
    }

    /// Its height, in the game's own measure.
    pub const fn elevation(self) -> u8 {
        self.elevation
    }
}
