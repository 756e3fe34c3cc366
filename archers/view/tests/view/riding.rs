//! Riding the champion, and giving orders while the drawn state is a predicted one.

use archers_rules::{Command, Kind, Order, Reins};
use eframe::egui::Key;

use crate::desk::{Desk, ENEMY, OWN, SCREEN, at, squad};

#[test]
fn the_arrows_ride_once_the_reins_are_taken_and_the_camera_follows() {
    let mut desk = Desk::new(squad());
    desk.key(Key::X);
    assert_eq!(desk.field.reins(), Reins::default());
    desk.key(Key::R);
    desk.run(2);
    let from = desk.all(OWN, Kind::Champion)[0].at;
    desk.key(Key::C);
    assert!(desk.field.reins().charges, "a press within one frame counts");
    desk.key_down(Key::ArrowDown);
    desk.run(40);
    (0..100).for_each(|_| desk.frame([]));
    let to = desk.all(OWN, Kind::Champion)[0].at;
    assert!(to.is_within(from + at(0, 12), lockstride::Fx::ONE), "{from:?} to {to:?}");
    assert!(desk.place(to).distance(SCREEN.center()) < 2.0);

    desk.chat = Some(String::new());
    desk.wait();
    assert_eq!(desk.field.reins(), Reins { calls: true, ..Reins::default() }, "typing halts him");
    desk.chat = None;
    desk.wait();
    desk.key(Key::R);
    assert_eq!((desk.field.reins(), desk.orders.len()), (Reins::default(), 0));
}

#[test]
fn no_order_names_a_unit_that_is_only_predicted() {
    let mut desk = Desk::new(squad());
    desk.run(40);
    let (before, old) = (desk.battle().clone(), desk.ids(Kind::Archer).len() + 1);
    for seat in [OWN, ENEMY] {
        let order = Order::Train { kind: Kind::Archer, count: 1 };
        desk.session.send_as(seat, Command { sequence: 0, order }).unwrap();
    }
    desk.run(20);
    // Out as far as it goes, to see the enemy's recruit.
    desk.key_down(Key::PageDown);
    (0..200).for_each(|_| desk.frame([]));
    let attack = |desk: &mut Desk| {
        desk.select_army();
        desk.right_click(desk.chest(ENEMY, Kind::Archer));
        (desk.field.selected().len(), matches!(desk.orders.pop().unwrap(), Order::Attack { .. }))
    };
    assert_eq!(attack(&mut desk), (old + 1, true));
    desk.confirmed = Some(before);
    assert_eq!(attack(&mut desk), (old, false));
}
