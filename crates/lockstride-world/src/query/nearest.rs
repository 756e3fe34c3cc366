//! The nearest unit to a point, and the nearest enemy of every unit at once.

use std::sync::atomic::{AtomicUsize, Ordering};

use lockstride_math::{Fx, Vec2};

use super::filter::{Filter, Sieve, to_point};
use crate::bodies::Bodies;
use crate::scale::NONE;
use crate::scale::{OFFSET_SHIFT, Point, distance_squared};
use crate::simd::{Backend, Kernel, LANES, Lanes, pack};
use crate::tiles::{Bin, TILE_SHIFT};
use crate::{Layers, Team, UnitId, World};

/// From a position in a search to its tile.
const TO_TILE: i32 = TILE_SHIFT - OFFSET_SHIFT;
/// Units that look farther than this search one by one: a batch keeps positions in `i16`.
const LONGEST_BATCHED: i32 = 256 << 6;
/// A thread takes so many bins at a time.
const BINS_A_TURN: usize = 32;

impl World {
    /// The unit whose centre is nearest to `point`, within `range`.
    ///
    /// Positions and the range are rounded down to 1/64 cell, and a tie goes to the lowest index.
    pub fn nearest(&self, point: Vec2, range: Fx, filter: Filter) -> Option<UnitId> {
        let bodies = &self.bodies();
        let slot = bodies.nearest(
            rounded(to_point(point)),
            to_range(range)?,
            Sieve::new(bodies, filter),
        )?;
        Some(bodies.id(slot))
    }

    /// The [`nearest`](Self::nearest) enemy of a unit, among those in any of `layers`.
    pub fn nearest_enemy(&self, id: UnitId, range: Fx, layers: Layers) -> Option<UnitId> {
        self.nearest(
            self.position(id)?,
            range,
            Filter::ANY.enemies_of(self.team(id)?).layers(layers),
        )
    }

    /// [`nearest_enemy`](Self::nearest_enemy) for every unit, many times faster than asking for each.
    ///
    /// `range` says how far each unit looks, and a unit with `None` is skipped. `found` gets one
    /// entry for each slot: the enemy at the index of the unit that looked, or [`UnitId::NONE`].
    ///
    /// ```
    /// # use lockstride_math::{Vec2, fx};
    /// # use lockstride_world::{Layers, Team, UnitSpec, World, map::Map};
    /// # let mut world = World::new(&Map::from_fn(32, 32, |_, _| true)?);
    /// let spec = UnitSpec::new(fx!(0.4), fx!(3));
    /// let archer = world.spawn(Vec2::from_ints(4, 4), &spec)?;
    /// let foe = world.spawn(Vec2::from_ints(9, 4), &spec.team(Team::new(1)))?;
    ///
    /// let mut targets = Vec::new();
    /// world.nearest_enemies(Layers::ALL, |_| Some(fx!(8)), &mut targets);
    /// assert_eq!(targets[archer.index() as usize], foe);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn nearest_enemies(
        &self,
        layers: Layers,
        mut range: impl FnMut(UnitId) -> Option<Fx>,
        found: &mut Vec<UnitId>,
    ) {
        let bodies = &self.bodies();
        found.clear();
        found.resize(bodies.ids.slot_count(), UnitId::NONE);
        // Until a unit's entry is known, its generation holds the range plus one.
        let mut longest = 0;
        for id in bodies.ids.iter() {
            let Some(range) = range(id).and_then(to_range) else { continue };
            if range > LONGEST_BATCHED {
                let range = Fx::from_raw(i64::from(range) << OFFSET_SHIFT);
                found[id.index() as usize] =
                    self.nearest_enemy(id, range, layers).unwrap_or(UnitId::NONE);
            } else {
                found[id.index() as usize] = UnitId::new(NONE, range as u32 + 1);
                longest = longest.max(range);
            }
        }
        let mut pairs = Vec::new();
        let range = |slot: usize| {
            let entry = Some(found[slot]).filter(|it| it.index() == NONE)?;
            Some(entry.generation().checked_sub(1)? as i32)
        };
        self.search_in_batches(
            Search { layers, longest, is_due: &|_| true, range: &range },
            &mut pairs,
        );
        found.iter_mut().filter(|id| id.index() == NONE).for_each(|id| *id = UnitId::NONE);
        pairs.into_iter().for_each(|(id, enemy)| found[id.index() as usize] = enemy);
    }

    /// As [`nearest_enemies`](Self::nearest_enemies), at a cost that follows the fronts and not the
    /// armies. `found` gets each unit that has found an enemy, with that enemy, by ascending index.
    ///
    /// Only those look who are in a square of 8 by 8 cells that `is_due`, which is asked with the
    /// square's first cell. So a game can spread the work over several ticks. No unit looks farther
    /// than `longest`, or than 256 cells, and `range` is asked only about those that may have an enemy
    /// that near. Both are called in any order, and on any of the world's threads.
    pub fn find_targets(
        &self,
        layers: Layers,
        longest: Fx,
        is_due: impl Fn([i32; 2]) -> bool + Sync,
        range: impl Fn(UnitId) -> Option<Fx> + Sync,
        found: &mut Vec<(UnitId, UnitId)>,
    ) {
        found.clear();
        let Some(longest) = to_range(longest).map(|it| it.min(LONGEST_BATCHED)) else { return };
        let bodies = self.bodies();
        let range = |slot| Some(to_range(range(bodies.id(slot))?)?.min(longest));
        let is_due = |tile: [i32; 2]| is_due(tile.map(|it| it << (TILE_SHIFT - 16)));
        self.search_in_batches(Search { layers, longest, is_due: &is_due, range: &range }, found);
        found.sort_unstable_by_key(|(id, _)| id.index());
    }

    fn search_in_batches(&self, search: Search<'_>, found: &mut Vec<(UnitId, UnitId)>) {
        let (bodies, simd, next) = (&self.bodies(), self.simd, &AtomicUsize::new(0));
        let mut more = vec![Vec::new(); self.workers.count() - 1];
        self.workers.run([&mut *found].into_iter().chain(&mut more), |found| {
            let (seekers, enemies) = Default::default();
            simd.run(Batch { bodies, search, next, found, seekers, enemies });
        });
        found.extend(more.into_iter().flatten());
    }
}

/// Who looks for enemies, and how far.
#[derive(Clone, Copy)]
struct Search<'a> {
    layers: Layers,
    longest: i32,
    /// By tile.
    is_due: &'a (dyn Fn([i32; 2]) -> bool + Sync),
    /// By slot.
    range: &'a (dyn Fn(usize) -> Option<i32> + Sync),
}

#[inline]
fn rounded(at: Point) -> Point {
    at.map(|it| it >> OFFSET_SHIFT)
}

#[inline]
fn to_range(range: Fx) -> Option<i32> {
    (range >= Fx::ZERO).then(|| (range.raw() >> OFFSET_SHIFT).min(1 << 21) as i32)
}

/// The tiles that are `ring` tiles from `centre`, and no farther off the map than its corners.
fn ring([x, y]: [i32; 2], ring: i32, last: [i32; 2]) -> impl Iterator<Item = [i32; 2]> {
    ((y - ring).max(0)..=(y + ring).min(last[1])).flat_map(move |row| {
        let whole = (row - y).abs() == ring;
        let (left, right) =
            if whole { ((x - ring).max(0), (x + ring).min(last[0])) } else { (x - ring, x + ring) };
        (left..=right)
            .step_by(if whole { 1 } else { 2 * ring as usize })
            .map(move |column| [column, row])
    })
}

/// The least distance, squared, between two boxes.
#[inline]
fn gap_squared([a_low, a_high]: [Point; 2], [b_low, b_high]: [Point; 2]) -> i64 {
    distance_squared(
        [0, 1].map(|axis| (a_low[axis] - b_high[axis]).max(b_low[axis] - a_high[axis]).max(0)),
        [0; 2],
    )
}

#[inline]
fn tile_box(tile: [i32; 2]) -> [Point; 2] {
    [tile.map(|it| it << TO_TILE), tile.map(|it| ((it + 1) << TO_TILE) - 1)]
}

/// No unit in a ring is nearer than this, squared, to one in the tile at its centre.
fn ring_gap_squared(ring: i32) -> i64 {
    i64::from((ring - 1).max(0) << TO_TILE).pow(2)
}

impl Bodies<'_> {
    fn nearest(&self, at: Point, range: i32, sieve: Sieve) -> Option<usize> {
        let (centre, last) = (at.map(|it| it >> TO_TILE), self.tiles.last());
        let rings = (0..2).map(|axis| centre[axis].max(last[axis] - centre[axis])).max()?;
        let mut best = (i64::from(range).pow(2), usize::MAX);
        for number in 0..=rings {
            if ring_gap_squared(number) > best.0 {
                break;
            }
            for bin in ring(centre, number, last).filter_map(|tile| self.tiles.bin(tile)) {
                if gap_squared([at; 2], tile_box(bin.tile)) <= best.0 {
                    for slot in sieve.sift(self, bin) {
                        best = best.min((distance_squared(at, rounded(self.position(slot))), slot));
                    }
                }
            }
        }
        (best.1 != usize::MAX).then_some(best.1)
    }
}

/// Searches for the units of one team in one tile at a time, outwards ring by ring.
struct Batch<'a> {
    bodies: &'a Bodies<'a>,
    search: Search<'a>,
    /// The first bin that no thread has taken.
    next: &'a AtomicUsize,
    found: &'a mut Vec<(UnitId, UnitId)>,
    seekers: Seekers,
    /// Position and slot.
    enemies: Vec<[i32; 2]>,
}

/// Columns of the units that search together. All but `slots` are padded to whole vectors.
#[derive(Default)]
struct Seekers {
    slots: Vec<usize>,
    positions: Vec<i32>,
    /// The distance to beat, squared, and who is at it.
    distances: Vec<i32>,
    nearest: Vec<i32>,
}

impl Kernel for Batch<'_> {
    #[inline(always)]
    fn run<B: Backend>(mut self) {
        let bodies = self.bodies;
        let (next, Search { longest, is_due, .. }) = (self.next, self.search);
        let turns = std::iter::repeat_with(|| next.fetch_add(BINS_A_TURN, Ordering::Relaxed));
        let turns = turns.take_while(|&first| first < bodies.tiles.bin_count());
        let bins = turns.flat_map(|first| bodies.tiles.bins_from(first, BINS_A_TURN));
        for bin in bins.filter(|bin| is_due(bin.tile)) {
            let [low, high] = tile_box(bin.tile);
            let [low, high] = [low.map(|it| it - longest), high.map(|it| it + longest)];
            let present =
                bodies.tiles.teams_in(low.map(|it| it >> TO_TILE), high.map(|it| it >> TO_TILE));
            let mut teams = bin.teams;
            while teams != 0 {
                let team = Team::new(teams.trailing_zeros() as u8);
                teams &= teams - 1;
                if present & !bodies.alliances.of(team.number()) != 0 {
                    self.search::<B>(bin, team);
                }
            }
        }
    }
}

impl Batch<'_> {
    #[inline(always)]
    fn search<B: Backend>(&mut self, home: &Bin, team: Team) {
        let bodies = self.bodies;
        let Some(bounds) = self.seekers.collect(bodies, home, team, self.search.range) else {
            return;
        };
        let sieve = Sieve::new(bodies, Filter::ANY.enemies_of(team).layers(self.search.layers));
        let mut worst = self.seekers.worst();
        for number in 0.. {
            if ring_gap_squared(number) > worst {
                break;
            }
            for tile in ring(home.tile, number, bodies.tiles.last()) {
                let Some(bin) = bodies.tiles.bin(tile).filter(|bin| bin.teams & sieve.teams != 0)
                else {
                    continue;
                };
                if gap_squared(bounds, tile_box(tile)) > worst {
                    continue;
                }
                self.enemies.clear();
                for slot in sieve.sift(bodies, bin) {
                    let at = rounded(bodies.position(slot));
                    if gap_squared(bounds, [at; 2]) <= worst {
                        self.enemies.push([pack(at[0], at[1]), slot as i32]);
                    }
                }
                self.seekers.compare::<B>(&self.enemies);
                worst = self.seekers.worst();
            }
        }
        for (&slot, &nearest) in self.seekers.slots.iter().zip(&self.seekers.nearest) {
            if nearest != i32::MAX {
                self.found.push((bodies.id(slot), bodies.id(nearest as usize)));
            }
        }
    }
}

impl Seekers {
    /// Takes the units of `team` in `bin` that look for an enemy, and returns their bounds.
    #[inline]
    fn collect(
        &mut self,
        bodies: &Bodies<'_>,
        bin: &Bin,
        team: Team,
        range: &dyn Fn(usize) -> Option<i32>,
    ) -> Option<[Point; 2]> {
        let Self { slots, positions, distances, nearest } = self;
        slots.clear();
        positions.clear();
        distances.clear();
        let ([mut low, mut high], is_alone) =
            ([[i32::MAX; 2], [0; 2]], bin.teams.is_power_of_two());
        for slot in bin.slots.iter().map(|&slot| slot as usize) {
            if (is_alone || bodies.team[slot] == team.number())
                && let Some(range) = range(slot)
            {
                let at = rounded(bodies.position(slot));
                (low, high) = (
                    [0, 1].map(|axis| low[axis].min(at[axis])),
                    [0, 1].map(|axis| high[axis].max(at[axis])),
                );
                slots.push(slot);
                positions.push(pack(at[0], at[1]));
                distances.push(range.pow(2));
            }
        }
        let len = slots.len().next_multiple_of(LANES);
        positions.resize(len, 0);
        distances.resize(len, -1);
        nearest.clear();
        nearest.resize(len, i32::MAX);
        (len > 0).then_some([low, high])
    }

    #[inline(always)]
    fn worst(&self) -> i64 {
        self.distances[..self.slots.len()].iter().fold(0, |worst, &it| worst.max(it)).into()
    }

    #[inline(always)]
    fn compare<B: Backend>(&mut self, enemies: &[[i32; 2]]) {
        for at in (0..self.positions.len()).step_by(LANES) {
            let positions = Lanes::<B>::load(&self.positions, at);
            let (mut least, mut nearest) =
                (Lanes::<B>::load(&self.distances, at), Lanes::<B>::load(&self.nearest, at));
            for &[position, slot] in enemies {
                let apart = positions.sub_pairs(position);
                let distance = apart.dot(apart);
                // The mask is -1, so a lower slot also wins at the same distance.
                nearest = (distance + nearest.gt(slot)).lt(least).select(slot, nearest);
                least = least.min(distance);
            }
            least.store(&mut self.distances, at);
            nearest.store(&mut self.nearest, at);
        }
    }
}
