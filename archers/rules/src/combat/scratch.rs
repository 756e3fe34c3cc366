//! Memory that the fighting reuses from tick to tick.

use lockstride::world::UnitId;

use crate::version::Version;

/// Buffers that a tick fills and no later tick reads.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub(crate) version: Version,
    /// Units to remove once all have had their blow, so that no order among them matters.
    pub(crate) fallen: Vec<UnitId>,
    pub(super) listed: Vec<UnitId>,
    /// Units with their nearest enemies, and those of them that have gone for one.
    pub(super) found: Vec<(UnitId, UnitId)>,
    pub(super) served: Vec<UnitId>,
    /// Targets that have gone out of sight, each with one who was sent after it.
    pub(super) lost: Vec<(UnitId, UnitId)>,
}
