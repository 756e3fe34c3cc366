//! Snapping frame times to the display's rate.

use std::time::Duration;

use lockstride_loop::FixedStep;

use crate::{frame, ms, started};

const PERIOD: Duration = Duration::from_nanos(16_666_667);

/// The clock at a display's refresh number `count`, read up to 2 ms late.
fn reading(period: Duration, count: u32) -> Duration {
    period * count + Duration::from_micros(u64::from(count) * 7919 % 2000)
}

fn snapping() -> FixedStep {
    let mut timing = started(FixedStep::lockstep(60));
    timing.snap_to_display(Some(PERIOD));
    timing
}

#[test]
fn a_jittery_clock_gives_one_tick_in_every_frame() {
    let uneven_frames = |mut timing: FixedStep| {
        let mut ticks_in = |count| frame(&mut timing, reading(PERIOD, count) - ms(1)).len();
        (1..1000).filter(|&count| ticks_in(count) != 1).count()
    };
    assert!(uneven_frames(started(FixedStep::lockstep(60))) > 50);
    assert_eq!(uneven_frames(snapping()), 0);
}

#[test]
fn drift_stays_within_a_period_on_a_display_that_is_off_its_rate() {
    for true_period in [16_683_350, 16_393_442, 20_000_000].map(Duration::from_nanos) {
        let mut timing = snapping();
        for count in 1..20_000 {
            let now = reading(true_period, count);
            timing.begin_frame(now);
            assert!(timing.time_owed().abs_diff(now) <= PERIOD, "at {now:?}");
        }
    }
}

#[test]
fn a_missed_refresh_snaps_and_an_odd_frame_time_does_not() {
    let mut timing = snapping();
    timing.begin_frame(ms(34));
    assert_eq!(timing.time_owed(), PERIOD * 2);
    timing.begin_frame(ms(34 + 25));
    timing.begin_frame(ms(34 + 25 + 2));
    assert_eq!(timing.time_owed(), PERIOD * 2 + ms(27));
}
