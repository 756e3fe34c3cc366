//! The generator's stream, and the fairness of what is drawn from it.

use std::collections::{BTreeMap, BTreeSet};

use lockstride_math::{Fx, Rng, fx};
use rand_xoshiro::Xoshiro256StarStar;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::through_bytes;

/// Checks that `draw` gives exactly these outcomes, each within four deviations of its share.
#[track_caller]
fn assert_shares<T: Ord + std::fmt::Debug>(
    mut draw: impl FnMut(&mut Rng) -> T,
    weights: &[(T, u32)],
) {
    const DRAWS: f64 = 30_000.0;
    let (mut rng, mut counts) = (Rng::new(9), BTreeMap::new());
    for _ in 0..DRAWS as u32 {
        *counts.entry(draw(&mut rng)).or_insert(0.0) += 1.0;
    }
    assert_eq!(counts.len(), weights.len(), "{counts:?}");
    let total: u32 = weights.iter().map(|(_, weight)| weight).sum();
    for (outcome, weight) in weights {
        let expected = DRAWS * f64::from(*weight) / f64::from(total);
        assert!(f64::abs(counts[outcome] - expected) < 4.0 * expected.sqrt(), "{counts:?}");
    }
}

#[test]
fn the_stream_is_xoshiro256_star_star() {
    for seed in [0, 1, u64::MAX] {
        let (mut ours, mut oracle) = (Rng::new(seed), Xoshiro256StarStar::seed_from_u64(seed));
        assert!((0..1000).all(|_| ours.next_u64() == oracle.next_u64()));
    }
}

#[test]
fn ranges_are_even_and_keep_their_bounds() {
    assert_shares(|rng| rng.range(-1..2), &[(-1, 1), (0, 1), (1, 1)]);
    assert_shares(|rng| rng.range(254..=u8::MAX), &[(254, 1), (255, 1)]);
    assert_shares(|rng| rng.range(-Fx::EPSILON..=Fx::EPSILON).raw(), &[(-1, 1), (0, 1), (1, 1)]);
    assert_shares(|rng| rng.range(i64::MIN..=i64::MAX) < 0, &[(false, 1), (true, 1)]);
}

#[test]
fn a_range_of_three_quarters_of_all_values_has_no_bias() {
    // Without redrawing, a product would favour multiples of 3, and a remainder the first third.
    assert_shares(|rng| rng.range(0..3u64 << 62) % 3, &[(0, 1), (1, 1), (2, 1)]);
    assert_shares(|rng| rng.range(0..3u64 << 62) >> 62, &[(0, 1), (1, 1), (2, 1)]);
}

#[test]
fn chances_and_choices_follow_their_odds() {
    assert_shares(|rng| rng.chance(fx!(0.25)), &[(true, 1), (false, 3)]);
    assert_shares(|rng| (rng.chance(Fx::ZERO), rng.chance(Fx::ONE)), &[((false, true), 1)]);
    assert_shares(|rng| rng.odds(1, 3), &[(true, 1), (false, 2)]);
    assert_shares(|rng| *rng.choose(&['a', 'b']).unwrap(), &[('a', 1), ('b', 1)]);
    assert_shares(|rng| *rng.choose_weighted(&[0, 1, 0, 3], |it| *it).unwrap(), &[(1, 1), (3, 3)]);
}

#[test]
fn a_shuffle_gives_every_order_equally() {
    let orders = [*b"abc", *b"acb", *b"bac", *b"bca", *b"cab", *b"cba"];
    let shuffled = |rng: &mut Rng| {
        let mut items = *b"abc";
        rng.shuffle(&mut items);
        items
    };
    assert_shares(shuffled, &orders.map(|order| (order, 1)));
}

#[test]
fn nothing_to_draw_from_draws_nothing() {
    let mut rng = Rng::new(1);
    assert_eq!((rng.range(0..0u8), rng.range(fx!(2)..=fx!(1))), (0, fx!(2)));
    assert_eq!((rng.choose::<u8>(&[]), rng.choose_weighted(&[1], |_| 0)), (None, None));
    assert_eq!(rng, Rng::new(1));
}

#[test]
fn neighbouring_seeds_streams_and_forks_share_no_values() {
    let mut all: Vec<_> = (0..400).map(|it| Rng::stream(it / 20, it % 20)).collect();
    all.extend(all.clone().iter_mut().map(Rng::fork));
    let values = all.iter_mut().flat_map(|rng| [(); 20].map(|()| rng.next_u64()));
    assert_eq!(values.collect::<BTreeSet<_>>().len(), 800 * 20);
}

#[test]
fn a_restored_generator_goes_on_alike_and_a_stuck_one_is_refused() {
    let mut rng = Rng::new(1);
    rng.next_u64();
    assert_eq!(through_bytes::<Rng>(&rng).unwrap().next_u64(), rng.next_u64());
    assert_eq!(through_bytes::<Rng>(&[0u64; 4]), None);
}
