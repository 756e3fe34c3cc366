//! What each order does.

use lockstride_math::{Rng, Vec2, fx};
use lockstride_world::{Activity, World};

use crate::yard::{FOE, SOLDIER, Yard, at};

#[test]
fn waypoints_are_visited_in_order() {
    for side in [1, 5] {
        let mut yard = Yard::walled();
        let squad = yard.squad(3, 3, side, SOLDIER);
        let goals = [at(16, 6), at(6, 24), at(40, 6), at(40, 24)];
        goals.iter().for_each(|&goal| yard.queue_move(squad.clone(), goal));
        assert!(yard.goals(squad[0]).eq(goals));
        let mut visited = vec![0; squad.len()];
        for _ in 0..1200 {
            yard.run(1);
            for (next, &unit) in visited.iter_mut().zip(&squad) {
                let reach = fx!(0.5) + fx!(1) * lockstride_math::Fx::from_int(side - 1);
                *next += usize::from(
                    goals.get(*next).is_some_and(|&goal| yard.place(unit).is_within(goal, reach)),
                );
            }
        }
        assert!(visited.iter().all(|&count| count == goals.len()), "{visited:?}");
        assert_eq!(
            (yard.activity(squad[0]), yard.goals(squad[0]).count()),
            (Some(Activity::Idle), 0)
        );
    }
}

#[test]
fn waypoints_beyond_the_limit_are_ignored_and_a_new_order_drops_them() {
    let mut yard = Yard::open(128, 8);
    let unit = yard.add(1, 1, SOLDIER);
    (0..100).for_each(|x| yard.queue_move([unit], at(x, 4)));
    assert_eq!(yard.goals(unit).count(), 1 + World::MAX_WAYPOINTS);
    yard.order_move([unit], at(0, 4));
    assert!(yard.goals(unit).eq([at(0, 4)]));
}

#[test]
fn stop_halts_at_once_and_hold_lasts_until_the_next_order() {
    let mut yard = Yard::open(48, 16);
    let (army, holder) = (yard.squad(2, 5, 6, SOLDIER), yard.add(14, 8, SOLDIER));
    yard.order_hold([holder]);
    yard.order_move(army.clone(), at(40, 8));
    yard.run(170);
    assert_eq!((yard.place(holder), yard.activity(holder)), (at(14, 8), Some(Activity::Holding)));

    yard.order_stop(army.clone());
    let stopped = yard.place(army[5]);
    yard.order_move([holder], at(4, 4));
    yard.run_to_the_end(100);
    yard.assert_near(army[5], stopped, fx!(0.05));
    yard.assert_near(holder, at(4, 4), fx!(0.1));
}

#[test]
fn followers_keep_up_round_walls_and_stop_when_the_leader_is_removed() {
    for side in [1, 4] {
        let mut yard = Yard::walled();
        let (followers, leader) =
            (yard.squad(3, 3, side, SOLDIER), yard.add(20, 4, SOLDIER.flying()));
        yard.order_follow(followers.iter().copied().chain([leader]), leader);
        for goal in [at(40, 5), at(8, 8)] {
            yard.order_move([leader], goal);
            yard.run(750);
            followers.iter().for_each(|&unit| yard.assert_near(unit, goal, fx!(6)));
        }
        assert_eq!(yard.activity(followers[0]), Some(Activity::Following));
        yard.remove(leader);
        yard.run(1);
        assert_eq!(yard.activity(followers[0]), Some(Activity::Idle));
    }
}

#[test]
fn a_paused_unit_resumes_its_march_without_a_search() {
    let mut yard = Yard::walled();
    let squad = yard.squad(3, 3, 3, SOLDIER);
    yard.order_move(squad.clone(), at(40, 5));
    yard.run(60);
    squad.iter().for_each(|&unit| yard.pause(unit));
    yard.run(40);
    assert!(
        squad
            .iter()
            .all(|&unit| yard.is_resting(unit) && yard.activity(unit) == Some(Activity::Paused))
    );
    squad.iter().for_each(|&unit| yard.resume(unit));
    for _ in 0..500 {
        yard.run(1);
        assert_eq!(yard.path_work(), 0);
    }
    squad.iter().for_each(|&unit| yard.assert_near(unit, at(40, 5), fx!(3)));
}

#[test]
fn a_chaser_stays_in_touch_and_goes_back_to_its_order_when_the_prey_is_gone() {
    let mut yard = Yard::open(48, 32);
    let (hunter, prey) = (yard.add(4, 4, SOLDIER), yard.add(10, 12, FOE));
    yard.order_move([hunter], at(44, 4));
    yard.order_move([prey], at(20, 24));
    yard.chase(hunter, prey);
    yard.run(220);
    yard.assert_near(hunter, yard.place(prey), fx!(0.9));
    yard.assert_near(prey, at(20, 24), fx!(0.1));
    yard.remove(prey);
    yard.run(1);
    yard.run_to_the_end(300);
    yard.assert_near(hunter, at(44, 4), fx!(0.1));
}

#[test]
fn a_group_on_both_sides_of_a_wall_gets_as_near_as_each_can() {
    let mut yard = Yard::new(48, 32, |x, _| x == 24);
    let (cut_off, free) = (yard.squad(3, 3, 2, SOLDIER), yard.squad(30, 3, 2, SOLDIER));
    yard.order_move([cut_off.clone(), free.clone()].concat(), at(40, 20));
    yard.run_to_the_end(600);
    cut_off.iter().for_each(|&unit| yard.assert_near(unit, at(23, 20), fx!(3)));
    free.iter().for_each(|&unit| yard.assert_near(unit, at(40, 20), fx!(3)));
}

#[test]
fn units_turn_aside_as_soon_as_a_wall_is_built_across_their_way() {
    for side in [1, 4] {
        let mut yard = Yard::open(48, 32);
        let squad = yard.squad(3, 3, side, SOLDIER);
        yard.order_move(squad.clone(), at(44, 5));
        yard.run(10);
        yard.block([24, 0, 25, 26]);
        yard.run(60);
        assert!(yard.place(squad[0]).y > fx!(7));
        yard.run_to_the_end(600);
        squad.iter().for_each(|&unit| yard.assert_near(unit, at(44, 5), fx!(4)));
    }
}

#[test]
fn a_thousand_orders_to_unreachable_places_stay_within_the_budget() {
    const BUDGET: u32 = 2000;
    let is_wall = |x, y| x == 100 || (x % 8 == 4 && y % 8 < 3 && x > 40);
    let mut yard = Yard::new(128, 128, is_wall).with_node_budget(BUDGET);
    let mut rng = Rng::new(3);
    let units: Vec<_> =
        (0..1000).map(|unit| yard.add(2 + unit % 10 * 3, 10 + unit / 10, SOLDIER)).collect();
    for &unit in &units {
        yard.order_move(
            [unit],
            Vec2::new(rng.range(fx!(102)..fx!(127)), rng.range(fx!(1)..fx!(127))),
        );
    }
    let work: Vec<u32> = (0..1000)
        .map(|_| {
            yard.run(1);
            yard.path_work()
        })
        .collect();
    assert!(work.iter().all(|&nodes| nodes <= BUDGET) && work.iter().sum::<u32>() > 2 * BUDGET);
    // More are sent to the wall than fit along it, and those behind must give up.
    yard.run_to_the_end(3000);
    for &unit in &units {
        assert!((fx!(85)..fx!(100)).contains(&yard.place(unit).x), "{}", yard.place(unit));
    }
}

#[test]
fn units_ordered_one_by_one_to_one_spot_all_come_to_rest() {
    let mut yard = Yard::walled();
    for _ in 0..60 {
        let recruit = yard.add(4, 4, SOLDIER);
        yard.order_move([recruit], at(38, 10));
        yard.run(8);
    }
    yard.run_to_the_end(900);
    yard.run(200);
    yard.ids().iter().for_each(|unit| yard.assert_near(unit, at(38, 10), fx!(7)));
    assert!(yard.ids().iter().all(|unit| yard.is_resting(unit)));
}
