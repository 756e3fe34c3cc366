//! The bits of a contact.

/// Somebody is ahead, on that side. A unit that stands is blocked by all that it touches.
pub(crate) const BLOCKED_LEFT: i32 = 1;
pub(crate) const BLOCKED_RIGHT: i32 = 1 << 1;
/// Somebody who is ahead is standing.
pub(crate) const OBSTACLE: i32 = 1 << 2;
pub(crate) const ARRIVED_MATE: i32 = 1 << 3;
/// Pushed by a unit that is on the move.
pub(crate) const DISTURBED: i32 = 1 << 4;
/// Overlapped more deeply than walking ever causes.
pub(crate) const CRUSHED: i32 = 1 << 5;
/// Somebody ahead won't give way, or is pinned.
pub(crate) const BARRIER: i32 = 1 << 6;
/// An ally ahead is going the other way.
pub(crate) const ONCOMING: i32 = 1 << 7;
/// The unit and another are each ahead of the other.
pub(crate) const LOCKED: i32 = 1 << 8;
/// An ally ahead has no order left.
pub(crate) const IDLE_ALLY: i32 = 1 << 9;
/// The unit walks, and so does somebody near it.
pub(crate) const WALKER: i32 = 1 << 10;
