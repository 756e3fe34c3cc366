//! One hash of everything that a workload computes.

use lockstride_state::snapshot;
use serde::Serialize;

/// Hashes values as a snapshot would store them, so the pins cover their layout too.
#[derive(Default)]
pub(crate) struct Digest {
    chain: u64,
    pending: Vec<u8>,
}

impl Digest {
    pub(crate) fn add(&mut self, value: impl Serialize) {
        snapshot::write(&value, &mut self.pending).expect("results can be serialised");
        if self.pending.len() >= 1 << 16 {
            self.flush();
        }
    }

    pub(crate) fn finish(mut self) -> u64 {
        self.flush();
        self.chain
    }

    fn flush(&mut self) {
        self.chain = snapshot::chain(self.chain, snapshot::hash(&self.pending));
        self.pending.clear();
    }
}
