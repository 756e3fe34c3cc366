//! What a unit does when it gets nowhere. It escalates in fixed steps, so that it never sticks:
//!
//! 1. Idle allies step aside, which the contact layer sees to.
//! 2. It plans again: round those who stand, or through another gate.
//! 3. It slips through the allies in its way, but never through enemies or holders.
//! 4. It reports that it is blocked, waits, and tries again.

use super::levels::{
    BREAKS_RANKS, DOUBTS, FEW_SLIP, GIVES_UP, JOSTLED, LOSES_HOPE, WEDGED_SLIP, WEIGHS,
    WEIGHS_AGAIN,
};
use super::surroundings::{LEVEL, touch};
use crate::movement::orders::{Goal, Purpose};
use crate::movement::route::MOST_TRIES;
use crate::movement::state::State;
use crate::movement::units::{Guide, Need, flag};
use crate::scale::{CELL, is_within, packed_radius};

/// An order for up to so many is one for few.
const FEW: u32 = 8;
/// One for more than so many of a unit's size is one for an army.
const ARMY: u64 = 48;
/// A place is a gate to an army if a unit has no room there to pass one so many times as large.
const GATE: i32 = 6;

impl State {
    /// Called each time that a unit's stall has risen by a level.
    pub(in crate::movement) fn escalate(&mut self, slot: usize, goal: &Goal, touches: i32) {
        let level = self.units.tried[slot] / LEVEL;
        let meets = |bits| touches & bits != 0;
        if level >= GIVES_UP || goal.purpose == Purpose::Return && level > LOSES_HOPE {
            return self.wait_in_jam(slot, goal);
        }
        if meets(touch::BARRIER) && self.units.has(slot, flag::CLOSING) {
            self.free_stale_places(slot, goal);
        }
        if self.is_near_enough(slot, goal, touches, level) {
            return self.arrive(slot, goal);
        }
        if level >= DOUBTS
            && goal.purpose == Purpose::Approach
            && self.units.has(slot, flag::SLIPPING)
            && goal.holds(self.units.position(slot), 0)
        {
            // The place that it slipped in for has been taken.
            return self.units.set(slot, flag::SLIPPING, false);
        }
        if level >= DOUBTS
            && meets(touch::BLOCKED_MATE)
            && let Some(mate) = self.mate_to_wait_behind(slot)
        {
            return self.join_wait(slot, goal, mate);
        }
        if meets(touch::LOCKED) {
            self.yield_point(slot);
        }
        if level >= FEW_SLIP
            && meets(touch::STANDING_ALLY)
            && self.is_at_back_of_followers(slot, goal, level)
            || self.finds_no_room(slot, goal, level)
        {
            return self.wait_in_crowd(slot, goal);
        }
        if level >= BREAKS_RANKS {
            self.close_ranks(slot, goal);
        }
        let is_among_mates = meets(touch::BLOCKED_MATE)
            && (level < WEDGED_SLIP || self.is_in_army(slot))
            || self.is_among_arrived(slot, goal, touches);
        let touches = if is_among_mates { touches & !touch::STANDING_ALLY } else { touches };
        if self.should_slip(slot, goal, touches, level) {
            self.units.set(slot, flag::SLIPPING, true);
        }
        // A search that has found nothing is repeated less and less often.
        let searches =
            level <= WEIGHS || level.is_power_of_two() || level.is_multiple_of(WEIGHS_AGAIN);
        // It may be pinched between a wall and somebody at its side.
        let is_pinched =
            || !meets(touch::AHEAD) && self.neighbours(slot).any(|other| self.stands(other));
        // Or it has wedged itself into a gap that is too narrow, where no detour helps.
        let is_wedged = || {
            level >= FEW_SLIP
                && self.units.guide(slot) == Guide::Pursuit
                && self.is_walled(slot, goal, touches)
        };
        if level >= DOUBTS && searches && is_pinched() && !is_wedged() {
            self.ask(slot, Need::Detour);
        } else if level >= DOUBTS && searches && self.is_walled(slot, goal, touches) {
            self.lose_way(slot, goal);
        } else if self.should_go_round(slot, touches, level) {
            if searches {
                self.ask(slot, Need::Detour);
            }
        } else if level.is_multiple_of(FEW_SLIP)
            && is_among_mates
            && self.is_far_from_arrived(slot, goal)
        {
            self.ask(slot, Need::Detour);
        } else if level % WEIGHS_AGAIN == WEIGHS
            && meets(touch::AHEAD)
            && !is_among_mates
            && self.may_weigh_gates(slot)
        {
            self.ask(slot, Need::OtherGate);
        }
    }

    /// An escort that mates keep holding up on a way of its own waits until something changes.
    fn join_wait(&mut self, slot: usize, goal: &Goal, mate: usize) {
        if goal.purpose == Purpose::Escort && self.units.guide(slot) == Guide::Detour {
            let tries = self.units.tries(slot);
            if tries >= MOST_TRIES - 1 {
                return self.wait_in_crowd(slot, goal);
            }
            self.units.set_tries(slot, tries + 1);
        }
        self.wait_behind(slot, mate);
    }

    /// Has those mates make way that stopped at their target, and have been left behind by it.
    fn free_stale_places(&mut self, slot: usize, goal: &Goal) {
        let is_stale = |&mate: &usize| {
            self.stands_at_target_of(slot, mate)
                && !self.units.has(mate, flag::ORDERED | flag::CHASING | flag::PAUSED)
                && !goal.holds(self.units.position(mate), CELL + self.units.reach(mate))
        };
        for mate in self.neighbours(slot).filter(is_stale).collect::<Vec<_>>() {
            self.units.set(mate, flag::CLOSING, false);
        }
    }

    fn should_go_round(&self, slot: usize, touches: i32, level: u16) -> bool {
        if touches & touch::OPPOSED != 0 && !self.has_few_mates(slot) {
            // Two armies that meet in the open flow round each other's flanks by themselves.
            let width = GATE * self.units.reach(slot);
            return level >= FEW_SLIP && self.is_narrow(slot, width);
        }
        touches & touch::BARRIER != 0
            || touches & touch::STANDING_ALLY != 0 && !self.units.has(slot, flag::SLIPPING)
    }

    /// Whether a follower is kept from its leader only by the others, round a corner.
    fn is_at_back_of_followers(&self, slot: usize, goal: &Goal, level: u16) -> bool {
        let Some(order) = self.present_order(slot).filter(|_| !self.goes_alone(slot)) else {
            return false;
        };

        goal.purpose == Purpose::Escort
            && is_within(
                self.units.position(slot),
                goal.centre(),
                (packed_radius(order.tally.area).min(1 << 24) / 2).saturating_mul(level.into()),
            )
            && self.is_behind_follower(slot)
    }

    /// Whether a unit has long tried for a place at its target that it doesn't quite fit.
    fn finds_no_room(&self, slot: usize, goal: &Goal, level: u16) -> bool {
        let is_in_front = |mate| self.stands_at_target_of(slot, mate) && !self.is_blocked(mate);
        let at = self.units.position(slot);
        goal.has_range()
            && level > FEW_SLIP
            && goal.holds(at, CELL / 4)
            && self.neighbours(slot).any(|it| self.stands(it))
            || goal.has_range() && level > LOSES_HOPE && self.neighbours(slot).any(is_in_front)
            // One that is pushed in and out of range would never get to give up.
            || goal.has_range() && level > JOSTLED && goal.holds(at, CELL)
    }

    /// Whether there may be room for a unit much nearer to its goal than its mates have stopped it.
    fn is_far_from_arrived(&self, slot: usize, goal: &Goal) -> bool {
        let arrived = self.present_order(slot).map_or(0, |order| order.tally.arrived_area);
        let far = i64::from(packed_radius(arrived)) * 3 / 2 + i64::from(CELL);
        let is_round_a_corner = || {
            !self.is_in_army(slot)
                && self
                    .walls(slot)
                    .terrain
                    .first_wall(self.units.position(slot), goal.centre())
                    .is_some()
        };
        arrived > 0
            && (self.remaining(slot).is_some_and(|remaining| remaining > far)
                || is_round_a_corner())
    }

    pub(in crate::movement) fn is_in_army(&self, slot: usize) -> bool {
        self.present_order(slot)
            .is_some_and(|order| order.tally.area > ARMY * self.units.area(slot))
    }

    pub(super) fn has_few_mates(&self, slot: usize) -> bool {
        self.present_order(slot).is_none_or(|order| order.tally.walkers <= FEW)
    }

    /// Whether any ally within so many radii of a unit is getting on, so that its own turn may come.
    pub(super) fn is_near_flow(&self, slot: usize, radii: i32) -> bool {
        let units = &self.units;
        self.around(units.position(slot), radii * units.reach(slot)).any(|other| {
            units.has(other, flag::ORDERED)
                && units.walks(other)
                && units.tried[other] < DOUBTS * LEVEL
                && self.are_allies(slot, other)
        })
    }

    /// Whether it is a wall that keeps a unit back: a gap that is too narrow, for instance.
    fn is_walled(&self, slot: usize, goal: &Goal, touches: i32) -> bool {
        let (units, at) = (&self.units, self.units.position(slot));
        let is_in_the_open =
            i32::from(self.walls(slot).terrain.clearance_at(at)) > 3 + 2 * units.reach(slot) / CELL;
        let aim = match units.guide(slot) {
            Guide::Leg => return touches & touch::AHEAD == 0,
            _ if is_in_the_open => return false,
            Guide::Pursuit => goal.edge(at),
            _ => units.aim(slot),
        };
        let ahead = Goal::point(Purpose::Move, at, CELL + units.reach(slot)).edge(aim);
        // Another unit may have pressed it to a corner that it would otherwise clear.
        let radius = if touches & touch::AHEAD == 0 { units.reach(slot) / 64 * 63 } else { 0 };
        !units.has(slot, flag::FLYING) && !self.walls(slot).terrain.disc_passes(at, ahead, radius)
    }
}
