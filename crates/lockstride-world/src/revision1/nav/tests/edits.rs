//! Fields and paths follow the walls that concern them.

use lockstride_state::snapshot;

use super::*;

/// A wall at x = 50 with gates at y = 10 and y = 90.
fn two_gates() -> Navigator {
    let map = Map::from_fn(100, 100, |x, y| x != 50 || y == 10 || y == 90).unwrap();
    Navigator::new(&map, PathBudget::default().with_nodes_per_tick(1000))
}

const NEAR_GATE: [i32; 4] = [50, 10, 51, 11];
const FAR_GATE: [i32; 4] = [50, 90, 51, 91];

#[test]
fn the_old_field_serves_until_the_new_one_is_ready() {
    let mut nav = two_gates();
    let id = nav.request_field(centre([90, 10]), small(), centre([10, 10])).unwrap();
    assert_eq!(distance_from(&mut nav, id, [10, 10]), 80);
    assert!(nav.set_area(NEAR_GATE, false));
    for _ in 0..3 {
        assert_eq!(nav.work(), 1000);
        assert_eq!(nav.field(id).sample(centre([10, 10])).unwrap().distance, 80 * 256);
    }
    assert!((178..184).contains(&distance_from(&mut nav, id, [10, 10])));
    assert!(nav.set_area(NEAR_GATE, true));
    assert_eq!(distance_from(&mut nav, id, [10, 10]), 80);
}

#[test]
fn an_edit_beyond_a_field_costs_nothing_until_the_field_gets_there() {
    let mut nav = two_gates();
    let id = nav.request_field(centre([90, 10]), small(), centre([85, 10])).unwrap();
    settle(&mut nav);
    nav.set_area(NEAR_GATE, false);
    assert_eq!(settle(&mut nav), 0);
    assert!(distance_from(&mut nav, id, [10, 10]) > 170);
}

#[test]
fn a_field_to_an_unreachable_goal_leads_there_once_a_way_opens() {
    let mut nav = two_gates();
    [NEAR_GATE, FAR_GATE].into_iter().for_each(|gate| assert!(nav.set_area(gate, false)));
    let id = nav.request_field(centre([90, 10]), small(), centre([45, 10])).unwrap();
    settle(&mut nav);
    assert_eq!(nav.field(id).target(), Some(centre([49, 10])));
    nav.set_area(FAR_GATE, true);
    settle(&mut nav);
    assert_eq!(nav.field(id).target(), Some(centre([90, 10])));
}

#[test]
fn an_edit_on_every_tick_starves_no_field() {
    let mut nav = two_gates();
    let id = nav.request_field(centre([90, 10]), small(), centre([10, 10])).unwrap();
    for tick in 0..40 {
        assert!(nav.set_area([88, 12, 89, 13], tick % 2 == 1));
        nav.work();
    }
    assert!(nav.field(id).sample(centre([10, 10])).is_some());
}

#[test]
fn the_state_does_not_grow_with_the_number_of_edits() {
    let mut nav = two_gates();
    nav.request_field(centre([90, 10]), small(), centre([85, 10])).unwrap();
    for tick in 0..10_000 {
        nav.set_area([5, 90, 6, 91], tick % 2 == 1);
        nav.work();
    }
    assert!(snapshot::to_vec(&nav).unwrap().len() < 4000);
}

#[test]
fn only_the_paths_that_an_edit_concerns_are_outdated() {
    let mut nav = two_gates();
    let [near, far] = [10, 90].map(|y| nav.request_path(centre([10, y]), centre([90, y]), small()));
    let too_large = nav.request_path(centre([10, 50]), centre([90, 50]), Size::of(ONE));
    let outdated = |nav: &Navigator| {
        [near, far, too_large].map(|id| matches!(nav.path(id), Route::Outdated(_)))
    };
    settle(&mut nav);
    nav.set_area(NEAR_GATE, false);
    assert_eq!(outdated(&nav), [true, false, false]);
    nav.set_area([50, 40, 51, 45], true);
    assert_eq!(outdated(&nav), [true, false, true]);
}

#[test]
fn a_path_that_is_cut_while_it_is_searched_is_outdated() {
    let is_open = |x, y| x % 4 != 2 || y == if x % 8 == 2 { 0 } else { 39 };
    let map = Map::from_fn(200, 40, is_open).unwrap();
    let mut nav = Navigator::new(&map, PathBudget::default().with_nodes_per_tick(256));
    let id = nav.request_path(centre([0, 20]), centre([199, 20]), small());
    nav.work();
    assert_eq!(nav.path(id), Route::Pending);
    nav.set_area([2, 0, 3, 1], false);
    settle(&mut nav);
    assert!(matches!(nav.path(id), Route::Outdated(_)));
}

#[test]
fn after_any_edits_a_field_equals_one_made_anew() {
    for seed in 0..40 {
        let rng = &mut Rng::new(seed);
        let map = rough_map(rng, 90, 70);
        let mut nav = Navigator::new(&map, PathBudget::default().with_nodes_per_tick(700));
        let (goal, size) = (random_point(rng, &map), Size::of(rng.range(1..ONE)));
        let id = nav.request_field(goal, size, random_point(rng, &map)).unwrap();
        for _ in 0..rng.range(1..30) {
            nav.set_area(random_area(rng, &map, 6), rng.odds(1, 2));
            nav.work();
        }
        settle(&mut nav);
        let target = nav.field(id).target().unwrap();
        let is_open = |x, y| !nav.terrain().is_wall(x as i32, y as i32);
        let mut fresh =
            Navigator::new(&Map::from_fn(90, 70, is_open).unwrap(), PathBudget::default());
        let fresh_id = fresh.request_field(goal, size, target).unwrap();
        for _ in 0..100 {
            let point = random_point(rng, &map);
            assert_eq!(nav.cover(id, point), fresh.cover(fresh_id, point), "seed {seed}");
            settle(&mut nav);
            settle(&mut fresh);
            assert_eq!(
                nav.field(id).sample(point),
                fresh.field(fresh_id).sample(point),
                "seed {seed}"
            );
        }
    }
}
