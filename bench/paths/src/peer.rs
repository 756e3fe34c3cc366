//! The `pathfinding` crate on a grid, at its best: nodes and costs are plain integers, the
//! heuristic is exact on open ground, and each cell's moves are worked out beforehand.

use lockstride_world::MoveClass;
use lockstride_world::map::Map;
use pathfinding::prelude::{astar, dijkstra_all};

/// Their ratio is the square root of 2 to nine digits.
const STRAIGHT: u32 = 13_860;
const DIAGONAL: u32 = 19_601;

const STEPS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];

/// A node is its row times this, plus its column.
const STRIDE: i32 = Map::MAX_SIDE as i32;

pub(crate) struct Grid {
    width: i32,
    /// For each cell, a bit for each of `STEPS` that can be taken.
    moves: Vec<u8>,
}

impl Grid {
    pub(crate) fn new(map: &Map) -> Self {
        let width = map.width() as i32;
        let moves = (0..width * map.height() as i32).map(|index| {
            let (x, y) = (index % width, index / width);
            STEPS.iter().rev().fold(0, |moves, [dx, dy]| {
                let open =
                    map.is_open(x + dx, y + dy) && map.is_open(x + dx, y) && map.is_open(x, y + dy);
                moves << 1 | u8::from(open)
            })
        });
        Self { width, moves: moves.collect() }
    }

    /// The length of the shortest path, in cells.
    pub(crate) fn shortest(&self, from: [i32; 2], to: [i32; 2]) -> Option<f64> {
        let estimate = |&at: &i32| octile(at, to);
        let (_, cost) =
            astar(&node(from), |&at| self.successors(at), estimate, |&at| at == node(to))?;
        Some(cells(cost))
    }

    /// Finds the way to `goal` from everywhere, and gives a function that reads its length.
    pub(crate) fn field(&self, goal: [i32; 2]) -> impl Fn([i32; 2]) -> Option<f64> {
        let parents = dijkstra_all(&node(goal), |&at| self.successors(at));
        move |cell| {
            let cost = parents.get(&node(cell)).map(|&(_, cost)| cost);
            cost.or((cell == goal).then_some(0)).map(cells)
        }
    }

    fn successors(&self, at: i32) -> impl Iterator<Item = (i32, u32)> + use<> {
        let mut moves = self.moves[(at / STRIDE * self.width + at % STRIDE) as usize];
        std::iter::from_fn(move || {
            let index = moves.trailing_zeros() as usize;
            let step = *STEPS.get(index)?;
            moves &= moves - 1;
            Some((at + node(step), if index < 4 { STRAIGHT } else { DIAGONAL }))
        })
    }
}

fn node([x, y]: [i32; 2]) -> i32 {
    y * STRIDE + x
}

fn cells(cost: u32) -> f64 {
    f64::from(cost) / f64::from(STRAIGHT)
}

/// The same on mixed ground. Its heuristic is exact on open ground of the quickest kind.
pub(crate) struct MixedGrid {
    grid: Grid,
    /// For each cell, 1000 ÷ its share of full speed.
    paces: Vec<u32>,
    least: u32,
}

impl MixedGrid {
    /// The `class` crosses all open cells.
    pub(crate) fn new(map: &Map, class: &MoveClass) -> Self {
        let grid = Grid::new(map);
        let kinds =
            (0..grid.moves.len() as i32).map(|it| map.kind(it % grid.width, it / grid.width));
        let paces: Vec<_> =
            kinds.map(|kind| (1000.0 / class.share(kind).to_f64()).round() as u32).collect();
        Self { grid, least: paces.iter().copied().min().unwrap_or(0), paces }
    }

    /// The least cost, in cells at full speed.
    pub(crate) fn least_cost(&self, from: [i32; 2], to: [i32; 2]) -> Option<f64> {
        let pace =
            |at: i32| u64::from(self.paces[(at / STRIDE * self.grid.width + at % STRIDE) as usize]);
        let successors = |&at: &i32| {
            let own = pace(at);
            self.grid
                .successors(at)
                .map(move |(next, step)| (next, u64::from(step) * (own + pace(next))))
        };
        let estimate = |&at: &i32| u64::from(octile(at, to)) * u64::from(2 * self.least);
        let (_, cost) = astar(&node(from), successors, estimate, |&at| at == node(to))?;
        Some(cost as f64 / f64::from(STRAIGHT * 2000))
    }
}

fn octile(at: i32, to: [i32; 2]) -> u32 {
    let (x, y) = ((at % STRIDE).abs_diff(to[0]), (at / STRIDE).abs_diff(to[1]));
    x.abs_diff(y) * STRAIGHT + x.min(y) * DIAGONAL
}
