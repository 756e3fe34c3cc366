//! Waypoints and goals that can't be stood on or reached, and ways that are shut for a while.

use lockstride_math::{Fx, Vec2, fx};
use lockstride_world::ReportKind::{Arrived, Blocked, PassedWaypoint};
use lockstride_world::{Activity, UnitId};

use crate::town::{FOE, RATE, Town, WORKER, at, covers};

const GATE: [i32; 4] = [20, 14, 21, 17];

/// Sends a lone unit and a squad by way of (20, 6), which `occupy` makes unfit to stand on.
#[track_caller]
fn assert_passed_close_by(walls: [i32; 4], occupy: impl Fn(&mut Town), range: Fx) {
    for side in [1, 3] {
        let mut town = Town::new(41, 31, |x, y| covers(walls, x, y));
        occupy(&mut town);
        let (squad, waypoint, goal) =
            (town.squad(at(5, 22), [side, side], WORKER), at(20, 6), at(35, 22));
        town.send(&squad, waypoint);
        town.queue_move(squad.iter().copied(), goal);
        let mut nearest = vec![Fx::MAX; squad.len()];
        // The two legs take 18.5 s.
        for _ in 0..26 * RATE {
            town.tick();
            for (nearest, &unit) in nearest.iter_mut().zip(&squad) {
                *nearest = town.place(unit).distance(waypoint).min(*nearest);
            }
        }
        assert!(nearest.iter().all(|&it| it <= range + Fx::from_int(side)), "{nearest:?}");
        town.assert_near(&squad, goal, Fx::from_int(side) - fx!(0.5));
        squad.iter().for_each(|&unit| assert_eq!(town.heard_of(unit), [PassedWaypoint, Arrived]));
    }
}

#[test]
fn a_waypoint_in_a_wall_is_passed_close_by() {
    assert_passed_close_by([18, 4, 23, 9], |_| (), fx!(4));
}

#[test]
fn a_waypoint_under_a_building_is_passed_close_by() {
    assert_passed_close_by([0; 4], |town| _ = town.block([19, 5, 22, 8]), fx!(2.5));
}

#[test]
fn a_waypoint_among_enemies_is_passed_close_by() {
    assert_passed_close_by([0; 4], |town| _ = town.squad(at(19, 5), [3, 3], FOE), fx!(2.5));
}

#[test]
fn a_waypoint_under_a_holder_is_passed_close_by() {
    let hold = |town: &mut Town| {
        let holder = town.add(at(20, 6), WORKER);
        town.order_hold([holder]);
    };
    assert_passed_close_by([0; 4], hold, fx!(1));
}

#[test]
fn a_waypoint_among_idle_allies_is_passed_close_by() {
    assert_passed_close_by([0; 4], |town| _ = town.squad(at(18, 4), [5, 5], WORKER), fx!(3.5));
}

#[test]
fn a_goal_under_enemies_ends_beside_them() {
    let mut town = Town::field(41, 31);
    town.squad(at(29, 14), [3, 3], FOE);
    let walker = town.add(at(5, 15), WORKER);
    town.send(&[walker], at(30, 15));
    town.finish(&[walker], 16);
    town.assert_near(&[walker], at(30, 15), fx!(2.5));
    assert_eq!(town.heard_of(walker), [Arrived]);
    town.assert_all_rest();
}

#[test]
fn a_goal_in_a_wall_ends_on_the_units_own_side() {
    let mut town = Town::new(41, 31, |x, y| covers([18, 5, 23, 26], x, y));
    let units = [town.add(at(5, 15), WORKER), town.add(at(35, 15), WORKER)];
    units.iter().for_each(|&unit| town.send(&[unit], at(19, 15)));
    town.finish(&units, 8);
    town.assert_near(&units[..1], at(17, 15), fx!(0.75));
    town.assert_near(&units[1..], at(23, 15), fx!(0.75));
    units.iter().for_each(|&unit| assert_eq!(town.heard_of(unit), [Arrived]));
}

#[test]
fn an_order_to_a_place_that_is_cut_off_ends_at_the_nearest_spot_and_rests() {
    for side in [1, 4] {
        let mut town = Town::gated(&[]);
        let squad = town.squad(at(4, 4), [side, side], WORKER);
        town.send(&squad, at(30, 22));
        town.finish(&squad, 18);
        town.assert_near(&squad, at(19, 22), Fx::from_int(side));
        for &unit in &squad {
            assert!(town.place(unit).x <= fx!(19.71));
            assert_eq!(town.heard_of(unit), [Blocked]);
        }
        town.assert_all_rest();
        assert!(squad.iter().all(|&unit| town.is_resting(unit)));
    }
}

#[test]
fn an_order_into_a_closed_yard_ends_at_its_wall() {
    let is_wall = |x, y| covers([20, 10, 31, 21], x, y) && !covers([21, 11, 30, 20], x, y);
    let mut town = Town::new(41, 31, is_wall);
    let walker = town.add(at(4, 15), WORKER);
    town.send(&[walker], at(22, 15));
    town.finish(&[walker], 10);
    town.assert_near(&[walker], at(19, 15), fx!(0.75));
    town.assert_all_rest();
}

/// A squad that has been sent through the only gate.
fn squad_before_gate(is_shut_first: bool) -> (Town, Vec<UnitId>) {
    let mut town = Town::gated(&[14, 15, 16]);
    let squad = town.squad(at(5, 14), [3, 3], WORKER);
    if is_shut_first {
        town.block(GATE);
    }
    town.send(&squad, at(32, 15));
    town.queue_move(squad.iter().copied(), at(32, 25));
    town.run(1);
    town.block(GATE);
    (town, squad)
}

#[test]
fn an_order_and_its_waypoints_outlast_a_gate_that_is_shut_for_minutes() {
    let (mut town, squad) = squad_before_gate(false);
    town.run(120);
    town.assert_all_rest();
    for &unit in &squad {
        assert!(town.is_blocked(unit) && town.activity(unit) == Some(Activity::Moving));
        assert_eq!(town.goals(unit).collect::<Vec<Vec2>>(), [at(32, 15), at(32, 25)]);
    }
    town.open(GATE);
    town.run(4);
    assert!(!squad.iter().any(|&unit| town.is_blocked(unit)));
    town.finish(&squad, 16);
    town.assert_near(&squad, at(32, 25), fx!(3));
    squad.iter().for_each(|&it| assert_eq!(town.heard_of(it), [Blocked, PassedWaypoint, Arrived]));
}

#[test]
fn an_order_that_is_given_at_a_shut_gate_waits_for_a_while() {
    let (mut town, squad) = squad_before_gate(true);
    town.run(25);
    town.open(GATE);
    town.finish(&squad, 20);
    town.assert_near(&squad, at(32, 25), fx!(3));
}

#[test]
fn an_order_that_is_given_at_a_gate_that_stays_shut_ends() {
    let (mut town, squad) = squad_before_gate(true);
    town.finish(&squad, 90);
    assert!(squad.iter().all(|&unit| town.heard_of(unit).contains(&Blocked)));
    town.assert_all_rest();
}

#[test]
fn a_gate_that_opens_and_shuts_lets_everyone_through_in_the_end() {
    let (mut town, squad) = squad_before_gate(false);
    for _ in 0..12 {
        town.run(3);
        town.open(GATE);
        town.run(3);
        town.block(GATE);
    }
    town.finish(&squad, 1);
    town.assert_near(&squad, at(32, 25), fx!(3));
}
