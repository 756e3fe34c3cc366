//! The types of version 1 that have changed since, as they were. Never change them.
//!
//! The golden files notice if one of the types that they still share with today's does.

use lockstride::world::map::Map;
use lockstride::world::{ClassId, Groups, Unit, UnitId, World};
use lockstride::{Column, Fx, GameTime, IdSet, OldGame, Seat, Vec2};
use serde::{Deserialize, Serialize};

use crate::arrows::Arrows;
use crate::{Champion, Colour, Outcome, Side};

type Selection = IdSet<Unit>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Battle {
    world: World,
    units: Units,
    arrows: Arrows,
    sides: Vec<Side>,
    now: GameTime,
    tick_rate: u32,
    outcome: Option<Outcome>,
}

#[derive(Serialize, Deserialize)]
struct Units {
    kind: Column<u8>,
    health: Column<Fx>,
    target: Column<UnitId>,
    is_locked: Column<bool>,
    ready: Column<GameTime>,
    peaceful: Column<u16>,
}

#[derive(Deserialize)]
pub(crate) struct Setup {
    map: Map,
    soldiers: u32,
    placed: Vec<(Seat, Kind, Vec2)>,
    has_fog: bool,
    ticks: Option<u64>,
}

#[derive(Deserialize)]
pub(crate) struct Command {
    sequence: u32,
    order: Order,
}

#[derive(Deserialize)]
enum Order {
    Train { kind: Kind, count: u32 },
    Move { units: Selection, to: Vec2, queued: bool },
    AttackMove { units: Selection, to: Vec2, queued: bool },
    Attack { units: Selection, target: UnitId },
    Stop { units: Selection },
    Hold { units: Selection },
    Build { from: Vec2, to: Vec2 },
    Demolish { walls: Selection },
}

#[derive(Clone, Copy, Deserialize)]
enum Kind {
    Archer,
    Pikeman,
    Knight,
    Keep,
    Wall,
}

impl OldGame for Battle {
    type Today = crate::Battle;
    type Setup = Setup;
    type SeatSettings = Option<Colour>;
    type Command = Command;
    type Outcome = Outcome;

    fn upgrade(self) -> crate::Battle {
        let Self { world, units, arrows, sides, now, tick_rate, outcome } = self;
        let Units { kind, health, target, is_locked, ready, peaceful } = units;
        let units = crate::units::Units {
            post: Column::from(vec![0; kind.len()]).into(),
            kind,
            health: health.into(),
            target: target.into(),
            is_locked: is_locked.into(),
            ready: ready.into(),
            peaceful: peaceful.into(),
        };
        crate::Battle {
            world,
            // Its maps were all plain.
            class: ClassId::DEFAULT,
            units,
            arrows,
            garrisons: Vec::new(),
            groups: vec![Groups::default(); sides.len()],
            champions: vec![Champion::default(); sides.len()],
            sides,
            now,
            tick_rate,
            outcome,
            scratch: Default::default(),
        }
    }

    fn downgrade(battle: &crate::Battle) -> Self {
        let crate::Battle { world, units, arrows, sides, now, tick_rate, outcome, .. } =
            battle.clone();
        let crate::units::Units { kind, health, target, is_locked, ready, peaceful, .. } = units;
        let units = Units {
            kind,
            health: health.into(),
            target: target.into(),
            is_locked: is_locked.into(),
            ready: ready.into(),
            peaceful: peaceful.into(),
        };
        Self { world, units, arrows, sides, now, tick_rate, outcome }
    }
}

impl From<Setup> for crate::Setup {
    fn from(Setup { map, soldiers, placed, has_fog, ticks }: Setup) -> Self {
        let placed = placed.into_iter().map(|(seat, kind, at)| (seat, kind.into(), at)).collect();
        Self { map, pieces: Vec::new(), soldiers, placed, has_fog, ticks }
    }
}

impl From<Command> for crate::Command {
    fn from(Command { sequence, order }: Command) -> Self {
        use crate::Order as Today;
        let order = match order {
            Order::Train { kind, count } => Today::Train { kind: kind.into(), count },
            Order::Move { units, to, queued } => Today::Move { units: units.into(), to, queued },
            Order::AttackMove { units, to, queued } => {
                Today::AttackMove { units: units.into(), to, queued }
            }
            Order::Attack { units, target } => Today::Attack { units: units.into(), target },
            Order::Stop { units } => Today::Stop { units: units.into() },
            Order::Hold { units } => Today::Hold { units: units.into() },
            Order::Build { from, to } => Today::Build { from, to },
            Order::Demolish { walls } => Today::Demolish { walls: walls.into() },
        };
        Self { sequence, order }
    }
}

impl From<Kind> for crate::Kind {
    fn from(kind: Kind) -> Self {
        [Self::Archer, Self::Pikeman, Self::Knight, Self::Keep, Self::Wall][kind as usize]
    }
}
