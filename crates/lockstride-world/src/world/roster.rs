//! Adding and removing units, and reading and changing their properties.

use lockstride_math::{Fx, Vec2};
use lockstride_state::Ids;

use super::rules::{Rules, either};
use crate::bodies::Bodies;
use crate::scale::{Point, clamp_point, to_vec2, widen};
use crate::tiles::Tiled;
use crate::{ClassId, Layers, SpawnError, SpeedError, Team, Unit, UnitId, UnitSpec, World, spec};

impl World {
    /// The most units that a world holds.
    pub const MAX_UNITS: u32 = spec::MAX_UNITS;

    /// Adds a unit. One that lands on others or on a wall moves clear over the next ticks.
    ///
    /// # Errors
    /// The world is full, or the radius or the speed is out of range.
    pub fn spawn(&mut self, at: Vec2, spec: &UnitSpec) -> Result<UnitId, SpawnError> {
        if self.len() >= Self::MAX_UNITS as usize {
            return Err(SpawnError::Full);
        }
        let at = self.onto_map(at);
        match &mut self.rules {
            Rules::First(state) => Ok(state.spawn(at, spec)),
            Rules::Second(state) => state.spawn(at, spec),
        }
    }

    /// Removes a unit, and says whether it existed.
    pub fn remove(&mut self, id: UnitId) -> bool {
        let Some(slot) = self.index(id) else { return false };
        either!(&mut self.rules, state => state.remove(slot));
        true
    }

    /// The ids of all units: for iterating, for `IdSet`, and for the length of a game's columns.
    #[inline]
    pub fn ids(&self) -> &Ids<Unit> {
        either!(&self.rules, state => &state.units.ids)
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

    /// Where a unit's centre is, if it is on the map.
    #[inline]
    pub fn position(&self, id: UnitId) -> Option<Vec2> {
        let slot = self.slot(id)?;
        Some(to_vec2(either!(&self.rules, state => state.units.position(slot))))
    }

    /// Every unit on the map and its position, by ascending index.
    pub fn positions(&self) -> impl Iterator<Item = (UnitId, Vec2)> + '_ {
        let bodies = self.bodies();
        let on_map = bodies.ids.iter().filter(|id| !self.has_left(id.index() as usize));
        on_map.map(move |id| (id, to_vec2(bodies.position(id.index() as usize))))
    }

    /// The x and the y of every slot, with 16 fractional bits, for reading in bulk. A unit's are at
    /// its id's index, and a vacant slot has 0, as has a unit that is off the map.
    pub fn raw_positions(&self) -> (&[i32], &[i32]) {
        let Bodies { ids, x, y, .. } = self.bodies();
        (&x[..ids.slot_count()], &y[..ids.slot_count()])
    }

    /// How fast a unit last moved, in cells a second.
    #[inline]
    pub fn velocity(&self, id: UnitId) -> Option<Vec2> {
        let slot = self.slot(id)?;
        let (step, steps) = either!(&self.rules, state => {
            ([state.units.vx[slot], state.units.vy[slot]], state.steps_per_second(slot))
        });
        let [x, y] = step.map(|it| Fx::from_raw(i64::from(it) * i64::from(steps)));
        Some(Vec2::new(x, y))
    }

    /// A unit's radius.
    #[inline]
    pub fn radius(&self, id: UnitId) -> Option<Fx> {
        self.index(id).map(|slot| Fx::from_raw(widen(self.bodies().radius[slot]).into()))
    }

    /// How fast a unit walks, in cells a second.
    #[inline]
    pub fn speed(&self, id: UnitId) -> Option<Fx> {
        let slot = self.index(id)?;
        Some(Fx::from_raw(widen(either!(&self.rules, state => state.units.speed[slot])).into()))
    }

    /// A unit's team.
    #[inline]
    pub fn team(&self, id: UnitId) -> Option<Team> {
        self.index(id).map(|slot| Team::new(self.bodies().team[slot]))
    }

    /// The layers that a unit is in.
    pub fn layers(&self, id: UnitId) -> Option<Layers> {
        self.index(id).map(|slot| Layers::from_bits(self.bodies().layers[slot]))
    }

    /// A unit's properties as they are now.
    pub fn spec(&self, id: UnitId) -> Option<UnitSpec> {
        let (slot, bodies) = (self.index(id)?, self.bodies());
        let (class, turn_rate) = match &self.rules {
            Rules::First(_) => (0, 0),
            Rules::Second(state) => (state.units.class[slot], state.turning.rate(slot)),
        };
        Some(UnitSpec {
            radius: self.radius(id)?,
            speed: self.speed(id)?,
            team: self.team(id)?,
            layers: self.layers(id)?,
            mask: Layers::from_bits(either!(&self.rules, state => state.units.mask[slot])),
            flying: bodies.flies(slot),
            sight: bodies.sight[slot],
            facing: self.facing(id)?,
            turn_rate,
            class: ClassId::new(class),
        })
    }

    /// Whether a unit stands still with nothing pushing it, and so costs a step no work.
    pub fn is_resting(&self, id: UnitId) -> bool {
        self.index(id)
            .is_some_and(|slot| !either!(&self.rules, state => state.units.is_awake(slot)))
    }

    /// As [`try_set_speed`](Self::try_set_speed), for a speed that is known to be in range.
    ///
    /// # Panics
    /// If it is not.
    #[track_caller]
    pub fn set_speed(&mut self, id: UnitId, speed: Fx) {
        if let Err(error) = self.try_set_speed(id, speed) {
            panic!("{error}");
        }
    }

    /// Changes how fast a unit walks. Nobody can push one of speed 0.
    ///
    /// # Errors
    /// The speed is out of range, and the unit keeps the one that it had.
    pub fn try_set_speed(&mut self, id: UnitId, speed: Fx) -> Result<(), SpeedError> {
        let Some(slot) = self.index(id) else { return Ok(()) };
        match &mut self.rules {
            Rules::First(state) => state.set_speed(slot, speed),
            Rules::Second(state) => state.set_speed(slot, speed)?,
        }
        Ok(())
    }

    /// Hands a unit to another team, which stops it.
    pub fn set_team(&mut self, id: UnitId, team: Team) {
        let Some(slot) = self.index(id) else { return };
        if self.has_left(slot) {
            return either!(&mut self.rules, state => state.units.team[slot] = team.number());
        }
        either!(&mut self.rules, state => {
            state.order_stop(slot);
            state.tiles.remove(&state.units, slot);
            state.units.team[slot] = team.number();
            state.tiles.insert(&state.units, slot);
        });
    }

    /// Changes a unit's layers and those that it collides with, as [`UnitSpec::layers`] sets them.
    pub fn set_layers(&mut self, id: UnitId, layers: Layers, collides_with: Layers) {
        let Some(slot) = self.index(id) else { return };
        either!(&mut self.rules, state => {
            state.units.layers[slot] = layers.bits();
            state.units.mask[slot] = collides_with.bits();
            state.stir(slot);
        });
    }

    /// Changes how many cells far a unit sees.
    pub fn set_sight(&mut self, id: UnitId, cells: u8) {
        if let Some(slot) = self.index(id) {
            either!(&mut self.rules, state => state.units.sight[slot] = cells);
        }
    }

    /// Puts a unit somewhere else at once, which stops it.
    pub fn teleport(&mut self, id: UnitId, to: Vec2) {
        let Some(slot) = self.slot(id) else { return };
        let to = self.onto_map(to);
        either!(&mut self.rules, state => state.teleport(slot, to));
    }

    /// Knocks a unit away with `velocity`, in cells a second, after which it carries on. On open
    /// ground it slides about as far as that velocity goes in a quarter of a second.
    ///
    /// The velocity is limited to one radius a step, so that no unit is knocked through a wall.
    /// Units that hold ignore it.
    pub fn impulse(&mut self, id: UnitId, velocity: Vec2) {
        let Some(slot) = self.slot(id) else { return };
        either!(&mut self.rules, state => state.impulse(slot, velocity));
    }

    pub(super) fn onto_map(&self, at: Vec2) -> Point {
        clamp_point(at, self.terrain().last_point())
    }

    /// The slot of a unit that is on the map.
    #[inline]
    pub(crate) fn slot(&self, id: UnitId) -> Option<usize> {
        self.index(id).filter(|&slot| !self.has_left(slot))
    }

    /// The slot of any unit.
    #[inline]
    pub(super) fn index(&self, id: UnitId) -> Option<usize> {
        self.ids().index_of(id)
    }

    #[inline]
    fn has_left(&self, slot: usize) -> bool {
        matches!(&self.rules, Rules::Second(state) if state.units.is_off_map(slot))
    }
}

impl AsRef<Ids<Unit>> for World {
    fn as_ref(&self) -> &Ids<Unit> {
        self.ids()
    }
}
