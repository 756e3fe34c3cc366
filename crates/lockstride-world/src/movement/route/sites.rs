//! Answers questions about a site: what a structure there would cut off, and where there is room
//! beside one.

use std::collections::{BTreeMap, BTreeSet};

use super::body::{Body, Gauge, Mover};
use super::lattice::Lattice;
use crate::movement::roster::stored;
use crate::movement::state::State;
use crate::movement::units::flag;
use crate::nav::geometry::{Area, Cell, onto};
use crate::scale::{CELL, Point, distance_squared, is_within, widen};
use crate::{Sealed, Structure, Target, UnitSpec};

/// The farthest from its target that a free spot is looked for.
pub(crate) const FARTHEST_SPOT: i32 = 32 * CELL;

impl State {
    pub(crate) fn would_seal(&self, structure: &Structure, walker: &UnitSpec) -> Sealed {
        let cells = structure.cells().within(self.terrain().bits());
        let Some(body) = self.body_of(walker) else { return Sealed::default() };
        let is_ours = self.alliances.of(structure.team.number()) >> walker.team.number() & 1 == 1;
        if body.flies || cells.count() == 0 || structure.is_gate && is_ours {
            return Sealed::default();
        }
        // Only a structure that a unit can't walk round cuts anything off.
        let (walls, reach) = (self.ground.walls_for(body), 2 * body.gauge.radius() / CELL + 2);
        let (open, round) = (walls.terrain.bits(), cells.grown(reach, reach));
        if round.cells().all(|cell| open.get(cell)) {
            return Sealed::default();
        }
        let old = walls.lattice(body.gauge);
        let mut built = walls.clone();
        built.rewrite(cells, &|_| false);
        let new = built.lattice(body.gauge);

        // Of the parts that a region falls into, the largest counts as the outside.
        let (sizes, mut parts) = (new.regions.sizes(), BTreeMap::<u32, BTreeSet<_>>::new());
        for node in nodes_of(&old, round) {
            if let (Some(was), Some(is)) = (old.region(node), new.region(node)) {
                parts.entry(was).or_default().insert((sizes[is as usize], is));
            }
        }
        let inner = parts.values().flat_map(|parts| parts.iter().rev().skip(1));
        let pockets: BTreeMap<_, _> = inner.map(|&(size, region)| (region, size)).collect();
        let in_pocket = |node: Cell| new.region(node).is_some_and(|it| pockets.contains_key(&it));

        let nodes_a_cell = (CELL / new.frame.pitch()).pow(2) as u32;
        let mut sealed = Sealed {
            cells: pockets.values().sum::<u32>().div_ceil(nodes_a_cell),
            ..Sealed::default()
        };
        if !pockets.is_empty() {
            let is_inside = |&slot: &usize| {
                !self.units.has(slot, flag::FLYING)
                    && built.node_in_sight(body, self.units.position(slot)).is_some_and(in_pocket)
            };
            sealed.units =
                self.units.slots().filter(is_inside).map(|it| self.units.id(it)).collect();
        }
        let beside = (2 * body.gauge.radius() + CELL - 1) / CELL;
        let concerned =
            if pockets.is_empty() { round.grown(beside, beside) } else { Area::of(open) };
        for (id, other) in self.structures.on(concerned) {
            // Its corners don't count: nobody gets at it between two neighbours.
            let Area { min, end } = other.cells();
            let sides = [
                Area { min: [min[0] - beside, min[1]], end: [end[0] + beside, end[1]] },
                Area { min: [min[0], min[1] - beside], end: [end[0], end[1] + beside] },
            ];
            let doors = || sides.into_iter().flat_map(|side| nodes_of(&old, side));
            if doors().any(|it| old.has_room(it))
                && doors().all(|it| !new.has_room(it) || in_pocket(it))
            {
                sealed.structures.push(id);
            }
        }
        sealed.structures.sort_unstable_by_key(|id| id.index());
        sealed
    }

    /// The spot with a gap of at most `within` to the target, in the nearest ring that has one, and
    /// there nearest to `toward`. One from which `toward` can be reached goes before all others.
    pub(crate) fn free_spot_beside(
        &self,
        target: Target,
        toward: Point,
        within: i32,
        spec: &UnitSpec,
    ) -> Option<Point> {
        let (body, ([low, high], skin)) = (self.body_of(spec)?, self.outline(target)?);
        let (walls, units) = (self.ground.walls_for(body), &self.units);
        let region = |at| walls.lattice(body.gauge).region(walls.node_in_sight(body, at)?);
        let wanted = if body.flies { None } else { region(toward) };
        let nearest = |at: Point| [0, 1].map(|axis| at[axis].clamp(low[axis] - 1, high[axis]));
        // Not its own class's, as a passenger steps ashore across the water.
        let between = &self.ground.walls_of(Mover { class: 0, ..body.mover }).terrain;
        let fits = |at: Point| {
            at == onto(walls.terrain.bits(), at)
                && (body.flies
                    || walls.terrain.disc_passes(at, at, body.radius)
                        && between.first_wall(nearest(at), at).is_none())
        };
        let takes = |other: usize, at: Point| {
            units.layers[other] & spec.mask.bits() != 0
                && units.mask[other] & spec.layers.bits() != 0
                && is_within(at, self.settled_position(other), body.radius + units.reach(other) - 1)
        };
        // Whoever takes one spot often takes the next one too.
        let (mut taker, mut cut_off) = (None, None);
        for gap in (0..=within).step_by(body.radius as usize) {
            let mut ring = ring([low, high], skin + body.radius + gap, body.radius / 2);
            ring.sort_unstable_by_key(|&at| (distance_squared(at, toward), at));
            for at in ring {
                if taker.is_some_and(|other| takes(other, at)) || !fits(at) {
                    continue;
                }
                let reach = body.radius + widen(self.largest_radius);
                let leaving = self.exits.keys().map(|&slot| slot as usize);
                taker = self.around(at, reach).chain(leaving).find(|&other| takes(other, at));
                if taker.is_none() {
                    if wanted.is_none() || region(at) == wanted {
                        return Some(at);
                    }
                    cut_off = cut_off.or(Some(at));
                }
            }
        }
        cut_off
    }

    /// A target as a box, and how far it reaches beyond that.
    fn outline(&self, target: Target) -> Option<([Point; 2], i32)> {
        match target {
            Target::Unit(id) => {
                let slot = self.units.slot_of(id)?;
                Some(([self.units.position(slot); 2], self.units.reach(slot)))
            }
            Target::Structure(id) => Some((self.structures.all().get(id)?.corners(), 0)),
            Target::Area([x0, y0, x1, y1]) => {
                let cells = Area { min: [x0.min(x1), y0.min(y1)], end: [x0.max(x1), y0.max(y1)] };
                let Area { min, end } = cells.within(self.terrain().bits());
                Some(([min, end].map(|cell| cell.map(|it| it * CELL)), 0))
            }
        }
    }

    /// None for a unit that couldn't be spawned.
    fn body_of(&self, spec: &UnitSpec) -> Option<Body> {
        let is_sized = (UnitSpec::MIN_RADIUS..=UnitSpec::MAX_RADIUS).contains(&spec.radius);
        (is_sized && self.ground.check_class(spec.class).is_ok()).then(|| {
            let (radius, class) =
                (stored(spec.radius), if spec.flying { 0 } else { spec.class.number() });
            let mover = Mover { class, team: spec.team.number() };
            Body { radius: widen(radius), gauge: Gauge::of(radius), flies: spec.flying, mover }
        })
    }
}

fn nodes_of(lattice: &Lattice<'_>, cells: Area) -> impl Iterator<Item = Cell> + use<> {
    let [min, last] = [cells.min.map(|it| it * CELL), cells.end.map(|it| it * CELL - 1)]
        .map(|at| Area::at(lattice.frame.node(at)));
    min.with(last).within(&lattice.room.rows).cells()
}

/// Points at `away` from a box, about `pitch` apart.
fn ring([low, high]: [Point; 2], away: i32, pitch: i32) -> Vec<Point> {
    // Rounding must not leave a spot overlapping what it is beside.
    let (away, mut points) = (away + 4, Vec::new());
    for (axis, across) in [(0, 1), (1, 0)] {
        for along in (low[axis]..=high[axis]).step_by(pitch as usize) {
            points.extend(
                [low[across] - away, high[across] + away]
                    .map(|side| if axis == 0 { [along, side] } else { [side, along] }),
            );
        }
    }
    let parts = away * 3 / 2 / pitch;
    for part in 1..parts {
        let [x, y] = crate::heading::direction([0; 2], [part, parts - part].map(|it| it << 16))
            .map(|it| ((i64::from(it) * i64::from(away)) >> 16) as i32 + 8);
        let (xs, ys) = ([low[0] - x, high[0] + x], [low[1] - y, high[1] + y]);
        points.extend(xs.into_iter().flat_map(|x| ys.map(|y| [x, y])));
    }
    points
}
