//! What a player can order. Any value may come from any seat: what makes no sense does nothing.

use lockstride::Vec2;
use lockstride::world::{Pick, UnitId};
use serde::{Deserialize, Serialize};

use crate::{Formation, Kind, Reins};

/// The units that an order is for. Those of other seats are left out when it runs.
pub type Selection = Pick;

/// An order, as it is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// Its sender's own count, which the seat's [`Tally`](crate::Tally) notes, unless it is an [`Order::Ride`].
    pub sequence: u32,
    /// What to do.
    pub order: Order,
}

/// What a player tells units or the keep to do. One that names a point off the map does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    /// Pays for soldiers, as many as the gold allows, and has the keep train them.
    Train {
        /// One of [`Kind::SOLDIERS`].
        kind: Kind,
        /// How many, up to [`Order::MAX_TRAINED`].
        count: u32,
    },
    /// Walks to a point, past any enemies.
    Move {
        /// Who.
        units: Selection,
        /// Where.
        to: Vec2,
        /// Whether it follows their present orders instead of replacing them.
        queued: bool,
    },
    /// Walks to a point, and fights the enemies on the way.
    AttackMove {
        /// Who.
        units: Selection,
        /// Where.
        to: Vec2,
        /// Whether it follows their present orders instead of replacing them.
        queued: bool,
    },
    /// Goes after one enemy in sight until it falls.
    Attack {
        /// Who.
        units: Selection,
        /// A soldier, a wall or a keep.
        target: UnitId,
    },
    /// Drops all orders. Soldiers that stand go for enemies that come near.
    Stop {
        /// Who.
        units: Selection,
    },
    /// Stands firm, and fights only what comes within reach.
    Hold {
        /// Who.
        units: Selection,
    },
    /// Builds a straight wall near the seat's own units, as far as the ground and the gold allow.
    Build {
        /// One end.
        from: Vec2,
        /// The other, up to [`Order::MAX_WALL_BLOCKS`] away.
        to: Vec2,
    },
    /// Pulls down the seat's own walls, gates and towers.
    Demolish {
        /// Which blocks, of which up to [`Order::MAX_WALL_BLOCKS`] fall.
        walls: Selection,
    },
    /// Marches in ranks, at the pace of the slowest, and stands in them.
    Form {
        /// Who.
        units: Selection,
        /// In what shape.
        formation: Formation,
        /// The line along which they are to stand, from their left to their right.
        front: [Vec2; 2],
        /// Whether they fight the enemies on the way.
        fights: bool,
    },
    /// Builds a gate or a tower, where a block of wall could stand or in place of one of the seat's own.
    Erect {
        /// [`Kind::Gate`] or [`Kind::Tower`].
        kind: Kind,
        /// Any point of the block.
        at: Vec2,
    },
    /// Sends archers into one of the seat's towers: the nearest, as many as there is room for.
    Enter {
        /// Who.
        units: Selection,
        /// Which.
        tower: UnitId,
    },
    /// Has all archers come out of the seat's own towers.
    Leave {
        /// Which.
        towers: Selection,
    },
    /// Does nothing to the units, but makes later orders for about the same ones short.
    Select {
        /// Who.
        units: Selection,
    },
    /// Sets what the player holds for the champion. Send it with [`Session::hold`](lockstride::Session::hold).
    Ride(Reins),
}

impl From<Reins> for Command {
    /// It has no number, as held input is sent only when it changes, and may be overtaken by newer.
    fn from(reins: Reins) -> Self {
        Self { sequence: 0, order: Order::Ride(reins) }
    }
}

macro_rules! selection_of {
    ($order:expr) => {
        match $order {
            Order::Move { units, .. }
            | Order::AttackMove { units, .. }
            | Order::Attack { units, .. }
            | Order::Stop { units }
            | Order::Hold { units }
            | Order::Form { units, .. }
            | Order::Enter { units, .. }
            | Order::Leave { towers: units }
            | Order::Demolish { walls: units }
            | Order::Select { units } => Some(units),
            Order::Train { .. } | Order::Build { .. } | Order::Erect { .. } | Order::Ride(_) => {
                None
            }
        }
    };
}

impl Order {
    /// The most soldiers that one order trains.
    pub const MAX_TRAINED: u32 = 1000;
    /// The most blocks that one order builds or demolishes.
    pub const MAX_WALL_BLOCKS: u32 = 32;
    /// The most goals that a soldier remembers.
    pub const MAX_GOALS: u32 = u16::BITS;
    /// The most archers in a tower.
    pub const MAX_GARRISON: usize = 8;

    /// The units that it names, if it names any.
    pub fn selection(&self) -> Option<&Selection> {
        selection_of!(self)
    }

    pub(crate) fn selection_mut(&mut self) -> Option<&mut Selection> {
        selection_of!(self)
    }
}
