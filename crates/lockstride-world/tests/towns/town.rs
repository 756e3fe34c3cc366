//! A world with a clock, which remembers its reports.

use std::ops::{Deref, DerefMut};

use lockstride_math::{Fx, GameClock, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::map::Map;
use lockstride_world::{Activity, ReportKind, Team, UnitId, UnitSpec, World};

pub(crate) const RATE: u32 = 20;
pub(crate) const WORKER: UnitSpec = UnitSpec::new(fx!(0.3), fx!(2.4));
pub(crate) const FOE: UnitSpec = WORKER.team(Team::new(1));

/// The centre of a cell.
pub(crate) fn at(x: i32, y: i32) -> Vec2 {
    Vec2::from_ints(x, y) + Vec2::splat(Fx::HALF)
}

pub(crate) fn covers([x0, y0, x1, y1]: [i32; 4], x: i32, y: i32) -> bool {
    (x0..x1).contains(&x) && (y0..y1).contains(&y)
}

pub(crate) struct Town {
    map: Map,
    world: World,
    clock: GameClock,
    heard: Vec<(UnitId, ReportKind)>,
}

impl Town {
    pub(crate) fn new(width: u32, height: u32, is_wall: impl Fn(i32, i32) -> bool) -> Self {
        Self::on(Map::from_fn(width, height, |x, y| !is_wall(x as i32, y as i32)).unwrap())
    }

    pub(crate) fn on(map: Map) -> Self {
        Self { world: World::new(&map), map, clock: GameClock::new(RATE), heard: Vec::new() }
    }

    pub(crate) fn field(width: u32, height: u32) -> Self {
        Self::new(width, height, |_, _| false)
    }

    /// 41 × 31, with a wall down column 20 that is open in these rows.
    pub(crate) fn gated(rows: &[i32]) -> Self {
        Self::new(41, 31, |x, y| x == 20 && !rows.contains(&y))
    }

    pub(crate) fn add(&mut self, spot: Vec2, spec: UnitSpec) -> UnitId {
        self.spawn(spot, &spec).unwrap()
    }

    /// Units one cell apart, in rows.
    pub(crate) fn squad(
        &mut self,
        corner: Vec2,
        [columns, rows]: [i32; 2],
        spec: UnitSpec,
    ) -> Vec<UnitId> {
        let place = |unit| corner + Vec2::from_ints(unit % columns, unit / columns);
        (0..columns * rows).map(|unit| self.add(place(unit), spec)).collect()
    }

    pub(crate) fn send(&mut self, units: &[UnitId], goal: Vec2) {
        self.order_move(units.iter().copied(), goal);
    }

    pub(crate) fn tick(&mut self) {
        self.world.step(self.clock.span());
        self.clock.advance();
        self.heard.extend(self.world.reports().iter().map(|it| (it.unit, it.kind)));
    }

    pub(crate) fn run(&mut self, seconds: u32) {
        (0..seconds * RATE).for_each(|_| self.tick());
    }

    /// Runs until these units are idle, and returns the seconds that took.
    #[track_caller]
    pub(crate) fn finish(&mut self, units: &[UnitId], most_seconds: impl Into<Fx>) -> Fx {
        let most_seconds = most_seconds.into();
        for tick in 0.. {
            let seconds = Fx::from_ratio(tick, RATE.into());
            let Some(&late) = units.iter().find(|&&it| !self.is_idle(it)) else { return seconds };
            assert!(
                seconds < most_seconds,
                "after {most_seconds} s, {late} is at {}, with the reports {:?}",
                self.place(late),
                self.heard_of(late)
            );
            self.tick();
        }
        unreachable!()
    }

    pub(crate) fn is_idle(&self, id: UnitId) -> bool {
        self.activity(id) == Some(Activity::Idle)
    }

    pub(crate) fn place(&self, id: UnitId) -> Vec2 {
        self.position(id).unwrap()
    }

    pub(crate) fn places(&self, units: &[UnitId]) -> Vec<Vec2> {
        units.iter().map(|&id| self.place(id)).collect()
    }

    /// The room between two units' discs.
    pub(crate) fn gap(&self, a: UnitId, b: UnitId) -> Fx {
        self.place(a).distance(self.place(b)) - self.radius(a).unwrap() - self.radius(b).unwrap()
    }

    /// The room between a unit's disc and some cells.
    pub(crate) fn gap_to_area(&self, id: UnitId, area: [i32; 4]) -> Fx {
        let ([x0, y0, x1, y1], place) = (area.map(Fx::from_int), self.place(id));
        let nearest = Vec2::new(place.x.clamp(x0, x1), place.y.clamp(y0, y1));
        place.distance(nearest) - self.radius(id).unwrap()
    }

    /// In how many of the four quarters round a point there are any of these units.
    pub(crate) fn sides_taken(&self, units: &[UnitId], centre: Vec2) -> usize {
        let side = |place: Vec2| {
            let Vec2 { x, y } = place - centre;
            (x + y > Fx::ZERO, x - y > Fx::ZERO)
        };
        let sides: std::collections::BTreeSet<_> =
            self.places(units).into_iter().map(side).collect();
        sides.len()
    }

    /// Every report of a unit so far.
    pub(crate) fn heard_of(&self, id: UnitId) -> Vec<ReportKind> {
        self.heard.iter().filter(|(unit, _)| *unit == id).map(|&(_, kind)| kind).collect()
    }

    #[track_caller]
    pub(crate) fn assert_near(&self, units: &[UnitId], spot: Vec2, range: Fx) {
        for &id in units {
            let place = self.place(id);
            assert!(
                place.is_within(spot, range),
                "{id} is at {place}, not within {range} of {spot}"
            );
        }
    }

    /// Lets all settle for 3 s, then checks that none moves at all for 5 s.
    #[track_caller]
    pub(crate) fn assert_all_rest(&mut self) {
        self.run(3);
        let places: Vec<_> = self.positions().collect();
        for _ in 0..5 * RATE {
            self.tick();
            self.positions().zip(&places).for_each(|(now, before)| assert_eq!(now, *before));
        }
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        snapshot::to_vec(&self.world).unwrap()
    }

    /// A copy that has only the snapshot and the map to go by.
    pub(crate) fn restored(&self) -> Self {
        let mut world: World = snapshot::read(&self.bytes()).unwrap();
        world.attach(&self.map).unwrap();
        Self { world, map: self.map.clone(), clock: self.clock.clone(), heard: self.heard.clone() }
    }
}

impl Deref for Town {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Town {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}
