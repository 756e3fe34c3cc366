//! Crowds that are large enough to take long steps.

use lockstride_math::{Fx, Vec2, fx};
use lockstride_world::{Activity, Filter, UnitId, UnitSpec};

use crate::state::assert_same_in;
use crate::yard::{FOE, SOLDIER, Yard, at};

/// Every unit's velocity is the same as a tick before in each second half of a long step.
fn share_that_coasts(yard: &mut Yard, units: &[UnitId]) -> usize {
    let mut most = 0;
    for _ in 0..2 {
        let before: Vec<_> = units.iter().map(|&id| yard.velocity(id)).collect();
        yard.run(1);
        let kept = units
            .iter()
            .zip(before)
            .filter(|&(&id, it)| yard.velocity(id) == it && it != Some(Vec2::ZERO));
        most = most.max(kept.count() * 100 / units.len());
    }
    most
}

#[test]
fn a_throng_squeezes_through_a_gate_in_long_steps_stays_out_of_walls_and_comes_to_rest() {
    let mut yard = Yard::new(150, 64, |x, y| x == 60 && !(22..42).contains(&y));
    let army = yard.squad(6, 7, 50, SOLDIER);
    yard.order_move(army.clone(), at(110, 32));
    for tick in 0..300 {
        yard.run(1);
        let is_clear =
            |&id: &UnitId| yard.terrain().can_walk(yard.place(id), yard.place(id), fx!(0.39));
        assert!(army.iter().all(is_clear), "a unit is in a wall in tick {tick}");
    }
    let share = share_that_coasts(&mut yard, &army);
    assert!(share > 40, "only {share}% take long steps");
    yard.run_to_the_end(2500);
    yard.run(300);
    let mut near = Vec::new();
    for &id in &army {
        yard.units_in_circle(yard.place(id), fx!(0.68), Filter::ANY.except(id), &mut near);
        assert!(yard.is_resting(id) && yard.place(id).x > fx!(61) && near.is_empty(), "{id}");
    }
}

#[test]
fn a_small_crowd_takes_no_long_steps() {
    let mut yard = Yard::new(150, 64, |x, y| x == 60 && !(28..36).contains(&y));
    let army = yard.squad(26, 17, 30, SOLDIER);
    yard.order_move(army.clone(), at(110, 32));
    yard.run(200);
    assert!(share_that_coasts(&mut yard, &army) < 25);
}

#[test]
fn one_under_a_stick_or_a_knock_in_a_throng_answers_in_the_next_tick() {
    for wait in 20..22 {
        let mut yard = Yard::open(150, 64);
        let army = yard.squad(6, 7, 50, SOLDIER);
        yard.order_move(army.clone(), at(140, 32));
        yard.run(wait);
        let (driven, knocked) = (army[1020], army[1530]);
        yard.drive(driven, at(0, 1).angle(), fx!(3));
        yard.impulse(knocked, at(0, -5));
        let knock = yard.velocity(knocked).unwrap().y;
        yard.run(1);
        assert!(yard.velocity(driven).unwrap().y > fx!(2));
        assert!((knock + fx!(0.5)..Fx::ZERO).contains(&yard.velocity(knocked).unwrap().y));
        assert_eq!(yard.activity(knocked), Some(Activity::Moving));
    }
}

#[test]
fn long_steps_are_the_same_after_a_restore_in_scalar_code_and_on_threads() {
    let mut yard = Yard::new(100, 80, |x, y| x == 70 && y % 20 > 4);
    let (west, east) = (yard.squad(1, 4, 48, SOLDIER), yard.squad(51, 6, 48, FOE));
    // These take several steps in a tick, among those who coast.
    let fast = yard.squad(45, 30, 3, UnitSpec::new(fx!(0.25), fx!(9)));
    yard.order_move(west.into_iter().chain(fast), at(95, 30));
    yard.order_move(east, at(5, 30));
    assert_same_in(yard, &|yard| yard.play(5), 45, &mut |yard| {
        *yard = yard.restored();
        let tick = yard.clock.tick();
        if tick.is_multiple_of(3) {
            yard.use_scalar();
        }
        #[cfg(feature = "threads")]
        yard.set_threads(1 + tick as usize % 4);
    });
}

#[test]
fn a_throng_that_has_converted_its_only_enemy_is_the_same_after_a_restore() {
    let mut yard = Yard::open(150, 64);
    let (army, foe) = (yard.squad(6, 7, 50, SOLDIER), yard.add(30, 30, FOE));
    yard.set_team(foe, lockstride_world::Team::new(0));
    yard.order_move(army.into_iter().chain([foe]), at(140, 32));
    assert_same_in(yard, &|yard| yard.run(1), 12, &mut |_| ());
}
