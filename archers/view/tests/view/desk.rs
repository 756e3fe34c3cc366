//! A player at a desk: a match, its battlefield, a mouse and a keyboard.

use std::time::Duration;

use archers_rules::{Battle, Command, Event as BattleEvent, Kind, Order, Setup, UnitView};
use archers_view::{Battlefield, Scene};
use eframe::egui::{
    Area, Context, Event, Id, Key, Modifiers, Panel, PointerButton, Pos2, RawInput, Rect, pos2,
    vec2,
};
use lockstride::world::UnitId;
use lockstride::world::map::Map;
use lockstride::{Blend, Cue, Seat, SeatClaim, Session, Vec2};

pub(crate) const OWN: Seat = Seat::new(0);
pub(crate) const ENEMY: Seat = Seat::new(1);
pub(crate) const SCREEN: Rect = Rect { min: Pos2::ZERO, max: pos2(1280.0, 720.0) };
/// Where the chat's window is while it is open.
pub(crate) const CHAT: Pos2 = pos2(600.0, 40.0);

pub(crate) fn at(x: i32, y: i32) -> Vec2 {
    Vec2::from_ints(x, y)
}

/// Three archers and a knight, and far from them an enemy pikeman.
pub(crate) fn squad() -> Setup {
    let plain = Setup::new(Map::from_fn(96, 48, |_, _| true).unwrap(), 0);
    let archers =
        [20, 24, 28].into_iter().fold(plain, |setup, y| setup.place(OWN, Kind::Archer, at(34, y)));
    archers.place(OWN, Kind::Knight, at(38, 24)).place(ENEMY, Kind::Pikeman, at(64, 24))
}

/// A match at its start, which runs only when it is stepped. No bot plays.
pub(crate) fn session(setup: Setup) -> Session<Battle> {
    let mut session = Session::builder()
        .seats(2)
        .add_seat(SeatClaim::new(""))
        .seed(1)
        .predict(false)
        .solo(setup)
        .unwrap();
    session.update(Duration::ZERO).unwrap();
    session
}

pub(crate) fn step(session: &mut Session<Battle>) -> Vec<Cue<BattleEvent>> {
    session.single_step().unwrap();
    session.update(Duration::ZERO).unwrap().cues().to_vec()
}

pub(crate) fn scene(session: &Session<Battle>, seat: Option<Seat>) -> Scene<'_> {
    Scene { blend: Blend::new(1.0), seat, cues: &[], ..Scene::of(&session.frame()).unwrap() }
}

pub(crate) struct Desk {
    pub(crate) session: Session<Battle>,
    pub(crate) field: Battlefield,
    pub(crate) seat: Option<Seat>,
    pub(crate) modifiers: Modifiers,
    /// An older state that stands for the confirmed one, as if the session's were predicted.
    pub(crate) confirmed: Option<Battle>,
    /// The text of a field that has the focus.
    pub(crate) chat: Option<String>,
    /// Whether a panel takes the foot of the window.
    pub(crate) has_timeline: bool,
    pub(crate) orders: Vec<Order>,
    /// How many shapes the last frame had.
    pub(crate) shapes: usize,
    /// Whether the last frame left an Escape for the window's menu.
    pub(crate) has_escape: bool,
    ctx: Context,
    time: f64,
}

impl Desk {
    pub(crate) fn new(setup: Setup) -> Self {
        let mut desk = Self {
            session: session(setup),
            field: Battlefield::default(),
            seat: Some(OWN),
            modifiers: Modifiers::NONE,
            chat: None,
            has_timeline: false,
            confirmed: None,
            orders: Vec::new(),
            shapes: 0,
            has_escape: false,
            ctx: Context::default(),
            time: 0.0,
        };
        desk.wait();
        desk
    }

    pub(crate) fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        self.time += 0.02;
        let events = [Event::ModifiersChanged(self.modifiers)].into_iter().chain(events).collect();
        let input = RawInput {
            screen_rect: Some(SCREEN),
            time: Some(self.time),
            events,
            ..RawInput::default()
        };
        let mut output = self.ctx.run_ui(input, |ui| {
            if self.has_timeline {
                Panel::bottom("timeline").exact_size(52.0).show(ui, |_| ());
            }
            let scene = scene(&self.session, self.seat);
            let confirmed = self.confirmed.as_ref().unwrap_or(scene.confirmed);
            self.orders.extend(self.field.show(ui, &Scene { confirmed, ..scene }));
            self.has_escape = ui.input(|input| input.key_pressed(Key::Escape));
            if let Some(text) = &mut self.chat {
                let area = Area::new(Id::unique("chat")).fixed_pos(CHAT - vec2(20.0, 8.0));
                area.show(ui.ctx(), |ui| ui.text_edit_singleline(text).request_focus());
            }
        });
        self.shapes = output.shapes.len();
        output.textures_delta.clear();
    }

    /// Long enough for markers to fade, and for the next click not to be a double one.
    pub(crate) fn wait(&mut self) {
        for _ in 0..3 {
            self.time += 1.0;
            self.frame([]);
        }
    }

    /// Sends the orders so far, and runs so many ticks.
    pub(crate) fn run(&mut self, ticks: u32) {
        for order in self.orders.drain(..) {
            let order = self.session.current().unwrap().shorten(OWN, order);
            self.session.send(Command { sequence: 0, order }).unwrap();
        }
        let reins = self.field.reins();
        self.session.hold(reins.into(), reins.buttons()).unwrap();
        (0..ticks).for_each(|_| drop(step(&mut self.session)));
        self.wait();
    }

    /// All within one frame, as on a slow machine.
    pub(crate) fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let modifiers = self.modifiers;
        let event = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
        self.frame([
            Event::PointerMoved(from),
            event(from, true),
            Event::PointerMoved(to),
            event(to, false),
        ]);
    }

    pub(crate) fn click(&mut self, at: Pos2) {
        self.drag(PointerButton::Primary, at, at);
    }

    pub(crate) fn right_click(&mut self, at: Pos2) {
        self.drag(PointerButton::Secondary, at, at);
    }

    pub(crate) fn drag_on_map(&mut self, from: Vec2, to: Vec2) {
        self.drag(PointerButton::Primary, self.place(from), self.place(to));
    }

    pub(crate) fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.frame([true, false].map(|pressed| Event::Key {
            key,
            physical_key: Some(key),
            pressed,
            repeat: false,
            modifiers,
        }));
    }

    pub(crate) fn key_down(&mut self, key: Key) {
        let modifiers = self.modifiers;
        self.frame([Event::Key {
            key,
            physical_key: Some(key),
            pressed: true,
            repeat: false,
            modifiers,
        }]);
    }

    pub(crate) fn key(&mut self, key: Key) {
        self.press(self.modifiers, key);
    }

    pub(crate) fn select_army(&mut self) {
        self.press(Modifiers::COMMAND, Key::A);
    }

    pub(crate) fn place(&self, point: Vec2) -> Pos2 {
        self.field.on_screen(point).expect("it is in view")
    }

    pub(crate) fn battle(&self) -> &Battle {
        self.session.current().unwrap()
    }

    pub(crate) fn all(&self, seat: Seat, kind: Kind) -> Vec<UnitView> {
        self.battle().units().filter(|unit| unit.seat == seat && unit.kind == kind).collect()
    }

    pub(crate) fn ids(&self, kind: Kind) -> Vec<UnitId> {
        self.all(OWN, kind).iter().map(|unit| unit.id).collect()
    }

    /// Where the first unit of a kind has its chest.
    pub(crate) fn chest(&self, seat: Seat, kind: Kind) -> Pos2 {
        self.place(self.all(seat, kind)[0].at) - vec2(0.0, 9.0)
    }
}
