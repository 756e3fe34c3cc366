//! Where units of one size have room to stand.

use std::sync::Arc;

use super::geometry::{Area, Cell, Point, Size, cell_of, distance_squared, onto};
use super::ray::{disc_passes, first_wall};
use crate::map::BitGrid;

/// The nodes of a size whose squares hold no wall.
#[derive(Clone)]
pub(crate) struct Room {
    pub(crate) size: Size,
    pub(crate) rows: Arc<BitGrid>,
    /// The same bits transposed, for scanning up and down.
    pub(crate) columns: Arc<BitGrid>,
}

impl Room {
    pub(crate) fn new(open: &BitGrid, size: Size) -> Self {
        let (width, height) = (open.width(), open.height());
        let (rows, columns) = (BitGrid::clear(width, height), BitGrid::clear(height, width));
        let mut room = Self { size, rows: Arc::new(rows), columns: Arc::new(columns) };
        room.update(open, Area::of(open));
        room
    }

    /// The room of a unit that fills one node.
    pub(crate) fn of_nodes(rows: BitGrid) -> Self {
        let (all, mut columns) = (Area::of(&rows), BitGrid::clear(rows.height(), rows.width()));
        columns.transpose_from(&rows, all.xs(), all.ys());
        Self { size: Size::of(1), rows: Arc::new(rows), columns: Arc::new(columns) }
    }

    /// Follows a change of the cells in `changed`, and gives the nodes that it may have changed.
    pub(crate) fn update(&mut self, open: &BitGrid, changed: Area) -> Area {
        let side = self.size.cells();
        let nodes = changed.grown(side - 1, 0).within(open);
        let rows = Arc::make_mut(&mut self.rows);
        for y in nodes.ys() {
            for word in BitGrid::words_of(nodes.xs()).map(|word| word as usize) {
                // The row below the map is clear, which rules out squares that stick out.
                let tall = (y..(y + side).min(open.height() + 1)).fold(u128::MAX, |all, y| {
                    let next = open.row(y).get(word + 1).copied().unwrap_or(0);
                    all & (u128::from(next) << 64 | u128::from(open.row(y)[word]))
                });
                rows.row_mut(y)[word] = (0..side).fold(u64::MAX, |all, x| all & (tall >> x) as u64);
            }
        }
        Arc::make_mut(&mut self.columns).transpose_from(rows, nodes.xs(), nodes.ys());
        nodes
    }

    /// The nearest node with room that can be seen from `point` close by.
    pub(crate) fn nearest_in_sight(&self, open: &BitGrid, point: Point) -> Option<Cell> {
        if !open.get(cell_of(point)) {
            return None;
        }
        let (node, side) = (self.size.node(point), self.size.cells());
        let mut best = (i64::MAX, None);
        for candidate in (Area { min: node, end: node }).grown(2 * side, 2 * side + 1).cells() {
            let centre = self.size.centre(candidate);
            let distance = distance_squared(point, centre);
            if distance < best.0
                && self.rows.get(candidate)
                && first_wall(open, point, centre).is_none()
            {
                best = (distance, Some(candidate));
            }
        }
        best.1
    }

    /// The nearest node with room, through walls too, at most `reach` nodes away along each axis.
    pub(crate) fn nearest(&self, point: Point, reach: i32) -> Option<Cell> {
        let (rows, point) = (&*self.rows, onto(&self.rows, point));
        let [x, middle] = Area::of(rows).nearest(self.size.node(point));
        let mut best = (i64::MAX, None);
        let (west, east) = ((x - reach).max(0)..x, x..(x + reach + 1).min(rows.width()));
        for away in 0..rows.height().min(reach + 1) {
            if (i64::from((away - 1).max(0)) << 16).pow(2) > best.0 {
                break;
            }
            for y in [middle - away, middle + away].into_iter().filter(|&y| rows.contains([x, y])) {
                let sides = [rows.last(y, west.clone(), true), rows.first(y, east.clone(), true)];
                for found in sides.into_iter().flatten().map(|x| [x, y]) {
                    best =
                        best.min((distance_squared(point, self.size.centre(found)), Some(found)));
                }
            }
        }
        best.1
    }

    /// Where a unit that is sent to `goal` and can get as far as `node` comes to stand: the goal
    /// itself if it belongs to that node, moved off the walls as far as `radius` needs.
    pub(crate) fn standpoint(&self, open: &BitGrid, node: Cell, goal: Point, radius: i32) -> Point {
        let centre = self.size.centre(node);
        [goal, [centre[0], goal[1]], [goal[0], centre[1]]]
            .into_iter()
            .filter(|&spot| self.size.node(spot) == node && disc_passes(open, centre, spot, radius))
            .min_by_key(|&spot| distance_squared(spot, goal))
            .unwrap_or(centre)
    }
}
