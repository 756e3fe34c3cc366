//! Foot, wheels and boats on mixed ground, with a road that is laid, a ford that floods and a gate
//! whose keepers change sides. Then paths and a field across what is left.
//!
//! As in [`crowd`](super::crowd), a twin is restored now and then, and must stay the same.

use lockstride_math::{GameClock, Rng, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::map::{Cell, Map};
use lockstride_world::nav::{FlowField, Pathfinder};
use lockstride_world::{ClassId, MoveClass, Team, UnitSpec, World};

use super::crowd::{restored, snapshot_of};
use crate::digest::Digest;

const GRASS: u8 = 0;
const ROAD: u8 = 1;
const SWAMP: u8 = 2;
const WATER: u8 = 3;
const KEEPERS: Team = Team::new(1);

pub(super) fn run(digest: &mut Digest) {
    let map = Map::from_cells(100, 60, cell).expect("the map is small");
    let mut world = World::new(&map);
    let wheels = populate(&mut world);
    let (mut twin, mut clock) = (restored(&world, &map), GameClock::new(20));
    while clock.tick() < 600 {
        for world in [&mut world, &mut twin] {
            match clock.tick() {
                50 => _ = world.set_kind([0, 10, 70, 13], ROAD),
                150 => _ = world.set_kind([40, 20, 48, 24], WATER),
                250 => world.set_allied(Team::new(0), KEEPERS, true),
                _ => {}
            }
        }
        // Between an edit and the step that takes account of it.
        if clock.tick() % 100 == 50 {
            twin = restored(&twin, &map);
        }
        world.step(clock.span());
        twin.step(clock.span());
        let bytes = snapshot_of(&world);
        assert!(bytes == snapshot_of(&twin), "the twin differs at tick {}", clock.tick());
        digest.add(snapshot::hash(&bytes));
        clock.advance();
    }

    let terrain = world.terrain_for(wheels, Team::new(0)).clone().with_landmarks(3);
    let (mut pathfinder, mut rng) = (Pathfinder::new(), Rng::new(6));
    for radius in [fx!(0.5), fx!(1)] {
        let field = FlowField::new(&terrain, Vec2::from_ints(90, 30), radius);
        for _ in 0..20 {
            let [from, to] = [(); 2].map(|()| Vec2::from_ints(rng.range(0..100), rng.range(0..60)));
            let shortest = pathfinder.shortest(&terrain, from, to, radius);
            for path in [shortest, pathfinder.walk(&terrain, from, to, radius)] {
                digest.add(path.as_ref().map(|path| (path.points(), path.cost())));
            }
            digest.add(field.as_ref().map(|field| (field.direction(from), field.distance(from))));
        }
    }
}

/// A river with two fords, a swamp, a hill with a cliff, and a wall with two openings.
fn cell(x: u32, y: u32) -> Cell {
    let is_ford = (20..24).contains(&y) || (46..50).contains(&y);
    match (x, y) {
        (40..48, _) => Cell::ground(if is_ford { SWAMP } else { WATER }),
        (20..32, 16..30) => Cell::ground(SWAMP),
        (52..62, 28..40) => Cell::ground(GRASS).at_elevation(x as u8 - 51),
        (70, 4..28 | 32..) => Cell::wall(GRASS),
        _ => Cell::ground(GRASS),
    }
}

/// Gives the class of the wheels.
fn populate(world: &mut World) -> ClassId {
    let foot = MoveClass::anywhere().speed(SWAMP, fx!(0.4)).forbid(WATER).max_slope(3);
    let wheels = foot.clone().speed(GRASS, fx!(0.6)).max_slope(1);
    let boat = MoveClass::nowhere().speed(WATER, fx!(1)).speed(SWAMP, fx!(0.3));
    let [foot, wheels, boat] =
        [foot, wheels, boat].map(|it| world.add_class(&it).expect("they are few"));
    world.set_gate([70, 28, 71, 32], Some(KEEPERS));
    let bands = [
        (foot, fx!(0.3), 30, [4, 18], [90, 30]),
        (wheels, fx!(0.7), 6, [4, 4], [90, 40]),
        (wheels, fx!(0.4), 1, [4, 40], [90, 10]),
        (boat, fx!(0.6), 4, [41, 3], [44, 56]),
    ];
    for (class, radius, count, [x, y], goal) in bands {
        let spec = UnitSpec::new(radius, fx!(5)).class(class);
        let spawn = |it| world.spawn(Vec2::from_ints(x + it % 4 * 2, y + it / 4 * 2), &spec);
        let units: Result<Vec<_>, _> = (0..count).map(spawn).collect();
        world.order_move(units.expect("the map has room"), Vec2::from_ints(goal[0], goal[1]));
    }
    wheels
}
