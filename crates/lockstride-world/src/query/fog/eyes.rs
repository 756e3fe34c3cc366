//! Who looks, and from where.

use lockstride_math::Vec2;

/// A source of sight that is neither a unit nor a structure: a flare, a ward, a spell.
///
/// ```
/// use lockstride_math::Vec2;
/// use lockstride_world::Lookout;
///
/// let flare = Lookout::new(Vec2::from_ints(40, 12), 9).flying();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Lookout {
    pub(super) at: Vec2,
    pub(super) sight: u8,
    pub(super) height: u8,
    pub(super) flies: bool,
}

impl Lookout {
    /// One that sees `sight` cells far, as a unit on the ground at `at` would.
    pub const fn new(at: Vec2, sight: u8) -> Self {
        Self { at, sight, height: 0, flies: false }
    }

    /// Has it see from so far above a unit's eyes.
    pub const fn height(self, height: u8) -> Self {
        Self { height, ..self }
    }

    /// Has it see over everything.
    pub const fn flying(self) -> Self {
        Self { flies: true, ..self }
    }
}

/// All in one square that see alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Eye {
    pub(super) row: i32,
    pub(super) column: i32,
    pub(super) over_walls: bool,
    /// How high it is. None if it sees over all ground and cover.
    pub(super) level: Option<i32>,
    pub(super) sight: u8,
}
