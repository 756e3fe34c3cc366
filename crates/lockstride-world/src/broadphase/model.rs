//! What a revision of the rules says that neighbours do to each other, and the sum of it.

use super::encounter::Encounter;
use super::pairs::Pairs;
use super::record::{Contact, Record, Records};
use crate::scale::Point;
use crate::simd::{Backend, Kernel, LANES, STAGE};
use crate::tiles::{Bin, Tiles};

/// The contacts that eight pairs give their first units, and their second.
pub(crate) type Effects = [[Contact; LANES]; 2];

/// The rules of contact. A *bystander* takes no part in this step, but is in the way.
pub(crate) trait Model: Copy + Sync {
    /// The bit of a contact that wakes a bystander.
    const WAKES: i32;

    fn tiles(&self) -> &Tiles;
    fn largest_radius(&self) -> u16;
    fn has_bystanders(&self, bin: &Bin) -> bool;
    /// Where a unit is, if it is a bystander.
    fn bystander(&self, slot: usize) -> Option<Point>;
    fn record(&self, bystander: usize) -> Record;
    /// It must not matter which unit of a pair is the first.
    fn effects<B: Backend>(&self, encounter: &Encounter<B>, rows: &mut Effects);
}

/// Adds the effects of `pairs` to `totals`.
pub(super) struct Contacts<'a, M> {
    pub(super) records: &'a [Record],
    pub(super) pairs: &'a Pairs,
    pub(super) model: M,
    pub(super) totals: &'a mut [Contact],
}

impl<M: Model> Kernel for Contacts<'_, M> {
    #[inline(always)]
    fn run<B: Backend>(self) {
        let Self { records, pairs, model, totals } = self;
        let totals = &mut totals[..records.len()];

        let mut encounters = [Encounter::<B>::zero(); STAGE];
        let mut effects = [[[[0; 4]; LANES]; 2]; STAGE];
        let (firsts, seconds) = pairs.vectors();
        for (firsts, seconds) in firsts.chunks(STAGE).zip(seconds.chunks(STAGE)) {
            for ((first, second), encounter) in firsts.iter().zip(seconds).zip(&mut encounters) {
                encounter.a = Records::gather(records, first);
                encounter.b = Records::gather(records, second);
            }
            for encounter in &mut encounters[..firsts.len()] {
                encounter.measure();
            }
            for (encounter, rows) in encounters[..firsts.len()].iter().zip(&mut effects) {
                model.effects(encounter, rows);
            }
            for ((first, second), [on_a, on_b]) in firsts.iter().zip(seconds).zip(&effects) {
                // By turns, as one unit is often the first of several pairs in a row.
                for lane in 0..LANES {
                    B::accumulate(&mut totals[first[lane] as u32 as usize], &on_a[lane]);
                    B::accumulate(&mut totals[second[lane] as u32 as usize], &on_b[lane]);
                }
            }
        }
    }
}
