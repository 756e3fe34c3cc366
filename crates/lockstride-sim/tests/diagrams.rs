//! `docs/protocol.md` and `docs/architecture.md` draw the state machines as they are. This is a
//! program of its own, as it traces the whole process.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::Mutex;

use lockstride::{Replay, Session};
use lockstride_sim::{Setup, Tally, Tape, arrive, play_moving, play_random, seconds};
use tracing::field::{Field, Visit};
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

const PAGES: [&str; 2] =
    [include_str!("../../../docs/protocol.md"), include_str!("../../../docs/architecture.md")];

static TRACED: Mutex<BTreeSet<Transition>> = Mutex::new(BTreeSet::new());

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Transition {
    machine: String,
    from: String,
    to: String,
}

fn drawn() -> BTreeSet<Transition> {
    let mut machine = "";
    let mut transitions = BTreeSet::new();
    for line in PAGES.iter().flat_map(|page| page.lines()) {
        if line.starts_with("```") {
            machine = "";
        } else if let Some(title) = line.strip_prefix("title: ") {
            machine = title;
        } else if let Some((from, rest)) = line.trim().split_once(" --> ")
            && !machine.is_empty()
        {
            let to = rest.split(':').next().unwrap();
            transitions.insert(Transition {
                machine: machine.into(),
                from: from.into(),
                to: to.into(),
            });
        }
    }
    transitions
}

struct Collector;

impl<S: Subscriber> Layer<S> for Collector {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if event.metadata().fields().field("machine").is_some() {
            let mut transition = Transition::default();
            event.record(&mut transition);
            TRACED.lock().unwrap().insert(transition);
        }
    }
}

impl Visit for Transition {
    fn record_str(&mut self, field: &Field, value: &str) {
        match field.name() {
            "machine" => self.machine = value.into(),
            "from" => self.from = value.into(),
            "to" => self.to = value.into(),
            _ => {}
        }
    }

    fn record_debug(&mut self, _: &Field, _: &dyn Debug) {}
}

fn play_alone_and_watch() {
    let tape = Tape::default();
    let mut solo =
        Session::<Tally>::builder().record_to(tape.clone()).solo(Setup::default()).unwrap();
    for second in 0..3 {
        solo.update(seconds(second)).unwrap();
    }
    drop(solo);
    let replay = Replay::from_bytes(tape.bytes()).unwrap();
    let mut viewer = Session::<Tally>::builder().replay(&replay).unwrap();
    for tick in [u64::MAX, 0] {
        viewer.seek(tick).unwrap();
        arrive(&mut viewer).unwrap();
    }
}

#[test]
fn every_transition_of_random_matches_is_drawn_in_the_manual() {
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Collector))
        .unwrap();
    for seed in 0..40 {
        play_random(seed, |_| {}).unwrap();
    }
    for seed in 0..12 {
        play_moving(seed, |_| {}).unwrap();
    }
    play_alone_and_watch();

    let (drawn, traced) = (drawn(), TRACED.lock().unwrap());
    let missing: Vec<_> = traced.difference(&drawn).collect();
    assert!(missing.is_empty(), "not drawn: {missing:?}");
    for Transition { machine, .. } in &drawn {
        assert!(traced.iter().any(|seen| seen.machine == *machine), "{machine} is never traced");
    }
}
