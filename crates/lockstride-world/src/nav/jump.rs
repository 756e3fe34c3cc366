//! Jump point search on bit rows: shortest paths of straight and diagonal steps.
//!
//! A diagonal step needs both nodes beside it. Straight jumps test 64 nodes at once, and the
//! turns along a diagonal are never queued: a jump point's parent is where the diagonal began.
//! See Harabor and Grastien, "Improving Jump Point Search", ICAPS 2014.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::geometry::Cell;
use super::room::Room;
use crate::map::BitGrid;

/// Step lengths with 32 fractional bits.
const STRAIGHT: u64 = 1 << 32;
const DIAGONAL: u64 = 6_074_001_000;

/// What taking a jump point from the queue costs, in nodes; a step along a diagonal costs one.
const EXPAND_COST: u32 = 6;

const FIRST_SLOTS: usize = 2048;

/// A search in progress. Its buffers serve one search after another.
#[derive(Default)]
pub(super) struct JumpSearch {
    goal: Cell,
    points: Vec<JumpPoint>,
    /// A hash table by cell with linear probing: indices into `points` plus one, or 0.
    slots: Vec<u32>,
    /// The least estimate of the whole length above an index into `points`, newest first.
    queue: BinaryHeap<Reverse<u128>>,
    /// The work done so far, in nodes.
    pub(super) cost: u32,
}

pub(super) enum Progress {
    Searching,
    /// The start, every turn and the goal; nothing if there is no path.
    Done(Vec<Cell>),
}

struct JumpPoint {
    length: u64,
    cell: Cell,
    parent: u32,
    /// The direction of the last step: 0, 0 at the start.
    heading: [i8; 2],
    expanded: bool,
}

impl JumpSearch {
    /// Both ends have room.
    pub(super) fn begin(&mut self, start: Cell, goal: Cell) {
        (self.goal, self.cost) = (goal, 0);
        self.points.clear();
        self.queue.clear();
        self.slots.clear();
        self.slots.resize(FIRST_SLOTS, 0);
        self.reach(start, 0, 0, [0, 0]);
    }

    /// Expands one jump point.
    pub(super) fn step(&mut self, room: &Room) -> Progress {
        let Some(Reverse(entry)) = self.queue.pop() else { return Progress::Done(Vec::new()) };
        let index = !(entry as u32);
        self.cost = self.cost.saturating_add(EXPAND_COST);
        let point = &mut self.points[index as usize];
        if std::mem::replace(&mut point.expanded, true) {
            return Progress::Searching;
        }
        let (cell @ [x, y], length) = (point.cell, point.length);
        if cell == self.goal {
            return Progress::Done(self.turns(index));
        }
        match point.heading.map(i32::from) {
            [0, 0] => {
                for sign in [1, -1] {
                    self.straight(room, cell, [sign, 0], length, index);
                    self.straight(room, cell, [0, sign], length, index);
                    self.diagonal(room, cell, [sign, 1], length, index);
                    self.diagonal(room, cell, [sign, -1], length, index);
                }
            }
            [dx, dy] => {
                self.straight(room, cell, [dx, dy], length, index);
                for [sx, sy] in [[dy, dx], [-dy, -dx]] {
                    // Only round the end of a wall is turning here the shortest way.
                    if room.rows.get([x + sx, y + sy]) && !room.rows.get([x + sx - dx, y + sy - dy])
                    {
                        self.straight(room, cell, [sx, sy], length, index);
                        self.diagonal(room, cell, [dx + sx, dy + sy], length, index);
                    }
                }
            }
        }
        Progress::Searching
    }

    #[inline(always)]
    fn straight(&mut self, room: &Room, from: Cell, heading: [i32; 2], length: u64, parent: u32) {
        let (along, aside) = if heading[0] == 0 { (1, 0) } else { (0, 1) };
        let grid = if along == 0 { &room.rows } else { &room.columns };
        let (start, sign) = (from[along], heading[along]);
        let (mut end, mut turns) = scan(grid, from[aside], start, sign);
        if from[aside] == self.goal[aside] {
            let ahead = (self.goal[along] - start) * sign;
            if ahead > 0 && ahead < (end - start) * sign {
                (end, turns) = (self.goal[along], true);
            }
        }
        let steps = end.abs_diff(start);
        self.cost = self.cost.saturating_add(steps / 512);
        if turns {
            let mut cell = from;
            cell[along] = end;
            self.reach(cell, length + u64::from(steps) * STRAIGHT, parent, heading);
        }
    }

    fn diagonal(&mut self, room: &Room, from: Cell, [dx, dy]: [i32; 2], length: u64, parent: u32) {
        let ([mut x, mut y], mut length, rows) = (from, length, &*room.rows);
        while rows.get([x + dx, y]) && rows.get([x, y + dy]) && rows.get([x + dx, y + dy]) {
            (x, y, length) = (x + dx, y + dy, length + DIAGONAL);
            self.cost = self.cost.saturating_add(1);
            if [x, y] == self.goal {
                return self.reach(self.goal, length, parent, [dx, dy]);
            }
            self.straight(room, [x, y], [dx, 0], length, parent);
            self.straight(room, [x, y], [0, dy], length, parent);
        }
    }

    fn reach(&mut self, cell: Cell, length: u64, parent: u32, heading: [i32; 2]) {
        let heading = heading.map(|sign| sign as i8);
        let point = JumpPoint { length, cell, parent, heading, expanded: false };
        let slot = self.slot(cell);
        let index = match self.slots[slot].checked_sub(1) {
            Some(known) if self.points[known as usize].length <= length => return,
            Some(known) => {
                self.points[known as usize] = point;
                known
            }
            None => self.insert(slot, point),
        };
        let estimate = length + octile(cell, self.goal);
        self.queue.push(Reverse(u128::from(estimate) << 64 | u128::from(!index)));
    }

    fn insert(&mut self, slot: usize, point: JumpPoint) -> u32 {
        self.points.push(point);
        let count = self.points.len();
        self.slots[slot] = count as u32;
        if count * 2 > self.slots.len() {
            self.slots = vec![0; self.slots.len() * 4];
            for index in 0..count {
                let slot = self.slot(self.points[index].cell);
                self.slots[slot] = index as u32 + 1;
            }
        }
        count as u32 - 1
    }

    /// The slot that holds `cell`, or the free one where it belongs.
    fn slot(&self, cell: Cell) -> usize {
        let mask = self.slots.len() - 1;
        let key = (cell[1] << 12 | cell[0]) as u64;
        let mut slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize & mask;
        while self.slots[slot] != 0 && self.points[self.slots[slot] as usize - 1].cell != cell {
            slot = (slot + 1) & mask;
        }
        slot
    }

    fn turns(&self, mut index: u32) -> Vec<Cell> {
        let mut turns = vec![self.goal];
        while index != 0 {
            let point = &self.points[index as usize];
            let from = self.points[point.parent as usize].cell;
            let way = [0, 1].map(|axis| point.cell[axis] - from[axis]);
            let diagonals = way[0].abs().min(way[1].abs());
            turns.push([0, 1].map(|axis| from[axis] + way[axis].signum() * diagonals));
            turns.push(from);
            index = point.parent;
        }
        turns.dedup();
        turns.reverse();
        turns
    }
}

/// The length of the shortest way on open ground, with 32 fractional bits.
pub(super) fn octile(from: Cell, to: Cell) -> u64 {
    let [x, y] = [0, 1].map(|axis| u64::from(from[axis].abs_diff(to[axis])));
    x.abs_diff(y) * STRAIGHT + x.min(y) * DIAGONAL
}

/// Goes along a row from `start` to the first wall (`false`) or to the first node past the end of
/// a wall in a neighbouring row (`true`).
#[inline(always)]
fn scan(grid: &BitGrid, y: i32, start: i32, sign: i32) -> (i32, bool) {
    let [above, row, below] = grid.rows_around(y);
    let (mut word, bit) = (start as usize / 64, start as u32 % 64);
    let (mut carry_above, mut carry_below) = (0, 0);
    let mut ahead = if sign > 0 { !1 << bit } else { (1 << bit) - 1 };
    loop {
        let (up, down) = (above[word], below[word]);
        let (up_behind, down_behind) = if sign > 0 {
            (up << 1 | carry_above >> 63, down << 1 | carry_below >> 63)
        } else {
            (up >> 1 | carry_above << 63, down >> 1 | carry_below << 63)
        };
        let stops = (up & !up_behind | down & !down_behind | !row[word]) & ahead;
        if stops != 0 {
            let bit = if sign > 0 { stops.trailing_zeros() } else { stops.ilog2() };
            return ((word * 64) as i32 + bit as i32, row[word] >> bit & 1 == 1);
        }
        let Some(next) = word.checked_add_signed(sign as isize) else { return (-1, false) };
        (word, ahead, carry_above, carry_below) = (next, u64::MAX, up, down);
    }
}
