//! Reading a flow field: the work of every walking unit on every tick.

use std::sync::atomic::Ordering::Relaxed;

use super::build::Build;
use super::tiles::{DIRECTIONS, SIDE, STEP, Tile, Tiles, UNIT};
use super::timed::TimedField;
use crate::nav::geometry::{Cell, ONE, Point, Size, cell_of, offset, onto};
use crate::nav::terrain::Terrain;

/// The way to a field's target from one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Flow {
    /// A unit vector, in which 16,384 is 1. It is zero at the target's own node.
    pub(crate) direction: [i16; 2],
    /// The length of the way, in 1/256 cell.
    pub(crate) distance: u32,
    /// Whether the straight line to the target has room. Never set beyond 256 cells.
    pub(crate) in_sight: bool,
}

impl Flow {
    pub(crate) const CELL: u32 = 256;
}

/// A flow field as it stands on this tick.
#[derive(Clone, Copy)]
pub(crate) struct FieldView<'a> {
    terrain: &'a Terrain,
    size: Size,
    tiles: Option<&'a Tiles>,
    /// Stands in for the tiles on mixed ground.
    timed: Option<&'a TimedField>,
    reach: u32,
    target: Option<Point>,
}

impl<'a> FieldView<'a> {
    /// `None` where the field has not grown to.
    #[inline]
    pub(crate) fn sample(&self, point: Point) -> Option<Flow> {
        let node = self.size.node(point);
        self.at(node).or_else(|| self.without_room(point, node))
    }

    /// The goal, or the nearest spot to it that can be reached; `None` until the field is begun.
    pub(crate) fn target(&self) -> Option<Point> {
        self.target
    }

    #[inline]
    pub(crate) fn new(terrain: &'a Terrain, size: Size, build: Option<&'a Build>) -> Self {
        let (tiles, reach) = build.map_or((None, 0), |build| (build.tiles(), build.reach()));
        Self { terrain, size, tiles, timed: None, reach, target: build.map(|build| build.target) }
    }

    pub(super) fn timed(terrain: &'a Terrain, size: Size, field: &'a TimedField) -> Self {
        Self { timed: Some(field), ..Self::new(terrain, size, None) }
    }

    #[inline]
    fn at(&self, node: Cell) -> Option<Flow> {
        let Some(tiles) = self.tiles else { return self.on_mixed_ground(node) };
        let (tile, index) = (tiles.tile(node)?, Tile::index(node));
        let distance = tile.distance[index].load(Relaxed);
        (distance < self.reach).then(|| Flow {
            direction: DIRECTIONS
                [usize::from(tile.heading[index].load(Relaxed)) % DIRECTIONS.len()],
            distance: distance / (STEP / Flow::CELL),
            in_sight: tile.in_sight[index / SIDE as usize] >> (index % SIDE as usize) & 1 == 1,
        })
    }

    fn on_mixed_ground(&self, node: Cell) -> Option<Flow> {
        let (down, distance) = self.timed?.at(node)?;
        Some(Flow { direction: unit(down).0.map(|it| it as i16), distance, in_sight: false })
    }

    /// Inside a wall, the way leads straight to the nearest node with room. Too near to one, it is
    /// that node's way plus half the way to it.
    #[cold]
    fn without_room(&self, point: Point, own: Cell) -> Option<Flow> {
        if self.tiles.is_none() && self.timed.is_none() {
            return None;
        }
        let node = self.terrain.locate(point, self.size).filter(|&node| node != own)?;
        let flow = self.at(node)?;
        let (out, gap) = unit(offset(onto(self.terrain.bits(), point), self.size.centre(node)));
        let in_wall = !self.terrain.bits().get(cell_of(point));
        let onward = |axis: usize| if in_wall { 0 } else { 2 * i64::from(flow.direction[axis]) };
        let (direction, _) = unit([0, 1].map(|axis| onward(axis) + out[axis]));
        Some(Flow {
            direction: direction.map(|v| v as i16),
            distance: flow.distance + (gap * i64::from(Flow::CELL) / i64::from(ONE)) as u32,
            in_sight: false,
        })
    }
}

/// The direction and the length of a vector.
fn unit([x, y]: [i64; 2]) -> ([i64; 2], i64) {
    let length = (x * x + y * y).isqrt();
    ([x, y].map(|v| v * UNIT / length.max(1)), length)
}
