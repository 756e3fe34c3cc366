//! What a unit does when it gets nowhere. It escalates in fixed steps, so that it never sticks:
//!
//! 1. Idle allies step aside, which the contact layer sees to.
//! 2. It plans again: round those who stand, or through another gate.
//! 3. It slips through the allies in its way, but never through enemies or holders.
//! 4. It reports that it is blocked, waits, and tries again.

use super::surroundings::{LEVEL, touch};

use crate::movement::orders::{Goal, Purpose};
use crate::movement::state::State;
use crate::movement::units::{Guide, Need, flag};
use crate::scale::{CELL, is_within, packed_radius};

// Levels of a stall.
/// It joins the wait of a blocked mate, and suspects a wall if nobody is in its way.
const DOUBTS: u16 = 2;
/// It weighs its queue against other gates, and again so many levels later.
pub(crate) const WEIGHS: u16 = 3;
pub(crate) const WEIGHS_AGAIN: u16 = 8;
pub(crate) const BREAKS_RANKS: u16 = 5;
/// One with few mates slips: it has no column behind it to make room by its weight.
const FEW_SLIP: u16 = 4;
/// Any unit slips through allies that stand, or that it is locked with in a gate.
const WEDGED_SLIP: u16 = 12;

/// Any unit in a gate slips, where smaller ones keep getting ahead of it.
const STARVED_SLIP: u16 = 20;
/// Any unit slips, in a jam where nobody moves.
const ALL_SLIP: u16 = 40;
const GIVES_UP: u16 = 56;

/// An order for up to so many is one for few.
const FEW: u32 = 8;
/// A place is a gate to an army if a unit has no room there to pass one so many times as large.
const GATE: i32 = 6;
/// Two units pass each other where there are this many halves of their radii's sum of room.
const ROOM_TO_PASS: i32 = 7;

impl State {
    /// Called each time that a unit's stall has risen by a level.
    pub(in crate::movement) fn escalate(&mut self, slot: usize, goal: &Goal, touches: i32) {
        let level = self.units.tried[slot] / LEVEL;
        let meets = |bits| touches & bits != 0;
        if level >= GIVES_UP || goal.purpose == Purpose::Return && level > WEDGED_SLIP {
            return self.wait_in_jam(slot, goal);
        }
        if meets(touch::BARRIER) && self.units.has(slot, flag::CLOSING) {
            self.free_stale_places(slot, goal);
        }
        if self.is_near_enough(slot, goal, touches, level) {
            return self.arrive(slot, goal);
        }
        if level >= DOUBTS
            && meets(touch::BLOCKED_MATE)
            && let Some(mate) = self.mate_to_wait_behind(slot)
        {
            return self.wait_behind(slot, mate);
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
        let is_among_mates = meets(touch::BLOCKED_MATE) && level < 2 * FEW_SLIP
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
        if level >= DOUBTS && searches && is_pinched() {
            self.ask(slot, Need::Detour);
        } else if level >= DOUBTS && searches && self.is_walled(slot, goal, touches) {
            self.lose_way(slot, goal);
        } else if self.should_go_round(slot, touches, level) {
            if searches {
                self.ask(slot, Need::Detour);
            }
        } else if level == FEW_SLIP && is_among_mates && self.is_far_from_arrived(slot) {
            self.ask(slot, Need::Detour);
        } else if level % WEIGHS_AGAIN == WEIGHS
            && meets(touch::AHEAD)
            && !is_among_mates
            && self.may_weigh_gates(slot)
        {
            self.ask(slot, Need::OtherGate);
        }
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
            || goal.has_range() && level > WEDGED_SLIP && self.neighbours(slot).any(is_in_front)
    }

    /// Whether there may be room for a unit much nearer to its goal than its mates have stopped it.
    fn is_far_from_arrived(&self, slot: usize) -> bool {
        let arrived = self.present_order(slot).map_or(0, |order| order.tally.arrived_area);
        let far = i64::from(packed_radius(arrived)) * 3 / 2 + i64::from(CELL);
        arrived > 0 && self.remaining(slot).is_some_and(|remaining| remaining > far)
    }

    fn has_few_mates(&self, slot: usize) -> bool {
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
            i32::from(self.terrain().clearance_at(at)) > 3 + 2 * units.reach(slot) / CELL;
        let aim = match units.guide(slot) {
            Guide::Leg => return touches & touch::AHEAD == 0,
            _ if is_in_the_open => return false,
            Guide::Pursuit => goal.edge(at),
            _ => units.aim(slot),
        };
        let ahead = Goal::point(Purpose::Move, at, CELL + units.reach(slot)).edge(aim);
        // Another unit may have pressed it to a corner that it would otherwise clear.
        let radius = if touches & touch::AHEAD == 0 { units.reach(slot) / 64 * 63 } else { 0 };
        !units.has(slot, flag::FLYING) && !self.terrain().disc_passes(at, ahead, radius)
    }

    fn should_slip(&self, slot: usize, goal: &Goal, touches: i32, level: u16) -> bool {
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
        level >= FEW_SLIP && meets(touch::CROSSING) && self.has_few_mates(slot)
            || level >= FEW_SLIP && meets(touch::LOCKED) && is_alone
            || level >= 2 * FEW_SLIP && meets(touch::LOCKED) && self.routes.path(slot).is_some()
            || level >= 2 * FEW_SLIP && is_in_arch()
            || level >= WEDGED_SLIP && meets(touch::STANDING_ALLY)
            || level >= STARVED_SLIP && self.is_narrow(slot, self.units.reach(slot))
            || level >= ALL_SLIP && !self.is_near_flow(slot, 48)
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
            let opposes = || {
                let has_turned_back =
                    [slot, other].iter().any(|&it| units.guide(it) == Guide::Detour)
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
