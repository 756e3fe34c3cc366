//! What a formation is, as a game describes it, and the slots that it has.

use lockstride_math::{Angle, Fx, Vec2};

use crate::scale::{CELL, Point};

/// No slot is farther from the middle of its formation along either axis.
pub(crate) const FARTHEST_SLOT: i32 = 2048 * CELL;
pub(crate) const WIDEST_SPACING: i32 = 32 * CELL;

/// A line has about so many times as many files as ranks, and a column the reverse.
const SLENDERNESS: usize = 10;

/// The outline of a [`Formation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// About as wide as it is deep.
    Box,
    /// One rank of up to 22 units. More stand about ten times as wide as deep.
    Line,
    /// Two files of up to 62 units. More stand about ten times as deep as wide.
    Column,
    /// One unit in front, and one more in each rank.
    Wedge,
}

/// How units [stand and march together](crate::World::order_formation).
///
/// ```
/// use lockstride_math::{Angle, Vec2, fx};
/// use lockstride_world::{Formation, Shape};
///
/// let phalanx = Formation::new(Shape::Line).files(16).facing(Angle::QUARTER_TURN);
/// let ring = Formation::with_slots((0..12).map(|it| {
///     Vec2::from_angle(Angle::from_degrees(fx!(30) * it)) * fx!(3)
/// }));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Formation {
    outline: Outline,
    files: Option<u32>,
    spacing: Option<Fx>,
    pub(crate) facing: Option<Angle>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Outline {
    Shape(Shape),
    Slots(Vec<Point>),
}

impl Formation {
    /// A formation whose size and spacing follow from its units, and that faces the way it arrives.
    pub const fn new(shape: Shape) -> Self {
        Self { outline: Outline::Shape(shape), files: None, spacing: None, facing: None }
    }

    /// A formation of a game's own. Each slot is an offset from the goal in cells, up to 2,048, as
    /// it is when the formation faces along x. Fewer units take the first slots, and those for
    /// whom there is none stand in ranks behind.
    pub fn with_slots(slots: impl IntoIterator<Item = Vec2>) -> Self {
        let slots = slots.into_iter().map(|it| bounded([it.x.raw(), it.y.raw()])).collect();
        Self { outline: Outline::Slots(slots), files: None, spacing: None, facing: None }
    }

    /// Sets where it faces at its goal.
    pub fn facing(self, facing: Angle) -> Self {
        Self { facing: Some(facing), ..self }
    }

    /// Sets how many units stand abreast, at least 1. A wedge grows no wider than that.
    pub fn files(self, files: u32) -> Self {
        Self { files: Some(files), ..self }
    }

    /// Sets the distance between the centres of neighbours, up to 32 cells. It is never less than
    /// the width of the largest unit.
    pub fn spacing(self, cells: Fx) -> Self {
        Self { spacing: Some(cells), ..self }
    }

    /// The spacing for units of these radii. Units of one size are too far apart to feel each other.
    pub(crate) fn spacing_for(&self, radii: &[i32]) -> i32 {
        let largest = radii.iter().copied().max().unwrap_or(CELL / 2);
        let squares: i64 = radii.iter().map(|&it| i64::from(it).pow(2)).sum();
        let usual = (squares / radii.len().max(1) as i64).isqrt() as i32;
        match self.spacing {
            Some(spacing) => {
                spacing.raw().clamp((2 * largest).into(), WIDEST_SPACING.into()) as i32
            }
            None => (largest / 4 * 9).max(usual / 8 * 21),
        }
    }

    /// For each of `count` units, how far ahead of the middle it stands, and how far to the right.
    pub(crate) fn slots(&self, count: usize, spacing: i32) -> Vec<Point> {
        let spacing = i64::from(spacing);
        let given = self.files.map(|files| (files as usize).max(1));
        let square = |count: usize| count.saturating_sub(1).isqrt() + 1;
        let shape = match &self.outline {
            Outline::Shape(shape) => shape,
            Outline::Slots(own) => {
                let mut slots = own[..count.min(own.len())].to_vec();
                let rest = count - slots.len();
                let rear = slots.iter().map(|it| i64::from(it[0]) - spacing).min().unwrap_or(0);
                let behind = ranks(rest, spacing, &|_| given.unwrap_or(square(rest)));
                slots.extend(behind.into_iter().map(|[x, y]| bounded([x + rear, y])));
                return slots;
            }
        };
        // The nearest whole number to the root.
        let short_side = (4 * count / SLENDERNESS).isqrt().div_ceil(2).max(1);
        let files = given.unwrap_or(match shape {
            Shape::Box => square(count),
            Shape::Line => count.div_ceil(short_side),
            Shape::Column => short_side.max(if count < 4 { 1 } else { 2 }),
            Shape::Wedge => count,
        });
        let in_rank =
            |rank: usize| if *shape == Shape::Wedge { files.min(rank + 1) } else { files };
        let slots = ranks(count, spacing, &in_rank);
        let middle = slots.last().map_or(0, |it| it[0] / 2);
        slots.into_iter().map(|[x, y]| bounded([x - middle, y])).collect()
    }
}

/// Ranks from x = 0 backwards, each centred on y = 0.
fn ranks(count: usize, spacing: i64, in_rank: &dyn Fn(usize) -> usize) -> Vec<[i64; 2]> {
    let (mut slots, mut rank) = (Vec::with_capacity(count), 0);
    while slots.len() < count {
        let files = in_rank(rank).min(count - slots.len()) as i64;
        let x = -(rank as i64) * spacing;
        slots.extend((0..files).map(|file| [x, (2 * file + 1 - files) * spacing / 2]));
        rank += 1;
    }
    slots
}

fn bounded(slot: [i64; 2]) -> Point {
    slot.map(|it| it.clamp((-FARTHEST_SLOT).into(), FARTHEST_SLOT.into()) as i32)
}
