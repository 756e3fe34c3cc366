//! What the mouse does. It goes by events, so that a click or a drag within one slow frame still counts.

use archers_picture::Scene;
use archers_rules::{Kind, Order};
use eframe::egui::{Event, PointerButton, Pos2, Rect};
use lockstride::{Fx, Vec2};

use super::gesture::{Click, Drag};
use super::markers::Sign;
use super::{Action, Controls, DOUBLE, Mode, picking};
use crate::camera::Camera;

/// A drag of fewer points is a click.
const SLOP: f32 = 5.0;
/// An order is often given in haste, so a front takes a longer one.
const SHORTEST_FRONT: f32 = 24.0;

impl Controls {
    pub(super) fn on_pointer(
        &mut self,
        event: &Event,
        scene: &Scene,
        camera: &mut Camera,
        is_field: impl Fn(Pos2) -> bool,
    ) {
        match *event {
            Event::PointerButton { pos, button, pressed: true, modifiers } if is_field(pos) => {
                self.press(button, pos, modifiers.shift, scene, camera);
            }
            Event::PointerButton { pos, button, pressed: false, modifiers } => {
                let is_held = |drag: &mut Drag| match *drag {
                    Drag::Pan { button: held, .. } | Drag::Front { button: held, .. } => {
                        held == button
                    }
                    _ => button == PointerButton::Primary,
                };
                match self.drag.take_if(is_held) {
                    Some(Drag::Box { from }) => {
                        self.select(camera.to_screen(from), pos, modifiers.shift, scene, camera)
                    }
                    Some(Drag::Wall { from }) => {
                        self.build(from, camera.on_map(camera.to_map(pos)), modifiers.shift, scene)
                    }
                    // Ranks can't be queued.
                    Some(Drag::Front { from, pressed, .. }) => {
                        match self.front(from, pressed, pos, scene, camera) {
                            Some(front) if !modifiers.shift => self.form(scene, front),
                            _ => self.click_order(from, pressed, modifiers.shift, scene, camera),
                        }
                    }
                    _ => {}
                }
            }
            Event::PointerMoved(at) => {
                if let Some(Drag::Pan { last, .. }) = &mut self.drag {
                    camera.pan(std::mem::replace(last, at) - at);
                }
            }
            Event::WindowFocused(false) => self.drag = None,
            _ => {}
        }
    }

    fn press(
        &mut self,
        button: PointerButton,
        at: Pos2,
        is_shifted: bool,
        scene: &Scene,
        camera: &Camera,
    ) {
        let point = camera.on_map(camera.to_map(at));
        match (button, self.mode) {
            (PointerButton::Middle, _) => self.drag = Some(Drag::Pan { button, last: at }),
            _ if scene.seat.is_none() => self.drag = Some(Drag::Pan { button, last: at }),
            (PointerButton::Primary, Mode::Select) => {
                self.drag = Some(Drag::Box { from: camera.to_map(at) })
            }
            (PointerButton::Primary, Mode::Build(Kind::Wall)) => {
                self.drag = Some(Drag::Wall { from: point })
            }
            (PointerButton::Primary, Mode::Build(kind)) => {
                self.erect(kind, point, is_shifted, scene)
            }
            (PointerButton::Primary, Mode::Attack) | (PointerButton::Secondary, Mode::Select) => {
                self.drag = Some(Drag::Front { button, from: point, pressed: at });
            }
            (PointerButton::Secondary, _) => (self.mode, self.drag) = (Mode::Select, None),
            _ => {}
        }
    }

    /// What a drag to `at` has drawn, if it is long enough and there are soldiers to form it.
    pub(super) fn front(
        &self,
        from: Vec2,
        pressed: Pos2,
        at: Pos2,
        scene: &Scene,
        camera: &Camera,
    ) -> Option<[Vec2; 2]> {
        let to = camera.on_map(camera.to_map(at));
        let is_drawn = pressed.distance(at) >= SHORTEST_FRONT && from != to;
        (is_drawn && self.can(Action::Begin(Mode::Attack), scene)).then_some([from, to])
    }

    fn click_order(
        &mut self,
        point: Vec2,
        at: Pos2,
        is_shifted: bool,
        scene: &Scene,
        camera: &Camera,
    ) {
        let enemy = picking::enemy_at(scene, camera, at);
        let is_plain = enemy.is_none() && !is_shifted && self.mode == Mode::Select;
        let tower = picking::own_tower_at(scene, camera, at).filter(|_| is_plain);
        if !tower.is_some_and(|tower| self.enter(scene, tower)) {
            self.send(scene, point, enemy, is_shifted);
        }
    }

    fn erect(&mut self, kind: Kind, at: Vec2, goes_on: bool, scene: &Scene) {
        if let Some((centre, true)) = plan_block(scene, kind, at) {
            self.give(Order::Erect { kind, at: centre }, Sign::Block, Some(centre));
            self.mode = if goes_on { self.mode } else { Mode::Select };
        }
    }

    fn select(&mut self, from: Pos2, to: Pos2, adds: bool, scene: &Scene, camera: &Camera) {
        let mut units = if from.distance(to) >= SLOP {
            picking::boxed(scene, camera, Rect::from_two_pos(from, to))
        } else {
            let last = self.last_click.replace(Click { at: to, time: self.now });
            let is_double =
                last.is_some_and(|it| self.now - it.time < DOUBLE && it.at.distance(to) < SLOP);
            match picking::own_at(scene, camera, to) {
                Some(unit) if is_double => {
                    picking::own_in(scene, camera, camera.rect(), |kind| kind == unit.kind)
                }
                Some(unit) if adds && self.selected().contains(&unit.id) => {
                    return self.selected.retain(scene, |it| it.id != unit.id);
                }
                unit => unit.map(|unit| unit.id).into_iter().collect(),
            }
        };
        if adds {
            units.extend(self.selected());
        }
        self.selected.set(scene, units);
    }

    fn build(&mut self, from: Vec2, to: Vec2, goes_on: bool, scene: &Scene) {
        let (to, blocks) = plan_wall(scene, from, to);
        let blocks: Vec<_> = blocks.into_iter().filter(|it| it.1).map(|it| it.0).collect();
        if !blocks.is_empty() {
            self.give(Order::Build { from, to }, Sign::Block, blocks);
            self.mode = if goes_on { self.mode } else { Mode::Select };
        }
    }
}

/// The centre of a gate or a tower at a point, and whether the ground and the gold allow it.
pub(super) fn plan_block(scene: &Scene, kind: Kind, at: Vec2) -> Option<(Vec2, bool)> {
    let ((seat, side), centre) =
        (scene.seat.zip(scene.side())?, scene.current.wall_blocks(at, at).next()?);
    let can_pay = side.gold().to_int() >= kind.traits().cost as i32;
    Some((centre, can_pay && scene.current.may_erect(seat, kind, centre)))
}

/// The far end of a wall, cut to the longest that one order builds, and its blocks, each with whether
/// the ground and the gold allow it.
pub(super) fn plan_wall(scene: &Scene, from: Vec2, to: Vec2) -> (Vec2, Vec<(Vec2, bool)>) {
    let to = from.move_towards(to, Fx::from_int(2 * (Order::MAX_WALL_BLOCKS as i32 - 2)));
    let Some((seat, side)) = scene.seat.zip(scene.side()) else { return (to, Vec::new()) };
    let mut affordable = side.gold().to_int() / Kind::Wall.traits().cost as i32;
    let blocks = scene.current.wall_blocks(from, to).map(|centre| {
        let is_allowed = affordable > 0 && scene.current.may_build(seat, centre);
        affordable -= i32::from(is_allowed);
        (centre, is_allowed)
    });
    (to, blocks.collect())
}
