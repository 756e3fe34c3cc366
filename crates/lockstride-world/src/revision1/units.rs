//! The columns that hold every unit's state.

use lockstride_state::{Column, Ids};
use serde::{Deserialize, Serialize};

use crate::scale::Point;
use crate::simd::LANES;
use crate::tiles::Tiled;
use crate::{Unit, UnitId};

pub(crate) use crate::scale::NONE;

/// The bits of [`Units::flags`]. A vacant slot has none.
pub(crate) mod flag {
    /// Takes part in the next step. A sleeping unit is only an obstacle, until something stirs it.
    pub(crate) const AWAKE: u16 = 1;
    /// Moved or changed since the last step began, and so wakes those that it pushes.
    pub(crate) const STIRRED: u16 = 1 << 1;
    pub(crate) const HOLDING: u16 = 1 << 2;
    /// Has an order that it hasn't finished. A unit with a route and without this has arrived.
    pub(crate) const ORDERED: u16 = 1 << 3;
    pub(crate) const PAUSED: u16 = 1 << 4;
    pub(crate) const CHASING: u16 = 1 << 5;
    /// Has long stood in a queue that ends at enemies or at units that hold.
    pub(crate) const PINNED: u16 = 1 << 6;
    pub(crate) const KNOCKED: u16 = 1 << 7;
    pub(crate) const FLYING: u16 = crate::bodies::FLYING;
    /// Has waypoints after its present goal.
    pub(crate) const QUEUED: u16 = 1 << 9;
    pub(crate) const FOLLOWING: u16 = 1 << 10;
    /// Hasn't been shown the way since its order.
    pub(crate) const FRESH: u16 = 1 << 11;
    /// Gets nowhere, against an ally that wants the same gap or among idle ones.
    pub(crate) const WEDGED: u16 = 1 << 12;
    pub(crate) const ALL: u16 = (1 << 13) - 1;
}

macro_rules! columns {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $vacant:expr,)*) => {
        /// Units by slot, at the scales that [`crate::scale`] lists. Columns are padded with vacant
        /// slots to whole vectors.
        #[derive(Debug, Default, Serialize, Deserialize)]
        pub(crate) struct Units {
            pub(crate) ids: Ids<Unit>,
            $($(#[$doc])* pub(crate) $name: Column<$type>,)*
        }

        impl Units {
            /// Takes a slot, which holds the values of a vacant one.
            pub(crate) fn insert(&mut self) -> UnitId {
                let id = self.ids.insert();
                let len = self.ids.slot_count().next_multiple_of(LANES);
                $(self.$name.resize(len, $vacant);)*
                id
            }

            pub(crate) fn remove(&mut self, id: UnitId) {
                self.ids.remove(id);
                $(self.$name[id.index() as usize] = $vacant;)*
            }

            pub(crate) fn has_whole_columns(&self) -> bool {
                let len = self.ids.slot_count().next_multiple_of(LANES);
                $(self.$name.len() == len)&&*
            }

            pub(crate) fn is_vacant(&self, slot: usize) -> bool {
                $(self.$name[slot] == $vacant)&&*
            }
        }

        impl Clone for Units {
            fn clone(&self) -> Self {
                Self { ids: self.ids.clone(), $($name: self.$name.clone(),)* }
            }

            fn clone_from(&mut self, source: &Self) {
                self.ids.clone_from(&source.ids);
                $(self.$name.clone_from(&source.$name);)*
            }
        }
    };
}

columns! {
    x: i32 = 0,
    y: i32 = 0,
    vx: i32 = 0,
    vy: i32 = 0,
    radius: u16 = 0,
    speed: u16 = 0,
    flags: u16 = 0,
    team: u8 = 0,
    layers: u8 = 0,
    mask: u8 = 0,
    sight: u8 = 0,
    /// How hard the unit bears right to pass oncoming allies, to 255.
    turn: u16 = 0,
    route: u32 = NONE,
    /// The way that the unit was last shown, and keeps to for a few steps.
    course: i32 = 0,
    /// The unit's place in its formation, from the goal.
    offset_x: i16 = 0,
    offset_y: i16 = 0,
    /// The distance to the goal when the unit last made progress, wrapping, in 1/64 cell.
    mark: u16 = 0,
    /// Steps since then.
    waited: u16 = 0,
    itinerary: u32 = NONE,
    /// The itinerary's next goal.
    leg: u8 = 0,
    /// Whom the unit chases.
    prey: UnitId = UnitId::NONE,
}

impl Units {
    #[inline]
    pub(crate) fn position(&self, slot: usize) -> Point {
        [self.x[slot], self.y[slot]]
    }

    #[inline]
    pub(crate) fn has(&self, slot: usize, flags: u16) -> bool {
        self.flags[slot] & flags != 0
    }

    /// The radius squared.
    pub(crate) fn area(&self, slot: usize) -> u64 {
        u64::from(self.radius[slot]).pow(2)
    }

    /// The id in a slot that is known to be taken.
    pub(crate) fn id(&self, slot: usize) -> UnitId {
        self.ids.id_at(slot as u32).unwrap_or(UnitId::NONE)
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = usize> + '_ {
        self.ids.iter().map(|id| id.index() as usize)
    }
}

impl Units {
    /// The flags of a unit that has left off its order for now.
    pub(crate) const fn interruptions(&self) -> u16 {
        flag::PAUSED | flag::CHASING
    }
}

impl Tiled for Units {
    #[inline]
    fn position(&self, slot: usize) -> Point {
        self.position(slot)
    }

    #[inline]
    fn team(&self, slot: usize) -> u8 {
        self.team[slot]
    }

    #[inline]
    fn is_awake(&self, slot: usize) -> bool {
        self.has(slot, flag::AWAKE)
    }

    fn toggle_awake(&mut self, slot: usize) {
        self.flags[slot] ^= flag::AWAKE;
    }
}
