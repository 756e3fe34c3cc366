//! What units can approach.

use serde::{Deserialize, Serialize};

use crate::{StructureId, UnitId};

/// What units [approach](crate::World::approach).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Target {
    /// A unit's disc, wherever it goes.
    Unit(UnitId),
    /// The cells `x0 <= x < x1`, `y0 <= y < y1`, as `[x0, y0, x1, y1]`.
    Area([i32; 4]),
    /// A structure's footprint, for as long as it stands.
    Structure(StructureId),
}

impl From<StructureId> for Target {
    fn from(structure: StructureId) -> Self {
        Self::Structure(structure)
    }
}

impl From<UnitId> for Target {
    fn from(unit: UnitId) -> Self {
        Self::Unit(unit)
    }
}

impl From<[i32; 4]> for Target {
    fn from(area: [i32; 4]) -> Self {
        Self::Area(area)
    }
}
