//! Arrows in flight.

use lockstride::world::UnitId;
use lockstride::{Column, Fx, GameTime, Vec2, fx};
use serde::{Deserialize, Serialize};

/// An arrow in flight. It flies straight and over walls, and hurts only whom it was meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrow {
    /// Where it was shot from.
    pub from: Vec2,
    /// Where it lands.
    pub to: Vec2,
    /// When it lands.
    pub lands: GameTime,
}

impl Arrow {
    /// Cells a second.
    pub const SPEED: Fx = fx!(16);

    /// Where it is at a game time, which may lie between ticks.
    pub fn position(&self, now: GameTime) -> Vec2 {
        self.to.move_towards(self.from, (self.lands - now).as_secs_fx() * Self::SPEED)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Arrows {
    pub(crate) from: Column<Vec2>,
    pub(crate) to: Column<Vec2>,
    pub(crate) lands: Column<GameTime>,
    pub(crate) victim: Column<UnitId>,
    pub(crate) damage: Column<Fx>,
}

impl Clone for Arrows {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { from, to, lands, victim, damage } = source;
        self.from.clone_from(from);
        self.to.clone_from(to);
        self.lands.clone_from(lands);
        self.victim.clone_from(victim);
        self.damage.clone_from(damage);
    }
}

impl Arrows {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Arrow> + '_ {
        let ends = self.from.iter().zip(&self.to);
        ends.zip(&self.lands).map(|((&from, &to), &lands)| Arrow { from, to, lands })
    }

    pub(crate) fn is_whole(&self) -> bool {
        let Self { from, to, lands, victim, damage } = self;
        [from.len(), to.len(), victim.len(), damage.len()] == [lands.len(); 4]
    }
}
