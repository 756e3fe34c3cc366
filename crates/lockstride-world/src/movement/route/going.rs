//! Tells when slow ground makes a straight line the wrong way.

use super::job::Job;
use super::lattice::length_of;
use super::leg::Leg;
use crate::movement::orders::{Goal, Purpose};
use crate::movement::state::State;
use crate::movement::units::{Guide, Need};
use crate::scale::{CELL, Point, distance};

/// A unit runs straight at prey that is nearer than this, whatever the ground.
const SHORT_CHASE: i32 = 8 * CELL;
/// How far ahead a unit compares its line with the ground beside it.
const GLANCE: i32 = 16 * CELL;

impl State {
    /// Whether it takes no search to see that going round slow ground would gain a unit nothing.
    pub(super) fn is_plainly_quickest(&self, job: &mut Job<'_>, slot: usize) -> bool {
        let Some(going) = self.walls(slot).mixed() else { return true };
        going.is_plainly_quickest(
            self.units.position(slot),
            self.place(slot, &job.goal),
            &mut job.cost,
        )
    }

    /// Whether a unit's straight line gets it on about as fast as `way` does the unit that asked.
    pub(super) fn is_as_quick(&self, job: &mut Job<'_>, slot: usize, way: &[Point]) -> bool {
        let (walls, line) =
            (self.walls(slot), [self.units.position(slot), self.place(slot, &job.goal)]);
        let (length, across) = (length_of(&line), distance(way[0], way[way.len() - 1]).max(1));
        job.charge((length / i64::from(2 * CELL)) as usize);
        let due = i128::from(walls.time_along(way)) * i128::from(length) / i128::from(across);
        i128::from(walls.time_along(&line)) <= due + due / 32 + i128::from(CELL / 2)
    }

    /// Whether the next few cells towards `aim` are like the unit's own, so that its field goes straight.
    #[inline]
    pub(super) fn keeps_pace(&self, slot: usize, leg: &Leg, aim: Point) -> bool {
        let going = leg.field().filter(|it| it.is_mixed()).and_then(|_| self.walls(slot).mixed());
        let (Some(going), at) = (going, self.units.position(slot)) else { return true };
        let pace = |eighths: i32| {
            going.pace([0, 1].map(|it| (at[it] + (aim[it] - at[it]) / 8 * eighths) >> 16))
        };
        pace(0) == pace(1) && pace(0) == pace(3)
    }

    /// Has a unit that starts a long chase on mixed ground ask whether there is a quicker way.
    pub(in crate::movement) fn consider_ground(&mut self, slot: usize) {
        let is_far = |goal: Goal| !goal.holds(self.units.position(slot), SHORT_CHASE);
        if self.ground.has_slow_ground()
            && self.walls(slot).mixed().is_some()
            && self.goal(slot).is_some_and(is_far)
        {
            self.ask(slot, Need::Way);
        }
    }

    /// A unit has walked onto slower ground. If it was pushed there, off a road say, it goes back.
    pub(in crate::movement) fn mind_footing(&mut self, slot: usize, goal: &Goal) {
        let (at, walls) = (self.units.position(slot), self.walls(slot));
        let aim = match self.units.guide(slot) {
            Guide::Leg => return self.look_now(slot),
            Guide::Direct | Guide::Path => self.units.aim(slot),
            Guide::Pursuit if !goal.holds(at, SHORT_CHASE) => goal.edge(at),
            _ => return,
        };
        let towards = |reach| Goal::point(Purpose::Move, at, reach).edge(aim);
        let (next, ahead) = (towards(CELL), towards(GLANCE));
        let straight = walls.time_along(&[at, ahead]);
        let is_quicker = |sign: i32| {
            let aside = [sign * (at[1] - next[1]), sign * (next[0] - at[0])];
            let [side, beside] = [at, ahead].map(|it| [it[0] + aside[0], it[1] + aside[1]]);
            walls.time_along(&[at, side, beside]) + i64::from(2 * CELL) < straight
                && walls.terrain.first_wall(side, beside).is_none()
        };
        if is_quicker(1) || is_quicker(-1) {
            self.lose_way(slot, goal);
        }
    }
}
