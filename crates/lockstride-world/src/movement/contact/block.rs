//! Eight units on their way through the last pass.

use crate::simd::Lanes;

pub(super) type Vector<B> = [Lanes<B>; 2];

/// Positions, velocities and steps are in 1/65,536 cell, distances in 1/4,096, and radii and
/// overlaps in 1/1,024.
#[derive(Clone, Copy)]
pub(super) struct Block<B> {
    /// Where they are in the job's columns.
    pub(super) at: usize,
    pub(super) takes_part: Lanes<B>,
    pub(super) flags: Lanes<B>,
    pub(super) guide: Lanes<B>,
    pub(super) radius: Lanes<B>,
    /// How far each walks in a step, and how many it takes in a tick.
    pub(super) step: Lanes<B>,
    pub(super) steps: Lanes<B>,
    /// The mask of those whose step lasts two ticks.
    pub(super) is_long: Lanes<B>,
    /// Before the step.
    pub(super) position: Vector<B>,
    pub(super) velocity: Vector<B>,
    /// The mask of those that a knock still carries.
    pub(super) sliding: Lanes<B>,
    pub(super) near_wall: Lanes<B>,
    pub(super) direction: Lanes<B>,
    pub(super) distance: Lanes<B>,
    pub(super) push: Vector<B>,
    pub(super) touches: Lanes<B>,
    /// The deepest overlap ahead.
    pub(super) deepest: Lanes<B>,
    pub(super) turn: Lanes<B>,
    /// Its stall before this step.
    pub(super) tried: Lanes<B>,
}
