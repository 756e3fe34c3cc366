//! Integer square roots without a division.
//!
//! An estimate is corrected against the exact remainder, so the result doesn't depend on the
//! method: a port may use any other that gives the nearest integer.

/// 2^30 / sqrt(x), for x from 1/4 to 1 in steps of 1/512. Between entries, a straight line is
/// within a factor of 1 ± 2^-17.
static INVERSE_ROOTS: [u32; 385] = {
    let (mut table, mut index) = ([0; 385], 0);
    while index < table.len() {
        table[index] = ((1u128 << 69) / (128 + index as u128)).isqrt() as u32;
        index += 1;
    }
    table
};

/// The integer nearest to the square root of `value`, which must be below 2^127.
#[inline]
pub(crate) const fn sqrt_rounded(value: u128) -> u64 {
    let low = value as u64;
    if value >> 64 != 0 {
        return wide_sqrt_rounded(value);
    }
    if low == 0 {
        return 0;
    }
    let halved_shift = low.leading_zeros() / 2;
    let (root, _) = estimate(low << (2 * halved_shift));
    settle(low, root >> (16 + halved_shift))
}

const fn wide_sqrt_rounded(value: u128) -> u64 {
    let halved_shift = 32 - value.leading_zeros() / 2;
    if halved_shift > 8 {
        let root = value.isqrt();
        return root as u64 + (value - root * root > root) as u64;
    }
    // Scaled up, the estimate is off by less than 2^7, which a second step mends.
    let (root, inverse) = estimate((value >> (2 * halved_shift)) as u64);
    let root = root >> (16 - halved_shift);
    let step = newton_step(value as u64, root, inverse) >> (16 + halved_shift);
    settle(value as u64, root.wrapping_add_signed(step))
}

/// For a `value` of 63 or 64 bits: its root to within 1/4, with 16 bits after the point, and about
/// 2^62 over that root.
#[inline]
const fn estimate(value: u64) -> (u64, u64) {
    let index = (value >> 55) as usize - 128;
    let (above, below) = (INVERSE_ROOTS[index] as u64, INVERSE_ROOTS[index + 1] as u64);
    let inverse = above - (((above - below) * ((value >> 39) & 0xffff)) >> 16);
    let root = ((value >> 32) * inverse) >> 30;
    ((root << 16).wrapping_add_signed(newton_step(value, root, inverse)), inverse)
}

/// (`value` - `root`²) / (2 `root`), with 16 bits after the point.
#[inline]
const fn newton_step(value: u64, root: u64, inverse: u64) -> i64 {
    ((remainder(value, root) >> 20) * inverse as i64) >> 27
}

/// `root` or `root + 1`, whichever is nearer. (root + 1/2)² = root² + root + 1/4, so none ties.
#[inline]
const fn settle(value: u64, root: u64) -> u64 {
    root + (remainder(value, root) > root as i64) as u64
}

/// `value` - `root`². It is small, so the low 64 bits of each are enough.
#[inline]
const fn remainder(value: u64, root: u64) -> i64 {
    value.wrapping_sub(root.wrapping_mul(root)) as i64
}

#[cfg(test)]
mod tests {
    use super::sqrt_rounded;
    use crate::Rng;

    #[test]
    fn every_width_and_table_entry_gives_the_nearest_root() {
        let mut rng = Rng::new(1);
        for (shift, entry) in (0..118).flat_map(|shift| (128..512).map(move |it| (shift, it))) {
            // An interval's ends and middle are where the straight line is best and worst.
            for within in [0, 1 << 63, u64::MAX, rng.next_u64()] {
                let value = (entry << 118 | u128::from(within) << 54) >> shift;
                let root = value.isqrt();
                let flip = root * root + root;
                let cases = [(root * root, root), (flip, root), (flip + 1, root + 1)];
                for (value, nearest) in cases {
                    assert_eq!(u128::from(sqrt_rounded(value)), nearest, "{value}");
                }
            }
        }
        assert_eq!([u64::MAX.into(), 1 << 64].map(sqrt_rounded), [1 << 32; 2]);
    }
}
