//! `vectors.txt`, which ports to other languages check too, is what this crate computes.
//!
//! With `LOCKSTRIDE_EVERY_ANGLE` set, the line for all angles is computed too, which takes a minute.

use std::fmt::Write;

use lockstride_math::{Angle, Fx, GameClock, GameTime, Rng, TickSpan, Vec2};

const STORED: &str = include_str!("vectors.txt");

const HEADER: &str = "\
# Results that every port of lockstride-math must give. All values are 64-bit signed integers: an Fx's or an
# Angle's steps, nanoseconds, or 0 and 1. An operation gives two results, of which the second may be unused.
#   edges VALUES                       the values at which arithmetic tends to go wrong
#   case OPERATION ARGUMENTS = RESULTS
#   sweep OPERATION ARITY COUNT = SUM  the checksum of so many cases, drawn as in vectors.rs
#   angles STRIDE = SUM                the checksum of the sine of every so many of the 2^32 angles
#   print STEPS = TEXT, parse TEXT = STEPS or none
";

/// Each is used with both signs. An angle is the low 32 bits.
const EDGES: [i64; 19] = [
    0,
    1,
    2,
    3,
    0x7fff,
    0x8000,
    0xffff,
    0x1_0000,
    0x1_8000,
    180 << 16,
    1 << 29,
    1 << 30,
    (1 << 31) - 1,
    1 << 31,
    1 << 32,
    1 << 47,
    1 << 48,
    i64::MAX - 0x7fff,
    i64::MAX,
];
const SWEEP_CASES: u32 = 20_000;
const TEXTS: [&str; 14] = [
    "1.5",
    "-.25",
    "+1_000.",
    "0.1",
    "0.00000762939453125",
    "0.00000762939453124999999",
    "-140737488355327.99999",
    "140737488355327.999993",
    "99999999999999999999999",
    "_1",
    "1.2.3",
    "1,5",
    "1e3",
    "-",
];

type Operation = (&'static str, usize, fn(&[i64]) -> [i64; 2]);

const OPERATIONS: &[Operation] = &[
    ("fx.add", 2, |v| number(fx(v, 0) + fx(v, 1))),
    ("fx.sub", 2, |v| number(fx(v, 0) - fx(v, 1))),
    ("fx.mul", 2, |v| number(fx(v, 0) * fx(v, 1))),
    ("fx.div", 2, |v| number(fx(v, 0) / fx(v, 1))),
    ("fx.rem", 2, |v| number(fx(v, 0) % fx(v, 1))),
    ("fx.by_int", 2, |v| both(fx(v, 0) * v[1] as i32, fx(v, 0) / v[1] as i32)),
    ("fx.from_ratio", 2, |v| number(Fx::from_ratio(v[0], v[1]))),
    ("fx.int", 1, |v| [fx(v, 0).to_int().into(), Fx::from_int(v[0] as i32).raw()]),
    ("fx.abs_signum", 1, |v| both(fx(v, 0).abs(), fx(v, 0).signum())),
    ("fx.floor_ceil", 1, |v| both(fx(v, 0).floor(), fx(v, 0).ceil())),
    ("fx.trunc_fract", 1, |v| both(fx(v, 0).trunc(), fx(v, 0).fract())),
    ("fx.round_sqrt", 1, |v| both(fx(v, 0).round(), fx(v, 0).sqrt())),
    ("fx.clamp", 3, |v| number(fx(v, 0).clamp(fx(v, 1), fx(v, 2)))),
    ("fx.lerp", 3, |v| number(fx(v, 0).lerp(fx(v, 1), fx(v, 2)))),
    ("fx.mul_div", 3, |v| number(fx(v, 0).mul_div(fx(v, 1), fx(v, 2)))),
    ("fx.from_f64", 2, |v| number(Fx::from_f64(v[0] as f64 / (1_i64 << (v[1] & 31)) as f64))),
    ("angle.from", 1, |v| turns(Angle::from_degrees(fx(v, 0)), Angle::from_radians(fx(v, 0)))),
    ("angle.to", 1, |v| both(angle(v, 0).to_degrees(), angle(v, 0).to_radians())),
    ("angle.turns", 1, |v| {
        [Angle::from_turns(fx(v, 0)).raw().into(), angle(v, 0).to_turns().raw()]
    }),
    ("angle.sin_cos", 1, |v| both(angle(v, 0).sin(), angle(v, 0).cos())),
    ("angle.atan2", 2, |v| turns(Angle::atan2(fx(v, 0), fx(v, 1)), point(v, 0).angle())),
    ("angle.sub_mul", 2, |v| turns(angle(v, 0) - angle(v, 1), -angle(v, 0) * v[1] as i32)),
    ("angle.is_within", 3, |v| [angle(v, 0).is_within(angle(v, 2), angle(v, 1)).into(), 0]),
    ("angle.towards", 3, |v| {
        let (from, to) = (angle(v, 0), angle(v, 1));
        turns(from.lerp(to, fx(v, 2)), from.turn_towards(to, angle(v, 2)))
    }),
    ("vec2.products", 4, |v| both(point(v, 0).dot(point(v, 2)), point(v, 0).cross(point(v, 2)))),
    ("vec2.length", 2, |v| both(point(v, 0).length(), point(v, 0).length_squared())),
    ("vec2.distance", 4, |v| {
        both(point(v, 0).distance(point(v, 2)), point(v, 0).distance_squared(point(v, 2)))
    }),
    ("vec2.is_within", 5, |v| [point(v, 0).is_within(point(v, 2), fx(v, 4)).into(), 0]),
    ("vec2.scale", 4, |v| vector(point(v, 0) * fx(v, 2) - point(v, 0).abs() / fx(v, 3))),
    ("vec2.normalize", 2, |v| vector(point(v, 0).normalize())),
    ("vec2.with_length", 3, |v| vector(point(v, 0).with_length(fx(v, 2)))),
    ("vec2.clamp_length", 3, |v| vector(point(v, 0).clamp_length(fx(v, 2)))),
    ("vec2.move_towards", 5, |v| vector(point(v, 0).move_towards(point(v, 2), fx(v, 4)))),
    ("vec2.rotate", 3, |v| vector(point(v, 0).rotate(angle(v, 2)))),
    ("vec2.lerp", 5, |v| vector(point(v, 0).lerp(point(v, 2), fx(v, 4)))),
    ("vec2.clamp", 6, |v| vector(point(v, 0).clamp(point(v, 2), point(v, 4)))),
    ("rng.stream", 2, |v| {
        let mut rng = Rng::stream(v[0] as u64, v[1] as u64);
        [rng.next_u64() as i64, rng.fork().next_u32().into()]
    }),
    ("rng.range", 3, |v| {
        let mut rng = Rng::new(v[0] as u64);
        [rng.range(v[1]..v[2]), rng.range(v[1] as i32..v[2] as i32).into()]
    }),
    ("rng.fx", 3, |v| {
        let mut rng = Rng::new(v[0] as u64);
        [rng.range(fx(v, 1)..fx(v, 2)).raw(), rng.fraction().raw() + i64::from(rng.angle().raw())]
    }),
    ("rng.chance", 3, |v| {
        let mut rng = Rng::new(v[0] as u64);
        [rng.chance(fx(v, 1)).into(), rng.odds(v[1] as u32 & 7, v[2] as u32 & 7).into()]
    }),
    ("rng.shuffle", 1, |v| {
        let (mut rng, mut digits) = (Rng::new(v[0] as u64), [1, 2, 3, 4, 5, 6, 7]);
        rng.shuffle(&mut digits);
        [digits.iter().fold(0, |all, digit| all * 10 + digit), *rng.choose(&digits).unwrap()]
    }),
    ("time.add_sub", 2, |v| times(time(v, 0) + time(v, 1), time(v, 0) - time(v, 1))),
    ("time.millis_mul", 2, |v| {
        times(GameTime::from_millis(v[0].max(0) as u64), time(v, 0) * (v[1] as i32).max(0) as u32)
    }),
    ("time.seconds", 1, |v| {
        [GameTime::from_secs_fx(fx(v, 0)).as_nanos() as i64, time(v, 0).as_secs_fx().raw()]
    }),
    ("span.per_second", 3, |v| [span(v).per_second(fx(v, 2)).raw(), span(v).per_second_int(v[2])]),
    ("span.every", 3, |v| [span(v).end().as_nanos() as i64, span(v).every(time(v, 2)).into()]),
];

fn fx(values: &[i64], at: usize) -> Fx {
    Fx::from_raw(values[at])
}

fn angle(values: &[i64], at: usize) -> Angle {
    Angle::from_raw(values[at] as i32)
}

fn point(values: &[i64], at: usize) -> Vec2 {
    Vec2::new(fx(values, at), fx(values, at + 1))
}

fn time(values: &[i64], at: usize) -> GameTime {
    GameTime::from_nanos(values[at] as u64)
}

/// One of the first 512 ticks, at any rate.
fn span(values: &[i64]) -> TickSpan {
    let mut clock = GameClock::new((values[1] as u64 % 1000) as u32 + 1);
    (0..values[0] & 511).for_each(|_| clock.advance());
    clock.span()
}

fn number(value: Fx) -> [i64; 2] {
    [value.raw(), 0]
}

fn both(first: Fx, second: Fx) -> [i64; 2] {
    [first.raw(), second.raw()]
}

fn vector(value: Vec2) -> [i64; 2] {
    both(value.x, value.y)
}

fn turns(first: Angle, second: Angle) -> [i64; 2] {
    [first.raw().into(), second.raw().into()]
}

fn times(first: GameTime, second: GameTime) -> [i64; 2] {
    [first.as_nanos() as i64, second.as_nanos() as i64]
}

/// An edge, or a value of any magnitude.
fn draw(rng: &mut Rng, edges: &[i64]) -> i64 {
    let (kind, bits) = (rng.next_u64(), rng.next_u64());
    match kind & 64 {
        0 => edges[(bits % edges.len() as u64) as usize],
        _ => bits as i64 >> (kind & 63),
    }
}

fn checksum(results: impl Iterator<Item = i64>) -> i64 {
    results.fold(0, |sum: i64, result| (sum.rotate_left(5) ^ result).wrapping_mul(0x0100_0000_01b3))
}

fn spaced(values: &[i64]) -> String {
    values.iter().map(i64::to_string).collect::<Vec<_>>().join(" ")
}

fn angles_line(stride: usize) -> String {
    let sines = (i32::MIN..=i32::MAX).step_by(stride).map(|raw| Angle::from_raw(raw).sin().raw());
    format!("angles {stride} = {}", checksum(sines))
}

fn computed() -> Result<String, std::fmt::Error> {
    let edges: Vec<_> =
        EDGES.into_iter().chain(EDGES[1..].iter().map(|edge| -edge)).chain([i64::MIN]).collect();
    let mut text = format!("{HEADER}edges {}\n", spaced(&edges));
    for &(name, arity, operation) in OPERATIONS {
        let mut rng = Rng::new(1);
        let mut case = || (0..arity).map(|_| draw(&mut rng, &edges)).collect::<Vec<_>>();
        let sum = checksum((0..SWEEP_CASES).flat_map(|_| operation(&case())));
        for values in [(); 4].map(|()| case()) {
            writeln!(text, "case {name} {} = {}", spaced(&values), spaced(&operation(&values)))?;
        }
        writeln!(text, "sweep {name} {arity} {SWEEP_CASES} = {sum}")?;
    }
    for edge in edges {
        writeln!(text, "print {edge} = {}", Fx::from_raw(edge))?;
    }
    for decimal in TEXTS {
        let steps = decimal.parse::<Fx>().map_or("none".into(), |value| value.raw().to_string());
        writeln!(text, "parse {decimal} = {steps}")?;
    }
    let every_angle = match std::env::var_os("LOCKSTRIDE_EVERY_ANGLE") {
        Some(_) => angles_line(1),
        None => STORED.lines().last().unwrap_or_default().into(),
    };
    writeln!(text, "{}\n{}\n{every_angle}", angles_line(1 << 16), angles_line(4099))?;
    Ok(text)
}

#[test]
fn the_shared_vectors_are_what_this_crate_computes() {
    let computed = computed().unwrap();
    if !computed.lines().eq(STORED.lines()) {
        let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/vectors.txt");
        std::fs::write(path, computed).unwrap();
        panic!("vectors.txt differs from {path}; a line may be added, but none may ever change");
    }
}
