//! The list of pairs that may touch, built without a branch for each candidate.

use crate::simd::{Backend, LANES, Lanes};

/// Indices into a grid's records, padded to whole vectors.
#[derive(Default)]
pub(super) struct Pairs {
    first: Vec<i32>,
    second: Vec<i32>,
    len: usize,
    probes: Vec<Probe>,
}

/// One unit, tested against eight in a row.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    unit: i32,
    start: i32,
    /// A bit for each of the eight that is near.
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

impl Probe {
    /// Tests `unit` against the first eight of the `count` units from `start`, for being nearer than
    /// the root of `range_squared`.
    #[inline(always)]
    pub(super) fn new<B: Backend>(
        positions: &[i32],
        unit: usize,
        start: u32,
        count: u32,
        range_squared: Lanes<B>,
    ) -> Self {
        let apart = Lanes::<B>::load(positions, start as usize).sub_pairs(positions[unit]);
        let near = apart.dot(apart).lt(range_squared).bits() & ((1 << count.min(LANES as u32)) - 1);
        Self { unit: unit as i32, start: start as i32, near }
    }
}

impl Pairs {
    /// Eight pairs at a time.
    #[inline(always)]
    pub(super) fn vectors(&self) -> impl Iterator<Item = (&[i32; LANES], &[i32; LANES])> {
        self.first[..self.len].as_chunks().0.iter().zip(self.second[..self.len].as_chunks().0)
    }

    /// The tests to make the next pairs from.
    pub(super) fn probes(&mut self) -> &mut Vec<Probe> {
        &mut self.probes
    }

    /// Replaces the pairs with those that the probes found, and pads them with pairs of `nobody`.
    ///
    /// This is a pass of its own so that no test has to wait for where the last one's pairs end.
    #[inline(always)]
    pub(super) fn collect<B: Backend>(&mut self, nobody: usize) {
        let room = (self.probes.len() + 1) * LANES;
        if self.first.len() < room {
            self.first.resize(room, 0);
            self.second.resize(room, 0);
        }
        let (first, second, mut len) = (&mut self.first[..room], &mut self.second[..room], 0);
        for probe in &self.probes {
            Lanes::<B>::splat(probe.unit).store(first, len);
            (Lanes::<B>::from(SET_LANES[probe.near as usize % 256]) + probe.start)
                .store(second, len);
            len += probe.near.count_ones() as usize;
        }
        Lanes::<B>::splat(nobody as i32).store(first, len);
        Lanes::<B>::splat(nobody as i32).store(second, len);
        self.len = len.next_multiple_of(LANES);
        self.probes.clear();
    }
}
