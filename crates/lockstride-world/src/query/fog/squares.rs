//! The squares that are visible and explored, and what one eye adds to them.

use std::ops::Range;

use lockstride_math::Vec2;
use lockstride_state::Column;

use super::eyes::Eye;
use crate::nav::Terrain;
use crate::nav::geometry::{Area, Cell, onto};
use crate::relief::{Relief, Sightline};
use crate::scale::{CELL, Point};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Squares {
    /// Cells along a square's side.
    pub(super) side: u8,
    pub(super) columns: u16,
    pub(super) rows: u16,
    /// One bit for each square. Each row starts a word.
    pub(super) visible: Column<u64>,
    pub(super) explored: Column<u64>,
}

impl Squares {
    pub(super) fn new(terrain: &Terrain, side: u8) -> Self {
        let [columns, rows] =
            [terrain.width(), terrain.height()].map(|it| it.div_ceil(side.into()) as u16);
        let visible = Column::from(vec![0; usize::from(columns).div_ceil(64) * usize::from(rows)]);
        Self { side, columns, rows, explored: visible.clone(), visible }
    }

    pub(super) fn is_whole(&self) -> bool {
        let words = self.word(0, self.rows.into());
        self.side > 0 && self.visible.len() == words && self.explored.len() == words
    }

    pub(super) fn word(&self, column: usize, row: usize) -> usize {
        row * usize::from(self.columns).div_ceil(64) + column / 64
    }

    pub(super) fn test(&self, bits: &[u64], point: Vec2) -> bool {
        let [column, row] =
            [point.x, point.y].map(|it| it.raw().div_euclid(i64::from(self.side) << 16));
        (0..self.columns.into()).contains(&column)
            && (0..self.rows.into()).contains(&row)
            && bits[self.word(column as usize, row as usize)] >> (column % 64) & 1 == 1
    }

    pub(super) fn sees(&self, point: Vec2) -> bool {
        self.test(&self.visible, point)
    }

    pub(super) fn sees_any(&self, cells: Area) -> bool {
        let side = i32::from(self.side);
        let span = |axis: usize, count: u16| {
            (cells.min[axis] / side).max(0) as usize
                ..(cells.end[axis].saturating_sub(1) / side + 1).clamp(0, count.into()) as usize
        };
        span(1, self.rows).any(|row| {
            words(span(0, self.columns))
                .any(|(first, bits)| self.visible[self.word(first, row)] & bits != 0)
        })
    }

    /// The cells of each visible square.
    pub(super) fn visible_cells(&self) -> impl Iterator<Item = Area> {
        let across = usize::from(self.columns).div_ceil(64);
        let words = self.visible.iter().enumerate().filter(|(_, bits)| **bits != 0);
        words.flat_map(move |(word, &bits)| {
            let set = (0..64).filter(move |bit| bits >> bit & 1 == 1);
            set.map(move |bit| {
                self.cells([(word % across * 64 + bit) as i32, (word / across) as i32])
            })
        })
    }

    pub(super) fn look(&mut self, eye: &Eye, terrain: &Terrain, relief: Option<&Relief>) {
        let (side, sight) = (i32::from(self.side), i32::from(eye.sight));
        let (rows, limit) = (sight / side, sight * sight / (side * side));
        let (from, relief) = ([eye.column, eye.row], relief.zip(eye.level));
        for row in (eye.row - rows).max(0)..(eye.row + rows + 1).min(self.rows.into()) {
            let half = (limit - (row - eye.row).pow(2)).isqrt();
            let (start, end) =
                ((eye.column - half).max(0), (eye.column + half + 1).min(self.columns.into()));
            for (first, mut bits) in words(start as usize..end as usize) {
                let word = self.word(first, row as usize);
                let sees_all = eye.over_walls && relief.is_none();
                let mut unseen = if sees_all { 0 } else { bits & !self.visible[word] };
                while unseen != 0 {
                    let bit = unseen.trailing_zeros();
                    unseen &= unseen - 1;
                    let to = [first as i32 + bit as i32, row];
                    if !eye.over_walls && self.is_behind_wall(from, to, terrain)
                        || relief.is_some_and(|it| self.is_behind_relief(from, to, terrain, it))
                    {
                        bits &= !(1 << bit);
                    }
                }
                self.visible[word] |= bits;
            }
        }
    }

    /// Walls in either square don't count, so that a wall is seen and a unit beside one sees.
    fn is_behind_wall(&self, from: Cell, to: Cell, terrain: &Terrain) -> bool {
        let steps = i64::from((to[0] - from[0]).abs().max((to[1] - from[1]).abs()));
        let side = i32::from(self.side) * CELL;
        let outside = |own: Cell, other: Cell| -> Point {
            let beyond_edge =
                |axis: usize| i64::from(other[axis] - own[axis]) * i64::from(side / 2 + 64) / steps;
            [0, 1].map(|axis| own[axis] * side + side / 2 + beyond_edge(axis) as i32)
        };
        steps > 1 && terrain.first_wall(outside(from, to), outside(to, from)).is_some()
    }

    /// Neighbours always see each other.
    fn is_behind_relief(
        &self,
        from: Cell,
        to: Cell,
        terrain: &Terrain,
        (relief, eyes): (&Relief, i32),
    ) -> bool {
        let own = [from, to].map(|square| self.cells(square));
        let middle = |cells: Area| [0, 1].map(|it| (cells.min[it] + cells.end[it]) * (CELL / 2));
        let ends = own.map(|cells| onto(terrain.bits(), middle(cells)));
        (0..2).any(|axis| from[axis].abs_diff(to[axis]) > 1)
            && relief.first_obstacle(terrain, &Sightline { ends, eyes, own }).is_some()
    }

    fn cells(&self, square: Cell) -> Area {
        let side = i32::from(self.side);
        Area { min: square.map(|it| it * side), end: square.map(|it| (it + 1) * side) }
    }
}

/// The words that a run of columns falls in: the first column of each, and the run's bits in it.
fn words(columns: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let Range { start, end } = columns;
    (start / 64 * 64..if start < end { end } else { 0 }).step_by(64).map(move |first| {
        (
            first,
            (u64::MAX << start.saturating_sub(first))
                & (u64::MAX >> (first + 64).saturating_sub(end)),
        )
    })
}
