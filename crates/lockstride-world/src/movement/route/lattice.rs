//! Grids of the places where a unit's centre has room, at any pitch, and the ways across them.

use crate::nav::geometry::{Area, Cell};
use crate::nav::jump::{JumpSearch, Progress};
use crate::nav::ray::disc_passes;
use crate::nav::regions::Regions;
use crate::nav::room::Room;
use crate::nav::smooth::Smoother;
use crate::nav::terrain::Layer;
use crate::scale::{CELL, Point, distance_squared};

/// What setting up a search and storing its result cost, in nodes.
const SEARCH_COST: u32 = 48;

/// Where a lattice's nodes lie on the map. In the lattice's own, *local* scale a node is a cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    /// The corner of the first node's square.
    origin: Point,
    /// There are 2 to the power of this nodes to a cell.
    shift: i32,
}

impl Frame {
    /// Nodes from the corner of the cell `first` on. At one to a cell they are the cells' centres;
    /// closer ones lie on the cells' corners too.
    pub(super) fn new(first: Cell, shift: i32) -> Self {
        let before = if shift == 0 { 0 } else { CELL >> (shift + 1) };
        Self { origin: first.map(|it| it * CELL - before), shift }
    }

    /// The nodes along a side of so many cells.
    pub(super) fn nodes_in(self, cells: i32) -> i32 {
        (cells << self.shift) + i32::from(self.shift > 0)
    }

    /// The same nodes, counted from `node`.
    pub(super) fn from(self, node: Cell) -> Self {
        Self { origin: [0, 1].map(|axis| self.origin[axis] + node[axis] * self.pitch()), ..self }
    }

    #[inline]
    pub(super) fn pitch(self) -> i32 {
        CELL >> self.shift
    }

    #[inline]
    pub(super) fn node(self, at: Point) -> Cell {
        [0, 1].map(|axis| (at[axis] - self.origin[axis]) >> (16 - self.shift))
    }

    #[inline]
    pub(super) fn centre(self, node: Cell) -> Point {
        [0, 1].map(|axis| self.origin[axis] + node[axis] * self.pitch() + self.pitch() / 2)
    }

    /// The nodes along an axis whose centres lie between `low` and `high`, and on neither.
    #[inline]
    pub(super) fn between(self, axis: usize, low: i32, high: i32) -> std::ops::Range<i32> {
        let node = |at: i32| (at - self.origin[axis] - self.pitch() / 2) >> (16 - self.shift);
        node(low) + 1..node(high - 1) + 1
    }

    /// Points far off the lattice are drawn in, so that the result fits.
    fn local(self, at: Point) -> Point {
        let far = (1 << 30) >> self.shift;
        [0, 1].map(|axis| (at[axis] - self.origin[axis]).clamp(-far / 2, far) << self.shift)
    }

    fn on_map(self, local: Point) -> Point {
        [0, 1].map(|axis| self.origin[axis] + (local[axis] >> self.shift))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lattice<'a> {
    pub(super) frame: Frame,
    pub(super) room: &'a Room,
    pub(super) regions: &'a Regions,
}

impl<'a> Lattice<'a> {
    pub(super) fn new(frame: Frame, layer: &'a Layer) -> Self {
        Self { frame, room: &layer.room, regions: &layer.regions }
    }

    #[inline]
    pub(super) fn has_room(&self, node: Cell) -> bool {
        self.room.rows.get(node)
    }

    /// Nodes of one region can be reached from each other.
    #[inline]
    pub(super) fn region(&self, node: Cell) -> Option<u32> {
        self.has_room(node).then(|| self.regions.of(node))
    }

    /// The node with room nearest to `at` that `suits`, at most `reach` nodes away along each axis.
    pub(super) fn close_by(
        &self,
        at: Point,
        reach: i32,
        suits: impl Fn(Cell) -> bool,
    ) -> Option<Cell> {
        let own = self.frame.node(at);
        if self.has_room(own) && suits(own) {
            return Some(own);
        }
        let mut best = (i64::MAX, None);
        for node in Area::at(own).grown(reach, reach).cells().filter(|&node| self.has_room(node)) {
            let distance = distance_squared(at, self.frame.centre(node));
            if distance < best.0 && suits(node) {
                best = (distance, Some(node));
            }
        }
        best.1
    }

    /// The node with room nearest to `at`, through walls too, within `cells` along each axis.
    pub(super) fn nearest_room(&self, at: Point, cells: i32) -> Option<Cell> {
        self.room.nearest(self.frame.local(at), cells << self.frame.shift)
    }

    /// The node of `member`'s region that is nearest to `goal`.
    pub(super) fn nearest_in_region(&self, member: Cell, goal: Point, cost: &mut u32) -> Cell {
        let (node, work) = self.regions.nearest(member, self.frame.local(goal), self.room.size);
        *cost = cost.saturating_add(work);
        node
    }

    /// Whether a unit has room all along a line.
    pub(super) fn passes(&self, from: Point, to: Point) -> bool {
        disc_passes(&self.room.rows, self.frame.local(from), self.frame.local(to), CELL / 2)
    }

    /// The shortest way between two points, pulled taut, with both. Their nodes are in one region.
    pub(super) fn way(
        &self,
        (from, start): (Point, Cell),
        (to, end): (Point, Cell),
        search: &mut JumpSearch,
        cost: &mut u32,
    ) -> Vec<Point> {
        search.begin(start, end);
        let turns = loop {
            if let Progress::Done(turns) = search.step(self.room) {
                break turns;
            }
        };
        let [first, last] = [from, to].map(|it| self.frame.local(it));
        let points = crate::nav::pathfinder::waypoints(first, &turns, last, self.room.size);
        let mut smoother = Smoother::new(points, CELL / 2);
        let points = loop {
            if let Some(points) = smoother.step(&self.room.rows) {
                break points;
            }
        };
        *cost = cost.saturating_add(search.cost).saturating_add(smoother.cost + SEARCH_COST);
        let between = points.iter().skip(1).take(points.len().saturating_sub(2));
        [from].into_iter().chain(between.map(|&it| self.frame.on_map(it))).chain([to]).collect()
    }
}

/// Points along `way` that are at most `gap` apart, each with the index of the next point of the way.
pub(super) fn samples(way: &[Point], gap: i32) -> impl Iterator<Item = (usize, Point)> {
    let legs = way.windows(2).enumerate().flat_map(move |(index, leg)| {
        let offset = [leg[1][0] - leg[0][0], leg[1][1] - leg[0][1]];
        let parts = crate::scale::length(offset) / i64::from(gap) + 1;
        (1..=parts).map(move |part| {
            let along = |axis: usize| (i64::from(offset[axis]) * part / parts) as i32;
            (index + 1 + usize::from(part == parts), [leg[0][0] + along(0), leg[0][1] + along(1)])
        })
    });
    way.first().map(|&first| (1, first)).into_iter().chain(legs)
}

pub(super) fn length_of(way: &[Point]) -> i64 {
    way.windows(2).map(|leg| crate::scale::distance(leg[0], leg[1])).sum()
}
