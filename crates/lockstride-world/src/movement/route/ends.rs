//! Where a way to a goal ends, and the way there, as far as walls decide.

use super::body::Body;
use super::job::Searches;
use super::lattice::{Lattice, length_of, samples};
use super::walls::Walls;
use crate::movement::orders::{Goal, Purpose};
use crate::nav::geometry::{Area, Cell, onto};
use crate::nav::mixed::{FULL_PACE, pull_taut};
use crate::scale::{CELL, Point, distance, distance_squared};

/// A unit that is sent onto a wall stops at its own side of it, unless that is so much farther from
/// the goal than another side.
const OWN_SIDE: i32 = 12 * CELL;

#[derive(Clone, Copy, Debug)]
pub(crate) struct End {
    pub(crate) point: Point,
    /// False if walls cut the goal off, and this is only the nearest spot in reach.
    pub(crate) reaches: bool,
    /// The nodes of the start and of the end, unless the unit flies or fits nowhere.
    nodes: Option<[Cell; 2]>,
}

impl Walls {
    /// Where a unit at `from` comes to stand.
    pub(crate) fn end(&self, body: Body, from: Point, goal: &Goal, cost: &mut u32) -> End {
        let aim = onto(self.terrain.bits(), goal.nearest(from));
        if body.flies {
            return End { point: aim, reaches: true, nodes: None };
        }
        *cost = cost.saturating_add(16);
        let lattice = self.lattice(body.gauge);
        let Some(start) = self.locate(body, from) else {
            return End { point: from, reaches: false, nodes: None };
        };
        let region = lattice.region(start);
        let (node, reaches) = match self.node_in_sight(body, aim) {
            Some(node) if lattice.region(node) == region => (node, true),
            Some(_) => (lattice.nearest_in_region(start, aim, cost), false),
            None => {
                let nearest = lattice.nearest_in_region(start, aim, cost);
                let node = own_side(&lattice, from, aim, nearest).unwrap_or(nearest);
                let line = [lattice.frame.centre(node), aim];
                let mut between = samples(&line, lattice.frame.pitch() / 2)
                    .filter_map(|(_, at)| lattice.region(lattice.frame.node(at)));
                (node, between.all(|other| Some(other) == region))
            }
        };
        let point = self.standpoint(body, node, aim);
        let end = End { point, reaches, nodes: Some([start, node]) };
        if goal.holds(point, 0) && goal.has_range() {
            End { reaches: true, ..end }
        } else if goal.purpose == Purpose::Approach {
            self.other_side(body, start, goal, cost).unwrap_or(End { reaches: false, ..end })
        } else {
            end
        }
    }

    /// The quickest way from `from` to its `end`, with both.
    pub(super) fn way(
        &self,
        body: Body,
        from: Point,
        end: &End,
        search: &mut Searches,
        cost: &mut u32,
    ) -> Vec<Point> {
        let Some([start, last]) = end.nodes else { return vec![from, end.point] };
        let lattice = self.lattice(body.gauge);
        let shortest = if self.passes(body, from, end.point) {
            vec![from, end.point]
        } else {
            lattice.way((from, start), (end.point, last), &mut search.jump, cost)
        };
        let Some(nodes) = self.mixed_nodes(body.gauge) else { return shortest };
        let (going, length) = (nodes.going, length_of(&shortest));
        let time = going.time_along(&shortest);
        *cost = cost.saturating_add((length / i64::from(4 * CELL)) as u32);
        let least = length * i64::from(going.least()) / i64::from(FULL_PACE);
        if time <= least + least / 64 + i64::from(CELL / 2) {
            return shortest;
        }
        let Some(steps) =
            self.sectors(body.gauge).way(&nodes, [start, last], &mut search.mixed, cost)
        else {
            return shortest;
        };
        let points = [from]
            .into_iter()
            .chain(steps.into_iter().map(|it| nodes.centre(it)))
            .chain([end.point]);
        let quickest =
            pull_taut(points.collect(), going, &|from, to| lattice.passes(from, to), cost);
        if quickest.len() > 1 && going.time_along(&quickest) < time { quickest } else { shortest }
    }

    /// The time that a way takes, as the distance that a unit walks in it at full speed.
    pub(crate) fn time_along(&self, way: &[Point]) -> i64 {
        self.terrain.going().map_or_else(|| length_of(way), |going| going.time_along(way))
    }

    /// The spot nearest to `goal` that a unit gets to from `node` without a turn.
    pub(super) fn standpoint(&self, body: Body, node: Cell, goal: Point) -> Point {
        let centre = body.gauge.frame().centre(node);
        let fits = |at| self.terrain.disc_passes(centre, at, Body::snug(body.radius));
        let reach = CELL + body.radius;
        let goal = [0, 1].map(|axis| goal[axis].clamp(centre[axis] - reach, centre[axis] + reach));
        if fits(goal) {
            return goal;
        }
        let slide = |mut good: Point, mut bad: Point| {
            for _ in 0..12 {
                let middle = [0, 1].map(|axis| good[axis].midpoint(bad[axis]));
                *(if fits(middle) { &mut good } else { &mut bad }) = middle;
            }
            good
        };
        let along = |axis: usize| {
            let mut side = centre;
            side[axis] = goal[axis];
            let side = slide(centre, side);
            let mut across = goal;
            across[axis] = side[axis];
            slide(side, across)
        };
        let spots = [slide(centre, goal), along(0), along(1)];
        spots.into_iter().min_by_key(|&spot| distance_squared(spot, goal)).unwrap_or(centre)
    }

    /// The nearest end in range of a target whose near side can't be reached.
    fn other_side(&self, body: Body, start: Cell, goal: &Goal, cost: &mut u32) -> Option<End> {
        let lattice = self.lattice(body.gauge);
        let (frame, region) = (lattice.frame, lattice.region(start));
        let mut rim = rim(&lattice, goal, frame.pitch(), cost);
        rim.retain(|&node| lattice.region(node) == region);
        rim.sort_by_key(|&node| distance_squared(frame.centre(node), frame.centre(start)));
        rim.into_iter().find_map(|node| {
            *cost = cost.saturating_add(64);
            let point = self.standpoint(body, node, goal.nearest(frame.centre(node)));
            goal.holds(point, 0).then_some(End { point, reaches: true, nodes: Some([start, node]) })
        })
    }
}

/// The nodes with room that are in range of a goal, or within `slack` of being so.
pub(super) fn rim(lattice: &Lattice<'_>, goal: &Goal, slack: i32, cost: &mut u32) -> Vec<Cell> {
    let (frame, reach) = (lattice.frame, goal.range + slack);
    let corners = [goal.low.map(|it| it - reach), goal.high.map(|it| it + reach)];
    let [low, high] = corners.map(|it| Area::at(frame.node(it)));
    let nodes = low.with(high).within(&lattice.room.rows);
    *cost = cost.saturating_add(nodes.count() as u32 / 4);
    nodes
        .cells()
        .filter(|&node| lattice.has_room(node) && goal.holds(frame.centre(node), slack))
        .collect()
}

/// The node nearest to `goal`, which is in a wall, on the side of that wall that faces `from`.
fn own_side(lattice: &Lattice<'_>, from: Point, goal: Point, nearest: Cell) -> Option<Cell> {
    let (frame, region) = (lattice.frame, lattice.region(nearest));
    let farthest = distance(frame.centre(nearest), goal) + i64::from(OWN_SIDE);
    let line = [goal, from];
    let mut node = samples(&line, frame.pitch() / 2)
        .take_while(|&(_, at)| distance(at, goal) <= farthest)
        .map(|(_, at)| frame.node(at))
        .find(|&node| lattice.region(node) == region)?;
    let gap = |node: Cell| distance_squared(frame.centre(node), goal);
    loop {
        let [x, y] = node;
        let sides = [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]];
        match sides.into_iter().filter(|&side| lattice.has_room(side)).min_by_key(|&it| gap(it)) {
            Some(side) if gap(side) < gap(node) => node = side,
            _ => return Some(node),
        }
    }
}
