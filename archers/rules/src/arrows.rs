//! Arrows in flight.

use lockstride::world::UnitId;
use lockstride::{Column, Fx, GameTime, TickSpan, Vec2, fx};
use serde::{Deserialize, Serialize};

use crate::Battle;

/// An arrow hits if it lands this near its victim's edge.
const TOLERANCE: Fx = fx!(0.6);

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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Arrows {
    from: Column<Vec2>,
    to: Column<Vec2>,
    lands: Column<GameTime>,
    victim: Column<UnitId>,
    damage: Column<Fx>,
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

impl Battle {
    /// Shoots at where the victim will be if it keeps its velocity.
    pub(crate) fn shoot(&mut self, from: Vec2, victim: UnitId, damage: Fx, now: GameTime) {
        let Some((at, velocity)) = self.motion(victim) else { return };
        let to = at + velocity * (from.distance(at) / Arrow::SPEED);
        let arrows = &mut self.arrows;
        arrows.from.push(from);
        arrows.to.push(to);
        arrows.lands.push(now + GameTime::from_secs_fx(from.distance(to) / Arrow::SPEED));
        arrows.victim.push(victim);
        arrows.damage.push(damage);
    }

    pub(crate) fn land_arrows(&mut self, span: TickSpan) {
        let end = span.end();
        for index in (0..self.arrows.lands.len()).rev() {
            let arrows = &mut self.arrows;
            if arrows.lands[index] > end {
                continue;
            }
            arrows.from.swap_remove(index);
            let left = (arrows.lands.swap_remove(index) - span.start()).as_secs_fx();
            let (to, damage) = (arrows.to.swap_remove(index), arrows.damage.swap_remove(index));
            let victim = arrows.victim.swap_remove(index);
            let Some((at, velocity)) = self.motion(victim) else { continue };
            // The victim walks on until the landing, so long ticks make no more misses.
            let reach = self.units.kind(victim).traits().radius + TOLERANCE;
            if (at + velocity * left).is_within(to, reach) {
                self.hurt(victim, damage);
            }
        }
    }

    fn motion(&self, id: UnitId) -> Option<(Vec2, Vec2)> {
        self.world.position(id).zip(self.world.velocity(id))
    }
}
