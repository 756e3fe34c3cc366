//! Adding and removing units, and reading and changing their properties.

use lockstride_math::{Fx, Vec2};
use lockstride_state::Ids;

use crate::crowd::LONGEST_STEP;
use crate::scale::{clamp_point, narrow, to_vec2, widen};
use crate::units::flag;
use crate::{Layers, Team, Unit, UnitId, UnitSpec, World};

/// Why a unit wasn't spawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpawnError {
    /// The world holds [`World::MAX_UNITS`].
    #[error("a world holds at most {} units", World::MAX_UNITS)]
    Full,
}

impl World {
    /// The most units that a world holds.
    pub const MAX_UNITS: u32 = 1 << 21;

    /// Adds a unit. One that lands on others or on a wall moves clear over the next ticks.
    ///
    /// # Errors
    /// The world is full.
    pub fn spawn(&mut self, at: Vec2, spec: &UnitSpec) -> Result<UnitId, SpawnError> {
        if self.len() >= Self::MAX_UNITS as usize {
            return Err(SpawnError::Full);
        }
        let state = &mut self.state;
        let position = clamp_point(at, state.last_point());
        let units = &mut state.units;
        let id = units.insert();
        let slot = id.index() as usize;
        [units.x[slot], units.y[slot]] = position;
        units.radius[slot] = narrow(spec.radius, UnitSpec::MIN_RADIUS, UnitSpec::MAX_RADIUS);
        units.speed[slot] = narrow(spec.speed, Fx::ZERO, UnitSpec::MAX_SPEED);
        units.flags[slot] =
            flag::AWAKE | flag::STIRRED | if spec.flying { flag::FLYING } else { 0 };
        units.team[slot] = spec.team.number();
        units.layers[slot] = spec.layers.bits();
        units.mask[slot] = spec.mask.bits();
        units.sight[slot] = spec.sight;
        state.largest_radius = state.largest_radius.max(units.radius[slot]);
        state.tiles.insert(units, slot);
        state.paces.add(units, slot);
        Ok(id)
    }

    /// Removes a unit, and says whether it existed.
    pub fn remove(&mut self, id: UnitId) -> bool {
        let Some(slot) = self.slot(id) else { return false };
        let state = &mut self.state;
        state.dismiss(slot);
        state.tiles.remove(&state.units, slot);
        state.paces.remove(&state.units, slot);
        state.units.remove(id);
        true
    }

    /// The ids of all units: for iterating, for `IdSet`, and for the length of a game's columns.
    pub fn ids(&self) -> &Ids<Unit> {
        &self.state.units.ids
    }

    /// Whether a unit exists.
    #[inline]
    pub fn contains(&self, id: UnitId) -> bool {
        self.ids().contains(id)
    }

    /// The number of units.
    pub fn len(&self) -> usize {
        self.ids().len()
    }

    /// Whether there is no unit.
    pub fn is_empty(&self) -> bool {
        self.ids().is_empty()
    }

    /// Where a unit's centre is.
    #[inline]
    pub fn position(&self, id: UnitId) -> Option<Vec2> {
        self.slot(id).map(|slot| to_vec2(self.state.units.position(slot)))
    }

    /// Every unit and its position, by ascending index.
    pub fn positions(&self) -> impl Iterator<Item = (UnitId, Vec2)> + '_ {
        self.ids().iter().map(|id| (id, to_vec2(self.state.units.position(id.index() as usize))))
    }

    /// The x and the y of every slot, with 16 fractional bits, for reading in bulk. A unit's are at
    /// its id's index, and a vacant slot has 0.
    pub fn raw_positions(&self) -> (&[i32], &[i32]) {
        let (units, len) = (&self.state.units, self.ids().slot_count());
        (&units.x[..len], &units.y[..len])
    }

    /// How fast a unit last moved, in cells a second.
    #[inline]
    pub fn velocity(&self, id: UnitId) -> Option<Vec2> {
        let (slot, units) = (self.slot(id)?, &self.state.units);
        let per_second =
            |step| Fx::from_raw(i64::from(step) * i64::from(self.state.steps_per_second));
        Some(Vec2::new(per_second(units.vx[slot]), per_second(units.vy[slot])))
    }

    /// A unit's radius.
    #[inline]
    pub fn radius(&self, id: UnitId) -> Option<Fx> {
        self.slot(id).map(|slot| Fx::from_raw(widen(self.state.units.radius[slot]).into()))
    }

    /// How fast a unit walks, in cells a second.
    #[inline]
    pub fn speed(&self, id: UnitId) -> Option<Fx> {
        self.slot(id).map(|slot| Fx::from_raw(widen(self.state.units.speed[slot]).into()))
    }

    /// A unit's team.
    #[inline]
    pub fn team(&self, id: UnitId) -> Option<Team> {
        self.slot(id).map(|slot| Team::new(self.state.units.team[slot]))
    }

    /// The layers that a unit is in.
    pub fn layers(&self, id: UnitId) -> Option<Layers> {
        self.slot(id).map(|slot| Layers::from_bits(self.state.units.layers[slot]))
    }

    /// Whether a unit stands still with nothing pushing it, and so costs a step no work.
    pub fn is_resting(&self, id: UnitId) -> bool {
        self.slot(id).is_some_and(|slot| !self.state.units.has(slot, flag::AWAKE))
    }

    /// Changes how fast a unit walks.
    pub fn set_speed(&mut self, id: UnitId, speed: Fx) {
        let Some(slot) = self.slot(id) else { return };
        let state = &mut self.state;
        state.paces.remove(&state.units, slot);
        state.units.speed[slot] = narrow(speed, Fx::ZERO, UnitSpec::MAX_SPEED);
        state.paces.add(&state.units, slot);
        state.stir(slot);
    }

    /// Hands a unit to another team, which stops it.
    pub fn set_team(&mut self, id: UnitId, team: Team) {
        let Some(slot) = self.slot(id) else { return };
        self.order_stop([id]);
        self.state.units.team[slot] = team.number();
        self.state.tiles.refile(&self.state.units, slot);
    }

    /// Changes a unit's layers and those that it collides with, as [`UnitSpec::layers`] sets them.
    pub fn set_layers(&mut self, id: UnitId, layers: Layers, collides_with: Layers) {
        let Some(slot) = self.slot(id) else { return };
        self.state.units.layers[slot] = layers.bits();
        self.state.units.mask[slot] = collides_with.bits();
        self.state.stir(slot);
    }

    /// Changes how many cells far a unit sees.
    pub fn set_sight(&mut self, id: UnitId, cells: u8) {
        if let Some(slot) = self.slot(id) {
            self.state.units.sight[slot] = cells;
        }
    }

    /// Puts a unit somewhere else at once, which stops it.
    pub fn teleport(&mut self, id: UnitId, to: Vec2) {
        let Some(slot) = self.slot(id) else { return };
        self.order_stop([id]);
        let state = &mut self.state;
        [state.units.x[slot], state.units.y[slot]] = clamp_point(to, state.last_point());
        state.tiles.refile(&state.units, slot);
    }

    /// Knocks a unit away with `velocity`, in cells a second, after which it carries on. On open
    /// ground it slides about as far as that velocity goes in a quarter of a second.
    ///
    /// The velocity is limited to one radius a step, so that no unit is knocked through a wall.
    /// Units that hold ignore it.
    pub fn impulse(&mut self, id: UnitId, velocity: Vec2) {
        let Some(slot) = self.slot(id) else { return };
        let state = &mut self.state;
        let units = &mut state.units;
        if units.has(slot, flag::HOLDING) {
            return;
        }
        let per_step = |it: Fx| Fx::from_raw(it.raw() / i64::from(state.steps_per_second));
        let limit = Fx::from_raw(widen(units.radius[slot]).min(LONGEST_STEP).into());
        let change = Vec2::new(per_step(velocity.x), per_step(velocity.y));
        let step = (to_vec2([units.vx[slot], units.vy[slot]]) + change).clamp_length(limit);
        (units.vx[slot], units.vy[slot]) = (step.x.raw() as i32, step.y.raw() as i32);
        units.flags[slot] |= flag::KNOCKED;
        state.stir(slot);
    }

    #[inline]
    pub(crate) fn slot(&self, id: UnitId) -> Option<usize> {
        self.ids().index_of(id)
    }
}

impl AsRef<Ids<Unit>> for World {
    fn as_ref(&self) -> &Ids<Unit> {
        self.ids()
    }
}
