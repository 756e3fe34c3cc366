//! Clocks, rates per second and timers, at every tick rate and across changes of it.

use lockstride_math::{Fx, GameClock, GameTime, RateError, Rng, TickSpan, Timer, fx};

use crate::{any_fx, edges, through_bytes};

/// The ticks of one game second at each of `rates`.
fn spans(rates: &[u32]) -> Vec<TickSpan> {
    let (mut clock, mut spans) = (GameClock::new(1), Vec::new());
    for &rate in rates {
        clock.set_rate(rate).unwrap();
        for _ in 0..rate {
            spans.push(clock.span());
            clock.advance();
        }
    }
    assert_eq!(clock.tick(), spans.len() as u64);
    assert_eq!(clock.now(), GameTime::from_secs(rates.len() as u64));
    spans
}

fn total(spans: &[TickSpan], amount: Fx) -> Fx {
    spans.iter().map(|span| span.per_second(amount)).sum()
}

#[test]
fn ten_a_second_is_ten_after_any_second_at_any_rate() {
    for rate in 1..=240 {
        let spans = spans(&[rate, rate]);
        let second = &spans[rate as usize / 3..][..rate as usize];
        assert_eq!((total(second, fx!(10)), total(second, fx!(-0.1))), (fx!(10), fx!(-0.1)));
        assert_eq!(second.iter().map(|span| span.per_second_int(10)).sum::<i64>(), 10);
    }
}

#[test]
fn running_totals_are_exact_for_every_amount() {
    let mut rng = Rng::new(10);
    for rate in (1..=64).chain([240, 997, GameClock::MAX_RATE]) {
        let random: Vec<_> = (0..40).map(|_| any_fx(&mut rng, 63)).collect();
        let around_the_fast_path = (-20..3).map(|by| (1 << 43) + by).chain([i64::MIN]);
        let spans = spans(&[rate]);
        for amount in edges().chain(random).map(Fx::raw).chain(around_the_fast_path) {
            let mut total = 0;
            for (ticks, span) in (1..).zip(&spans) {
                total += i128::from(span.per_second_int(amount));
                assert_eq!(total, i128::from(amount) * ticks / i128::from(rate));
            }
        }
    }
}

#[test]
fn a_second_that_straddles_a_rate_change_is_exact() {
    assert_eq!(total(&spans(&[20, 60])[10..50], fx!(0.7)), fx!(0.7));
}

#[test]
fn ticks_cover_time_without_gaps() {
    assert!(spans(&[7, 60, 1, 1000]).windows(2).all(|pair| pair[0].end() == pair[1].start()));
}

#[test]
fn the_rate_changes_only_on_a_whole_second_and_within_range() {
    let mut clock = GameClock::new(2);
    assert_eq!(clock.set_rate(0), Err(RateError::OutOfRange(0)));
    clock.advance();
    assert_eq!((clock.set_rate(3), clock.set_rate(2)), (Err(RateError::NotOnWholeSecond), Ok(())));
    clock.advance();
    assert_eq!((clock.set_rate(3), clock.rate()), (Ok(()), 3));
    assert_eq!(GameClock::try_new(1001), Err(RateError::OutOfRange(1001)));
    assert_eq!([0, 5000].map(|rate| GameClock::new(rate).rate()), [1, 1000]);
}

#[test]
fn an_impossible_clock_is_refused() {
    let read = |fields: (u64, u32, u64, u32)| through_bytes::<GameClock>(&fields);
    assert_eq!(read((45, 20, 2, 5)).unwrap().now(), GameTime::from_millis(2250));
    let end = u64::MAX;
    for fields in [(0, 0, 0, 0), (20, 20, 0, 20), (1, 20, 2, 0), (9, 20, 0, 5), (end, 1, end, 0)] {
        assert_eq!(read(fields), None, "{fields:?}");
    }
}

#[test]
fn a_timer_fires_in_the_tick_that_reaches_it_whatever_the_rates() {
    let spans = spans(&[7, 60, 20, 1, 240, 13]);
    for period in [1, 50, 333, 1000, 2500].map(GameTime::from_millis) {
        let mut repeating = Timer::repeating(GameTime::ZERO, period);
        let mut once = Timer::once(GameTime::ZERO, period);
        let mut fired = 0;
        for &span in &spans {
            repeating = through_bytes(&repeating).unwrap();
            let times = repeating.poll(span);
            fired += u64::from(times);
            assert_eq!(fired, span.end().as_nanos() / period.as_nanos());
            assert_eq!(times, span.every(period));
            assert_eq!(once.poll(span) == 1, span.start() < period && period <= span.end());
        }
        assert!(repeating.is_running() && !once.is_running());
    }
}

#[test]
fn a_delay_of_whole_ticks_takes_that_many_from_any_start() {
    let spans = spans(&[60, 60]);
    for start in 0..60 {
        let mut timer = Timer::once(spans[start].start(), GameTime::from_millis(50));
        assert_eq!(spans[start..].iter().position(|&span| timer.poll(span) > 0), Some(2));
    }
}

#[test]
fn timers_can_be_postponed_skipped_or_stopped() {
    let (spans, second) = (spans(&[1; 5]), GameTime::from_secs(1));
    let mut timer = Timer::repeating(GameTime::ZERO, second);
    timer.postpone(second);
    assert_eq!((timer.poll(spans[0]), timer.remaining(second)), (0, Some(second)));
    assert_eq!((timer.poll(spans[4]), timer.due()), (4, Some(second * 6)));
    let mut timer = Timer::repeating(GameTime::ZERO, GameTime::ZERO);
    assert_eq!((timer.poll(spans[0]), timer), (1, Timer::STOPPED));
}

#[test]
fn a_cooldown_is_ready_again_without_a_poll() {
    let second = GameTime::from_secs(1);
    let reload = Timer::once(second, second);
    assert!(Timer::STOPPED.is_ready(GameTime::ZERO));
    assert_eq!([1, 2, 3].map(|at| reload.is_ready(second * at)), [false, true, true]);
}

#[test]
fn game_time_converts_and_saturates() {
    assert_eq!(GameTime::from_secs_fx(fx!(1.5)), GameTime::from_millis(1500));
    assert_eq!(GameTime::from_millis(2100).as_secs_fx(), fx!(2.1));
    assert_eq!([fx!(-1), Fx::MAX].map(GameTime::from_secs_fx), [GameTime::ZERO, GameTime::MAX]);
    assert_eq!(GameTime::from_secs(u64::MAX) + GameTime::from_secs(1), GameTime::MAX);
}
