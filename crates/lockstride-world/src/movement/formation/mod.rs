//! Formations, which lie on top of the other layers.
//!
//! A formation's *members* share an order, and so a way. The formation moves its slots along a
//! smooth [`line`] that follows that way. A member that can walk straight to its slot is *led*: the
//! formation sets its aim. Any other follows the way like any unit with an order, and the formation
//! only sets its pace. So a formation flows through a gate, and can't stick where a crowd wouldn't.

mod forming;
mod leading;
mod line;
mod march;
mod marching;
mod matching;
mod muster;

pub(super) use march::{March, MarchId};
