//! The units that take time to turn.

use lockstride_state::Column;
use serde::{Deserialize, Serialize};

use crate::heading::Bearing;

/// Columns by slot, which end at the last such unit. So a world without any pays nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Turning {
    /// In degrees a second, or 0 for a unit that turns at once.
    pub(super) rate: Column<u16>,
    /// How far it has turned so far.
    pub(super) facing: Column<u16>,
}

impl Turning {
    #[inline]
    pub(crate) fn rate(&self, slot: usize) -> u16 {
        self.rate.get(slot).copied().unwrap_or(0)
    }

    /// None for a unit that turns at once.
    #[inline]
    pub(super) fn facing(&self, slot: usize) -> Option<Bearing> {
        (self.rate(slot) > 0).then(|| Bearing(self.facing[slot]))
    }

    pub(super) fn set(&mut self, slot: usize, rate: u16, facing: Bearing) {
        if rate == 0 && slot >= self.rate.len() {
            return;
        }
        let len = self.rate.len().max(slot + 1);
        self.rate.resize(len, 0);
        self.facing.resize(len, 0);
        self.rate[slot] = rate;
        self.facing[slot] = if rate == 0 { 0 } else { facing.0 };
        while self.rate.last() == Some(&0) {
            self.rate.pop();
            self.facing.pop();
        }
    }
}
