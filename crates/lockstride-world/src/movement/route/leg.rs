//! One stretch of a group's way, as a flow field.

use std::fmt;
use std::sync::Arc;

use lockstride_state::Column;
use serde::{Deserialize, Serialize};

use super::body::{Gauge, Mover};
use super::field::{Field, Flow, STEP};
use super::ground::Ground;
use super::lattice::{length_of, samples};
use crate::nav::geometry::Area;
use crate::nav::mixed::PaceGrid;
use crate::scale::{Point, distance_squared};

/// A group is given its next leg once any of it is within this many nodes of the end of one.
const TURNOVER: u32 = 24;
/// What a node of a field over mixed ground counts as in the budget.
const MIXED_COST: u32 = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Leg {
    pub(super) mover: Mover,
    pub(super) gauge: Gauge,
    /// Where the goal was when the way was planned.
    pub(super) goal: Point,
    /// The range of that goal, less the unit's radius.
    pub(super) range: i32,
    /// Whether the way gets there.
    pub(super) reaches: bool,
    /// The nodes that the field covers.
    pub(super) window: Area,
    /// Those of them, row by row, where units stood or a slow gate is.
    pub(super) bars: Column<u32>,
    pub(super) finish: Finish,
    #[serde(skip)]
    pub(super) field: Marched,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Finish {
    /// A line across the way, so that a group keeps its width, and the way on from there.
    Line { ends: [Point; 2], onward: Vec<Point> },
    /// The places where the way ends: one, or one for each side of a building.
    Spots(Vec<Point>),
}

/// A leg's field, which clones share. A leg that has none is out of date.
#[derive(Clone, Default)]
pub(super) struct Marched(pub(super) Option<Arc<Field>>);

impl Leg {
    /// Makes the field, from the walls as they stand. Gives the cost in nodes.
    pub(super) fn march(&mut self, ground: &Ground) -> u32 {
        let walls = ground.walls_of(self.mover);
        let lattice = walls.lattice(self.gauge);
        let mut seeds: Vec<_> = match &self.finish {
            Finish::Line { ends, onward } => {
                let across = samples(ends, lattice.frame.pitch() / 2).map(|(_, at)| at);
                across.chain(onward.first().copied()).map(|at| lattice.frame.node(at)).collect()
            }
            Finish::Spots(spots) => {
                spots.iter().filter_map(|&spot| lattice.close_by(spot, 2, |_| true)).collect()
            }
        };
        let room = &lattice.room.rows;
        seeds.retain(|&seed| self.window.contains(seed) && room.get(seed));
        // Only the window may decide, as an edit elsewhere doesn't renew the field.
        let grid = walls.mixed_nodes(self.gauge).map(|nodes| PaceGrid::new(&nodes, self.window));
        let field = match grid.filter(|grid| !grid.is_uniform()) {
            Some(grid) => Field::march_mixed(lattice.frame, grid, self.window, &self.bars, &seeds),
            None => Field::march(lattice.frame, room, self.window, &self.bars, &seeds),
        };
        let cost = self.nodes() * if field.is_mixed() { MIXED_COST } else { 1 };
        self.field = Marched(Some(Arc::new(field)));
        cost
    }

    pub(super) fn nodes(&self) -> u32 {
        self.window.count() as u32
    }

    #[inline]
    pub(super) fn field(&self) -> Option<&Field> {
        self.field.0.as_deref()
    }

    #[inline]
    pub(super) fn flow(&self, at: Point) -> Option<Flow> {
        self.field()?.flow(at)
    }

    #[inline]
    pub(super) fn is_last(&self) -> bool {
        matches!(self.finish, Finish::Spots(_))
    }

    /// Whether a unit that is so far from the finish needs the next leg.
    #[inline]
    pub(super) fn is_nearly_over(&self, flow: Flow) -> bool {
        !self.is_last() && flow.distance < TURNOVER * STEP
    }

    /// The way on from the finish.
    pub(super) fn onward(&self) -> &[Point] {
        match &self.finish {
            Finish::Line { onward, .. } => onward,
            Finish::Spots(_) => &[],
        }
    }

    /// How far it is to the end of the way, from where the field reaches.
    pub(super) fn remaining(&self, at: Point) -> Option<i64> {
        let field = self.field()?;
        Some(field.span(field.flow(at)?.distance) + length_of(self.onward()))
    }

    /// The end of the way that is nearest to `at`, if this is its last leg.
    pub(super) fn spot(&self, at: Point) -> Option<Point> {
        let Finish::Spots(spots) = &self.finish else { return None };
        spots.iter().copied().min_by_key(|&spot| distance_squared(spot, at))
    }

    /// The whole way from `at` on.
    pub(super) fn way(&self, at: Point) -> Option<Vec<Point>> {
        let mut way = self.field()?.trace(at)?;
        way.extend(self.spot(*way.last()?));
        way.extend(self.onward());
        Some(way)
    }

    /// Every point that it stores.
    pub(super) fn points(&self) -> impl Iterator<Item = &Point> {
        let finish = match &self.finish {
            Finish::Line { ends, .. } => &ends[..],
            Finish::Spots(spots) => spots,
        };
        finish.iter().chain(self.onward()).chain([&self.goal])
    }
}

impl fmt::Debug for Marched {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.0.is_some() { "marched" } else { "not marched" })
    }
}
