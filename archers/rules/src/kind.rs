//! The kinds of unit, and the numbers that balance them.

use lockstride::world::{ClassId, Layers, Team, UnitSpec};
use lockstride::{Fx, GameTime, Seat, fx};
use serde::{Deserialize, Serialize};

/// The layer of soldiers.
pub(crate) const SOLDIERS: Layers = Layers::GROUND;
/// The layer of keeps, walls, gates and towers.
pub(crate) const BUILDINGS: Layers = Layers::from_bits(1 << 2);

/// The kinds that a table of damage lists. A champion is hurt as a knight is.
const VICTIMS: usize = Kind::Champion as usize;

/// What a unit is. Archers beat pikemen, pikemen beat knights, and knights beat archers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Shoots from afar, over walls too.
    Archer,
    /// Cheap, and deadly to knights.
    Pikeman,
    /// Large, fast and armoured against arrows.
    Knight,
    /// Earns gold, trains soldiers and shoots.
    Keep,
    /// One block of a wall.
    Wall,
    /// A block that lets its own side through.
    Gate,
    /// A block from which archers shoot further and harder, out of harm's way.
    Tower,
    /// A side's one hero, whom its player rides. He takes no orders.
    Champion,
}

/// What all units of a kind share. Lengths are in cells.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Traits {
    /// The gold that one costs.
    pub cost: u32,
    /// The health of a new one.
    pub health: Fx,
    /// From its centre to its edge; for a building, to its corners.
    pub radius: Fx,
    /// Cells a second.
    pub speed: Fx,
    /// How far it strikes or shoots, from its edge to the victim's.
    pub reach: Fx,
    /// How far it looks for a victim, between centres.
    pub alertness: Fx,
    /// How far it lifts the fog.
    pub sight: u8,
    /// The time between arrows; none for a kind that doesn't shoot.
    pub reload: Option<GameTime>,
    /// Damage a second, by the victim's kind.
    damage: [Fx; VICTIMS],
}

// A soldier's radius is under half a cell, so all kinds pass the same gaps and share flow fields.
// No soldier walks more than 8 radii a second, so a tick of 50 ms is one step of the crowd.
static TRAITS: [Traits; Kind::ALL.len()] = [
    Traits {
        cost: 10,
        health: fx!(60),
        radius: fx!(0.3),
        speed: fx!(2.4),
        reach: fx!(9),
        alertness: fx!(9.5),
        sight: 14,
        reload: Some(GameTime::from_secs(2)),
        damage: [fx!(2), fx!(5), fx!(1.5), fx!(1), fx!(0.5), fx!(0.5), fx!(0.5)],
    },
    Traits {
        cost: 10,
        health: fx!(100),
        radius: fx!(0.34),
        speed: fx!(2.4),
        reach: fx!(0.8),
        alertness: fx!(10),
        sight: 12,
        reload: None,
        damage: [fx!(4), fx!(4), fx!(18), fx!(4), fx!(6), fx!(6), fx!(6)],
    },
    Traits {
        cost: 30,
        health: fx!(240),
        radius: fx!(0.48),
        speed: fx!(3.8),
        reach: fx!(0.4),
        alertness: fx!(10),
        sight: 14,
        reload: None,
        damage: [fx!(14), fx!(7), fx!(10), fx!(8), fx!(8), fx!(8), fx!(8)],
    },
    Traits {
        cost: 0,
        health: fx!(12000),
        radius: fx!(2.83),
        speed: Fx::ZERO,
        reach: fx!(10),
        alertness: fx!(13),
        sight: 24,
        reload: Some(GameTime::from_secs(1)),
        damage: [fx!(30), fx!(30), fx!(30), Fx::ZERO, Fx::ZERO, Fx::ZERO, Fx::ZERO],
    },
    Traits {
        cost: 15,
        health: fx!(600),
        radius: fx!(1.42),
        speed: Fx::ZERO,
        reach: Fx::ZERO,
        alertness: Fx::ZERO,
        sight: 4,
        reload: None,
        damage: [Fx::ZERO; VICTIMS],
    },
    Traits {
        cost: 40,
        health: fx!(450),
        radius: fx!(1.42),
        speed: Fx::ZERO,
        reach: Fx::ZERO,
        alertness: Fx::ZERO,
        sight: 6,
        reload: None,
        damage: [Fx::ZERO; VICTIMS],
    },
    // Its damage is that of each archer in it.
    Traits {
        cost: 100,
        health: fx!(1200),
        radius: fx!(1.42),
        speed: Fx::ZERO,
        reach: fx!(12),
        alertness: fx!(14),
        sight: 20,
        reload: Some(GameTime::from_secs(2)),
        damage: [fx!(3), fx!(7.5), fx!(2.25), Fx::ZERO, Fx::ZERO, Fx::ZERO, Fx::ZERO],
    },
    // His damage is that of his blows, to each enemy in reach.
    Traits {
        cost: 0,
        health: fx!(1500),
        radius: fx!(0.48),
        speed: fx!(6),
        reach: fx!(1.7),
        alertness: Fx::ZERO,
        sight: 16,
        reload: None,
        damage: [fx!(120), fx!(120), fx!(120), fx!(40), fx!(40), fx!(40), fx!(40)],
    },
];

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 8] = [
        Self::Archer,
        Self::Pikeman,
        Self::Knight,
        Self::Keep,
        Self::Wall,
        Self::Gate,
        Self::Tower,
        Self::Champion,
    ];
    /// The kinds that a keep trains.
    pub const SOLDIERS: [Self; 3] = [Self::Archer, Self::Pikeman, Self::Knight];

    /// Its numbers.
    pub fn traits(self) -> &'static Traits {
        &TRAITS[self as usize]
    }

    /// Whether it walks and takes orders.
    pub fn is_soldier(self) -> bool {
        matches!(self, Self::Archer | Self::Pikeman | Self::Knight)
    }

    /// Whether it stands where it was built.
    pub fn is_building(self) -> bool {
        self == Self::Keep || self.is_block()
    }

    /// Whether it is built as a block of 2 by 2 cells.
    pub fn is_block(self) -> bool {
        matches!(self, Self::Wall | Self::Gate | Self::Tower)
    }

    /// The damage that one does to a `victim` in a second.
    pub fn damage_per_second(self, victim: Self) -> Fx {
        self.traits().damage[if victim == Self::Champion { Self::Knight } else { victim } as usize]
    }

    /// How far apart its centre and a victim's may be for it to do damage.
    pub fn range(self, victim: Self) -> Fx {
        self.traits().radius + self.traits().reach + victim.traits().radius
    }

    pub(crate) fn spec(self, seat: Seat, class: ClassId) -> UnitSpec {
        let Traits { radius, speed, sight, .. } = *self.traits();
        // Blocked cells keep soldiers out of a building. Its unit only names it in orders and
        // searches, and flies so that it stays inside those cells.
        let spec = match self.is_building() {
            false => UnitSpec::new(radius, speed).class(class),
            true => {
                UnitSpec::new(UnitSpec::MIN_RADIUS, speed).flying().layers(BUILDINGS, Layers::NONE)
            }
        };
        // A gate and a tower are structures, which see for themselves.
        spec.team(team_of(seat)).sight(if matches!(self, Self::Gate | Self::Tower) {
            0
        } else {
            sight
        })
    }
}

pub(crate) fn team_of(seat: Seat) -> Team {
    Team::new(seat.number())
}
