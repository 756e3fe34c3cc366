//! Which units are in each 8 × 8 tile of the map.
//!
//! This is derived from positions and kept up as units move. The order of bins, and of the units in
//! one, depends on history that a snapshot forgets, so no result may depend on it.

use std::ops::RangeInclusive;

use crate::scale::{NONE, Point};
use crate::teams::Alliances;

/// From a position to its tile.
pub(crate) const TILE_SHIFT: i32 = 19;

/// Bins with more units than this aren't searched for teams that have left.
const RECOUNT_LIMIT: usize = 256;

/// What tiles need to know of the units in them.
pub(crate) trait Tiled {
    fn position(&self, slot: usize) -> Point;
    fn team(&self, slot: usize) -> u8;
    fn is_awake(&self, slot: usize) -> bool;
    fn toggle_awake(&mut self, slot: usize);
}

#[derive(Debug, Default)]
pub(crate) struct Tiles {
    /// The last tile in each direction.
    last: [i32; 2],
    /// Each tile's bin, or `NONE`.
    directory: Vec<u32>,
    bins: Vec<Bin>,
    free: Vec<u32>,
    /// Each slot's bin, and its place in it.
    places: Vec<[u32; 2]>,
}

/// The units in one tile.
#[derive(Debug, Default)]
pub(crate) struct Bin {
    pub(crate) tile: [i32; 2],
    pub(crate) slots: Vec<u32>,
    /// A bit for each team that is here. A heap may also have some for those that were.
    pub(crate) teams: u64,
    pub(crate) sleepers: u32,
}

impl Tiles {
    pub(crate) fn new(last_point: Point) -> Self {
        let last = last_point.map(|it| it >> TILE_SHIFT);
        let directory = vec![NONE; ((last[0] + 1) * (last[1] + 1)) as usize];
        Self { last, directory, ..Self::default() }
    }

    pub(crate) fn last(&self) -> [i32; 2] {
        self.last
    }

    /// The bin of a tile, if it is on the map and has units.
    #[inline]
    pub(crate) fn bin(&self, tile: [i32; 2]) -> Option<&Bin> {
        let inside = (0..=self.last[0]).contains(&tile[0]) && (0..=self.last[1]).contains(&tile[1]);
        inside.then(|| self.bins.get(self.directory[self.index(tile)] as usize))?
    }

    /// One more than the highest [`bin_number`](Self::bin_number).
    pub(crate) fn bin_count(&self) -> usize {
        self.bins.len()
    }

    #[inline]
    pub(crate) fn bin_number(&self, slot: usize) -> usize {
        self.places[slot][0] as usize
    }

    /// The number of the bin next to one, along an axis.
    #[inline]
    pub(crate) fn number_beside(&self, number: usize, axis: usize, step: i32) -> Option<usize> {
        let mut tile = self.bins[number].tile;
        tile[axis] += step;
        self.bin(tile).map(|_| self.directory[self.index(tile)] as usize)
    }

    /// Whether a bin and those round it hold any two enemies, or a heap, whose teams aren't known.
    pub(crate) fn is_near_enemies(&self, number: usize, alliances: &Alliances) -> bool {
        let [x, y] = self.bins[number].tile;
        let around =
            (y - 1..=y + 1).flat_map(|y| (x - 1..=x + 1).filter_map(move |x| self.bin([x, y])));
        let teams = around.fold(0, |teams, bin| {
            teams | if bin.slots.len() > RECOUNT_LIMIT { u64::MAX } else { bin.teams }
        });
        let mut unchecked = teams;
        while unchecked != 0 && teams & !alliances.of(unchecked.trailing_zeros() as u8) == 0 {
            unchecked &= unchecked - 1;
        }
        unchecked != 0
    }

    /// Of so many bin numbers from `first` on.
    pub(crate) fn bins_from(&self, first: usize, count: usize) -> impl Iterator<Item = &Bin> {
        self.bins[first..].iter().take(count).filter(|bin| !bin.slots.is_empty())
    }

    /// The [`teams`](Bin::teams) of the tiles from `low` to `high`.
    #[inline]
    pub(crate) fn teams_in(&self, low: [i32; 2], high: [i32; 2]) -> u64 {
        let ([left, top], mut teams) = (low.map(|it| it.max(0)), 0);
        for y in top..high[1].min(self.last[1]) + 1 {
            for &number in
                &self.directory[self.index([left, y])..=self.index([high[0].min(self.last[0]), y])]
            {
                teams |= self.bins.get(number as usize).map_or(0, |bin| bin.teams);
            }
        }
        teams
    }

    pub(crate) fn bins(&self) -> impl Iterator<Item = &Bin> {
        self.bins.iter().filter(|bin| !bin.slots.is_empty())
    }

    /// The bins that hold any of the positions from `low` to `high`.
    pub(crate) fn bins_in(&self, low: Point, high: Point) -> impl Iterator<Item = &Bin> {
        let span = |axis: usize| -> RangeInclusive<i32> {
            (low[axis] >> TILE_SHIFT).max(0)..=(high[axis] >> TILE_SHIFT).min(self.last[axis])
        };
        let columns = span(0);
        span(1).flat_map(move |y| columns.clone().filter_map(move |x| self.bin([x, y])))
    }

    pub(crate) fn insert(&mut self, units: &impl Tiled, slot: usize) {
        let tile = units.position(slot).map(|it| it >> TILE_SHIFT);
        let index = self.index(tile);
        if self.directory[index] == NONE {
            self.directory[index] = self.free.pop().unwrap_or_else(|| {
                self.bins.push(Bin::default());
                self.bins.len() as u32 - 1
            });
        }
        let bin = &mut self.bins[self.directory[index] as usize];
        if self.places.len() <= slot {
            self.places.resize(slot + 1, [NONE; 2]);
        }
        self.places[slot] = [self.directory[index], bin.slots.len() as u32];
        bin.tile = tile;
        bin.slots.push(slot as u32);
        bin.teams |= 1 << units.team(slot);
        bin.sleepers += u32::from(!units.is_awake(slot));
    }

    pub(crate) fn remove(&mut self, units: &impl Tiled, slot: usize) {
        let [number, place] = self.places[slot];
        let bin = &mut self.bins[number as usize];
        bin.slots.swap_remove(place as usize);
        if let Some(&moved) = bin.slots.get(place as usize) {
            self.places[moved as usize][1] = place;
        }
        bin.sleepers -= u32::from(!units.is_awake(slot));
        if bin.slots.is_empty() {
            bin.teams = 0;
            let tile = bin.tile;
            let index = self.index(tile);
            self.directory[index] = NONE;
            self.free.push(number);
        } else if bin.slots.len() == RECOUNT_LIMIT {
            bin.teams = bin.slots.iter().fold(0, |teams, &it| teams | 1 << units.team(it as usize));
        } else if bin.teams.count_ones() > 1 && bin.slots.len() < RECOUNT_LIMIT {
            let team = units.team(slot);
            if bin.slots.iter().all(|&other| units.team(other as usize) != team) {
                bin.teams &= !(1 << team);
            }
        }
    }

    /// Files a unit under the position that it has now. Its team must be the one that it was filed with.
    pub(crate) fn refile(&mut self, units: &impl Tiled, slot: usize) {
        self.remove(units, slot);
        self.insert(units, slot);
    }

    pub(crate) fn set_awake(&mut self, units: &mut impl Tiled, slot: usize, awake: bool) {
        if units.is_awake(slot) != awake {
            units.toggle_awake(slot);
            let sleepers = &mut self.bins[self.places[slot][0] as usize].sleepers;
            *sleepers = if awake { *sleepers - 1 } else { *sleepers + 1 };
        }
    }

    #[inline]
    fn index(&self, [x, y]: [i32; 2]) -> usize {
        (y * (self.last[0] + 1) + x) as usize
    }
}

impl Clone for Tiles {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        if self.last == source.last && self.directory.len() == source.directory.len() {
            // Only the tiles with bins can differ, and on a large map they are few.
            for bin in self.bins.iter().chain(&source.bins) {
                let index = source.index(bin.tile);
                self.directory[index] = source.directory[index];
            }
        } else {
            self.last = source.last;
            self.directory.clone_from(&source.directory);
        }
        self.bins.resize_with(source.bins.len(), Bin::default);
        for (bin, original) in self.bins.iter_mut().zip(&source.bins) {
            bin.slots.clone_from(&original.slots);
            (bin.tile, bin.teams, bin.sleepers) =
                (original.tile, original.teams, original.sleepers);
        }
        self.free.clone_from(&source.free);
        self.places.clone_from(&source.places);
    }
}
