//! The sync test catches the usual mistakes, and names the first tick and field.

#![allow(clippy::disallowed_types, reason = "they are the mistakes to catch")]

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use lockstride::testing::{SyncError, SyncTest, sync_test};
use lockstride::{Game, Seat, SetupError, Start, Tick};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The rules of a tiny game: a state that starts from its default.
trait Rules: Clone + Default + Serialize + DeserializeOwned + 'static {
    fn step(&mut self, tick: u64, commands: u32);
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Played<R>(R);

impl<R: Clone> Clone for Played<R> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<R: Rules> Game for Played<R> {
    const NAME: &str = "tiny";
    const VERSION: u32 = 1;
    type Setup = ();
    type SeatSettings = ();
    type Command = u32;
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self(R::default()))
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        self.0.step(tick.number(), tick.commands().map(|(_, number)| number).sum());
    }
}

/// Runs it with one command, on tick 10.
fn run<R: Rules>() -> Result<u64, SyncError> {
    let script = |tick, _: &_| if tick == 10 { vec![(Seat::new(1), 3)] } else { Vec::new() };
    SyncTest::<Played<R>>::new(()).script(script).run()
}

fn parting<R: Rules>() -> (Option<u64>, String) {
    match run::<R>() {
        Err(SyncError::Diverged { tick, path, .. }) => (tick, path),
        other => panic!("{other:?}"),
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Sound {
    gold: u32,
    #[serde(skip)]
    doubled: u32,
}

impl Rules for Sound {
    fn step(&mut self, _: u64, commands: u32) {
        self.gold += commands + 1;
        self.doubled = 2 * self.gold;
    }
}

#[test]
fn a_sound_game_passes_with_a_skipped_field_that_does_not_matter() {
    sync_test::<Played<Sound>>((), 100, |_, _| Vec::new());
    assert_ne!(run::<Sound>().unwrap(), SyncTest::<Played<Sound>>::new(()).run().unwrap());
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct HashOrder {
    targets: Vec<u32>,
}

impl Rules for HashOrder {
    fn step(&mut self, _: u64, commands: u32) {
        let in_range: std::collections::HashMap<u32, ()> =
            (0..20 * commands).map(|id| (id, ())).collect();
        self.targets.extend(in_range.keys());
    }
}

#[test]
fn it_catches_hash_map_order() {
    let (tick, path) = parting::<HashOrder>();
    assert!(tick == Some(10) && path == "targets", "{tick:?} {path}");
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Skipped {
    shots: u32,
    #[serde(skip)]
    cooldown: u32,
}

impl Rules for Skipped {
    fn step(&mut self, _: u64, commands: u32) {
        self.shots += u32::from(self.cooldown == 0);
        self.cooldown = self.cooldown.saturating_sub(1) + commands;
    }
}

#[test]
fn it_catches_a_skipped_field_that_matters() {
    assert_eq!(parting::<Skipped>(), (Some(11), "shots".into()));
}

#[test]
#[should_panic = "tiny fails its sync test: the twins differ after tick 1:\n  shots"]
fn the_one_line_form_panics_with_the_tick_and_the_field() {
    sync_test::<Played<Skipped>>((), 100, |_, _| vec![(Seat::new(0), 2)]);
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct GlobalCounter {
    units: Vec<Unit>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Unit {
    id: u32,
}

impl Rules for GlobalCounter {
    fn step(&mut self, _: u64, commands: u32) {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        self.units
            .extend((0..commands).map(|_| Unit { id: NEXT_ID.fetch_add(1, Ordering::Relaxed) }));
    }
}

#[test]
fn it_catches_a_global_counter() {
    assert_eq!(parting::<GlobalCounter>(), (Some(10), "units[0].id".into()));
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
struct Purse(Rc<Cell<u32>>);

impl From<u32> for Purse {
    fn from(gold: u32) -> Self {
        Self(Rc::new(gold.into()))
    }
}

impl From<Purse> for u32 {
    fn from(purse: Purse) -> Self {
        purse.0.get()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct SharedByClones {
    purse: Purse,
}

impl Rules for SharedByClones {
    fn step(&mut self, _: u64, commands: u32) {
        self.purse.0.update(|gold| gold + commands);
    }
}

#[derive(Default, Serialize, Deserialize)]
struct HalfCopied {
    gold: u32,
}

impl Clone for HalfCopied {
    fn clone(&self) -> Self {
        Self { gold: self.gold }
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl Rules for HalfCopied {
    fn step(&mut self, _: u64, commands: u32) {
        self.gold += commands;
    }
}

#[test]
fn its_rollbacks_catch_what_a_clone_shares_or_leaves_out() {
    assert_eq!(parting::<SharedByClones>(), (Some(10), "purse".into()));
    assert_eq!(parting::<HalfCopied>(), (Some(10), "gold".into()));
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Floats {
    speeds: Vec<f32>,
}

impl Rules for Floats {
    fn step(&mut self, tick: u64, _: u32) {
        self.speeds.extend((tick == 200).then_some(0.5));
    }
}

#[test]
fn it_points_out_floats_unless_they_are_allowed() {
    let error = run::<Floats>().unwrap_err().to_string();
    assert!(error.starts_with("the state holds floats") && error.contains("speeds"), "{error}");
    SyncTest::<Played<Floats>>::new(()).allow_floats().run().unwrap();
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Fleeting<const TICK: u64> {
    arrow: Option<f32>,
}

impl<const TICK: u64> Rules for Fleeting<TICK> {
    fn step(&mut self, tick: u64, _: u32) {
        self.arrow = (tick == TICK).then_some(0.5);
    }
}

#[test]
fn it_finds_a_float_that_is_in_the_state_for_one_tick() {
    for result in [run::<Fleeting<0>>(), run::<Fleeting<101>>(), run::<Fleeting<299>>()] {
        assert!(matches!(result, Err(SyncError::Floats { paths, .. }) if paths == ["arrow"]));
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct LeavesAGap {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    target: Option<u32>,
}

impl Rules for LeavesAGap {
    fn step(&mut self, _: u64, _: u32) {}
}

#[test]
fn it_names_an_attribute_that_snapshots_cannot_read_back() {
    let error = run::<LeavesAGap>().unwrap_err().to_string();
    assert!(error.contains("skip_serializing_if") && error.contains("target"), "{error}");
}

#[test]
fn it_refuses_a_script_that_names_a_seat_too_many() {
    let test = SyncTest::<Played<Floats>>::new(()).script(|_, _| vec![(Seat::new(2), 0)]);
    let error = test.run().unwrap_err().to_string();
    assert_eq!(error, "the script names seat 2, and the test has 2 seats");
}
