//! Questions about who is where.
//!
//! No answer depends on anything but the state: lists are in the order of ids, and ties go to the
//! lowest index.

mod nearest;
mod ray;
mod visibility;

use lockstride_math::{Fx, Vec2};

pub use ray::Hit;
pub use visibility::Visibility;

use crate::scale::{CELL, Point, distance_squared, widen};
use crate::state::State;
use crate::tiles::Bin;
use crate::{Layers, Team, UnitId, World};

/// Points in queries may lie off the map, up to this far from its origin.
const FARTHEST: i32 = 1 << 29;

/// Which units a query considers.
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
    touching: bool,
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
    pub const ANY: Self =
        Self { layers: Layers::ALL, sides: Sides::All, except: UnitId::NONE, touching: false };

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

    /// Has circles and boxes take the units whose discs touch them, not only those centred inside.
    pub const fn touching(self) -> Self {
        Self { touching: true, ..self }
    }
}

impl World {
    /// Replaces the contents of `found` with the units within `radius` of `centre`, by ascending index.
    pub fn units_in_circle(
        &self,
        centre: Vec2,
        radius: Fx,
        filter: Filter,
        found: &mut Vec<UnitId>,
    ) {
        let centre = to_point(centre);
        let radius = radius.raw().clamp(-1, 1 << 30) as i32;
        self.state.select(centre, centre, radius, filter, found);
    }

    /// Replaces the contents of `found` with the units in the box that has these opposite corners,
    /// edges included, by ascending index.
    pub fn units_in_box(
        &self,
        corner: Vec2,
        opposite: Vec2,
        filter: Filter,
        found: &mut Vec<UnitId>,
    ) {
        self.state.select(
            to_point(corner.min(opposite)),
            to_point(corner.max(opposite)),
            0,
            filter,
            found,
        );
    }
}

/// A [`Filter`] in the terms of the columns.
#[derive(Clone, Copy)]
struct Sieve {
    teams: u64,
    layers: u8,
    except: Option<usize>,
}

impl Sieve {
    fn new(state: &State, filter: Filter) -> Self {
        let teams = match filter.sides {
            Sides::All => u64::MAX,
            Sides::Only(team) => 1 << team.number(),
            Sides::AlliesOf(team) => state.alliances.of(team.number()),
            Sides::EnemiesOf(team) => !state.alliances.of(team.number()),
        };
        Self {
            teams,
            layers: filter.layers.bits(),
            except: state.units.ids.index_of(filter.except),
        }
    }

    /// The slots in `bin` that pass.
    #[inline]
    fn sift<'a>(self, state: &'a State, bin: &'a Bin) -> impl Iterator<Item = usize> + 'a {
        let slots = if bin.teams & self.teams == 0 { &[][..] } else { &bin.slots };
        let (teams, layers) = (&state.units.team[..], &state.units.layers[..]);
        slots.iter().map(|&slot| slot as usize).filter(move |&slot| {
            self.teams >> teams[slot] & 1 == 1
                && layers[slot] & self.layers != 0
                && Some(slot) != self.except
        })
    }
}

impl State {
    /// Lists the units within `range` of the box from `low` to `high`.
    fn select(&self, low: Point, high: Point, range: i32, filter: Filter, found: &mut Vec<UnitId>) {
        found.clear();
        if range < 0 {
            return;
        }
        let sieve = Sieve::new(self, filter);
        let reach = range + if filter.touching { widen(self.largest_radius) } else { 0 };
        for bin in self.tiles.bins_in(low.map(|it| it - reach), high.map(|it| it + reach)) {
            for slot in sieve.sift(self, bin) {
                let at = self.units.position(slot);
                let nearest = [0, 1].map(|axis| at[axis].clamp(low[axis], high[axis]));
                let reach =
                    range + if filter.touching { widen(self.units.radius[slot]) } else { 0 };
                if distance_squared(at, nearest) <= i64::from(reach).pow(2) {
                    found.push(self.units.id(slot));
                }
            }
        }
        found.sort_unstable_by_key(|id| id.index());
    }
}

fn to_point(at: Vec2) -> Point {
    [at.x, at.y].map(|it| it.raw().clamp((CELL - FARTHEST).into(), FARTHEST.into()) as i32)
}
