//! The orders that the mouse, the keys and the buttons give.

use archers_rules::{Formation, Kind, Order, Setup};
use eframe::egui::{Event, Key, Modifiers, PointerButton, pos2, vec2};
use lockstride::state::snapshot;
use lockstride::world::Activity;
use lockstride::world::map::Map;
use lockstride::{Rng, Vec2, fx};

use crate::desk::{Desk, ENEMY, OWN, at, squad};

fn ready() -> Desk {
    let mut desk = Desk::new(squad());
    desk.select_army();
    desk
}

fn is_near(point: Vec2, x: i32, y: i32) -> bool {
    point.is_within(at(x, y), fx!(0.6))
}

#[test]
fn a_right_click_shows_its_marker_at_once_and_then_moves_the_selected() {
    let mut desk = Desk::new(squad());
    desk.click(desk.chest(OWN, Kind::Knight));
    desk.right_click(desk.place(at(44, 32)));
    let with_marker = desk.shapes;
    desk.wait();
    assert!(with_marker > desk.shapes && desk.session.tick() == 0);
    assert!(matches!(desk.orders[..], [Order::Move { queued: false, .. }]));
    desk.run(100);
    assert!(is_near(desk.all(OWN, Kind::Knight)[0].at, 44, 32));
    assert!(is_near(desk.all(OWN, Kind::Archer)[0].at, 34, 20));
}

#[test]
fn a_right_click_on_an_enemy_attacks_it_unless_the_fog_hides_it() {
    let mut desk = ready();
    desk.right_click(desk.chest(ENEMY, Kind::Pikeman));
    let enemy = desk.all(ENEMY, Kind::Pikeman)[0].id;
    assert!(matches!(desk.orders[..], [Order::Attack { target, .. }] if target == enemy));

    let mut desk = Desk::new(squad().fog(true));
    desk.select_army();
    desk.right_click(desk.chest(ENEMY, Kind::Pikeman));
    assert!(matches!(desk.orders[..], [Order::Move { .. }]));
}

#[test]
fn a_attacks_on_the_way_shift_queues_and_the_mode_then_ends() {
    let mut desk = ready();
    desk.key(Key::A);
    desk.modifiers = Modifiers::SHIFT;
    desk.click(desk.place(at(44, 20)));
    desk.modifiers = Modifiers::NONE;
    desk.click(desk.place(at(50, 30)));
    desk.click(desk.place(at(50, 20)));
    let [
        Order::AttackMove { queued: true, .. },
        Order::AttackMove { ref units, to, queued: false },
    ] = desk.orders[..]
    else {
        panic!("{:?}", desk.orders)
    };
    assert!(units.listed().unwrap().len() == 4 && is_near(to, 50, 30));
}

#[test]
fn escape_cancels_a_mode_and_is_otherwise_left_for_the_menu() {
    let mut desk = ready();
    desk.key(Key::A);
    desk.key(Key::Escape);
    assert!(!desk.has_escape);
    desk.key(Key::Escape);
    assert!(desk.has_escape);
    desk.click(desk.place(at(50, 30)));
    assert_eq!(desk.orders, []);
}

#[test]
fn keys_stop_hold_and_train_but_not_while_a_text_field_has_the_focus() {
    let mut desk = ready();
    let type_keys =
        |desk: &mut Desk| [Key::S, Key::H, Key::E].into_iter().for_each(|key| desk.key(key));
    desk.chat = Some(String::new());
    desk.wait();
    type_keys(&mut desk);
    desk.frame([Event::Text("she".into())]);
    assert_eq!((desk.chat.take().as_deref(), desk.orders.len()), (Some("she"), 0));
    desk.wait();
    type_keys(&mut desk);
    assert!(matches!(
        desk.orders[..],
        [Order::Stop { .. }, Order::Hold { .. }, Order::Train { kind: Kind::Knight, .. }]
    ));
}

#[test]
fn the_first_card_trains_archers() {
    let mut desk = Desk::new(squad());
    desk.frame([Event::PointerMoved(pos2(990.0, 620.0))]);
    desk.click(pos2(990.0, 620.0));
    desk.run(60);
    assert_eq!(desk.ids(Kind::Archer).len(), 13);
}

#[test]
fn a_wall_is_built_by_a_drag_and_pulled_down_by_delete() {
    let mut desk = Desk::new(squad());
    desk.key(Key::B);
    desk.drag_on_map(at(69, 21), at(69, 27));
    assert_eq!(desk.orders, [], "no own unit is near");
    desk.drag_on_map(at(43, 21), at(43, 27));
    desk.run(2);
    assert_eq!(desk.ids(Kind::Wall).len(), 4);
    desk.drag_on_map(at(41, 24), at(46, 30));
    desk.key(Key::Delete);
    desk.run(2);
    assert_eq!(desk.ids(Kind::Wall).len(), 2);
}

#[test]
fn a_drag_of_the_right_button_forms_ranks_along_it_and_a_short_one_is_a_click() {
    let mut desk = ready();
    let (top, bottom) = (desk.place(at(46, 20)), desk.place(at(46, 28)));
    desk.drag(PointerButton::Secondary, top, top + vec2(9.0, 9.0));
    desk.key(Key::F);
    desk.key(Key::A);
    desk.drag(PointerButton::Primary, top, bottom);
    assert!(matches!(
        desk.orders[..],
        [Order::Move { .. }, Order::Form { formation: Formation::Box, fights: true, .. }]
    ));
    (0..3).for_each(|_| desk.key(Key::F));
    desk.drag(PointerButton::Secondary, top, bottom);
    desk.run(240);
    let soldiers = [Kind::Archer, Kind::Knight].map(|kind| desk.all(OWN, kind)).concat();
    assert!(
        soldiers
            .iter()
            .all(|it| (it.at.x - fx!(46)).abs() < fx!(0.5) && it.at.is_within(at(46, 24), fx!(4))),
        "{soldiers:?}"
    );
}

#[test]
fn a_tower_is_built_manned_and_left_with_the_mouse_and_the_keys() {
    let mut desk = Desk::new(squad());
    desk.key(Key::T);
    desk.click(desk.place(at(41, 21)));
    desk.run(2);
    let tower = desk.ids(Kind::Tower)[0];
    desk.select_army();
    desk.right_click(desk.chest(OWN, Kind::Tower));
    desk.run(120);
    assert_eq!((desk.battle().garrison(tower).len(), desk.field.selected().len()), (3, 1));
    desk.click(desk.chest(OWN, Kind::Tower));
    desk.key(Key::L);
    desk.run(2);
    assert_eq!(desk.ids(Kind::Archer).len(), 3);
}

#[test]
fn the_minimap_takes_orders_and_moves_the_camera() {
    let mut desk = ready();
    // The map is 142 points wide there, so this is a quarter of the way along it.
    let quarter = pos2(51.5, 633.0);
    desk.frame([Event::PointerMoved(quarter)]);
    desk.right_click(quarter);
    desk.key(Key::A);
    desk.click(quarter);
    assert!(
        matches!(desk.orders[..], [Order::Move { to, .. }, Order::AttackMove { .. }] if is_near(to, 24, 24)),
        "{:?}",
        desk.orders
    );
    assert!(desk.place(at(24, 24)).x < 400.0);
    desk.click(quarter);
    assert!(desk.place(at(24, 24)).distance(pos2(640.0, 360.0)) < 10.0);
}

#[test]
fn recruits_go_to_the_rally_point_and_the_rest_stay() {
    let mut desk = Desk::new(squad());
    desk.key(Key::Home);
    desk.click(desk.chest(OWN, Kind::Keep));
    let point = desk.battle().sides()[0].site() + at(6, 12);
    desk.right_click(desk.place(point));
    desk.key(Key::W);
    (0..12).for_each(|_| desk.run(20));
    let recruits = desk.all(OWN, Kind::Pikeman);
    assert!(recruits.len() == 10 && recruits.iter().all(|it| it.at.is_within(point, fx!(4))));
    assert!(is_near(desk.all(OWN, Kind::Archer)[0].at, 34, 20));
}

#[test]
fn an_order_for_a_mixed_army_waits_for_its_announcement_is_short_and_reaches_just_the_selected() {
    let (mut rng, plain) = (Rng::new(1), Setup::new(Map::from_fn(96, 48, |_, _| true).unwrap(), 0));
    let mut spots: Vec<_> =
        (0..4000).map(|n| at(26, 8) + at(n % 100, n / 100) * fx!(0.62)).collect();
    rng.shuffle(&mut spots);
    let mut desk =
        Desk::new(spots.into_iter().fold(plain, |it, spot| it.place(OWN, Kind::Archer, spot)));
    desk.drag_on_map(at(24, 14), at(50, 32));
    let selected = desk.field.selected().to_vec();
    desk.key(Key::H);
    let [announcement @ Order::Select { .. }] = &desk.orders[..] else {
        panic!("{:?}", desk.orders)
    };
    assert!(selected.len() > 900 && snapshot::to_vec(announcement).unwrap().len() < 40);

    let announcement = desk.orders.remove(0);
    desk.session.send(archers_rules::Command { sequence: 0, order: announcement }).unwrap();
    crate::desk::step(&mut desk.session);
    desk.frame([]);
    let [order @ Order::Hold { .. }] = &desk.orders[..] else { panic!("{:?}", desk.orders) };
    let [whole, short] = [order, &desk.battle().shorten(OWN, order.clone())]
        .map(|it| snapshot::to_vec(it).unwrap().len());
    assert!(whole > 400 && short < 100, "{whole} bytes became {short}");
    desk.run(1);
    let world = desk.battle().world();
    let holds = |&id: &_| world.activity(id) == Some(Activity::Holding);
    assert_eq!(desk.ids(Kind::Archer).into_iter().filter(holds).collect::<Vec<_>>(), selected);
}
