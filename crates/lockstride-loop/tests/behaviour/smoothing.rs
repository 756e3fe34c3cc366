//! Corrections glide, and nothing else is delayed.

use lockstride_loop::{DrawTime, Smoother};

use crate::ms;

/// Draws one unit in frames of 10 ms, with 4 to a tick. `track` gives the frame's count of rollbacks,
/// the unit's id, and its position after any tick.
fn drawn(track: impl Fn(u64, u64) -> (u64, char, f32)) -> Vec<f32> {
    let mut smoother = Smoother::new(ms(50), 10.0);
    let draw = |frame: u64| {
        let tick = frame / 4 + 1;
        let (rollbacks, id, current) = track(frame, tick);
        smoother.begin_frame(DrawTime::new(
            tick,
            (frame % 4) as f32 / 4.0,
            ms(10 * frame),
            rollbacks,
        ));
        smoother.place(3, id, [track(frame, tick - 1).2], [current])[0]
    };
    (0..100).map(draw).collect()
}

#[test]
fn a_correction_glides_and_is_over_soon() {
    let xs = drawn(
        |frame, tick| if frame < 20 { (0, 'a', tick as f32) } else { (1, 'a', tick as f32 + 3.0) },
    );
    assert!(xs.windows(2).all(|pair| (0.25..0.7).contains(&(pair[1] - pair[0]))), "{xs:?}");
    assert_eq!(xs[99], 99.0 / 4.0 + 3.0);
}

#[test]
fn a_unit_that_rollbacks_leave_alone_is_drawn_where_it_is() {
    let xs = drawn(|frame, tick| (frame, 'a', tick as f32));
    assert!((0..).zip(xs).all(|(frame, x)| x == frame as f32 / 4.0));
}

#[test]
fn a_far_correction_a_teleport_and_another_unit_in_the_slot_jump() {
    for after in [(1, 'a', 11.0), (0, 'a', 3.0), (1, 'b', 3.0)] {
        assert_eq!(drawn(|frame, _| if frame < 20 { (0, 'a', 0.0) } else { after })[20], after.2);
    }
}
