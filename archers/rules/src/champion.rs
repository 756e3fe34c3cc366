//! A side's champion, and the reins by which its player rides him.

use lockstride::world::UnitId;
use lockstride::{Fx, GameTime, fx};
use serde::{Deserialize, Serialize};

/// What a player holds. It stays so until the next [`Order::Ride`](crate::Order::Ride).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reins {
    /// Has the champion join the army, if he isn't on the field.
    pub calls: bool,
    /// Where he rides, east and south. Only its direction counts, and zero halts him.
    pub way: [i8; 2],
    /// Has him charge whenever his horse is rested.
    pub charges: bool,
    /// Has him strike as often as he can.
    pub strikes: bool,
}

impl Reins {
    /// For [`Session::hold`](lockstride::Session::hold), so that no short press is lost.
    pub fn buttons(self) -> u64 {
        u64::from(self.calls) | u64::from(self.charges) << 1 | u64::from(self.strikes) << 2
    }
}

/// One seat's champion, on the field or not.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Champion {
    pub(crate) unit: Option<UnitId>,
    pub(crate) reins: Reins,
    pub(crate) returns: GameTime,
    pub(crate) next_blow: GameTime,
    pub(crate) next_charge: GameTime,
    pub(crate) charge_ends: Option<GameTime>,
}

impl Champion {
    /// From the start of a charge to that of the next.
    pub const CHARGE_PERIOD: GameTime = GameTime::from_secs(5);
    pub(crate) const CHARGE_TIME: GameTime = GameTime::from_secs(1);
    /// Cells a second.
    pub(crate) const CHARGE_SPEED: Fx = fx!(13);
    pub(crate) const BLOW_PERIOD: GameTime = GameTime::from_millis(600);
    /// From his fall until he can be called again.
    pub(crate) const RECOVERY: GameTime = GameTime::from_secs(15);

    /// His unit, while he is on the field.
    pub fn unit(&self) -> Option<UnitId> {
        self.unit
    }

    /// What his player holds.
    pub fn reins(&self) -> Reins {
        self.reins
    }

    /// From when he can be called.
    pub fn returns(&self) -> GameTime {
        self.returns
    }

    /// From when he can charge.
    pub fn next_charge(&self) -> GameTime {
        self.next_charge
    }

    /// Whether he is in a charge.
    pub fn is_charging(&self) -> bool {
        self.charge_ends.is_some()
    }

    pub(crate) fn fall(&mut self, now: GameTime) {
        *self = Self { reins: self.reins, returns: now + Self::RECOVERY, ..Self::default() };
    }
}
