//! Clicks, boxes and control groups.

use archers_rules::Kind;
use eframe::egui::{Key, Modifiers, pos2};

use crate::desk::{CHAT, Desk, ENEMY, OWN, at, squad};

#[test]
fn a_click_selects_one_a_double_click_its_kind_and_the_ground_none() {
    let mut desk = Desk::new(squad());
    let (archer, archers) = (desk.chest(OWN, Kind::Archer), desk.ids(Kind::Archer));
    desk.click(archer);
    assert_eq!(desk.field.selected(), &archers[..1]);
    desk.click(archer);
    assert_eq!(desk.field.selected(), archers);
    desk.click(desk.chest(ENEMY, Kind::Pikeman));
    assert_eq!(desk.field.selected(), []);
}

#[test]
fn a_box_takes_own_soldiers_and_shift_adds_and_removes() {
    let mut desk = Desk::new(squad());
    let (archers, knight) = (desk.ids(Kind::Archer), desk.ids(Kind::Knight)[0]);
    desk.drag_on_map(at(70, 26), at(32, 22));
    assert_eq!(desk.field.selected(), [archers[1], knight]);
    desk.modifiers = Modifiers::SHIFT;
    desk.drag_on_map(at(32, 18), at(36, 25));
    assert_eq!(desk.field.selected(), [archers[0], archers[1], knight]);
    desk.click(desk.chest(OWN, Kind::Knight));
    assert_eq!(desk.field.selected(), &archers[..2]);
}

#[test]
fn groups_are_stored_extended_and_recalled_and_a_double_press_goes_there() {
    let mut desk = Desk::new(squad());
    desk.click(desk.chest(OWN, Kind::Knight));
    desk.press(Modifiers::COMMAND, Key::Num1);
    desk.press(Modifiers::ALT, Key::Num2);
    desk.click(desk.chest(OWN, Kind::Archer));
    desk.press(Modifiers::SHIFT, Key::Num2);
    desk.key(Key::Num2);
    assert_eq!(desk.field.selected(), [desk.ids(Kind::Archer)[0], desk.ids(Kind::Knight)[0]]);
    desk.key(Key::Num1);
    assert_eq!(desk.field.selected(), desk.ids(Kind::Knight));
    assert!(desk.place(at(38, 24)).distance(pos2(640.0, 360.0)) > 100.0);
    desk.key(Key::Num1);
    assert!(desk.place(at(38, 24)).distance(pos2(640.0, 360.0)) < 1.0);
}

#[test]
fn the_dead_leave_the_selection_and_their_slots_new_holders_do_not_join_it() {
    let ambush =
        (0..6).fold(squad(), |setup, y| setup.place(ENEMY, Kind::Knight, at(32, 19 + 2 * y)));
    let mut desk = Desk::new(ambush);
    desk.select_army();
    desk.press(Modifiers::COMMAND, Key::Num1);
    assert_eq!(desk.field.selected().len(), 4);
    desk.run(400);
    desk.key(Key::Q);
    desk.run(40);
    assert!(!desk.ids(Kind::Archer).is_empty());
    desk.key(Key::Num1);
    assert_eq!(desk.field.selected(), []);
}

#[test]
fn clicks_on_the_hud_or_on_a_window_do_not_reach_the_field() {
    let mut desk = Desk::new(squad());
    desk.select_army();
    desk.chat = Some(String::new());
    desk.wait();
    for covered in [pos2(30.0, 30.0), CHAT] {
        desk.click(covered);
        desk.right_click(covered);
    }
    assert_eq!((desk.field.selected().len(), desk.orders.len()), (4, 0));
}

#[test]
fn a_spectator_selects_and_orders_nothing() {
    let mut desk = Desk::new(squad());
    desk.select_army();
    desk.seat = None;
    desk.select_army();
    desk.right_click(desk.place(at(50, 24)));
    [Key::Q, Key::S, Key::B].into_iter().for_each(|key| desk.key(key));
    desk.drag_on_map(at(32, 18), at(40, 30));
    assert_eq!((desk.field.selected().len(), desk.orders.len()), (0, 0));
}
