//! The bits of an `IdSet`: the lengths of its runs and of the gaps between them, Rice-coded.
//!
//! An empty set is no bytes. Any other is, from the lowest bit of the first byte and padded with
//! zeros:
//!
//! | field | code |
//! | --- | --- |
//! | newest generation + 1, number of runs, first slot + 1 | gamma, each |
//! | shift for lengths + 1, shift for gaps + 1 | gamma, each; only with two runs or more |
//! | each run's length - 1, with the gap - 1 between each two | Rice, with its shift |
//!
//! Unary `n` is `n` zeros and a one. Gamma `v` is `ilog2(v)` in unary, then the bits of `v` below
//! its highest. Rice `v` is `q = v >> shift` in unary, then the low `shift` bits; from `q` = 8 on,
//! the unary part is 8 zeros and gamma `q - 7`, so that one wide gap stays cheap. With no shifts,
//! this takes the room of a bitmap.

use std::ops::Range;

const ESCAPE: u64 = 8;
const MAX_SHIFT: u32 = 31;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Members {
    /// Ascending slots. No run is empty or touches the next.
    pub(super) runs: Vec<Range<u32>>,
    /// The newest member's generation. Whatever reuses a member's slot is newer still.
    pub(super) newest: u32,
}

pub(super) fn encode(Members { runs, newest }: &Members) -> Vec<u8> {
    let Some(first) = runs.first() else { return Vec::new() };
    let lengths = runs.iter().map(|run| u64::from(run.end - run.start - 1));
    let mut gaps = runs.windows(2).map(|pair| u64::from(pair[1].start - pair[0].end - 1));

    let mut bits = BitWriter::default();
    bits.gamma(u64::from(*newest) + 1);
    bits.gamma(runs.len() as u64);
    bits.gamma(u64::from(first.start) + 1);
    let (mut length_shift, mut gap_shift) = (0, 0);
    if runs.len() > 1 {
        (length_shift, gap_shift) = (best_shift(lengths.clone()), best_shift(gaps.clone()));
        bits.gamma(u64::from(length_shift) + 1);
        bits.gamma(u64::from(gap_shift) + 1);
    }
    for length in lengths {
        bits.rice(length, length_shift);
        if let Some(gap) = gaps.next() {
            bits.rice(gap, gap_shift);
        }
    }
    bits.bytes
}

/// Each run costs two bits or more and is kept as a range, so memory is bounded by the input.
pub(super) fn decode(bytes: &[u8]) -> Option<Members> {
    if bytes.is_empty() {
        return Some(Members::default());
    }
    let mut bits = BitReader { bytes, at: 0 };
    let newest = u32::try_from(bits.gamma()? - 1).ok()?;
    let count = bits.gamma()?;
    let mut start = u32::try_from(bits.gamma()? - 1).ok()?;
    let (length_shift, gap_shift) = if count > 1 { (bits.shift()?, bits.shift()?) } else { (0, 0) };
    let mut runs = Vec::new();
    for left in (0..count).rev() {
        let end = start.checked_add(bits.rice(length_shift)?)?.checked_add(1)?;
        runs.push(start..end);
        if left > 0 {
            start = end.checked_add(bits.rice(gap_shift)?)?.checked_add(1)?;
        }
    }
    let padding = bits.take((bits.at.wrapping_neg() % 8) as u32)?;
    (padding == 0 && bits.take(1).is_none()).then_some(Members { runs, newest })
}

/// The lowest shift that takes the fewest bits.
fn best_shift(values: impl Iterator<Item = u64> + Clone) -> u32 {
    let widest = values.clone().max().and_then(u64::checked_ilog2).unwrap_or(0);
    let cost = |value: u64, shift: u32| match value >> shift {
        high if high < ESCAPE => high + 1 + u64::from(shift),
        high => ESCAPE + u64::from(2 * (high - ESCAPE + 1).ilog2() + 1 + shift),
    };
    let total = |&shift: &u32| values.clone().map(|value| cost(value, shift)).sum::<u64>();
    (0..=widest).min_by_key(total).unwrap_or(0)
}

#[derive(Default)]
struct BitWriter {
    bytes: Vec<u8>,
    len: u64,
}

impl BitWriter {
    fn put(&mut self, value: u64, count: u32) {
        for bit in 0..count {
            if self.len.is_multiple_of(8) {
                self.bytes.push(0);
            }
            self.bytes[(self.len / 8) as usize] |= ((value >> bit) as u8 & 1) << (self.len % 8);
            self.len += 1;
        }
    }

    fn unary(&mut self, zeros: u32) {
        self.put(1 << zeros, zeros + 1);
    }

    fn gamma(&mut self, value: u64) {
        self.unary(value.ilog2());
        self.put(value, value.ilog2());
    }

    fn rice(&mut self, value: u64, shift: u32) {
        let high = value >> shift;
        if high < ESCAPE {
            self.unary(high as u32);
        } else {
            self.put(0, ESCAPE as u32);
            self.gamma(high - ESCAPE + 1);
        }
        self.put(value, shift);
    }
}

struct BitReader<'a> {
    bytes: &'a [u8],
    at: u64,
}

impl BitReader<'_> {
    fn take(&mut self, count: u32) -> Option<u64> {
        (0..count).try_fold(0, |value, bit| {
            let set = self.bytes.get((self.at / 8) as usize)? >> (self.at % 8) & 1;
            self.at += 1;
            Some(value | u64::from(set) << bit)
        })
    }

    /// Counts zeros up to a one, or up to `limit` of them.
    fn unary(&mut self, limit: u64) -> Option<u64> {
        let mut zeros = 0;
        while zeros < limit && self.take(1)? == 0 {
            zeros += 1;
        }
        Some(zeros)
    }

    fn gamma(&mut self) -> Option<u64> {
        let width = self.unary(33).filter(|&width| width <= 32)?;
        Some(1 << width | self.take(width as u32)?)
    }

    fn shift(&mut self) -> Option<u32> {
        u32::try_from(self.gamma()? - 1).ok().filter(|&shift| shift <= MAX_SHIFT)
    }

    fn rice(&mut self, shift: u32) -> Option<u32> {
        let mut high = self.unary(ESCAPE)?;
        if high == ESCAPE {
            high += self.gamma()? - 1;
        }
        u32::try_from(u128::from(high) << shift | u128::from(self.take(shift)?)).ok()
    }
}
