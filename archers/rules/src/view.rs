//! Reading a battle, to draw it or to play it.

use lockstride::world::{UnitId, World};
use lockstride::{Fx, GameTime, Seat, Vec2};

use crate::units::slot;
use crate::{Arrow, Battle, Champion, Kind, Side};

/// One soldier, champion or building.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitView {
    /// What names it in orders and in the world.
    pub id: UnitId,
    /// Whose it is.
    pub seat: Seat,
    /// What it is.
    pub kind: Kind,
    /// Its centre.
    pub at: Vec2,
    /// The health that it has left.
    pub health: Fx,
    /// Whom it fights or goes for.
    pub target: Option<UnitId>,
}

impl Battle {
    /// The terrain, and the units' bodies and goals.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Each seat's side, by seat.
    pub fn sides(&self) -> &[Side] {
        &self.sides
    }

    /// A seat's champion, if the battle has that seat.
    pub fn champion(&self, seat: Seat) -> Option<&Champion> {
        self.champions.get(seat.index())
    }

    /// The game time of this state.
    pub fn now(&self) -> GameTime {
        self.now
    }

    /// One unit, if it is still there.
    #[inline]
    pub fn unit(&self, id: UnitId) -> Option<UnitView> {
        Some(UnitView {
            id,
            seat: self.owner(id)?,
            kind: self.units.kind(id),
            at: self.world.position(id)?,
            health: self.units.health[slot(id)],
            target: Some(self.units.target[slot(id)]).filter(|&it| self.world.contains(it)),
        })
    }

    /// Every unit, by ascending index.
    pub fn units(&self) -> impl Iterator<Item = UnitView> + '_ {
        self.world.ids().iter().filter_map(|id| self.unit(id))
    }

    /// The arrows in flight.
    pub fn arrows(&self) -> impl Iterator<Item = Arrow> + '_ {
        self.arrows.iter()
    }

    /// How many soldiers live.
    pub fn soldiers(&self) -> u64 {
        self.sides.iter().map(|side| u64::from(side.soldiers)).sum()
    }

    /// How many soldiers have died.
    pub fn killed(&self) -> u64 {
        self.sides.iter().map(|side| u64::from(side.losses)).sum()
    }
}
