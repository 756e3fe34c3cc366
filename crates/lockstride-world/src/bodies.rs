//! What queries read of a world, whichever revision its rules are.

use lockstride_state::Ids;

use crate::scale::Point;
use crate::teams::Alliances;
use crate::tiles::Tiles;
use crate::{Unit, UnitId};

/// The bit of a unit's flags that says that it flies, in every revision.
pub(crate) const FLYING: u16 = 1 << 8;

/// Columns by slot, and where the units are.
pub(crate) struct Bodies<'a> {
    pub(crate) ids: &'a Ids<Unit>,
    pub(crate) x: &'a [i32],
    pub(crate) y: &'a [i32],
    pub(crate) radius: &'a [u16],
    pub(crate) flags: &'a [u16],
    pub(crate) team: &'a [u8],
    pub(crate) layers: &'a [u8],
    pub(crate) sight: &'a [u8],
    pub(crate) largest_radius: u16,
    pub(crate) alliances: &'a Alliances,
    pub(crate) tiles: &'a Tiles,
}

impl Bodies<'_> {
    #[inline]
    pub(crate) fn position(&self, slot: usize) -> Point {
        [self.x[slot], self.y[slot]]
    }

    pub(crate) fn flies(&self, slot: usize) -> bool {
        self.flags[slot] & FLYING != 0
    }

    /// The id in a slot that is known to be taken.
    pub(crate) fn id(&self, slot: usize) -> UnitId {
        self.ids.id_at(slot as u32).unwrap_or(UnitId::NONE)
    }
}
