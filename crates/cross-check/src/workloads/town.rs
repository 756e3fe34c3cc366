//! Workers who shuttle through a gate that is held, shut and opened, past idle allies.
//!
//! As in [`crowd`](super::crowd), a twin is restored now and then, and must stay the same.

use lockstride_math::{GameClock, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::map::Map;
use lockstride_world::{ReportKind, Team, UnitSpec, World};

use super::crowd::{restored, snapshot_of};
use crate::digest::Digest;

const MINE: [i32; 4] = [30, 8, 33, 11];
const HALL: [i32; 4] = [4, 8, 8, 12];
const FAR_GATE: [i32; 4] = [20, 17, 21, 20];

pub(super) fn run(digest: &mut Digest) {
    let is_gate = |y| y == 9 || (17..20).contains(&y);
    let map = Map::from_fn(40, 24, |x, y| x != 20 || is_gate(y)).expect("the map is small");
    let mut world = World::new(&map);
    populate(&mut world);
    let mut twin = restored(&world, &map);

    let (mut clock, mut heard) = (GameClock::new(20), Vec::new());
    while clock.tick() < 900 {
        for world in [&mut world, &mut twin] {
            command(world, clock.tick());
            world.step(clock.span());
        }
        let bytes = snapshot_of(&world);
        assert!(bytes == snapshot_of(&twin), "the twin differs at tick {}", clock.tick());
        digest.add(snapshot::hash(&bytes));
        heard.extend(world.reports().iter().map(|report| report.kind));
        if clock.tick() % 100 == 50 {
            twin = restored(&twin, &map);
        }
        clock.advance();
    }
    assert!(heard.contains(&ReportKind::Arrived) && heard.contains(&ReportKind::Blocked));
}

fn populate(world: &mut World) {
    world.block(MINE);
    world.block(HALL);
    let mut spawn = |x, y, radius, speed| {
        let spec = UnitSpec::new(radius, speed);
        world.spawn(Vec2::from_ints(x, y), &spec).expect("the map has room")
    };
    let mut workers: Vec<_> =
        (0..40).map(|it| spawn(10 + it % 5, 6 + it / 5, fx!(0.3), fx!(3))).collect();
    workers.extend([spawn(12, 18, fx!(1.1), fx!(2)), spawn(12, 2, fx!(0.2), fx!(12))]);
    for y in 6..14 {
        spawn(24, y, fx!(0.4), fx!(2));
    }
    world.approach(workers, MINE, fx!(0.25));
}

fn command(world: &mut World, tick: u64) {
    for report in world.reports().to_vec() {
        let is_at_mine = world.position(report.unit).is_some_and(|at| at.x > fx!(20));
        if report.kind == ReportKind::Arrived {
            world.approach([report.unit], if is_at_mine { HALL } else { MINE }, fx!(0.25));
        }
    }
    match tick {
        200 => {
            let guard = UnitSpec::new(fx!(0.45), fx!(0)).team(Team::new(1));
            world.spawn(Vec2::new(fx!(20.5), fx!(9.5)), &guard).expect("the map has room");
        }
        400 => _ = world.block(FAR_GATE),
        650 => _ = world.open(FAR_GATE),
        _ => {}
    }
}
