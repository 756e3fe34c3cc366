//! Input and events arrive exactly once.

use lockstride_loop::{EventQueue, FixedStep, InputQueue, Playback};

use crate::{frame, ms, started};

fn delivered(events: &mut EventQueue<char>) -> Vec<(u64, Playback, char)> {
    events.drain().map(|emitted| (emitted.tick, emitted.playback, emitted.event)).collect()
}

#[test]
fn a_key_press_is_delivered_once_whether_a_frame_runs_no_tick_or_five() {
    let mut timing = started(FixedStep::offline(20));
    let mut keys = InputQueue::new();
    let mut per_tick = Vec::new();
    for (now, key) in [(10, 'a'), (20, 'b'), (260, 'c'), (270, 'd'), (300, 'e')] {
        keys.push(key).unwrap();
        for _ in frame(&mut timing, ms(now)) {
            per_tick.push(keys.drain().collect::<String>());
        }
    }
    assert_eq!(per_tick, ["abc", "", "", "", "", "de"]);
}

#[test]
fn a_full_input_queue_gives_the_input_back_and_loses_nothing() {
    let mut keys = InputQueue::with_limit(2);
    "ab".chars().try_for_each(|key| keys.push(key)).unwrap();
    let full = keys.push('c').unwrap_err();
    assert!(full.to_string().contains("2 inputs"));
    assert_eq!(full.into_input(), 'c');

    assert_eq!(keys.drain().next(), Some('a'));
    assert_eq!(keys.drain().collect::<String>(), "b");
}

#[test]
fn events_are_delivered_once_whether_a_frame_runs_no_tick_or_many() {
    let mut timing = started(FixedStep::lockstep(20));
    let mut events = EventQueue::new();
    let mut per_frame = Vec::new();
    for now in [50, 60, 260, 270] {
        for step in frame(&mut timing, ms(now)) {
            events.record(step.tick(), step.playback(), [step.tick()]);
        }
        per_frame.push(events.drain().map(|emitted| emitted.event).collect::<Vec<_>>());
    }
    assert_eq!(per_frame, [vec![0], vec![], vec![1, 2, 3, 4], vec![]]);
}

#[test]
fn a_tick_that_is_simulated_again_emits_nothing() {
    let mut events = EventQueue::new();
    events.record(7, Playback::Live, ['a']);
    events.clear();
    for (tick, event) in [(6, 'x'), (7, 'a'), (8, 'b')] {
        events.record(tick, Playback::CatchingUp, [event]);
    }
    assert_eq!(delivered(&mut events), [(8, Playback::CatchingUp, 'b')]);
}

#[test]
fn seeking_backwards_emits_again_with_its_mark() {
    let mut events = EventQueue::new();
    events.record(3, Playback::Live, ['a']);
    events.record(9, Playback::Live, ['z']);
    events.rewind(5);
    events.record(5, Playback::Seeking, ['b']);
    assert_eq!(delivered(&mut events), [(3, Playback::Live, 'a'), (5, Playback::Seeking, 'b')]);
}

#[test]
fn events_that_nobody_takes_stay_within_the_limit_and_are_counted() {
    let mut events = EventQueue::with_limit(2);
    events.record(0, Playback::Live, "abcde".chars());
    assert_eq!(events.iter().map(|emitted| emitted.event).collect::<String>(), "de");
    assert_eq!(events.lost(), 3);
}
