//! The second pass: the contacts of all units in one patch of the map after another.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::buckets::Buckets;
use super::contact::{Contacts, coarse_reach};
use super::grid::{Bounds, Grid};
use super::pairs::{Pairs, Probes};
use super::record::{Contact, Record, SharedContact, touch};
use crate::scale::COARSE_SHIFT;
use crate::simd::{Backend, Kernel, Simd};
use crate::state::State;
use crate::tiles::TILE_SHIFT;
use crate::units::flag;

/// From a coarse position to its tile.
const TO_TILE: i32 = TILE_SHIFT - COARSE_SHIFT;

/// The work that all solvers share.
pub(super) struct Patches<'a> {
    pub(super) state: &'a State,
    pub(super) buckets: &'a [Buckets],
    pub(super) patches: &'a [u32],
    /// The first of `patches` that nobody has taken.
    pub(super) next: &'a AtomicUsize,
    pub(super) contacts: &'a [SharedContact],
}

/// One worker's buffers.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Solver {
    /// The slots of sleepers that were pushed. They take part from the next step on.
    pub(super) woken: Vec<u32>,
    sleepers: Vec<Record>,
    grid: Grid,
    probes: Probes,
    pairs: Pairs,
    contacts: Vec<Contact>,
}

struct Sort<'a> {
    solver: &'a mut Solver,
    shared: &'a Patches<'a>,
    patch: u32,
}

struct Search<'a> {
    grid: &'a Grid,
    probes: &'a mut Probes,
    pairs: &'a mut Pairs,
    next: &'a mut usize,
}

impl Solver {
    pub(super) fn solve_all(&mut self, shared: &Patches<'_>, simd: Simd) {
        while let Some(&patch) = shared.patches.get(shared.next.fetch_add(1, Ordering::Relaxed)) {
            simd.run(Sort { solver: self, shared, patch });
            self.resolve(shared.state, simd);
            self.publish(shared, patch);
        }
    }

    fn resolve(&mut self, state: &State, simd: Simd) {
        let Self { grid, probes, pairs, contacts, .. } = self;
        let len = grid.len();
        contacts.clear();
        contacts.resize(len + 1, [0; 4]);
        let alliances = state.alliances.any().then_some(&state.alliances);
        let mut next = 0;
        while next < len {
            simd.run(Search { grid, probes, pairs, next: &mut next });

            let (records, tuning) = (&grid.records[..=len], &state.tuning);
            simd.run(Contacts { records, pairs, tuning, alliances, totals: contacts });
        }
    }

    fn publish(&mut self, shared: &Patches<'_>, patch: u32) {
        // The grid was given the units inside first, and the sleepers last.
        let mut places = self.grid.places();
        for inside in shared.buckets.iter().map(|buckets| buckets.get(patch)[0]) {
            for (record, &place) in inside.iter().zip(places) {
                shared.contacts[record.slot()].set(self.contacts[place as usize]);
            }
            places = &places[inside.len()..];
        }
        for (record, &place) in self.sleepers.iter().rev().zip(places.iter().rev()) {
            if self.contacts[place as usize][2] & touch::DISTURBED != 0 {
                self.woken.push(record.slot() as u32);
            }
        }
    }

    /// Collects the sleepers near the units of `inside`, which lie within `bounds`.
    fn find_sleepers<'a>(
        &mut self,
        state: &State,
        inside: impl Iterator<Item = &'a [Record]>,
        bounds: Bounds,
    ) {
        self.sleepers.clear();
        let reach = coarse_reach(bounds.high[2] + i32::from(state.largest_radius));
        let low = [0, 1].map(|axis| (bounds.low[axis] - reach).max(0));
        let high = [0, 1].map(|axis| bounds.high[axis] + reach);
        let bins = state
            .tiles
            .bins_in(low.map(|it| it << COARSE_SHIFT), high.map(|it| it << COARSE_SHIFT));
        let mut bins = bins.filter(|bin| bin.sleepers > 0).peekable();
        if bins.peek().is_none() {
            return;
        }
        // One bit for each square of two cells that a unit reaches, counted from a tile's corner.
        const SQUARE: i32 = 5;
        let origin = low.map(|it| it >> TO_TILE << TO_TILE);
        let square = |at: [i32; 2], by: i32| {
            [0, 1].map(|axis| (at[axis] + by - origin[axis]).max(0) >> SQUARE)
        };
        let mut reached = [0_u64; 64];
        for record in inside.flatten() {
            let ([left, top], [right, bottom]) =
                (square(record.coarse(), -reach), square(record.coarse(), reach));
            reached[top as usize..=bottom as usize]
                .iter_mut()
                .for_each(|row| *row |= (2 << right) - (1 << left));
        }
        for bin in bins {
            let [left, top] = square(bin.tile.map(|it| it << TO_TILE), 0);
            if reached[top as usize..][..4].iter().all(|row| row >> left & 0xf == 0) {
                continue;
            }
            for slot in bin.slots.iter().map(|&slot| slot as usize) {
                if !state.units.has(slot, flag::AWAKE) {
                    let [column, row] =
                        square(state.units.position(slot).map(|it| it >> COARSE_SHIFT), 0);
                    if reached[row as usize] >> column & 1 == 1 {
                        self.sleepers.push(Record::sleeper(state, slot));
                    }
                }
            }
        }
    }
}

impl Kernel for Sort<'_> {
    #[inline(always)]
    fn run<B: Backend>(self) {
        let Self { solver, shared, patch } = self;
        let inside = shared.buckets.iter().map(|buckets| buckets.get(patch)[0]);
        let beyond = shared.buckets.iter().map(|buckets| buckets.get(patch)[1]);
        let mut bounds = Bounds::EMPTY;
        for list in inside.clone() {
            bounds = bounds.with(list);
        }
        solver.find_sleepers(shared.state, inside.clone(), bounds);
        let others = beyond.chain([&solver.sleepers[..]]);
        for list in others.clone() {
            bounds = bounds.with(list);
        }
        solver.grid.sort(inside.chain(others), bounds);
    }
}

impl Kernel for Search<'_> {
    #[inline(always)]
    fn run<B: Backend>(self) {
        *self.next = self.grid.probe::<B>(*self.next, self.probes);
        self.pairs.collect::<B>(self.probes, self.grid.len());
    }
}
