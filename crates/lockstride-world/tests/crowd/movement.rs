//! How units move, collide and come to rest.

use lockstride_math::{Fx, GameClock, Vec2, fx};
use lockstride_world::{Layers, Team, UnitSpec};

use crate::yard::{FOE, SOLDIER, Yard, at};

#[test]
fn a_lone_unit_stops_on_its_goal_at_any_size_speed_and_rate() {
    for (radius, speed, rate) in
        [(fx!(0.25), 8, 10), (fx!(0.4), 3, 20), (fx!(0.4), 1, 60), (fx!(2), 8, 10)]
    {
        for goal in [Vec2::new(fx!(17.3), fx!(9.85)), Vec2::new(fx!(40.62), fx!(4.1))] {
            let mut yard = Yard::walled();
            yard.clock = GameClock::new(rate);
            let unit = yard.add(5, 5, UnitSpec::new(radius, speed.into()));
            yard.order_move([unit], goal);
            yard.run_to_the_end(70 * rate / speed as u32);
            yard.run(10);
            yard.assert_near(unit, goal, fx!(0.01));
        }
    }
}

#[test]
fn speed_is_per_second_when_the_tick_rate_changes() {
    let mut yard = Yard::open(32, 8);
    let unit = yard.add(2, 4, SOLDIER);
    yard.order_move([unit], at(30, 4));
    for (second, rate) in [(1, 20), (2, 7), (3, 60), (4, 20)] {
        yard.clock.set_rate(rate).unwrap();
        yard.run(rate);
        yard.assert_near(unit, at(2 + 3 * second, 4), fx!(0.02));
        assert!(yard.velocity(unit).unwrap().is_within(at(3, 0), fx!(0.02)));
    }
}

#[test]
fn a_group_keeps_its_shape_on_open_ground_and_stops_as_one() {
    let mut yard = Yard::open(128, 64);
    let army = yard.squad(4, 4, 15, SOLDIER);
    yard.order_move(army.clone(), at(110, 40));
    let expected = at(11, 11).distance(at(110, 40)).to_int() as u32 * 20 / 3;
    for _ in 0..expected / 50 - 1 {
        yard.run(50);
        // It closes ranks, sideways first, so its corners span a parallelogram that holds every place.
        let corner = yard.place(army[0]);
        let [rank, file] = [14, 210].map(|last| (yard.place(army[last]) - corner) / fx!(14));
        assert!(
            rank.is_within(Vec2::X, fx!(0.2)) && file.is_within(Vec2::Y, fx!(0.2)),
            "{rank}, {file}"
        );
        for (place, &unit) in (0..).zip(&army) {
            yard.assert_near(unit, corner + rank * (place % 15) + file * (place / 15), fx!(0.4));
        }
    }
    yard.run(150);
    for (place, &unit) in (0..).zip(&army) {
        // One that meets a mate within two radii of its place stops there.
        yard.assert_near(
            unit,
            at(110, 40) + at(place % 15 - 7, place / 15 - 7) * fx!(0.9),
            fx!(0.8),
        );
        assert!(yard.is_resting(unit));
    }
}

#[test]
fn a_group_keeps_its_width_on_the_way_to_a_distant_corner() {
    let mut yard = Yard::new(200, 100, |x, y| x == 150 && y > 50);
    let army = yard.squad(4, 40, 12, SOLDIER);
    yard.order_move(army.clone(), at(170, 95));
    yard.run(600);
    let across = yard.place(army[143]) - yard.place(army[0]);
    assert!(yard.place(army[0]).x > fx!(80) && across.y > fx!(10), "it has narrowed to {across}");
}

#[test]
fn allies_make_way_and_enemies_block_until_they_are_allied() {
    let mut yard = Yard::new(40, 9, |x, y| (15..25).contains(&x) && y != 4);
    let middle = |x| Vec2::new(Fx::from_int(x), fx!(4.5));
    let (walker, guard) =
        (yard.spawn(middle(5), &SOLDIER).unwrap(), yard.spawn(middle(20), &FOE).unwrap());
    yard.order_move([walker], middle(35));
    yard.run(400);
    yard.assert_near(guard, middle(20), fx!(0.001));
    yard.assert_near(walker, middle(19), fx!(0.4));

    yard.set_allied(Team::new(1), Team::new(0), true);
    assert!(
        yard.are_allied(Team::new(0), Team::new(1)) && !yard.are_allied(Team::new(0), Team::new(2))
    );
    yard.run_to_the_end(600);
    yard.assert_near(walker, middle(35), fx!(0.1));
}

#[test]
fn a_unit_steps_round_an_enemy_that_stands_exactly_in_its_way() {
    let mut yard = Yard::open(32, 8);
    let (walker, foe) = (yard.add(2, 4, SOLDIER), yard.add(15, 4, FOE));
    yard.order_move([walker], at(29, 4));
    assert!(yard.run_to_the_end(400) < 180 + 25);
    assert_eq!(yard.place(foe), at(15, 4));
}

#[test]
fn a_lone_unit_finds_its_way_round_a_short_rank_of_holders_or_enemies() {
    for (count, spacing) in
        [(2, fx!(0.8)), (2, fx!(1.1)), (2, fx!(1.4)), (3, fx!(1)), (4, fx!(0.8))]
    {
        for (holds, rate) in [(true, 20), (false, 20), (false, 10), (true, 60)] {
            let mut yard = Yard::open(40, 20);
            yard.clock = GameClock::new(rate);
            let walker = yard.add(2, 10, SOLDIER);
            for place in 0..count {
                let spot =
                    at(15, 10) + Vec2::Y * (spacing * (fx!(0.5) + Fx::from_int(place - count / 2)));
                let guard = yard.spawn(spot, if holds { &SOLDIER } else { &FOE }).unwrap();
                if holds {
                    yard.order_hold([guard]);
                }
            }
            yard.order_move([walker], at(36, 10));
            yard.run(20 * rate);
            assert!(
                yard.place(walker).is_within(at(36, 10), fx!(0.1)),
                "{count}, {spacing} apart, at {rate}"
            );
        }
    }
}

#[test]
fn a_lone_unit_gets_round_a_rank_that_is_open_only_on_its_left_and_stands_at_a_closed_one() {
    for (first, gets_by) in [(9, true), (0, false)] {
        let mut yard = Yard::open(40, 20);
        let walker = yard.add(2, 10, SOLDIER);
        (first..=20).for_each(|y| _ = yard.add(15, y, FOE));
        yard.order_move([walker], at(36, 10));
        yard.run(500);
        let spot = yard.place(walker);
        yard.run(100);
        assert_eq!((yard.place(walker), spot.x > fx!(35)), (spot, gets_by));
    }
}

#[test]
fn a_small_unit_gets_through_large_idle_allies() {
    let mut yard = Yard::open(80, 48);
    for place in 0..25 {
        let spot = at(30, 14) + at(place % 5, place / 5) * fx!(4.1);
        yard.spawn(spot, &UnitSpec::new(fx!(2), fx!(3))).unwrap();
    }
    let walker = yard.add(20, 24, UnitSpec::new(fx!(0.25), fx!(3)));
    yard.order_move([walker], at(75, 24));
    yard.run_to_the_end(1400);
    yard.assert_near(walker, at(75, 24), fx!(0.1));
}

#[test]
fn slow_units_come_to_rest_where_fast_ones_make_the_steps_short() {
    let mut yard = Yard::open(64, 64);
    let mut units = yard.squad(4, 28, 8, UnitSpec::new(fx!(0.25), fx!(8)));
    let large = UnitSpec::new(fx!(2), fx!(2));
    units.extend((0..16).map(|place| yard.add(16 + place % 4 * 5, 24 + place / 4 * 5, large)));
    units.chunks(64).for_each(|group| yard.order_move(group.to_vec(), at(48, 32)));
    yard.run_to_the_end(1000);
    yard.run(300);
    assert!(units.iter().all(|&unit| yard.is_resting(unit)));
}

#[test]
fn two_allies_pass_each_other_head_on() {
    let mut yard = Yard::open(32, 8);
    let (east, west) = (yard.add(2, 4, SOLDIER), yard.add(29, 4, SOLDIER));
    yard.order_move([east], at(29, 4));
    yard.order_move([west], at(2, 4));
    assert!(yard.run_to_the_end(400) < 180 + 40);
}

#[test]
fn flying_units_cross_walls_and_ground_units_but_not_each_other() {
    let mut yard = Yard::walled();
    let guards = yard.squad(10, 3, 4, FOE);
    let before: Vec<_> = yard.positions().collect();
    let birds = [0; 2].map(|_| yard.add(4, 4, SOLDIER.flying()));
    yard.order_move(birds, at(40, 4));
    assert!(yard.run_to_the_end(400) < 250);
    yard.run(40);
    assert!(yard.place(birds[0]).distance(yard.place(birds[1])) > fx!(0.75));
    assert!(yard.positions().take(guards.len()).eq(before));
}

#[test]
fn units_collide_only_if_each_is_in_the_others_mask() {
    let ghost = SOLDIER.layers(Layers::GROUND, Layers::NONE);
    let mut yard = Yard::open(8, 8);
    let (solid, other) = (yard.add(4, 4, SOLDIER), yard.add(4, 4, ghost));
    yard.run(40);
    assert_eq!(yard.place(solid), yard.place(other));
    yard.set_layers(other, Layers::GROUND, Layers::GROUND);
    yard.run(40);
    assert!(yard.place(solid).distance(yard.place(other)) > fx!(0.75));
}

#[test]
fn overlapping_units_of_any_two_sizes_separate_across_patch_and_tile_edges() {
    let radii = [fx!(0.125), fx!(0.25), fx!(0.4), fx!(0.51), fx!(1), fx!(2), fx!(4)];
    for (small, large) in radii.iter().flat_map(|&small| radii.map(|large| (small, large))) {
        for sleeps_first in [false, true] {
            let mut yard = Yard::open(128, 128);
            let first = yard.spawn(Vec2::splat(fx!(63.99)), &UnitSpec::new(small, fx!(1))).unwrap();
            yard.run(if sleeps_first { 3 } else { 0 });
            let spot = yard.place(first) + Vec2::splat((small + large) * fx!(0.6));
            let second = yard.spawn(spot, &UnitSpec::new(large, fx!(1))).unwrap();
            yard.run(60);
            let distance = yard.place(first).distance(yard.place(second));
            assert!(
                distance > (small + large) * fx!(0.98),
                "{small} and {large} are {distance} apart"
            );
        }
    }
}

#[test]
fn an_impulse_slides_a_unit_as_far_at_any_rate_but_never_through_a_wall() {
    for rate in [20, 60] {
        let mut yard = Yard::walled();
        yard.clock = GameClock::new(rate);
        let [free, cornered, holder] =
            [(5, 5), (23, 10), (5, 15)].map(|(x, y)| yard.add(x, y, SOLDIER));
        yard.order_hold([holder]);
        yard.run(2);
        yard.impulse(free, at(6, 0));
        yard.impulse(holder, at(6, 0));
        for _ in 0..rate * 2 {
            yard.impulse(cornered, Vec2::new(Fx::MAX, Fx::ZERO));
            yard.run(1);
        }
        yard.assert_near(free, Vec2::new(fx!(6.35), fx!(5)), fx!(0.25));
        yard.assert_near(cornered, Vec2::new(fx!(23.6), fx!(10)), fx!(0.01));
        assert_eq!(yard.place(holder), at(5, 15));
    }
}

#[test]
fn a_new_building_traps_nobody_not_even_sleepers_and_holders() {
    let mut yard = Yard::open(32, 32);
    let units = yard.squad(12, 12, 6, SOLDIER);
    yard.order_hold([units[14]]);
    yard.run(10);
    assert!(units.iter().all(|&unit| yard.is_resting(unit)));
    assert!(yard.block([11, 11, 19, 19]));
    yard.run(60);
    for (_, spot) in yard.positions() {
        let outside = (spot - at(15, 15)).abs();
        assert!(outside.x.max(outside.y) > fx!(4.2), "{spot} is in the building");
    }
}

#[test]
fn thousands_spawned_on_one_spot_spread_out() {
    let mut yard = Yard::open(80, 80);
    let units: Vec<_> = (0..2000).map(|_| yard.add(40, 40, SOLDIER)).collect();
    yard.run(400);
    let far =
        units.iter().filter(|&&unit| !yard.place(unit).is_within(at(40, 40), fx!(10))).count();
    assert!(far > 1300, "only {far} have left the middle");
}

#[test]
fn a_door_for_one_lets_everybody_through_from_one_side_or_both() {
    for sides in [1, 2] {
        let mut yard = Yard::new(60, 30, |x, y| (29..31).contains(&x) && y != 15);
        let parties = [(18, at(48, 15)), (35, at(12, 15))].into_iter().take(sides);
        let parties: Vec<_> =
            parties.map(|(x, goal)| (yard.squad(x, 12, 7, SOLDIER), goal)).collect();
        parties.iter().for_each(|(squad, goal)| yard.order_move(squad.clone(), *goal));
        yard.run_to_the_end(4000);
        for (squad, goal) in parties {
            squad.iter().for_each(|&unit| yard.assert_near(unit, goal, fx!(6)));
        }
    }
}

#[test]
fn units_squeezed_into_a_room_come_to_rest() {
    let mut yard = Yard::open(8, 8);
    let units: Vec<_> =
        (0..130).map(|unit| yard.add(1 + unit % 6, 1 + unit % 7, SOLDIER)).collect();
    yard.run(400);
    assert!(units.iter().all(|&unit| yard.is_resting(unit)));
}

#[test]
fn a_large_and_a_small_unit_each_take_the_nearest_gate_that_they_fit() {
    let mut yard = Yard::new(48, 32, |x, y| x == 24 && y != 4 && y < 26);
    let units = [yard.add(20, 4, SOLDIER), yard.add(14, 4, UnitSpec::new(fx!(1.5), fx!(3)))];
    yard.order_move(units, at(34, 4));
    let mut lowest = [Fx::ZERO; 2];
    for _ in 0..600 {
        yard.run(1);
        lowest = [0, 1].map(|index| lowest[index].max(yard.place(units[index]).y));
    }
    assert!(lowest[0] < fx!(8) && lowest[1] > fx!(27), "{lowest:?}");
    units.iter().for_each(|&unit| yard.assert_near(unit, at(34, 4), fx!(4)));
}
