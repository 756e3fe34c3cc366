//! A close look at the ground round a unit, on a fine lattice, with those who stand on it.

use super::ends::rim;
use super::ground::{Walls, layer_of};
use super::job::Job;
use super::lattice::{Frame, Lattice, samples};
use super::obstacles::Disc;
use super::raster::Raster;
use crate::nav::geometry::{Area, Cell};
use crate::nav::terrain::Layer;
use crate::scale::{CELL, Point, distance_squared};

/// A lattice is made coarser until it has no more nodes than this, or has the pitch of the walls'.
const MOST_NODES: i64 = 1 << 21;

pub(super) struct Survey<'a> {
    frame: Frame,
    layer: Layer,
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

/// A way round obstacles.
pub(super) struct Bypass {
    /// From the unit on.
    pub(super) points: Vec<Point>,
    /// The index of the old way's point that comes after these. None if the unit stops at the last.
    pub(super) rejoins: Option<usize>,
}

impl<'a> Survey<'a> {
    /// Looks `half` cells to each side, at up to 2 to the power of `finest` nodes a cell. None if
    /// no obstacle is on the part of `way` that lies there.
    pub(super) fn new(
        walls: &Walls,
        job: &mut Job<'_>,
        way: &[Point],
        (half, finest): (i32, i32),
        obstacles: &'a [Disc],
    ) -> Option<Self> {
        if obstacles.is_empty() {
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
        let first_hit =
            1 + stretch.iter().skip(1).position(|&(_, at)| !units.bits.get(frame.node(at)))?;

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
        let start = Lattice::new(frame, &layer).close_by(
            job.at,
            job.body.radius / frame.pitch() / 2 + 1,
            |it| job.body.flies || terrain.first_wall(job.at, frame.centre(it)).is_none(),
        );
        let [[left, top], [right, bottom]] = [(cells.min, all.min), (cells.end, all.end)]
            .map(|(own, map)| [own[0] != map[0], own[1] != map[1]]);
        let end = stretch.last().filter(|&&(next, _)| next == way.len()).map(|&(_, end)| end);
        let open_sides = [left, top, right, bottom];
        Some(Self { frame, layer, obstacles, start, open_sides, stretch, first_hit, end })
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
        let start = self.start?;
        let (target, rejoins) = match self.end {
            Some(_) if job.goal.has_range() && self.is_in_range(job) => {
                let node = self
                    .places(job)
                    .into_iter()
                    .find(|&it| self.reach(self.frame.centre(it)).is_some())?;
                ((self.frame.centre(node), node), None)
            }
            Some(end) => match self.reach(end) {
                Some(node) => ((end, node), None),
                None if self.lattice().close_by(end, 1, |_| true).is_some() => return None,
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
        let points = self.lattice().way((job.at, start), target, job.search, &mut job.cost);
        Some(Bypass { points, rejoins })
    }

    /// A way to beside the old way's end, if that lies in a gap among the obstacles.
    pub(super) fn pass_by(&self, job: &mut Job<'_>) -> Option<Bypass> {
        let (start, target) = (self.start?, self.beside(job, self.end?, i32::MAX)?);
        let points = self.lattice().way((job.at, start), target, job.search, &mut job.cost);
        Some(Bypass { points, rejoins: None })
    }

    /// Whether those who stand round the unit's target leave no place in range of it.
    pub(super) fn is_surrounded(&self, walls: &Walls, job: &mut Job<'_>) -> bool {
        let ground = walls.lattice(job.body.class);
        let body = job.body;
        let region = |at| walls.node_in_sight(body, at).and_then(|node| ground.region(node));
        let own = region(job.at);
        job.goal.has_range()
            && self.is_in_range(job)
            && self
                .places(job)
                .into_iter()
                .all(|it| !body.flies && region(self.frame.centre(it)) != own)
    }

    /// Whether the way ends in range of the goal.
    fn is_in_range(&self, job: &Job<'_>) -> bool {
        self.end.is_some_and(|end| job.goal.holds(end, CELL / 8))
    }

    /// The free nodes in range of the goal, nearest first.
    fn places(&self, job: &mut Job<'_>) -> Vec<Cell> {
        let (frame, goal) = (self.frame, job.goal);
        let near: Vec<_> = (self.obstacles.iter())
            .filter(|disc| goal.holds(disc.centre, disc.radius + frame.pitch()))
            .map(|disc| Disc { radius: disc.radius - disc.radius / 32, ..*disc })
            .collect();
        // The band that is in range may be thinner than the lattice.
        let mut places = rim(&self.lattice(), &goal, 3 * frame.pitch() / 2, &mut job.cost);
        places.retain(|&node| {
            let at = frame.centre(node);
            goal.holds(at, 0) || near.iter().all(|disc| !disc.holds(goal.edge(at)))
        });
        job.charge(places.len());
        places.sort_by_key(|&node| distance_squared(frame.centre(node), job.at));
        places
    }

    /// The spot in reach that is nearest to `end`, if there is no room to speak of between the two.
    fn beside(&self, job: &mut Job<'_>, end: Point, within: i32) -> Option<(Point, Cell)> {
        let (lattice, pitch) = (self.lattice(), self.frame.pitch());
        let node = lattice.nearest_in_region(self.start?, end, &mut job.cost);
        let line = [self.frame.centre(node), end];
        let mut free = 0;
        let is_solid = samples(&line, pitch).all(|(_, at)| {
            free = if lattice.has_room(self.frame.node(at)) { free + pitch } else { 0 };
            free <= 2 * job.body.radius + CELL
        });
        (is_solid && crate::scale::is_within(line[0], end, within)).then_some((line[0], node))
    }
}
