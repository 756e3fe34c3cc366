//! What the crowd reads from the terrain and from fields, against plain oracles.

use super::*;
use crate::nav::Terrain;
use crate::nav::geometry::{Area, distance_squared};

fn cells(map: &Map) -> impl Iterator<Item = Cell> {
    Area::of(map.bits()).cells()
}

fn clearance(terrain: &Terrain, cell: Cell) -> u8 {
    let square = |reach| Area { min: cell, end: cell }.grown(reach, reach + 1);
    (0..15).find(|&reach| square(reach).cells().any(|[x, y]| terrain.is_wall(x, y))).unwrap_or(15)
        as u8
}

#[test]
fn clearance_follows_edits_and_leaves_clones_alone() {
    let (map, rng) = (open_map(70, 50), &mut Rng::new(1));
    let mut nav = Navigator::new(&map, PathBudget::default());
    let mut clones = Vec::new();
    let check = |terrain: &Terrain| {
        let expected = cells(&map).map(|cell| clearance(terrain, cell)).chain([0; 3]);
        assert!(expected.eq(terrain.clearance().iter().copied()));
    };
    for _ in 0..60 {
        let open = rng.odds(1, 2);
        nav.set_area(random_area(rng, &map, if open { 40 } else { 4 }), open);
        clones.retain(|_| rng.odds(1, 3));
        clones.extend(rng.odds(2, 3).then(|| nav.terrain().clone()));
        clones.first().into_iter().chain([nav.terrain()]).for_each(check);
    }
}

#[test]
fn the_way_out_of_a_wall_is_the_nearest_spot_with_room() {
    let rng = &mut Rng::new(2);
    let map = rough_map(rng, 80, 60);
    let terrain = Terrain::new(&map);
    for _ in 0..400 {
        let (point, size) = (random_point(rng, &map), Size::of(rng.range(1..3 * ONE)));
        if terrain.is_wall(point[0] >> 16, point[1] >> 16) {
            let fits = |&spot: &Point| terrain.disc_passes(spot, spot, size.radius());
            let spots = cells(&map).map(|node| size.centre(node)).filter(fits);
            let far = |spot| distance_squared(point, spot);
            assert_eq!(terrain.way_out(point, size).map(far), spots.map(far).min());
        }
    }
}

#[test]
fn the_way_out_is_sought_no_further_than_128_cells() {
    let terrain = Terrain::new(&Map::from_fn(300, 300, |x, y| (x, y) == (150, 150)).unwrap());
    for [x, y] in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
        let from =
            |cells: i32| terrain.way_out(centre([150 + x * cells, 150 + y * cells]), small());
        assert_eq!((from(128), from(129)), (Some(centre([150, 150])), None));
    }
}

#[test]
fn a_large_unit_in_a_nook_is_not_sent_through_a_thin_wall() {
    // The nook at (9, 5) opens to the west; the room east of the wall at x = 10 is nearer.
    let is_open = |x, y| !(7..=10).contains(&x) || (y == 5 && x < 10);
    let terrain = Terrain::new(&Map::from_fn(20, 11, is_open).unwrap());
    let size = Size::of(3 * ONE / 2);
    assert_eq!(terrain.way_out([9 * ONE + 3, 5 * ONE + ONE / 2], size), Some(centre([5, 5])));
    assert_eq!(terrain.way_out(centre([9, 5]), size), Some(centre([5, 5])));
}

#[test]
fn a_field_tells_exactly_where_its_target_is_in_sight() {
    for seed in 0..30 {
        let rng = &mut Rng::new(seed);
        let walls = 5 + seed as u32 * 5;
        let map = Map::from_fn(100, 70, |_, _| !rng.odds(walls, 1000)).unwrap();
        let mut nav = Navigator::new(&map, PathBudget::default());
        let goal = centre(random_point(rng, &map).map(|v| v >> 16));
        let id = nav.request_field(goal, small(), goal).unwrap();
        cells(&map).for_each(|cell| _ = nav.cover(id, centre(cell)));
        settle(&mut nav);
        let field = nav.field(id);
        for point in cells(&map).map(centre) {
            let seen = nav.terrain().first_wall(point, field.target().unwrap()).is_none();
            assert!(
                field.sample(point).is_none_or(|flow| flow.in_sight == seen),
                "{seed} {point:?}"
            );
        }
        assert!(field.sample(goal).is_some());
    }
}

#[test]
fn points_far_outside_the_map_and_units_that_fit_nowhere_do_no_harm() {
    let mut nav = Navigator::new(&open_map(9, 9), PathBudget::default());
    let far = [[i32::MIN; 2], [i32::MAX; 2], [i32::MIN, i32::MAX], [-1, 0]];
    for (from, goal) in far.into_iter().flat_map(|from| far.map(|goal| (from, goal))) {
        for (size, fits) in [(small(), true), (Size::of(i32::MAX), false)] {
            let field = nav.request_field(goal, size, from).unwrap();
            let path = nav.request_path(from, goal, size);
            settle(&mut nav);
            assert_eq!(nav.field(field).sample(from).is_some(), fits);
            assert_eq!(!ready(&nav, path).is_empty(), fits);
        }
    }
    assert!(nav.set_area([i32::MIN, i32::MIN, i32::MAX, i32::MAX], false));
    assert!(!nav.set_area([5, 5, 2, 2], true) && !nav.set_area([5, 2, 2, 5], true));
    settle(&mut nav);
    assert_eq!(nav.terrain().way_out(centre([4, 4]), small()), None);
}
