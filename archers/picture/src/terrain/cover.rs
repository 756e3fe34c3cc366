//! What stands on each cell. A map says only which cells are blocked, so the rest is worked out here.

use archers_rules::Landscape;
use lockstride::world::map::Map;

/// A clump of fewer blocked cells is a wood, unless it is thin.
const SMALLEST_ROCK: usize = 250;
const SMALLEST_RUIN: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cover {
    Open,
    /// Water that can be waded.
    Ford,
    Water,
    Wood,
    Ruin,
    Rock,
}

/// A value for each cell. Beyond the edge are the edge's values.
pub(super) struct Grid<T> {
    pub(super) size: [i32; 2],
    pub(super) cells: Vec<T>,
}

impl<T: Copy> Grid<T> {
    fn from_fn(size: [i32; 2], value: impl Fn(i32, i32) -> T) -> Self {
        let mut cells = Vec::with_capacity((size[0] * size[1]) as usize);
        for y in 0..size[1] {
            cells.extend((0..size[0]).map(|x| value(x, y)));
        }
        Self { size, cells }
    }

    #[inline]
    pub(super) fn at(&self, x: i32, y: i32) -> T {
        self.cells[self.index(x, y)]
    }

    /// `weight` of the four cells around a point, blended.
    #[inline]
    pub(super) fn sample(&self, x: f32, y: f32, weight: impl Fn(T) -> f32) -> f32 {
        // Shifted, so that casts round down just beyond the edge too.
        let (x, y) = (x + 7.5, y + 7.5);
        let (column, row) = (x as i32, y as i32);
        let (right, down) = (x - column as f32, y - row as f32);
        let line = |row| {
            weight(self.at(column - 8, row)) * (1.0 - right)
                + weight(self.at(column - 7, row)) * right
        };
        line(row - 8) * (1.0 - down) + line(row - 7) * down
    }

    /// How much of each cell's surroundings passes `test`, out of 255.
    pub(super) fn density(&self, test: impl Fn(T) -> bool) -> Grid<u8> {
        let blur = |value: &dyn Fn(i32) -> u8| {
            let weighted = [1, 3, 4, 3, 1].into_iter().zip(-2..);
            (weighted.map(|(weight, by)| weight * u32::from(value(by))).sum::<u32>() / 12) as u8
        };
        let across =
            Grid::from_fn(self.size, |x, y| blur(&|by| 255 * u8::from(test(self.at(x + by, y)))));
        Grid::from_fn(self.size, |x, y| blur(&|by| across.at(x, y + by)))
    }

    #[inline]
    fn index(&self, x: i32, y: i32) -> usize {
        (y.min(self.size[1] - 1).max(0) * self.size[0] + x.min(self.size[0] - 1).max(0)) as usize
    }
}

pub(super) fn survey(map: &Map, landscape: Option<Landscape>) -> Grid<Cover> {
    let size = [map.width() as i32, map.height() as i32];
    let mut covers = Grid::from_fn(size, |x, y| match landscape {
        Some(it) if it.is_water(map.width(), x as u32, y as u32) => {
            if map.is_open(x, y) {
                Cover::Ford
            } else {
                Cover::Water
            }
        }
        _ if map.is_open(x, y) => Cover::Open,
        Some(Landscape::Ruins) => Cover::Ruin,
        Some(_) => Cover::Wood,
        // For now: it marks the cells that no clump has taken yet.
        None => Cover::Water,
    });
    if landscape.is_none() {
        name_clumps(map, &mut covers);
    }
    covers
}

/// Thin clumps are masonry, small ones woods, and the rest rock.
fn name_clumps(map: &Map, covers: &mut Grid<Cover>) {
    let (width, mut clump) = (covers.size[0], Vec::new());
    let place = |index: u32| (index as i32 % width, index as i32 / width);
    for first in 0..covers.cells.len() {
        if covers.cells[first] != Cover::Water {
            continue;
        }
        covers.cells[first] = Cover::Rock;
        clump.clear();
        clump.push(first as u32);
        let (mut next, mut inner) = (0, 0);
        while let Some((x, y)) = clump.get(next).copied().map(place) {
            let around = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
            inner += usize::from(around.iter().all(|&(x, y)| !map.is_open(x, y)));
            for index in around.map(|(x, y)| covers.index(x, y)) {
                if covers.cells[index] == Cover::Water {
                    covers.cells[index] = Cover::Rock;
                    clump.push(index as u32);
                }
            }
            next += 1;
        }
        let cover = match clump.len() {
            cells if cells >= SMALLEST_RUIN && inner * 6 < cells => Cover::Ruin,
            cells if cells < SMALLEST_ROCK => Cover::Wood,
            _ => Cover::Rock,
        };
        clump.iter().for_each(|&index| covers.cells[index as usize] = cover);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_blocked_cells_of_any_map_are_told_apart_by_their_shape() {
        let is_blocked = |x, y| x < 10 || x == 20 || (30..35).contains(&x) && (30..35).contains(&y);
        let map = Map::from_fn(48, 40, |x, y| !is_blocked(x, y)).unwrap();
        let covers = survey(&map, Landscape::of(&map));
        let found = [5, 15, 20, 32].map(|x| covers.at(x, 32));
        assert_eq!(found, [Cover::Rock, Cover::Open, Cover::Ruin, Cover::Wood]);
    }

    #[test]
    fn only_the_fords_have_water() {
        for landscape in Landscape::ALL {
            let map = landscape.map(192).unwrap();
            assert_eq!(Landscape::of(&map), Some(landscape));
            let has_water = survey(&map, Some(landscape)).cells.contains(&Cover::Water);
            assert_eq!(has_water, landscape == Landscape::Fords);
        }
    }
}
