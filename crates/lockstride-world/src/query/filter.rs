//! What a query asks for, in the terms of the columns.

use lockstride_math::Vec2;

use crate::bodies::Bodies;
use crate::scale::{CELL, Point};
use crate::tiles::Bin;
use crate::{Layers, Structure, StructureId, Team, UnitId};

/// Points in queries may lie off the map, up to this far from its origin.
const FARTHEST: i32 = 1 << 29;

/// Which units and structures a query considers.
///
/// ```
/// use lockstride_world::{Filter, Layers, Team};
///
/// let hostile_flyers = Filter::ANY.enemies_of(Team::new(0)).layers(Layers::AIR);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Filter {
    layers: Layers,
    sides: Sides,
    except: UnitId,
    except_structure: StructureId,
    pub(super) touching: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sides {
    All,
    Only(Team),
    AlliesOf(Team),
    EnemiesOf(Team),
}

impl Filter {
    /// Every unit that is in some layer.
    pub const ANY: Self = Self {
        layers: Layers::ALL,
        sides: Sides::All,
        except: UnitId::NONE,
        except_structure: StructureId::NONE,
        touching: false,
    };

    /// Only units in any of `layers`.
    pub const fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Only units of `team`. This replaces any other choice of teams, as do the next two.
    pub const fn team(self, team: Team) -> Self {
        Self { sides: Sides::Only(team), ..self }
    }

    /// Only units of `team` and of its allies.
    pub const fn allies_of(self, team: Team) -> Self {
        Self { sides: Sides::AlliesOf(team), ..self }
    }

    /// Only units of teams that aren't allied with `team`.
    pub const fn enemies_of(self, team: Team) -> Self {
        Self { sides: Sides::EnemiesOf(team), ..self }
    }

    /// Not this unit.
    pub const fn except(self, id: UnitId) -> Self {
        Self { except: id, ..self }
    }

    /// Not this structure. A ray or a swept circle passes through it, and over ground that is no
    /// higher than its [top](crate::StructureSpec::height), so a tower can shoot from its centre.
    pub const fn except_structure(self, id: StructureId) -> Self {
        Self { except_structure: id, ..self }
    }

    /// Has circles, boxes and cones take the units whose discs touch them, not only those centred inside.
    pub const fn touching(self) -> Self {
        Self { touching: true, ..self }
    }
}

/// A [`Filter`] in the terms of the columns.
#[derive(Clone, Copy)]
pub(super) struct Sieve {
    pub(super) teams: u64,
    pub(super) layers: u8,
    except: Option<usize>,
    pub(super) except_structure: StructureId,
}

impl Sieve {
    pub(super) fn new(bodies: &Bodies<'_>, filter: Filter) -> Self {
        let teams = match filter.sides {
            Sides::All => u64::MAX,
            Sides::Only(team) => 1 << team.number(),
            Sides::AlliesOf(team) => bodies.alliances.of(team.number()),
            Sides::EnemiesOf(team) => !bodies.alliances.of(team.number()),
        };
        let (layers, except) = (filter.layers.bits(), bodies.ids.index_of(filter.except));
        Self { teams, layers, except, except_structure: filter.except_structure }
    }

    pub(super) fn admits(self, id: StructureId, structure: &Structure) -> bool {
        self.teams >> structure.team.number() & 1 == 1
            && self.layers & Layers::GROUND.bits() != 0
            && id != self.except_structure
    }

    /// The slots in `bin` that pass.
    #[inline]
    pub(super) fn sift<'a>(
        self,
        bodies: &'a Bodies<'a>,
        bin: &'a Bin,
    ) -> impl Iterator<Item = usize> + 'a {
        let slots = if bin.teams & self.teams == 0 { &[][..] } else { &bin.slots };
        let (teams, layers) = (bodies.team, bodies.layers);
        slots.iter().map(|&slot| slot as usize).filter(move |&slot| {
            self.teams >> teams[slot] & 1 == 1
                && layers[slot] & self.layers != 0
                && Some(slot) != self.except
        })
    }
}

pub(super) fn to_point(at: Vec2) -> Point {
    [at.x, at.y].map(|it| it.raw().clamp((CELL - FARTHEST).into(), FARTHEST.into()) as i32)
}
