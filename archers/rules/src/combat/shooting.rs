//! Shooting arrows, and landing them.

use lockstride::world::{ClassId, UnitId};
use lockstride::{Fx, GameTime, TickSpan, Vec2, fx};

use crate::{Arrow, Battle, ground};

/// An arrow hits if it lands this near its victim's edge.
const TOLERANCE: Fx = fx!(0.6);

impl Battle {
    /// Shoots at where the victim will be if it keeps its velocity.
    pub(crate) fn shoot(&mut self, from: Vec2, victim: UnitId, damage: Fx, now: GameTime) {
        let Some((at, velocity)) = self.motion(victim) else { return };
        let to = at + velocity * (from.distance(at) / Arrow::SPEED);
        let damage = match self.class {
            ClassId::DEFAULT => damage,
            _ => damage * ground::arrow_factor(&self.world, from, to),
        };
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
