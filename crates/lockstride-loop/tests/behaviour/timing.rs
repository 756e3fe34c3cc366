//! The fixed-step stepper.

use std::time::Duration;

use lockstride_loop::{FixedStep, Playback, Speed};
use proptest::prelude::*;

use crate::{frame, ms, seeded, started};

#[test]
fn sixty_hertz_for_a_day_gives_exactly_5_184_000_ticks() {
    let day = Duration::from_secs(24 * 60 * 60);
    let mut timing = started(FixedStep::offline(60));
    let (mut now, mut game_time) = (Duration::ZERO, Duration::ZERO);
    while now < day {
        now = (now + Duration::from_nanos(230_000_017)).min(day);
        timing.begin_frame(now);
        while let Some(step) = timing.take_tick() {
            game_time += step.duration();
        }
    }
    assert_eq!(timing.stats().ticks(), 5_184_000);
    assert_eq!((game_time, timing.time_owed()), (day, Duration::ZERO));
}

#[test]
fn the_first_frame_only_sets_the_origin() {
    let mut timing = FixedStep::lockstep(20);
    assert_eq!(frame(&mut timing, ms(1_000_000)).len(), 0);
    assert_eq!(frame(&mut timing, ms(1_000_050)).len(), 1);
}

#[test]
fn a_clock_that_stands_still_or_slips_back_adds_no_time() {
    let mut timing = started(FixedStep::lockstep(20));
    assert_eq!(frame(&mut timing, ms(125)).len(), 2);
    for now in [125, 125, 40, 125, 30, 125] {
        assert_eq!(frame(&mut timing, ms(now)).len(), 0);
        assert_eq!(timing.end_frame(), 0.5);
    }
    assert_eq!(frame(&mut timing, ms(150)).len(), 1);
}

#[test]
fn a_clock_that_is_reset_is_followed_from_there() {
    let mut timing = FixedStep::lockstep(20);
    timing.begin_frame(ms(3_600_000));
    assert_eq!(frame(&mut timing, ms(0)).len(), 0);
    assert_eq!(frame(&mut timing, ms(50)).len(), 1);
}

#[test]
fn offline_play_drops_what_a_frame_cannot_catch_up_with() {
    let mut timing = started(FixedStep::offline(20));
    assert_eq!(frame(&mut timing, ms(10_025)).len(), 5);
    assert_eq!((timing.ticks_owed(), timing.end_frame()), (0, 0.5));
    assert_eq!(timing.stats().dropped_time(), ms(9_750));
}

#[test]
fn lockstep_bounds_each_frame_and_never_drops_a_tick() {
    let mut timing = started(FixedStep::lockstep(20));
    timing.set_max_ticks_per_frame(Some(64));
    let counts: Vec<_> = (0..5).map(|_| frame(&mut timing, ms(10_000)).len()).collect();
    assert_eq!(counts, [64, 64, 64, 8, 0]);
    assert_eq!(timing.stats().dropped_time(), Duration::ZERO);
}

#[test]
fn the_default_bound_leaves_room_for_high_rates_and_speeds() {
    let mut timing = started(FixedStep::offline(1000));
    timing.set_speed(Speed::from_percent(800));
    assert_eq!(frame(&mut timing, ms(33)).len(), 264);
}

#[test]
fn the_largest_delta_at_the_largest_rate_and_speed_is_harmless() {
    for mut timing in [FixedStep::offline(u32::MAX), FixedStep::lockstep(u32::MAX)] {
        timing.set_speed(Speed::from_ppm(u32::MAX));
        timing.set_max_ticks_per_frame(Some(3));
        for now in [Duration::ZERO, Duration::MAX, Duration::ZERO, Duration::MAX] {
            timing.add_ticks(u64::MAX);
            assert_eq!(frame(&mut timing, now).len(), 3);
            timing.set_time_owed(Duration::MAX);
            timing.set_rate(1);
            assert!(timing.time_owed() > ms(1_000_000));
            timing.set_rate(u32::MAX);
            assert_eq!(timing.end_frame(), 1.0);
        }
        assert!(timing.stats().mean_frame_time() > ms(1_000_000));
    }
}

#[test]
#[should_panic(expected = "at least one tick a second")]
fn a_rate_of_zero_is_refused() {
    FixedStep::offline(0);
}

#[test]
fn alpha_holds_while_a_tick_is_blocked_and_lockstep_then_makes_it_up() {
    let mut timing = started(FixedStep::lockstep(20));
    for now in [60, 90, 120, 150] {
        timing.begin_frame(ms(now));
        timing.block();
        assert_eq!((timing.take_tick(), timing.is_blocked()), (None, true));
        assert_eq!(timing.end_frame(), 1.0);
    }
    assert_eq!(frame(&mut timing, ms(175)).len(), 3);
    assert_eq!((timing.end_frame(), timing.stats().blocked_time()), (0.5, ms(115)));
}

#[test]
fn offline_play_does_not_rush_after_a_block() {
    let mut timing = started(FixedStep::offline(20));
    timing.begin_frame(ms(200));
    timing.block();
    assert_eq!(frame(&mut timing, ms(210)).len(), 1);
}

#[test]
fn ticks_far_behind_are_marked_as_catching_up() {
    let mut timing = started(FixedStep::lockstep(20));
    assert!(frame(&mut timing, ms(200)).iter().all(|step| step.playback() == Playback::Live));

    timing.set_max_ticks_per_frame(Some(100));
    let marks: Vec<_> = frame(&mut timing, ms(1_200)).iter().map(|step| step.playback()).collect();
    assert_eq!(marks[..14], [Playback::CatchingUp; 14]);
    assert_eq!(marks[14..], [Playback::Live; 6]);
}

#[test]
fn debt_can_be_added_forgiven_and_replaced() {
    let mut timing = started(FixedStep::lockstep(20));
    timing.begin_frame(ms(110));
    timing.add_ticks(10);
    assert_eq!(timing.ticks_owed(), 12);
    timing.forgive_ticks(99);
    assert_eq!((timing.time_owed(), timing.until_next_tick()), (ms(10), Some(ms(40))));
    timing.set_time_owed(ms(50));
    assert_eq!((timing.ticks_owed(), timing.until_next_tick()), (1, Some(ms(0))));
}

#[test]
fn a_pause_stops_game_time_and_a_single_step_runs_one_tick() {
    let mut timing = started(FixedStep::lockstep(20));
    frame(&mut timing, ms(25));
    timing.pause();
    assert_eq!(frame(&mut timing, ms(5_000)).len(), 0);
    assert_eq!((timing.end_frame(), timing.until_next_tick()), (0.5, None));

    timing.single_step();
    assert_eq!(frame(&mut timing, ms(6_000)).len(), 1);
    assert_eq!(timing.end_frame(), 1.0);
    assert_eq!(frame(&mut timing, ms(7_000)).len(), 0);

    timing.resume();
    assert_eq!(frame(&mut timing, ms(7_024)).len(), 0);
    assert_eq!(frame(&mut timing, ms(7_025)).len(), 1);
}

#[test]
fn a_rate_change_within_a_frame_keeps_the_game_time_owed() {
    let mut timing = started(FixedStep::lockstep(20));
    timing.begin_frame(ms(250));
    assert_eq!(timing.take_tick().map(|step| step.duration()), Some(ms(50)));
    timing.set_rate(10);
    let rest: Vec<_> = std::iter::from_fn(|| timing.take_tick()).map(|s| s.duration()).collect();
    assert_eq!(rest, [ms(100); 2]);
}

#[test]
fn game_time_stays_exact_when_the_rate_changes_every_second() {
    let rates = [7, 60, 13, 20, 144, 3];
    let mut timing = started(FixedStep::lockstep(rates[0]));
    let (mut seconds, mut game_time) = (0, Duration::ZERO);
    for now in (0..=60_000).step_by(16) {
        timing.begin_frame(ms(now));
        while let Some(step) = timing.take_tick() {
            game_time += step.duration();
            if game_time.subsec_nanos() == 0 {
                seconds += 1;
                timing.set_rate(rates[seconds % rates.len()]);
            }
        }
    }
    assert_eq!((game_time, timing.stats().ticks()), (ms(60_000), 2_470));
}

#[test]
fn statistics_describe_the_recent_frames() {
    let mut timing = started(FixedStep::offline(20));
    assert_eq!(timing.stats().frames_per_second(), 0.0);
    assert_eq!(timing.stats().frame_time_percentile(99), Duration::ZERO);

    let mut now = 0;
    for time in [[200; 50].as_slice(), &[9; 127], &[137]].concat() {
        now += time;
        frame(&mut timing, ms(now));
    }
    let stats = timing.stats();
    assert_eq!((stats.frames(), stats.ticks()), (179, now / 50));
    assert_eq!(stats.mean_frame_time(), ms(10));
    assert_eq!([0, 99, 100].map(|p| stats.frame_time_percentile(p)), [ms(9), ms(9), ms(137)]);
    assert!((stats.frames_per_second() - 100.0).abs() < 0.01);
}

#[derive(Clone, Debug)]
enum Meddling {
    Nothing,
    Block,
    Forgive,
    Owe(u64),
    Rate(u32),
    Speed(u32),
    Pause,
    Resume,
    SingleStep,
}

fn meddling() -> impl Strategy<Value = Meddling> {
    let plain = [
        Meddling::Nothing,
        Meddling::Block,
        Meddling::Forgive,
        Meddling::Pause,
        Meddling::Resume,
        Meddling::SingleStep,
    ];
    prop_oneof![
        6 => proptest::sample::select(plain.to_vec()),
        1 => (0..200_u64).prop_map(Meddling::Owe),
        1 => (1..200_u32).prop_map(Meddling::Rate),
        1 => (0..400_u32).prop_map(Meddling::Speed),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_speed_that_changes_every_frame_builds_up_no_error(
        rate in 1..240_u32,
        frames in proptest::collection::vec((0..40_000_000_u64, 0..3_000_000_u32), 1..300),
    ) {
        let mut timing = started(FixedStep::lockstep(rate));
        let (mut now, mut game_fs) = (Duration::ZERO, 0);
        for (ns, ppm) in frames {
            now += Duration::from_nanos(ns);
            game_fs += u128::from(ns) * u128::from(ppm);
            timing.set_speed(Speed::from_ppm(ppm));
            frame(&mut timing, now);
            let ticks = timing.stats().ticks() + timing.ticks_owed();
            prop_assert_eq!(u128::from(ticks), game_fs * u128::from(rate) / 10_u128.pow(15));
        }
    }

    #[test]
    fn the_next_tick_comes_at_the_nanosecond_announced(
        rate in 1..1000_u32,
        ppm in 1..5_000_000_u32,
        start_ns in 0..1_000_000_u64,
    ) {
        let mut timing = started(FixedStep::lockstep(rate));
        timing.set_speed(Speed::from_ppm(ppm));
        let now = Duration::from_nanos(start_ns);
        frame(&mut timing, now);
        let due = now + timing.until_next_tick().unwrap();
        prop_assert_eq!(frame(&mut timing, due - Duration::from_nanos(1)).len(), 0);
        prop_assert_eq!(frame(&mut timing, due).len(), 1);
    }

    #[test]
    fn motion_never_runs_backwards(
        offline: bool,
        snap: bool,
        frames in proptest::collection::vec((-30..90_i64, meddling()), 1..200),
    ) {
        let mut timing = if offline { FixedStep::offline(20) } else { FixedStep::lockstep(20) };
        timing.snap_to_display(snap.then_some(ms(16)));
        let (mut now, mut drawn) = (10_000_u64, (0, 0.0));
        for (delta, meddling) in frames {
            now = now.saturating_add_signed(delta);
            timing.begin_frame(ms(now));
            match meddling {
                Meddling::Nothing => {}
                Meddling::Block => timing.block(),
                Meddling::Forgive => timing.forgive_ticks(u64::MAX),
                Meddling::Owe(time) => timing.set_time_owed(ms(time)),
                Meddling::Rate(rate) => timing.set_rate(rate),
                Meddling::Speed(percent) => timing.set_speed(Speed::from_percent(percent)),
                Meddling::Pause => timing.pause(),
                Meddling::Resume => timing.resume(),
                Meddling::SingleStep => timing.single_step(),
            }
            while timing.take_tick().is_some() {}
            let next = (timing.stats().ticks(), timing.end_frame());
            prop_assert!((0.0..=1.0).contains(&next.1));
            prop_assert!(next >= drawn, "{next:?} is drawn after {drawn:?}");
            drawn = next;
        }
    }
}
