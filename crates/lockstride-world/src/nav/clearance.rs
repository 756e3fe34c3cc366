//! How far each cell is from the nearest wall.

use std::sync::Arc;

use super::geometry::Area;
use crate::map::BitGrid;

/// The largest distance that is told apart, which is also how far an edit reaches.
const MAX: i32 = 15;

/// Lets a 32-bit gather read the last cell.
const SPARE_BYTES: usize = 3;

/// A byte a cell: the number of king's moves to the nearest wall, at most [`MAX`].
///
/// A world is cloned every tick for drawing, so the bytes are usually shared when an edit comes.
/// Instead of copying them all, the edit goes to the buffer from before the previous edit, which
/// by then has usually been let go.
pub(crate) struct Clearance {
    cells: Arc<Vec<u8>>,
    /// An earlier buffer, and the area outside which it equals `cells`.
    spare: Option<(Arc<Vec<u8>>, Area)>,
}

impl Clearance {
    pub(crate) fn new(open: &BitGrid) -> Self {
        let mut cells = vec![0; Area::of(open).count() + SPARE_BYTES];
        measure(open, Area::of(open), &mut cells);
        Self { cells: Arc::new(cells), spare: None }
    }

    #[inline]
    pub(crate) fn cells(&self) -> &[u8] {
        &self.cells
    }

    pub(crate) fn update(&mut self, open: &BitGrid, changed: Area) {
        let changed = changed.grown(MAX, MAX).within(open);
        if Arc::get_mut(&mut self.cells).is_none() {
            let own = self.caught_up_spare(open.width()).unwrap_or_else(|| self.cells.to_vec());
            self.spare = Some((std::mem::replace(&mut self.cells, Arc::new(own)), changed));
        }
        if let Some((_, behind)) = &mut self.spare {
            *behind = behind.with(changed);
        }
        measure(open, changed, Arc::make_mut(&mut self.cells).as_mut_slice());
    }

    fn caught_up_spare(&mut self, width: i32) -> Option<Vec<u8>> {
        let (spare, behind) = self.spare.take()?;
        let mut spare = Arc::into_inner(spare)?;
        for y in behind.ys() {
            let row = (y * width + behind.min[0]) as usize..(y * width + behind.end[0]) as usize;
            spare[row.clone()].copy_from_slice(&self.cells[row]);
        }
        Some(spare)
    }
}

impl Clone for Clearance {
    fn clone(&self) -> Self {
        Self { cells: Arc::clone(&self.cells), spare: None }
    }
}

/// Measures `area` anew, in a sweep down and one up, trusting the cells around it.
fn measure(open: &BitGrid, area: Area, cells: &mut [u8]) {
    let (width, count) = (open.width(), area.xs().len());
    let start = |y: i32| (y * width + area.min[0]) as usize;
    for y in area.ys() {
        let row = &mut cells[start(y)..][..count];
        row.fill(MAX as u8);
        let mut x = area.min[0];
        while let Some(wall) = open.first(y, x..area.end[0], false) {
            x = open.first(y, wall..area.end[0], true).unwrap_or(area.end[0]);
            row[(wall - area.min[0]) as usize..(x - area.min[0]) as usize].fill(0);
        }
    }
    let at = |cells: &[u8], x: i32, y: i32| {
        if open.contains([x, y]) { cells[(y * width + x) as usize] } else { 0 }
    };
    // The row that the sweep comes from, with one more cell at each end.
    let mut behind = vec![0; count + 2];
    for (y, step) in area.ys().map(|y| (y, 1)).chain(area.ys().rev().map(|y| (y, -1))) {
        let [left, right] = [area.min[0] - 1, area.end[0]];
        if (0..open.height()).contains(&(y - step)) {
            behind[1..=count].copy_from_slice(&cells[start(y - step)..][..count]);
        } else {
            behind.fill(0);
        }
        (behind[0], behind[count + 1]) = (at(cells, left, y - step), at(cells, right, y - step));
        let mut last = at(cells, if step > 0 { left } else { right }, y);
        let row = &mut cells[start(y)..][..count];
        for (cell, near) in row.iter_mut().zip(behind.windows(3)) {
            *cell = (*cell).min(near[0].min(near[1]).min(near[2]).wrapping_add(1));
        }
        let relax = |cell: &mut u8| {
            last = (*cell).min(last + 1);
            *cell = last;
        };
        if step > 0 { row.iter_mut().for_each(relax) } else { row.iter_mut().rev().for_each(relax) }
    }
}
