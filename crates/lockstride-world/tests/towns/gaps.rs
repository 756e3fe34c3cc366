//! A unit of any size goes through any gap that it fits, without creeping.

use lockstride_math::{Fx, Vec2, fx};
use lockstride_world::{ReportKind, UnitSpec};

use crate::town::{FOE, Town, at};

const SPEED: Fx = fx!(3);

/// Sends a unit along a way of about this length, in little more than the time that it takes.
#[track_caller]
fn assert_walks(mut town: Town, radius: Fx, [from, to]: [Vec2; 2], length: Fx) {
    let unit = town.add(from, UnitSpec::new(radius, SPEED));
    town.send(&[unit], to);
    town.run((length / SPEED * fx!(1.2)).to_int() as u32 + 2);
    let place = town.place(unit);
    assert!(place.is_within(to, fx!(0.5)), "radius {radius}: from {from} it got to {place}");
    assert_eq!(town.heard_of(unit), [ReportKind::Arrived], "radius {radius}, from {from}");
}

/// 48 × 48, with a wall from column 22 that is open from row 20.
fn wall_with_gap(width: i32, thickness: i32) -> Town {
    Town::new(48, 48, |x, y| (22..22 + thickness).contains(&x) && !(20..20 + width).contains(&y))
}

/// Crosses that wall straight on, and at a slant from either side.
fn assert_crosses(width: i32, radius: Fx) {
    let middle = fx!(20) + Fx::from_ratio(width.into(), 2);
    for thickness in [1, 6] {
        for (before, after) in [(0, 0), (-12, 12), (13, 13)] {
            let from = Vec2::new(fx!(10), middle + Fx::from_int(before));
            let to = Vec2::new(fx!(40), middle + Fx::from_int(after));
            let mouths = [fx!(22) - radius, Fx::from_int(22 + thickness) + radius];
            let [entry, exit] = mouths.map(|x| Vec2::new(x, middle));
            let length = from.distance(entry) + entry.distance(exit) + exit.distance(to);
            assert_walks(wall_with_gap(width, thickness), radius, [from, to], length);
        }
    }
}

#[test]
fn a_unit_goes_through_a_gap_that_it_fits_exactly() {
    (1..=8).for_each(|width| assert_crosses(width, Fx::from_ratio(width.into(), 2)));
}

#[test]
fn a_unit_goes_through_the_narrowest_gap_that_it_fits_with_room_to_spare() {
    assert_crosses(1, UnitSpec::MIN_RADIUS);
    for width in 1..=8 {
        for spare in [fx!(0.02), fx!(0.3)] {
            assert_crosses(width, Fx::from_ratio(width.into(), 2) - spare);
        }
    }
}

#[test]
fn a_unit_goes_through_a_slanted_gap_between_two_corners() {
    for [across, down] in [[1, 1], [2, 1], [2, 2], [1, 3], [3, 3], [4, 3], [5, 5]] {
        // Two blocks whose nearest corners are (24, 24) and this much further on.
        let is_wall = |x, y| (x < 24 && y < 24) || (x >= 24 + across && y >= 24 + down);
        let corners = Vec2::from_ints(across, down);
        let radius = corners.length() / 2 - fx!(0.05);
        let (from, to) = (at(12, 40), at(40, 12));
        let middle = Vec2::from_ints(24, 24) + corners * Fx::HALF;
        let length = from.distance(middle) + middle.distance(to);
        assert_walks(Town::new(52, 52, is_wall), radius, [from, to], length);
    }
}

#[test]
fn a_unit_goes_down_a_slanted_lane() {
    for steps in 1..=5 {
        // The corners of its two stairs are `steps` times √2 apart.
        let is_wall = |x: i32, y: i32| (30..60).contains(&(x + y)) && (x - y).abs() > steps;
        let radius = fx!(0.707) * Fx::from_int(steps) - fx!(0.05);
        let ends = [at(7, 7), at(38, 38)];
        assert_walks(Town::new(46, 46, is_wall), radius, ends, ends[0].distance(ends[1]));
    }
}

#[test]
fn a_unit_goes_through_a_gap_between_two_enemies() {
    for radius in [fx!(0.2), fx!(0.3), fx!(0.7), fx!(1.5)] {
        for offset in [fx!(0), fx!(0.25), fx!(0.5)] {
            let (mut town, middle) = (Town::field(40, 24), fx!(12) + offset);
            // A rank across the whole map, which leaves an eighth of a cell on each side.
            for place in 0..20 {
                let away = radius + fx!(0.425) + fx!(0.625) * Fx::from_int(place);
                for y in [middle - away, middle + away]
                    .into_iter()
                    .filter(|y| (fx!(0.3)..fx!(23.7)).contains(y))
                {
                    town.add(Vec2::new(fx!(20.5), y), FOE);
                }
            }
            // It may walk up to the rank before it looks for the gap.
            assert_walks(town, radius, [at(8, 8), at(32, 8)], fx!(33));
        }
    }
}

#[test]
fn a_unit_that_is_too_wide_for_a_gap_takes_another() {
    let mut town = Town::gated(&[15, 26, 27]);
    let wide = town.add(at(10, 15), UnitSpec::new(fx!(0.52), SPEED));
    town.send(&[wide], at(30, 15));
    town.run(4);
    assert!(town.place(wide).y > fx!(22), "{}", town.place(wide));
    town.finish(&[wide], 9);
    town.assert_near(&[wide], at(30, 15), fx!(0.25));
}
