//! Game time, rates per second and timers, while the tick rate changes.

use lockstride_math::{Fx, GameClock, GameTime, Timer};

use crate::digest::Digest;
use crate::samples;

pub(super) fn run(digest: &mut Digest) {
    conversions(digest);

    let amounts = samples::edge_numbers();
    let mut clock = GameClock::new(20);
    let period = GameTime::from_millis(333);
    let mut timers =
        [Timer::STOPPED, Timer::once(clock.now(), period), Timer::repeating(clock.now(), period)];
    for rate in [1, 7, 20, 60, 0, 144, GameClock::MAX_RATE, u32::MAX, 3] {
        digest.add(clock.set_rate(rate).is_ok());
        for _ in 0..clock.rate() {
            tick(digest, &clock, &amounts, &mut timers);
            clock.advance();
        }
        timers.iter_mut().for_each(|timer| timer.postpone(GameTime::from_nanos(rate.into())));
    }
}

fn tick(digest: &mut Digest, clock: &GameClock, amounts: &[Fx], timers: &mut [Timer]) {
    let span = clock.span();
    digest.add((clock, clock.tick(), clock.is_on_whole_second(), span.start(), span.end()));
    for &amount in amounts {
        let period = GameTime::from_nanos(amount.raw().unsigned_abs());
        digest.add((
            span.per_second(amount),
            span.per_second_int(amount.raw()),
            span.every(period),
        ));
    }
    for timer in timers {
        digest.add((timer.poll(span), timer.due(), timer.remaining(clock.now()), &timer));
    }
}

fn conversions(digest: &mut Digest) {
    for [a, b, _] in samples::triples(1_000) {
        let (count, factor) = (a.raw() as u64, b.raw() as u32);
        let (time, other) = (GameTime::from_nanos(count), GameTime::from_secs_fx(b));
        digest.add([GameTime::from_secs(count), GameTime::from_millis(count), other]);
        digest.add([time + other, time - other, time * factor]);
        digest.add((time.as_secs(), time.as_millis(), time.as_secs_fx(), time.as_secs_f64()));
    }
}
