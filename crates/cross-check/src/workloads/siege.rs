//! Formations that march through their gate and over a hill, past a tower, a patrol and a rider.
//!
//! As in [`crowd`](super::crowd), a twin is restored now and then, and must stay the same.

use lockstride_math::{Angle, GameClock, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::map::{Cell, Map};
use lockstride_world::{
    Cone, Filter, Formation, Lookout, Shape, StructureSpec, Team, UnitId, UnitSpec, Visibility,
    World,
};

use super::crowd::{restored, snapshot_of};
use crate::digest::Digest;

const FOREST: u8 = 1;
const GATE: [i32; 4] = [24, 14, 25, 18];
const SOLDIER: UnitSpec = UnitSpec::new(fx!(0.4), fx!(4));
const GOAL: Vec2 = Vec2::from_ints(56, 18);

pub(super) fn run(digest: &mut Digest) {
    let cell = |x: u32, y: u32| match (x, y) {
        (24, ..14 | 18..) => Cell::wall(0),
        (30..34, ..12) => Cell::ground(FOREST),
        _ => Cell::ground(0).at_elevation(4_u32.saturating_sub(x.abs_diff(44) / 2) as u8),
    };
    let map = Map::from_cells(72, 36, cell).expect("the map is small");
    let mut world = World::new(&map);
    let units = populate(&mut world);
    let mut twin = restored(&world, &map);
    let mut fog = Visibility::new(&world, Team::new(0), 2).blocked_by_terrain().remembering();

    let (mut clock, mut found) = (GameClock::new(20), Vec::new());
    while clock.tick() < 600 {
        for world in [&mut world, &mut twin] {
            command(world, &units, clock.tick());
            world.step(clock.span());
        }
        let bytes = snapshot_of(&world);
        assert!(bytes == snapshot_of(&twin), "the twin differs at tick {}", clock.tick());
        digest.add(snapshot::hash(&bytes));
        if clock.tick().is_multiple_of(20) {
            twin = restored(&twin, &map);
            fog.update_with(&world, &[Lookout::new(GOAL, 9)]);
            let (from, facing) =
                (Vec2::from_ints(28, 16), world.facing(units[0]).unwrap_or_default());
            let cone = Cone::new(from, facing, Angle::from_degrees(fx!(40)), fx!(12));
            world.units_in_cone(cone, Filter::ANY.touching(), &mut found);
            let hit =
                world.sweep(from, from + Vec2::from_angle(facing) * fx!(30), fx!(0.3), Filter::ANY);
            digest.add((&fog, &found, facing, hit.map(|it| (it.unit, it.structure, it.point))));
        }
        clock.advance();
    }
    assert!(world.position(units[0]).is_some_and(|at| at.is_within(GOAL, fx!(12))));
    assert!(fog.last_seen_units().count() > 0);
}

fn populate(world: &mut World) -> Vec<UnitId> {
    world.set_cover(FOREST, 3);
    let tower = StructureSpec::new([26, 20, 28, 22]).sight(12).height(2);
    for spec in [StructureSpec::new(GATE).gate(), tower] {
        world.place(&spec).expect("the ground is free");
    }
    let spawn = |index: i32| {
        let (at, spec) = match index {
            ..30 => (Vec2::from_ints(10 + index % 6, 12 + index / 6), SOLDIER),
            30..40 => (Vec2::from_ints(index - 26, 24), SOLDIER.turn_rate(200)),
            _ => (Vec2::from_ints(index, 4), SOLDIER.team(Team::new(1))),
        };
        world.spawn(at, &spec).expect("the map has room")
    };
    (0..43).map(spawn).collect()
}

fn command(world: &mut World, units: &[UnitId], tick: u64) {
    let some = |range: std::ops::Range<usize>| units[range].iter().copied();
    match tick {
        0 => {
            world.order_formation(
                some(0..30),
                GOAL,
                &Formation::new(Shape::Line).facing(Angle::ZERO),
            );
            world.order_patrol(some(40..43), [Vec2::from_ints(64, 14)]);
            world.leave_map(units[39]);
        }
        60 => world.order_formation(
            some(30..39),
            Vec2::from_ints(40, 30),
            &Formation::new(Shape::Wedge),
        ),
        120 => {
            let tower = world.structure_at(Vec2::from_ints(26, 20)).expect("it stands");
            let spot =
                world.free_spot_beside(tower, GOAL, fx!(2), &SOLDIER).expect("there is room");
            world.enter_map(units[39], spot);
        }
        200 => {
            let hut = StructureSpec::new([38, 15, 40, 18]);
            assert!(world.would_seal(&hut, &SOLDIER).is_empty() && world.place(&hut).is_ok());
        }
        _ if tick % 30 == 5 => world.drive(units[39], Angle::from_raw((tick as i32) << 23), fx!(3)),
        _ => {}
    }
}
