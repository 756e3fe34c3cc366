//! The first view, zooming and panning.

use archers_rules::{Landscape, Setup};
use eframe::egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, pos2, vec2};

use crate::desk::{Desk, ENEMY, OWN, SCREEN, at, squad};

#[test]
fn the_first_frame_shows_two_armies_of_thousands() {
    let desk = Desk::new(Setup::new(Landscape::Meadow.map(192).unwrap(), 6000));
    for seat in [OWN, ENEMY] {
        let army = desk.battle().units().filter(|unit| unit.seat == seat);
        let in_view = army.filter(|unit| desk.field.on_screen(unit.at).is_some()).count();
        assert!(in_view > 2000, "{in_view}");
    }
}

#[test]
fn the_wheel_zooms_to_the_cursor() {
    let mut desk = Desk::new(squad());
    let (pivot, other) = (desk.place(at(40, 20)), desk.place(at(42, 20)));
    let wheel = Event::MouseWheel {
        unit: MouseWheelUnit::Line,
        delta: vec2(0.0, 3.0),
        phase: eframe::egui::TouchPhase::Move,
        source: eframe::egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    };
    desk.frame([Event::PointerMoved(pivot), wheel]);
    desk.wait();
    assert!(desk.place(at(40, 20)).distance(pivot) < 0.1);
    assert!(desk.place(at(42, 20)).distance(pivot) > 1.3 * other.distance(pivot));
}

#[test]
fn a_middle_drag_the_arrows_and_the_edges_pan_but_never_off_the_map() {
    let mut desk = Desk::new(squad());
    let mark = |desk: &Desk| desk.place(at(48, 24));
    let start = mark(&desk);
    desk.drag(PointerButton::Middle, pos2(600.0, 300.0), pos2(650.0, 280.0));
    assert!(mark(&desk).distance(start + vec2(50.0, -20.0)) < 0.1);
    let start = mark(&desk);
    desk.key(Key::ArrowRight);
    assert!(mark(&desk).x < start.x - 5.0);
    desk.frame([Event::PointerMoved(pos2(640.0, 1.0))]);
    assert!(mark(&desk).y > start.y + 5.0);
    (0..100).for_each(|_| desk.frame([]));
    assert!((desk.place(at(48, 0)).y - SCREEN.center().y).abs() < 0.1);
    desk.frame([Event::PointerGone]);
    desk.key(Key::Home);
    assert!(desk.place(desk.battle().sides()[0].site()).distance(SCREEN.center()) < 0.1);
}

#[test]
fn a_timeline_below_the_field_does_not_pan_it_from_the_windows_edges() {
    let mut desk = Desk::new(squad());
    desk.has_timeline = true;
    desk.wait();
    let start = desk.place(at(48, 24));
    let (pos, button) = (pos2(600.0, 700.0), PointerButton::Primary);
    desk.frame([Event::PointerMoved(pos2(600.0, 719.0))]);
    desk.frame([Event::PointerMoved(pos2(1.0, 700.0))]);
    desk.frame([Event::PointerButton { pos, button, pressed: true, modifiers: Modifiers::NONE }]);
    desk.frame([Event::PointerMoved(pos2(1.0, 600.0))]);
    assert_eq!(desk.place(at(48, 24)), start);
}
