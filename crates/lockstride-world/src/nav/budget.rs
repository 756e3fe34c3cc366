//! How much work and memory finding the way may take.

use serde::{Deserialize, Serialize};

/// Bounds on the work and the memory that go into paths and flow fields. They decide on which
/// tick a way is known, so they are part of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PathBudget {
    nodes_per_tick: u32,
    field_bytes: u64,
}

impl PathBudget {
    /// Sets the work of one tick: at least 256, by default 16,384. A node is the work of adding
    /// one cell to a flow field; searches are charged at about the same rate.
    #[must_use]
    pub fn with_nodes_per_tick(self, nodes: u32) -> Self {
        Self { nodes_per_tick: nodes.max(256), ..self }
    }

    /// Sets the memory for all flow fields: at most 1 GiB, by default 128 MiB. A node takes
    /// 4 bytes. Beyond that memory units get a path each, but one field is always allowed.
    #[must_use]
    pub fn with_field_bytes(self, bytes: u64) -> Self {
        Self { field_bytes: bytes.min(1 << 30), ..self }
    }

    /// The work of one tick.
    pub fn nodes_per_tick(self) -> u32 {
        self.nodes_per_tick
    }

    /// The memory for all flow fields.
    pub fn field_bytes(self) -> u64 {
        self.field_bytes
    }

    pub(crate) fn clamped(self) -> Self {
        self.with_nodes_per_tick(self.nodes_per_tick).with_field_bytes(self.field_bytes)
    }
}

impl Default for PathBudget {
    fn default() -> Self {
        Self { nodes_per_tick: 16_384, field_bytes: 128 << 20 }
    }
}

/// The nodes that may still be spent. A step that can't be split may overdraw it; the debt is
/// paid before any more work is done.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Budget(i32);

impl Budget {
    pub(crate) fn left(self) -> u32 {
        self.0.max(0) as u32
    }

    pub(crate) fn grant(&mut self, nodes: u32) {
        self.0 = self.0.saturating_add_unsigned(nodes);
    }

    pub(crate) fn spend(&mut self, nodes: u32) {
        self.0 = self.0.saturating_sub_unsigned(nodes);
    }

    /// Ends the tick: a debt is carried over, savings are not.
    pub(crate) fn forfeit(&mut self) -> u32 {
        let left = self.left();
        self.spend(left);
        left
    }
}
