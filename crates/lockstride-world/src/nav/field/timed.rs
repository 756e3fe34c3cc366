//! A whole flow field over mixed ground, which leads the quickest way.

use crate::nav::geometry::{Area, Cell};
use crate::nav::mixed::{Arrivals, PaceGrid, UNSEEN};

pub(crate) struct TimedField {
    /// The nodes, without the border that the arrivals have.
    nodes: Area,
    arrivals: Arrivals,
}

impl TimedField {
    pub(super) fn new(grid: &PaceGrid, nodes: Area, target: Cell) -> Self {
        Self { nodes, arrivals: Arrivals::march(grid, &[target]) }
    }

    /// A vector down the field, of any length, and how far the target is in 1/256 cell.
    pub(super) fn at(&self, node @ [x, y]: Cell) -> Option<([i64; 2], u32)> {
        let (Arrivals { times, lengths }, row) = (&self.arrivals, self.nodes.end[0] + 2);
        let index = self.nodes.contains(node).then(|| (y + 1) * row + x + 1)?;
        let time = |step: i32| times[(index + step) as usize];
        if time(0) >= UNSEEN {
            return None;
        }
        let mut down = [1, row].map(|step| {
            let drop = i64::from(time(0).saturating_sub(time(-step).min(time(step))));
            if time(-step) < time(step) { -drop } else { drop }
        });
        // Where two ways part at the corner of a wall or of slow ground, it takes one of them.
        if time(down[0].signum() as i32 + down[1].signum() as i32 * row) > time(0) {
            down[usize::from(down[0].abs() >= down[1].abs())] = 0;
        }
        Some((down.map(|it| it << 8), lengths[index as usize]))
    }
}
