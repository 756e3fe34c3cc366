//! Telling units what to do.

use lockstride_math::{Angle, Fx, Vec2};

use super::rules::{Rules, either};
use crate::heading::Bearing;
use crate::scale::to_vec2;
use crate::{Activity, Formation, Target, UnitId, World, spec};

impl World {
    /// The units that are [paused](Self::pause) or [chase](Self::chase), by ascending index.
    pub fn interrupted(&self) -> impl Iterator<Item = UnitId> + '_ {
        let (bodies, wanted) =
            (self.bodies(), either!(&self.rules, state => state.units.interruptions()));
        let chunks = (0..).step_by(32).zip(bodies.flags.chunks(32));
        let chunks =
            chunks.filter(move |(_, flags)| flags.iter().fold(0, |all, it| all | it) & wanted != 0);
        let slots = chunks.flat_map(|(first, flags)| (first..).zip(flags));
        slots.filter(move |(_, flags)| *flags & wanted != 0).map(move |(slot, _)| bodies.id(slot))
    }

    /// The most waypoints that a unit keeps after its present goal.
    pub const MAX_WAYPOINTS: usize = spec::MAX_WAYPOINTS;

    /// Sends units to `goal`, or to the nearest spot that they can reach, in place of all that they
    /// were doing. They keep their shape while the ground is open, and gather round the goal.
    ///
    /// One call for a group is much cheaper than one for each unit, as the group shares its search.
    pub fn order_move(&mut self, units: impl IntoIterator<Item = UnitId>, goal: Vec2) {
        let (slots, goal) = (self.slots_of(units), self.onto_map(goal));
        either!(&mut self.rules, state => state.order_move(&slots, goal));
    }

    /// Adds `goal` after the goals that units already have. Those that have none go there now, and
    /// those that have [`MAX_WAYPOINTS`](Self::MAX_WAYPOINTS) ignore it.
    pub fn queue_move(&mut self, units: impl IntoIterator<Item = UnitId>, goal: Vec2) {
        let (slots, goal) = (self.slots_of(units), self.onto_map(goal));
        either!(&mut self.rules, state => state.queue_move(&slots, goal));
    }

    /// Sends units to `goal` in formation, at the pace of the slowest. The formation narrows where it
    /// has to, forms up again behind, and ends with its middle on the goal. The world chooses who
    /// takes which slot, so that their ways don't cross.
    ///
    /// The units stay in it through [`queue_move`](Self::queue_move), [`pause`](Self::pause) and
    /// [`chase`](Self::chase). Each [arrives](crate::ReportKind::Arrived) when it is in its last slot.
    ///
    /// ```
    /// # use lockstride_math::{Angle, Vec2, fx};
    /// # use lockstride_world::{Formation, Shape, UnitSpec, World, map::Map};
    /// # let mut world = World::new(&Map::from_fn(64, 64, |_, _| true)?);
    /// # let squad = [world.spawn(Vec2::from_ints(4, 4), &UnitSpec::new(fx!(0.4), fx!(3)))?];
    /// let line = Formation::new(Shape::Line).facing(Angle::QUARTER_TURN);
    /// world.order_formation(squad, Vec2::from_ints(40, 30), &line);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn order_formation(
        &mut self,
        units: impl IntoIterator<Item = UnitId>,
        goal: Vec2,
        formation: &Formation,
    ) {
        let (slots, goal) = (self.slots_of(units), self.onto_map(goal));
        match &mut self.rules {
            Rules::First(state) => state.order_move(&slots, goal),
            Rules::Second(state) => state.order_formation(&slots, goal, formation),
        }
    }

    /// The places that [`order_formation`](Self::order_formation) would fill, for showing them while
    /// the player drags. A formation without a facing is shown facing away from the units.
    pub fn formation_places(
        &self,
        units: impl IntoIterator<Item = UnitId>,
        goal: Vec2,
        formation: &Formation,
    ) -> Vec<Vec2> {
        let (slots, goal) = (self.slots_of(units), self.onto_map(goal));
        let places = match &self.rules {
            Rules::First(_) => vec![goal; slots.len()],
            Rules::Second(state) => state.formation_places(&slots, goal, formation),
        };
        places.into_iter().map(to_vec2).collect()
    }

    /// Has units walk to each of `points` in turn, and start again after the last, until they get
    /// another order. With one point they walk between that and where they are.
    ///
    /// Each point that they pass is [reported](crate::ReportKind::PassedWaypoint). Those after the
    /// first and [`MAX_WAYPOINTS`](Self::MAX_WAYPOINTS) more are ignored.
    pub fn order_patrol(
        &mut self,
        units: impl IntoIterator<Item = UnitId>,
        points: impl IntoIterator<Item = Vec2>,
    ) {
        let points = points.into_iter().take(1 + Self::MAX_WAYPOINTS).map(|it| self.onto_map(it));
        let (points, slots) = (points.collect::<Vec<_>>(), self.slots_of(units));
        let Some((&first, later)) = points.split_first() else { return };
        match &mut self.rules {
            Rules::First(state) => {
                state.order_move(&slots, first);
                later.iter().for_each(|&point| state.queue_move(&slots, point));
            }
            Rules::Second(state) => state.order_patrol(&slots, first, later),
        }
    }

    /// Has a unit go in `direction` at `speed`, or at its own if that is less, until it gets another
    /// order. So a stick needs a call only when it changes. A speed of 0 stops a unit that drives,
    /// and leaves any other alone.
    ///
    /// It slides along walls, and through allies that don't hold. Enemies stop it.
    pub fn drive(&mut self, id: UnitId, direction: Angle, speed: Fx) {
        if let (Some(slot), Rules::Second(state)) = (self.slot(id), &mut self.rules) {
            state.drive(slot, Bearing::of(direction), speed);
        }
    }

    /// Has units keep up with `leader`, around walls too, until it is removed or they get another order.
    pub fn order_follow(&mut self, units: impl IntoIterator<Item = UnitId>, leader: UnitId) {
        let Some(leader_slot) = self.slot(leader) else { return };
        let mut slots = self.slots_of(units);
        slots.retain(|&slot| slot != leader_slot);
        either!(&mut self.rules, state => state.order_follow(&slots, leader));
    }

    /// Has units walk until the gap between their discs and `target` is at most `range` cells,
    /// spreading round it. Each then [arrives](crate::ReportKind::Arrived). Those that find no
    /// room there are [blocked](Self::is_blocked) until there is some.
    ///
    /// ```
    /// # use lockstride_math::{GameClock, Vec2, fx};
    /// # use lockstride_world::{ReportKind, UnitSpec, World, map::Map};
    /// # let mut world = World::new(&Map::from_fn(32, 32, |_, _| true)?);
    /// # let mut clock = GameClock::new(20);
    /// let mine = [20, 10, 23, 13];
    /// world.block(mine);
    /// let worker = world.spawn(Vec2::from_ints(4, 11), &UnitSpec::new(fx!(0.3), fx!(2)))?;
    /// world.approach([worker], mine, fx!(0.25));
    /// while world.reports().is_empty() {
    ///     world.step(clock.span());
    ///     clock.advance();
    /// }
    /// assert_eq!(world.reports()[0].kind, ReportKind::Arrived);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn approach(
        &mut self,
        units: impl IntoIterator<Item = UnitId>,
        target: impl Into<Target>,
        range: Fx,
    ) {
        let slots = self.slots_of(units);
        // No match that was stored with revision 1 can have given this order.
        if let Rules::Second(state) = &mut self.rules {
            state.approach(&slots, target.into(), range);
        }
    }

    /// Stops units, and drops their orders.
    pub fn order_stop(&mut self, units: impl IntoIterator<Item = UnitId>) {
        for slot in self.slots_of(units) {
            either!(&mut self.rules, state => state.order_stop(slot));
        }
    }

    /// Stops units, drops their orders, and lets nobody push them until they get another.
    pub fn order_hold(&mut self, units: impl IntoIterator<Item = UnitId>) {
        for slot in self.slots_of(units) {
            either!(&mut self.rules, state => state.order_hold(slot));
        }
    }

    /// Has a unit stand, to shoot for instance, and keep its order until it [resumes](Self::resume).
    pub fn pause(&mut self, id: UnitId) {
        let Some(slot) = self.slot(id) else { return };
        either!(&mut self.rules, state => state.pause(slot));
    }

    /// Has a unit run at `prey`, round walls too, and stay in touch with it, and keep its order until it
    /// [resumes](Self::resume), which it does by itself when the prey is removed.
    ///
    /// Those that chase one prey surround it. Units that hold ignore this.
    pub fn chase(&mut self, id: UnitId, prey: UnitId) {
        let Some(slot) = self.slot(id) else { return };
        if id != prey && self.is_on_map(prey) {
            either!(&mut self.rules, state => state.chase(slot, prey));
        }
    }

    /// Ends a [`pause`](Self::pause) or a [`chase`](Self::chase). The unit takes up its order.
    pub fn resume(&mut self, id: UnitId) {
        let Some(slot) = self.slot(id) else { return };
        either!(&mut self.rules, state => state.resume(slot));
    }

    /// What a unit is doing.
    #[inline]
    pub fn activity(&self, id: UnitId) -> Option<Activity> {
        let slot = self.index(id)?;
        Some(either!(&self.rules, state => state.activity(slot)))
    }

    /// Whether a unit has been [reported blocked](crate::ReportKind::Blocked) and waits, with its
    /// order, for a way to open. It then goes on by itself.
    pub fn is_blocked(&self, id: UnitId) -> bool {
        match &self.rules {
            Rules::First(_) => false,
            Rules::Second(state) => self.slot(id).is_some_and(|slot| state.is_blocked(slot)),
        }
    }

    /// The goal that a unit has yet to reach, then its waypoints.
    pub fn goals(&self, id: UnitId) -> impl Iterator<Item = Vec2> + '_ {
        let goals = self.slot(id).map(|slot| either!(&self.rules, state => state.goals(slot)));
        let (present, waypoints) = goals.unwrap_or_default();
        present.into_iter().chain(waypoints.iter().copied()).map(to_vec2)
    }

    /// The slots of those `units` that exist, each once and in order.
    fn slots_of(&self, units: impl IntoIterator<Item = UnitId>) -> Vec<usize> {
        let mut slots: Vec<_> = units.into_iter().filter_map(|id| self.slot(id)).collect();
        slots.sort_unstable();
        slots.dedup();
        slots
    }
}
