//! Sorts one patch's records into grids, and finds the pairs that may touch.
//!
//! Units are grouped in levels by radius, and each level has a grid with cells of its own size, so
//! that a few large units don't make small ones search far.

use std::cmp::Ordering;
use std::ops::Range;

use super::pairs::{BATCH, Discs, Nearest, Probes};
use super::record::{Record, coarse_reach, reach};
use crate::simd::{Backend, LANES, Lanes};

/// Radii up to 1/4, 1/2, 1, 2 and 4 cells.
const LEVELS: usize = 5;
/// No cell is wider than this coarse length, so that wrapped positions in neighbouring cells are
/// never mistaken for near ones.
const WIDEST_CELL: i32 = 160;
/// A cell with more units than this makes the patch a heap, as when thousands are spawned on a spot.
const HEAP: u32 = 40;
/// In a heap, a unit meets only this many of each run of cells, which bounds the work.
const MOST_MET: u32 = 96;

#[derive(Default)]
pub(super) struct Grid {
    /// By level, cell and row, then one that collides with nothing.
    pub(super) records: Vec<Record>,
    /// Those records' [`Discs`], and a vector more.
    positions: Vec<i32>,
    reaches: Vec<i32>,
    /// Those records' cells.
    cells: Vec<u32>,
    /// The cells of the unsorted records.
    keys: Vec<u32>,
    /// Where the unsorted records go.
    places: Vec<u32>,
    /// Where each cell's records start.
    starts: Vec<u32>,
    levels: Vec<Level>,
    origin: [i32; 2],
    is_heap: bool,
}

#[derive(Clone, Copy, Default)]
struct Level {
    largest_radius: i32,
    /// Whether its radii are so alike that the largest can stand for all.
    is_uniform: bool,
    count: i32,
    /// Cells to a coarse unit of length, in 65,536ths.
    scale: i32,
    /// The last column and row that a unit can be in. An empty column lies on either side, and an
    /// empty row below.
    last: [i32; 2],
    first_cell: u32,
    /// Where its records end.
    end: usize,
}

/// By cell, the two runs of later units that may touch one in it: up to the end of the next cell,
/// and the three cells below. The slices are equally long, so one check covers all.
struct Runs<'a> {
    beside_ends: &'a [u32],
    below_starts: &'a [u32],
    below_ends: &'a [u32],
}

/// The bounds of some records: of their coarse x and y, and of their radii.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) low: [i32; 3],
    pub(super) high: [i32; 3],
}

#[inline(always)]
fn level_of(radius: i32) -> usize {
    (u32::BITS - ((radius as u32 - 1) >> 8).leading_zeros()) as usize % 8
}

impl Bounds {
    pub(super) const EMPTY: Self = Self { low: [i32::MAX; 3], high: [0; 3] };

    #[inline(always)]
    pub(super) fn with(mut self, records: &[Record]) -> Self {
        for record in records {
            let [x, y] = record.coarse();
            for (index, value) in [x, y, record.radius()].into_iter().enumerate() {
                self.low[index] = self.low[index].min(value);
                self.high[index] = self.high[index].max(value);
            }
        }
        self
    }
}

impl Level {
    fn new(
        [least_radius, largest_radius]: [i32; 2],
        count: i32,
        extent: [i32; 2],
        first_cell: u32,
    ) -> Self {
        // Few units get wider cells, so that the work follows their number and not the area.
        let mut width = coarse_reach(2 * largest_radius);
        while (extent[0] / width + 1) * (extent[1] / width + 1) > 4 * count + 16
            && width < WIDEST_CELL
        {
            width = (width + width / 4).min(WIDEST_CELL);
        }
        let scale = (1 << 16) / width;
        Self {
            largest_radius,
            is_uniform: largest_radius - least_radius <= least_radius / 8,
            count,
            scale,
            last: extent.map(|it| (it * scale) >> 16),
            first_cell,
            end: 0,
        }
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.last[0] as usize + 3
    }

    #[inline(always)]
    fn cell(&self, [column, row]: [i32; 2]) -> usize {
        self.first_cell as usize + row as usize * self.stride() + column as usize + 1
    }

    fn end_cell(&self) -> u32 {
        self.cell([0, self.last[1] + 2]) as u32
    }
}

impl Grid {
    /// Sorts the records of `lists`, which lie within `bounds`.
    #[inline(always)]
    pub(super) fn sort<'a>(
        &mut self,
        lists: impl Iterator<Item = &'a [Record]> + Clone,
        bounds: Bounds,
    ) {
        let count: usize = lists.clone().map(<[_]>::len).sum();
        let by_radius = self.lay_out(lists.clone(), count, bounds);
        let cells = self.levels.last().map_or(0, Level::end_cell) as usize;
        self.starts.clear();
        self.starts.resize(cells + 2, 0);
        self.keys.clear();
        let origin = self.origin;
        for list in lists.clone() {
            let key = move |record: &Record, level: &Level| {
                let [x, y] = record.coarse();
                level.cell([x - origin[0], y - origin[1]].map(|it| (it * level.scale) >> 16)) as u32
            };
            match self.levels[..] {
                [only] => self.keys.extend(list.iter().map(move |it| key(it, &only))),
                _ => self
                    .keys
                    .extend(list.iter().map(|it| key(it, &by_radius[level_of(it.radius())]))),
            }
        }
        // Counts go two places up, so that filling the cells leaves each one's start in its own.
        let starts = &mut self.starts[..];
        self.keys.iter().for_each(|&key| starts[key as usize + 2] += 1);
        let (mut total, mut fullest) = (0, 0);
        for start in starts.iter_mut() {
            fullest = fullest.max(*start);
            total += *start;
            *start = total;
        }
        grow(&mut self.records, count + 1);
        grow(&mut self.positions, count + LANES);
        grow(&mut self.reaches, count + LANES);
        grow(&mut self.cells, count);
        let (records, positions, cells) =
            (&mut self.records[..count], &mut self.positions[..count], &mut self.cells[..count]);
        // Places come first, so that no copy has to wait for the address of the one before it.
        self.places.clear();
        self.places.extend(self.keys.iter().map(|&key| {
            let next = &mut starts[key as usize + 1];
            std::mem::replace(next, *next + 1)
        }));
        let mut places = self.places.iter().zip(&self.keys);
        for list in lists {
            for (record, (&place, &key)) in list.iter().zip(&mut places) {
                let place = place as usize;
                positions[place] = record.position();
                cells[place] = key;
                records[place] = *record;
            }
        }
        self.records[count] = Record { motion: [0; 4], body: [1, 0, 0, 0] };
        for level in &mut self.levels {
            level.end = self.starts[level.end_cell() as usize] as usize;
        }
        self.is_heap = fullest > HEAP;
        if self.is_heap {
            self.sort_within_cells();
        }
        let mut start = 0;
        for level in &self.levels {
            let (reaches, records) =
                (&mut self.reaches[start..level.end], &self.records[start..level.end]);
            if level.is_uniform {
                reaches.fill(reach(level.largest_radius) + 1);
            } else {
                reaches
                    .iter_mut()
                    .zip(records)
                    .for_each(|(it, record)| *it = reach(record.radius()) + 1);
            }
            start = level.end;
        }
    }

    /// Where each of the records that were sorted went.
    pub(super) fn places(&self) -> &[u32] {
        &self.places
    }

    /// The number of units.
    pub(super) fn len(&self) -> usize {
        self.keys.len()
    }

    /// Probes for a batch of the records from `next` on, and says where it got to.
    /// Every pair is found once: within a level by the earlier unit, between levels as
    /// [`seeks`](Self::seeks) says.
    #[inline(always)]
    pub(super) fn probe<B: Backend>(&self, next: usize, probes: &mut Probes) -> usize {
        let Some(level) = self.levels.iter().find(|level| next < level.end) else { return next };
        let sought = self.levels.iter().filter(|other| self.seeks(level, other));
        let units = next..level.end.min(next + BATCH / (1 + 2 * sought.clone().count()));
        let most = if self.is_heap { MOST_MET } else { u32::MAX };
        let mut crowded = [0; BATCH];
        let count = if level.is_uniform {
            self.probe_nearest::<B, true>(level, units.clone(), probes, &mut crowded)
        } else {
            self.probe_nearest::<B, false>(level, units.clone(), probes, &mut crowded)
        };
        let runs = self.runs(level);
        for unit in crowded[..count].iter().map(|&index| next + usize::from(index)) {
            for [start, end] in runs.of(unit, self.cells[unit]) {
                let rest = [start + LANES as u32, end.min(start.saturating_add(most))];
                probes.add_run::<B>(self.discs(), unit, rest);
            }
        }
        for other in sought {
            for unit in units.clone() {
                let record = &self.records[unit];
                let radii = record.radius() + other.largest_radius;
                let [left, right] = self.span(other, record, radii, 0);
                let [top, bottom] = self.span(other, record, radii, 1);
                for row in top..bottom + 1 {
                    let start = self.starts[other.cell([left, row])];
                    let end = self.starts[other.cell([right, row]) + 1];
                    let run = [start, end.min(start.saturating_add(most))];
                    probes.add_run::<B>(self.discs(), unit, run);
                }
            }
        }
        units.end
    }

    /// Probes the first eight units of each run, and counts and lists in `crowded` the units of
    /// the batch that have a run with more.
    #[inline(always)]
    fn probe_nearest<B: Backend, const UNIFORM: bool>(
        &self,
        level: &Level,
        units: Range<usize>,
        probes: &mut Probes,
        crowded: &mut [u16; BATCH],
    ) -> usize {
        let (runs, discs) = (self.runs(level), self.discs());
        let range = Lanes::<B>::splat(reach(2 * level.largest_radius).pow(2));
        let (cells, mut count) = (&self.cells[units.clone()], 0);

        let probes = &mut probes.begin(units.clone())[..cells.len()];
        for index in 0..cells.len() {
            let [beside, below] = runs.of(units.start + index, cells[index]);
            crowded[count % BATCH] = index as u16;
            count += usize::from((beside[1] - beside[0]).max(below[1] - below[0]) > LANES as u32);
            let unit = units.start + index;
            let near = if UNIFORM {
                [discs.within(unit, beside, range), discs.within(unit, below, range)]
            } else {
                [discs.near::<B>(unit, beside), discs.near::<B>(unit, below)]
            };
            probes[index] = Nearest { beside: near[0], below: near[1], below_start: below[0] };
        }
        count
    }

    #[inline(always)]
    fn discs(&self) -> Discs<'_> {
        // Being equally long, the two need one check of an index.
        Discs { positions: &self.positions, reaches: &self.reaches[..self.positions.len()] }
    }

    /// Whether the units of `level` look for those of `other`, and not the other way round. The larger
    /// do, unless they are many more. In a heap that decides who meets whom, and so is fixed.
    #[inline(always)]
    fn seeks(&self, level: &Level, other: &Level) -> bool {
        let are_too_many =
            |large: &Level, small: &Level| !self.is_heap && large.count > 4 * small.count;
        match level.largest_radius.cmp(&other.largest_radius) {
            Ordering::Greater => !are_too_many(level, other),
            Ordering::Less => are_too_many(other, level),
            Ordering::Equal => false,
        }
    }

    #[inline(always)]
    fn runs(&self, level: &Level) -> Runs<'_> {
        let (stride, len) = (level.stride(), self.starts.len() - level.stride() - 2);
        let from = |cell: usize| &self.starts[cell..][..len];
        Runs { beside_ends: from(2), below_starts: from(stride - 1), below_ends: from(stride + 2) }
    }

    /// The first and the last column, or row, of `level` that can hold units near `record`.
    #[inline(always)]
    fn span(&self, level: &Level, record: &Record, radii: i32, axis: usize) -> [i32; 2] {
        let (at, reach) = (record.coarse()[axis] - self.origin[axis], coarse_reach(radii));
        [
            ((at - reach).max(0) * level.scale) >> 16,
            (((at + reach) * level.scale) >> 16).min(level.last[axis]),
        ]
    }

    /// Sets the levels that have units, and returns them by [`level_of`].
    #[inline(always)]
    fn lay_out<'a>(
        &mut self,
        lists: impl Iterator<Item = &'a [Record]>,
        count: usize,
        bounds: Bounds,
    ) -> [Level; 8] {
        let mut census = [([i32::MAX, 0], 0); 8];
        if level_of(bounds.low[2]) == level_of(bounds.high[2]) {
            census[level_of(bounds.high[2])] = ([bounds.low[2], bounds.high[2]], count as i32);
        } else {
            for radius in lists.flatten().map(Record::radius) {
                let ([least, largest], count) = &mut census[level_of(radius)];
                (*least, *largest, *count) = (radius.min(*least), radius.max(*largest), *count + 1);
            }
        }
        self.origin = [bounds.low[0], bounds.low[1]];
        let extent = [0, 1].map(|axis| bounds.high[axis] - bounds.low[axis]);
        let mut by_radius = [Level::default(); 8];
        self.levels.clear();
        for (level, (radii, count)) in by_radius.iter_mut().zip(census).take(LEVELS) {
            if count > 0 {
                *level =
                    Level::new(radii, count, extent, self.levels.last().map_or(0, Level::end_cell));
                self.levels.push(*level);
            }
        }
        by_radius
    }

    /// Who meets whom in a heap depends on the order within cells, so that must follow from the state.
    #[cold]
    fn sort_within_cells(&mut self) {
        let len = self.len();
        let mut sorted: Vec<_> = (self.places.iter().zip(&self.keys).zip(0..len))
            .map(|((&place, &cell), index)| (cell, self.records[place as usize], index))
            .collect();
        sorted.sort_unstable_by_key(|(cell, record, _)| {
            (*cell, (record.slot() as u32).wrapping_mul(0x9e37_79b1))
        });
        for (place, (_, record, index)) in sorted.into_iter().enumerate() {
            self.places[index] = place as u32;
            (self.records[place], self.positions[place]) = (record, record.position());
        }
    }
}

impl Runs<'_> {
    /// The start and the end of each run.
    #[inline(always)]
    fn of(&self, unit: usize, cell: u32) -> [[u32; 2]; 2] {
        let cell = cell as usize;
        [
            [unit as u32 + 1, self.beside_ends[cell]],
            [self.below_starts[cell], self.below_ends[cell]],
        ]
    }
}

fn grow<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
}
