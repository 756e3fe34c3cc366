//! The structures at a point, or near one. To a [`Filter`] they are all in `Layers::GROUND`.

use lockstride_math::{Fx, Vec2};

use super::filter::{Filter, Sieve, to_point};
use crate::scale::{Point, distance_squared};
use crate::{Structure, StructureId, World};

impl World {
    /// The structure whose footprint holds `point`.
    pub fn structure_at(&self, point: Vec2) -> Option<StructureId> {
        self.register().at(to_point(point).map(|it| it >> 16)).map(|(id, _)| id)
    }

    /// Replaces the contents of `found` with the structures whose footprints come within `radius` of
    /// `centre`, by ascending index.
    pub fn structures_in_circle(
        &self,
        centre: Vec2,
        radius: Fx,
        filter: Filter,
        found: &mut Vec<StructureId>,
    ) {
        self.select_structures([to_point(centre); 2], to_range(radius), filter, found);
    }

    /// Replaces the contents of `found` with the structures whose footprints touch the box that has
    /// these opposite corners, by ascending index.
    pub fn structures_in_box(
        &self,
        corner: Vec2,
        opposite: Vec2,
        filter: Filter,
        found: &mut Vec<StructureId>,
    ) {
        let corners = [corner.min(opposite), corner.max(opposite)].map(to_point);
        self.select_structures(corners, 0, filter, found);
    }

    /// The structure whose footprint is nearest to `point`, within `range`. A tie goes to the lowest
    /// index.
    pub fn nearest_structure(&self, point: Vec2, range: Fx, filter: Filter) -> Option<StructureId> {
        let near = self.structures_near([to_point(point); 2], to_range(range), filter);
        near.min_by_key(|&(id, gap)| (gap, id.index())).map(|(id, _)| id)
    }

    pub(super) fn select_structures(
        &self,
        corners: [Point; 2],
        range: i32,
        filter: Filter,
        found: &mut Vec<StructureId>,
    ) {
        found.clear();
        found.extend(self.structures_near(corners, range, filter).map(|(id, _)| id));
        found.sort_unstable_by_key(|id| id.index());
    }

    /// Each within `range` of a box, with the square of its gap.
    fn structures_near(
        &self,
        corners: [Point; 2],
        range: i32,
        filter: Filter,
    ) -> impl Iterator<Item = (StructureId, i64)> {
        let sieve = Sieve::new(&self.bodies(), filter);
        let near =
            self.register().near(corners, range).filter(move |(id, it)| sieve.admits(*id, it));
        near.map(move |(id, structure)| (id, gap_squared(structure, corners)))
            .filter(move |&(_, gap)| range >= 0 && gap <= i64::from(range).pow(2))
    }
}

fn to_range(range: Fx) -> i32 {
    range.raw().clamp(-1, 1 << 30) as i32
}

fn gap_squared(structure: &Structure, [low, high]: [Point; 2]) -> i64 {
    let own = structure.nearest(low);
    distance_squared(own, [0, 1].map(|axis| own[axis].clamp(low[axis], high[axis])))
}
