//! Jump point search on bit rows: shortest paths of straight and diagonal steps.
//!
//! A diagonal step needs both nodes beside it. Straight jumps test 64 nodes at once, and the
//! turns along a diagonal are never queued: a jump point's parent is where the diagonal began.
//! See Harabor and Grastien, "Improving Jump Point Search", ICAPS 2014.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::geometry::Cell;
use super::lanes::Lanes;
use super::room::Room;

/// Step lengths with 32 fractional bits.
const STRAIGHT: u64 = 1 << 32;
const DIAGONAL: u64 = 6_074_001_000;

/// What taking a jump point from the queue costs, in nodes; a step along a diagonal costs one.
const EXPAND_COST: u32 = 6;

/// Holds the index of any node of the largest map.
const INDEX_MASK: u64 = (1 << 24) - 1;

/// After so many steps that don't lead straight to the goal, the rest of a diagonal is queued:
/// it may never be needed.
const DETOUR: i32 = 12;

const FIRST_SLOTS: usize = 2048;

/// A search in progress. Its buffers serve one search after another.
#[derive(Default)]
pub(crate) struct JumpSearch {
    goal: Cell,
    points: Vec<JumpPoint>,
    /// A hash table by cell with linear probing: indices into `points` plus one, or 0.
    slots: Vec<u32>,
    /// The estimate of the whole length, to 16 fractional bits, above an inverted index into
    /// `points`, so that the newest of equal ones comes first.
    queue: BinaryHeap<Reverse<u64>>,
    /// The work done so far, in nodes.
    pub(crate) cost: u32,
}

pub(crate) enum Progress {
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
    pub(crate) fn begin(&mut self, start: Cell, goal: Cell) {
        (self.goal, self.cost) = (goal, 0);
        self.points.clear();
        self.queue.clear();
        self.slots.clear();
        self.slots.resize(FIRST_SLOTS, 0);
        self.reach(start, 0, 0, [0, 0]);
    }

    /// Expands one jump point.
    pub(crate) fn step(&mut self, room: &Room) -> Progress {
        let Some(Reverse(entry)) = self.queue.pop() else { return Progress::Done(Vec::new()) };
        let index = (!entry & INDEX_MASK) as u32;
        self.cost = self.cost.saturating_add(EXPAND_COST);
        let point = &mut self.points[index as usize];
        if std::mem::replace(&mut point.expanded, true) {
            return Progress::Searching;
        }
        let JumpPoint { cell: cell @ [x, y], length, parent, .. } = *point;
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
            [dx, dy] if dx != 0 && dy != 0 => {
                self.straight(room, cell, [dx, 0], length, parent);
                self.straight(room, cell, [0, dy], length, parent);
                self.diagonal(room, cell, [dx, dy], length, parent);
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

    fn straight(&mut self, room: &Room, from: Cell, heading: [i32; 2], length: u64, parent: u32) {
        let (rows, columns) = (Lanes::of(&room.rows), Lanes::of(&room.columns));
        match heading {
            [1, _] => self.jump::<0, 1>(rows, from, length, parent),
            [-1, _] => self.jump::<0, -1>(rows, from, length, parent),
            [_, 1] => self.jump::<1, 1>(columns, from, length, parent),
            _ => self.jump::<1, -1>(columns, from, length, parent),
        };
    }

    fn diagonal(&mut self, room: &Room, from: Cell, heading: [i32; 2], length: u64, parent: u32) {
        match heading {
            [1, 1] => self.slant::<1, 1>(room, from, length, parent),
            [1, _] => self.slant::<1, -1>(room, from, length, parent),
            [_, 1] => self.slant::<-1, 1>(room, from, length, parent),
            _ => self.slant::<-1, -1>(room, from, length, parent),
        }
    }

    /// Goes straight to the goal or the next turn, if no wall comes first. Tells whether even one
    /// step can be taken.
    #[inline(always)]
    fn jump<const AXIS: usize, const SIGN: i32>(
        &mut self,
        lanes: Lanes<'_>,
        from: Cell,
        length: u64,
        parent: u32,
    ) -> bool {
        let (mut steps, mut turns) = lanes.scan::<SIGN>(from[1 - AXIS], from[AXIS]);
        if from[1 - AXIS] == self.goal[1 - AXIS] {
            let ahead = (self.goal[AXIS] - from[AXIS]) * SIGN;
            if ahead > 0 && ahead < steps {
                (steps, turns) = (ahead, true);
            }
        }
        if turns {
            let heading = if AXIS == 0 { [SIGN, 0] } else { [0, SIGN] };
            let cell = [0, 1].map(|axis| from[axis] + heading[axis] * steps);
            self.reach(cell, length + steps as u64 * STRAIGHT, parent, heading);
        }
        turns || steps > 1
    }

    /// Goes along a diagonal, jumping straight from every node on the way.
    fn slant<const DX: i32, const DY: i32>(
        &mut self,
        room: &Room,
        from: Cell,
        length: u64,
        parent: u32,
    ) {
        let (rows, columns) = (Lanes::of(&room.rows), Lanes::of(&room.columns));
        let ([mut x, mut y], mut length) = (from, length);
        let [to_x, to_y] = [(self.goal[0] - x) * DX, (self.goal[1] - y) * DY];
        let last_x =
            x + DX * if to_x == to_y && to_x > 0 { to_x } else { to_x.min(to_y).max(0) + DETOUR };
        let mut has_sides = rows.is_set(y, x + DX) && rows.is_set(y + DY, x);
        while has_sides && rows.is_set(y + DY, x + DX) {
            (x, y, length) = (x + DX, y + DY, length + DIAGONAL);
            if x == last_x {
                self.reach([x, y], length, parent, [DX, DY]);
                break;
            }
            has_sides = self.jump::<0, DX>(rows, [x, y], length, parent)
                & self.jump::<1, DY>(columns, [x, y], length, parent);
        }
        // Jumps are longer on a larger map.
        let step_cost = 1 + room.rows.width().max(room.rows.height()) as u32 / 2048;
        self.cost = self.cost.saturating_add(x.abs_diff(from[0]) * step_cost);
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
        self.queue.push(Reverse(estimate << 8 & !INDEX_MASK | u64::from(!index) & INDEX_MASK));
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
pub(crate) fn octile(from: Cell, to: Cell) -> u64 {
    let [x, y] = [0, 1].map(|axis| u64::from(from[axis].abs_diff(to[axis])));
    x.abs_diff(y) * STRAIGHT + x.min(y) * DIAGONAL
}
