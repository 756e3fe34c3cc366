//! What a step tells a game's rules.

use lockstride_math::{Fx, Vec2};
use lockstride_world::ReportKind::{self, Arrived, Blocked, PassedWaypoint};
use lockstride_world::UnitId;

use crate::town::{FOE, RATE, Town, WORKER, at};

fn reports(town: &Town) -> Vec<(UnitId, ReportKind)> {
    town.reports().iter().map(|report| (report.unit, report.kind)).collect()
}

#[test]
fn an_arrival_is_reported_once_by_the_step_that_makes_the_unit_idle() {
    let mut town = Town::field(32, 16);
    let walker = town.add(at(4, 8), WORKER);
    town.send(&[walker], at(14, 8));
    town.finish(&[walker], 6);
    assert_eq!(reports(&town), [(walker, Arrived)]);
    town.tick();
    assert_eq!(reports(&town), []);
    town.run(5);
    assert_eq!(town.heard_of(walker), [Arrived]);
}

#[test]
fn an_order_to_where_the_unit_stands_is_reported_too() {
    let mut town = Town::field(32, 16);
    let walker = town.add(at(4, 8), WORKER);
    for _ in 0..2 {
        town.send(&[walker], at(4, 8));
        town.run(1);
    }
    assert_eq!(town.heard_of(walker), [Arrived, Arrived]);
}

#[test]
fn each_waypoint_is_reported_as_it_leaves_the_goals() {
    let mut town = Town::field(32, 16);
    let walker = town.add(at(4, 8), WORKER);
    for goal in [at(10, 3), at(10, 3), at(16, 12), at(24, 8)] {
        town.queue_move([walker], goal);
    }
    for _ in 0..15 * RATE {
        town.tick();
        assert_eq!(town.goals(walker).count() + town.heard_of(walker).len(), 4);
    }
    assert_eq!(town.heard_of(walker), [PassedWaypoint, PassedWaypoint, PassedWaypoint, Arrived]);
}

#[test]
fn reports_come_in_the_order_of_ids_wherever_the_units_are() {
    let mut town = Town::field(256, 256);
    let start = |unit: i32| at(unit * 97 % 240, 250 - unit * 6);
    let units: Vec<_> = (0..40).map(|unit| town.add(start(unit), WORKER)).collect();
    for &unit in units.iter().rev() {
        let goal = town.place(unit) + Vec2::new(Fx::from_int(3), Fx::ZERO);
        town.send(&[unit], goal);
    }
    let mut most = 0;
    for _ in 0..3 * RATE {
        town.tick();
        assert!(town.reports().is_sorted_by_key(|report| report.unit.index()));
        most = most.max(town.reports().len());
    }
    assert!(most > 1 && units.iter().all(|&unit| town.heard_of(unit) == [Arrived]));
}

#[test]
fn a_blocked_unit_is_reported_once_and_goes_on_when_the_way_is_free() {
    let mut town = Town::gated(&[15]);
    let (guard, walker) = (town.add(at(20, 15), FOE), town.add(at(14, 15), WORKER));
    town.send(&[walker], at(26, 15));
    assert!(!town.is_blocked(walker));
    town.run(10);
    assert!(town.is_blocked(walker));
    town.run(60);
    town.send(&[guard], at(35, 3));
    town.finish(&[walker], 12);
    assert_eq!(town.heard_of(walker), [Blocked, Arrived]);
    assert!(!town.is_blocked(walker));
}

#[test]
fn another_order_ends_being_blocked() {
    let mut town = Town::gated(&[15]);
    town.add(at(20, 15), FOE);
    let walkers = town.squad(at(14, 14), [1, 3], WORKER);
    town.send(&walkers, at(26, 15));
    town.run(15);
    assert!(walkers.iter().all(|&unit| town.is_blocked(unit)));
    town.order_stop([walkers[0]]);
    town.send(&walkers[1..2], at(5, 5));
    town.remove(walkers[2]);
    assert!(!walkers.iter().any(|&unit| town.is_blocked(unit)));
}

#[test]
fn units_that_are_stopped_or_put_elsewhere_have_not_arrived() {
    let mut town = Town::field(32, 16);
    let walkers = town.squad(at(4, 6), [1, 3], WORKER);
    town.send(&walkers, at(28, 8));
    town.run(1);
    town.order_stop([walkers[0]]);
    town.order_hold([walkers[1]]);
    town.teleport(walkers[2], at(28, 8));
    town.run(3);
    walkers.iter().for_each(|&unit| assert_eq!(town.heard_of(unit), []));
}

#[test]
fn a_snapshot_and_a_clone_keep_the_reports() {
    let mut town = Town::field(32, 16);
    let walker = town.add(at(4, 8), WORKER);
    town.send(&[walker], at(8, 8));
    town.finish(&[walker], 4);
    assert_eq!(reports(&town.restored()), [(walker, Arrived)]);
    assert_eq!(lockstride_world::World::clone(&town).reports().len(), 1);
}
