//! What stands on each cell. Where a map says only that a cell is blocked, that is worked out here.

use archers_rules::{Ground, Landscape};
use lockstride::world::map::{Cell, Map};
use lockstride::world::nav::Terrain;

/// A clump of fewer blocked cells is a wood, unless it is thin.
const SMALLEST_ROCK: usize = 250;
const SMALLEST_RUIN: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cover {
    Open,
    Road,
    /// Trees that can be walked through.
    Forest,
    Swamp,
    /// Water that can be waded.
    Ford,
    Water,
    /// Trees that can't.
    Wood,
    Ruin,
    Rock,
    /// A wall that no clump has taken yet.
    Unnamed,
}

/// A value for each cell. Beyond the edge are the edge's values.
pub(super) struct Grid<T> {
    pub(super) size: [i32; 2],
    pub(super) cells: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub(super) fn from_fn(size: [i32; 2], value: impl Fn(i32, i32) -> T) -> Self {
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

    /// How much of each cell's surroundings passes `test`, out of 255; none if no cell does.
    pub(super) fn density(&self, test: impl Fn(T) -> bool) -> Option<Grid<u16>> {
        let is_anywhere = self.cells.iter().any(|&cell| test(cell));
        is_anywhere.then(|| self.blurred(|cell| 255 * u16::from(test(cell))))
    }

    /// The mean of `value` over each cell's surroundings.
    pub(super) fn blurred(&self, value: impl Fn(T) -> u16) -> Grid<u16> {
        let blur = |[a, b, c, d, e]: [u16; 5]| {
            let [a, b, c, d, e] = [a, b, c, d, e].map(u32::from);
            ((a + 3 * b + 4 * c + 3 * d + e) / 12) as u16
        };
        const AROUND: [i32; 5] = [-2, -1, 0, 1, 2];
        let across =
            Grid::from_fn(self.size, |x, y| blur(AROUND.map(|by| value(self.at(x + by, y)))));
        Grid::from_fn(self.size, |x, y| blur(AROUND.map(|by| across.at(x, y + by))))
    }

    #[inline]
    fn index(&self, x: i32, y: i32) -> usize {
        (y.min(self.size[1] - 1).max(0) * self.size[0] + x.min(self.size[0] - 1).max(0)) as usize
    }
}

pub(super) fn survey(map: &Map, landscape: Option<Landscape>) -> Grid<Cover> {
    let size = [map.width() as i32, map.height() as i32];
    let mut covers = match Ground::class_on(map) {
        Some(class) => {
            let footing = Terrain::new(map).for_class(&class);
            Grid::from_fn(size, |x, y| by_kind(map.cell(x, y), footing.is_wall(x, y)))
        }
        None => Grid::from_fn(size, |x, y| on_plain_map(map, landscape, x, y)),
    };
    // Where there are forests to walk through, no trees may look like them and be walls.
    let small = if covers.cells.contains(&Cover::Forest) { Cover::Rock } else { Cover::Wood };
    name_clumps(map, &mut covers, small);
    covers
}

fn by_kind(cell: Cell, is_impassable: bool) -> Cover {
    match (Ground::of(cell.kind()), cell.is_open()) {
        (_, true) if is_impassable => Cover::Rock,
        (Ground::Road, true) => Cover::Road,
        (Ground::Forest, true) => Cover::Forest,
        (Ground::Ford, true) => Cover::Ford,
        (Ground::Swamp, true) => Cover::Swamp,
        (_, true) => Cover::Open,
        (Ground::Water, false) => Cover::Water,
        (Ground::Rock, false) => Cover::Rock,
        (Ground::Ruin, false) => Cover::Ruin,
        (_, false) => Cover::Unnamed,
    }
}

/// A built-in map is plain in a file of version 1.
fn on_plain_map(map: &Map, landscape: Option<Landscape>, x: i32, y: i32) -> Cover {
    let is_wet = landscape.is_some_and(|it| it.is_water(map.width(), x as u32, y as u32));
    match (landscape, map.is_open(x, y)) {
        (_, true) if is_wet => Cover::Ford,
        (_, false) if is_wet => Cover::Water,
        (_, true) => Cover::Open,
        (Some(Landscape::Ruins), false) => Cover::Ruin,
        (Some(_), false) => Cover::Wood,
        (None, false) => Cover::Unnamed,
    }
}

/// Thin clumps are masonry, and large ones rock.
fn name_clumps(map: &Map, covers: &mut Grid<Cover>, small: Cover) {
    let (width, mut clump) = (covers.size[0], Vec::new());
    let place = |index: u32| (index as i32 % width, index as i32 / width);
    for first in 0..covers.cells.len() {
        if covers.cells[first] != Cover::Unnamed {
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
                if covers.cells[index] == Cover::Unnamed {
                    covers.cells[index] = Cover::Rock;
                    clump.push(index as u32);
                }
            }
            next += 1;
        }
        let cover = match clump.len() {
            cells if cells >= SMALLEST_RUIN && inner * 6 < cells => Cover::Ruin,
            cells if cells < SMALLEST_ROCK => small,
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
    fn a_built_in_map_of_version_1_keeps_its_rivers_and_woods() {
        let today = Landscape::Fords.map(192).unwrap();
        let plain = Map::from_fn(192, 192, |x, y| today.is_open(x as i32, y as i32)).unwrap();
        let covers = survey(&plain, Landscape::of(&plain)).cells;
        assert!([Cover::Water, Cover::Ford, Cover::Wood].iter().all(|it| covers.contains(it)));
    }

    #[test]
    fn a_cliff_is_rock_and_a_small_wall_is_no_wood_where_there_is_forest() {
        let map = Map::from_cells(16, 3, |x, y| match (x, y) {
            (0, _) => Ground::Forest.cell(),
            (3, 1) => Cell::wall(0),
            (8.., _) => Cell::ground(0).at_elevation(9),
            _ => Cell::ground(0),
        });
        let covers = survey(&map.unwrap(), None);
        let found = [0, 3, 7, 8, 9].map(|x| covers.at(x, 1));
        assert_eq!(found, [Cover::Forest, Cover::Rock, Cover::Open, Cover::Rock, Cover::Open]);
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
