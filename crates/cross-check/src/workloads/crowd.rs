//! Two armies of mixed sizes that meet at a gate, under every kind of order and query.
//!
//! A twin takes the same orders, but is restored from its snapshot now and then, and runs on three
//! threads where the target has them. It must stay the same as the original.

use lockstride_math::{Fx, GameClock, Rng, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::map::Map;
use lockstride_world::{Filter, Layers, RevisionScope, Team, UnitId, UnitSpec, Visibility, World};

use crate::digest::Digest;
use crate::samples;

const UNITS_PER_ARMY: i32 = 600;
const TICKS: u64 = 240;

pub(super) fn revision_1(digest: &mut Digest) {
    let _rules = RevisionScope::enter(1);
    run(digest);
}

pub(super) fn revision_2(digest: &mut Digest) {
    let _rules = RevisionScope::enter(2);
    run(digest);
}

fn run(digest: &mut Digest) {
    let map = samples::map();
    let mut world = World::new(&map);
    let armies = [raise_army(&mut world, 0), raise_army(&mut world, 1)];
    let mut twin = restored(&world, &map);

    let mut clock = GameClock::new(20);
    while clock.tick() < TICKS {
        for world in [&mut world, &mut twin] {
            command(world, &armies, clock.tick());
            world.step(clock.span());
        }
        let bytes = snapshot_of(&world);
        assert!(bytes == snapshot_of(&twin), "the twin differs at tick {}", clock.tick());
        digest.add(snapshot::hash(&bytes));
        if clock.tick() % 50 == 25 {
            twin = restored(&twin, &map);
            query(digest, &world);
        }
        clock.advance();
    }

    let mean_x = |army: &[UnitId]| {
        let xs = army.iter().filter_map(|&unit| Some(world.position(unit)?.x));
        xs.sum::<Fx>() / UNITS_PER_ARMY
    };
    let gap = mean_x(&armies[1]) - mean_x(&armies[0]);
    assert!(gap < fx!(50), "the armies never closed in: they are {gap} cells apart");
}

fn raise_army(world: &mut World, team: u8) -> Vec<UnitId> {
    let mut rng = Rng::stream(5, team.into());
    let mut spawn = |number: i32| {
        let radius = if number % 50 == 0 { fx!(1.25) } else { rng.range(fx!(0.25)..fx!(0.5)) };
        let spec = UnitSpec::new(radius, rng.range(fx!(3)..fx!(8))).team(Team::new(team)).sight(9);
        let at = Vec2::from_ints(18 + 72 * i32::from(team) + number % 20, 45 + number / 20);
        world.spawn(at, &if number % 40 == 7 { spec.flying() } else { spec })
    };
    (0..UNITS_PER_ARMY).map(|number| spawn(number).expect("the map has room")).collect()
}

fn command(world: &mut World, [west, east]: &[Vec<UnitId>; 2], tick: u64) {
    let every = |army: &[UnitId], nth| army.iter().copied().step_by(nth).collect::<Vec<_>>();
    let mut rng = Rng::stream(6, tick);
    match tick {
        0 => {
            world.order_move(every(west, 1), Vec2::from_ints(110, 60));
            world.order_move(every(east, 1), Vec2::from_ints(15, 60));
        }
        20 => world.queue_move(every(west, 9), Vec2::from_ints(110, 10)),
        40 => world.order_follow(every(east, 31), east[1]),
        60 => _ = world.block([56, 52, 60, 58]),
        80 => world.order_hold(every(west, 17)),
        100 => world.order_stop(every(east, 13)),
        120 => every(west, 23).into_iter().for_each(|unit| _ = world.remove(unit)),
        140 => _ = world.open([62, 30, 66, 50]),
        160 => world.set_allied(Team::new(0), Team::new(1), true),
        _ => {
            let [one, other] = [west, east].map(|army| *rng.choose(army).expect("it has units"));
            match tick % 4 {
                0 => world.order_move([one], samples::point(&mut rng)),
                1 => world.impulse(other, Vec2::from_angle(rng.angle()) * 12),
                2 => world.chase(one, other),
                _ => world.teleport(other, samples::point(&mut rng)),
            }
        }
    }
}

fn query(digest: &mut Digest, world: &World) {
    let (mut rng, mut found) = (Rng::new(7), Vec::new());
    let enemies = Filter::ANY.enemies_of(Team::new(0));
    for filter in [Filter::ANY, enemies.touching()].repeat(20) {
        let [from, to] = [(); 2].map(|()| samples::point(&mut rng));
        let range = rng.range(Fx::ZERO..fx!(30));
        world.units_in_circle(from, range, filter, &mut found);
        digest.add(&found);
        world.units_in_box(from, to, filter, &mut found);
        digest.add((&found, world.nearest(from, range, filter)));
        for hit in [world.ray(from, to, filter), world.ray_over_walls(from, to, filter)] {
            digest.add(hit.map(|hit| (hit.unit, hit.point, hit.fraction)));
        }
    }
    world.nearest_enemies(Layers::ALL, |_| Some(fx!(12)), &mut found);
    digest.add(&found);

    let mut fog = Visibility::new(world, Team::new(0), 2).blocked_by_walls();
    fog.update(world);
    digest.add(fog.texels().collect::<Vec<_>>());
}

pub(super) fn restored(world: &World, map: &Map) -> World {
    let mut twin: World = snapshot::read(&snapshot_of(world)).expect("a snapshot can be read back");
    twin.attach(map).expect("the map is the same");
    #[cfg(not(target_family = "wasm"))]
    {
        twin.set_threads(3);
        assert_eq!(twin.threads(), 3, "the threads did not start");
    }
    twin
}

pub(super) fn snapshot_of(world: &World) -> Vec<u8> {
    snapshot::to_vec(world).expect("a world can be serialised")
}
