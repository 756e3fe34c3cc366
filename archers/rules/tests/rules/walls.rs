//! Building walls, and knocking them down.

use archers_rules::{Kind, Order, Setup};
use lockstride::world::map::Map;
use lockstride::{Vec2, fx};

use crate::field::{EAST, Field, WEST, at, plain};

/// West has walled up the only pass between the halves of the map, and withdrawn its builder.
fn walled_pass() -> Field {
    let map = Map::from_fn(128, 64, |x, y| !(60..68).contains(&x) || (28..36).contains(&y));
    let setup = Setup::new(map.unwrap(), 0).place(WEST, Kind::Knight, at(56, 32));
    let setup = (28..36).fold(setup, |setup, y| setup.place(EAST, Kind::Pikeman, at(90, y)));
    let mut field = Field::new(setup);
    field.order(WEST, Order::Build { from: at(64, 20), to: at(64, 44) });
    field.walk(WEST, at(24, 56), false);
    field.step();
    field
}

fn is_passable(field: &Field) -> bool {
    field.battle().world().terrain().connected(at(50, 32), at(80, 32), fx!(0.3))
}

fn blocks(field: &Field) -> Vec<Vec2> {
    field.all(WEST, Kind::Wall).iter().map(|wall| wall.at).collect()
}

#[test]
fn a_wall_takes_open_ground_and_costs_gold() {
    let field = walled_pass();
    assert_eq!(blocks(&field), [29, 31, 33, 35].map(|y| at(65, y)));
    assert_eq!(field.side(EAST).gold() - field.side(WEST).gold(), fx!(60));
    assert!(!is_passable(&field));
}

#[test]
fn soldiers_knock_down_a_wall_in_their_way() {
    let mut field = walled_pass();
    field.charge(EAST, at(44, 32), false);
    assert!(field.run_until(90, is_passable));
    assert!(blocks(&field).len() < 4);
    field.charge(EAST, at(44, 32), false);
    let is_through =
        |field: &Field| field.all(EAST, Kind::Pikeman).iter().all(|it| it.at.x < fx!(50));
    assert!(field.run_until(120, is_through));
}

#[test]
fn soldiers_knock_down_the_block_that_they_are_told_to() {
    let mut field = walled_pass();
    let target = field.all(WEST, Kind::Wall)[1].id;
    field.order(EAST, Order::Attack { units: field.army(EAST), target });
    assert!(field.run_until(90, is_passable));
    assert_eq!(blocks(&field), [29, 33, 35].map(|y| at(65, y)));
}

#[test]
fn its_builder_can_demolish_a_wall() {
    let mut field = walled_pass();
    field.order(WEST, Order::Demolish { walls: field.army(WEST) });
    field.step();
    assert!(blocks(&field).is_empty() && is_passable(&field));
}

#[test]
fn a_wall_needs_gold_a_builder_and_room() {
    let setup =
        plain().place(WEST, Kind::Pikeman, at(50, 32)).place(EAST, Kind::Pikeman, at(62, 32));
    let mut field = Field::new(setup);
    let beside_keep = field.side(WEST).site() + at(5, 0);
    for spot in [at(90, 32), at(60, 32), beside_keep] {
        field.order(WEST, Order::Build { from: spot, to: spot });
    }
    field.step();
    assert_eq!(blocks(&field), []);
    for x in [46, 48] {
        field.order(WEST, Order::Build { from: at(x, 22), to: at(x, 40) });
    }
    field.step();
    assert_eq!(blocks(&field).len(), 200 / Kind::Wall.traits().cost as usize);
}

#[test]
fn a_gate_lets_its_own_side_through_and_stops_enemies_until_they_break_it() {
    let mut field = walled_pass();
    field.order(WEST, Order::Erect { kind: Kind::Gate, at: at(64, 32) });
    field.step();
    assert_eq!((blocks(&field).len(), field.one(WEST, Kind::Gate).at), (3, at(65, 33)));
    field.walk(WEST, at(74, 8), false);
    field.walk(EAST, at(44, 32), false);
    assert!(field.run_until(8, |field| field.one(WEST, Kind::Knight).at.x > fx!(68)));
    field.walk(WEST, at(120, 2), false);
    let is_through =
        |field: &Field| field.all(EAST, Kind::Pikeman).iter().any(|it| it.at.x < fx!(64));
    assert!(!field.run_until(14, is_through));

    let target = field.one(WEST, Kind::Gate).id;
    field.order(EAST, Order::Attack { units: field.army(EAST), target });
    assert!(field.run_until(90, |field| field.battle().unit(target).is_none()));
    field.walk(EAST, at(44, 32), false);
    assert!(field.run_until(10, is_through));
}

#[test]
fn a_block_holds_one_building_and_only_a_wall_can_be_replaced() {
    let mut field = Field::new(plain().place(WEST, Kind::Pikeman, at(50, 32)));
    for kind in [Kind::Keep, Kind::Archer, Kind::Wall, Kind::Gate, Kind::Gate, Kind::Tower] {
        field.order(WEST, Order::Erect { kind, at: at(54, 32) });
    }
    field.order(WEST, Order::Build { from: at(54, 32), to: at(54, 32) });
    field.step();
    assert_eq!(field.side(EAST).gold() - field.side(WEST).gold(), fx!(40));
    field.order(WEST, Order::Demolish { walls: field.army(WEST) });
    field.step();
    assert_eq!(field.battle().world().gate(54, 32), None);
}
