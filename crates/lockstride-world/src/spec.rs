//! What a unit is, as a game describes it.

use std::ops::BitOr;

use lockstride_math::{Angle, Fx};
use lockstride_state::Id;
use serde::{Deserialize, Serialize};

use crate::{ClassId, Team};

/// The most units that a world holds.
pub(crate) const MAX_UNITS: u32 = 1 << 21;

/// The most goals that a unit keeps after its present one.
pub(crate) const MAX_WAYPOINTS: usize = 64;

/// What a [`UnitId`] names.
#[derive(Debug)]
pub enum Unit {}

/// Names one unit. Its [`index`](Id::index) is the unit's place in a game's own columns.
pub type UnitId = Id<Unit>;

/// The properties that a unit is spawned with.
///
/// ```
/// use lockstride_math::fx;
/// use lockstride_world::{Team, UnitSpec};
///
/// let dragon = UnitSpec::new(fx!(1.5), fx!(6)).team(Team::new(2)).flying().sight(14);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct UnitSpec {
    pub(crate) radius: Fx,
    pub(crate) speed: Fx,
    pub(crate) team: Team,
    pub(crate) layers: Layers,
    pub(crate) mask: Layers,
    pub(crate) flying: bool,
    pub(crate) sight: u8,
    pub(crate) facing: Angle,
    pub(crate) turn_rate: u16,
    pub(crate) class: ClassId,
}

/// A set of up to eight layers, for collisions and queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Layers(u8);

impl UnitSpec {
    /// The smallest radius, in cells.
    pub const MIN_RADIUS: Fx = Fx::from_ratio(1, 8);
    /// The largest radius, in cells.
    pub const MAX_RADIUS: Fx = Fx::from_int(4);
    /// The highest speed, in cells a second.
    pub const MAX_SPEED: Fx = Fx::from_int(30);

    /// A ground unit of team 0 that sees 8 cells far. The radius is in cells and the speed in cells
    /// a second; both are rounded down to 1/1024. [`World::spawn`](crate::World::spawn) refuses one
    /// that is out of range.
    pub const fn new(radius: Fx, speed: Fx) -> Self {
        let (layers, mask) = (Layers::GROUND, Layers::GROUND);
        Self {
            radius,
            speed,
            team: Team::new(0),
            layers,
            mask,
            flying: false,
            sight: 8,
            facing: Angle::ZERO,
            turn_rate: 0,
            class: ClassId::DEFAULT,
        }
    }

    /// Puts the unit in `team`.
    pub const fn team(self, team: Team) -> Self {
        Self { team, ..self }
    }

    /// Gives the unit a movement class that its world [has](crate::World::add_class). One that flies
    /// ignores it.
    pub const fn class(self, class: ClassId) -> Self {
        Self { class, ..self }
    }

    /// Makes the unit ignore walls, and puts it in [`Layers::AIR`], colliding with that alone.
    pub const fn flying(self) -> Self {
        Self { flying: true, layers: Layers::AIR, mask: Layers::AIR, ..self }
    }

    /// Sets the layers that the unit is in, and those that it collides with. Two units collide if
    /// each is in a layer that the other collides with.
    pub const fn layers(self, layers: Layers, collides_with: Layers) -> Self {
        Self { layers, mask: collides_with, ..self }
    }

    /// Sets how many cells far the unit sees, for [`Visibility`](crate::Visibility). With 0 it is blind.
    pub const fn sight(self, cells: u8) -> Self {
        Self { sight: cells, ..self }
    }

    /// Sets where the unit faces at first. By default that is along x.
    pub const fn facing(self, facing: Angle) -> Self {
        Self { facing, ..self }
    }

    /// Has the unit take time to turn. It slows down while it faces more than 15° from its way, and
    /// turns on the spot beyond 60°. With 0, the default, it turns at once.
    pub const fn turn_rate(self, degrees_a_second: u16) -> Self {
        Self { turn_rate: degrees_a_second, ..self }
    }
}

impl Layers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// Bit 0, where units are by default.
    pub const GROUND: Self = Self(1);
    /// Bit 1, where flying units are by default.
    pub const AIR: Self = Self(2);
    /// Every layer.
    pub const ALL: Self = Self(u8::MAX);

    /// The layers whose bits are set. Bits 2 to 7 are the game's to name.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits)
    }

    /// One bit for each layer.
    pub const fn bits(self) -> u8 {
        self.0
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
