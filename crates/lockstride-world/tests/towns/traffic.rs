//! Allies on the move, among each other.

use lockstride_math::{Fx, Vec2, fx};
use lockstride_world::{ReportKind, UnitSpec};

use crate::town::{RATE, Town, WORKER, at};

/// Workers shuttle 20 cells along a row, through a gap for 5 minutes, and load for 2.5 s.
fn deliveries(workers: i32, gap: &[i32], row: i32) -> u32 {
    #[derive(Clone, Copy)]
    enum Job {
        Fetching,
        Loading { until: u32 },
        Carrying,
    }
    let (mut town, depot, mine) = (Town::gated(gap), at(10, row), at(30, row));
    let units = town.squad(at(3, 11), [workers / 10, 10], UnitSpec::new(fx!(0.3), fx!(2)));
    units.iter().for_each(|&unit| town.send(&[unit], mine));
    let (mut jobs, mut delivered) = (vec![Job::Fetching; units.len()], 0);
    for tick in 0..300 * RATE {
        town.tick();
        for (&unit, job) in units.iter().zip(&mut jobs) {
            let is_at = |spot| town.place(unit).is_within(spot, fx!(1.5));
            match *job {
                Job::Fetching if is_at(mine) => {
                    town.order_stop([unit]);
                    *job = Job::Loading { until: tick + RATE * 5 / 2 };
                }
                Job::Loading { until } if tick == until => {
                    town.send(&[unit], depot);
                    *job = Job::Carrying;
                }
                Job::Carrying if is_at(depot) => {
                    town.send(&[unit], mine);
                    *job = Job::Fetching;
                    delivered += 1;
                }
                // One that has stopped at the back of a crowd is told again, as a game would.
                Job::Fetching if town.is_idle(unit) => town.send(&[unit], mine),
                Job::Carrying if town.is_idle(unit) => town.send(&[unit], depot),
                _ => {}
            }
        }
    }
    delivered
}

/// With the gap in line, and five cells to the side.
fn assert_deliveries(gap: &[i32], least: u32) {
    for row in [15, 10] {
        let [few, many] = [30, 100].map(|workers| deliveries(workers, gap, row));
        assert!(many >= least.max(few), "row {row}: 30 workers deliver {few}, and 100 {many}");
    }
}

#[test]
fn more_workers_through_a_gap_of_one_cell_never_deliver_less() {
    assert_deliveries(&[15], 200);
}

#[test]
fn more_workers_through_a_gap_of_two_cells_never_deliver_less() {
    assert_deliveries(&[15, 16], 450);
}

#[test]
fn two_allies_pass_in_a_lane_one_unit_wide() {
    for radii in [[fx!(0.3); 2], [fx!(0.5); 2], [fx!(0.15), fx!(0.48)]] {
        let mut town = Town::new(40, 11, |x, y| (10..30).contains(&x) && y != 5);
        let ends = [at(4, 5), at(35, 5)];
        let units = [0, 1].map(|it| town.add(ends[it], UnitSpec::new(radii[it], fx!(2.4))));
        town.send(&units[..1], ends[1]);
        town.send(&units[1..], ends[0]);
        // Alone it takes 13 s.
        town.finish(&units, 19);
        town.assert_near(&units[..1], ends[1], fx!(0.25));
        town.assert_near(&units[1..], ends[0], fx!(0.25));
    }
}

#[test]
fn allies_that_meet_at_the_bend_of_a_lane_pass() {
    let is_lane = |x, y| (y == 4 && x <= 16) || (x == 16 && y >= 4);
    let is_yard = |x, y| (x < 6 && y < 9) || (y > 14 && x > 11);
    let mut town = Town::new(21, 21, |x, y| !is_lane(x, y) && !is_yard(x, y));
    let (west, south) =
        (town.squad(at(2, 3), [2, 2], WORKER), town.squad(at(16, 17), [2, 2], WORKER));
    town.send(&west, at(16, 18));
    town.send(&south, at(2, 4));
    town.finish(&[&west[..], &south].concat(), 25);
    town.assert_near(&west, at(16, 18), fx!(2));
    town.assert_near(&south, at(2, 4), fx!(2));
    town.assert_all_rest();
}

#[test]
fn allies_that_round_a_corner_from_both_sides_pass() {
    let mut town = Town::new(24, 24, |x, y| x < 12 && y < 12);
    let ends = [at(12, 3), at(3, 12)];
    let units = ends.map(|end| town.add(end, WORKER));
    town.send(&units[..1], ends[1]);
    town.send(&units[1..], ends[0]);
    // Alone it takes 7.5 s.
    town.finish(&units, 11);
    town.assert_near(&units[..1], ends[1], fx!(0.25));
    town.assert_near(&units[1..], ends[0], fx!(0.25));
}

#[test]
fn two_squads_swap_sides_through_a_doorway_of_one_cell() {
    let mut town = Town::gated(&[15]);
    let (west, east) =
        (town.squad(at(10, 13), [4, 5], WORKER), town.squad(at(27, 13), [4, 5], WORKER));
    town.send(&west, at(34, 15));
    town.send(&east, at(6, 15));
    town.finish(&[&west[..], &east].concat(), 50);
    town.assert_near(&west, at(34, 15), fx!(4.2));
    town.assert_near(&east, at(6, 15), fx!(4.2));
    town.assert_all_rest();
}

#[test]
fn a_faster_unit_passes_a_slower_one_of_any_size_that_is_exactly_in_line() {
    for (radius, goal) in [(fx!(0.3), at(60, 5)), (fx!(1.5), at(60, 5)), (fx!(0.3), at(45, 45))] {
        let mut town = Town::field(64, 64);
        let start = at(5, 5);
        let fast = town.add(start, UnitSpec::new(fx!(0.3), fx!(6)));
        let slow = town.add(start + (goal - start) * fx!(0.125), UnitSpec::new(radius, fx!(1)));
        town.send(&[fast], goal);
        town.send(&[slow], goal);
        // Alone it takes 9.5 s.
        town.finish(&[fast], 12);
        town.assert_near(&[fast], goal, fx!(0.25));
        assert!(town.place(slow).distance(start) < fx!(21), "the slow one was pushed along");
    }
}

#[test]
fn a_squad_keeps_its_shape_and_stops_as_one() {
    let mut town = Town::field(64, 32);
    let squad = town.squad(at(4, 13), [5, 5], WORKER);
    town.send(&squad, at(54, 15));
    town.run(10);
    let places = town.places(&squad);
    let [columns, rows] = [1, 5].map(|step| places.iter().zip(&places[step..]).enumerate());
    assert!(
        columns
            .filter(|(unit, _)| unit % 5 != 4)
            .all(|(_, (a, b))| a.x < b.x && (a.y - b.y).abs() < fx!(0.3))
    );
    assert!(rows.into_iter().all(|(_, (a, b))| a.y < b.y && (a.x - b.x).abs() < fx!(0.3)));
    for _ in 0..15 * RATE {
        if !squad.iter().any(|&unit| town.is_idle(unit)) {
            town.tick();
        }
    }
    town.finish(&squad, 2);
    assert!(squad.iter().all(|&unit| town.heard_of(unit) == [ReportKind::Arrived]));
    town.assert_all_rest();
}

#[test]
fn clicking_again_round_a_wall_covers_nine_tenths_of_one_click() {
    let covered = |side, every: u32| {
        let mut town = Town::new(200, 120, |x, y| x == 30 && y < 100);
        let (squad, goal) = (town.squad(at(20, 5), [side, side], WORKER), at(190, 5));
        for tick in 0..30 * RATE {
            if tick % every == 0 {
                let click = (tick / every) as i32;
                town.send(&squad, goal + Vec2::from_ints(click % 3 - 1, click % 2) * Fx::HALF);
            }
            town.tick();
        }
        town.places(&squad).iter().map(|place| place.y - fx!(7.5)).sum::<Fx>()
            / Fx::from_int(side * side)
    };
    for side in [1, 5] {
        let once = covered(side, u32::MAX);
        assert!(once > fx!(60), "{once}");
        for every in [1, 3, 10, 40] {
            let clicked = covered(side, every);
            assert!(clicked >= once * fx!(0.9), "every {every} ticks: {clicked}, against {once}");
        }
    }
}

#[test]
fn a_small_fast_unit_far_away_changes_nobody_elses_steps() {
    let places = |has_scout: bool| {
        let mut town = Town::gated(&[15, 16]);
        let squad = town.squad(at(10, 13), [5, 5], WORKER);
        town.send(&squad, at(30, 15));
        if has_scout {
            town.add(at(1, 1), UnitSpec::new(fx!(0.2), fx!(12)));
        }
        town.run(6);
        town.places(&squad)
    };
    assert_eq!(places(true), places(false));
}
