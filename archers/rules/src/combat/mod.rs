//! Fighting: striking and shooting at the targets that units have chosen, and dying.

mod scratch;
mod shooting;
mod targets;

use lockstride::world::UnitId;
use lockstride::{Fx, Tick, TickSpan};

pub(crate) use self::scratch::Scratch;
use crate::Battle;
use crate::units::slot;

impl Battle {
    pub(crate) fn fight(&mut self, span: TickSpan) {
        for index in 0..self.units.target.len() {
            let target = self.units.target[index];
            if target != UnitId::NONE
                && let Some(id) = self.world.ids().id_at(index as u32)
            {
                self.engage(id, target, span);
            }
        }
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
            self.pursue(id, target, [from, at], is_in_range);
        }
        if !is_in_range {
            return;
        }
        let damage = kind.damage_per_second(victim);
        let Some(reload) = kind.traits().reload else {
            return self.hurt(target, span.per_second(damage));
        };
        // Counted from when the arrow was ready, not from the tick, so any tick rate shoots as often.
        let ready = &mut self.units.ready[slot(id)];
        if *ready < span.end() {
            let now = span.start().max(*ready);
            *ready = now + reload;
            self.shoot(from, target, damage * reload.as_secs_fx(), now);
        }
    }
}
