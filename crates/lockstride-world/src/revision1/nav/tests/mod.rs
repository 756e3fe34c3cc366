//! Tests of the navigator and of what only the crate can see. `tests/paths` has the public rest.

mod budget;
mod edits;
mod ground;
mod restore;

use lockstride_math::Rng;

use super::{FieldId, Navigator, PathId, Route};
use crate::map::Map;
use crate::nav::geometry::{Cell, ONE};
use crate::nav::{PathBudget, Point, Size};

fn small() -> Size {
    Size::of(ONE * 2 / 5)
}

fn centre(cell: Cell) -> Point {
    cell.map(|v| v * ONE + ONE / 2)
}

fn open_map(width: u32, height: u32) -> Map {
    Map::from_fn(width, height, |_, _| true).unwrap()
}

fn random_area(rng: &mut Rng, map: &Map, most: i32) -> [i32; 4] {
    let [x, y] = [map.width(), map.height()].map(|side| rng.range(-2..side as i32));
    [x, y, x + rng.range(1..=most), y + rng.range(1..=most)]
}

fn random_point(rng: &mut Rng, map: &Map) -> Point {
    [map.width(), map.height()].map(|side| rng.range(0..side as i32 * ONE))
}

/// About a third of it is blocks, which leave gates of many widths and some closed pockets.
fn rough_map(rng: &mut Rng, width: u32, height: u32) -> Map {
    let open = open_map(width, height);
    let mut nav = Navigator::new(&open, PathBudget::default());
    for _ in 0..width * height / 70 {
        nav.set_area(random_area(rng, &open, 9), false);
    }
    Map::from_fn(width, height, |x, y| !nav.terrain().is_wall(x as i32, y as i32)).unwrap()
}

/// Works until a tick has nothing to do, and gives the nodes spent.
fn settle(nav: &mut Navigator) -> u32 {
    let spent: Vec<u32> = (0..5000).map(|_| nav.work()).take_while(|&nodes| nodes > 0).collect();
    assert!(spent.len() < 5000, "the work never ends");
    spent.iter().sum()
}

/// The distance in cells from `cell` by a field that is grown as far as that.
fn distance_from(nav: &mut Navigator, id: FieldId, cell: Cell) -> u32 {
    settle(nav);
    assert!(nav.cover(id, centre(cell)));
    settle(nav);
    nav.field(id).sample(centre(cell)).unwrap().distance / 256
}

fn ready(nav: &Navigator, id: PathId) -> Vec<Point> {
    match nav.path(id) {
        Route::Ready(points) => points.to_vec(),
        other => panic!("the path is {other:?}"),
    }
}
