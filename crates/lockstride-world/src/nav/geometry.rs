//! Points, cells and the sizes of units.

use std::ops::Range;

use lockstride_math::{Fx, Vec2};
use serde::{Deserialize, Serialize};

use crate::map::BitGrid;

/// A position in cells, with 16 fractional bits.
pub(crate) type Point = [i32; 2];

/// A cell of the map, or a node of a [`Size`].
pub(crate) type Cell = [i32; 2];

/// One cell in a [`Point`].
pub(crate) const ONE: i32 = 1 << 16;

/// The side of the smallest square of cells that holds a unit. Units of one size share their ways.
///
/// A *node* is a place for that square, named by its top left cell. So units of odd size walk
/// between the centres of cells, those of even size between their corners, and each passes
/// exactly the gates that it fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub(crate) struct Size(u8);

impl Size {
    pub(crate) const MAX: usize = 16;

    /// The size for a radius with 16 fractional bits. One over 8 counts as 8.
    pub(crate) fn of(radius: i32) -> Self {
        Self((radius.max(1) as u32).div_ceil(ONE as u32 / 2).min(Self::MAX as u32) as u8)
    }

    #[inline]
    pub(crate) fn cells(self) -> i32 {
        self.0.into()
    }

    /// The largest radius of this size.
    #[inline]
    pub(crate) fn radius(self) -> i32 {
        self.cells() * (ONE / 2)
    }

    /// The node whose centre is nearest.
    #[inline]
    pub(crate) fn node(self, point: Point) -> Cell {
        point.map(|value| value.saturating_sub(self.radius() - ONE / 2) >> 16)
    }

    pub(crate) fn centre(self, node: Cell) -> Point {
        node.map(|value| value * ONE + self.radius())
    }
}

impl TryFrom<u8> for Size {
    type Error = &'static str;

    fn try_from(cells: u8) -> Result<Self, Self::Error> {
        let known = (1..=Self::MAX).contains(&cells.into());
        known.then_some(Self(cells)).ok_or("a unit's size must be from 1 to 16 cells")
    }
}

impl From<Size> for u8 {
    fn from(size: Size) -> Self {
        size.0
    }
}

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Area {
    pub(crate) min: Cell,
    /// The first column and row beyond it.
    pub(crate) end: Cell,
}

impl Area {
    pub(crate) fn of(grid: &BitGrid) -> Self {
        Self { min: [0, 0], end: [grid.width(), grid.height()] }
    }

    pub(crate) fn xs(self) -> Range<i32> {
        self.min[0]..self.end[0]
    }

    pub(crate) fn ys(self) -> Range<i32> {
        self.min[1]..self.end[1]
    }

    /// The area that holds one cell.
    pub(crate) fn at(cell: Cell) -> Self {
        Self { min: cell, end: cell.map(|v| v + 1) }
    }

    /// The least area that holds both.
    pub(crate) fn with(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            end: [0, 1].map(|axis| self.end[axis].max(other.end[axis])),
        }
    }

    pub(crate) fn contains(self, [x, y]: Cell) -> bool {
        self.xs().contains(&x) && self.ys().contains(&y)
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] < other.end[axis] && other.min[axis] < self.end[axis])
    }

    pub(crate) fn size(self) -> [i32; 2] {
        [0, 1].map(|axis| self.end[axis] - self.min[axis])
    }

    pub(crate) fn count(self) -> usize {
        self.xs().len() * self.ys().len()
    }

    pub(crate) fn cells(self) -> impl Iterator<Item = Cell> {
        self.ys().flat_map(move |y| self.xs().map(move |x| [x, y]))
    }

    /// With `before` more cells to the left and above, and `after` to the right and below.
    pub(crate) fn grown(self, before: i32, after: i32) -> Self {
        Self { min: self.min.map(|v| v - before), end: self.end.map(|v| v + after) }
    }

    pub(crate) fn within(self, grid: &BitGrid) -> Self {
        let clamp = |[x, y]: Cell| [x.clamp(0, grid.width()), y.clamp(0, grid.height())];
        Self { min: clamp(self.min), end: clamp(self.end) }
    }

    /// The cell of this area that is nearest to `cell`. The area is not empty.
    pub(crate) fn nearest(self, cell: Cell) -> Cell {
        [0, 1].map(|axis| cell[axis].clamp(self.min[axis], self.end[axis] - 1))
    }
}

/// The nearest point of the map. Differences of such points and their products can't overflow.
pub(crate) fn onto(grid: &BitGrid, [x, y]: Point) -> Point {
    [x.clamp(0, grid.width() * ONE - 1), y.clamp(0, grid.height() * ONE - 1)]
}

pub(crate) fn cell_of(point: Point) -> Cell {
    point.map(|value| value >> 16)
}

pub(crate) fn offset(from: Point, to: Point) -> [i64; 2] {
    [0, 1].map(|axis| i64::from(to[axis]) - i64::from(from[axis]))
}

pub(crate) fn distance_squared(from: Point, to: Point) -> i64 {
    let [x, y] = offset(from, to);
    x * x + y * y
}

#[inline]
pub(crate) fn narrow(value: Fx) -> i32 {
    value.raw().clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

#[inline]
pub(crate) fn to_point(position: Vec2) -> Point {
    [narrow(position.x), narrow(position.y)]
}

#[inline]
pub(crate) fn to_position([x, y]: Point) -> Vec2 {
    Vec2::new(Fx::from_raw(x.into()), Fx::from_raw(y.into()))
}
