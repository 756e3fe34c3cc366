//! When a unit that gets nowhere may pass through its allies.

use super::levels::{ALL_SLIP, FEW_SLIP, STARVED_SLIP, WEDGED_SLIP};
use super::surroundings::{LEVEL, touch};
use crate::movement::orders::Goal;
use crate::movement::state::State;
use crate::movement::units::{Guide, flag};
use crate::scale::{CELL, NONE, widen};

/// Two units pass each other where there are this many halves of their radii's sum of room.
const ROOM_TO_PASS: i32 = 7;

impl State {
    pub(super) fn should_slip(&self, slot: usize, goal: &Goal, touches: i32, level: u16) -> bool {
        let meets = |bits| touches & bits != 0;
        if !meets(touch::CROSSING | touch::LOCKED | touch::STANDING_ALLY) {
            return false;
        }
        let is_alone = self.present_order(slot).is_some_and(|it| it.tally.walkers == 1)
            || self.units.has(slot, flag::DISPLACED);
        let is_in_arch = || {
            meets(touch::LOCKED)
                && self.is_narrow(slot, self.units.reach(slot))
                && !self.is_near_flow(slot, 8)
        };
        let is_in_a_fix = level >= FEW_SLIP && meets(touch::CROSSING) && self.has_few_mates(slot)
            || level >= FEW_SLIP && meets(touch::LOCKED) && is_alone
            || level >= STARVED_SLIP && meets(touch::LOCKED) && self.routes.path(slot).is_some()
            || level >= WEDGED_SLIP && meets(touch::STANDING_ALLY)
            || level >= STARVED_SLIP && self.is_narrow(slot, self.units.reach(slot));
        // An army's weight gets it out of those, and a slip would show.
        let is_in_army = self.is_in_army(slot);
        let is_at_barrier = meets(touch::BARRIER) && level >= WEDGED_SLIP && !is_in_army;
        is_in_a_fix && !is_in_army
            || level >= WEDGED_SLIP && is_in_arch()
            || level >= ALL_SLIP
                && !(is_in_army && meets(touch::BARRIER))
                && !self.is_near_flow(slot, 48)
            || self.has_no_room_to_pass(slot, goal, is_at_barrier)
    }

    /// Whether a unit has met an ally that stands, or that goes the other way, in a narrow place.
    fn has_no_room_to_pass(&self, slot: usize, goal: &Goal, is_at_barrier: bool) -> bool {
        let (units, at) = (&self.units, self.units.position(slot));
        if !self.is_narrow(slot, widen(self.largest_radius)) && !is_at_barrier {
            return false;
        }
        let towards = |from: [i32; 2], to: [i32; 2]| [0, 1].map(|it| i64::from(to[it] - from[it]));
        let dot = |a: [i64; 2], b: [i64; 2]| a[0] * b[0] + a[1] * b[1];
        let far = towards(at, goal.centre());
        let near =
            if units.guide(slot) == Guide::Pursuit { far } else { towards(at, units.aim(slot)) };
        self.neighbours(slot).any(|other| {
            let there = units.position(other);
            let is_mate = units.party(other) == units.party(slot) && units.party(slot) != NONE;
            // Their goals tell those who go the other way from those who only close in on one gate.
            let opposes = || {
                let has_turned_back = units.tried[slot] >= FEW_SLIP * LEVEL
                    && [slot, other].iter().any(|&it| units.guide(it) == Guide::Detour)
                    && dot(near, towards(there, units.aim(other))) < 0;
                has_turned_back
                    || !is_mate
                        && self
                            .goal(other)
                            .is_some_and(|it| dot(far, towards(there, it.centre())) < 0)
            };
            let is_tight = self.is_narrow(slot, units.reach(other));
            self.are_allies(slot, other)
                && !units.has(other, flag::FIRM)
                && dot(near, towards(at, there)) > 0
                && if units.walks(other) && !units.has(other, flag::DISPLACED) {
                    (is_tight || is_at_barrier) && opposes()
                } else {
                    is_tight && !is_mate
                }
        })
    }

    /// Whether the ground at a unit, or beside it, is too narrow for it to pass one of `radius`.
    pub(super) fn is_narrow(&self, slot: usize, radius: i32) -> bool {
        let (terrain, own) = (&self.walls(slot).terrain, self.units.reach(slot));
        let cells = (own + radius) / 2 * ROOM_TO_PASS / CELL;
        let [x, y] = self.units.position(slot).map(|it| it >> 16);
        let is_narrow = |[x, y]: [i32; 2], [dx, dy]: [i32; 2]| {
            let open = |sign: i32| {
                (1..=cells)
                    .take_while(|it| !terrain.is_wall(x + sign * it * dx, y + sign * it * dy))
                    .count()
            };
            !terrain.is_wall(x, y) && ((open(1) + open(-1)) as i32) < cells.max(1)
        };
        let reach = 1 + own / CELL;
        i32::from(terrain.clearance_at(self.units.position(slot))) <= reach + cells
            && !self.units.has(slot, flag::FLYING)
            && [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, 1], [-1, 1], [1, -1]]
                .iter()
                .any(|[dx, dy]| {
                    let cell = [x + dx * reach, y + dy * reach];
                    is_narrow(cell, [1, 0]) || is_narrow(cell, [0, 1])
                })
    }
}
