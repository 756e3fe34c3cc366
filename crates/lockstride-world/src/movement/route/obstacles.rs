//! The units that a way has to go round.

use super::job::Job;
use crate::movement::state::State;
use crate::movement::traffic::LEVEL;
use crate::movement::units::{Guide, flag};
use crate::scale::{Point, distance_squared, is_within, widen};

/// Where a walker's centre can't be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Disc {
    pub(super) centre: Point,
    pub(super) radius: i32,
}

impl Disc {
    pub(super) fn holds(&self, at: Point) -> bool {
        distance_squared(at, self.centre) < i64::from(self.radius).pow(2)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// Holders, units of speed 0, and enemies that stand or get nowhere.
    Immovable,
    /// Those, and allies that stand.
    All,
}

impl State {
    /// Those that reach to within `half` of the unit along each axis, in no order.
    pub(super) fn obstacles(&self, job: &mut Job<'_>, half: i32, which: Standing) -> Vec<Disc> {
        let (units, slot) = (&self.units, job.slot);
        let stands = |other: usize| {
            let is_still =
                is_within([units.vx[other], units.vy[other]], [0; 2], units.step[other] / 4);
            !units.walks(other) || units.guide(other) == Guide::Pursuit && is_still
        };
        let is_obstacle = |&other: &usize| {
            let is_in_the_way = if self.are_allies(slot, other) {
                units.has(other, flag::FIRM) || which == Standing::All && stands(other)
            } else {
                stands(other) || units.tried[other] >= 2 * LEVEL
            };
            is_in_the_way
                && other != slot
                && units.collide(slot, other)
                && !units.has(other, flag::EVICTED)
        };
        let disc = |other| Disc {
            centre: units.position(other),
            radius: units.reach(other) + job.body.radius,
        };
        let mut seen = 0;
        let around = self.around(job.at, half + job.body.radius + widen(self.largest_radius));
        let discs = around.inspect(|_| seen += 1).filter(is_obstacle).map(disc).collect();
        job.charge(seen / 2);
        discs
    }
}
