//! A close look at the ground round a unit, on a fine lattice, with those who stand on it.

use super::body::Body;
use super::ends::rim;
use super::job::Job;
use super::lattice::{Frame, Lattice, samples};
use super::obstacles::Disc;
use super::raster::Raster;
use super::walls::{Walls, layer_of};
use crate::movement::orders::{Goal, Purpose};
use crate::nav::Terrain;
use crate::nav::geometry::{Area, Cell};
use crate::nav::terrain::Layer;
use crate::scale::{CELL, Point, distance, distance_squared, is_within};

/// A lattice is made coarser until it has no more nodes than this, or has the pitch of the walls'.
const MOST_NODES: i64 = 1 << 21;
/// Free ground among obstacles is only a gap up to this area.
const LARGEST_GAP: i64 = (4 * CELL as i64).pow(2);

pub(super) struct Survey<'a> {
    frame: Frame,
    layer: Layer,
    terrain: &'a Terrain,
    obstacles: &'a [Disc],
    /// The unit's node, unless it is hemmed in.
    start: Option<Cell>,
    /// Whether the map goes on beyond the left, the top, the right and the bottom.
    open_sides: [bool; 4],
    /// The way within the window, each point with the index of the way's next one.
    stretch: Vec<(usize, Point)>,
    /// The first of those points that an obstacle takes.
    first_hit: usize,
    /// Where the way ends, if that is in the window.
    end: Option<Point>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    /// Only if an obstacle is on the part of the way that lies in the window.
    IfInTheWay,
    Always,
}

/// A way round obstacles.
pub(super) struct Bypass {
    /// From the unit on.
    pub(super) points: Vec<Point>,
    /// The index of the old way's point that comes after these. None if the unit stops at the last.
    pub(super) rejoins: Option<usize>,
}

impl<'a> Survey<'a> {
    /// Looks `half` cells to each side, at up to 2 to the power of `finest` nodes a cell.
    pub(super) fn new(
        walls: &'a Walls,
        job: &mut Job<'_>,
        way: &[Point],
        (half, finest): (i32, i32),
        obstacles: &'a [Disc],
        wanted: Wanted,
    ) -> Option<Self> {
        if obstacles.is_empty() && wanted == Wanted::IfInTheWay {
            return None;
        }
        let (terrain, all) = (&walls.terrain, Area::of(walls.terrain.bits()));
        let cells = Area::at(job.at.map(|it| it >> 16)).grown(half, half).within(terrain.bits());
        let coarsest = i32::from(job.body.radius > CELL / 2);
        let fits = |&shift: &i32| (cells.count() as i64) << (2 * shift) <= MOST_NODES;
        let frame = Frame::new(cells.min, (coarsest..=finest).rev().find(fits).unwrap_or(coarsest));
        let size = cells.size().map(|side| frame.nodes_in(side));

        let mut units = Raster::open(terrain, frame, size, 0);
        obstacles.iter().for_each(|disc| units.carve_disc(disc.centre, disc.radius));
        let stretch: Vec<_> = samples(way, frame.pitch())
            .take_while(|&(_, at)| cells.contains(at.map(|it| it >> 16)))
            .collect();
        job.charge(units.cost as usize + stretch.len());
        let is_hit = |&(_, at): &(usize, Point)| !units.bits.get(frame.node(at));
        // A way may just clear an obstacle that the unit is pressed against.
        let is_touched =
            |disc: &Disc| is_within(job.at, disc.centre, disc.radius + disc.radius / 3);
        let first_hit = match stretch.iter().skip(1).position(is_hit) {
            Some(index) => index + 1,
            None if wanted == Wanted::Always => stretch.len(),
            None if stretch.len() > 1 && obstacles.iter().any(is_touched) => 1,
            None => return None,
        };

        let mut room = units.bits;
        if !job.body.flies {
            let ground = Raster::of_walls(terrain, frame, size, job.body.radius);
            for y in 0..size[1] {
                room.row_mut(y)
                    .iter_mut()
                    .zip(ground.bits.row(y))
                    .for_each(|(it, open)| *it &= open);
            }
            job.charge(ground.cost as usize);
        }
        job.charge((size[0] / 64 + 1) as usize * size[1] as usize * 2);
        let layer = layer_of(room);
        // A unit may be pressed into a gap that is too narrow for it. It starts on its own side of that.
        let (at, radius) = (job.at, job.body.radius);
        let near: Vec<_> = obstacles
            .iter()
            .filter(|it| is_within(at, it.centre, it.radius + 2 * radius))
            .collect();
        let (lattice, reach) = (Lattice::new(frame, &layer), radius / frame.pitch() + 1);
        let is_on_its_side = |node| {
            let to = frame.centre(node);
            near.iter().all(|disc| !disc.is_entered(at, to))
                && (job.body.flies || terrain.first_wall(at, to).is_none())
        };
        // A few nodes in such a gap may be cut off from the rest.
        let sizes = lattice.regions.sizes();
        let is_open = |node| {
            lattice.region(node).is_some_and(|it| sizes[it as usize] > (reach * reach) as u32)
        };
        let start = lattice
            .close_by(at, reach, |node| is_open(node) && is_on_its_side(node))
            .or_else(|| lattice.close_by(at, reach, is_on_its_side));
        let [[left, top], [right, bottom]] = [(cells.min, all.min), (cells.end, all.end)]
            .map(|(own, map)| [own[0] != map[0], own[1] != map[1]]);
        let end = stretch.last().filter(|&&(next, _)| next == way.len()).map(|&(_, end)| end);
        let open_sides = [left, top, right, bottom];
        Some(Self { frame, layer, terrain, obstacles, start, open_sides, stretch, first_hit, end })
    }

    fn lattice(&self) -> Lattice<'_> {
        Lattice::new(self.frame, &self.layer)
    }

    /// The node of a point that the unit can walk to within the window.
    pub(super) fn reach(&self, at: Point) -> Option<Cell> {
        let lattice = self.lattice();
        let node = lattice.close_by(at, i32::from(self.frame.pitch() < CELL / 2), |_| true)?;
        (lattice.region(node) == lattice.region(self.start?)).then_some(node)
    }

    /// Whether the unit can't get out of the window, so that a wider look would show no more.
    pub(super) fn is_enclosed(&self) -> bool {
        let (lattice, nodes) = (self.lattice(), Area::of(&self.layer.room.rows));
        let Some(region) = self.start.map(|start| lattice.region(start)) else { return true };
        let ([left, top], [right, bottom]) = (nodes.min, nodes.end);
        let sides = [
            Area { end: [left + 1, bottom], ..nodes },
            Area { end: [right, top + 1], ..nodes },
            Area { min: [right - 1, top], ..nodes },
            Area { min: [left, bottom - 1], ..nodes },
        ];
        let open = sides.into_iter().zip(self.open_sides).filter(|&(_, is_open)| is_open);
        open.flat_map(|(side, _)| side.cells()).all(|node| lattice.region(node) != region)
    }

    /// A way round the obstacles: to the old way's end, or back onto that way well beyond them.
    /// Where they cover the end, a spot beside them that is within `beside` of it will do.
    pub(super) fn bypass(&self, job: &mut Job<'_>, beside: i32) -> Option<Bypass> {
        if let Some(spots) = self.room_at_target(job) {
            return self.way_to_any(job, &spots);
        }
        let (target, rejoins) = match self.end {
            Some(end) => match self.reach(end) {
                Some(node) => ((end, node), None),
                None if job.goal.has_range()
                    || self.lattice().close_by(end, 1, |_| true).is_some() =>
                {
                    return None;
                }
                None => (self.beside(job, end, beside)?, None),
            },
            None => {
                let later = &self.stretch[self.first_hit.max(self.stretch.len() / 2)..];
                later
                    .iter()
                    .rev()
                    .find_map(|&(next, at)| Some(((at, self.reach(at)?), Some(next))))?
            }
        };
        Some(self.way_to(job, target, rejoins))
    }

    /// A way to beside the old way's end, if that lies in a gap among the obstacles.
    pub(super) fn pass_by(&self, job: &mut Job<'_>) -> Option<Bypass> {
        let lattice = self.lattice();
        let gap = lattice.region(lattice.close_by(self.end?, 1, |_| true)?)?;
        let is_small = i64::from(lattice.regions.sizes()[gap as usize])
            * i64::from(self.frame.pitch()).pow(2)
            <= LARGEST_GAP;
        let target = self.beside(job, self.end?, i32::MAX).filter(|_| is_small)?;
        Some(self.way_to(job, target, None))
    }

    /// The free spots in range of the unit's target, nearest first. None if its way doesn't end there.
    pub(super) fn room_at_target(&self, job: &mut Job<'_>) -> Option<Vec<Point>> {
        (job.goal.has_range() && self.is_in_range(job))
            .then(|| self.places(job).into_iter().map(|node| self.frame.centre(node)).collect())
    }

    /// A way to the first of `spots` that can be reached.
    pub(super) fn way_to_any(&self, job: &mut Job<'_>, spots: &[Point]) -> Option<Bypass> {
        let target = spots.iter().find_map(|&spot| Some((spot, self.reach(spot)?)))?;
        Some(self.way_to(job, target, None))
    }

    fn way_to(&self, job: &mut Job<'_>, target: (Point, Cell), rejoins: Option<usize>) -> Bypass {
        let start = (job.at, self.start.unwrap_or(target.1));
        Bypass {
            points: self.lattice().way(start, target, &mut job.search.jump, &mut job.cost),
            rejoins,
        }
    }

    /// Whether the way ends in range of the goal.
    fn is_in_range(&self, job: &Job<'_>) -> bool {
        self.end.is_some_and(|end| job.goal.holds(end, CELL / 8))
    }

    /// The free nodes in range of the goal, nearest first.
    fn places(&self, job: &mut Job<'_>) -> Vec<Cell> {
        let (frame, goal) = (self.frame, job.goal);
        let inner = Goal { range: goal.range - job.body.radius / 256, ..goal };
        let is_in_wall = self.terrain.is_wall(goal.low[0] >> 16, goal.low[1] >> 16);
        let near: Vec<_> = (self.obstacles.iter())
            .filter(|disc| disc.centre != goal.low && goal.holds(disc.centre, disc.radius))
            .collect();
        // The band that is in range may be thinner than the lattice.
        let is_thin = goal.range
            < 2 * frame.pitch()
                + self
                    .obstacles
                    .iter()
                    .filter(|it| it.centre == goal.low)
                    .map(|it| it.radius)
                    .max()
                    .unwrap_or(job.body.radius);
        let mut places = rim(
            &self.lattice(),
            &goal,
            if is_thin { 3 * frame.pitch() / 2 } else { 0 },
            &mut job.cost,
        );
        places.retain(|&node| {
            let at = frame.centre(node);
            let edge = inner.edge(at);
            let fits = || {
                job.body.flies || self.terrain.disc_passes(edge, edge, Body::snug(job.body.radius))
            };
            // Only an approach can end across a wall from its target.
            let is_in_sight = || {
                job.body.flies
                    || goal.purpose == Purpose::Approach
                    || self.terrain.first_wall(at, goal.low).is_none()
                    || is_in_wall
            };
            (goal.holds(at, 0) || near.iter().all(|disc| !disc.holds(edge)) && fits())
                && is_in_sight()
        });
        job.charge(places.len());
        places.sort_by_key(|&node| distance_squared(frame.centre(node), job.at));
        places
    }

    /// The spot in reach that is nearest to `end`, if there is no room to speak of between the two.
    fn beside(&self, job: &mut Job<'_>, end: Point, within: i32) -> Option<(Point, Cell)> {
        let (lattice, pitch) = (self.lattice(), self.frame.pitch());
        let (start, flies) = (self.start?, job.body.flies);
        let is_in_sight =
            |node: Cell| flies || self.terrain.first_wall(end, self.frame.centre(node)).is_none();
        let mut node = lattice.nearest_in_region(start, end, &mut job.cost);
        if !is_in_sight(node) {
            let reach =
                (distance(self.frame.centre(node), end) as i32 + 4 * CELL).min(16 * CELL) / pitch;
            job.charge(reach.pow(2) as usize);
            node = lattice.close_by(end, reach, |it| {
                lattice.region(it) == lattice.region(start) && is_in_sight(it)
            })?;
        }
        let line = [self.frame.centre(node), end];
        let mut free = 0;
        let is_solid = samples(&line, pitch).all(|(_, at)| {
            free = if lattice.has_room(self.frame.node(at)) { free + pitch } else { 0 };
            free <= 2 * job.body.radius + CELL
        });
        (is_solid && is_within(line[0], end, within)).then_some((line[0], node))
    }
}
