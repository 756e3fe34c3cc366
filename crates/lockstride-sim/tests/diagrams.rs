//! `docs/protocol.md` draws the state machines as they are. This is a program of its own, as it
//! traces the whole process.

use std::collections::BTreeSet;

use lockstride_sim::{Tape, play_random};
use tracing::Level;

const MANUAL: &str = include_str!("../../../docs/protocol.md");

/// A machine, and the states before and after.
type Transition<'a> = (&'a str, &'a str, &'a str);

fn drawn() -> BTreeSet<Transition<'static>> {
    let mut machine = "";
    let mut transitions = BTreeSet::new();
    for line in MANUAL.lines() {
        if let Some(title) = line.strip_prefix("title: ") {
            machine = title;
        } else if let Some((from, rest)) = line.trim().split_once(" --> ") {
            transitions.insert((machine, from, rest.split(':').next().unwrap()));
        }
    }
    transitions
}

fn traced(trace: &str) -> BTreeSet<Transition<'_>> {
    fn field<'a>(line: &'a str, name: &str) -> &'a str {
        line.split_once(&format!(" {name}=\"")).unwrap().1.split('"').next().unwrap()
    }
    let events = trace.lines().filter(|line| line.contains("lockstride_proto::state"));
    events.map(|line| (field(line, "machine"), field(line, "from"), field(line, "to"))).collect()
}

#[test]
fn every_transition_of_random_matches_is_drawn_in_the_manual() {
    let tape = Tape::default();
    let writer = tape.clone();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(Level::DEBUG)
        .with_ansi(false)
        .with_writer(move || writer.clone())
        .finish();
    tracing::subscriber::set_global_default(subscriber).unwrap();
    for seed in 0..40 {
        play_random(seed, |_| {}).unwrap();
    }

    let trace = String::from_utf8(tape.bytes()).unwrap();
    let (drawn, traced) = (drawn(), traced(&trace));
    let missing: Vec<_> = traced.difference(&drawn).collect();
    assert!(missing.is_empty(), "not drawn: {missing:?}");
    for (machine, ..) in drawn {
        assert!(traced.iter().any(|seen| seen.0 == machine), "{machine} is never traced");
    }
}
