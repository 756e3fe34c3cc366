//! What a unit does when it gets nowhere. It escalates in fixed steps, so that it never sticks:
//!
//! 1. Idle allies step aside, which the contact layer sees to.
//! 2. It plans again: round those who stand, or through another gate.
//! 3. It slips through the allies in its way, but never through enemies or holders.
//! 4. It reports that it is blocked, waits, and tries again.

use super::surroundings::{LEVEL, touch};
use super::waits::Cause;
use crate::movement::orders::{Goal, Purpose};
use crate::movement::state::State;
use crate::movement::units::{Guide, Need, flag};
use crate::scale::CELL;

// Levels of a stall.
/// It joins the wait of a blocked mate, and suspects a wall if nobody is in its way.
const DOUBTS: u16 = 2;
/// It weighs its queue against other gates, and again so many levels later.
const WEIGHS: u16 = 3;
const WEIGHS_AGAIN: u16 = 8;
const BREAKS_RANKS: u16 = 5;
/// One with few mates slips: it has no column behind it to make room by its weight.
const FEW_SLIP: u16 = 4;
/// Any unit slips through allies that stand, or that it is locked with in a gate.
const WEDGED_SLIP: u16 = 12;
const ALL_SLIP: u16 = 40;
const GIVES_UP: u16 = 56;

/// An order for up to so many is one for few.
const FEW: u32 = 8;
/// Two units pass each other where there are this many halves of their radii's sum of room.
const ROOM_TO_PASS: i32 = 7;

impl State {
    /// Called each time that a unit's stall has risen by a level.
    pub(in crate::movement) fn escalate(&mut self, slot: usize, goal: &Goal, touches: i32) {
        let level = self.units.tried[slot] / LEVEL;
        let meets = |bits| touches & bits != 0;
        if self.is_near_enough(slot, goal, touches, level) {
            return self.arrive(slot, goal);
        }
        if level >= GIVES_UP || goal.purpose == Purpose::Return && level > WEDGED_SLIP {
            return self.wait(slot, Cause::Jam);
        }
        if level >= DOUBTS
            && meets(touch::BLOCKED_MATE)
            && let Some(mate) = self.mate_to_wait_behind(slot)
        {
            return self.wait_behind(slot, mate);
        }
        if level >= BREAKS_RANKS {
            self.close_ranks(slot, goal);
        }
        if self.should_slip(slot, goal, touches, level) {
            self.units.set(slot, flag::SLIPPING, true);
        }
        // A search that has found nothing is repeated less and less often.
        let searches = level.is_power_of_two() || level.is_multiple_of(WEIGHS_AGAIN);
        let is_slipping = self.units.has(slot, flag::SLIPPING);
        let is_among_mates = meets(touch::ARRIVED_MATE | touch::BLOCKED_MATE);
        if level >= DOUBTS && searches && self.is_walled(slot, goal, touches) {
            self.lose_way(slot, goal);
        } else if meets(touch::BARRIER)
            || meets(touch::STANDING_ALLY) && !is_slipping && !is_among_mates
        {
            if searches || level == DOUBTS + 1 {
                self.ask(slot, Need::Detour);
            }
        } else if level % WEIGHS_AGAIN == WEIGHS && meets(touch::AHEAD) && !is_among_mates {
            self.ask(slot, Need::OtherGate);
        }
    }

    /// Whether it is a wall that keeps a unit back: a gap that is too narrow, for instance.
    fn is_walled(&self, slot: usize, goal: &Goal, touches: i32) -> bool {
        let (units, at) = (&self.units, self.units.position(slot));
        let aim = match units.guide(slot) {
            Guide::Leg => {
                return touches & touch::AHEAD == 0 && units.tried[slot] >= WEDGED_SLIP * LEVEL;
            }
            Guide::Pursuit => goal.edge(at),
            _ => units.aim(slot),
        };
        let ahead = Goal::point(Purpose::Move, at, CELL + units.reach(slot)).edge(aim);
        // Another unit may have pressed it to a corner that it would otherwise clear.
        let radius = if touches & touch::AHEAD == 0 { units.reach(slot) / 8 * 7 } else { 0 };
        !units.has(slot, flag::FLYING) && !self.terrain().disc_passes(at, ahead, radius)
    }

    fn should_slip(&self, slot: usize, goal: &Goal, touches: i32, level: u16) -> bool {
        let meets = |bits| touches & bits != 0;
        if !meets(touch::CROSSING | touch::LOCKED | touch::STANDING_ALLY) {
            return false;
        }
        let is_few = self.present_order(slot).is_none_or(|order| order.tally.walkers <= FEW);
        let is_wedged = meets(touch::STANDING_ALLY)
            || meets(touch::LOCKED)
                && !meets(touch::ONCOMING)
                && self.is_narrow(slot, self.units.reach(slot));
        level >= ALL_SLIP
            || level >= WEDGED_SLIP && is_wedged
            || level >= FEW_SLIP && is_few && meets(touch::CROSSING | touch::LOCKED)
            || self.has_no_room_to_pass(slot, goal, meets(touch::BARRIER))
    }

    /// Whether a unit has met an ally that stands, or that goes the other way, in a narrow place.
    fn has_no_room_to_pass(&self, slot: usize, goal: &Goal, is_at_barrier: bool) -> bool {
        let (units, at) = (&self.units, self.units.position(slot));
        if !self.is_narrow(slot, crate::scale::widen(self.largest_radius)) && !is_at_barrier {
            return false;
        }
        let towards = |from: [i32; 2], to: [i32; 2]| [0, 1].map(|it| i64::from(to[it] - from[it]));
        let dot = |a: [i64; 2], b: [i64; 2]| a[0] * b[0] + a[1] * b[1];
        let far = towards(at, goal.centre());
        let near =
            if units.guide(slot) == Guide::Pursuit { far } else { towards(at, units.aim(slot)) };
        self.neighbours(slot).any(|other| {
            let there = units.position(other);
            let is_mate =
                units.party(other) == units.party(slot) && units.party(slot) != crate::scale::NONE;
            // Their goals tell those who go the other way from those who only close in on one gate.
            let opposes =
                || self.goal(other).is_some_and(|it| dot(far, towards(there, it.centre())) < 0);
            let is_tight = self.is_narrow(slot, units.reach(other));
            self.are_allies(slot, other)
                && !units.has(other, flag::FIRM)
                && !is_mate
                && dot(near, towards(at, there)) > 0
                && if units.walks(other) {
                    (is_tight || is_at_barrier) && opposes()
                } else {
                    is_tight
                }
        })
    }

    /// Whether the ground at a unit, or beside it, is too narrow for it to pass one of `radius`.
    fn is_narrow(&self, slot: usize, radius: i32) -> bool {
        let (terrain, own) = (self.terrain(), self.units.reach(slot));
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
        !self.units.has(slot, flag::FLYING)
            && [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, 1], [-1, 1], [1, -1]]
                .iter()
                .any(|[dx, dy]| {
                    let cell = [x + dx * reach, y + dy * reach];
                    is_narrow(cell, [1, 0]) || is_narrow(cell, [0, 1])
                })
    }
}
