//! What a world refuses.

use lockstride_math::Fx;

use crate::class::ClassError;
use crate::spec::{MAX_UNITS, UnitSpec};

/// Why a unit wasn't spawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpawnError {
    /// The world holds [`World::MAX_UNITS`](crate::World::MAX_UNITS).
    #[error("a world holds at most {MAX_UNITS} units")]
    Full,
    /// The radius is out of range.
    #[error(
        "a unit's radius must be from {least} to {most} cells, and is {0}",
        least = UnitSpec::MIN_RADIUS,
        most = UnitSpec::MAX_RADIUS
    )]
    Radius(Fx),
    /// The speed is out of range.
    #[error(transparent)]
    Speed(#[from] SpeedError),
    /// The world has no such movement class.
    #[error(transparent)]
    Class(#[from] ClassError),
}

/// A speed that is negative, or over [`UnitSpec::MAX_SPEED`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a unit's speed must be from 0 to {most} cells a second, and is {0}", most = UnitSpec::MAX_SPEED)]
pub struct SpeedError(Fx);

impl SpeedError {
    pub(crate) fn check(speed: Fx) -> Result<(), Self> {
        if (Fx::ZERO..=UnitSpec::MAX_SPEED).contains(&speed) { Ok(()) } else { Err(Self(speed)) }
    }
}

/// Why a deserialised world can't be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AttachError {
    /// The world was made on another map.
    #[error("the world was made on another map (digest {stored:016x}, not {given:016x})")]
    #[non_exhaustive]
    OtherMap {
        /// The digest of the map that the world was made on.
        stored: u64,
        /// The digest of the map that it was given.
        given: u64,
    },
    /// The state is one that no world can have written. The text says where.
    #[error("the world's snapshot is damaged: {0}")]
    Damaged(&'static str),
}

pub(crate) fn ensure(holds: bool, otherwise: &'static str) -> Result<(), AttachError> {
    if holds { Ok(()) } else { Err(AttachError::Damaged(otherwise)) }
}
