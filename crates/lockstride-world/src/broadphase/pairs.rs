//! The list of pairs that may touch, built without a branch for each candidate.

use std::ops::Range;

use crate::simd::{Backend, LANES, Lanes};

/// Pairs are found and then resolved for this many units at a time, and so stay in the nearest cache.
pub(super) const BATCH: usize = 512;

/// Indices into a grid's records, padded to whole vectors.
#[derive(Default)]
pub(super) struct Pairs {
    first: Vec<i32>,
    second: Vec<i32>,
    len: usize,
}

/// The outcome of testing a batch of units against others, eight in a row at a time.
#[derive(Default)]
pub(super) struct Probes {
    units: Range<usize>,
    /// One for each of `units`.
    nearest: Vec<Nearest>,
    /// Any more that dense cells and units of other sizes need.
    further: Vec<Probe>,
}

/// A bit for each near unit among the eight after a unit, and among eight in the row below.
#[derive(Clone, Copy, Default)]
pub(super) struct Nearest {
    pub(super) beside: u32,
    pub(super) below: u32,
    pub(super) below_start: u32,
}

#[derive(Clone, Copy)]
struct Probe {
    unit: i32,
    start: u32,
    near: u32,
}

/// For each mask, the lanes that it has set, packed to the front.
static SET_LANES: [[i32; LANES]; 256] = {
    let mut table = [[0; LANES]; 256];
    let mut entry = 0;
    while entry < 256 * LANES {
        let (mask, lane) = (entry / LANES, entry % LANES);
        if mask >> lane & 1 == 1 {
            table[mask][(mask & ((1 << lane) - 1)).count_ones() as usize] = lane as i32;
        }
        entry += 1;
    }
    table
};

/// Where a grid's units are, and their shares of the distance at which two feel each other.
#[derive(Clone, Copy)]
pub(super) struct Discs<'a> {
    pub(super) positions: &'a [i32],
    pub(super) reaches: &'a [i32],
}

impl Discs<'_> {
    /// A bit for each of the first eight units of a run that is near `unit`.
    #[inline(always)]
    pub(super) fn near<B: Backend>(self, unit: usize, run: [u32; 2]) -> u32 {
        let range = Lanes::<B>::load(self.reaches, run[0] as usize) + self.reaches[unit];
        self.within(unit, run, range.dot(range))
    }

    /// The same for units that are all near within the root of `range_squared`.
    #[inline(always)]
    pub(super) fn within<B: Backend>(
        self,
        unit: usize,
        [start, end]: [u32; 2],
        range_squared: Lanes<B>,
    ) -> u32 {
        let apart =
            Lanes::<B>::load(self.positions, start as usize).sub_pairs(self.positions[unit]);
        apart.dot(apart).lt(range_squared).bits() & ((1 << (end - start).min(LANES as u32)) - 1)
    }
}

impl Probes {
    /// Starts a batch, and gives the probes that the caller must fill.
    #[inline(always)]
    pub(super) fn begin(&mut self, units: Range<usize>) -> &mut [Nearest] {
        self.nearest.resize(BATCH, Nearest::default());
        self.further.clear();
        self.units = units;
        &mut self.nearest[..self.units.len()]
    }

    #[inline(always)]
    pub(super) fn add_run<B: Backend>(
        &mut self,
        discs: Discs<'_>,
        unit: usize,
        [mut start, end]: [u32; 2],
    ) {
        while start < end {
            let near = discs.near::<B>(unit, [start, end]);
            self.further.push(Probe { unit: unit as i32, start, near });
            start += LANES as u32;
        }
    }
}

impl Pairs {
    /// Eight pairs at a time.
    #[inline(always)]
    pub(super) fn vectors(&self) -> (&[[i32; LANES]], &[[i32; LANES]]) {
        (self.first[..self.len].as_chunks().0, self.second[..self.len].as_chunks().0)
    }

    /// Replaces the pairs with those that the probes found, and pads them with pairs of `nobody`.
    ///
    /// This is a pass of its own so that no test has to wait for where the last one's pairs end.
    #[inline(always)]
    pub(super) fn collect<B: Backend>(&mut self, probes: &Probes, nobody: usize) {
        let room = (2 * BATCH + probes.further.len() + 1) * LANES;
        if self.first.len() < room {
            self.first.resize(room, 0);
            self.second.resize(room, 0);
        }
        let (first, second, mut len) = (&mut self.first[..room], &mut self.second[..room], 0);
        let mut unit = Lanes::<B>::splat(probes.units.start as i32);
        for probe in &probes.nearest[..probes.units.len()] {
            len = append(first, second, len, unit, unit + 1, probe.beside);
            len = append(first, second, len, unit, (probe.below_start as i32).into(), probe.below);
            unit = unit + 1;
        }
        for &Probe { unit, start, near } in &probes.further {
            len = append::<B>(first, second, len, unit.into(), (start as i32).into(), near);
        }
        Lanes::<B>::splat(nobody as i32).store(first, len as usize);
        Lanes::<B>::splat(nobody as i32).store(second, len as usize);
        self.len = (len as usize).next_multiple_of(LANES);
    }
}

/// Writes a whole vector, and gives the length with only the near pairs counted.
#[inline(always)]
fn append<B: Backend>(
    first: &mut [i32],
    second: &mut [i32],
    len: u32,
    unit: Lanes<B>,
    start: Lanes<B>,
    near: u32,
) -> u32 {
    unit.store(first, len as usize);
    (start + SET_LANES[near as usize % 256]).store(second, len as usize);
    len + near.count_ones()
}
