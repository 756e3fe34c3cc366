//! Gives a random town its kinds of ground, its hills and its gates.

use lockstride_math::Rng;
use lockstride_world::map::{Cell, Map};

use super::chance::{area, overlap, pick};
use super::land::{GRASS, Gait, Paving, ROAD, SWAMP, Toll, WATER};
use super::plan::{KEEPERS, OURS, RAIDERS, Town, Unit};
use crate::geometry::{covers, distance_to_area};

/// It has random numbers of its own, so that the rest of a town is as it would be on flat ground.
pub(super) struct Landscape {
    rng: Rng,
    lake: [i32; 4],
    /// Water that is never built on, so that a boat always has somewhere to be.
    harbour: [i32; 4],
}

impl Landscape {
    /// Paints the `map`.
    pub(super) fn new(seed: u64, map: &mut Map) -> Self {
        let (mut rng, size) = (Rng::new(!seed), [map.width(), map.height()].map(|it| it as i32));

        let mut patches = Vec::new();
        for (kind, most) in [(SWAMP, 3), (WATER, 2), (ROAD, 3)] {
            for _ in 0..rng.range(0..=most) {
                let is_strip = kind == ROAD || rng.odds(1, 4);
                patches.push((
                    kind,
                    if is_strip { strip(&mut rng, size) } else { area(&mut rng, size, 2..=9) },
                ));
            }
        }
        let lake @ [x, y, ..] = area(&mut rng, size, 5..=14);
        let harbour = [x + 1, y + 1, x + 4, y + 4];
        patches.insert(0, (WATER, lake));
        // A hill has a cliff on three sides, and a slope on its left.
        let hill = Some(area(&mut rng, size, 6..=12)).filter(|&it| !overlap(it, lake));
        let (top, grade) = (rng.range(2..=4), rng.range(1..=2));
        let cell = |x, y| {
            let (x, y) = (x as i32, y as i32);
            let kind = patches.iter().rfind(|it| covers(it.1, x, y)).map_or(GRASS, |it| it.0);
            let height = hill
                .filter(|&it| covers(it, x, y))
                .map_or(0, |it| top.min((x - it[0] + 1) * grade));
            match map.is_open(x, y) {
                _ if covers(harbour, x, y) => Cell::ground(WATER),
                true => Cell::ground(kind).at_elevation(height as u8),
                false => Cell::wall(kind).at_elevation(height as u8),
            }
        };
        *map = Map::from_cells(map.width(), map.height(), cell).expect("the size is the same");
        Self { rng, lake, harbour }
    }

    pub(super) fn gait(&mut self, radius: f64) -> Gait {
        use Gait::{Boat, Foot, Hover, Plain, Wheels};
        let gaits = [Plain, Foot, Foot, Foot, Wheels, Wheels, Hover, Boat, Boat];
        pick(&mut self.rng, if radius > 1.0 { &gaits[..7] } else { &gaits })
    }

    pub(super) fn point_in_lake(&mut self) -> [f64; 2] {
        [0, 1].map(|axis| {
            f64::from(self.rng.range(16 * self.lake[axis]..16 * self.lake[axis + 2])) / 16.0
        })
    }

    pub(super) fn is_harbour(&self, area: [i32; 4]) -> bool {
        overlap(area, self.harbour)
    }

    /// Adds what changes within the first `ticks`. Some of the `openings` become gates.
    pub(super) fn add_edits(&mut self, town: &mut Town, openings: &[[i32; 4]], ticks: u32) {
        let (harbour, rng, size) = (self.harbour, &mut self.rng, town.size());
        let is_free = |area| {
            let is_under = |it: &Unit| distance_to_area(it.start, area) < it.radius + 0.05;
            !overlap(area, harbour) && !town.units.iter().any(|it| it.never_moves() && is_under(it))
        };
        for _ in 0..rng.range(0..=4) {
            let area = if rng.odds(1, 4) { strip(rng, size) } else { area(rng, size, 1..=6) };
            let paving = Paving { tick: rng.range(0..ticks), area, kind: rng.range(GRASS..=WATER) };
            town.pavings.extend(is_free(area).then_some(paving));
        }
        town.pavings.sort_by_key(|paving| paving.tick);
        for &area in openings {
            let tick = if rng.odds(2, 3) { 0 } else { rng.range(0..ticks) };
            let until = rng.odds(1, 4).then(|| tick + 1 + rng.range(0..ticks));
            let toll = Toll { tick, until, area, team: pick(rng, &[OURS, RAIDERS, KEEPERS]) };
            if rng.odds(2, 3)
                && is_free(area)
                && town.tolls.iter().all(|it| !overlap(it.area, area))
            {
                town.tolls.push(toll);
            }
        }
        let from = if rng.odds(1, 2) { 0 } else { rng.range(0..ticks) };
        town.pact = from..if rng.odds(1, 2) { u32::MAX } else { from + 1 + rng.range(0..ticks) };
    }
}

/// A band across the whole map.
fn strip(rng: &mut Rng, size: [i32; 2]) -> [i32; 4] {
    let [x0, y0, x1, y1] = area(rng, size, 1..=3);
    if rng.odds(1, 2) { [x0, 0, x1, size[1]] } else { [0, y0, size[0], y1] }
}
