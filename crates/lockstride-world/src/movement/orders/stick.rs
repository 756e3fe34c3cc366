//! Units under a stick, which go in a direction and have no goal.

use lockstride_math::Fx;

use super::book::{Errand, Task};
use crate::UnitSpec;
use crate::heading::{Bearing, Pose};
use crate::movement::pacing::Throttles;
use crate::movement::state::State;
use crate::movement::units::{Need, flag};
use crate::scale::{CELL, narrow, widen};

/// How far ahead such a unit aims. That is more than it walks in a tick.
const AHEAD: i32 = 64 * CELL;

impl State {
    pub(crate) fn drive(&mut self, slot: usize, direction: Bearing, speed: Fx) {
        let speed = narrow(speed, Fx::ZERO, UnitSpec::MAX_SPEED);
        if speed > 0 {
            self.start_all(&[slot], &Errand::only(Task::Drive { direction, speed }), 0);
            self.drivers.insert(slot as u32);
            self.follow_stick(slot, direction);
        } else if self.stick(slot).is_some() {
            self.order_stop(slot);
        }
    }

    /// Sets the aim and the pace of each for this tick.
    pub(in crate::movement) fn lead_drivers(&mut self, throttles: &mut Throttles) {
        let mut drivers = std::mem::take(&mut self.drivers);
        drivers.retain(|&slot| {
            let slot = slot as usize;
            let Some((direction, speed)) = self.stick(slot) else { return false };
            if self.units.walks(slot) && !self.units.has(slot, flag::CHASING) {
                self.follow_stick(slot, direction);
                // It answers the stick at once, and no ally turns it aside.
                self.units.set(slot, flag::FRESH | flag::SLIPPING, true);
                self.units.forget_stall(slot);
                self.units.gait[slot] = 0;
                let steps = self.steps_per_second(slot) as i32;
                throttles.shorten(&mut self.units, slot, widen(speed) / steps);
            }
            true
        });
        self.drivers = drivers;
    }

    pub(in crate::movement) fn stick(&self, slot: usize) -> Option<(Bearing, u16)> {
        match self.present_order(slot)?.errand.task {
            Task::Drive { direction, speed } => Some((direction, speed)),
            _ => None,
        }
    }

    fn follow_stick(&mut self, slot: usize, direction: Bearing) {
        self.lead(slot, Pose::new(self.units.position(slot), direction).point([AHEAD, 0]));
        // The planner still has to report one of speed 0.
        if self.units.walks(slot) {
            self.units.set_need(slot, Need::Nothing);
        }
    }
}
