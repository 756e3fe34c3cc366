//! The paces of a window of nodes, laid out for searching.

use super::going::Going;
use crate::map::BitGrid;
use crate::nav::geometry::{Area, Cell, Point};

/// The nodes of one size of unit, on ground of mixed paces.
#[derive(Clone, Copy)]
pub(crate) struct Nodes<'a> {
    pub(crate) going: Going<'a>,
    pub(crate) room: &'a BitGrid,
    /// The centre of node (0, 0), and the distance to the next.
    pub(crate) first: Point,
    pub(crate) pitch: i32,
}

impl Nodes<'_> {
    #[inline]
    pub(crate) fn centre(&self, node: Cell) -> Point {
        [0, 1].map(|axis| self.first[axis] + node[axis] * self.pitch)
    }

    #[inline]
    pub(crate) fn pace(&self, node: Cell) -> u16 {
        self.going.pace(self.going.cell_under(self.centre(node)))
    }
}

/// It has a border without room, which spares the checks at the edges.
pub(crate) struct PaceGrid {
    /// With the border.
    pub(super) outer: Area,
    /// Row by row. 0 where there is no room.
    pub(super) paces: Vec<u16>,
    /// Of the nodes with room.
    pub(super) least: u16,
    pub(super) most: u16,
}

impl PaceGrid {
    /// The `window` lies within the nodes.
    pub(crate) fn new(nodes: &Nodes<'_>, window: Area) -> Self {
        let outer = window.grown(1, 1);
        let mut grid = Self { outer, paces: vec![0; outer.count()], least: u16::MAX, most: 0 };
        for y in window.ys() {
            let mut x = window.min[0];
            while let Some(first) = nodes.room.first(y, x..window.end[0], true) {
                x = nodes.room.first(y, first..window.end[0], false).unwrap_or(window.end[0]);
                let start = grid.index([first, y]);
                for (x, pace) in (first..x).zip(&mut grid.paces[start..]) {
                    *pace = nodes.pace([x, y]);
                    (grid.least, grid.most) = (grid.least.min(*pace), grid.most.max(*pace));
                }
            }
        }
        grid
    }

    pub(crate) fn is_uniform(&self) -> bool {
        self.least >= self.most
    }

    /// Takes the room from a node of the window.
    pub(crate) fn bar(&mut self, node: Cell) {
        let index = self.index(node);
        self.paces[index] = 0;
    }

    #[inline]
    pub(super) fn row(&self) -> usize {
        self.outer.size()[0] as usize
    }

    #[inline]
    pub(super) fn index(&self, [x, y]: Cell) -> usize {
        (y - self.outer.min[1]) as usize * self.row() + (x - self.outer.min[0]) as usize
    }
}

/// The steps to a node's neighbours: the straight ones, then the diagonal ones.
pub(super) const STEPS: [Cell; 8] =
    [[-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]];

/// The cost of one of the [`STEPS`], in which a node at full speed is twice [`FULL_PACE`](super::FULL_PACE).
#[inline]
pub(super) fn step_cost(step: usize, from: u16, to: u16) -> u32 {
    let sum = u32::from(from) + u32::from(to);
    if step < 4 { sum } else { (sum * 181) >> 7 }
}

/// The least that any steps between two nodes can cost.
#[inline]
pub(super) fn least_cost(from: Cell, to: Cell, pace: u16) -> u32 {
    let [x, y] = [0, 1].map(|axis| from[axis].abs_diff(to[axis]));
    x.abs_diff(y) * step_cost(0, pace, pace) + x.min(y) * step_cost(4, pace, pace)
}
