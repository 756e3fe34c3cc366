//! Making and removing units.

use lockstride::world::UnitId;
use lockstride::world::nav::Terrain;
use lockstride::{Fx, Seat, Vec2};

use crate::garrison::Garrison;
use crate::kind::team_of;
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

    /// The terrain as a seat's soldiers find it, with its cliffs and its enemies' gates.
    pub(crate) fn terrain_of(&self, seat: Seat) -> &Terrain {
        self.world.terrain_for(self.class, team_of(seat))
    }

    /// None if the world is full.
    pub(crate) fn spawn(&mut self, seat: Seat, kind: Kind, at: Vec2) -> Option<UnitId> {
        let id = self.world.spawn(at, &kind.spec(seat, self.class)).ok()?;
        self.units.put(id, kind);
        let side = &mut self.sides[seat.index()];
        match kind {
            Kind::Keep => side.keep = Some(id),
            Kind::Champion => {}
            _ if kind.is_block() => side.walls = side.walls.saturating_add(1),
            _ => side.soldiers = side.soldiers.saturating_add(1),
        }
        self.garrisons.extend((kind == Kind::Tower).then(|| Garrison::of(id)));
        if kind.is_building() {
            self.world.order_hold([id]);
        }
        Some(id)
    }

    /// Removes a unit, if it is still there, and gives the event that tells of it.
    pub(crate) fn destroy(&mut self, id: UnitId) -> Option<Event> {
        let (seat, at) = (self.owner(id)?, self.world.position(id)?);
        let kind = self.units.kind(id);
        if kind == Kind::Tower {
            self.empty_tower(id);
        }
        let side = &mut self.sides[seat.index()];
        match kind {
            Kind::Keep => {
                side.keep = None;
                side.training.clear();
                if side.gate != side.site {
                    self.world.open(keeps::cells(at));
                }
            }
            Kind::Champion => self.champions[seat.index()].fall(self.now),
            Kind::Wall => {
                side.walls = side.walls.saturating_sub(1);
                self.world.open(walls::cells(at));
            }
            Kind::Gate | Kind::Tower => {
                side.walls = side.walls.saturating_sub(1);
                if let Some(structure) = self.world.structure_at(at) {
                    self.world.demolish(structure);
                }
                self.disband(id, at);
            }
            _ => {
                side.soldiers = side.soldiers.saturating_sub(1);
                side.losses = side.losses.saturating_add(1);
            }
        }
        self.world.remove(id);
        // A vacant slot's values are all alike, so that snapshots pack well.
        self.units.put(id, Kind::Archer);
        Some(Event::Fell { id, seat, kind, at })
    }

    #[inline]
    pub(crate) fn owner(&self, id: UnitId) -> Option<Seat> {
        self.world.team(id).map(|team| Seat::new(team.number()))
    }
}
