//! What the planner has in hand while it answers one unit.

use super::body::Body;
use crate::movement::orders::Goal;
use crate::nav::jump::JumpSearch;
use crate::nav::mixed::GridSearch;
use crate::scale::Point;

/// Buffers that one search after another fills.
#[derive(Default)]
pub(super) struct Searches {
    pub(super) jump: JumpSearch,
    pub(super) mixed: GridSearch,
}

/// One unit's request, while it is answered.
pub(super) struct Job<'a> {
    pub(super) slot: usize,
    pub(super) at: Point,
    pub(super) body: Body,
    pub(super) goal: Goal,
    pub(super) search: &'a mut Searches,
    /// The work so far, in nodes.
    pub(super) cost: u32,
}

impl Job<'_> {
    pub(super) fn charge(&mut self, nodes: usize) {
        self.cost = self.cost.saturating_add(nodes as u32);
    }
}
