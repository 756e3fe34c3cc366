//! The `pathfinding` crate on a grid, at its best: nodes and costs are plain integers, the
//! heuristic is exact on open ground, and each cell's moves are worked out beforehand.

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
        let estimate = |&at: &i32| {
            let (x, y) = ((at % STRIDE).abs_diff(to[0]), (at / STRIDE).abs_diff(to[1]));
            x.abs_diff(y) * STRAIGHT + x.min(y) * DIAGONAL
        };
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
