//! How long the cells take one movement class, and how long a line across them does.

use crate::class::{FULL_SHARE, Mobility};
use crate::map::ByteGrid;
use crate::nav::geometry::{Area, Cell, ONE, Point, cell_of, offset};
use crate::scale::distance;

/// The pace at full speed. The slowest is 128 times this, which fits a `u16`.
pub(crate) const FULL_PACE: u16 = 256;

/// A line of up to so many cells is compared with the ground beside it, to spare a search.
const LONGEST_GLANCE: i64 = 32;

/// The pace of each kind.
#[derive(Clone)]
pub(crate) struct Paces {
    class: Mobility,
    by_kind: [u16; 256],
    /// Of the kinds that the terrain has and the class crosses.
    least: u16,
    most: u16,
}

impl Paces {
    pub(crate) fn new(class: &Mobility, kinds: &ByteGrid) -> Self {
        let by_kind = std::array::from_fn(|kind| match u32::from(class.share(kind as u8)) {
            0 => FULL_PACE,
            share => ((u32::from(FULL_SHARE) * u32::from(FULL_PACE) + share / 2) / share) as u16,
        });
        let crossed = kinds.values().filter(|&kind| class.share(kind) > 0);
        let paces: Vec<_> = crossed.map(|kind| by_kind[usize::from(kind)]).collect();
        let [least, most] =
            [paces.iter().min(), paces.iter().max()].map(|it| *it.unwrap_or(&FULL_PACE));
        Self { class: class.clone(), by_kind, least, most }
    }

    pub(crate) fn class(&self) -> &Mobility {
        &self.class
    }

    #[inline]
    pub(crate) fn differ(&self) -> bool {
        self.least != self.most
    }
}

/// The paces of a terrain's cells.
#[derive(Clone, Copy)]
pub(crate) struct Going<'a> {
    pub(crate) paces: &'a Paces,
    pub(crate) kinds: &'a ByteGrid,
}

impl Going<'_> {
    pub(crate) fn least(self) -> u16 {
        self.paces.least
    }

    pub(crate) fn most(self) -> u16 {
        self.paces.most
    }

    #[inline]
    pub(crate) fn pace(self, cell: Cell) -> u16 {
        self.paces.by_kind[usize::from(self.kinds.get(cell))]
    }

    /// The cell that sets the pace at a node. On an edge it is the slower, which keeps ways off it.
    #[inline]
    pub(crate) fn cell_under(self, centre: Point) -> Cell {
        let ([x, y], [left, top]) = (cell_of(centre), cell_of(centre.map(|it| it - 1)));
        if [x, y] == [left, top] {
            return [x, y];
        }
        let cells = [[left, top], [x, top], [left, y], [x, y]];
        cells.into_iter().max_by_key(|&cell| self.pace(cell)).unwrap_or([x, y])
    }

    /// The time that a cell takes, without the rounding of a pace, with 32 fractional bits.
    pub(crate) fn exact_pace(self, cell: Cell) -> u64 {
        let share = self.paces.class.share(self.kinds.get(cell));
        (u64::from(FULL_SHARE) << 32).checked_div(share.into()).unwrap_or(1 << 32)
    }

    /// The time of a straight line, walls aside.
    pub(crate) fn time(self, from: Point, to: Point) -> i64 {
        // Places on the line are shares of it, out of this.
        const WHOLE: i64 = 1 << 32;
        let (way, mut cell) = (offset(from, to), cell_of(from));
        let gap = way.map(|span| (WHOLE * i64::from(ONE)).checked_div(span.abs()).unwrap_or(0));
        let mut next = [0, 1].map(|axis| {
            let inside = i64::from(from[axis] & (ONE - 1));
            let ahead = if way[axis] > 0 { i64::from(ONE) - inside } else { inside };
            (ahead * WHOLE).checked_div(way[axis].abs()).unwrap_or(WHOLE)
        });
        let (mut done, mut sum) = (0, 0);
        while done < WHOLE {
            let axis = usize::from(next[1] < next[0]);
            let until = next[axis].min(WHOLE);
            sum += (until - done) * i64::from(self.pace(cell));
            cell[axis] += way[axis].signum() as i32;
            next[axis] += gap[axis];
            done = until;
        }
        ((i128::from(sum) * i128::from(distance(from, to)))
            / i128::from(WHOLE * i64::from(FULL_PACE))) as i64
    }

    pub(crate) fn time_along(self, way: &[Point]) -> i64 {
        way.windows(2).map(|leg| self.time(leg[0], leg[1])).sum()
    }

    /// Whether no way between two points can be much quicker than the straight line. False if it
    /// would take a search to tell.
    pub(crate) fn is_plainly_quickest(self, from: Point, to: Point, cost: &mut u32) -> bool {
        let length = distance(from, to);
        // A way that saves less than this isn't worth a turn.
        let time = self.time(from, to) - length / 32 - i64::from(ONE / 2);
        // No way that is quicker than that can be longer than this.
        let longest = time * i64::from(FULL_PACE) / i64::from(self.least());
        *cost = cost.saturating_add((length / i64::from(4 * ONE)) as u32);
        if longest <= length
            || longest > 2 * LONGEST_GLANCE * i64::from(ONE)
            || length > LONGEST_GLANCE * i64::from(ONE)
        {
            return longest <= length;
        }
        // So it stays within an ellipse.
        let reach = ((longest * longest - length * length).isqrt() / i64::from(2 * ONE)) as i32 + 1;
        let near = Area::at(cell_of(from)).with(Area::at(cell_of(to))).grown(reach, reach);
        let least = time * i64::from(FULL_PACE) / length.max(1);
        *cost = cost.saturating_add(near.count() as u32 / 8);
        near.cells().all(|cell| {
            i64::from(self.pace(cell)) >= least
                || self.paces.class.share(self.kinds.get(cell)) == 0
                || !self.kinds.contains(cell)
        })
    }
}
