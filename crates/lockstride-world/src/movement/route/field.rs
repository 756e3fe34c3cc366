//! A flow field over a window of a lattice, by fast marching in integers.
//!
//! Nodes are taken in order of distance from a ring of narrow buckets. A node is solved once, when
//! its nearest neighbour is taken: by then its nearest neighbour on the other axis has been solved
//! too. Every node but a seed has a neighbour that is nearer, so following a field always ends.
//!
//! Where the window holds mixed ground, its distances are times, and it has their lengths beside them.

use super::lattice::{Frame, samples};
use crate::map::BitGrid;
use crate::nav::geometry::{Area, Cell};
pub(super) use crate::nav::mixed::STEP;
use crate::nav::mixed::{Arrivals, NO_ROOM, PaceGrid, RISES, UNSEEN};
use crate::scale::{CELL, Point, distance_squared};

/// Nodes whose distances differ by less than this are taken in any order.
const BUCKET: u32 = STEP / 16;
/// The ring spans more than a step.
const BUCKETS: usize = 32;

/// How far ahead a unit aims, in cells. It looks again long before it is there.
pub(super) const NEAR_AIM: i32 = 8;

pub(super) struct Field {
    /// Its first node is on a border without room, which spares the checks at the edges.
    frame: Frame,
    size: [i32; 2],
    distances: Vec<u32>,
    /// Empty unless the ground is mixed.
    lengths: Vec<u32>,
}

/// The way on from one position.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    pub(super) aim: Point,
    /// To the nearest seed, in [`STEP`]s a node.
    pub(super) distance: u32,
}

impl Field {
    /// The field over `window` of `room`, to `seeds` in it. `bars` are nodes of the window, row by row,
    /// that count as having no room.
    pub(super) fn march(
        frame: Frame,
        room: &BitGrid,
        window: Area,
        bars: &[u32],
        seeds: &[Cell],
    ) -> Self {
        let (inner, outer) = (window.size(), window.grown(1, 1));
        let distances = vec![NO_ROOM; outer.count()];
        let mut field = Self {
            frame: frame.from(outer.min),
            size: outer.size(),
            distances,
            lengths: Vec::new(),
        };
        let index =
            |[x, y]: Cell| ((y - outer.min[1]) * outer.size()[0] + x - outer.min[0]) as usize;
        for y in window.ys() {
            let mut x = window.min[0];
            while let Some(first) = room.first(y, x..window.end[0], true) {
                x = room.first(y, first..window.end[0], false).unwrap_or(window.end[0]);
                field.distances[index([first, y])..index([x, y])].fill(UNSEEN);
            }
        }
        for &bar in bars {
            let [x, y] = [bar as i32 % inner[0], bar as i32 / inner[0]];
            field.distances[index([window.min[0] + x, window.min[1] + y])] = NO_ROOM;
        }
        field.spread(seeds.iter().map(|&seed| index(seed) as u32).collect());
        field
    }

    /// The same over mixed ground. The `seeds` have room in `window`, which is the grid's.
    pub(super) fn march_mixed(
        frame: Frame,
        mut grid: PaceGrid,
        window: Area,
        bars: &[u32],
        seeds: &[Cell],
    ) -> Self {
        let (width, outer) = (window.size()[0], window.grown(1, 1));
        for &bar in bars {
            grid.bar([window.min[0] + bar as i32 % width, window.min[1] + bar as i32 / width]);
        }
        let Arrivals { times, lengths } = Arrivals::march(&grid, seeds);
        Self { frame: frame.from(outer.min), size: outer.size(), distances: times, lengths }
    }

    #[inline]
    pub(super) fn is_mixed(&self) -> bool {
        !self.lengths.is_empty()
    }

    /// How long the way from `at` takes, at the scale of positions. None unless the ground is mixed.
    pub(super) fn time(&self, at: Point) -> Option<i64> {
        let own = self.frame.node(at);
        let time = self.distance(own).or_else(|| self.distance(self.beside(at, own)?))?;
        self.is_mixed().then(|| self.span(time))
    }

    fn spread(&mut self, seeds: Vec<u32>) {
        let (distances, row) = (&mut self.distances[..], self.size[0] as usize);
        seeds.iter().for_each(|&seed| distances[seed as usize] = 0);
        let mut ring: [Vec<u32>; BUCKETS] = Default::default();
        let mut waiting = seeds.len();
        ring[0] = seeds;
        for number in 0.. {
            if waiting == 0 {
                break;
            }
            let mut bucket = std::mem::take(&mut ring[number % BUCKETS]);
            waiting -= bucket.len();
            for node in bucket.drain(..).map(|node| node as usize) {
                let own = distances[node];
                let sides = [(node - 1, row), (node + 1, row), (node - row, 1), (node + row, 1)];
                for (next, across) in sides {
                    if distances[next] == UNSEEN {
                        let other = distances[next - across].min(distances[next + across]);
                        let rise = RISES[own.abs_diff(other).min(STEP) as usize];
                        distances[next] = own.min(other) + u32::from(rise);
                        let due = ((distances[next] / BUCKET) as usize).max(number + 1);
                        ring[due % BUCKETS].push(next as u32);
                        waiting += 1;
                    }
                }
            }
            ring[number % BUCKETS] = bucket;
        }
    }

    /// None where the field doesn't reach.
    #[inline]
    pub(super) fn flow(&self, at: Point) -> Option<Flow> {
        let own = self.frame.node(at);
        let node = if self.distance(own).is_some() { own } else { self.beside(at, own)? };
        let (index, row) = (self.index(node), self.size[0] as usize);
        let [above, level, below] =
            [index - row, index, index + row].map(|it| &self.distances[it - 1..][..3]);
        let (mut distance, steepest) = (level[1], if self.is_mixed() { 1 << 16 } else { 2 * STEP });
        let slope = |before: u32, after: u32| {
            let drop = level[1].saturating_sub(before.min(after)).min(steepest) as i32;
            if before < after { -drop } else { drop }
        };
        let mut down = [slope(level[0], level[2]), slope(above[1], below[1])];
        if let Some(&length) = self.lengths.get(index) {
            let scale = (STEP << 16) as i32 / down[0].abs().max(down[1].abs()).max(1);
            (distance, down) = (length, down.map(|it| it * scale / (1 << 16)));
            // It passes the corner of slow ground on one side.
            let [x, y] = down.map(|it| (1 + it.signum()) as usize);
            if [above, level, below][y][x] > level[1] {
                down[usize::from(down[0].abs() >= down[1].abs())] = 0;
            }
        }
        let is_open = [above, level, below].iter().all(|row| row.iter().all(|&it| it < UNSEEN));
        if is_open && node == own {
            let aim = [0, 1].map(|axis| at[axis] + down[axis] * (NEAR_AIM * CELL / STEP as i32));
            return Some(Flow { aim, distance });
        }
        // Where two ways part at a corner, it takes one of them.
        if self.distance([node[0] + down[0].signum(), node[1] + down[1].signum()]).is_none() {
            down[usize::from(down[0].abs() >= down[1].abs())] = 0;
        }
        // Beside a wall it keeps to the line of nodes, and so meets a narrow gate in the middle.
        let (centre, pitch) = (self.frame.centre(node), self.frame.pitch());
        let ahead = |axis: usize| centre[axis] - at[axis] + down[axis] * (pitch / STEP as i32);
        Some(Flow { aim: [0, 1].map(|axis| at[axis] + ahead(axis) * NEAR_AIM), distance })
    }

    /// The nodes from `at` down to a seed, as points, after `at` itself.
    pub(super) fn trace(&self, at: Point) -> Option<Vec<Point>> {
        let own = self.frame.node(at);
        let mut node = if self.distance(own).is_some() { own } else { self.beside(at, own)? };
        let mut points = vec![at];
        loop {
            let ([x, y], here) = (node, self.distance(node)?);
            // The steepest of the eight steps. A diagonal one is 181/128 long, and needs both sides.
            let steps = Area::at(node).grown(1, 1).cells().filter_map(|next| {
                let drop = here.checked_sub(self.distance(next)?).filter(|&drop| drop > 0)?;
                self.distance([x, next[1]]).and(self.distance([next[0], y]))?;
                Some((u64::from(drop) * if next[0] == x || next[1] == y { 181 } else { 128 }, next))
            });
            let Some((_, next)) = steps.max() else { return Some(points) };
            points.push(self.frame.centre(next));
            node = next;
        }
    }

    /// Whether the field reaches every node on a line, after the first.
    pub(super) fn is_clear(&self, from: Point, to: Point) -> bool {
        samples(&[from, to], self.frame.pitch() / 2)
            .skip(2)
            .all(|(_, at)| self.distance(self.frame.node(at)).is_some())
    }

    /// A distance of the field at the scale of positions.
    pub(super) fn span(&self, distance: u32) -> i64 {
        i64::from(distance) * i64::from(self.frame.pitch() / STEP as i32)
    }

    #[inline]
    fn index(&self, [x, y]: Cell) -> usize {
        (y * self.size[0] + x) as usize
    }

    #[inline]
    fn distance(&self, node: Cell) -> Option<u32> {
        let inside = (0..2).all(|axis| (node[axis] as u32) < self.size[axis] as u32);
        let distance = if inside { self.distances[self.index(node)] } else { NO_ROOM };
        (distance < UNSEEN).then_some(distance)
    }

    /// For a position whose own node has no room, the nearest one beside it that the field reaches.
    #[cold]
    fn beside(&self, at: Point, own: Cell) -> Option<Cell> {
        let inside = (0..2).all(|axis| (1..self.size[axis] - 1).contains(&own[axis]));
        if !inside || self.distances[self.index(own)] == UNSEEN {
            return None;
        }
        let has_room = |&node: &Cell| self.distances[self.index(node)] != NO_ROOM;
        let nodes = Area::at(own).grown(1, 1).cells().filter(has_room);
        let nearest = nodes.min_by_key(|&node| distance_squared(at, self.frame.centre(node)))?;
        self.distance(nearest).map(|_| nearest)
    }
}
