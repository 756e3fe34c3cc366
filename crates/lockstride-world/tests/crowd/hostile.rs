//! Absurd arguments and damaged snapshots.

use lockstride_math::{Fx, GameClock, Rng, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::{
    Filter, Layers, RevisionScope, SpawnError, Team, UnitId, UnitSpec, Visibility, World,
};

use crate::yard::{SOLDIER, Yard, at};

const EXTREMES: [Fx; 6] = [Fx::MIN, fx!(-1), Fx::ZERO, Fx::EPSILON, fx!(4096), Fx::MAX];

#[test]
fn absurd_arguments_leave_a_world_that_is_still_valid() {
    let sizes = [(1, 1), (70, 40), (4096, 3)];
    for (revision, (width, height)) in
        [1, 2].into_iter().flat_map(|it| sizes.map(|size| (it, size)))
    {
        let _rules = RevisionScope::enter(revision);
        let (mut yard, mut rng) = (Yard::new(width, height, |x, y| x % 7 == y + 2), Rng::new(9));
        let (mut ids, mut found) = (vec![UnitId::NONE, UnitId::new(5, u32::MAX)], Vec::new());
        for _ in 0..60 {
            let [a, b, c, d] = [0; 4].map(|_| *rng.choose(&EXTREMES).unwrap());
            let [one, other] = [0; 2].map(|_| *rng.choose(&ids).unwrap());
            let (here, there) = (Vec2::new(a, b), Vec2::new(c, d));
            let team = Team::new(rng.range(60..255));
            let spec = |radius, speed| UnitSpec::new(radius, speed).team(team).sight(255);
            let in_range = spec(
                c.clamp(UnitSpec::MIN_RADIUS, UnitSpec::MAX_RADIUS),
                d.clamp(Fx::ZERO, UnitSpec::MAX_SPEED),
            );
            ids.push(
                yard.spawn(here, &spec(c, d)).or_else(|_| yard.spawn(here, &in_range)).unwrap(),
            );
            yard.approach([one], other, a);
            yard.approach(ids.iter().copied().step_by(3), [a, b, c, d].map(Fx::to_int), b);
            yard.order_move(ids.iter().copied().step_by(2).chain([one, one]), there);
            yard.queue_move([one, other], here);
            yard.order_follow([other], one);
            yard.chase(one, other);
            yard.impulse(other, here);
            _ = yard.try_set_speed(one, a);
            yard.block([a, b, c, d].map(Fx::to_int));
            yard.clock = GameClock::new(*rng.choose(&[1, 20, 1000]).unwrap());
            yard.run(1);
            yard.world.open([d, c, b, a].map(Fx::to_int));

            yard.units_in_circle(here, c, Filter::ANY.touching(), &mut found);
            yard.units_in_box(here, there, Filter::ANY.touching(), &mut found);
            yard.nearest(here, c, Filter::ANY);
            yard.nearest_enemies(Layers::ALL, |_| Some(d), &mut found);
            yard.ray(here, there, Filter::ANY);
            yard.ray_over_walls(here, there, Filter::ANY);
            yard.line_of_sight(one, other, Filter::ANY);
            let mut fog =
                Visibility::new(&yard, Team::new(255), rng.range(0..255)).blocked_by_walls();
            fog.update(&yard);
            fog.is_visible(here);
            if rng.odds(1, 3) {
                yard.teleport(other, there);
                yard.remove(one);
            }
            assert_eq!(yard.restored().len(), yard.len());
        }
    }
}

#[test]
fn a_replay_of_revision_1_has_values_out_of_range_clamped() {
    let _rules = RevisionScope::enter(1);
    let mut yard = Yard::open(32, 32);
    let unit = yard.spawn(Vec2::splat(Fx::MIN), &UnitSpec::new(Fx::MAX, Fx::MAX).flying()).unwrap();
    assert_eq!(
        (yard.radius(unit), yard.speed(unit)),
        (Some(UnitSpec::MAX_RADIUS), Some(UnitSpec::MAX_SPEED))
    );
    assert_eq!(yard.place(unit), at(0, 0));
    yard.order_move([unit], Vec2::splat(Fx::MAX));
    yard.run_to_the_end(50);
    yard.assert_near(unit, at(32, 32), fx!(0.01));
}

#[test]
fn a_full_world_refuses_another_unit_until_one_is_removed() {
    let mut yard = Yard::open(8, 8);
    let last = (0..World::MAX_UNITS).map(|_| yard.add(4, 4, SOLDIER)).max().unwrap();
    assert_eq!(yard.spawn(at(4, 4), &SOLDIER), Err(SpawnError::Full));
    yard.remove(last);
    assert!(yard.spawn(at(4, 4), &SOLDIER).is_ok());
}

#[test]
fn a_damaged_snapshot_is_refused_or_plays_on_without_a_panic() {
    let mut yard = Yard::busy(24);
    (0..90).for_each(|_| yard.play(2));
    let (bytes, mut rng) = (yard.bytes(), Rng::new(4));
    let (mut refused, mut played) = (0, 0);
    for index in 0..bytes.len() {
        let mut damaged = bytes.clone();
        let flipped = bytes[index] ^ (1 << rng.range(0..8));
        damaged[index] = *rng.choose(&[0, 0xff, 0x7f, flipped]).unwrap();
        let Ok(mut world) = snapshot::read::<World>(&damaged) else { continue };
        if damaged == bytes || world.attach(&yard.map).is_err() {
            refused += usize::from(damaged != bytes);
            continue;
        }
        let mut twin = Yard { world, ..yard.clone() };
        (0..3).for_each(|_| twin.play(index as u64));
        twin.nearest_enemies(Layers::ALL, |_| Some(fx!(9)), &mut Vec::new());
        played += 1;
    }
    assert!(refused > 100 && played > 100, "{refused} were refused and {played} played");
}
