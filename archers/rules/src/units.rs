//! The game's own columns for the world's units, and making and removing units.

use lockstride::world::UnitId;
use lockstride::{Column, Fx, GameTime, Seat, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Battle, Event, Kind, keeps, walls};

/// A unit's values are at its id's index.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Units {
    kind: Column<u8>,
    pub(crate) health: Column<Fx>,
    pub(crate) target: Column<UnitId>,
    /// Whether a player chose the target.
    pub(crate) is_locked: Column<bool>,
    /// When its next arrow is ready.
    pub(crate) ready: Column<GameTime>,
    /// A bit for each goal, the last lowest: set if it walks there past enemies.
    pub(crate) peaceful: Column<u16>,
}

impl Units {
    #[inline]
    pub(crate) fn kind(&self, id: UnitId) -> Kind {
        Kind::ALL[usize::from(self.kind[slot(id)])]
    }

    pub(crate) fn drop_target(&mut self, id: UnitId) {
        (self.target[slot(id)], self.is_locked[slot(id)]) = (UnitId::NONE, false);
    }

    /// The slots that hold a building, or last did.
    pub(crate) fn building_slots(&self) -> impl Iterator<Item = u32> + '_ {
        (0..).zip(&self.kind).filter(|(_, kind)| **kind >= Kind::Keep as u8).map(|(slot, _)| slot)
    }

    pub(crate) fn fits(&self, slots: usize) -> bool {
        let Self { kind, health, target, is_locked, ready, peaceful } = self;
        [kind.len(), health.len(), target.len(), is_locked.len(), ready.len(), peaceful.len()]
            == [slots; 6]
            && kind.iter().all(|&kind| usize::from(kind) < Kind::ALL.len())
    }

    fn put(&mut self, id: UnitId, kind: Kind) {
        self.kind.put(id, kind as u8);
        self.health.put(id, kind.traits().health);
        self.target.put(id, UnitId::NONE);
        self.is_locked.put(id, false);
        self.ready.put(id, GameTime::ZERO);
        self.peaceful.put(id, 0);
    }
}

impl Clone for Units {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { kind, health, target, is_locked, ready, peaceful } = source;
        self.kind.clone_from(kind);
        self.health.clone_from(health);
        self.target.clone_from(target);
        self.is_locked.clone_from(is_locked);
        self.ready.clone_from(ready);
        self.peaceful.clone_from(peaceful);
    }
}

#[inline]
pub(crate) fn slot(id: UnitId) -> usize {
    id.index() as usize
}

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
