//! The contacts of all units in one patch of the map after another.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::buckets::Buckets;
use super::grid::{Bounds, Grid};
use super::model::{Contacts, Model};
use super::pairs::{Pairs, Probes};
use super::record::{Contact, Record, SharedContact, coarse_reach};
use crate::scale::COARSE_SHIFT;
use crate::simd::{Backend, Kernel, Simd};
use crate::tiles::TILE_SHIFT;

/// From a coarse position to its tile.
const TO_TILE: i32 = TILE_SHIFT - COARSE_SHIFT;

/// The work that all solvers share.
pub(crate) struct Patches<'a, M> {
    pub(crate) model: M,
    pub(crate) buckets: &'a [Buckets],
    pub(crate) patches: &'a [u32],
    /// The first of `patches` that nobody has taken.
    pub(crate) next: &'a AtomicUsize,
    pub(crate) contacts: &'a [SharedContact],
}

/// One worker's buffers.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Solver {
    /// The slots of bystanders that were pushed.
    pub(crate) woken: Vec<u32>,
    bystanders: Vec<Record>,
    grid: Grid,
    probes: Probes,
    pairs: Pairs,
    contacts: Vec<Contact>,
}

struct Sort<'a, M> {
    solver: &'a mut Solver,
    shared: &'a Patches<'a, M>,
    patch: u32,
}

struct Search<'a> {
    grid: &'a Grid,
    probes: &'a mut Probes,
    pairs: &'a mut Pairs,
    next: &'a mut usize,
}

impl Solver {
    pub(crate) fn solve_all<M: Model>(&mut self, shared: &Patches<'_, M>, simd: Simd) {
        while let Some(&patch) = shared.patches.get(shared.next.fetch_add(1, Ordering::Relaxed)) {
            simd.run(Sort { solver: self, shared, patch });
            self.resolve(shared.model, simd);
            self.publish(shared, patch);
        }
    }

    fn resolve(&mut self, model: impl Model, simd: Simd) {
        let Self { grid, probes, pairs, contacts, .. } = self;
        let len = grid.len();
        contacts.clear();
        contacts.resize(len + 1, [0; 4]);
        let mut next = 0;
        while next < len {
            simd.run(Search { grid, probes, pairs, next: &mut next });
            simd.run(Contacts { records: &grid.records[..=len], pairs, model, totals: contacts });
        }
    }

    fn publish<M: Model>(&mut self, shared: &Patches<'_, M>, patch: u32) {
        // The grid was given the units inside first, and the bystanders last.
        let mut places = self.grid.places();
        for inside in shared.buckets.iter().map(|buckets| buckets.get(patch)[0]) {
            for (record, &place) in inside.iter().zip(places) {
                shared.contacts[record.slot()].set(self.contacts[place as usize]);
            }
            places = &places[inside.len()..];
        }
        for (record, &place) in self.bystanders.iter().rev().zip(places.iter().rev()) {
            if self.contacts[place as usize][2] & M::WAKES != 0 {
                self.woken.push(record.slot() as u32);
            }
        }
    }

    /// Collects the bystanders near the units of `inside`, which lie within `bounds`.
    fn find_bystanders<'a>(
        &mut self,
        model: impl Model,
        inside: impl Iterator<Item = &'a [Record]>,
        bounds: Bounds,
    ) {
        self.bystanders.clear();
        let reach = coarse_reach(bounds.high[2] + i32::from(model.largest_radius()));
        let low = [0, 1].map(|axis| (bounds.low[axis] - reach).max(0));
        let high = [0, 1].map(|axis| bounds.high[axis] + reach);
        let bins = model
            .tiles()
            .bins_in(low.map(|it| it << COARSE_SHIFT), high.map(|it| it << COARSE_SHIFT));
        let mut bins = bins.filter(|bin| model.has_bystanders(bin)).peekable();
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
                if let Some(at) = model.bystander(slot) {
                    let [column, row] = square(at.map(|it| it >> COARSE_SHIFT), 0);
                    if reached[row as usize] >> column & 1 == 1 {
                        self.bystanders.push(model.record(slot));
                    }
                }
            }
        }
    }
}

impl<M: Model> Kernel for Sort<'_, M> {
    #[inline(always)]
    fn run<B: Backend>(self) {
        let Self { solver, shared, patch } = self;
        let inside = shared.buckets.iter().map(|buckets| buckets.get(patch)[0]);
        let beyond = shared.buckets.iter().map(|buckets| buckets.get(patch)[1]);
        let mut bounds = Bounds::EMPTY;
        for list in inside.clone() {
            bounds = bounds.with(list);
        }
        solver.find_bystanders(shared.model, inside.clone(), bounds);
        let others = beyond.chain([&solver.bystanders[..]]);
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
