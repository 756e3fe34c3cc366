//! Straight jumps along the rows of a bit grid, 64 nodes at a time.

use crate::map::BitGrid;

/// The rows of a grid as one string of bits, in which the clear bits that end a row also stop a
/// jump backwards off the start of the next.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<'a> {
    /// The same words, shifted by a row each: equally long, so one check covers all three.
    above: &'a [u64],
    own: &'a [u64],
    below: &'a [u64],
    row_bits: i32,
}

impl<'a> Lanes<'a> {
    #[inline(always)]
    pub(crate) fn of(grid: &'a BitGrid) -> Self {
        let (words, stride) = grid.words();
        let count = words.len() - 2 * stride;
        let from_row = |row: usize| &words[row * stride..][..count];
        Self {
            above: from_row(0),
            own: from_row(1),
            below: from_row(2),
            row_bits: stride as i32 * 64,
        }
    }

    /// `x` and `y` may lie one beyond the grid.
    #[inline(always)]
    pub(crate) fn is_set(self, y: i32, x: i32) -> bool {
        let bit = (y * self.row_bits + x) as u32;
        self.own.get(bit as usize / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    /// The steps along row `y` from `x` to the first wall (`false`), or to the first node past the
    /// end of a wall in a neighbouring row (`true`).
    #[inline(always)]
    pub(crate) fn scan<const SIGN: i32>(self, y: i32, x: i32) -> (i32, bool) {
        let start = (y * self.row_bits + x) as u32;
        let mut word = start as usize / 64;
        let mut ahead = if SIGN > 0 { !1 << (start % 64) } else { (1 << (start % 64)) - 1 };
        let (mut last_up, mut last_down) = (0, 0);
        let behind = |bits: u64, last: u64| {
            if SIGN > 0 { bits << 1 | last >> 63 } else { bits >> 1 | last << 63 }
        };
        while let Some(&own) = self.own.get(word) {
            let (up, down) = (self.above[word], self.below[word]);
            let stops =
                (up & !behind(up, last_up) | down & !behind(down, last_down) | !own) & ahead;
            if stops != 0 {
                let bit = if SIGN > 0 { stops.trailing_zeros() } else { stops.ilog2() };
                let end = word as u32 * 64 + bit;
                return ((end as i32 - start as i32) * SIGN, own >> bit & 1 == 1);
            }
            word = word.wrapping_add_signed(SIGN as isize);
            (ahead, last_up, last_down) = (u64::MAX, up, down);
        }
        // Backwards off the first row.
        (x + 1, false)
    }
}
