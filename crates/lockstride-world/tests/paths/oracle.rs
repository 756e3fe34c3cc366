//! Generated terrain, and slow, obvious answers about it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use lockstride_math::{Fx, Rng, Vec2};
use lockstride_world::map::Map;
use lockstride_world::nav::Terrain;

pub(crate) type Cell = [i32; 2];

pub(crate) fn terrain(width: u32, height: u32, is_open: impl FnMut(u32, u32) -> bool) -> Terrain {
    Terrain::new(&Map::from_fn(width, height, is_open).unwrap())
}

/// Speckles and blocks, on a map whose sides are often about a multiple of 64.
pub(crate) fn generate(rng: &mut Rng) -> Terrain {
    let [width, height] =
        [(); 2].map(|()| *rng.choose(&[1, 7, 32, 45, 63, 64, 65, 128, 131]).unwrap());
    let speckles = *rng.choose(&[0, 0, 2, 10, 30]).unwrap();
    let mut terrain = terrain(width, height, |_, _| !rng.odds(speckles, 100));
    for _ in 0..rng.range(0..=width * height / 100) {
        edit(rng, &mut terrain);
    }
    terrain
}

pub(crate) fn edit(rng: &mut Rng, terrain: &mut Terrain) {
    let [x, y] = cell(rng, terrain);
    let [width, height] = *rng.choose(&[[30, 1], [1, 30], [4, 6], [2, 2]]).unwrap();
    let set = if rng.odds(1, 4) { Terrain::open } else { Terrain::block };
    let [left, top] = [x - width / 2, y - height / 2];
    set(terrain, [left, top, left + width, top + height]);
}

pub(crate) fn cell(rng: &mut Rng, terrain: &Terrain) -> Cell {
    [terrain.width(), terrain.height()].map(|side| rng.range(0..side as i32))
}

pub(crate) fn position(rng: &mut Rng, terrain: &Terrain) -> Vec2 {
    let [x, y] = cell(rng, terrain);
    Vec2::from_ints(x, y) + Vec2::new(rng.fraction(), rng.fraction())
}

/// A unit that fills a square of so many cells a side. Its place is the square's top left cell.
#[derive(Clone, Copy)]
pub(crate) struct Square(pub(crate) i32);

impl Square {
    pub(crate) fn random(rng: &mut Rng) -> Self {
        Self(*rng.choose(&[1, 1, 1, 2, 3, 4]).unwrap())
    }

    pub(crate) fn radius(self) -> Fx {
        Fx::from_ratio(self.0.into(), 2)
    }

    pub(crate) fn centre(self, [x, y]: Cell) -> Vec2 {
        Vec2::from_ints(x, y) + Vec2::splat(self.radius())
    }

    pub(crate) fn fits(self, terrain: &Terrain, [x, y]: Cell) -> bool {
        (0..self.0).all(|dy| (0..self.0).all(|dx| !terrain.is_wall(x + dx, y + dy)))
    }

    /// Dijkstra's algorithm: the length of the shortest path to every place that has one.
    pub(crate) fn lengths(self, terrain: &Terrain, from: Cell) -> BTreeMap<Cell, f64> {
        self.costs(terrain, from, &|_| 1.0)
    }

    /// The same where a step costs its length times the mean `pace` of its two places.
    pub(crate) fn costs(
        self,
        terrain: &Terrain,
        from: Cell,
        pace: &dyn Fn(Cell) -> f64,
    ) -> BTreeMap<Cell, f64> {
        let (mut lengths, mut queue) = (BTreeMap::new(), BinaryHeap::new());
        // The bits of positive floats are ordered as they are.
        queue.extend(self.fits(terrain, from).then_some(Reverse((0, from))));
        while let Some(Reverse((bits, [x, y]))) = queue.pop() {
            if lengths.contains_key(&[x, y]) {
                continue;
            }
            lengths.insert([x, y], f64::from_bits(bits));
            for [dx, dy] in [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]] {
                let to = [x + dx, y + dy];
                if !lengths.contains_key(&to)
                    && [to, [x + dx, y], [x, y + dy]].iter().all(|&cell| self.fits(terrain, cell))
                {
                    let length = f64::from_bits(bits)
                        + f64::from(dx * dx + dy * dy).sqrt() * pace([x, y]).midpoint(pace(to));
                    queue.push(Reverse((length.to_bits(), to)));
                }
            }
        }
        lengths
    }
}

/// How far a point is from the nearest wall, up to 3; minus its depth inside a wall cell.
pub(crate) fn wall_distance(terrain: &Terrain, [x, y]: [f64; 2]) -> f64 {
    let near = |v: f64| v.floor() as i32 - 3..=v.floor() as i32 + 3;
    let cells = near(y).flat_map(|y| near(x).map(move |x| [x, y]));
    cells.filter(|&[x, y]| terrain.is_wall(x, y)).fold(3.0, |least, [left, top]| {
        let outside = |v: f64, low: i32| (v - f64::from(low) - 0.5).abs() - 0.5;
        let (dx, dy) = (outside(x, left), outside(y, top));
        least.min(dx.max(0.0).hypot(dy.max(0.0)) + dx.max(dy).min(0.0))
    })
}

/// The least [`wall_distance`] along a line, too large by at most 0.02.
pub(crate) fn least_wall_distance(terrain: &Terrain, from: Vec2, to: Vec2) -> f64 {
    let ([x, y], [dx, dy]) = (from.to_f64(), (to - from).to_f64());
    let steps = (dx.hypot(dy) * 25.0) as i32 + 1;
    let shares = (0..=steps).map(|step| f64::from(step) / f64::from(steps));
    shares.map(|t| wall_distance(terrain, [x + dx * t, y + dy * t])).fold(f64::MAX, f64::min)
}
