//! The columns that hold every unit's state.

use lockstride_state::{Column, Ids, Packed};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::scale::{CELL, NONE, OFFSET_SHIFT, Point, widen};
use crate::simd::LANES;
use crate::tiles::Tiled;
use crate::{Unit, UnitId};

/// The bits of [`Units::flags`], which the kernels read. A unit's neighbours see the low byte.
pub(crate) mod flag {
    /// Takes part in the next step. A sleeping unit is only an obstacle, until something stirs it.
    pub(crate) const AWAKE: u16 = 1;
    /// Moved in its last step, and so wakes those that it pushes.
    pub(crate) const MOVED: u16 = 1 << 1;
    /// Holds or has speed 0, so nobody can push it.
    pub(crate) const FIRM: u16 = 1 << 2;
    /// Has an order that it hasn't finished. A unit with an order and without this has arrived.
    pub(crate) const ORDERED: u16 = 1 << 3;
    /// Passes through allies that aren't going its way.
    pub(crate) const SLIPPING: u16 = 1 << 4;
    /// Is one of those that surround a target, and so doesn't push the others from their places.
    pub(crate) const CLOSING: u16 = 1 << 5;
    /// Was idle, and has been pushed from its post, which is its aim.
    pub(crate) const DISPLACED: u16 = 1 << 6;
    /// Has no way, and waits for one.
    pub(crate) const BLOCKED: u16 = 1 << 7;
    pub(crate) const FLYING: u16 = crate::bodies::FLYING;
    pub(crate) const HOLDING: u16 = 1 << 9;
    pub(crate) const PAUSED: u16 = 1 << 10;
    pub(crate) const CHASING: u16 = 1 << 11;
    pub(crate) const KNOCKED: u16 = 1 << 12;
    /// Is part of an arch over a gate, and shakes to break it.
    pub(crate) const WEDGED: u16 = 1 << 13;
    /// Sets out in this step, at once with the rest of its group.
    pub(crate) const FRESH: u16 = 1 << 14;
    /// Is on its way out of a wall, and touches nothing.
    pub(crate) const EVICTED: u16 = 1 << 15;

    /// Any of these keeps a unit from walking.
    pub(crate) const STANDS: u16 = FIRM | BLOCKED | PAUSED | EVICTED;
}

/// The bits of [`Units::notes`]: what a unit knows about its present goal.
pub(crate) mod note {
    /// Its way ends short of the goal, as walls cut that off.
    pub(crate) const SHORT: u8 = 1;
    /// It has had a way that reached the goal.
    pub(crate) const WAS_OPEN: u8 = 1 << 1;
    /// There are waypoints after this goal.
    pub(crate) const QUEUED: u8 = 1 << 2;
    /// The bits above count how often it has set out in vain, for a place or round an enemy.
    pub(crate) const TRIES_SHIFT: u8 = 3;
}

/// The bits of [`Units::gait`].
pub(crate) mod gait {
    /// Its steps last two ticks.
    pub(crate) const LONG: u8 = 1;
    /// The second half of its present step may take it to a wall.
    pub(crate) const GRAZES: u8 = 1 << 1;
}

/// An enum that a column holds as a byte.
macro_rules! stored_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];
        }
    };
}

stored_enum! {
    /// What sets a unit's aim.
    Guide {
        /// Nothing: the aim is where the unit is to stop.
        Direct,
        /// Its target, which it runs straight at until it is in range.
        Pursuit,
        /// The field of its leg.
        Leg,
        /// A path of its own, round walls.
        Path,
        /// A path of its own, round units too. It keeps to that exactly.
        Detour,
        /// Its formation or a stick, anew in each tick.
        Led,
        /// Nothing, as it has left the map. It is at the origin, asleep and in no tile.
        OffMap,
    }
}

stored_enum! {
    /// What a unit has asked the planner for.
    Need {
        Nothing,
        /// A way to its goal, round the walls.
        Way,
        /// A way round those who stand in front of it.
        Detour,
        /// Another gate, if that is quicker than its queue.
        OtherGate,
        /// To learn whether what blocked it is still there.
        Retry,
    }
}

/// The value of `leg` for a unit that has none.
pub(crate) const NO_LEG: u16 = u16::MAX;
/// The bits of `prey` that hold a slot. Those above hold the low bits of its generation.
pub(crate) const PREY_SLOT: u32 = (1 << 21) - 1;
/// The party of those who chase a prey is this plus its slot. Other parties are indices of orders.
pub(crate) const HUNTING_PARTY: u32 = 1 << 30;

/// The longest step, in 256ths of the radius, so that no disc passes through another.
const STRIDE: i32 = 108;
/// The farthest that a unit walks in a step.
pub(crate) const LONGEST_STEP: i32 = 3 * CELL / 2;
/// The farthest that anything moves it along an axis, so that a velocity fits an `i16` in contacts.
pub(crate) const FASTEST_STEP: i32 = 2 * CELL - 4;
/// The most steps that a unit takes in a tick. One that would need more walks slower.
const MOST_STEPS: u32 = 32;

macro_rules! columns {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $vacant:expr,)*) => {
        /// Units by slot, at the scales that [`crate::scale`] lists. In memory, but not in a
        /// snapshot, columns are padded with vacant slots to whole vectors.
        #[derive(Debug, Default, Deserialize)]
        pub(crate) struct Units {
            pub(crate) ids: Ids<Unit>,
            $($(#[$doc])* pub(crate) $name: $type,)*
            /// How many steps the unit takes in a tick.
            #[serde(skip)]
            pub(crate) steps: Vec<u8>,
            /// How far it walks in each.
            #[serde(skip)]
            pub(crate) step: Vec<i32>,
        }

        impl Units {
            pub(crate) fn pad(&mut self) {
                let len = self.ids.slot_count().next_multiple_of(LANES);
                $(self.$name.resize(len, $vacant);)*
                self.steps.resize(len, 0);
                self.step.resize(len, 0);
            }

            pub(crate) fn remove(&mut self, id: UnitId) {
                self.ids.remove(id);
                $(self.$name[id.index() as usize] = $vacant;)*
            }

            pub(crate) fn has_a_value_for_each_slot(&self) -> bool {
                $(self.$name.len() >= self.ids.slot_count())&&*
            }

            pub(crate) fn is_vacant(&self, slot: usize) -> bool {
                $(self.$name[slot] == $vacant)&&*
            }
        }

        impl Serialize for Units {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let count = 1 + [$(stringify!($name)),*].len();
                let mut fields = serializer.serialize_struct("Units", count)?;
                fields.serialize_field("ids", &self.ids)?;
                let len = self.ids.slot_count();
                $(fields.serialize_field(stringify!($name), &self.$name.head(len))?;)*
                fields.end()
            }
        }

        impl Clone for Units {
            fn clone(&self) -> Self {
                let mut copy = Self::default();
                copy.clone_from(self);
                copy
            }

            fn clone_from(&mut self, source: &Self) {
                self.ids.clone_from(&source.ids);
                $(self.$name.clone_from(&source.$name);)*
                self.steps.clone_from(&source.steps);
                self.step.clone_from(&source.step);
            }
        }
    };
}

columns! {
    x: Column<i32> = 0,
    y: Column<i32> = 0,
    /// For one of the unit's own steps.
    vx: Packed<i32> = 0,
    vy: Packed<i32> = 0,
    /// The point that it heads for.
    aim_x: Column<i32> = 0,
    aim_y: Column<i32> = 0,
    radius: Packed<u16> = 0,
    speed: Packed<u16> = 0,
    flags: Column<u16> = 0,
    team: Column<u8> = 0,
    layers: Column<u8> = 0,
    mask: Column<u8> = 0,
    sight: Column<u8> = 0,
    /// Its movement class.
    class: Packed<u8> = 0,
    notes: Column<u8> = 0,
    guide: Column<u8> = 0,
    need: Packed<u8> = 0,
    /// How hard a walker bears right among oncoming allies, or how lately an idle unit was pushed.
    turn: Column<u8> = 0,
    gait: Column<u8> = 0,
    order: Packed<u32> = NONE,
    leg: Packed<u16> = NO_LEG,
    /// The unit's place in its formation, from the goal.
    offset_x: Packed<i16> = 0,
    offset_y: Packed<i16> = 0,
    /// How far it has come towards its aim since it last gained a whole radius, in 256ths of that.
    gained: Column<i16> = 0,
    /// How far it has tried to walk since then, in the same measure. For one that stands, how far it
    /// could have walked while others that stand have pushed it about.
    tried: Column<u16> = 0,
    /// Where it lately was: the low bytes of x and y in quarters of a cell.
    haunt: Column<u16> = 0,
    /// How many radii it has gained without getting away from there.
    laps: Column<u8> = 0,
    /// Where it faces while it stands, in 65,536ths of a turn.
    facing: Packed<u16> = 0,
    /// Whom it chases, or chased until it paused.
    prey: Packed<u32> = NONE,
}

impl Units {
    #[inline]
    pub(crate) fn position(&self, slot: usize) -> Point {
        [self.x[slot], self.y[slot]]
    }

    #[inline]
    pub(crate) fn aim(&self, slot: usize) -> Point {
        [self.aim_x[slot], self.aim_y[slot]]
    }

    #[inline]
    pub(crate) fn set_aim(&mut self, slot: usize, aim: Point) {
        [self.aim_x[slot], self.aim_y[slot]] = aim;
    }

    /// The radius at the scale of positions.
    #[inline]
    pub(crate) fn reach(&self, slot: usize) -> i32 {
        widen(self.radius[slot])
    }

    /// The flags of a unit that has left off its order for now.
    pub(crate) const fn interruptions(&self) -> u16 {
        flag::PAUSED | flag::CHASING
    }

    /// The radius squared.
    pub(crate) fn area(&self, slot: usize) -> u64 {
        u64::from(self.radius[slot]).pow(2)
    }

    #[inline]
    pub(crate) fn has(&self, slot: usize, flags: u16) -> bool {
        self.flags[slot] & flags != 0
    }

    #[inline]
    pub(crate) fn set(&mut self, slot: usize, flags: u16, on: bool) {
        self.flags[slot] = if on { self.flags[slot] | flags } else { self.flags[slot] & !flags };
    }

    /// Whether a unit is in the second half of a long step in this tick, if it is awake.
    #[inline]
    pub(crate) fn coasts(&self, slot: usize, ticks: u32) -> bool {
        self.gait[slot] & gait::LONG != 0 && (self.team[slot] ^ ticks as u8) & 1 == 1
    }

    #[inline]
    pub(crate) fn knows(&self, slot: usize, notes: u8) -> bool {
        self.notes[slot] & notes != 0
    }

    #[inline]
    pub(crate) fn guide(&self, slot: usize) -> Guide {
        Guide::ALL[usize::from(self.guide[slot])]
    }

    #[inline]
    pub(crate) fn need(&self, slot: usize) -> Need {
        Need::ALL[usize::from(self.need[slot])]
    }

    pub(crate) fn set_need(&mut self, slot: usize, need: Need) {
        self.need[slot] = need as u8;
    }

    pub(crate) fn tries(&self, slot: usize) -> u8 {
        self.notes[slot] >> note::TRIES_SHIFT
    }

    pub(crate) fn set_tries(&mut self, slot: usize, tries: u8) {
        let counted = u8::MAX << note::TRIES_SHIFT;
        self.notes[slot] = self.notes[slot] & !counted
            | tries.min(u8::MAX >> note::TRIES_SHIFT) << note::TRIES_SHIFT;
    }

    /// Notes whether the way that a unit has been given reaches its goal.
    pub(crate) fn note_way(&mut self, slot: usize, reaches: bool) {
        let notes = &mut self.notes[slot];
        *notes = *notes & !note::SHORT | if reaches { note::WAS_OPEN } else { note::SHORT };
    }

    /// Whether a unit has somewhere to go, and nothing keeps it from going.
    #[inline]
    pub(crate) fn walks(&self, slot: usize) -> bool {
        self.has(slot, flag::ORDERED | flag::CHASING | flag::DISPLACED)
            && !self.has(slot, flag::STANDS)
    }

    #[inline]
    pub(crate) fn offset(&self, slot: usize) -> Point {
        [self.offset_x[slot], self.offset_y[slot]].map(|it| i32::from(it) << OFFSET_SHIFT)
    }

    pub(crate) fn break_ranks(&mut self, slot: usize) {
        (self.offset_x[slot], self.offset_y[slot]) = (0, 0);
    }

    pub(crate) fn forget_stall(&mut self, slot: usize) {
        (self.gained[slot], self.tried[slot], self.laps[slot]) = (0, 0, 0);
    }

    /// The same for *mates*: units with one order, or one prey. `NONE` for a unit with neither.
    #[inline]
    pub(crate) fn party(&self, slot: usize) -> u32 {
        match self.prey[slot] {
            NONE => self.order[slot],
            prey => HUNTING_PARTY | prey & PREY_SLOT,
        }
    }

    /// The slot of a unit's prey, unless that has been removed or has left the map.
    #[inline]
    pub(crate) fn prey_of(&self, slot: usize) -> Option<usize> {
        let id = self.ids.id_at(self.prey[slot] & PREY_SLOT)?;
        let other = id.index() as usize;
        (as_prey(id) == self.prey[slot] && !self.is_off_map(other)).then_some(other)
    }

    /// The slot of a unit that is on the map.
    #[inline]
    pub(crate) fn slot_of(&self, id: UnitId) -> Option<usize> {
        self.ids.index_of(id).filter(|&slot| !self.is_off_map(slot))
    }

    /// Most callers read the position anyway, which spares them another column.
    #[inline]
    pub(crate) fn is_off_map(&self, slot: usize) -> bool {
        self.x[slot] == 0 && self.guide[slot] == Guide::OffMap as u8
    }

    pub(crate) fn collide(&self, a: usize, b: usize) -> bool {
        self.layers[a] & self.mask[b] != 0 && self.layers[b] & self.mask[a] != 0
    }

    pub(crate) fn copy_positions_from(&mut self, source: &Self) {
        self.ids.clone_from(&source.ids);
        self.pad();
        self.x.clone_from(&source.x);
        self.y.clone_from(&source.y);
        // It says who is off the map.
        self.guide.clone_from(&source.guide);
    }

    /// Divides a unit's speed into steps, for ticks of `rate` a second.
    pub(crate) fn pace(&mut self, slot: usize, rate: u32) {
        let longest = (self.reach(slot) * STRIDE / 256).min(LONGEST_STEP) as u32;
        let a_tick = widen(self.speed[slot]) as u32 / rate;
        let steps = a_tick.div_ceil(longest).clamp(1, MOST_STEPS);
        self.steps[slot] = steps as u8;
        if steps > 1 {
            self.gait[slot] = 0;
        }
        self.step[slot] = (a_tick / steps).min(longest) as i32;
    }

    /// The id in a slot that is known to be taken.
    pub(crate) fn id(&self, slot: usize) -> UnitId {
        self.ids.id_at(slot as u32).unwrap_or(UnitId::NONE)
    }

    /// Of the units on the map.
    pub(crate) fn slots(&self) -> impl Iterator<Item = usize> + '_ {
        self.ids.iter().map(|id| id.index() as usize).filter(|&slot| !self.is_off_map(slot))
    }
}

/// An id in half its size, which is never `NONE`.
#[inline]
pub(crate) fn as_prey(id: UnitId) -> u32 {
    id.index() | (id.generation() % 1024) << PREY_SLOT.count_ones()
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
