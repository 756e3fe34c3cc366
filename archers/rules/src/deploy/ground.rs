//! Flood fills over a map: where the battle is fought, and how far each cell is from the front.

use lockstride::world::map::Map;

pub(super) type Cell = [i16; 2];

/// Cells along the side of the squares by which open ground is counted.
const SQUARE: usize = 8;

/// A value for each cell of a map.
pub(super) struct Grid<T> {
    width: usize,
    values: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub(super) fn new(map: &Map, value: T) -> Self {
        let width = map.width() as usize;
        Self { width, values: vec![value; width * map.height() as usize] }
    }

    pub(super) fn at(&mut self, [x, y]: Cell) -> &mut T {
        &mut self.values[y as usize * self.width + x as usize]
    }
}

/// The open cells that share a side with `cell`.
pub(super) fn neighbours(map: &Map, [x, y]: Cell) -> impl Iterator<Item = Cell> {
    let around = [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]];
    around.into_iter().filter(|&[x, y]| map.is_open(x.into(), y.into()))
}

/// The largest set of open cells that hang together.
pub(super) fn largest_region(map: &Map) -> Vec<Cell> {
    let (mut seen, mut largest) = (Grid::new(map, false), Vec::new());
    for y in 0..map.height() as i16 {
        for x in 0..map.width() as i16 {
            if map.is_open(x.into(), y.into()) && !*seen.at([x, y]) {
                let region = flood(map, [x, y], usize::MAX, &mut seen);
                if region.len() > largest.len() {
                    largest = region;
                }
            }
        }
    }
    largest
}

/// The `size` cells of a region that lie around its roomiest part, from the middle outwards.
pub(super) fn battlefield(map: &Map, region: &[Cell], size: usize) -> Vec<Cell> {
    let heart = roomiest(map, region, size);
    let start = region.iter().copied().min_by_key(|&cell| distance_squared(cell, heart));
    let mut seen = Grid::new(map, false);
    start.map_or_else(Vec::new, |start| flood(map, start, size, &mut seen))
}

pub(super) fn distance_squared(a: Cell, b: Cell) -> i32 {
    [0, 1].map(|axis| i32::from(a[axis] - b[axis]).pow(2)).iter().sum()
}

fn flood(map: &Map, start: Cell, limit: usize, seen: &mut Grid<bool>) -> Vec<Cell> {
    let (mut cells, mut next) = (vec![start], 0);
    *seen.at(start) = true;
    while next < cells.len() && cells.len() < limit {
        for cell in neighbours(map, cells[next]) {
            if !std::mem::replace(seen.at(cell), true) {
                cells.push(cell);
            }
        }
        next += 1;
    }
    cells.truncate(limit);
    cells
}

/// The centre of the box of about `size` cells that holds the most of a region. The middle of the
/// map wins unless another spot is clearly roomier.
fn roomiest(map: &Map, region: &[Cell], size: usize) -> Cell {
    let [columns, rows] = [map.width(), map.height()].map(|it| (it as usize).div_ceil(SQUARE));
    // The region's cells above and to the left of each corner of a square.
    let mut sums = vec![vec![0_i64; columns + 1]; rows + 1];
    for &[x, y] in region {
        sums[y as usize / SQUARE + 1][x as usize / SQUARE + 1] += 1;
    }
    for y in 1..=rows {
        for x in 1..=columns {
            sums[y][x] += sums[y - 1][x] + sums[y][x - 1] - sums[y - 1][x - 1];
        }
    }
    let half = size.isqrt().div_ceil(2 * SQUARE);
    let room = |[x, y]: Cell| {
        let [x, y] = [x, y].map(|it| it as usize / SQUARE);
        let [x0, y0] = [x, y].map(|it| it.saturating_sub(half));
        let (x1, y1) = ((x + half).min(columns), (y + half).min(rows));
        sums[y1][x1] - sums[y0][x1] - sums[y1][x0] + sums[y0][x0]
    };
    let middle = [map.width(), map.height()].map(|it| (it / 2) as i16);
    let corners = (0..rows).flat_map(|y| (0..columns).map(move |x| [x, y]));
    let best =
        corners.map(|corner| corner.map(|it| (it * SQUARE) as i16)).max_by_key(|&it| room(it));
    best.filter(|&best| room(best) * 9 > room(middle) * 10).unwrap_or(middle)
}
