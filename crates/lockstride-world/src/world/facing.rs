//! Where units face, and how fast they turn.

use lockstride_math::Angle;

use super::rules::Rules;
use crate::heading::Bearing;
use crate::{UnitId, World};

impl World {
    /// Where a unit faces, to 1/65,536 of a turn: its way while it walks or chases, and after that
    /// where it last did. Being pushed doesn't turn it.
    #[inline]
    pub fn facing(&self, id: UnitId) -> Option<Angle> {
        let slot = self.index(id)?;
        match &self.rules {
            Rules::First(_) => self.velocity(id).map(|it| it.angle()),
            Rules::Second(state) => Some(state.facing(slot).angle()),
        }
    }

    /// Turns a unit that stands, pauses or holds: at once, or at its
    /// [turning rate](crate::UnitSpec::turn_rate). One that walks goes on facing its way.
    pub fn face(&mut self, id: UnitId, facing: Angle) {
        if let (Some(slot), Rules::Second(state)) = (self.index(id), &mut self.rules) {
            state.face(slot, Bearing::of(facing));
        }
    }

    /// Changes a unit's [turning rate](crate::UnitSpec::turn_rate).
    pub fn set_turn_rate(&mut self, id: UnitId, degrees_a_second: u16) {
        if let (Some(slot), Rules::Second(state)) = (self.index(id), &mut self.rules) {
            state.set_turn_rate(slot, degrees_a_second);
        }
    }
}
