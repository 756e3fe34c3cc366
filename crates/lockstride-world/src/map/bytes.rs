//! A byte for each cell, in tiles that clones share.

use std::ops::Range;
use std::sync::Arc;

/// A tile is 2 to the power of this cells a side.
const SHIFT: usize = 6;
const SIDE: usize = 1 << SHIFT;

type Tile = [u8; SIDE * SIDE];

/// A world is cloned every tick, so an edit copies only the tiles that it touches.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct ByteGrid(Arc<Tiles>);

#[derive(Clone, PartialEq, Eq)]
struct Tiles {
    size: [u32; 2],
    across: usize,
    tiles: Vec<Arc<Tile>>,
    /// How many cells have each value.
    counts: [u32; 256],
}

impl ByteGrid {
    pub(crate) fn zeros(width: i32, height: i32) -> Self {
        let size = [width as u32, height as u32];
        let [across, down] = size.map(|it| (it as usize).div_ceil(SIDE));
        let (zeros, mut counts) = (Arc::new([0; _]), [0; 256]);
        counts[0] = size[0] * size[1];
        Self(Arc::new(Tiles { size, across, tiles: vec![zeros; across * down], counts }))
    }

    /// `bytes` has one for each cell, row by row, or none if all are 0.
    pub(crate) fn from_bytes(width: i32, height: i32, bytes: &[u8]) -> Self {
        let mut grid = Self::zeros(width, height);
        for (y, row) in (0..).zip(bytes.chunks(width as usize)) {
            for (x, part) in (0..).step_by(SIDE).zip(row.chunks(SIDE)) {
                if part.iter().any(|&it| it != 0) {
                    grid.write([x, y], part);
                }
            }
        }
        grid
    }

    /// The inverse of [`ByteGrid::from_bytes`].
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let [width, height] = self.0.size.map(|it| if self.is_zero() { 0 } else { it as i32 });
        let parts = (0..height).flat_map(|y| (0..width).step_by(SIDE).map(move |x| [x, y]));
        parts.map(|first| self.part(first)).collect::<Vec<_>>().concat()
    }

    /// 0 outside the grid.
    #[inline]
    pub(crate) fn get(&self, cell: [i32; 2]) -> u8 {
        if self.contains(cell) {
            let (tile, index) = self.0.place(cell);
            self.0.tiles[tile][index]
        } else {
            0
        }
    }

    #[inline]
    pub(crate) fn contains(&self, [x, y]: [i32; 2]) -> bool {
        (x as u32) < self.0.size[0] && (y as u32) < self.0.size[1]
    }

    /// Those of several cells of the grid.
    #[inline]
    pub(crate) fn gather<const N: usize>(&self, cell: impl Fn(usize) -> [i32; 2]) -> [u8; N] {
        let grid = &*self.0;
        std::array::from_fn(|it| {
            let (tile, index) = grid.place(cell(it));
            grid.tiles[tile][index]
        })
    }

    /// The bytes from a cell of the grid to the next multiple of 64 in its row, or to the row's end.
    #[inline]
    pub(crate) fn part(&self, first: [i32; 2]) -> &[u8] {
        let ((tile, index), left) = (self.0.place(first), self.0.size[0] - first[0] as u32);
        &self.0.tiles[tile][index..][..(SIDE - index % SIDE).min(left as usize)]
    }

    pub(crate) fn has(&self, value: u8) -> bool {
        self.0.counts[usize::from(value)] > 0
    }

    /// The values that any cell has.
    pub(crate) fn values(&self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(|&value| self.has(value))
    }

    #[inline]
    pub(crate) fn is_zero(&self) -> bool {
        self.0.counts[0] == self.0.size[0] * self.0.size[1]
    }

    /// Gives cells of the grid's row `y` a value.
    pub(crate) fn fill(&mut self, y: i32, xs: Range<i32>, value: u8) {
        let mut x = xs.start;
        while x < xs.end {
            let count = self.part([x, y]).len().min((xs.end - x) as usize);
            self.write([x, y], &[value; SIDE][..count]);
            x += count as i32;
        }
    }

    /// Overwrites the start of a [`part`](Self::part).
    fn write(&mut self, first: [i32; 2], values: &[u8]) {
        let grid = Arc::make_mut(&mut self.0);
        let (tile, index) = grid.place(first);
        for (cell, &value) in Arc::make_mut(&mut grid.tiles[tile])[index..].iter_mut().zip(values) {
            grid.counts[usize::from(*cell)] -= 1;
            grid.counts[usize::from(value)] += 1;
            *cell = value;
        }
    }
}

impl Tiles {
    #[inline]
    fn place(&self, cell: [i32; 2]) -> (usize, usize) {
        let [x, y] = cell.map(|it| it as u32 as usize);
        ((y >> SHIFT) * self.across + (x >> SHIFT), y % SIDE * SIDE + x % SIDE)
    }
}
