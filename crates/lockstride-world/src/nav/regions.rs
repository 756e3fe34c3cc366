//! Which nodes can be reached from each other.
//!
//! Each chunk of 64 x 64 nodes numbers its own connected *parts* and lists those that touch the
//! parts of the next chunks. An edit numbers only its own chunks anew; regions are the parts
//! joined. If an edit changed how they touch, they are joined again when someone next asks.

use std::sync::{Arc, OnceLock};

use super::geometry::{Area, Cell, Point, Size, distance_squared};
use crate::map::BitGrid;

#[derive(Clone)]
pub(crate) struct Regions {
    /// The number of chunks in a row.
    across: usize,
    chunks: Vec<Arc<Chunk>>,
    joined: OnceLock<Arc<Joined>>,
}

impl Regions {
    pub(crate) fn new(room: &BitGrid) -> Self {
        let all = chunks_of(Area::of(room));
        let chunks = all.cells().map(|at| Arc::new(Chunk::new(room.block(at)))).collect();
        let mut regions = Self { across: all.xs().len(), chunks, joined: OnceLock::new() };
        all.cells().for_each(|at| regions.link(at));
        regions
    }

    pub(crate) fn update(&mut self, room: &BitGrid, changed: Area) {
        let changed = chunks_of(changed);
        let linked = changed.grown(1, 0).cells().filter(|&[x, y]| x >= 0 && y >= 0);
        let before: Vec<_> =
            linked.map(|at| (at, Arc::clone(&self.chunks[self.index(at)]))).collect();
        for at in changed.cells() {
            let index = self.index(at);
            self.chunks[index] = Arc::new(Chunk::new(room.block(at)));
        }
        for (at, old) in before {
            self.link(at);
            let new = &self.chunks[self.index(at)];
            if (new.parts, &new.links) != (old.parts, &old.links) {
                self.joined.take();
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.joined().region.is_empty()
    }

    /// The region of a node that has room. The numbers hold until the next edit.
    #[inline]
    pub(crate) fn of(&self, [x, y]: Cell) -> u32 {
        let (index, joined) = (self.index([x >> 6, y >> 6]), self.joined());
        let chunk = &self.chunks[index];
        let part = if chunk.parts == 1 { 0 } else { chunk.part(x as u32 % 64, y as usize % 64) };
        joined.region[joined.first_part[index] as usize + usize::from(part)]
    }

    /// The node of `member`'s region that is nearest to `goal`, a point of the map, and what
    /// finding it cost in nodes.
    pub(crate) fn nearest(&self, member: Cell, goal: Point, size: Size) -> (Cell, u32) {
        let (region, joined, aim) = (self.of(member), self.joined(), size.node(goal));
        let rank = |node: Cell| (distance_squared(goal, size.centre(node)), node);
        let regions_in = |index: usize| {
            &joined.region[joined.first_part[index] as usize..joined.first_part[index + 1] as usize]
        };
        let area_of = |index: usize| {
            let min = [index % self.across, index / self.across].map(|v| v as i32 * 64);
            Area { min, end: min.map(|v| v + 64) }
        };
        let mut candidates: Vec<_> = (0..self.chunks.len())
            .filter(|&index| regions_in(index).contains(&region))
            .map(|index| (rank(area_of(index).nearest(aim)).0, index))
            .collect();
        candidates.sort_unstable();
        let mut best = rank(member);
        let mut cost = self.chunks.len() + joined.region.len() / 32;
        for (least, index) in candidates {
            if least > best.0 {
                break;
            }
            let (chunk, [left, top]) = (&self.chunks[index], area_of(index).min);
            let all_runs =
                (top..).zip(chunk.rows).flat_map(|(y, row)| runs(row).map(move |r| (y, r)));
            for ((y, run), &part) in all_runs.zip(&chunk.part_of_run) {
                if regions_in(index)[usize::from(part)] == region {
                    let (first, last) = (run.trailing_zeros(), run.ilog2());
                    best =
                        best.min(rank([aim[0].clamp(left + first as i32, left + last as i32), y]));
                }
            }
            cost += chunk.part_of_run.len() / 4;
        }
        (best.1, cost as u32)
    }

    /// The number of nodes in each region.
    pub(crate) fn sizes(&self) -> Vec<u32> {
        let joined = self.joined();
        let mut sizes = vec![0; joined.region.len()];
        for (chunk, &first) in self.chunks.iter().zip(&joined.first_part) {
            for (run, &part) in chunk.rows.into_iter().flat_map(runs).zip(&chunk.part_of_run) {
                sizes[joined.region[first as usize + usize::from(part)] as usize] +=
                    run.count_ones();
            }
        }
        sizes
    }

    fn index(&self, [x, y]: Cell) -> usize {
        y as usize * self.across + x as usize
    }

    fn link(&mut self, at: Cell) {
        let index = self.index(at);
        let chunk = &self.chunks[index];
        let mut links = [Vec::new(), Vec::new()];
        if at[0] as usize + 1 < self.across {
            let right = &self.chunks[index + 1];
            let touching = (0..64).filter(|&y| chunk.rows[y] >> 63 & right.rows[y] == 1);
            links[0].extend(touching.map(|y| [chunk.part(63, y), right.part(0, y)]));
        }
        if let Some(below) = self.chunks.get(index + self.across) {
            let touching = runs(chunk.rows[63] & below.rows[0]).map(u64::trailing_zeros);
            links[1].extend(touching.map(|x| [chunk.part(x, 63), below.part(x, 0)]));
        }
        links.iter_mut().for_each(Vec::dedup);
        Arc::make_mut(&mut self.chunks[index]).links = links;
    }

    #[inline]
    fn joined(&self) -> &Joined {
        self.joined.get_or_init(|| {
            let mut first_part = vec![0];
            for (index, chunk) in self.chunks.iter().enumerate() {
                first_part.push(first_part[index] + chunk.parts);
            }
            let mut sets = Sets::new(first_part[self.chunks.len()]);
            for (index, chunk) in self.chunks.iter().enumerate() {
                for (links, other) in chunk.links.iter().zip([index + 1, index + self.across]) {
                    for &[ours, theirs] in links {
                        sets.join(
                            first_part[index] + u32::from(ours),
                            first_part[other] + u32::from(theirs),
                        );
                    }
                }
            }
            Arc::new(Joined { first_part, region: sets.numbered().0 })
        })
    }
}

struct Joined {
    /// Where each chunk's parts begin in `region`, and where the last one's end.
    first_part: Vec<u32>,
    region: Vec<u32>,
}

#[derive(Clone)]
struct Chunk {
    rows: [u64; 64],
    /// Where each row's runs of set bits begin in `part_of_run`.
    first_run: [u16; 64],
    part_of_run: Vec<u16>,
    parts: u32,
    /// Our parts with those that they touch in the chunk to the right, and in the one below.
    links: [Vec<[u16; 2]>; 2],
}

impl Chunk {
    fn new(rows: [u64; 64]) -> Self {
        let (mut first_run, mut count) = ([0; 64], 0);
        for (first, row) in first_run.iter_mut().zip(rows) {
            *first = count as u16;
            count += run_starts(row).count_ones();
        }
        let mut chunk =
            Self { rows, first_run, part_of_run: Vec::new(), parts: 0, links: [vec![], vec![]] };
        let mut sets = Sets::new(count);
        for y in 1..64 {
            for x in runs(rows[y - 1] & rows[y]).map(u64::trailing_zeros) {
                sets.join(chunk.run(x, y - 1), chunk.run(x, y));
            }
        }
        let (numbers, parts) = sets.numbered();
        chunk.part_of_run = numbers.into_iter().map(|part| part as u16).collect();
        chunk.parts = parts;
        chunk
    }

    #[inline]
    fn run(&self, x: u32, y: usize) -> u32 {
        u32::from(self.first_run[y]) + (run_starts(self.rows[y]) << (63 - x)).count_ones() - 1
    }

    #[inline]
    fn part(&self, x: u32, y: usize) -> u16 {
        self.part_of_run[self.run(x, y) as usize]
    }
}

/// Disjoint sets, in which no member's parent is larger than itself.
struct Sets(Vec<u32>);

impl Sets {
    fn new(members: u32) -> Self {
        Self((0..members).collect())
    }

    fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let grandparent = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// The number of each member's set, and how many sets there are.
    fn numbered(self) -> (Vec<u32>, u32) {
        let (mut numbers, mut count) = (self.0, 0);
        for member in 0..numbers.len() {
            let parent = numbers[member] as usize;
            numbers[member] = if parent == member { count } else { numbers[parent] };
            count += u32::from(parent == member);
        }
        (numbers, count)
    }
}

fn chunks_of(nodes: Area) -> Area {
    Area { min: nodes.min.map(|v| v >> 6), end: nodes.end.map(|v| (v + 63) >> 6) }
}

fn run_starts(row: u64) -> u64 {
    row & !(row << 1)
}

/// Each run of set bits, lowest first.
fn runs(mut row: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let run = row & !row.wrapping_add(row & row.wrapping_neg());
        row ^= run;
        (run != 0).then_some(run)
    })
}
