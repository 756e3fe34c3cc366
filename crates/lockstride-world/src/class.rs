//! Movement classes: where a unit can go, and how fast.

use std::fmt;

use lockstride_math::Fx;
use lockstride_state::Column;
use serde::{Deserialize, Serialize};

/// The share that is full speed.
pub(crate) const FULL_SHARE: u16 = 1 << 15;
pub(crate) const LEAST_SHARE: u16 = FULL_SHARE / 128;
pub(crate) const MAX_CLASSES: usize = 63;

/// Which kinds of ground a unit can cross, at what share of its speed, and how steep they may be.
///
/// ```
/// use lockstride_math::fx;
/// use lockstride_world::MoveClass;
///
/// let [grass, road, water] = [0, 1, 2];
/// let wheels = MoveClass::nowhere().speed(road, fx!(1)).speed(grass, fx!(0.6)).max_slope(2);
/// let foot = MoveClass::anywhere().forbid(water);
/// ```
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct MoveClass(pub(crate) Mobility);

/// A class as a world stores it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mobility {
    /// By kind, out of [`FULL_SHARE`].
    shares: Column<u16>,
    pub(crate) max_slope: u8,
}

/// Names a [`MoveClass`] of one world. They count from 1, in the order that they were added.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ClassId(u8);

/// Why a movement class was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClassError {
    /// A share of full speed is out of range.
    #[error("a share of full speed must be 0, or from 1/128 to 1, and is {0}")]
    Share(Fx),
    /// The world has [`World::MAX_CLASSES`](crate::World::MAX_CLASSES).
    #[error("a world holds at most {MAX_CLASSES} movement classes")]
    Full,
    /// No such class has been added to the world.
    #[error("the world has no movement class {}", .0.0)]
    Unknown(ClassId),
}

impl MoveClass {
    /// The least share of full speed, other than 0.
    pub const MIN_SHARE: Fx = Fx::from_ratio(1, 128);

    /// Crosses every kind at full speed, and any slope.
    pub fn anywhere() -> Self {
        Self(Mobility { shares: vec![FULL_SHARE; 256].into(), max_slope: u8::MAX })
    }

    /// Crosses only the kinds that it is given a [`speed`](Self::speed) for, and any slope.
    pub fn nowhere() -> Self {
        Self(Mobility { shares: vec![0; 256].into(), max_slope: u8::MAX })
    }

    /// As [`try_speed`](Self::try_speed), for a share that is known to be in range.
    ///
    /// # Panics
    /// If it is not.
    #[track_caller]
    pub fn speed(self, kind: u8, share: Fx) -> Self {
        match self.try_speed(kind, share) {
            Ok(class) => class,
            Err(error) => panic!("{error}"),
        }
    }

    /// Crosses cells of `kind` at `share` of a unit's speed. 0 forbids them.
    ///
    /// # Errors
    /// The share is neither 0 nor from [`MIN_SHARE`](Self::MIN_SHARE) to 1.
    pub fn try_speed(mut self, kind: u8, share: Fx) -> Result<Self, ClassError> {
        if share != Fx::ZERO && !(Self::MIN_SHARE..=Fx::ONE).contains(&share) {
            return Err(ClassError::Share(share));
        }
        self.0.shares[usize::from(kind)] = (share.raw() / 2) as u16;
        Ok(self)
    }

    /// Makes cells of `kind` a wall.
    pub fn forbid(self, kind: u8) -> Self {
        self.speed(kind, Fx::ZERO)
    }

    /// Makes a wall of every cell that is more than `rise` higher than one of its four neighbours.
    /// So the brink of a cliff is a wall from above and from below.
    pub fn max_slope(mut self, rise: u8) -> Self {
        self.0.max_slope = rise;
        self
    }

    /// The share of full speed on cells of `kind`, which is 0 if they are forbidden.
    pub fn share(&self, kind: u8) -> Fx {
        Fx::from_raw(i64::from(self.0.share(kind)) * 2)
    }
}

impl Mobility {
    #[inline]
    pub(crate) fn share(&self, kind: u8) -> u16 {
        self.shares[usize::from(kind)]
    }

    /// Whether it crosses any kind at less than full speed.
    pub(crate) fn is_slowed(&self) -> bool {
        self.shares.iter().any(|&share| share != 0 && share != FULL_SHARE)
    }

    pub(crate) fn is_valid(&self) -> bool {
        let is_in_range = |share: &u16| *share == 0 || (LEAST_SHARE..=FULL_SHARE).contains(share);
        self.shares.len() == 256 && self.shares.iter().all(is_in_range)
    }
}

impl ClassId {
    /// That of a unit which is given none. It crosses every open cell at full speed.
    pub const DEFAULT: Self = Self(0);

    /// The class with this number.
    pub const fn new(number: u8) -> Self {
        Self(number)
    }

    /// The class's number.
    pub const fn number(self) -> u8 {
        self.0
    }
}

/// Lists the kinds whose share isn't that of kind 255.
impl fmt::Debug for MoveClass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shares, others) = ((0..u8::MAX).map(|it| (it, self.share(it))), self.share(u8::MAX));
        formatter
            .debug_struct("MoveClass")
            .field("shares", &shares.filter(|it| it.1 != others).collect::<Vec<_>>())
            .field("others", &others)
            .field("max_slope", &self.0.max_slope)
            .finish()
    }
}
