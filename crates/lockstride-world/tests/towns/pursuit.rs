//! Chasing and following.

use lockstride_math::{Fx, fx};
use lockstride_world::Activity;

use crate::town::{FOE, RATE, Town, WORKER, at, covers};

#[test]
fn chasers_that_pause_in_reach_surround_an_idle_enemy_and_leave_it_where_it_is() {
    let mut town = Town::field(64, 31);
    let (prey, pack) = (town.add(at(20, 15), FOE), town.squad(at(6, 14), [4, 3], WORKER));
    let is_in_reach = |town: &Town, unit| town.gap(unit, prey) <= fx!(0.25);
    for _ in 0..25 * RATE {
        for &unit in &pack {
            if is_in_reach(&town, unit) { town.pause(unit) } else { town.chase(unit, prey) }
        }
        town.tick();
    }
    assert_eq!(town.place(prey), at(20, 15));
    let fighters: Vec<_> = pack.iter().copied().filter(|&unit| is_in_reach(&town, unit)).collect();
    // Eight fit at most, and five can be spaced so that no other does.
    assert!(fighters.len() >= 5, "{} reach it", fighters.len());
    assert_eq!(town.sides_taken(&fighters, at(20, 15)), 4);
    town.assert_near(&pack, at(20, 15), fx!(3));
}

#[test]
fn chasers_that_never_pause_do_not_carry_their_prey_and_come_to_rest() {
    let mut town = Town::field(64, 31);
    let (prey, pack) = (town.add(at(20, 15), FOE), town.squad(at(6, 14), [4, 3], WORKER));
    pack.iter().for_each(|&unit| town.chase(unit, prey));
    town.run(25);
    assert_eq!(town.place(prey), at(20, 15));
    assert_eq!(town.sides_taken(&pack, at(20, 15)), 4);
    town.assert_all_rest();
}

#[test]
fn a_chaser_goes_round_a_house_and_round_a_long_wall() {
    for (wall, seconds) in [([19, 14, 22, 17], 6), ([20, 0, 21, 27], 15)] {
        let mut town = Town::new(41, 31, |x, y| covers(wall, x, y));
        let (chaser, prey) = (town.add(at(18, 15), WORKER), town.add(at(22, 15), FOE));
        town.chase(chaser, prey);
        town.run(seconds);
        assert!(town.gap(chaser, prey) <= fx!(0.25), "{wall:?}: at {}", town.place(chaser));
        assert_eq!(town.activity(chaser), Some(Activity::Chasing));
    }
}

#[test]
fn a_chase_that_is_ordered_every_tick_still_goes_round_a_wall() {
    let mut town = Town::gated(&[27, 28]);
    let (chaser, prey) = (town.add(at(18, 15), WORKER), town.add(at(22, 15), FOE));
    for _ in 0..15 * RATE {
        town.chase(chaser, prey);
        town.tick();
    }
    assert!(town.gap(chaser, prey) <= fx!(0.25), "at {}", town.place(chaser));
}

#[test]
fn a_chaser_runs_down_prey_that_flees_round_a_wall_and_then_takes_up_its_order() {
    let mut town = Town::gated(&[27, 28]);
    let (chaser, prey) = (town.add(at(5, 5), WORKER), town.add(at(18, 25), FOE));
    town.send(&[prey], at(23, 3));
    town.send(&[chaser], at(3, 28));
    town.chase(chaser, prey);
    town.run(30);
    assert!(town.gap(chaser, prey) <= fx!(0.25), "at {}", town.place(chaser));
    town.remove(prey);
    town.tick();
    town.finish(&[chaser], 22);
    town.assert_near(&[chaser], at(3, 28), fx!(0.25));
}

#[test]
fn followers_go_round_walls_after_their_leader_without_pushing_it_on() {
    let mut town = Town::gated(&[27, 28]);
    let (leader, band) = (town.add(at(22, 15), WORKER), town.squad(at(16, 14), [3, 2], WORKER));
    town.order_follow(band.iter().copied(), leader);
    town.run(20);
    let is_beyond = |town: &Town, side: i32| {
        town.places(&band).iter().all(|it| (it.x - fx!(20.5)) * side > Fx::ZERO)
    };
    assert!(is_beyond(&town, 1), "{:?}", town.places(&band));
    town.assert_near(&[leader], at(22, 15), fx!(0.5));
    town.assert_near(&band, at(22, 15), fx!(4));

    town.send(&[leader], at(18, 5));
    town.run(28);
    assert!(is_beyond(&town, -1), "{:?}", town.places(&band));
    town.assert_near(&[leader], at(18, 5), fx!(0.5));
    town.assert_near(&band, at(18, 5), fx!(4));
    town.assert_all_rest();
}
