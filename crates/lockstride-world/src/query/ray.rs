//! Rays and swept circles, against units, structures, walls and high ground.

use lockstride_math::{Fx, Vec2};

use super::filter::{Filter, Sieve, to_point};
use super::segment::Segment;
use crate::bodies::Bodies;
use crate::nav::geometry::cell_of;
use crate::scale::{CELL, distance_squared, to_vec2, widen};
use crate::{Structure, StructureId, UnitId, World};

/// The largest radius of a swept circle.
const WIDEST_SWEEP: i32 = 64 * CELL;

/// The first thing that a ray or a swept circle meets. With neither a unit nor a structure, that is
/// a wall, high ground or cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The unit, if it is one.
    pub unit: Option<UnitId>,
    /// The structure, if it is one.
    pub structure: Option<StructureId>,
    /// Where the ray meets it, or where the circle's centre is then.
    pub point: Vec2,
    /// How far along the line that is, from 0 to 1.
    pub fraction: Fx,
}

/// A circle on its way. A ray is one of radius 0.
#[derive(Clone, Copy)]
struct Sweep {
    line: Segment,
    radius: i32,
    sieve: Sieve,
}

impl World {
    /// The first thing on the line from `from` to `to`: a unit or a gate that passes `filter`, a wall,
    /// any other structure, or [ground or cover](Self::set_cover) that is in the way.
    ///
    /// A ray that starts inside one hits it at once. In a tie a unit goes first, and the lowest index
    /// before the others.
    pub fn ray(&self, from: Vec2, to: Vec2, filter: Filter) -> Option<Hit> {
        self.sweep(from, to, Fx::ZERO, filter)
    }

    /// The first unit or structure on a line that passes `filter`, over walls and hills.
    pub fn ray_over_walls(&self, from: Vec2, to: Vec2, filter: Filter) -> Option<Hit> {
        self.sweep_over_walls(from, to, Fx::ZERO, filter)
    }

    /// As [`ray`](Self::ray), for a circle of `radius`, which counts up to 64 cells. A missile that
    /// sweeps its way of each tick can't skip over its target. Hills and cover stop only its centre.
    pub fn sweep(&self, from: Vec2, to: Vec2, radius: Fx, filter: Filter) -> Option<Hit> {
        let sweep = self.to_sweep(from, to, radius, filter);
        let wall = self.first_wall(sweep);
        let solid = wall.map(|fraction| (fraction, self.solid_at(sweep, fraction)));
        // One that is shot from a structure leaves it at the top.
        let raised = self.structure(sweep.sieve.except_structure).map_or(0, |it| it.height);
        let ends = [sweep.line.from, sweep.line.to];
        let hill = self.relief().and_then(|it| it.between(self.terrain(), ends, raised));
        let gate = self.first_structure(sweep, |it| it.is_gate);
        let fixed = [solid, gate, hill.map(|fraction| (fraction, None))];
        self.hit(sweep, fixed.into_iter().flatten().min_by_key(|(fraction, _)| *fraction))
    }

    /// As [`ray_over_walls`](Self::ray_over_walls), for a circle of `radius`.
    pub fn sweep_over_walls(
        &self,
        from: Vec2,
        to: Vec2,
        radius: Fx,
        filter: Filter,
    ) -> Option<Hit> {
        let sweep = self.to_sweep(from, to, radius, filter);
        self.hit(sweep, self.first_structure(sweep, |_| true))
    }

    /// Whether no wall lies between two units' centres, nor any third unit or gate that passes
    /// `blockers`, nor [ground or cover](Self::set_cover), which hides nothing from or in the air.
    /// For the terrain alone, `Filter::ANY.layers(Layers::NONE)` passes none.
    pub fn line_of_sight(&self, viewer: UnitId, target: UnitId, blockers: Filter) -> bool {
        let bodies = &self.bodies();
        let (Some(viewer), Some(target)) = (self.slot(viewer), self.slot(target)) else {
            return false;
        };
        let (from, to) = (bodies.position(viewer), bodies.position(target));
        let sieve = Sieve::new(bodies, blockers);
        let sweep = Sweep { line: Segment { from, to }, radius: 0, sieve };
        let relief = self.relief().filter(|_| !bodies.flies(viewer) && !bodies.flies(target));
        self.first_wall(sweep).is_none()
            && relief.is_none_or(|it| it.between(self.terrain(), [from, to], 0).is_none())
            && self.first_structure(sweep, |it| it.is_gate).is_none()
            && bodies.first_unit(sweep, CELL, &[viewer, target]).is_none()
    }

    fn to_sweep(&self, from: Vec2, to: Vec2, radius: Fx, filter: Filter) -> Sweep {
        Sweep {
            line: Segment { from: to_point(from), to: to_point(to) },
            radius: radius.raw().clamp(0, WIDEST_SWEEP.into()) as i32,
            sieve: Sieve::new(&self.bodies(), filter),
        }
    }

    /// The first unit, or else the `fixed` thing behind it.
    fn hit(&self, sweep: Sweep, fixed: Option<(i32, Option<StructureId>)>) -> Option<Hit> {
        let bodies = &self.bodies();
        let unit = bodies.first_unit(sweep, fixed.map_or(CELL, |it| it.0), &[]);
        let (fraction, structure) = unit.map(|(fraction, _)| (fraction, None)).or(fixed)?;
        Some(Hit {
            unit: unit.map(|(_, slot)| bodies.id(slot)),
            structure,
            point: to_vec2(sweep.line.at(fraction)),
            fraction: Fx::from_raw(fraction.into()),
        })
    }

    /// The first wall, other than the footprint of the structure that the filter leaves out.
    fn first_wall(&self, sweep: Sweep) -> Option<i32> {
        let Sweep { line, radius, sieve } = sweep;
        let fraction = self.wall_on(line, radius)?;
        let Some(own) = self.structure(sieve.except_structure) else { return Some(fraction) };
        if self.solid_at(sweep, fraction) != Some(sieve.except_structure) {
            return Some(fraction);
        }
        let back = Segment { from: line.to, to: line.from };
        let left = back.enters_box(own.corners(), radius + rounding(line)).filter(|&it| it > 0)?;
        let rest = Segment { from: line.at(CELL - left), to: line.to };
        let beyond = i64::from(self.wall_on(rest, radius)?) * i64::from(left);
        Some(CELL - left + (beyond >> 16) as i32)
    }

    fn wall_on(&self, line: Segment, radius: i32) -> Option<i32> {
        let terrain = self.terrain();
        if radius == 0 {
            return terrain.first_wall(line.from, line.to).map(|fraction| fraction as i32);
        }
        if terrain.disc_passes(line.from, line.to, radius) {
            return None;
        }
        let (mut clear, mut barred) = (0, CELL);
        while barred - clear > 1 {
            let middle = clear.midpoint(barred);
            let passes = terrain.disc_passes(line.from, line.at(middle), radius);
            *(if passes { &mut clear } else { &mut barred }) = middle;
        }
        Some(clear)
    }

    /// The structure that the wall belongs to which is met at `fraction`.
    fn solid_at(&self, Sweep { line, radius, .. }: Sweep, fraction: i32) -> Option<StructureId> {
        let (at, reach) = (line.at(fraction), radius + rounding(line));
        // A gate is one while it is barred.
        let is_wall = |it: &Structure| {
            let [x0, y0, x1, y1] = it.area;
            let [x, y] = cell_of(it.nearest(at));
            !it.is_gate || self.terrain().is_wall(x.clamp(x0, x1 - 1), y.clamp(y0, y1 - 1))
        };
        let solid = self.register().near([at; 2], reach).filter(|(_, it)| is_wall(it));
        let gaps = solid.map(|(id, it)| (distance_squared(at, it.nearest(at)), id.index(), id));
        gaps.min().filter(|it| it.0 <= i64::from(reach).pow(2)).map(|it| it.2)
    }

    fn first_structure(
        &self,
        Sweep { line, radius, sieve }: Sweep,
        counts: fn(&Structure) -> bool,
    ) -> Option<(i32, Option<StructureId>)> {
        if self.structures().is_empty() || sieve.layers == 0 {
            return None;
        }
        let mut best = (CELL, u32::MAX);
        for (start, ends) in line.pieces() {
            if start > best.0 {
                break;
            }
            let near = self.register().near(ends, radius);
            for (id, structure) in near.filter(|&(id, it)| counts(it) && sieve.admits(id, it)) {
                if let Some(fraction) = line.enters_box(structure.corners(), radius) {
                    best = best.min((fraction, id.index()));
                }
            }
        }
        self.structures().id_at(best.1).map(|id| (best.0, Some(id)))
    }
}

/// How far from a true point of the line the point at a fraction may be.
fn rounding(line: Segment) -> i32 {
    2 * (line.span() >> 16) + 8
}

impl Bodies<'_> {
    /// The fraction at which the circle first meets a unit, up to `limit`, and that unit's slot.
    fn first_unit(&self, sweep: Sweep, limit: i32, skip: &[usize]) -> Option<(i32, usize)> {
        let Sweep { line, radius, sieve } = sweep;
        if sieve.layers == 0 {
            return None;
        }
        let reach = widen(self.largest_radius) + radius + CELL / 2;
        let mut best = (limit, usize::MAX);
        for (start, [a, b]) in line.pieces() {
            if start > best.0 {
                break;
            }
            let low = [0, 1].map(|axis| a[axis].min(b[axis]) - reach);
            let high = [0, 1].map(|axis| a[axis].max(b[axis]) + reach);
            for slot in self.tiles.bins_in(low, high).flat_map(|bin| sieve.sift(self, bin)) {
                let at = self.position(slot);
                if (0..2).all(|axis| (low[axis]..=high[axis]).contains(&at[axis]))
                    && !skip.contains(&slot)
                    && let Some(fraction) = line.enters_disc(at, widen(self.radius[slot]) + radius)
                {
                    best = best.min((fraction, slot));
                }
            }
        }
        (best.1 != usize::MAX).then_some(best)
    }
}
