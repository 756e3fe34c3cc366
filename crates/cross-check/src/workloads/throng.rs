//! Two armies that are large enough for long steps, and meet between walls.

use lockstride_math::{GameClock, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::map::Map;
use lockstride_world::{Team, UnitSpec, World};

use super::crowd::{restored, snapshot_of};
use crate::digest::Digest;

const SIDE: i32 = 47;

pub(super) fn run(digest: &mut Digest) {
    let map = Map::from_fn(100, 52, |x, y| x != 49 || y % 16 > 3).expect("that is a map");
    let mut world = World::new(&map);
    for team in 0..2 {
        let spawn = |number: i32| {
            let spec = UnitSpec::new(fx!(0.36) + fx!(0.04) * (number % 3), fx!(2.8));
            let at = Vec2::from_ints(1 + 51 * team + number % SIDE, 2 + number / SIDE);
            world.spawn(at, &spec.team(Team::new(team as u8))).expect("the map has room")
        };
        let army: Vec<_> = (0..SIDE * SIDE).map(spawn).collect();
        world.order_move(army, Vec2::from_ints(90 - 80 * team, 26));
    }
    let mut clock = GameClock::new(20);
    while clock.tick() < 60 {
        world.step(clock.span());
        clock.advance();
        if clock.tick().is_multiple_of(15) {
            digest.add(snapshot::hash(&snapshot_of(&world)));
            world = restored(&world, &map);
        }
    }
}
