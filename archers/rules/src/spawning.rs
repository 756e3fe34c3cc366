//! Making and removing units.

use lockstride::world::UnitId;
use lockstride::{Fx, Seat, Vec2};

use crate::units::slot;
use crate::{Battle, Event, Kind, keeps, walls};

impl Battle {
    /// Changes one unit's health outside the rules, to cause a desync on purpose, and gives the path
    /// of that field. None if no unit is left.
    pub fn tamper(&mut self) -> Option<String> {
        let id = self.world.ids().iter().nth(self.world.len() / 2)?;
        self.units.health[slot(id)] += Fx::ONE;
        Some(format!("units.health[{}]", id.index()))
    }

    /// None if the world is full.
    pub(crate) fn spawn(&mut self, seat: Seat, kind: Kind, at: Vec2) -> Option<UnitId> {
        let id = self.world.spawn(at, &kind.spec(seat)).ok()?;
        self.units.put(id, kind);
        let side = &mut self.sides[seat.index()];
        match kind {
            Kind::Keep => side.keep = Some(id),
            Kind::Wall => side.walls = side.walls.saturating_add(1),
            _ => side.soldiers = side.soldiers.saturating_add(1),
        }
        if !kind.is_soldier() {
            self.world.order_hold([id]);
        }
        Some(id)
    }

    /// Removes a unit, if it is still there, and gives the event that tells of it.
    pub(crate) fn destroy(&mut self, id: UnitId) -> Option<Event> {
        let (seat, at) = (self.owner(id)?, self.world.position(id)?);
        let (kind, side) = (self.units.kind(id), &mut self.sides[seat.index()]);
        match kind {
            Kind::Keep => {
                side.keep = None;
                side.training.clear();
                if side.gate != side.site {
                    self.world.open(keeps::cells(at));
                }
            }
            Kind::Wall => {
                side.walls = side.walls.saturating_sub(1);
                self.world.open(walls::cells(at));
            }
            _ => {
                side.soldiers = side.soldiers.saturating_sub(1);
                side.losses = side.losses.saturating_add(1);
            }
        }
        self.world.remove(id);
        // A vacant slot's values are all alike, so that snapshots pack well.
        self.units.put(id, Kind::Archer);
        Some(Event::Fell { seat, kind, at })
    }

    #[inline]
    pub(crate) fn owner(&self, id: UnitId) -> Option<Seat> {
        self.world.team(id).map(|team| Seat::new(team.number()))
    }
}
