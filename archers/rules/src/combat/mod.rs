//! Fighting: striking and shooting at the targets that units have chosen, and dying.

mod pursuit;
mod scratch;
mod shooting;
mod targets;

use lockstride::world::UnitId;
use lockstride::{Fx, GameTime, Tick, TickSpan, Vec2};

pub(crate) use self::scratch::Scratch;
use crate::units::slot;
use crate::{Battle, Kind};

impl Battle {
    pub(crate) fn fight(&mut self, span: TickSpan) {
        let mut fighters = std::mem::take(&mut self.scratch.listed);
        fighters
            .extend(self.units.slots_with_targets().filter_map(|it| self.world.ids().id_at(it)));
        for id in fighters.drain(..) {
            self.engage(id, self.units.target[slot(id)], span);
        }
        self.scratch.listed = fighters;
        self.search_for_the_lost();
    }

    pub(crate) fn hurt(&mut self, victim: UnitId, damage: Fx) {
        let health = &mut self.units.health[slot(victim)];
        *health -= damage;
        if *health <= Fx::ZERO {
            self.scratch.fallen.push(victim);
        }
    }

    pub(crate) fn bury(&mut self, tick: &mut Tick<Self>) {
        while let Some(id) = self.scratch.fallen.pop() {
            if let Some(event) = self.destroy(id) {
                tick.emit(event);
            }
        }
    }

    fn engage(&mut self, id: UnitId, target: UnitId, span: TickSpan) {
        let Some((from, at)) = self.world.position(id).zip(self.world.position(target)) else {
            // It stands until it next looks round, as there is often another enemy beside the last.
            return self.units.drop_target(id);
        };
        let (kind, victim) = (self.units.kind(id), self.units.kind(target));
        let is_in_range = from.is_within(at, kind.range(victim));
        if self.units.is_locked[slot(id)] {
            if !self.notices(id, target, [from, at]) {
                return self.scratch.lost.push((target, id));
            }
            self.pursue(id, target, [from, at], is_in_range);
        } else if self.gives_up(id, target, [from, at], is_in_range) {
            return;
        }
        if !is_in_range {
            return;
        }
        let damage = kind.damage_per_second(victim);
        let Some(reload) = kind.traits().reload else {
            return self.hurt(target, span.per_second(damage));
        };
        if kind != Kind::Tower {
            return self.draw_bow(id, from, target, (damage, reload), span);
        }
        for index in 0..self.garrison(id).len() {
            self.draw_bow(self.garrison(id)[index], from, target, (damage, reload), span);
        }
    }

    /// Shoots if the shooter's next arrow is ready. The `damage` is that of a second.
    fn draw_bow(
        &mut self,
        id: UnitId,
        from: Vec2,
        target: UnitId,
        (damage, reload): (Fx, GameTime),
        span: TickSpan,
    ) {
        // Counted from when the arrow was ready, not from the tick, so any tick rate shoots as often.
        let ready = &mut self.units.ready[slot(id)];
        if *ready < span.end() {
            let now = span.start().max(*ready);
            *ready = now + reload;
            self.shoot(from, target, damage * reload.as_secs_fx(), now);
        }
    }
}
