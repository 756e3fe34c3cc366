//! Units that stand in the way: idle allies, holders, enemies and those of speed 0.

use lockstride_math::{Fx, Vec2, fx};
use lockstride_world::{ReportKind, UnitId, UnitSpec};

use crate::town::{FOE, Town, WORKER, at, covers};

/// The kinds of unit that nobody may shove.
#[derive(Clone, Copy, Debug)]
enum Post {
    Holder,
    Enemy,
    SpeedZero,
}

impl Post {
    const ALL: [Self; 3] = [Self::Holder, Self::Enemy, Self::SpeedZero];

    fn add(self, town: &mut Town, spot: Vec2) -> UnitId {
        let spec = match self {
            Self::Holder => WORKER,
            Self::Enemy => FOE,
            Self::SpeedZero => UnitSpec::new(fx!(0.3), Fx::ZERO),
        };
        let unit = town.add(spot, spec);
        if matches!(self, Self::Holder) {
            town.order_hold([unit]);
        }
        unit
    }

    /// Units that nearly touch, from `first` down.
    fn rank(self, town: &mut Town, first: Vec2, count: i32) -> Vec<UnitId> {
        let spot = |unit| first + Vec2::new(Fx::ZERO, fx!(0.625) * Fx::from_int(unit));
        (0..count).map(|unit| self.add(town, spot(unit))).collect()
    }
}

#[test]
fn a_lone_unit_and_a_squad_walk_round_a_rank_however_long() {
    for post in Post::ALL {
        for (count, side) in [(3, 4), (10, 1), (160, 1), (160, 4)] {
            let mut town = Town::field(48, 128);
            let half = fx!(0.3125) * Fx::from_int(count - 1);
            let rank = post.rank(&mut town, at(24, 64) - Vec2::new(Fx::ZERO, half), count);
            let (posts, goal) = (town.places(&rank), at(38, 64));
            let squad = town.squad(at(10, 64 - side / 2), [side, side], WORKER);
            town.send(&squad, goal);
            // The way up to the rank, along it and back, and half as much again.
            town.finish(&squad, (fx!(28) + half * 2) * fx!(1.5) / fx!(2.4) + fx!(5));
            town.assert_near(&squad, goal, fx!(4));
            assert_eq!(town.places(&rank), posts, "{post:?}");
        }
    }
}

#[test]
fn a_unit_finds_its_way_out_of_a_cup_of_holders() {
    let mut town = Town::field(40, 40);
    Post::Holder.rank(&mut town, at(25, 15), 17);
    for (along, y) in (1..16).flat_map(|along| [(along, 15), (along, 25)]) {
        Post::Holder
            .add(&mut town, at(25, y) - Vec2::new(fx!(0.625) * Fx::from_int(along), Fx::ZERO));
    }
    let walker = town.add(at(5, 20), WORKER);
    town.send(&[walker], at(35, 20));
    town.finish(&[walker], 35);
    town.assert_near(&[walker], at(35, 20), fx!(0.25));
}

#[test]
fn a_unit_takes_another_gate_when_its_own_is_held() {
    for post in Post::ALL {
        let mut town = Town::gated(&[15, 28]);
        let (guard, walker) = (post.add(&mut town, at(20, 15)), town.add(at(10, 15), WORKER));
        town.send(&[walker], at(30, 15));
        town.finish(&[walker], 25);
        town.assert_near(&[walker], at(30, 15), fx!(0.25));
        assert_eq!(town.place(guard), at(20, 15), "{post:?}");
    }
}

#[test]
fn a_crowd_neither_shoves_nor_slips_through_a_unit_that_bars_the_only_gate() {
    for post in Post::ALL {
        let mut town = Town::gated(&[15]);
        let (guard, army) =
            (post.add(&mut town, at(20, 15)), town.squad(at(8, 12), [8, 8], WORKER));
        town.send(&army, at(30, 15));
        town.run(40);
        assert_eq!(town.place(guard), at(20, 15), "{post:?}");
        for &unit in &army {
            assert!(town.place(unit).x < fx!(20.5), "{post:?}: {unit} got through");
            assert!(town.is_blocked(unit), "{post:?}: {unit} isn't blocked");
        }
        town.assert_all_rest();

        town.remove(guard);
        town.finish(&army, 50);
        town.assert_near(&army, at(30, 15), fx!(5.8));
    }
}

#[test]
fn a_large_unit_does_not_shove_a_small_one_that_may_not_be_shoved() {
    for post in Post::ALL {
        let mut town = Town::field(40, 20);
        let small = post.add(&mut town, at(20, 10));
        let giant = town.add(at(5, 10), UnitSpec::new(fx!(3), fx!(8)));
        town.send(&[giant], at(35, 10));
        town.finish(&[giant], 10);
        town.assert_near(&[giant], at(35, 10), fx!(0.5));
        assert_eq!(town.place(small), at(20, 10), "{post:?}");
    }
}

#[test]
fn a_unit_of_speed_zero_is_reported_blocked_and_goes_once_it_can() {
    let mut town = Town::field(32, 16);
    let tower = Post::SpeedZero.add(&mut town, at(5, 8));
    town.send(&[tower], at(25, 8));
    town.run(15);
    assert_eq!((town.place(tower), town.heard_of(tower)), (at(5, 8), vec![ReportKind::Blocked]));
    town.set_speed(tower, fx!(2));
    town.finish(&[tower], 14);
    town.assert_near(&[tower], at(25, 8), fx!(0.25));
}

#[test]
fn a_unit_of_speed_zero_does_not_hold_its_group_back() {
    let mut town = Town::field(32, 16);
    let mut squad = town.squad(at(4, 7), [2, 2], WORKER);
    squad.push(Post::SpeedZero.add(&mut town, at(6, 7)));
    town.send(&squad, at(25, 8));
    town.finish(&squad[..4], 13);
    town.assert_near(&squad[..4], at(25, 8), fx!(2.5));
}

#[test]
fn an_idle_ally_in_a_gate_or_a_lane_makes_way_and_goes_back() {
    for length in [1, 12] {
        let mut town = Town::new(41, 15, |x, y| (20..20 + length).contains(&x) && y != 7);
        let post = at(20 + length / 2, 7);
        let (idler, squad) = (town.add(post, WORKER), town.squad(at(8, 6), [3, 3], WORKER));
        town.send(&squad, at(37, 7));
        town.finish(&squad, 25);
        town.assert_near(&squad, at(37, 7), fx!(3.4));
        town.run(8);
        town.assert_near(&[idler], post, fx!(0.5));
        assert_eq!(town.heard_of(idler), [], "stepping aside is no order");
        town.assert_all_rest();
    }
}

#[test]
fn a_squad_passes_through_idle_friends_in_the_open_who_go_back() {
    let mut town = Town::field(48, 24);
    let (friends, squad) =
        (town.squad(at(22, 10), [2, 5], WORKER), town.squad(at(5, 10), [4, 5], WORKER));
    let posts = town.places(&friends);
    town.send(&squad, at(42, 12));
    town.finish(&squad, 20);
    town.assert_near(&squad, at(42, 12), fx!(4.2));
    town.run(5);
    friends
        .iter()
        .zip(posts)
        .for_each(|(&friend, post)| town.assert_near(&[friend], post, fx!(0.5)));
    town.assert_all_rest();
}

#[test]
fn a_walker_rounds_a_corner_where_an_ally_stands_from_any_angle() {
    for (from, to) in (0..5).flat_map(|from| (0..5).map(move |to| (from, to))) {
        let mut town = Town::new(24, 24, |x, y| covers([10, 10, 14, 14], x, y));
        town.add(at(9, 9), WORKER);
        let (walker, goal) = (town.add(at(5 + from, 17), WORKER), at(17, 5 + to));
        town.send(&[walker], goal);
        town.finish(&[walker], 11);
        town.assert_near(&[walker], goal, fx!(0.25));
    }
}
