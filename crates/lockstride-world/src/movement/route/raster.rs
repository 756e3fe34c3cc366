//! Works out where a disc has room, among walls and other discs.

use super::lattice::{Frame, samples};
use crate::map::BitGrid;
use crate::nav::Terrain;
use crate::nav::geometry::{Area, Cell};
use crate::scale::{CELL, Point, distance, length, root};

/// Room for a disc's centre, node by node.
pub(super) struct Raster {
    pub(super) frame: Frame,
    pub(super) bits: BitGrid,
    /// The work so far, in nodes of the budget.
    pub(super) cost: u32,
}

impl Raster {
    /// With room wherever the centre is `inset` or more from the edge of the map.
    pub(super) fn open(terrain: &Terrain, frame: Frame, size: [i32; 2], inset: i32) -> Self {
        let (mut bits, last) = (BitGrid::clear(size[0], size[1]), terrain.last_point());
        let [xs, ys] = [0, 1].map(|axis| frame.between(axis, inset - 1, last[axis] + 2 - inset));
        (ys.start.max(0)..ys.end.min(size[1])).for_each(|y| bits.fill(y, xs.clone(), true));
        Self { frame, bits, cost: (size[0] / 64 + 1) as u32 * size[1] as u32 }
    }

    /// With room wherever a disc of `radius` overlaps no wall.
    pub(super) fn of_walls(terrain: &Terrain, frame: Frame, size: [i32; 2], radius: i32) -> Self {
        let mut raster = Self::open(terrain, frame, size, radius);
        let (open, cells) = (terrain.bits(), raster.cells(radius + CELL).within(terrain.bits()));
        for y in cells.ys() {
            let mut x = cells.min[0];
            while let Some(wall) = open.first(y, x..cells.end[0], false) {
                x = open.first(y, wall..cells.end[0], true).unwrap_or(cells.end[0]);
                raster.carve([wall * CELL, y * CELL], [x * CELL, (y + 1) * CELL], radius);
            }
        }
        if radius > CELL / 2 {
            raster.open_necks(terrain, radius);
        }
        raster
    }

    /// Takes the room from the nodes that are nearer than `radius` to a point.
    ///
    /// Half a pitch is added across, so that no step between two nodes can jump what is taken.
    pub(super) fn carve_disc(&mut self, centre: Point, radius: i32) {
        self.carve(centre, centre, length([radius, self.frame.pitch() / 2]) as i32);
    }

    /// Gives room to a chain of nodes along `way`, from which no step is diagonal.
    pub(super) fn open_along(&mut self, way: &[Point], suits: impl Fn(Point) -> bool) {
        let mut last: Option<Cell> = None;
        for (_, at) in samples(way, self.frame.pitch() / 4) {
            let node = self.frame.node(at);
            if suits(at) {
                for [x, y] in [node, [node[0], last.unwrap_or(node)[1]]] {
                    self.bits.fill(y, x..x + 1, true);
                }
                last = Some(node);
            } else {
                last = None;
            }
        }
    }

    /// The cells that are within `margin` of a node.
    fn cells(&self, margin: i32) -> Area {
        let last = self.frame.centre([self.bits.width(), self.bits.height()]);
        Area {
            min: self.frame.centre([0, 0]).map(|it| (it - margin) >> 16),
            end: last.map(|it| ((it + margin) >> 16) + 1),
        }
    }

    /// Takes the room from the nodes that are nearer than `radius` to a box.
    fn carve(&mut self, low: Point, high: Point, radius: i32) {
        let rows = self.frame.between(1, low[1] - radius, high[1] + radius);
        for y in rows.start.max(0)..rows.end.min(self.bits.height()) {
            let at = self.frame.centre([0, y])[1];
            let half = match i64::from((low[1] - at).max(at - high[1])) {
                ..=0 => radius,
                across => root(i64::from(radius).pow(2) - across * across) as i32,
            };
            self.bits.fill(y, self.frame.between(0, low[0] - half, high[0] + half), false);
            self.cost = self.cost.saturating_add(1);
        }
    }

    /// A disc that only just fits between two corners, on a slant, has room on a line that few
    /// nodes lie on. This gives room to the nodes along it.
    fn open_necks(&mut self, terrain: &Terrain, radius: i32) {
        let widest = 2 * radius + CELL;
        let (open, reach) = (terrain.bits(), widest / CELL);
        let cells = self.cells(widest + 2 * CELL).within(open);
        // Whether a wall's corner points this way across, and down or up.
        let is_corner = |[x, y]: Cell, [dx, dy]: [i32; 2]| {
            !open.get([x, y]) && open.get([x + dx, y]) && open.get([x, y + dy])
        };
        for y in cells.ys() {
            let mut x = cells.min[0];
            while let Some(first) = open.first(y, x..cells.end[0], false) {
                x = open.first(y, first..cells.end[0], true).unwrap_or(cells.end[0]);
                for (wall, sign) in [(first, -1), (x - 1, 1)] {
                    if !is_corner([wall, y], [sign, 1]) {
                        continue;
                    }
                    let corner = [(wall + sign.max(0)) * CELL, (y + 1) * CELL];
                    for [across, down] in (Area { min: [1, 1], end: [reach + 1; 2] }).cells() {
                        let other = [corner[0] + sign * across * CELL, corner[1] + down * CELL];
                        if is_corner([wall + sign * (across + 1), y + down + 1], [-sign, -1])
                            && (2 * radius..widest).contains(&(distance(corner, other) as i32))
                        {
                            self.open_neck(terrain, corner, other, radius);
                        }
                    }
                    self.cost = self.cost.saturating_add((reach * reach / 8) as u32);
                }
            }
        }
    }

    fn open_neck(&mut self, terrain: &Terrain, corner: Point, other: Point, radius: i32) {
        let middle = [0, 1].map(|axis| corner[axis].midpoint(other[axis]));
        let through = [corner[1] - other[1], other[0] - corner[0]];
        let width = length(through);
        let out = through.map(|it| (i64::from(it) * i64::from(3 * CELL / 2) / width) as i32);
        for sign in [1, -1] {
            let end = [middle[0] + sign * out[0], middle[1] + sign * out[1]];
            self.open_along(&[middle, end], |at| terrain.disc_passes(middle, at, radius - 16));
        }
    }
}
