//! What happens in a tick, for those who draw it.

use std::hash::{Hash, Hasher};

use lockstride::world::UnitId;
use lockstride::{Seat, Vec2};

use crate::Kind;

/// What a tick tells the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A soldier or a champion has died, or a building has been knocked down.
    Fell {
        /// Which it was.
        id: UnitId,
        /// Whose it was.
        seat: Seat,
        /// What it was.
        kind: Kind,
        /// Where it stood.
        at: Vec2,
    },
    /// A champion has dealt a blow.
    Struck {
        /// Whose he is.
        seat: Seat,
        /// Where he stood.
        at: Vec2,
    },
    /// From this tick on there are so many ticks a second, because of a slow machine.
    TickRate(u32),
}

/// Places are left out, so that an event is still the same one when a rollback has moved it a little.
impl Hash for Event {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match *self {
            Self::Fell { id, seat, kind, .. } => {
                (id.index(), id.generation(), seat.number(), kind as u8).hash(state)
            }
            Self::Struck { seat, .. } => seat.number().hash(state),
            Self::TickRate(rate) => rate.hash(state),
        }
    }
}
