//! Makes a town from a seed.

use std::ops::Range;

use lockstride_math::Rng;
use lockstride_world::map::Map;

use super::chance::{area, overlap, pick};
use super::land::Gait;
use super::landscape::Landscape;
use super::plan::{Aim, Command, FRIENDS, LOITERERS, OURS, RAIDERS, Town, Unit};
use crate::Block;
use crate::geometry::{distance, distance_to_area, wall_depth};

// A value that stands several times is that much more likely.
const RATES: [u32; 8] = [10, 10, 16, 20, 20, 20, 30, 60];
const RADII: [f64; 12] = [0.2, 0.3, 0.3, 0.3, 0.3, 0.3, 0.37, 0.4, 0.45, 0.5, 0.7, 1.1];
const SPEEDS: [f64; 8] = [1.5, 2.0, 2.4, 2.4, 3.0, 4.0, 6.0, 9.0];
const BAND_SIZES: [u32; 10] = [1, 1, 1, 1, 2, 3, 4, 6, 9, 14];
const RANGES: [f64; 4] = [0.5, 0.5, 1.5, 4.0];
/// Orders and buildings come within so many seconds of the start.
const BUSY_SECONDS: u32 = 6;

impl Town {
    /// The town that this seed stands for. An odd one has mixed ground, movement classes and gates.
    pub fn random(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let Layout { mut map, houses, gates } = Layout::random(&mut rng);
        let landscape = (seed % 2 == 1).then(|| Landscape::new(seed, &mut map));
        let rate = pick(&mut rng, &RATES);
        let mut builder = Builder { rng, town: Self::empty(map, rate), houses, gates, landscape };
        builder.add_standing_units();
        builder.add_buildings();
        let has_raiders = builder.rng.odds(1, 3);
        for _ in 0..builder.rng.range(2..=6) {
            builder.add_band(has_raiders);
        }
        if let Some(landscape) = &mut builder.landscape {
            landscape.add_edits(&mut builder.town, &builder.gates, BUSY_SECONDS * rate);
        }
        builder.town.commands.sort_by_key(|command| command.tick);
        builder.town
    }
}

struct Layout {
    map: Map,
    houses: Vec<[i32; 4]>,
    /// The openings in the town's wall. In a thick wall they are lanes.
    gates: Vec<[i32; 4]>,
}

impl Layout {
    fn random(rng: &mut Rng) -> Self {
        let size = [rng.range(20..=36), rng.range(20..=36)];
        let houses: Vec<_> = (0..rng.range(1..=14)).map(|_| area(rng, size, 1..=4)).collect();
        let (mut walls, mut gates) = (houses.clone(), Vec::new());
        if rng.odds(3, 4) {
            let across = rng.range(0..2_u32) as usize;
            let turned = |[x0, y0, x1, y1]: [i32; 4]| [[x0, y0, x1, y1], [y0, x0, y1, x1]][across];
            let thickness = pick(rng, &[1, 1, 1, 2, 4, 7]);
            let (from, length) = (rng.range(6..size[across] - thickness - 5), size[1 - across]);
            walls.push(turned([from, 0, from + thickness, length]));
            for _ in 0..rng.range(1..=3) {
                let width = pick(rng, &[1, 1, 2, 2, 3, 4]);
                let at = rng.range(0..=length - width);
                gates.push(turned([from, at, from + thickness, at + width]));
            }
        }
        let mut openings = gates.clone();
        if rng.odds(1, 5) {
            let yard @ [x0, y0, x1, y1] = area(rng, size, 5..=8);
            walls.push(yard);
            // Half of the yards have a door.
            openings.push([x0 + 1, y0 + 1, x1 - 1, y1 - 1]);
            openings.extend(rng.odds(1, 2).then_some([x0 + 2, y0, x0 + 3, y0 + 1]));
        }
        let map = Map::from_fn(size[0] as u32, size[1] as u32, |x, y| {
            let covers = |area: &[i32; 4]| overlap(*area, [x, y, x + 1, y + 1].map(|it| it as i32));
            openings.iter().any(covers) || !walls.iter().any(covers)
        });
        Self { map: map.expect("a town's size is one that a map can have"), houses, gates }
    }
}

struct Builder {
    rng: Rng,
    town: Town,
    houses: Vec<[i32; 4]>,
    gates: Vec<[i32; 4]>,
    landscape: Option<Landscape>,
}

impl Builder {
    /// Ranks and single units that never move, and idle allies.
    fn add_standing_units(&mut self) {
        for _ in 0..self.rng.range(0..=4) {
            let mut unit = self.unit(OURS);
            match self.rng.range(0..5) {
                0 => unit.holds = true,
                1 => (unit.holds, unit.team) = (true, RAIDERS),
                2 | 3 => unit.team = LOITERERS,
                _ => unit.speed = 0.0,
            }
            let along = pick(&mut self.rng, &[[1.0, 0.0], [0.0, 1.0], [0.8, 0.6], [-0.6, 0.8]]);
            let spacing = 2.0 * unit.radius + pick(&mut self.rng, &[0.02, 0.02, 0.3, 1.0]);
            let (count, middle) = (pick(&mut self.rng, &[1, 1, 3, 5, 12]), self.busy_spot());
            let first = self.town.units.len();
            for place in 0..count {
                let offset = spacing * f64::from(place - count / 2);
                self.place([0, 1].map(|axis| middle[axis] + along[axis] * offset), unit);
            }
            if unit.speed == 0.0 && self.town.units.len() > first && self.rng.odds(1, 3) {
                let aim = Aim::Point(self.point());
                self.command(0, first..first + 1, aim);
            }
        }
        for _ in 0..self.rng.range(0..=12) {
            let (unit, at) = (self.unit(OURS), self.busy_spot());
            self.place(at, unit);
        }
    }

    fn add_buildings(&mut self) {
        for _ in 0..self.rng.range(0..=4) {
            let site = area(&mut self.rng, self.town.size(), 2..=4);
            let gate = self.rng.choose(&self.gates).copied().filter(|_| self.rng.odds(1, 3));
            let area @ [x0, y0, x1, y1] = gate.unwrap_or(site);
            let tick = self.moment();
            let until = self.rng.odds(2, 3).then(|| tick + 1 + self.moment());
            let town = &mut self.town;
            let is_under = |it: &Unit| distance_to_area(it.start, area) < it.radius + 0.05;
            if (y0..y1).all(|y| {
                (x0..x1).all(|x| town.is_unbuilt([0, u32::MAX], x, y))
                    && !self.landscape.as_ref().is_some_and(|it| it.is_harbour(area))
            }) && !town.units.iter().any(|it| it.never_moves() && is_under(it))
            {
                town.buildings.push(Block { tick, until, area });
            }
        }
    }

    /// Units that start together and get their orders together.
    fn add_band(&mut self, has_raiders: bool) {
        let teams = [OURS, OURS, OURS, FRIENDS, RAIDERS, RAIDERS];
        let team = pick(&mut self.rng, if has_raiders { &teams } else { &teams[..4] });
        let (usual, is_mixed) = (self.unit(team), self.rng.odds(1, 5));
        let (count, corner) = (pick(&mut self.rng, &BAND_SIZES), self.free_point(&usual));
        let first = self.town.units.len();
        for place in 0..count {
            let unit = if is_mixed { self.unit(team) } else { usual };
            let offset =
                [place % 4, place / 4].map(|it| f64::from(it) * (2.0 * usual.radius + 0.3));
            self.place([corner[0] + offset[0], corner[1] + offset[1]], unit);
        }
        let units = first..self.town.units.len();
        let mut tick = if self.rng.odds(2, 3) { 0 } else { self.moment() / 2 };
        while !units.is_empty() {
            tick = self.order(tick, units.clone()) + 1 + self.moment() / 2;
            if tick > BUSY_SECONDS * self.town.rate || self.rng.odds(3, 4) {
                break;
            }
        }
    }

    /// Gives a random order, and returns the tick of its last click.
    fn order(&mut self, tick: u32, units: Range<usize>) -> u32 {
        let walker = self.town.units[units.start];
        let (goal, range) = (self.goal(&walker), pick(&mut self.rng, &RANGES));
        // Only earlier units are targets, so that none run after each other in a ring.
        let target = (units.start > 0).then(|| self.rng.range(0..units.start as u32) as usize);
        let aim = match (self.rng.range(0..12), target) {
            (0 | 1, _) => Aim::NearArea { area: pick(&mut self.rng, &self.houses), range },
            (2, Some(unit)) => Aim::NearUnit { unit, range },
            (3, Some(unit)) if self.town.units[unit].bars(&walker) => Aim::Chase(unit),
            (3 | 4, Some(unit)) => Aim::Follow(unit),
            (5 | 6, _) => {
                let count = self.rng.range(1..=3);
                let waypoints = (0..count).map(|_| self.goal(&walker)).collect();
                self.town.commands.push(Command { tick, units, waypoints, aim: Aim::Point(goal) });
                return tick;
            }
            (7, _) => return self.click(tick, units, goal),
            _ => Aim::Point(goal),
        };
        self.command(tick, units, aim);
        tick
    }

    fn click(&mut self, first: u32, units: Range<usize>, goal: [f64; 2]) -> u32 {
        let every = self.rng.range(1..=self.town.rate / 2);
        let spread = pick(&mut self.rng, &[0.0, 0.3, 1.0]);
        let (last, size) = (first + every * self.rng.range(2..=12), self.town.size());
        for tick in (first..=last).step_by(every as usize) {
            let spot = [0, 1].map(|axis| {
                let offset = spread * (2.0 * self.rng.fraction().to_f64() - 1.0);
                (goal[axis] + offset).clamp(0.0, size[axis].into())
            });
            self.command(tick, units.clone(), Aim::Point(spot));
        }
        last
    }

    fn command(&mut self, tick: u32, units: Range<usize>, aim: Aim) {
        self.town.commands.push(Command { tick, units, waypoints: Vec::new(), aim });
    }

    fn unit(&mut self, team: u8) -> Unit {
        let (radius, speed) = (pick(&mut self.rng, &RADII), pick(&mut self.rng, &SPEEDS));
        let gait = self.landscape.as_mut().map_or(Gait::Plain, |it| it.gait(radius));
        Unit { start: [0.0; 2], radius, speed, team, gait, holds: false }
    }

    /// Adds the unit, if there is room for it.
    fn place(&mut self, start: [f64; 2], unit: Unit) {
        if self.has_room(start, &unit) {
            self.town.units.push(Unit { start, ..unit });
        }
    }

    fn has_room(&self, at: [f64; 2], &Unit { radius, gait, .. }: &Unit) -> bool {
        wall_depth(|x, y| self.town.map_admits(gait, x, y), at, radius) == 0.0
            && self.town.units.iter().all(|it| distance(it.start, at) >= it.radius + radius)
    }

    fn moment(&mut self) -> u32 {
        self.rng.range(0..BUSY_SECONDS * self.town.rate)
    }

    /// Mostly free ground, but also walls, units, and where others are sent.
    fn goal(&mut self, walker: &Unit) -> [f64; 2] {
        let unit = self.rng.choose(&self.town.units).map(|it| it.start);
        let taken = self.rng.choose(&self.town.commands).map(|it| it.aim);
        match (self.rng.range(0..10), unit, taken) {
            (0, Some(start), _) => start,
            (1, _, Some(Aim::Point(goal))) => goal,
            (2 | 3, ..) => self.point(),
            _ => self.free_point(walker),
        }
    }

    /// Somewhere that walkers are likely to pass: in a gate, at a house's corner, or anywhere.
    fn busy_spot(&mut self) -> [f64; 2] {
        let [x0, y0, x1, y1] = pick(&mut self.rng, &self.houses).map(f64::from);
        match (self.rng.range(0..3), self.rng.choose(&self.gates).map(|it| it.map(f64::from))) {
            (0, Some([x0, y0, x1, y1])) => [x0.midpoint(x1), y0.midpoint(y1)],
            (1, _) => {
                [[x0 - 0.5, x1 + 0.5], [y0 - 0.5, y1 + 0.5]].map(|it| pick(&mut self.rng, &it))
            }
            _ => self.point(),
        }
    }

    fn free_point(&mut self, unit: &Unit) -> [f64; 2] {
        let tries: [_; 8] = std::array::from_fn(|_| match &mut self.landscape {
            Some(landscape) if unit.gait == Gait::Boat => landscape.point_in_lake(),
            _ => self.point(),
        });
        tries.into_iter().find(|&at| self.has_room(at, unit)).unwrap_or(tries[0])
    }

    /// A third are the centres of cells, which puts units exactly in line.
    fn point(&mut self) -> [f64; 2] {
        let is_centred = self.rng.odds(1, 3);
        self.town.size().map(|side| {
            let sixteenths = if is_centred { 8 } else { self.rng.range(0..16) };
            f64::from(self.rng.range(0..side)) + f64::from(sixteenths) / 16.0
        })
    }
}
