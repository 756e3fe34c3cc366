//! The hand-off between threads.

use std::collections::BTreeSet;
use std::thread;

use lockstride_loop::{FixedStep, handoff};

use crate::{frame, ms, started};

#[test]
fn neither_side_waits_for_the_other() {
    // On one thread, any wait would be for ever.
    let (mut writer, mut reader) = handoff(0);
    let held = reader.latest();
    (1..=10).for_each(|count| writer.publish_copy(&count));
    assert_eq!(held, &0);

    let half_written = writer.stale_mut();
    *half_written = 11;
    assert!(reader.has_new_frame());
    assert_eq!(reader.latest(), &10);
    assert!(!reader.has_new_frame());
    assert_eq!(reader.latest(), &10);
}

#[test]
fn a_reader_sees_only_whole_frames_in_order_and_gets_the_last() {
    const FRAMES: u32 = 100_000;
    let (mut writer, mut reader) = handoff([0; 64]);
    let writing = thread::spawn(move || {
        for count in 1..=FRAMES {
            writer.stale_mut().fill(count);
            writer.publish();
        }
    });
    let mut newest = 0;
    while reader.is_connected() {
        let frame = reader.latest();
        assert!(frame[0] >= newest);
        newest = frame[0];
        assert_eq!(frame, &[newest; 64]);
    }
    assert_eq!(reader.latest(), &[FRAMES; 64]);
    writing.join().unwrap();
}

#[test]
fn three_buffers_are_reused_for_good() {
    let (mut writer, mut reader) = handoff(vec![0; 100]);
    let mut buffers = BTreeSet::new();
    for count in 0..50 {
        buffers.insert(writer.stale_mut().as_ptr());
        writer.publish_copy(&vec![count; 100]);
        if count % 3 == 0 {
            buffers.insert(reader.latest().as_ptr());
        }
    }
    assert_eq!(buffers.len(), 3);
}

#[test]
fn a_writer_learns_that_its_reader_is_gone() {
    let (writer, reader) = handoff(());
    assert!(writer.is_connected());
    drop(reader);
    assert!(!writer.is_connected());
}

#[test]
fn the_render_thread_carries_alpha_forward_until_the_next_tick_is_due() {
    let mut timing = started(FixedStep::lockstep(10));
    frame(&mut timing, ms(125));
    let running = timing.alpha_clock();
    assert_eq!([0, 125, 175, 900].map(|now| running.alpha_at(ms(now))), [0.25, 0.25, 0.75, 1.0]);

    timing.pause();
    assert_eq!(timing.alpha_clock().alpha_at(ms(900)), 0.25);
}
