//! What the player has selected and is about to do, and the orders that come of it.

mod action;
mod announcing;
mod gesture;
mod keys;
mod markers;
mod overlay;
mod picking;
mod pointer;
mod rally;
mod riding;
mod selection;
mod steering;

use archers_picture::{Company, Scene};
use archers_rules::{Formation, Kind, Order, Reins, Selection, UnitView};
use eframe::egui::{Pos2, Ui};
use lockstride::world::UnitId;
use lockstride::{Fx, Vec2};

pub(crate) use self::action::{Action, Mode};
use self::announcing::Announcer;
use self::gesture::{Click, Drag};
use self::markers::{Marker, Sign};
use self::rally::Rally;
use self::riding::Rider;
pub(crate) use self::riding::{CHARGE, STRIKE};
use self::selection::Selected;
use crate::camera::Camera;

/// How many soldiers a key or a button trains.
pub(crate) const BATCH: u32 = 10;
/// More soldiers than these don't all run after one enemy soldier: they attack where it stands.
const MOST_PURSUERS: usize = 24;
/// The seconds within which a second click or key press makes a double one.
const DOUBLE: f64 = 0.35;

#[derive(Default)]
pub(crate) struct Controls {
    selected: Selected,
    mode: Mode,
    formation: Formation,
    drag: Option<Drag>,
    last_click: Option<Click>,
    /// The group that was last called, and when.
    last_recall: Option<(usize, f64)>,
    /// Whether something else had the keyboard in the last frame.
    was_typing: bool,
    shows_help: bool,
    /// Whether the player has sent soldiers anywhere yet.
    has_ordered: bool,
    /// Where the pointer is, if the field has it.
    hover: Option<Pos2>,
    rally: Option<Rally>,
    markers: Vec<Marker>,
    orders: Vec<Order>,
    announcer: Announcer,
    rider: Rider,
    /// egui's time, in seconds.
    now: f64,
}

impl Controls {
    /// Acts on this frame's input, in the order that it came. `is_hud` says where the field is covered.
    pub(crate) fn read(
        &mut self,
        ui: &Ui,
        scene: &Scene,
        camera: &mut Camera,
        is_hud: impl Fn(Pos2) -> bool,
    ) {
        self.now = ui.input(|input| input.time);
        self.selected.update(scene);
        self.orders.extend(self.rally.as_mut().and_then(|rally| rally.order(scene)));
        let is_blocked = !ui.is_enabled() || ui.memory(|memory| memory.top_modal_layer().is_some());
        // Escape takes the focus from a text field before the frame begins.
        let is_typing = is_blocked || ui.ctx().text_edit_focused();
        let has_keys = !std::mem::replace(&mut self.was_typing, is_typing) && !is_typing;
        let rect = camera.rect();
        let is_field = |at: Pos2| {
            let is_on_top = ui.ctx().layer_id_at(at).is_none_or(|layer| layer == ui.layer_id());
            !is_blocked && rect.contains(at) && is_on_top && !is_hud(at)
        };
        for event in ui.input(|input| input.events.clone()) {
            self.on_pointer(&event, scene, camera, is_field);
            if let Some((action, is_shifted)) = keys::action_of(&event).filter(|_| has_keys) {
                self.act(action, is_shifted, scene, camera);
            }
        }
        self.hover = ui
            .input(|input| input.pointer.hover_pos())
            .filter(|&at| self.drag.is_some() || is_field(at));
        if !is_blocked {
            ui.input(|input| steering::by_pointer(input, self.hover, camera));
        }
        ui.input(|input| self.rider.read(input, has_keys, scene, camera));
        if has_keys {
            ui.input(|input| steering::by_keys(input, !self.rider.has_arrows(), camera));
            let is_forming = matches!(self.drag, Some(Drag::Front { .. }));
            if (self.shows_help || self.mode != Mode::Select || is_forming)
                && ui.input_mut(keys::take_escape)
            {
                (self.shows_help, self.mode, self.drag) = (false, Mode::Select, None);
            }
        }
        if !self.can(Action::Begin(self.mode), scene) {
            self.mode = Mode::Select;
        }
        let selected = self.selected.take_change().then(|| self.selected.units());
        self.announcer.update(scene, selected, &mut self.orders, self.now);
    }

    pub(crate) fn selected(&self) -> &[UnitId] {
        self.selected.units()
    }

    pub(crate) fn companies(&self) -> &[Company] {
        self.selected.companies()
    }

    /// The number and the size of each control group that isn't empty.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (usize, usize)> {
        self.selected.groups()
    }

    pub(crate) fn reins(&self) -> Reins {
        self.rider.reins
    }

    pub(crate) fn mode(&self) -> Mode {
        self.mode
    }

    pub(crate) fn formation(&self) -> Formation {
        self.formation
    }

    pub(crate) fn shows_help(&self) -> bool {
        self.shows_help
    }

    pub(crate) fn has_only_keep(&self) -> bool {
        matches!(self.companies(), [only] if only.kind == Kind::Keep)
    }

    pub(crate) fn has_ordered(&self) -> bool {
        self.has_ordered
    }

    pub(crate) fn take_orders(&mut self) -> Vec<Order> {
        self.announcer.release(&mut self.orders)
    }

    /// Whether an action would do anything now.
    pub(crate) fn can(&self, action: Action, scene: &Scene) -> bool {
        let has =
            |is_wanted: fn(Kind) -> bool| self.companies().iter().any(|it| is_wanted(it.kind));
        match action {
            Action::Train(kind) => scene.side().is_some_and(|side| {
                side.keep().is_some()
                    && i64::from(side.gold().to_int()) >= kind.traits().cost.into()
            }),
            Action::Begin(Mode::Attack) | Action::Stop | Action::Hold => has(Kind::is_soldier),
            Action::Demolish => has(Kind::is_block),
            Action::Leave => {
                has(|kind| kind == Kind::Tower)
                    && self.selected().iter().any(|&id| !scene.current.garrison(id).is_empty())
            }
            Action::ToggleHelp | Action::Begin(Mode::Select) => true,
            _ => scene.side().is_some(),
        }
    }

    pub(crate) fn act(
        &mut self,
        action: Action,
        is_shifted: bool,
        scene: &Scene,
        camera: &mut Camera,
    ) {
        if !self.can(action, scene) {
            return;
        }
        match action {
            Action::Train(kind) => {
                let count = if is_shifted { Order::MAX_TRAINED } else { BATCH };
                self.give(
                    Order::Train { kind, count },
                    Sign::Muster,
                    scene.side().map(|side| side.site()),
                );
            }
            Action::Begin(mode) => (self.mode, self.drag) = (mode, None),
            Action::Stop => self.give(
                Order::Stop { units: self.named(scene) },
                Sign::Stand,
                self.selected.middle(scene),
            ),
            Action::Hold => self.give(
                Order::Hold { units: self.named(scene) },
                Sign::Stand,
                self.selected.middle(scene),
            ),
            Action::Demolish => self.demolish(scene),
            Action::Leave => self.give(
                Order::Leave { towers: self.named(scene) },
                Sign::Stand,
                self.selected.middle(scene),
            ),
            Action::NextFormation => {
                self.formation =
                    Formation::ALL[(self.formation as usize + 1) % Formation::ALL.len()]
            }
            Action::SelectArmy => self.selected.set(scene, picking::army(scene)),
            Action::Narrow(kind) => {
                self.selected.retain(scene, |unit| (unit.kind == kind) != is_shifted)
            }
            Action::RecallGroup(group) => {
                self.selected.recall_group(scene, group);
                let last = self.last_recall.replace((group, self.now));
                if last.is_some_and(|(last, time)| last == group && self.now - time < DOUBLE)
                    && let Some(middle) = self.selected.middle(scene)
                {
                    camera.look_at(middle.to_f32());
                }
            }
            Action::SetGroup(group) => self.selected.store_group(group, false),
            Action::ExtendGroup(group) => self.selected.store_group(group, true),
            Action::GoHome => {
                scene.side().into_iter().for_each(|side| camera.look_at(side.site().to_f32()))
            }
            Action::Ride => self.rider.is_riding = !self.rider.is_riding,
            Action::ToggleHelp => self.shows_help = !self.shows_help,
        }
    }

    /// Sends the selected soldiers to a point or at the `enemy` there. In [`Mode::Attack`] they fight on
    /// the way, and that mode ends unless the order is `queued`.
    ///
    /// With only the keep selected, its recruits go there from now on; to the keep itself, they stay.
    pub(crate) fn send(&mut self, scene: &Scene, to: Vec2, enemy: Option<UnitView>, queued: bool) {
        if let Some(side) = scene.side().filter(|_| self.has_only_keep()) {
            let is_home = side.site().is_within(to, Kind::Keep.traits().radius + Fx::ONE);
            self.rally = (!is_home).then(|| Rally::new(scene, to));
            self.markers.push(Marker { sign: Sign::Move, at: to.to_f32(), since: self.now });
        }
        if !self.can(Action::Begin(Mode::Attack), scene) {
            return;
        }
        let (units, is_few) = (self.named(scene), self.selected().len() <= MOST_PURSUERS);
        // One that is only predicted is attacked where it stands, as its id may become another's.
        let is_certain = |enemy: UnitView| scene.confirmed.world().contains(enemy.id);
        match enemy {
            Some(enemy) if !queued && is_certain(enemy) && (is_few || enemy.kind.is_building()) => {
                self.give(Order::Attack { units, target: enemy.id }, Sign::Attack, Some(enemy.at));
            }
            None if self.mode != Mode::Attack => {
                self.give(Order::Move { units, to, queued }, Sign::Move, Some(to))
            }
            _ => self.give(Order::AttackMove { units, to, queued }, Sign::Attack, Some(to)),
        }
        self.has_ordered = true;
        if !queued {
            self.mode = Mode::Select;
        }
    }

    /// In [`Mode::Attack`] they fight on the way.
    fn form(&mut self, scene: &Scene, front: [Vec2; 2]) {
        let (units, fights) = (self.named(scene), self.mode == Mode::Attack);
        let sign = if fights { Sign::Attack } else { Sign::Move };
        self.give(Order::Form { units, formation: self.formation, front, fights }, sign, front);
        (self.has_ordered, self.mode) = (true, Mode::Select);
    }

    /// Says whether any of the selected can go in.
    fn enter(&mut self, scene: &Scene, tower: UnitView) -> bool {
        let has_archers = self.companies().iter().any(|it| it.kind == Kind::Archer);
        let can_enter = has_archers
            && scene.confirmed.world().contains(tower.id)
            && scene.current.room_in(tower.id) > 0;
        if can_enter {
            self.give(
                Order::Enter { units: self.named(scene), tower: tower.id },
                Sign::Muster,
                Some(tower.at),
            );
        }
        can_enter
    }

    fn demolish(&mut self, scene: &Scene) {
        let units = self.selected().iter().filter_map(|&id| scene.confirmed.unit(id));
        let walls: Vec<_> = units.filter(|unit| unit.kind.is_block()).collect();
        for blocks in walls.chunks(Order::MAX_WALL_BLOCKS as usize) {
            let walls = scene.confirmed.select(blocks.iter().map(|block| block.id));
            self.give(Order::Demolish { walls }, Sign::Attack, blocks.iter().map(|block| block.at));
        }
    }

    fn named(&self, scene: &Scene) -> Selection {
        scene.confirmed.select(self.selected().iter().copied())
    }

    /// An order's markers show in the frame that it is given in, before it has been sent.
    fn give(&mut self, order: Order, sign: Sign, places: impl IntoIterator<Item = Vec2>) {
        self.orders.push(order);
        self.markers.extend(places.into_iter().map(|at| Marker {
            sign,
            at: at.to_f32(),
            since: self.now,
        }));
    }
}
