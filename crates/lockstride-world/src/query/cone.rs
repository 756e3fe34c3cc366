//! What lies within a cone.

use lockstride_math::{Angle, Fx, Vec2};

use super::filter::{Filter, to_point};
use super::segment::Segment;
use crate::scale::{Point, is_within, to_vec2, widen};
use crate::{StructureId, UnitId, World};

/// No cone reaches farther.
const LONGEST: i64 = 1 << 29;

/// A slice of a circle: a field of view, or the reach of a blow.
///
/// ```
/// use lockstride_math::{Angle, Vec2, fx};
/// use lockstride_world::Cone;
///
/// // 30° to either side of the x axis, and 5 cells long.
/// let breath = Cone::new(Vec2::from_ints(8, 8), Angle::ZERO, Angle::from_degrees(fx!(30)), fx!(5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cone {
    apex: Point,
    direction: Angle,
    half_angle: Angle,
    range: i32,
}

impl Cone {
    /// It opens by `half_angle` to either side of `direction`. With half a turn it is a whole circle.
    pub fn new(apex: Vec2, direction: Angle, half_angle: Angle, range: Fx) -> Self {
        let range = range.raw().clamp(-1, LONGEST) as i32;
        Self { apex: to_point(apex), direction, half_angle, range }
    }

    fn opens_to(&self, at: Point) -> bool {
        let way = to_vec2(at) - to_vec2(self.apex);
        way == Vec2::ZERO || way.angle().is_within(self.direction, self.half_angle)
    }

    fn edges(&self) -> [Segment; 2] {
        [self.direction - self.half_angle, self.direction + self.half_angle].map(|angle| {
            let way = Vec2::from_angle(angle) * Fx::from_raw(self.range.into());
            let to = [self.apex[0] + way.x.raw() as i32, self.apex[1] + way.y.raw() as i32];
            Segment { from: self.apex, to }
        })
    }
}

impl World {
    /// Replaces the contents of `found` with the units in a cone, by ascending index.
    pub fn units_in_cone(&self, cone: Cone, filter: Filter, found: &mut Vec<UnitId>) {
        let (bodies, edges) = (self.bodies(), cone.edges());
        bodies.select(cone.apex, cone.apex, cone.range, filter, found);
        found.retain(|id| {
            let slot = id.index() as usize;
            let (at, radius) = (bodies.position(slot), widen(bodies.radius[slot]));
            cone.opens_to(at)
                || filter.touching && edges.iter().any(|it| it.enters_disc(at, radius).is_some())
        });
    }

    /// Replaces the contents of `found` with the structures that reach into a cone, by ascending index.
    pub fn structures_in_cone(&self, cone: Cone, filter: Filter, found: &mut Vec<StructureId>) {
        let edges = cone.edges();
        self.select_structures([cone.apex; 2], cone.range, filter, found);
        found.retain(|&id| {
            let structure = &self.structures()[id];
            let nearest = structure.nearest(cone.apex);
            is_within(nearest, cone.apex, cone.range) && cone.opens_to(nearest)
                || edges.iter().any(|it| it.enters_box(structure.corners(), 0).is_some())
        });
    }
}
