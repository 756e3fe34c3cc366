//! Bounds the connections that the protocol's limits don't count: those opening or closing, and
//! those that download a file.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lockstride_proto::Address;

/// How long a connection may take to open, or an HTTP request to be answered.
pub(crate) const HANDSHAKE_TIME: Duration = Duration::from_secs(5);

const MAX_PASSES: usize = 1024;
pub(crate) const MAX_PASSES_PER_ADDRESS: usize = 128;

/// QUIC handshakes from addresses that may be forged. Beyond this, they must prove theirs first.
const MAX_UNPROVEN_PASSES: usize = 32;

#[derive(Clone)]
pub(crate) struct Gate {
    passes: usize,
    passes_per_address: usize,
    counts: Arc<Mutex<Counts>>,
}

/// One place, given back on drop.
pub(crate) struct Pass {
    gate: Gate,
    address: Option<Address>,
}

#[derive(Default)]
struct Counts {
    total: usize,
    by_address: BTreeMap<Option<Address>, usize>,
    refused: u64,
}

/// The gate for connections that are opening or closing.
impl Default for Gate {
    fn default() -> Self {
        Self::new(MAX_PASSES, MAX_PASSES_PER_ADDRESS)
    }
}

impl Gate {
    pub(crate) fn new(passes: usize, passes_per_address: usize) -> Self {
        Self { passes, passes_per_address, counts: Arc::default() }
    }

    /// `None` stands for an unproven address, so that a forger can't use up a victim's places.
    pub(crate) fn enter(&self, address: Option<Address>) -> Option<Pass> {
        let mut counts = self.counts();
        let limit = if address.is_some() { self.passes_per_address } else { MAX_UNPROVEN_PASSES };
        if counts.total >= self.passes || counts.by_address.get(&address) >= Some(&limit) {
            counts.refused += u64::from(address.is_some());
            return None;
        }
        counts.total += 1;
        *counts.by_address.entry(address).or_default() += 1;
        Some(Pass { gate: self.clone(), address })
    }

    /// How many connections it has turned away.
    pub(crate) fn refused(&self) -> u64 {
        self.counts().refused
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let mut counts = self.gate.counts();
        counts.total -= 1;
        if let Some(count @ 2..) = counts.by_address.remove(&self.address) {
            counts.by_address.insert(self.address, count - 1);
        }
    }
}
