//! What happens in a tick, for those who draw it.

use lockstride::{Seat, Vec2};

use crate::Kind;

/// What a tick tells the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A soldier has died, or a building has been knocked down.
    Fell {
        /// Whose it was.
        seat: Seat,
        /// What it was.
        kind: Kind,
        /// Where it stood.
        at: Vec2,
    },
    /// From this tick on there are so many ticks a second, because of a slow machine.
    TickRate(u32),
}
