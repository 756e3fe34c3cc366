//! The paces of a whole map, for searches on demand, and the landmarks that guide those.
//!
//! The way between two nodes takes at least the difference of their times to a landmark. See Goldberg
//! and Harrelson, "Computing the Shortest Path: A* Search Meets Graph Theory", SODA 2005.

use super::grid::{Nodes, PaceGrid};
use super::search::{GridSearch, UNREACHED};
use crate::nav::geometry::{Area, Cell};
use crate::nav::regions::Regions;

pub(crate) const MOST_LANDMARKS: usize = 8;

/// Where the landmarks lie, in halves of the map's sides. The first are the most useful.
const PLACES: [[i32; 2]; MOST_LANDMARKS] =
    [[0, 0], [2, 0], [2, 2], [0, 2], [1, 0], [1, 2], [0, 1], [2, 1]];

pub(crate) struct Chart {
    pub(crate) grid: PaceGrid,
    /// By node, its cost from each landmark, or 0 if it has no way there. Empty without landmarks.
    bearings: Vec<[i16; MOST_LANDMARKS]>,
    /// The cost that 1 stands for in those.
    unit: u32,
}

impl Chart {
    /// The landmarks lie round the edge of the largest region.
    pub(crate) fn new(nodes: &Nodes<'_>, regions: &Regions, landmarks: usize) -> Self {
        let all = Area::of(nodes.room);
        let mut chart = Self { grid: PaceGrid::new(nodes, all), bearings: Vec::new(), unit: 0 };
        if landmarks == 0 {
            return chart;
        }
        let largest = (0..).zip(regions.sizes()).max_by_key(|&(_, size)| size).map(|it| it.0);
        let member = all.cells().find(|&it| nodes.room.get(it) && Some(regions.of(it)) == largest);
        let Some(member) = member else { return chart };
        chart.bearings = vec![[0; _]; chart.grid.paces.len()];
        let mut search = GridSearch::default();
        for (number, place) in PLACES.into_iter().enumerate().take(landmarks) {
            let place = [0, 1].map(|axis| ((all.end[axis] - 1) * place[axis] / 2) << 16);
            let (landmark, _) = regions.nearest(member, place, crate::nav::Size::of(1));
            let costs = search.flood(&chart.grid, landmark);
            if number == 0 {
                // No two nodes are farther apart than twice the farthest from this one.
                let farthest = costs.iter().filter(|&&it| it != UNREACHED).max().unwrap_or(&0);
                chart.unit = (farthest / (i16::MAX as u32 / 2) + 1).next_power_of_two();
            }
            let shift = chart.unit.ilog2();
            for (bearings, &cost) in chart.bearings.iter_mut().zip(costs) {
                let bearing = (cost >> shift).min(i16::MAX as u32) as i16;
                bearings[number] = if cost == UNREACHED { 0 } else { bearing };
            }
        }
        chart
    }

    /// As [`GridSearch::way`].
    pub(crate) fn way(
        &self,
        search: &mut GridSearch,
        start: Cell,
        goal: Cell,
    ) -> Option<Vec<Cell>> {
        let Some(ends) = self.bearings.get(self.grid.index(goal)) else {
            return search.way(&self.grid, start, goal);
        };
        search.guided_way(
            &self.grid,
            start,
            goal,
            #[inline(always)]
            |index| {
                let own = &self.bearings[index];
                let gaps: [i16; MOST_LANDMARKS] =
                    std::array::from_fn(|it| own[it].wrapping_sub(ends[it]).wrapping_abs());
                // Both were rounded down.
                ((gaps.into_iter().fold(1, i16::max) - 1) as u32).saturating_mul(self.unit)
            },
        )
    }
}
