//! Buildings that go up on units, or in their way.

use lockstride_math::{Fx, Vec2, fx};
use lockstride_world::{ReportKind, UnitSpec};

use crate::town::{Town, WORKER, at, covers};

#[test]
fn a_building_puts_units_out_on_their_own_side_of_a_wall() {
    for radius in [fx!(0.15), fx!(0.3), fx!(0.5), fx!(1.2)] {
        for (site, side) in [([14, 10, 20, 18], -1), ([21, 10, 27, 18], 1)] {
            // The far gate makes both sides one region.
            let mut town = Town::gated(&[27, 28, 29, 30]);
            let x = fx!(20.5) + (fx!(0.5) + radius) * side;
            let unit = town.add(Vec2::new(x, fx!(14)), UnitSpec::new(radius, fx!(2.4)));
            town.block(site);
            town.run(3);
            let place = town.place(unit);
            assert!((place.x - fx!(20.5)) * side > Fx::ZERO, "radius {radius}: at {place}");
            let gap = town.gap_to_area(unit, site);
            assert!((fx!(-0.01)..=fx!(1)).contains(&gap), "radius {radius}: at {place}");
            town.assert_all_rest();
        }
    }
}

#[test]
fn a_building_puts_nobody_into_a_sealed_pocket_while_there_is_another_way_out() {
    // A dead end, whose last two columns the building cuts off.
    let mut town = Town::new(30, 15, |x, y| x >= 15 && !covers([15, 6, 25, 9], x, y));
    let units = town.squad(at(21, 6), [2, 3], WORKER);
    town.block([17, 6, 23, 9]);
    town.run(3);
    assert!(town.places(&units).iter().all(|place| place.x < fx!(17)), "{:?}", town.places(&units));
    town.send(&units, at(5, 7));
    town.finish(&units, 10);
    town.assert_near(&units, at(5, 7), fx!(3));
}

#[test]
fn a_unit_in_a_closed_yard_stays_in_it() {
    let is_wall = |x, y| covers([10, 10, 20, 20], x, y) && !covers([11, 11, 19, 19], x, y);
    let mut town = Town::new(30, 30, is_wall);
    let unit = town.add(at(11, 11), WORKER);
    town.block([11, 11, 17, 17]);
    town.run(3);
    let place = town.place(unit);
    assert!(covers([11, 11, 19, 19], place.x.to_int(), place.y.to_int()), "{place}");
    assert!(town.gap_to_area(unit, [11, 11, 17, 17]) >= fx!(-0.01), "{place}");
}

#[test]
fn a_crowd_under_a_building_comes_out_and_spreads() {
    let (mut town, site) = (Town::field(30, 30), [12, 12, 18, 18]);
    let crowd = town.squad(at(12, 12), [6, 6], WORKER);
    town.order_hold(crowd[..3].iter().copied());
    town.block(site);
    town.run(3);
    town.assert_all_rest();
    for (number, &unit) in crowd.iter().enumerate() {
        assert!((fx!(-0.01)..=fx!(2.5)).contains(&town.gap_to_area(unit, site)), "{unit}");
        assert!(crowd[..number].iter().all(|&other| town.gap(unit, other) >= fx!(-0.06)), "{unit}");
    }
}

#[test]
fn a_walker_that_a_building_lands_on_or_before_still_arrives() {
    for site in [[8, 12, 13, 19], [14, 8, 16, 23]] {
        let mut town = Town::field(41, 31);
        let walker = town.add(at(5, 15), WORKER);
        town.send(&[walker], at(35, 15));
        town.run(2);
        town.block(site);
        town.finish(&[walker], 18);
        town.assert_near(&[walker], at(35, 15), fx!(0.25));
        assert_eq!(town.heard_of(walker), [ReportKind::Arrived]);
    }
}

#[test]
fn a_building_on_the_goal_ends_the_order_beside_it() {
    let mut town = Town::field(41, 31);
    let walker = town.add(at(5, 15), WORKER);
    town.send(&[walker], at(30, 15));
    town.run(2);
    town.block([28, 13, 33, 18]);
    town.finish(&[walker], 11);
    town.assert_near(&[walker], at(27, 15), fx!(0.75));
}
