//! Walking until a unit or an area is within a range.

use lockstride_math::{Fx, Vec2, fx};
use lockstride_world::ReportKind::{Arrived, Blocked};
use lockstride_world::{Activity, Team, UnitSpec};

use crate::town::{FOE, RATE, Town, WORKER, at, covers};

const HOUSE: [i32; 4] = [18, 13, 22, 17];
/// Positions are rounded to 1/1024.
const ROUNDING: Fx = fx!(0.005);

fn town_with_house() -> Town {
    Town::new(41, 31, |x, y| covers(HOUSE, x, y))
}

#[test]
fn a_unit_stops_once_an_area_is_in_range_on_its_own_side() {
    for range in [Fx::ZERO, fx!(0.25), fx!(1), fx!(6)] {
        for start in [at(3, 15), at(37, 14), at(20, 1), at(33, 28)] {
            let mut town = town_with_house();
            let worker = town.add(start, WORKER);
            let way = town.gap_to_area(worker, HOUSE) - range;
            town.approach([worker], HOUSE, range);
            assert_eq!(town.activity(worker), Some(Activity::Moving));
            town.finish(&[worker], way / fx!(2.4) + fx!(1.5));
            let gap = town.gap_to_area(worker, HOUSE);
            assert!((range - fx!(0.5)..=range + ROUNDING).contains(&gap), "{gap} for {range}");
            assert_eq!(town.heard_of(worker), [Arrived]);
        }
    }
}

#[test]
fn a_unit_stops_once_another_is_in_range() {
    for (radius, range) in [(fx!(0.3), fx!(0.1)), (fx!(2), fx!(0.5)), (fx!(0.3), fx!(7))] {
        let mut town = Town::field(41, 31);
        let target = town.add(at(30, 15), UnitSpec::new(radius, fx!(1)).team(Team::new(1)));
        let archer = town.add(at(4, 10), WORKER);
        town.approach([archer], target, range);
        town.finish(&[archer], 13);
        let gap = town.gap(archer, target);
        assert!((range - fx!(0.5)..=range + ROUNDING).contains(&gap), "{gap} for {range}");
        assert_eq!((town.heard_of(archer), town.place(target)), (vec![Arrived], at(30, 15)));
    }
}

#[test]
fn a_unit_that_is_in_range_already_arrives_without_a_step() {
    let mut town = town_with_house();
    let worker = town.add(at(16, 15), WORKER);
    town.approach([worker], HOUSE, fx!(2));
    town.tick();
    assert_eq!((town.heard_of(worker), town.place(worker)), (vec![Arrived], at(16, 15)));
    assert!(town.is_idle(worker));
}

#[test]
fn workers_spread_round_a_building_until_all_reach_it() {
    for is_one_call in [true, false] {
        let mut town = town_with_house();
        // There is room for 30.
        let workers = town.squad(at(3, 13), [4, 5], WORKER);
        for some in workers.chunks(if is_one_call { workers.len() } else { 1 }) {
            town.approach(some.iter().copied(), HOUSE, fx!(0.25));
        }
        town.finish(&workers, 25);
        town.assert_all_rest();
        for &worker in &workers {
            assert_eq!(town.heard_of(worker), [Arrived]);
            assert!(
                town.gap_to_area(worker, HOUSE) <= fx!(0.25) + ROUNDING,
                "{}",
                town.place(worker)
            );
        }
        assert!(town.sides_taken(&workers, Vec2::from_ints(20, 15)) >= 3);
    }
}

#[test]
fn attackers_surround_their_target() {
    let mut town = Town::field(41, 31);
    let target = town.add(at(25, 15), UnitSpec::new(fx!(1.2), fx!(1)).team(Team::new(1)));
    // There is room for 15.
    let attackers = town.squad(at(5, 14), [4, 3], WORKER);
    town.approach(attackers.iter().copied(), target, fx!(0.25));
    town.finish(&attackers, 20);
    town.assert_all_rest();
    assert!(attackers.iter().all(|&unit| town.gap(unit, target) <= fx!(0.25) + ROUNDING));
    assert_eq!((town.sides_taken(&attackers, at(25, 15)), town.place(target)), (4, at(25, 15)));
}

#[test]
fn those_for_whom_there_is_no_room_are_blocked_and_step_in_when_there_is() {
    let mut town = Town::field(41, 31);
    let (target, attackers) = (town.add(at(25, 15), FOE), town.squad(at(5, 14), [4, 3], WORKER));
    town.approach(attackers.iter().copied(), target, fx!(0.1));
    town.run(30);
    town.assert_all_rest();
    let (front, back): (Vec<_>, Vec<_>) = attackers.iter().partition(|&&unit| town.is_idle(unit));
    assert!(
        front.len() >= 4 && front.iter().all(|&it| town.gap(it, target) <= fx!(0.1) + ROUNDING)
    );
    assert!(!back.is_empty() && back.iter().all(|&unit| town.is_blocked(unit)));

    front.iter().for_each(|&unit| _ = town.remove(unit));
    town.run(10);
    assert!(back.iter().filter(|&&unit| town.is_idle(unit)).count() >= 4);
}

#[test]
fn an_approach_goes_round_walls_and_keeps_up_with_a_target_that_walks() {
    let mut town = Town::gated(&[27, 28]);
    let (hunter, deer) = (town.add(at(10, 5), WORKER), town.add(at(25, 25), FOE));
    town.send(&[deer], at(35, 4));
    town.approach([hunter], deer, fx!(1));
    town.finish(&[hunter], 30);
    assert!(town.gap(hunter, deer) <= fx!(1) + ROUNDING);
}

#[test]
fn an_archer_reaches_across_a_wall_that_it_cannot_pass() {
    let mut town = Town::gated(&[]);
    let (archer, target) = (town.add(at(4, 4), WORKER), town.add(at(23, 20), FOE));
    town.approach([archer], target, fx!(5));
    town.finish(&[archer], 12);
    assert_eq!(town.heard_of(archer), [Arrived]);
    assert!(town.gap(archer, target) <= fx!(5) + ROUNDING);
}

#[test]
fn a_target_that_is_out_of_reach_is_reported() {
    let mut town = Town::gated(&[]);
    let worker = town.add(at(4, 4), WORKER);
    town.approach([worker], [28, 14, 31, 17], fx!(1));
    town.run(20);
    assert_eq!(town.heard_of(worker), [Blocked]);
    town.assert_all_rest();
}

#[test]
fn a_worker_finds_the_one_free_side_of_a_building() {
    let mut town = Town::new(41, 31, |x, y| covers([15, 10, 22, 20], x, y));
    let worker = town.add(at(4, 15), WORKER);
    town.approach([worker], HOUSE, fx!(0.25));
    town.finish(&[worker], 14);
    assert_eq!(town.heard_of(worker), [Arrived]);
    assert!(town.gap_to_area(worker, HOUSE) <= fx!(0.25) + ROUNDING);
}

#[test]
fn an_approach_ends_when_its_target_is_removed() {
    let mut town = Town::field(41, 31);
    let (hunter, deer) = (town.add(at(4, 15), WORKER), town.add(at(35, 15), FOE));
    town.approach([hunter], deer, fx!(1));
    town.run(2);
    town.remove(deer);
    town.finish(&[hunter], 1);
    assert!(town.place(hunter).x < fx!(12));
}

#[test]
fn an_approach_that_is_ordered_every_tick_takes_no_longer() {
    let mut town = Town::gated(&[27, 28]);
    let (worker, site) = (town.add(at(10, 5), WORKER), [28, 4, 31, 7]);
    town.approach([worker], site, fx!(0.5));
    let once = town.restored().finish(&[worker], 25);
    for _ in 0..(once * Fx::from_int(RATE as i32) / fx!(0.9)).to_int() {
        town.approach([worker], site, fx!(0.5));
        town.tick();
    }
    assert!(town.gap_to_area(worker, site) <= fx!(0.5) + ROUNDING, "at {}", town.place(worker));
}

#[test]
fn any_area_and_range_are_taken_without_a_panic() {
    let (least, most) = (i32::MIN, i32::MAX);
    for area in
        [[least, least, most, most], [most, most, least, least], [5, 5, 5, 5], [90, 90, 95, 95]]
    {
        for range in [Fx::MIN, Fx::ZERO, Fx::MAX] {
            let mut town = town_with_house();
            let worker = town.add(at(3, 15), WORKER);
            town.approach([worker], area, range);
            town.run(1);
            assert_eq!(town.restored().bytes(), town.bytes(), "{area:?}, {range}");
        }
    }
}
