//! `Fx::sqrt` against the `fixed` crate's on the same format, and the cost of other operations.

use std::hint::black_box;

use bench_harness::{Report, Target, compare, cpu_time, interleave, ns_each};
use fixed::types::I48F16;
use lockstride_math::{Angle, Fx, GameClock, Rng, Vec2};

const COUNT: usize = 100_000;
const ROUNDS: usize = 21;

pub(crate) fn measure(report: &mut Report) {
    // Up to 2^25 lie the squared distances on the largest map.
    square_roots(report, "fx_sqrt", &values(41));
    square_roots(report, "fx_sqrt_whole_range", &values(63));

    let values = values(28);
    let across = black_box(Fx::from_int(100));
    let span = black_box(GameClock::new(60).span());
    let mut cost = |name, time| report.figure(name, time, "ns per call");
    cost("fx_sin", time_each(&values, |it| Angle::from_degrees(it).sin().raw()));
    cost("fx_atan2", time_each(&values, |it| Angle::atan2(it, across).raw().into()));
    cost("vec2_length", time_each(&values, |it| Vec2::new(it, across).length().raw()));
    cost("vec2_normalize", time_each(&values, |it| Vec2::new(it, across).normalize().x.raw()));
    cost("per_second", time_each(&values, |it| span.per_second(it).raw()));
}

fn square_roots(report: &mut Report, name: &str, values: &[Fx]) {
    let ours = |value: Fx| value.sqrt().raw();
    let peer = |value: Fx| I48F16::from_bits(value.raw()).sqrt().to_bits();
    let costs = compare(ROUNDS, || sum(values, ours), || sum(values, peer));
    report.ratio(&format!("{name}_vs_fixed"), costs.speedup(), Target::AtLeast(3.0));
    report.figure(name, ns_each(costs.ours, COUNT), "ns per call");
    report.figure(&format!("{name}_of_fixed"), ns_each(costs.peer, COUNT), "ns per call");
    // The peer rounds down, and we round to the nearest.
    let agree = values.iter().all(|&value| matches!(ours(value) - peer(value), 0 | 1));
    report.check(&format!("{name}_agrees"), agree);
}

/// Random values below 2^`bits` steps.
fn values(bits: u32) -> Vec<Fx> {
    let mut rng = Rng::new(1);
    (0..COUNT).map(|_| Fx::from_raw((rng.next_u64() >> (64 - bits)) as i64)).collect()
}

fn time_each(values: &[Fx], operation: impl Fn(Fx) -> i64) -> f64 {
    let [time] = interleave(ROUNDS, [&mut || cpu_time(|| sum(values, &operation))]);
    ns_each(time, COUNT)
}

fn sum(values: &[Fx], operation: impl Fn(Fx) -> i64) -> i64 {
    black_box(values).iter().fold(0, |sum, &value| sum.wrapping_add(operation(value)))
}
