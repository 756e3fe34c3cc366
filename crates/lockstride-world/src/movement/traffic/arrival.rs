//! When a unit is near enough to its goal, and what it does then.

use super::levels::WEDGED_SLIP;
use super::surroundings::{LEVEL, touch};
use super::waits::Cause;
use crate::movement::orders::{Goal, Order, Purpose, Task};
use crate::movement::route::Body;
use crate::movement::state::State;
use crate::movement::units::{Guide, Need, flag, note};
use crate::scale::{CELL, distance, is_within, packed_radius, widen};
use crate::{Report, ReportKind};

/// For how many quarters of a second a unit waits at a way that was shut before it set out.
const BRIEF_WAIT: u32 = 30 * 4;
/// How far beyond the disc that its arrived mates would fill a unit may stop against them, and how
/// much farther for each level of a stall, as walls may leave them less room. In 256ths.
const LOOSENESS: i64 = 28;
const LOOSER: i64 = 6;
/// The clearance of a goal whose nearest wall is too far to tell.
const WIDE_OPEN: u8 = 15;
/// From this level on, it stops against them wherever they can have spread to.
const RESIGNS: u16 = 16;

impl State {
    /// Whether a unit whose stall is at `level` is as near to its goal as it needs to be, or can get.
    pub(in crate::movement) fn is_near_enough(
        &self,
        slot: usize,
        goal: &Goal,
        touches: i32,
        level: u16,
    ) -> bool {
        let (units, at) = (&self.units, self.units.position(slot));
        let meets = |bits| touches & bits != 0;
        if goal.purpose == Purpose::Approach && goal.holds(at, 0) {
            // It doesn't stop inside a mate, which would put it out of range again.
            let is_squeezed_out = meets(touch::CRUSHED)
                && units.has(slot, flag::MOVED)
                && units.tried[slot] < WEDGED_SLIP * LEVEL;
            return level >= RESIGNS || !(units.has(slot, flag::SLIPPING) || is_squeezed_out);
        }
        if self.waits_for_formation(slot) {
            return false;
        }
        // Only the crowd of a very large army reaches back so far from its goal.
        if !meets(touch::ARRIVED_MATE) && self.is_on_early_leg(slot) {
            return false;
        }
        let Some(remaining) = self.remaining(slot) else { return false };
        let radius = i64::from(units.reach(slot));
        let is_direct = units.guide(slot) == Guide::Direct;
        if goal.has_range() && !is_direct && !units.knows(slot, note::SHORT) {
            return false;
        }
        let is_all_but_there = level >= 3 && remaining <= radius;
        if is_all_but_there || is_direct && remaining <= radius / 256 + 64 {
            return true;
        }

        let Some(order) = self.present_order(slot).filter(|_| !self.goes_alone(slot)) else {
            // A nudge isn't worth going back for, and a post may have been taken.
            let is_back = goal.purpose == Purpose::Return && remaining <= radius / 3;
            return is_back || level >= 2 && remaining <= 2 * radius;
        };

        let in_formation = units.offset(slot) != [0; 2];
        if units.knows(slot, note::QUEUED) && !goal.has_range() {
            let passing = i64::from(order.passing);
            let is_taken = meets(touch::STANDING_ALLY | touch::BARRIER)
                || meets(touch::AHEAD) && order.tally.area > units.area(slot);
            let is_beside = meets(touch::BARRIER)
                && order.tally.area > units.area(slot)
                && distance(at, goal.centre()) <= passing + radius + i64::from(CELL);
            return is_beside
                || remaining <= if in_formation { radius } else { passing.max(radius) }
                || is_taken
                    && remaining
                        <= passing + (passing + i64::from(CELL)) * i64::from(level.min(8)) / 6;
        }
        let filled = i64::from(packed_radius(order.tally.area));
        let is_gathered =
            !in_formation || distance(at, goal.centre()) <= filled * 3 / 2 + i64::from(CELL);
        let is_pressed = meets(touch::AHEAD) && order.tally.area > units.area(slot);
        let is_kept_off = level >= 3 && meets(touch::AHEAD) && !meets(touch::BARRIER);
        if is_gathered
            && (is_pressed && remaining + i64::from(units.step[slot]) <= 2 * radius
                || is_kept_off && remaining <= 4 * radius)
        {
            return true;
        }
        if meets(touch::ARRIVED_MATE) || level > 0 && self.is_among_arrived(slot, goal, touches) {
            let arrived = i64::from(packed_radius(order.tally.arrived_area));
            let room = self.walls(slot).terrain.clearance_at(goal.centre());
            let is_cramped = room < WIDE_OPEN && i64::from(room) * i64::from(2 * CELL) < arrived;
            let looser = if is_cramped { 8 * LOOSER } else { LOOSER };
            let loosely =
                |it: i64| it + (it * (LOOSENESS + looser * i64::from(level)) / 256).min(it);
            // At a wall they fill half a disc, and in a corner a quarter.
            let is_at_wall =
                units.knows(slot, note::SHORT) && (level >= 2 || remaining <= 2 * arrived);
            return is_at_wall
                || level >= if self.is_in_army(slot) { RESIGNS } else { RESIGNS / 2 }
                    && remaining <= 4 * filled
                || if in_formation {
                    is_within(at, goal.centre(), loosely(filled).min(1 << 30) as i32)
                } else {
                    remaining <= loosely(arrived) + radius
                };
        }
        // Others, with orders of their own, have filled the ground at its goal.
        let is_cut_off = units.knows(slot, note::SHORT) && level >= 8;
        let room = filled + if is_cut_off { 32 * radius } else { i64::from(CELL) };
        level >= 3 && meets(touch::STANDING_ALLY) && remaining <= room
    }

    /// Whether those who stand in front of a unit are the crowd that its mates make at their goal.
    pub(super) fn is_among_arrived(&self, slot: usize, goal: &Goal, touches: i32) -> bool {
        let is_in_crowd = |order: &Order| {
            order.tally.arrived_area > 0
                && (self.units.knows(slot, note::SHORT)
                    || self
                        .remaining(slot)
                        .is_some_and(|it| it <= 4 * i64::from(packed_radius(order.tally.area))))
        };
        let has_arrived = |mate: usize| {
            self.units.order[mate] == self.units.order[slot] && !self.units.has(mate, flag::ORDERED)
        };
        goal.purpose == Purpose::Move
            && touches & (touch::ARRIVED_MATE | touch::STANDING_ALLY) != 0
            && self.present_order(slot).is_some_and(is_in_crowd)
            && (touches & touch::ARRIVED_MATE != 0 || self.neighbours(slot).any(has_arrived))
    }

    /// A unit is at the end of its way.
    pub(in crate::movement) fn arrive(&mut self, slot: usize, goal: &Goal) {
        let (at, body) = (self.units.position(slot), Body::of(&self.units, slot));
        let is_short = self.units.knows(slot, note::SHORT);
        match goal.purpose {
            Purpose::Return => return self.settle(slot),
            Purpose::Move if self.has_lost_formation(slot) => return self.close_ranks(slot, goal),
            Purpose::Move if !is_short && self.has_been_left_room(slot, goal) => {
                return self.head_straight(slot, goal);
            }
            Purpose::Move if !is_short => return self.finish(slot, ReportKind::Arrived),
            Purpose::Approach if goal.holds(at, 0) => {
                return self.finish(slot, ReportKind::Arrived);
            }
            Purpose::Move | Purpose::Approach | Purpose::Escort => {}
        }
        let walls = self.walls(slot);
        if goal.has_range() && walls.passes(body, at, goal.edge(at)) {
            return self.pursue(slot);
        }
        // The walls, or its target, may have moved since its way was planned.
        let end = walls.end(body, at, goal, &mut 0);
        let is_elsewhere = !is_within(at, end.point, body.radius) && goal.purpose != Purpose::Move;
        let is_at_covered_goal = goal.purpose == Purpose::Move
            && !goal.holds(end.point, body.radius)
            && is_within(at, end.point, 2 * CELL + 2 * body.radius);
        if end.reaches && is_at_covered_goal {
            return self.finish(slot, ReportKind::Arrived);
        }
        if end.reaches && (is_short || is_elsewhere) {
            self.units.note_way(slot, true);
            // An escort may be here for want of a way past other units, which a new way would ignore.
            let need =
                if goal.purpose == Purpose::Escort && !is_short { Need::Detour } else { Need::Way };
            return self.units.set_need(slot, need);
        }
        let aim = self.units.aim(slot);
        if goal.purpose == Purpose::Escort
            && !end.reaches
            && self.units.guide(slot) == Guide::Direct
            && is_within(at, aim, body.radius)
            && !is_within(aim, end.point, 2 * CELL + 2 * body.radius)
        {
            return self.units.set_need(slot, Need::Way);
        }
        self.units.note_way(slot, end.reaches);
        // A unit may yet come within reach.
        let is_after_unit = goal.has_range() && goal.low == goal.high;
        let until = if is_after_unit || self.units.knows(slot, note::WAS_OPEN) {
            None
        } else if self
            .ground
            .unedited(body.mover.class)
            .is_some_and(|it| it.end(body, at, goal, &mut 0).reaches)
        {
            Some(self.in_quarters(BRIEF_WAIT))
        } else {
            return self.finish(slot, ReportKind::Blocked);
        };
        self.wait_behind_mate_or(slot, Cause::Walls { end: end.point, until });
    }

    /// Whether a unit has kept its place in a large formation, and those round that place haven't.
    fn has_lost_formation(&self, slot: usize) -> bool {
        let units = &self.units;
        let is_large = |order: &Order| order.tally.area > 16 * units.area(slot);
        let is_mate = |&other: &usize| units.order[other] == units.order[slot];
        units.offset(slot) != [0; 2]
            && units.guide(slot) == Guide::Direct
            && self.present_order(slot).is_some_and(is_large)
            && self
                .around(units.position(slot), 4 * (units.reach(slot) + widen(self.largest_radius)))
                .filter(is_mate)
                .nth(3)
                .is_none()
    }

    /// Whether a lone unit was to stop beside somebody at its goal who has gone since.
    fn has_been_left_room(&self, slot: usize, goal: &Goal) -> bool {
        let (units, at, centre) = (&self.units, self.units.position(slot), goal.centre());
        let is_alone = |order: &Order| order.tally.area == units.area(slot);
        let near = units.reach(slot) + widen(self.largest_radius);
        let is_in_the_way = |other: usize| {
            let apart = units.reach(slot) + units.reach(other) + distance(at, centre) as i32 / 2;
            other != slot
                && is_within(
                    units.position(other),
                    [0, 1].map(|it| at[it].midpoint(centre[it])),
                    apart,
                )
        };
        !is_within(units.aim(slot), centre, CELL / 4)
            && is_within(at, centre, 4 * near)
            && units.guide(slot) == Guide::Direct
            && units.offset(slot) == [0; 2]
            && !units.knows(slot, note::QUEUED)
            && self.present_order(slot).is_some_and(is_alone)
            && self.walls(slot).passes(Body::of(units, slot), at, centre)
            && self.walls(slot).terrain.disc_passes(centre, centre, units.reach(slot))
            && !self.around(centre, 5 * near).any(is_in_the_way)
    }

    /// A unit's prey, leader or target has been removed, or has left the map.
    pub(in crate::movement) fn lose_target(&mut self, slot: usize) {
        if self.units.has(slot, flag::CHASING) {
            self.resume(slot);
        } else if self.present_order(slot).is_some_and(|order| order.approaches()) {
            self.finish(slot, ReportKind::Blocked);
        } else {
            self.order_stop(slot);
        }
    }

    /// A unit that was pushed from its post takes where it stands for that.
    pub(in crate::movement) fn settle(&mut self, slot: usize) {
        self.drop_way(slot);
        self.units.set(slot, flag::DISPLACED, false);
        self.halt(slot);
    }

    /// Ends a unit's present goal. It goes on to its next, or stops and reports `ending`.
    pub(in crate::movement) fn finish(&mut self, slot: usize, ending: ReportKind) {
        let Some(order) = self.present_order(slot) else { return };
        let kind = if let Some(errand) = order.errand.next() {
            let order = self.book.find(self.units.team[slot], errand, order.passing);
            self.drop_way(slot);
            self.start(slot, order);
            ReportKind::PassedWaypoint
        } else {
            match order.errand.task {
                Task::March { facing: Some(facing), .. } => self.face(slot, facing),
                _ => self.keep_facing(slot),
            }
            self.drop_way(slot);
            self.book.finish(&mut self.units, slot);
            if ending == ReportKind::Blocked {
                // It has no place at the target to keep.
                self.units.set(slot, flag::CLOSING, false);
            }
            self.halt(slot);
            ending
        };
        self.reports.push(Report { unit: self.units.id(slot), kind });
    }
}
