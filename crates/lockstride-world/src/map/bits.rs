//! A grid of bits, a row at a time in 64-bit words.

use std::ops::Range;

/// Bit x of row y is bit `x % 64` of the row's word `x / 64`.
///
/// Every row ends in at least one clear bit, and there is a clear row above the first and below
/// the last, so a scan for a clear bit always ends and may look at both neighbouring rows.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct BitGrid {
    width: i32,
    height: i32,
    stride: usize,
    words: Vec<u64>,
}

impl BitGrid {
    pub(crate) fn clear(width: i32, height: i32) -> Self {
        let stride = width as usize / 64 + 1;
        Self { width, height, stride, words: vec![0; stride * (height as usize + 2)] }
    }

    pub(crate) fn from_fn(width: i32, height: i32, mut bit: impl FnMut(i32, i32) -> bool) -> Self {
        let mut grid = Self::clear(width, height);
        for y in 0..height {
            let row = grid.row_mut(y);
            for x in 0..width {
                row[x as usize / 64] |= u64::from(bit(x, y)) << (x % 64);
            }
        }
        grid
    }

    /// The inverse of [`BitGrid::to_bytes`]; `None` for bytes that it can't have written.
    pub(crate) fn from_bytes(width: i32, height: i32, bytes: &[u8]) -> Option<Self> {
        let row_bytes = (width as usize).div_ceil(8);
        if bytes.len() != row_bytes * height as usize {
            return None;
        }
        let grid = Self::from_fn(width, height, |x, y| {
            bytes[y as usize * row_bytes + x as usize / 8] >> (x % 8) & 1 == 1
        });
        (grid.to_bytes() == bytes).then_some(grid)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let row_bytes = (self.width as usize).div_ceil(8);
        (0..self.height)
            .flat_map(|y| self.row(y).iter().flat_map(|word| word.to_le_bytes()).take(row_bytes))
            .collect()
    }

    pub(crate) fn width(&self) -> i32 {
        self.width
    }

    pub(crate) fn height(&self) -> i32 {
        self.height
    }

    pub(crate) fn heap_bytes(&self) -> u64 {
        self.words.len() as u64 * 8
    }

    #[inline]
    pub(crate) fn contains(&self, [x, y]: [i32; 2]) -> bool {
        (x as u32) < self.width as u32 && (y as u32) < self.height as u32
    }

    /// Clear outside the grid.
    #[inline]
    pub(crate) fn get(&self, [x, y]: [i32; 2]) -> bool {
        self.contains([x, y]) && self.row(y)[x as usize / 64] >> (x % 64) & 1 == 1
    }

    /// Row `y`, from -1 to the height.
    #[inline]
    pub(crate) fn row(&self, y: i32) -> &[u64] {
        &self.words[(y + 1) as usize * self.stride..][..self.stride]
    }

    /// All words from row -1 on, and how many make a row.
    #[inline]
    pub(crate) fn words(&self) -> (&[u64], usize) {
        (&self.words, self.stride)
    }

    pub(crate) fn row_mut(&mut self, y: i32) -> &mut [u64] {
        &mut self.words[(y + 1) as usize * self.stride..][..self.stride]
    }

    /// Gives the bits `xs` of row `y` the value `bit`, as far as they lie in the grid.
    #[inline]
    pub(crate) fn fill(&mut self, y: i32, xs: Range<i32>, bit: bool) {
        let xs = xs.start.max(0)..xs.end.min(self.width);
        if xs.is_empty() || !(0..self.height).contains(&y) {
            return;
        }
        let row = self.row_mut(y);
        for word in Self::words_of(xs.clone()) {
            let (bits, mask) = (&mut row[word as usize], Self::mask(word, xs.clone()));
            *bits = if bit { *bits | mask } else { *bits & !mask };
        }
    }

    /// The first x in `xs` where row `y` has the value `bit`. `xs` lies within the row.
    #[inline]
    pub(crate) fn first(&self, y: i32, xs: Range<i32>, bit: bool) -> Option<i32> {
        Self::words_of(xs.clone()).find_map(|word| {
            let found = self.matches(y, word, bit) & Self::mask(word, xs.clone());
            (found != 0).then(|| word * 64 + found.trailing_zeros() as i32)
        })
    }

    /// The last x in `xs` where row `y` has the value `bit`. `xs` lies within the row.
    pub(crate) fn last(&self, y: i32, xs: Range<i32>, bit: bool) -> Option<i32> {
        Self::words_of(xs.clone()).rev().find_map(|word| {
            let found = self.matches(y, word, bit) & Self::mask(word, xs.clone());
            (found != 0).then(|| word * 64 + 63 - found.leading_zeros() as i32)
        })
    }

    /// The words of a row that hold `xs`.
    #[inline]
    pub(crate) fn words_of(xs: Range<i32>) -> Range<i32> {
        xs.start >> 6..(xs.end + 63) >> 6
    }

    /// The bits of a row's word that lie in `xs`.
    #[inline]
    pub(crate) fn mask(word: i32, xs: Range<i32>) -> u64 {
        let from = |x: i32| u64::MAX.unbounded_shl((x - word * 64).max(0) as u32);
        from(xs.start) & !from(xs.end)
    }

    /// Makes this the transpose of `source` in every 64 x 64 block that meets `xs` and `ys` there.
    pub(crate) fn transpose_from(&mut self, source: &Self, xs: Range<i32>, ys: Range<i32>) {
        for block_y in Self::words_of(ys) {
            for block_x in Self::words_of(xs.clone()) {
                let mut block = source.block([block_x, block_y]);
                transpose(&mut block);
                for (x, word) in (block_x * 64..self.height).zip(block) {
                    self.row_mut(x)[block_y as usize] = word;
                }
            }
        }
    }

    /// The rows of a 64 x 64 block.
    pub(crate) fn block(&self, [block_x, block_y]: [i32; 2]) -> [u64; 64] {
        let mut block = [0; 64];
        for (y, word) in (block_y * 64..self.height).zip(&mut block) {
            *word = self.row(y)[block_x as usize];
        }
        block
    }

    #[inline]
    fn matches(&self, y: i32, word: i32, bit: bool) -> u64 {
        let bits = self.row(y)[word as usize];
        if bit { bits } else { !bits }
    }
}

/// Swaps the off-diagonal quarters of ever smaller squares.
fn transpose(block: &mut [u64; 64]) {
    let mut low_halves = u64::from(u32::MAX);
    for half in [32, 16, 8, 4, 2, 1] {
        for upper in (0..64).filter(|row| row & half == 0) {
            let differing = (block[upper] >> half ^ block[upper + half]) & low_halves;
            block[upper] ^= differing << half;
            block[upper + half] ^= differing;
        }
        low_halves ^= low_halves << (half / 2);
    }
}
