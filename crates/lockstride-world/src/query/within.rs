//! The units within a circle or a box.

use lockstride_math::{Fx, Vec2};

use super::filter::{Filter, Sieve, to_point};
use crate::bodies::Bodies;
use crate::scale::{Point, distance_squared, widen};
use crate::{UnitId, World};

impl World {
    /// Replaces the contents of `found` with the units within `radius` of `centre`, by ascending index.
    pub fn units_in_circle(
        &self,
        centre: Vec2,
        radius: Fx,
        filter: Filter,
        found: &mut Vec<UnitId>,
    ) {
        let centre = to_point(centre);
        let radius = radius.raw().clamp(-1, 1 << 30) as i32;
        self.bodies().select(centre, centre, radius, filter, found);
    }

    /// Replaces the contents of `found` with the units in the box that has these opposite corners,
    /// edges included, by ascending index.
    pub fn units_in_box(
        &self,
        corner: Vec2,
        opposite: Vec2,
        filter: Filter,
        found: &mut Vec<UnitId>,
    ) {
        self.bodies().select(
            to_point(corner.min(opposite)),
            to_point(corner.max(opposite)),
            0,
            filter,
            found,
        );
    }
}

impl Bodies<'_> {
    /// Lists the units within `range` of the box from `low` to `high`.
    pub(super) fn select(
        &self,
        low: Point,
        high: Point,
        range: i32,
        filter: Filter,
        found: &mut Vec<UnitId>,
    ) {
        found.clear();
        if range < 0 {
            return;
        }
        let sieve = Sieve::new(self, filter);
        let reach = range + if filter.touching { widen(self.largest_radius) } else { 0 };
        for bin in self.tiles.bins_in(low.map(|it| it - reach), high.map(|it| it + reach)) {
            for slot in sieve.sift(self, bin) {
                let at = self.position(slot);
                let nearest = [0, 1].map(|axis| at[axis].clamp(low[axis], high[axis]));
                let reach = range + if filter.touching { widen(self.radius[slot]) } else { 0 };
                if distance_squared(at, nearest) <= i64::from(reach).pow(2) {
                    found.push(self.id(slot));
                }
            }
        }
        found.sort_unstable_by_key(|id| id.index());
    }
}
