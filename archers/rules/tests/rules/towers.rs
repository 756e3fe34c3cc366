//! Archers in towers.

use archers_rules::{Kind, Order, Setup};
use lockstride::world::UnitId;
use lockstride::{Fx, fx};

use crate::field::{EAST, Field, WEST, at, plain};

/// West has a tower, and ten archers and a pikeman whom it has just sent there.
fn sent(setup: Setup) -> (Field, UnitId) {
    let setup = (0..10).fold(setup, |setup, y| setup.place(WEST, Kind::Archer, at(40, 4 + y)));
    let mut field = Field::new(setup.place(WEST, Kind::Pikeman, at(40, 2)));
    field.order(WEST, Order::Erect { kind: Kind::Tower, at: at(52, 8) });
    field.step();
    let tower = field.one(WEST, Kind::Tower).id;
    field.order(WEST, Order::Enter { units: field.army(WEST), tower });
    field.step();
    (field, tower)
}

fn archers(field: &Field) -> Vec<UnitId> {
    field.all(WEST, Kind::Archer).iter().map(|it| it.id).collect()
}

#[test]
fn eight_archers_go_in_and_come_out_as_they_were() {
    let (mut field, tower) = sent(plain());
    let before = archers(&field);
    field.run(12);
    assert_eq!((field.battle().garrison(tower).len(), field.side(WEST).soldiers()), (8, 11));
    assert!(field.all(WEST, Kind::Archer).iter().all(|it| it.at.x < fx!(42)), "the others stay");

    field.order(EAST, Order::Leave { towers: field.army(WEST) });
    field.step();
    assert_eq!(field.battle().garrison(tower).len(), 8);
    field.order(WEST, Order::Leave { towers: field.army(WEST) });
    field.step();
    assert_eq!((archers(&field), field.battle().room_in(tower)), (before, 8));
    let out =
        field.all(WEST, Kind::Archer).into_iter().filter(|it| it.at.is_within(at(53, 9), fx!(4)));
    assert_eq!(out.count(), 8);
}

#[test]
fn another_order_gives_up_an_archers_place() {
    let (mut field, tower) = sent(plain());
    assert_eq!(field.battle().room_in(tower), 0);
    field.walk(WEST, at(50, 9), false);
    field.run(12);
    assert_eq!((field.battle().garrison(tower).len(), field.battle().room_in(tower)), (0, 8));
}

#[test]
fn a_manned_tower_outranges_an_archer_and_an_empty_one_does_nothing() {
    let (mut field, tower) = sent(plain().place(EAST, Kind::Knight, at(66, 9)));
    field.hold(EAST);
    field.run(2);
    let knight = field.one(EAST, Kind::Knight).id;
    assert_eq!(field.wound(knight), Fx::ZERO);
    assert!(field.run_until(12, |field| field.battle().garrison(tower).len() == 8));
    field.run(2);
    let before = field.wound(knight);
    field.run(4);
    assert_eq!(field.wound(knight) - before, fx!(4) * fx!(8) * fx!(2.25));
}

#[test]
fn those_in_a_tower_are_safe_until_it_falls() {
    let host = (0..40)
        .fold(plain(), |setup, it| setup.place(EAST, Kind::Knight, at(76 + it / 8, 5 + it % 8)));
    let (mut field, tower) = sent(host);
    field.run(12);
    let inside = field.battle().garrison(tower).to_vec();
    field.order(EAST, Order::Attack { units: field.army(EAST), target: tower });
    assert!(field.run_until(60, |field| field.battle().unit(tower).is_none()));
    assert!(inside.len() == 8 && inside.iter().all(|&id| field.wound(id) == Fx::ZERO));
    assert!(!field.battle().world().terrain().is_wall(52, 8));
}
