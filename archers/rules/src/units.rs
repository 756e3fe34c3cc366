//! The game's own columns for the world's units.

use lockstride::world::UnitId;
use lockstride::{Column, Fx, GameTime, Vec2};
use serde::{Deserialize, Serialize};

use crate::Kind;

/// From a raw position to eighths of a cell.
const TO_EIGHTHS: u32 = Fx::FRAC_BITS - 3;

/// A unit's values are at its id's index.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Units {
    pub(crate) kind: Column<u8>,
    pub(crate) health: Column<Fx>,
    pub(crate) target: Column<UnitId>,
    /// Whether a player chose the target. With no target, it is on its way to a tower.
    pub(crate) is_locked: Column<bool>,
    /// When its next arrow is ready; for one that strikes, when it minds enemies again.
    pub(crate) ready: Column<GameTime>,
    /// A bit for each goal, the last lowest: set if it walks there past enemies.
    pub(crate) peaceful: Column<u16>,
    /// Where it began to chase, in eighths of a cell from 1, x lowest; or 0.
    pub(crate) post: Column<u32>,
}

impl Units {
    #[inline]
    pub(crate) fn kind(&self, id: UnitId) -> Kind {
        Kind::ALL[usize::from(self.kind[slot(id)])]
    }

    pub(crate) fn drop_target(&mut self, id: UnitId) {
        (self.target[slot(id)], self.is_locked[slot(id)]) = (UnitId::NONE, false);
    }

    #[inline]
    pub(crate) fn post(&self, id: UnitId) -> Option<Vec2> {
        let packed = self.post[slot(id)];
        let along = |bits: u32| Fx::from_raw((i64::from(bits as u16) - 1) << TO_EIGHTHS);
        (packed != 0).then(|| Vec2::new(along(packed), along(packed >> 16)))
    }

    pub(crate) fn set_post(&mut self, id: UnitId, post: Option<Vec2>) {
        let bits = |at: Fx| (at.raw() >> TO_EIGHTHS) as u32 + 1;
        self.post[slot(id)] = post.map_or(0, |post| bits(post.x) | bits(post.y) << 16);
    }

    /// The slots that hold a building, or last did.
    pub(crate) fn building_slots(&self) -> impl Iterator<Item = u32> + '_ {
        (0..).zip(&self.kind).filter(|(_, kind)| **kind >= Kind::Keep as u8).map(|(slot, _)| slot)
    }

    pub(crate) fn fits(&self, slots: usize) -> bool {
        let Self { kind, health, target, is_locked, ready, peaceful, post } = self;
        [
            kind.len(),
            health.len(),
            target.len(),
            is_locked.len(),
            ready.len(),
            peaceful.len(),
            post.len(),
        ] == [slots; 7]
            && kind.iter().all(|&kind| usize::from(kind) < Kind::ALL.len())
    }

    pub(crate) fn put(&mut self, id: UnitId, kind: Kind) {
        self.kind.put(id, kind as u8);
        self.health.put(id, kind.traits().health);
        self.target.put(id, UnitId::NONE);
        self.is_locked.put(id, false);
        self.ready.put(id, GameTime::ZERO);
        self.peaceful.put(id, 0);
        self.post.put(id, 0);
    }
}

impl Clone for Units {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { kind, health, target, is_locked, ready, peaceful, post } = source;
        self.kind.clone_from(kind);
        self.health.clone_from(health);
        self.target.clone_from(target);
        self.is_locked.clone_from(is_locked);
        self.ready.clone_from(ready);
        self.peaceful.clone_from(peaceful);
        self.post.clone_from(post);
    }
}

#[inline]
pub(crate) fn slot(id: UnitId) -> usize {
    id.index() as usize
}
