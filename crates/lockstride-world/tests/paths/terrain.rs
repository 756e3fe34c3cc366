//! Edits, regions, rays and sliding discs.

use lockstride_math::{Fx, Rng, Vec2};

use crate::oracle::{self, Square, least_wall_distance, wall_distance};

#[test]
fn regions_follow_edits() {
    let mut answers = [0; 2];
    for seed in 0..60 {
        let rng = &mut Rng::new(seed);
        let (mut terrain, unit) = (oracle::generate(rng), Square::random(rng));
        for _ in 0..8 {
            (0..rng.range(1..6)).for_each(|_| oracle::edit(rng, &mut terrain));
            let from = oracle::cell(rng, &terrain);
            let lengths = unit.lengths(&terrain, from);
            for _ in 0..if lengths.is_empty() { 0 } else { 200 } {
                let to = oracle::cell(rng, &terrain);
                let connected =
                    terrain.connected(unit.centre(from), unit.centre(to), unit.radius());
                assert_eq!(connected, lengths.contains_key(&to), "seed {seed}");
                answers[usize::from(connected)] += u32::from(unit.fits(&terrain, to));
            }
        }
    }
    assert!(answers.iter().all(|&count| count > 1000), "{answers:?}");
}

#[test]
fn an_edit_leaves_a_clone_as_it_was() {
    let mut terrain = oracle::terrain(10, 10, |_, _| true);
    let (west, east) = (Vec2::from_ints(2, 5), Vec2::from_ints(8, 5));
    assert!(terrain.connected(west, east, Fx::HALF));
    let before = terrain.clone();
    terrain.block([5, -9, 6, 99]);
    assert!(terrain.is_wall(5, 5) && !terrain.connected(west, east, Fx::HALF));
    assert!(!before.is_wall(5, 5) && before.connected(west, east, Fx::HALF));
    terrain.open([-9, -9, 99, 99]);
    assert!(!terrain.is_wall(5, 5) && terrain.is_wall(10, 5) && terrain.is_wall(5, -1));
}

#[test]
fn discs_and_rays_agree_with_sampled_distances() {
    let mut answers = [0; 2];
    for seed in 0..100 {
        let rng = &mut Rng::new(seed);
        let terrain = oracle::generate(rng);
        for _ in 0..40 {
            let from = oracle::position(rng, &terrain);
            let way = Vec2::from_angle(rng.angle()) * rng.fraction() * Fx::from_int(12);
            let to = from + *rng.choose(&[way, way, Vec2::X * way.x, Vec2::Y * way.y]).unwrap();
            let least = least_wall_distance(&terrain, from, to);
            let radius = rng.fraction() * rng.fraction() * Fx::from_int(2);
            let passes = terrain.can_walk(from, to, radius);
            let spare = least - radius.to_f64();
            assert!(if passes { spare > -1e-6 } else { spare < 0.021 }, "seed {seed}: {spare}");
            answers[usize::from(passes)] += 1;

            let hit = terrain.ray(from, to);
            assert_eq!(hit.is_none(), terrain.line_of_sight(to, from), "seed {seed}");
            assert!(hit.is_none_or(|hit| wall_distance(&terrain, hit.to_f64()) < 1e-4));
            let clear_before = least_wall_distance(&terrain, from, hit.unwrap_or(to)) > -1e-4;
            assert!(clear_before || hit == Some(from), "seed {seed}");
        }
    }
    assert!(answers.iter().all(|&count| count > 500), "{answers:?}");
}

#[test]
fn nothing_slips_between_two_walls_that_meet_at_a_corner() {
    let terrain = oracle::terrain(2, 2, |x, y| x == y);
    let [from, to] = [[0, 0], [1, 1]].map(|cell| Square(1).centre(cell));
    assert_eq!(terrain.ray(from, to), Some(Vec2::ONE));
    assert!(!terrain.can_walk(from, to, Fx::EPSILON) && !terrain.connected(from, to, Fx::EPSILON));
}

#[test]
fn a_ray_to_the_end_of_numbers_stops_at_the_edge_of_the_map() {
    let (terrain, from) = (oracle::terrain(10, 10, |_, _| true), Vec2::from_ints(5, 5));
    assert_eq!(terrain.ray(from, Vec2::new(Fx::MAX, from.y)), Some(Vec2::from_ints(10, 5)));
    let steep = terrain.ray(from, from + Vec2::from_ints(-1_000_000, 2_000_000)).unwrap();
    assert!(
        steep.distance(Vec2::new(Fx::from_ratio(5, 2), Fx::from_int(10))) < Fx::from_ratio(1, 100)
    );
    assert!(!terrain.can_walk(Vec2::splat(Fx::MIN), Vec2::splat(Fx::MAX), Fx::MAX));
}
