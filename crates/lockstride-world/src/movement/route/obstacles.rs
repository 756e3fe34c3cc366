//! The units that a way has to go round.

use super::job::Job;
use super::lattice::samples;
use crate::movement::state::State;
use crate::movement::traffic::LEVEL;
use crate::movement::units::{Guide, flag};
use crate::scale::{Point, distance, distance_squared, is_within, widen};

/// Where a walker's centre can't be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Disc {
    pub(super) centre: Point,
    pub(super) radius: i32,
}

impl Disc {
    /// Whether a step from `from` to `to` takes a centre into this, or deeper into it.
    pub(super) fn is_entered(&self, from: Point, to: Point) -> bool {
        let least =
            distance(from, self.centre).min(self.radius.into()) - i64::from(self.radius / 256);
        samples(&[from, to], self.radius / 16 + 1).any(|(_, at)| distance(at, self.centre) < least)
    }

    pub(super) fn holds(&self, at: Point) -> bool {
        distance_squared(at, self.centre) < i64::from(self.radius).pow(2)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// Holders, units of speed 0, and enemies that stand or get nowhere.
    Immovable,
    /// Those, and mates that stand at the unit's target.
    Firm,
    /// Those, and all other allies that stand.
    All,
}

impl State {
    /// Whether `other` is a mate that stands at the unit's target, or waits for a place there.
    pub(in crate::movement) fn stands_at_target_of(&self, slot: usize, other: usize) -> bool {
        let units = &self.units;
        units.has(other, flag::CLOSING)
            && units.party(other) == units.party(slot)
            && self.stands(other)
    }

    pub(in crate::movement) fn stands(&self, slot: usize) -> bool {
        let units = &self.units;
        let is_in_range =
            |(point, short)| is_within(units.position(slot), point, short + units.reach(slot) / 16);
        !units.walks(slot)
            || units.guide(slot) == Guide::Pursuit && self.pursuit(slot).is_some_and(is_in_range)
    }

    /// Those that reach to within `half` of the unit along each axis, in no order.
    pub(super) fn obstacles(&self, job: &mut Job<'_>, half: i32, which: Standing) -> Vec<Disc> {
        let (units, slot) = (&self.units, job.slot);

        let is_obstacle = |&other: &usize| {
            let is_in_the_way = if self.are_allies(slot, other) {
                let is_at_target =
                    self.stands_at_target_of(slot, other) && !units.has(other, flag::BLOCKED);
                let counts = which == Standing::All || which == Standing::Firm && is_at_target;
                units.has(other, flag::FIRM) || counts && self.stands(other)
            } else {
                self.stands(other) || units.tried[other] >= 2 * LEVEL
            };
            is_in_the_way
                && other != slot
                && units.collide(slot, other)
                && !units.has(other, flag::EVICTED)
        };
        // A gap that it only just fits is one that it would creep through. Its target it may touch.
        let disc = |other| Disc {
            centre: units.position(other),
            radius: units.reach(other)
                + job.body.radius
                + if units.position(other) == job.goal.low { 0 } else { job.body.radius / 32 },
        };
        let mut seen = 0;
        let around = self.around(job.at, half + job.body.radius + widen(self.largest_radius));
        let discs = around.inspect(|_| seen += 1).filter(is_obstacle).map(disc).collect();
        job.charge(seen / 2);
        discs
    }
}
