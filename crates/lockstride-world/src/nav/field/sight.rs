//! Which nodes have a field's target in straight sight, by casting shadows a row at a time.

use std::cmp::Ordering;
use std::ops::Range;

use crate::map::BitGrid;
use crate::nav::geometry::Cell;

/// How many nodes to each side of the target sight reaches.
const RANGE: i32 = 256;

/// The runs of nodes in sight, ordered by row.
pub(crate) struct Sight(Vec<(i32, Range<i32>)>);

impl Sight {
    /// Also gives the cost in nodes.
    pub(crate) fn new(room: &BitGrid, [x, y]: Cell) -> (Self, u32) {
        let xs = (x - RANGE).max(0)..(x + RANGE + 1).min(room.width());
        let left = room.last(y, xs.start..x, false).map_or(xs.start, |wall| wall + 1);
        let right = room.first(y, x..xs.end, false).unwrap_or(xs.end);
        let mut caster = Caster { room, x, xs, runs: vec![(y, left..right)], cost: 0 };
        let beam = Slope(2 * (left - x) - 1, 1)..Slope(2 * (right - x) - 1, 1);
        caster.cast(beam.clone(), (0..y).rev());
        caster.runs.reverse();
        caster.cast(beam, y + 1..room.height());
        (Self(caster.runs), caster.cost)
    }

    pub(crate) fn runs_in(&self, ys: Range<i32>) -> &[(i32, Range<i32>)] {
        let index = |y| self.0.partition_point(|run| run.0 < y);
        &self.0[index(ys.start)..index(ys.end)]
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.0.len() as u64 * 12
    }
}

struct Caster<'a> {
    room: &'a BitGrid,
    x: i32,
    xs: Range<i32>,
    runs: Vec<(i32, Range<i32>)>,
    cost: u32,
}

impl Caster<'_> {
    fn cast(&mut self, beam: Range<Slope>, rows: impl Iterator<Item = i32>) {
        let (mut beams, mut narrowed) = (vec![beam], Vec::new());
        for (away, y) in (1..=RANGE).zip(rows) {
            for beam in beams.drain(..) {
                self.cross_row(beam, away, y, &mut narrowed);
            }
            std::mem::swap(&mut beams, &mut narrowed);
        }
    }

    /// Notes the nodes of a row that a beam lights, and what gets through of it. Slopes at the
    /// ends of a beam are dark, so nothing is seen through the corner between two walls.
    fn cross_row(
        &mut self,
        beam: Range<Slope>,
        away: i32,
        y: i32,
        narrowed: &mut Vec<Range<Slope>>,
    ) {
        // The row's near and far edges, and all columns below, are in half cells from the target.
        let (near, far, origin) = (2 * away - 1, 2 * away + 1, self.x);
        let column = |slope: Slope| origin + (slope.0 * near + slope.1).div_euclid(2 * slope.1);
        let end = (column(beam.end) + 1).min(self.xs.end);
        let mut x = column(beam.start).max(self.xs.start);
        self.cost += 2;
        while let Some(first) = self.room.first(y, x.min(end)..end, true) {
            let left =
                self.room.last(y, self.xs.start..first, false).map_or(self.xs.start, |x| x + 1);
            x = self.room.first(y, first..self.xs.end, false).unwrap_or(self.xs.end);
            let (left_edge, right_edge) = (2 * (left - origin) - 1, 2 * (x - origin) - 1);
            let through = |depth| {
                beam.start.max(Slope(left_edge, near)).max(Slope(left_edge, depth))
                    ..beam.end.min(Slope(right_edge, near)).min(Slope(right_edge, depth))
            };
            let lit = through(2 * away);
            let lit = (lit.start.0 * away).div_euclid(lit.start.1) + 1
                ..(lit.end.0 * away - 1).div_euclid(lit.end.1) + 1;
            if !lit.is_empty() {
                self.runs.push((y, origin + lit.start..origin + lit.end));
            }
            narrowed.extend(Some(through(far)).filter(|beam| !beam.is_empty()));
            self.cost += 3;
        }
    }
}

/// Columns for each row away from the target, as a fraction with a positive denominator.
#[derive(Clone, Copy, Eq)]
struct Slope(i32, i32);

impl Ord for Slope {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0 * other.1).cmp(&(other.0 * self.1))
    }
}

impl PartialOrd for Slope {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Slope {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}
