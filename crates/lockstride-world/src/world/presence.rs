//! Taking units off the map, and putting them back.

use lockstride_math::Vec2;

use super::rules::Rules;
use crate::{UnitId, World};

impl World {
    /// Takes a unit off the map, into a tower or a ship, and says whether it was on it.
    ///
    /// It keeps its id and its properties, which can still be read and changed, and drops its orders.
    /// It has no position, no query finds it, and it ignores orders. Those who were after it give up.
    ///
    /// ```
    /// # use lockstride_math::{Vec2, fx};
    /// # use lockstride_world::{StructureSpec, UnitSpec, World, map::Map};
    /// # let mut world = World::new(&Map::from_fn(32, 32, |_, _| true)?);
    /// let tower = world.place(&StructureSpec::new([8, 8, 10, 10]))?;
    /// let archer = world.spawn(Vec2::from_ints(7, 9), &UnitSpec::new(fx!(0.4), fx!(3)))?;
    /// world.leave_map(archer);
    /// assert!(world.contains(archer) && world.position(archer).is_none());
    ///
    /// let spec = world.spec(archer).ok_or("it has died")?;
    /// if let Some(spot) = world.free_spot_beside(tower, Vec2::from_ints(20, 9), fx!(3), &spec) {
    ///     world.enter_map(archer, spot);
    /// }
    /// assert!(world.is_on_map(archer));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn leave_map(&mut self, id: UnitId) -> bool {
        let (Some(slot), Rules::Second(state)) = (self.slot(id), &mut self.rules) else {
            return false;
        };
        state.leave_map(slot);
        true
    }

    /// Puts a unit that has left the map back on it, idle, and says whether it had left. One that
    /// lands on others or on a wall moves clear over the next ticks.
    pub fn enter_map(&mut self, id: UnitId, at: Vec2) -> bool {
        let (slot, at) = (self.index(id).filter(|_| !self.is_on_map(id)), self.onto_map(at));
        let (Some(slot), Rules::Second(state)) = (slot, &mut self.rules) else { return false };
        state.enter_map(slot, at);
        true
    }

    /// Whether a unit exists and has not [left the map](Self::leave_map).
    #[inline]
    pub fn is_on_map(&self, id: UnitId) -> bool {
        self.slot(id).is_some()
    }
}
