//! A* over the straight and diagonal steps of a [`PaceGrid`].

use std::ops::Range;

use super::grid::{PaceGrid, STEPS, least_cost, step_cost};
use super::queue::BucketQueue;
use crate::nav::geometry::Cell;

pub(super) const UNREACHED: u32 = u32::MAX;
/// A search goes no farther, which is 4 million nodes at full speed. So no sum overflows.
const MOST_COST: u32 = 1 << 31;

/// Its buffers serve one search after another.
#[derive(Default)]
pub(crate) struct GridSearch {
    /// By node, the least cost so far.
    costs: Vec<u32>,
    /// Outside this, every node is `UNREACHED`.
    touched: Range<usize>,
    queue: BucketQueue,
    /// The nodes that the last search took from the queue.
    pub(crate) expanded: u32,
}

impl GridSearch {
    /// Every node of a way between two that have room, which takes at most 0.4% longer than the
    /// quickest. None if the grid has no way.
    pub(crate) fn way(&mut self, grid: &PaceGrid, start: Cell, goal: Cell) -> Option<Vec<Cell>> {
        self.guided_way(grid, start, goal, |_| 0)
    }

    /// As [`way`](Self::way), with a `bound` from below on what is left from the node of an index.
    pub(super) fn guided_way(
        &mut self,
        grid: &PaceGrid,
        start: Cell,
        goal: Cell,
        bound: impl Fn(usize) -> u32,
    ) -> Option<Vec<Cell>> {
        let least = least_cost(start, goal, grid.least).max(bound(grid.index(start)));
        // The order within a bucket is all that can make the way longer than the quickest.
        let bucket = (least / 256).clamp(1, u32::from(grid.least) / 8);
        self.spread(
            grid,
            start,
            grid.index(goal),
            bucket.ilog2(),
            #[inline(always)]
            |node, index| least_cost(node, goal, grid.least).max(bound(index)),
        );
        (self.costs[grid.index(goal)] != UNREACHED).then(|| self.trace(grid, goal))
    }

    /// The least cost from `start` to each node, by its index.
    pub(super) fn flood(&mut self, grid: &PaceGrid, start: Cell) -> &[u32] {
        // No node can lower the cost of another in a bucket that is narrower than a step.
        self.spread(grid, start, usize::MAX, grid.least.ilog2() + 1, |_, _| 0);
        &self.costs[..grid.paces.len()]
    }

    fn spread(
        &mut self,
        grid: &PaceGrid,
        start: Cell,
        goal: usize,
        shift: u32,
        estimate: impl Fn(Cell, usize) -> u32,
    ) {
        let Self { costs, touched, queue, expanded } = self;
        costs[touched.clone()].fill(UNREACHED);
        costs.resize(costs.len().max(grid.paces.len()), UNREACHED);
        let (paces, row, first) = (&grid.paces[..], grid.row(), grid.index(start));
        let costs = &mut costs[..paces.len()];
        let item = |[x, y]: Cell, cost: u32| u64::from(cost) << 32 | (y as u64) << 16 | x as u64;
        queue.begin(estimate(start, first), shift, 3 * step_cost(4, grid.most, grid.most));
        queue.push(0, item(start, 0));
        (costs[first], *expanded) = (0, 0);
        let (mut lowest, mut highest) = (first, first);
        while let Some(taken) = queue.pop() {
            let (node, cost) =
                ([taken as u16, (taken >> 16) as u16].map(i32::from), (taken >> 32) as u32);
            let index = grid.index(node);
            if cost != costs[index] || cost > MOST_COST {
                continue;
            }
            if index == goal {
                break;
            }
            (lowest, highest, *expanded) =
                (lowest.min(index), highest.max(index), expanded.saturating_add(1));
            let (near, pace) = (around(paces, index, row), paces[index]);
            for_each_step(
                #[inline(always)]
                |step| {
                    let [dx, dy] = STEPS[step];
                    let index = index.wrapping_add_signed(dy as isize * row as isize + dx as isize);
                    let through = cost + step_cost(step, pace, near[step]);
                    if through < costs[index] && is_open(&near, step) {
                        costs[index] = through;
                        let next = [node[0] + dx, node[1] + dy];
                        queue.push(
                            through.saturating_add(estimate(next, index)),
                            item(next, through),
                        );
                    }
                },
            );
        }
        *touched = lowest - row - 1..highest + row + 2;
    }

    /// Goes back by the cheapest step, and straight on where several are.
    fn trace(&self, grid: &PaceGrid, goal: Cell) -> Vec<Cell> {
        let (mut nodes, mut node, mut heading) = (vec![goal], goal, 0);
        while self.costs[grid.index(node)] > 0 {
            let index = grid.index(node);
            let (near, known) =
                (around(&grid.paces, index, grid.row()), around(&self.costs, index, grid.row()));
            let through =
                |it: usize| known[it].saturating_add(step_cost(it, grid.paces[index], near[it]));
            heading = (0..STEPS.len())
                .filter(|&step| is_open(&near, step))
                .min_by_key(|&step| (through(step), step != heading))
                .expect("a node is reached from a neighbour");
            node = [0, 1].map(|axis| node[axis] + STEPS[heading][axis]);
            nodes.push(node);
        }
        nodes.reverse();
        nodes
    }
}

/// The values of a node's neighbours, in the order of [`STEPS`].
#[inline]
fn around<T: Copy>(values: &[T], index: usize, row: usize) -> [T; 8] {
    let three = |middle: usize| &values[middle - 1..middle + 2];
    let (above, level, below) = (three(index - row), three(index), three(index + row));
    [level[0], level[2], above[1], below[1], above[0], above[2], below[0], below[2]]
}

/// Whether a step can be taken, given the paces all round. A diagonal one needs both nodes beside it.
#[inline(always)]
fn is_open(near: &[u16; 8], step: usize) -> bool {
    near[step] != 0 && (step < 4 || near[step & 1] != 0 && near[step >> 1] != 0)
}

/// A loop that is always unrolled, so that each step has constants and a branch of its own.
#[inline(always)]
fn for_each_step(mut take: impl FnMut(usize)) {
    take(0);
    take(1);
    take(2);
    take(3);
    take(4);
    take(5);
    take(6);
    take(7);
}
