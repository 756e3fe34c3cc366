//! Inputs for the workloads: the edges where targets tend to differ, values of every size, and a map.

use lockstride_math::{Fx, Rng, Vec2, fx};
use lockstride_world::map::Map;

/// Numbers beside each point where rounding, word size or saturation changes, with both signs.
pub(crate) fn edge_numbers() -> Vec<Fx> {
    let powers = [1, 15, 16, 24, 31, 32, 39, 40, 47, 48, 53, 62].map(|bits| 1_i64 << bits);
    let others = [3 << 15, Fx::PI.raw(), i64::MAX.isqrt(), i64::MAX - 1];
    let beside = powers.into_iter().chain(others).flat_map(|raw| [raw - 1, raw, raw + 1]);
    beside.flat_map(|raw| [raw, -raw]).chain([0, i64::MIN]).map(Fx::from_raw).collect()
}

/// A number whose count of digits is as likely to be small as large.
pub(crate) fn any_number(rng: &mut Rng) -> Fx {
    Fx::from_raw(rng.next_u64() as i64 >> rng.range(0..64_u32))
}

/// Every pair of edges, and then `random` pairs of any size. A third number goes with each pair.
pub(crate) fn triples(random: u32) -> Vec<[Fx; 3]> {
    let (edges, mut rng) = (edge_numbers(), Rng::new(1));
    let mut triples = Vec::new();
    for &a in &edges {
        triples.extend(edges.iter().map(|&b| [a, b, *rng.choose(&edges).unwrap_or(&a)]));
    }
    triples.extend((0..random).map(|_| [(); 3].map(|()| any_number(&mut rng))));
    triples
}

/// Scattered rocks, and a wall down the middle with one gate. Its rows don't fill whole words.
pub(crate) fn map() -> Map {
    let mut rng = Rng::new(0);
    let is_open = |x, y| {
        let (wall, road) = ((62..66).contains(&x), (54..66).contains(&y));
        if wall { road } else { (42..78).contains(&y) || !rng.odds(1, 25) }
    };
    Map::from_fn(131, 120, is_open).expect("the size is within the limit")
}

/// A point on the [`map`], or just off it.
pub(crate) fn point(rng: &mut Rng) -> Vec2 {
    Vec2::new(rng.range(fx!(-1)..fx!(132)), rng.range(fx!(-1)..fx!(121)))
}
