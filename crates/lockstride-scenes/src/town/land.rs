//! A town's kinds of ground and its gates, how they change, and who can be where.

use std::fmt;

use lockstride_math::Fx;
use lockstride_world::MoveClass;

pub(super) const GRASS: u8 = 0;
pub(super) const ROAD: u8 = 1;
pub(super) const SWAMP: u8 = 2;
pub(super) const WATER: u8 = 3;
const KINDS: [&str; 4] = ["grass", "road", "swamp", "water"];

/// How a unit gets about. A world numbers them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gait {
    /// It has no class.
    Plain,
    Foot,
    Wheels,
    Boat,
    Hover,
}

impl Gait {
    pub(super) const CLASSES: [Self; 4] = [Self::Foot, Self::Wheels, Self::Boat, Self::Hover];

    /// By kind.
    fn shares(self) -> [f64; 4] {
        match self {
            Self::Plain => [1.0; 4],
            Self::Foot => [1.0, 1.0, 0.4, 0.0],
            Self::Wheels => [0.6, 1.0, 0.0, 0.0],
            Self::Boat => [0.0, 0.0, 0.5, 1.0],
            Self::Hover => [0.8, 0.8, 1.0, 1.0],
        }
    }

    pub(super) fn max_slope(self) -> u8 {
        match self {
            Self::Plain => u8::MAX,
            Self::Foot => 2,
            Self::Wheels | Self::Boat | Self::Hover => 1,
        }
    }

    pub(super) fn crosses(self, kind: u8) -> bool {
        self.shares()[usize::from(kind)] > 0.0
    }

    /// On any ground that it crosses.
    pub(super) fn least_share(self) -> f64 {
        self.shares().into_iter().filter(|&share| share > 0.0).fold(1.0, f64::min)
    }

    pub(super) fn to_move_class(self) -> MoveClass {
        let (shares, class) =
            ((0..).zip(self.shares()), MoveClass::nowhere().max_slope(self.max_slope()));
        shares.fold(class, |class, (kind, share)| class.speed(kind, Fx::from_f64(share)))
    }
}

/// Cells that get another kind.
#[derive(Clone, Copy, Debug)]
pub(super) struct Paving {
    pub(super) tick: u32,
    pub(super) area: [i32; 4],
    pub(super) kind: u8,
}

/// Cells that are a team's gate for a time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Toll {
    pub(super) tick: u32,
    pub(super) until: Option<u32>,
    pub(super) area: [i32; 4],
    pub(super) team: u8,
}

impl fmt::Display for Paving {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "tick {}: {:?} becomes {}", self.tick, self.area, KINDS[usize::from(self.kind)])
    }
}

impl fmt::Display for Toll {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "tick {}: {:?} is a gate of team {}", self.tick, self.area, self.team)?;
        self.until.map_or(Ok(()), |until| write!(out, " until {until}"))
    }
}
