//! What decides where a unit can go: its size, its movement class and its team.

use serde::{Deserialize, Serialize};

use super::lattice::Frame;
use crate::movement::units::{Units, flag};
use crate::nav::geometry::Area;
use crate::scale::CELL;

/// Units of one gauge fit the same gaps, and share their ways.
///
/// A gap between two walls is the root of a sum of two squares wide. The gauge is the least such
/// sum that a unit fits: 1 up to radius 0.5, 2 up to 0.707, then 4, 5, 8, and so on to 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Gauge(pub(super) u8);

impl Gauge {
    pub(super) const COUNT: usize = 65;
    /// A bit for each sum of two squares, from 1 on.
    const SUMS: u64 = {
        let (mut sums, mut index) = (0, 1);
        while index < 81 {
            let sum = (index / 9) * (index / 9) + (index % 9) * (index % 9);
            sums |= if sum <= 64 { 1 << (sum - 1) } else { 0 };
            index += 1;
        }
        sums
    };

    /// For a radius as a column holds it.
    #[inline]
    pub(crate) fn of(radius: u16) -> Self {
        let least = u32::from(radius).pow(2).div_ceil(512 * 512).clamp(1, 64);
        Self((least + (Self::SUMS >> (least - 1)).trailing_zeros()) as u8)
    }

    pub(super) fn is_valid(self) -> bool {
        (1..=64).contains(&self.0) && Self::SUMS >> (self.0 - 1) & 1 == 1
    }

    /// The largest radius of the gauge.
    pub(super) fn radius(self) -> i32 {
        (i64::from(self.0) << 30).isqrt() as i32
    }

    /// The nodes whose room a change of `cells` may alter: as far as the necks that a wall's corners make.
    pub(super) fn nodes_near(self, cells: Area) -> Area {
        let reach = 2 * self.radius() / CELL + 5;
        let cells = cells.grown(reach, reach);
        let [min, end] = [cells.min, cells.end].map(|it| self.frame().node(it.map(|it| it * CELL)));
        Area { min, end }
    }

    /// The smallest units walk between the centres of cells. The others need nodes on the edges and
    /// corners too, as the middle of any gap is one of those.
    pub(super) fn frame(self) -> Frame {
        Frame::new([0, 0], i32::from(self.0 > 1))
    }
}

/// A unit as walls see it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub(crate) radius: i32,
    pub(crate) gauge: Gauge,
    pub(crate) flies: bool,
    pub(crate) mover: Mover,
}

impl Body {
    #[inline]
    pub(crate) fn of(units: &Units, slot: usize) -> Self {
        let (radius, flies) = (units.reach(slot), units.has(slot, flag::FLYING));
        Self { radius, gauge: Gauge::of(units.radius[slot]), flies, mover: Mover::of(units, slot) }
    }

    /// The radius that walls keep out. It is a little short, so that a gap which a unit fits exactly
    /// has some play.
    #[inline]
    pub(crate) fn snug(radius: i32) -> i32 {
        radius - radius / 128
    }
}

/// Units with the same movement class and team find the same cells open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Mover {
    pub(crate) class: u8,
    pub(crate) team: u8,
}

impl Mover {
    #[inline]
    pub(crate) fn of(units: &Units, slot: usize) -> Self {
        let class = if units.has(slot, flag::FLYING) { 0 } else { units.class[slot] };
        Self { class, team: units.team[slot] }
    }
}
