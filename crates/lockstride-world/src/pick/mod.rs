//! Naming thousands of units in a few bytes of a command.

mod groups;

use lockstride_math::{Fx, Vec2};
use lockstride_state::IdSet;
use serde::{Deserialize, Serialize};

pub use self::groups::Groups;
use crate::{Unit, UnitId, World};

/// The units that a command is for. [`Groups::resolve`] gives them when it runs.
///
/// It lists them, or names [regions](Self::within), or says how they differ from one of its sender's
/// [`Groups`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pick {
    base: Base,
    /// Those who are picked and not of the base, or the other way round.
    changes: IdSet<Unit>,
    /// How many groups its sender had seen made, if it is to become one.
    seen: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Base {
    #[default]
    Nobody,
    /// By its key.
    Group(u32),
    /// Each with the game's number for whom it means there.
    Regions(Vec<(Region, u32)>),
}

/// A part of the map, edges included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Region {
    /// Between two opposite corners.
    Box(Vec2, Vec2),
    /// Round a centre, with a radius.
    Circle(Vec2, Fx),
}

impl Pick {
    /// The most regions that count.
    pub const MAX_REGIONS: usize = 4;

    /// Lists those of `units` that exist, as an [`IdSet`] does.
    pub fn new(world: &World, units: impl IntoIterator<Item = UnitId>) -> Self {
        IdSet::new(world, units).into()
    }

    /// Whoever is in any of these regions when the command runs. The number beside each is the
    /// game's own, such as a bit for each kind of unit that is meant.
    pub fn within(regions: impl IntoIterator<Item = (Region, u32)>) -> Self {
        let regions = regions.into_iter().take(Self::MAX_REGIONS).collect();
        Self { base: Base::Regions(regions), ..Self::default() }
    }

    /// Whether it lists nobody, and has no region or group either.
    pub fn is_empty(&self) -> bool {
        self.listed().is_some_and(IdSet::is_empty)
    }

    /// The units that it lists one by one, unless it needs more than those.
    pub fn listed(&self) -> Option<&IdSet<Unit>> {
        (self.base == Base::Nobody).then_some(&self.changes)
    }
}

impl From<IdSet<Unit>> for Pick {
    fn from(changes: IdSet<Unit>) -> Self {
        Self { changes, ..Self::default() }
    }
}

impl Region {
    #[inline]
    fn contains(self, at: Vec2) -> bool {
        match self {
            Self::Box(corner, opposite) => {
                at.clamp(corner.min(opposite), corner.max(opposite)) == at
            }
            Self::Circle(centre, radius) => at.is_within(centre, radius),
        }
    }
}
