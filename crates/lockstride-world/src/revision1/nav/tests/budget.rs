//! Work and memory stay within their limits, and every request is served.

use super::*;

#[test]
fn a_thousand_orders_to_unreachable_places_are_spread_over_ticks() {
    // Rooms of 15 x 15 without doors fill the right half.
    let map = Map::from_fn(256, 256, |x, y| x < 128 || (x % 16 != 0 && y % 16 != 0)).unwrap();
    let mut nav = Navigator::new(&map, PathBudget::default().with_nodes_per_tick(4000));
    let mut rng = Rng::new(1);
    let mut order = |_| {
        let (from, row) = ([rng.range(0..128), rng.range(0..256)], rng.range(0..256));
        (nav.request_path(centre(from), centre([200, row]), small()), row)
    };
    let orders: Vec<_> = (0..1000).map(&mut order).collect();
    let mut done = 0;
    while done < orders.len() {
        assert!((1..=4000).contains(&nav.work()));
        let now_done = orders.iter().take_while(|(id, _)| nav.path(*id) != Route::Pending).count();
        assert!((1..50).contains(&(now_done - done)), "{done} to {now_done} in one tick");
        done = now_done;
    }
    for (id, row) in orders {
        assert_eq!(ready(&nav, id).last(), Some(&centre([127, row])));
    }
}

#[test]
fn an_unreachable_goal_costs_no_search() {
    let map = Map::from_fn(512, 512, |x, y| x != 500 && (x % 4 != 2 || y % 4 != 2)).unwrap();
    let mut nav = Navigator::new(&map, PathBudget::default());
    let id = nav.request_path(centre([495, 100]), centre([510, 100]), small());
    assert!(settle(&mut nav) < 1000);
    assert_eq!(ready(&nav, id), [centre([499, 100])]);
}

#[test]
fn a_field_grows_by_no_more_nodes_than_the_budget() {
    let mut nav =
        Navigator::new(&open_map(100, 100), PathBudget::default().with_nodes_per_tick(500));
    let id = nav.request_field(centre([0, 0]), small(), centre([99, 99])).unwrap();
    let known = |nav: &Navigator| {
        (0..10_000).filter(|i| nav.field(id).sample(centre([i % 100, i / 100])).is_some()).count()
    };
    for tick in 1..=30 {
        nav.work();
        assert!(known(&nav) <= 500 * tick);
    }
    assert_eq!(known(&nav), 10_000);
}

#[test]
fn a_field_grows_only_as_far_as_its_units_and_farther_on_demand() {
    let mut nav = Navigator::new(&open_map(400, 400), PathBudget::default());
    let id = nav.request_field(centre([200, 200]), small(), centre([220, 200])).unwrap();
    assert!(settle(&mut nav) < 10_000);
    assert!(nav.field(id).sample(centre([225, 200])).is_some());
    assert_eq!(nav.field(id).sample(centre([300, 200])), None);
    assert_eq!(distance_from(&mut nav, id, [300, 200]), 100);
}

#[test]
fn a_long_job_holds_up_neither_a_short_field_nor_a_path() {
    let mut nav = Navigator::new(&open_map(600, 600), PathBudget::default());
    let long = nav.request_field(centre([0, 0]), small(), centre([599, 599])).unwrap();
    let short = nav.request_field(centre([50, 50]), small(), centre([60, 50])).unwrap();
    let path = nav.request_path(centre([9, 9]), centre([90, 30]), small());
    nav.work();
    assert_eq!(nav.field(long).sample(centre([599, 599])), None);
    assert!(nav.field(short).sample(centre([60, 50])).is_some());
    assert_eq!(ready(&nav, path), [centre([90, 30])]);
}

#[test]
fn a_field_is_shared_within_a_region_and_freed_by_its_last_user() {
    let map = Map::from_fn(40, 10, |x, _| x != 20).unwrap();
    let mut nav = Navigator::new(&map, PathBudget::default());
    let mut request = |size, x| nav.request_field(centre([35, 5]), size, centre([x, 5])).unwrap();
    let [first, second, cut_off, large] =
        [(small(), 25), (small(), 30), (small(), 5), (Size::of(ONE), 25)]
            .map(|(size, x)| request(size, x));
    assert!(first == second && first != cut_off && first != large);
    assert!(!nav.cover(first, centre([5, 5])));
    settle(&mut nav);
    assert_eq!(nav.field(cut_off).target(), Some(centre([19, 5])));
    [first, cut_off, large].into_iter().for_each(|id| nav.release_field(id));
    assert_eq!(nav.field(second).target(), Some(centre([35, 5])));
    nav.release_field(second);
    assert_eq!((nav.field_users(second), nav.field_bytes()), (0, 0));
}

#[test]
fn more_fields_than_fit_are_all_served_in_rotation() {
    // A whole field takes about 115,000 bytes.
    for (limit, most) in [(400_000, 450_000), (0, 130_000)] {
        let limits = PathBudget::default().with_field_bytes(limit);
        let (mut nav, from) = (Navigator::new(&open_map(128, 128), limits), centre([127, 127]));
        let ids: Vec<_> =
            (0..12).map(|x| nav.request_field(centre([x, 0]), small(), from).unwrap()).collect();
        let mut ticks_served = [0; 12];
        for _ in 0..1400 {
            for (&id, served) in ids.iter().zip(&mut ticks_served) {
                match nav.field(id).sample(from) {
                    Some(_) => *served += 1,
                    None => assert!(nav.cover(id, from)),
                }
            }
            nav.work();
            assert!(nav.field_bytes() <= most, "{} bytes", nav.field_bytes());
        }
        assert!(ticks_served.iter().all(|&ticks| ticks >= 100), "{ticks_served:?}");
    }
}

#[test]
fn released_paths_cost_nothing() {
    let mut nav = Navigator::new(&open_map(64, 64), PathBudget::default());
    for _ in 0..1000 {
        let id = nav.request_path(centre([1, 1]), centre([60, 50]), small());
        nav.release_path(id);
        assert!(!nav.has_path(id));
    }
    assert!(lockstride_state::snapshot::to_vec(&nav).unwrap().len() < 50);
    assert_eq!(nav.work(), 0);
}
