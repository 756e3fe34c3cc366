//! Keeps a unit's aim on its way, and notices when that way no longer serves.

use super::body::{Body, Mover};
use super::field::{NEAR_AIM, STEP};
use super::leg::Leg;
use super::routes::Path;
use crate::movement::orders::{Goal, Purpose};
use crate::movement::state::State;
use crate::movement::traffic::LEVEL;
use crate::movement::units::{Guide, NO_LEG, Need, flag, note};
use crate::nav::geometry::onto;
use crate::nav::mixed::subdivided;
use crate::scale::{CELL, Point, distance, is_within};
use crate::shared::Shared;
use crate::walls::push_out;

/// So many radii from any wall, a field turns slowly. A unit there aims so many cells ahead, and
/// looks less often while its aim is that far.
const OPEN_GROUND: i32 = 8;
pub(crate) const FAR_AIM: i32 = 4 * NEAR_AIM;

/// On mixed ground a path has a point this often, so that a unit which is pushed off a road gets back on.
const LONGEST_RUN: i32 = 12 * CELL;

/// What a unit on a leg finds when it looks at the field.
pub(crate) struct Look {
    pub(crate) aim: Option<Point>,
    /// Whether [`State::review`] has something to decide.
    pub(crate) wants_review: bool,
}

impl Leg {
    /// Whether this leads a unit at `at` to `goal`. Only a last leg has to lead exactly there.
    #[inline]
    pub(super) fn serves(&self, goal: &Goal, at: Point) -> bool {
        if self.is_last() && !goal.has_range() {
            goal.centre() == self.goal
        } else {
            goal.is_near(self.goal, at)
        }
    }
}

impl State {
    /// The point that a unit in pursuit runs at, and how far short of it to stop. None if its
    /// target has been removed.
    #[inline]
    pub(in crate::movement) fn pursuit(&self, slot: usize) -> Option<(Point, i32)> {
        let (goal, units) = (self.goal(slot)?, &self.units);
        let short = match goal.purpose {
            // It doesn't stop inside an ally.
            Purpose::Approach if units.has(slot, flag::SLIPPING) => 0,
            Purpose::Approach => goal.range - goal.depth,
            // One that others keep jostling out of range puts up with a little more, and so rests.
            _ => {
                let slack = units.reach(slot) / if units.has(slot, flag::CHASING) { 16 } else { 4 };
                goal.range + slack * i32::from(units.tried[slot] / LEVEL).min(3)
            }
        };
        Some((goal.nearest(units.position(slot)), short))
    }

    /// A `thorough` look also asks whether the unit could leave the field.
    #[inline]
    pub(in crate::movement) fn look(&self, slot: usize, thorough: bool) -> Look {
        let (at, is_waiting) = (self.units.position(slot), self.units.need(slot) != Need::Nothing);
        let leg = self.routes.leg(self.units.leg[slot]);
        let Some((leg, flow)) = leg.and_then(|leg| Some((leg, leg.flow(at)?))) else {
            return Look { aim: None, wants_review: !is_waiting };
        };
        let is_astray = |goal: Goal| !leg.serves(&goal, at) || goal.holds(at, 0);
        let wants_review = if leg.is_last() {
            thorough || flow.distance < 3 * STEP
        } else {
            !is_waiting
                && (leg.is_nearly_over(flow) || thorough && self.goal(slot).is_none_or(is_astray))
        };
        let clearance = i32::from(self.walls(slot).terrain.clearance_at(at));
        let is_in_the_open = (clearance - 1) * CELL >= OPEN_GROUND * self.units.reach(slot)
            && leg.bars.is_empty()
            && flow.distance > 16 * STEP
            && self.keeps_pace(slot, leg, flow.aim);
        let reach = if is_in_the_open { FAR_AIM / NEAR_AIM } else { 1 };
        let aim = [0, 1].map(|axis| at[axis] + (flow.aim[axis] - at[axis]) * reach);
        Look { aim: Some(aim), wants_review }
    }

    /// Moves a unit on along its way: to its next point, to its last straight run, or to asking for
    /// another.
    pub(in crate::movement) fn review(&mut self, slot: usize, goal: &Goal) {
        let is_in_range = goal.has_range() && goal.holds(self.units.position(slot), 0);
        match self.units.guide(slot) {
            Guide::Direct | Guide::Pursuit | Guide::Led | Guide::OffMap => {}
            _ if is_in_range && !self.units.has(slot, flag::SLIPPING) => self.pursue(slot),
            Guide::Leg => self.review_leg(slot, goal),
            Guide::Path | Guide::Detour => self.review_path(slot, goal),
        }
    }

    fn review_leg(&mut self, slot: usize, goal: &Goal) {
        let (at, body) = (self.units.position(slot), Body::of(&self.units, slot));
        let leg = self.routes.leg(self.units.leg[slot]).filter(|leg| leg.serves(goal, at));
        let Some((leg, field, flow)) = leg.and_then(|it| Some((it, it.field()?, it.flow(at)?)))
        else {
            return self.ask(slot, Need::Way);
        };
        let Some(spot) = leg.spot(at) else {
            if leg.is_nearly_over(flow) {
                self.ask(slot, Need::Way);
            }
            return;
        };
        // The field is the quickest way too, so far from its end a unit seldom needs to time a line.
        let can_wait = field.is_mixed()
            && !goal.has_range()
            && self.units.offset(slot) == [0; 2]
            && flow.distance > 8 * STEP;
        if can_wait && self.ticks.wrapping_add(slot as u32).wrapping_mul(0x9e37_79b1) >> 29 != 0 {
            return;
        }
        let walls = self.ground.walls_for(body);
        // On mixed ground, a line has to keep the mean speed of the field's way.
        let is_quick = |to| {
            field.time(at).is_none_or(|time| {
                let due = time * 256 / field.span(flow.distance).max(1) * distance(at, to) / 256;
                flow.distance < 2 * STEP
                    || walls.time_along(&[at, to]) <= due + due / 32 + i64::from(CELL / 2)
            })
        };
        let is_clear = |to| is_quick(to) && field.is_clear(at, to) && walls.passes(body, at, to);
        let (remaining, straight) = (field.span(flow.distance), distance(at, spot));
        let may_be_in_sight = remaining <= straight + straight / 16 + i64::from(CELL);
        let is_there = flow.distance < 2 * STEP;
        if goal.has_range() {
            if (may_be_in_sight || goal.holds(at, 4 * CELL)) && is_clear(goal.edge(at)) {
                self.pursue(slot);
            } else if is_there {
                self.head_for(slot, spot);
            }
            return;
        }
        let offset = self.units.offset(slot);
        let place = [spot[0] + offset[0], spot[1] + offset[1]];
        if offset != [0; 2] && may_be_in_sight && is_clear(place) {
            return self.head_for(slot, place);
        }
        // What lies between a unit and its place breaks the formation.
        let homes = is_there || may_be_in_sight && is_clear(spot);
        self.units.break_ranks(slot);
        if homes {
            self.head_for(slot, spot);
        }
    }

    fn review_path(&mut self, slot: usize, goal: &Goal) {
        let (units, walls) = (&self.units, self.ground.walls_of(Mover::of(&self.units, slot)));
        let (at, body, guide) = (units.position(slot), Body::of(units, slot), units.guide(slot));
        let Some(path) = self.routes.paths.get_mut(&(slot as u32)) else { return };
        let is_short_cut = |point, following| {
            walls.mixed().is_none_or(|going| {
                going.time(at, following)
                    <= going.time_along(&[at, point, following]) + i64::from(CELL / 8)
            })
        };
        let has_passed = |point: Point, following: Option<Point>| {
            is_within(at, point, units.step[slot] + body.radius / 8)
                || following.is_some_and(|following| match guide {
                    // Walls alone don't tell where a detour may be cut short.
                    Guide::Detour => {
                        is_within(at, point, 2 * body.radius)
                            && distance(at, following) <= distance(point, following)
                    }
                    _ => {
                        (is_within(at, point, 4 * body.radius + CELL)
                            && is_short_cut(point, following)
                            || units.tried[slot] > LEVEL / 2)
                            && walls.passes(body, at, following)
                    }
                })
        };
        while let [point, later @ ..] = path.ahead()
            && has_passed(*point, later.first().copied())
        {
            if later.is_empty() {
                let (last, is_whole) = (*point, path.is_whole);
                return self.end_path(slot, goal, last, is_whole);
            }
            path.next += 1;
        }
        let (planned, aim) = (path.goal, path.ahead()[0]);
        let is_last = path.is_whole && path.ahead().len() == 1;
        let can_reach = |to| walls.passes(body, at, to);
        if goal.has_range() {
            let has_moved = !is_within(goal.centre(), planned, CELL);
            if is_last && (guide == Guide::Path || has_moved) && can_reach(goal.edge(at)) {
                return self.pursue(slot);
            }
        } else if is_last && goal.centre() != planned {
            if can_reach(goal.centre()) {
                self.units.note_way(slot, true);
                return self.head_for(slot, goal.centre());
            }
            self.ask(slot, Need::Way);
        }
        self.units.set_aim(slot, aim);
        if !goal.is_near(planned, at) {
            self.ask(slot, Need::Way);
        }
    }

    fn end_path(&mut self, slot: usize, goal: &Goal, last: Point, is_whole: bool) {
        let (at, body) = (self.units.position(slot), Body::of(&self.units, slot));
        let planned = self.routes.path(slot).map(|path| path.goal);
        if !is_whole || !goal.has_range() && planned != Some(goal.centre()) {
            self.drop_path(slot);
            self.take_up_way(slot);
        } else if goal.has_range() && self.ground.walls_for(body).passes(body, at, goal.edge(at)) {
            self.pursue(slot);
        } else {
            self.head_for(slot, last);
        }
    }

    /// Has a unit leave out a point of its detour that an ally wants as well.
    pub(in crate::movement) fn yield_point(&mut self, slot: usize) {
        let (at, body) = (self.units.position(slot), Body::of(&self.units, slot));
        if let Some(path) = self.routes.paths.get_mut(&(slot as u32))
            && let [point, following, ..] = *path.ahead()
            && is_within(at, point, 3 * body.radius)
            && self.ground.walls_for(body).passes(body, at, following)
        {
            path.next += 1;
            self.units.set_aim(slot, following);
        }
    }

    /// A unit has walked into a wall. It slides round a corner that it only clips.
    pub(in crate::movement) fn bump(&mut self, slot: usize, goal: &Goal, is_at_barrier: bool) {
        let at = self.units.position(slot);
        let aim = match self.units.guide(slot) {
            Guide::Leg => {
                self.units.break_ranks(slot);
                return self.look_now(slot);
            }
            Guide::Pursuit => goal.edge(at),
            _ => self.units.aim(slot),
        };
        let reach = 2 * CELL + 2 * self.units.reach(slot);
        let ahead = Goal::point(Purpose::Move, at, reach).edge(aim);
        match self.walls(slot).terrain.first_wall(at, ahead) {
            None => {}
            // It has stepped round somebody, and so off its line.
            Some(_) if is_at_barrier => self.ask(slot, Need::Detour),
            Some(_) => self.lose_way(slot, goal),
        }
    }

    /// A unit's straight line or path has turned out to be barred by a wall.
    pub(in crate::movement) fn lose_way(&mut self, slot: usize, goal: &Goal) {
        self.close_ranks(slot, goal);
        let at = self.units.position(slot);
        let leg = self.routes.leg(self.units.leg[slot]).filter(|leg| leg.serves(goal, at));
        let is_far = leg.and_then(|leg| leg.flow(at)).is_some_and(|it| it.distance >= 2 * STEP);
        if is_far && !self.goes_alone(slot) && self.units.guide(slot) != Guide::Leg {
            self.drop_path(slot);
            self.units.guide[slot] = Guide::Leg as u8;
            self.look_now(slot);
        } else {
            self.ask(slot, Need::Way);
        }
    }

    /// Has a unit give up its place in a formation, and head for the middle.
    pub(in crate::movement) fn close_ranks(&mut self, slot: usize, goal: &Goal) {
        if self.units.offset(slot) != [0; 2] && !self.goes_alone(slot) {
            self.units.break_ranks(slot);
            if self.units.guide(slot) == Guide::Direct {
                let (at, leg) = (self.units.position(slot), self.routes.leg(self.units.leg[slot]));
                let spot = leg.filter(|leg| leg.serves(goal, at)).and_then(|leg| leg.spot(at));
                self.units.set_aim(slot, spot.unwrap_or(goal.centre()));
            }
        }
    }

    /// Whether a unit is on a leg that others come after.
    pub(in crate::movement) fn is_on_early_leg(&self, slot: usize) -> bool {
        self.units.guide(slot) == Guide::Leg
            && self.routes.leg(self.units.leg[slot]).is_some_and(|leg| !leg.is_last())
    }

    /// How far a unit has to go, if it knows its whole way.
    pub(in crate::movement) fn remaining(&self, slot: usize) -> Option<i64> {
        let at = self.units.position(slot);
        match self.units.guide(slot) {
            Guide::Direct => Some(distance(at, self.units.aim(slot))),
            Guide::Pursuit | Guide::Led | Guide::OffMap => None,
            Guide::Leg => self.routes.leg(self.units.leg[slot])?.remaining(at),
            Guide::Path | Guide::Detour => {
                let ahead = self.routes.path(slot).filter(|path| path.is_whole)?.ahead();
                Some(distance(at, ahead[0]) + super::lattice::length_of(ahead))
            }
        }
    }

    /// Whether the way that a unit is on still leads to about where its target is.
    pub(super) fn is_way_current(&self, slot: usize, goal: &Goal) -> bool {
        let at = self.units.position(slot);
        let planned = match self.units.guide(slot) {
            Guide::Direct | Guide::Led | Guide::OffMap => return false,
            Guide::Pursuit => return true,
            Guide::Leg => self.routes.leg(self.units.leg[slot]).map(|leg| leg.goal),
            Guide::Path | Guide::Detour => self.routes.path(slot).map(|path| path.goal),
        };
        planned.is_some_and(|planned| {
            is_within(goal.centre(), planned, CELL)
                || goal.is_near(planned, at) && !goal.holds(at, 16 * CELL)
        })
    }

    /// Whether the way to `before` is also the way to `goal`, but for its last part.
    pub(in crate::movement) fn is_same_way(&self, slot: usize, before: &Goal, goal: &Goal) -> bool {
        let (ends, terrain) = ([before.centre(), goal.centre()], &self.walls(slot).terrain);
        before.purpose == goal.purpose
            && goal.is_near(ends[0], self.units.position(slot))
            && (ends.iter().any(|end| terrain.is_wall(end[0] >> 16, end[1] >> 16))
                || terrain.first_wall(ends[0], ends[1]).is_none())
    }

    /// A unit's goal has moved a little. One on a leg or a path finds that out when it matters.
    pub(in crate::movement) fn adjust_way(&mut self, slot: usize, goal: &Goal) {
        // If it is still blocked, the game is told so for this order too.
        self.release(slot);
        if matches!(self.units.guide(slot), Guide::Direct | Guide::Pursuit) {
            self.head_straight(slot, goal);
            self.ask(slot, Need::Way);
        }
    }

    /// Has a unit go on to its goal after a pause, a chase or a detour.
    pub(in crate::movement) fn take_up_way(&mut self, slot: usize) {
        if self.routes.path(slot).is_some() {
            return;
        }
        match self.goal(slot) {
            // Its next step finds that its target is gone.
            None => self.pursue(slot),
            Some(_) if self.units.leg[slot] != NO_LEG && !self.goes_alone(slot) => {
                self.units.guide[slot] = Guide::Leg as u8;
                self.units.set_aim(slot, self.units.position(slot));
                self.units.set(slot, flag::FRESH, true);
            }
            Some(goal) => {
                self.head_straight(slot, &goal);
                self.ask(slot, Need::Way);
            }
        }
    }

    /// Whether a unit's goal just now isn't that of its order, and so its leg is no use to it.
    #[inline]
    pub(in crate::movement) fn goes_alone(&self, slot: usize) -> bool {
        self.units.has(slot, flag::CHASING | flag::DISPLACED)
    }

    /// A way to the goal comes before a way out of trouble, unless the unit has asked for that.
    pub(in crate::movement) fn ask(&mut self, slot: usize, need: Need) {
        if self.units.walks(slot)
            && matches!(self.units.need(slot), Need::Nothing | Need::OtherGate)
        {
            self.units.set_need(slot, need);
        }
    }

    /// Sends a unit straight at its goal, or at its place there.
    pub(in crate::movement) fn head_straight(&mut self, slot: usize, goal: &Goal) {
        if goal.has_range() {
            self.pursue(slot);
        } else {
            self.head_for(slot, self.place(slot, goal));
        }
    }

    /// Where the straight line to its goal ends for a unit.
    pub(super) fn place(&self, slot: usize, goal: &Goal) -> Point {
        let (centre, offset) = (goal.centre(), self.units.offset(slot));
        match goal.purpose {
            Purpose::Move if offset == [0; 2] => centre,
            // The map's edge flattens a formation, and is no reason for a field.
            Purpose::Move => {
                let (last, radius) = (self.terrain().last_point(), self.units.reach(slot));
                [0, 1].map(|it| {
                    (centre[it] + offset[it]).min(last[it] - radius).max(radius.min(last[it]))
                })
            }
            Purpose::Return => centre,
            Purpose::Approach | Purpose::Escort => goal.edge(self.units.position(slot)),
        }
    }

    pub(in crate::movement) fn pursue(&mut self, slot: usize) {
        self.drop_path(slot);
        self.units.guide[slot] = Guide::Pursuit as u8;
    }

    fn head_for(&mut self, slot: usize, end: Point) {
        self.drop_path(slot);
        self.units.guide[slot] = Guide::Direct as u8;
        self.units.set_aim(slot, end);
    }

    pub(in crate::movement) fn drop_path(&mut self, slot: usize) {
        if matches!(self.units.guide(slot), Guide::Path | Guide::Detour) {
            self.routes.paths.remove(&(slot as u32));
            self.units.guide[slot] = Guide::Direct as u8;
        }
    }

    /// Puts a unit on a path of its own. `way` starts where it stands.
    pub(super) fn set_path(
        &mut self,
        slot: usize,
        goal: &Goal,
        way: &[Point],
        guide: Guide,
        is_whole: bool,
    ) {
        let (terrain, body) = (&self.walls(slot).terrain, Body::of(&self.units, slot));
        // The nodes along a slanted gap may have a little too little room.
        let freed = |at: Point| {
            if body.flies {
                at
            } else {
                push_out(terrain, at, Body::snug(body.radius)).unwrap_or(at)
            }
        };
        let is_mixed = guide == Guide::Path && terrain.mixed().is_some();
        let way = if is_mixed { &subdivided(way, LONGEST_RUN) } else { way };
        let points = way[1.min(way.len() - 1)..].iter().map(|&it| onto(terrain.bits(), freed(it)));
        let points = Shared::new(points.collect::<Vec<_>>());
        self.units.set_aim(slot, points[0]);
        self.routes
            .paths
            .insert(slot as u32, Path { points, next: 0, goal: goal.centre(), is_whole });
        self.units.guide[slot] = guide as u8;
        self.units.break_ranks(slot);
        self.review_path(slot, goal);
    }

    pub(super) fn look_now(&mut self, slot: usize) {
        if let Some(aim) = self.look(slot, false).aim {
            self.units.set_aim(slot, aim);
        }
    }

    /// The way that a unit is on, from where it stands.
    pub(in crate::movement) fn way_ahead(&self, slot: usize, goal: &Goal) -> Vec<Point> {
        let at = self.units.position(slot);
        let leg = self.routes.leg(self.units.leg[slot]).filter(|_| !self.goes_alone(slot));
        match self.units.guide(slot) {
            Guide::Pursuit => vec![at, goal.edge(at)],
            Guide::Direct | Guide::Led | Guide::OffMap => vec![at, self.units.aim(slot)],
            Guide::Leg => leg.and_then(|leg| leg.way(at)).unwrap_or_else(|| vec![at]),
            Guide::Path | Guide::Detour => {
                let Some(path) = self.routes.path(slot) else { return vec![at] };
                let mut way = [&[at], path.ahead()].concat();
                let onward = leg.filter(|_| !path.is_whole).and_then(|it| it.way(*way.last()?));
                way.extend(onward.unwrap_or_default());
                way
            }
        }
    }

    pub(super) fn reaches(&self, slot: usize) -> bool {
        !self.units.knows(slot, note::SHORT)
    }
}
