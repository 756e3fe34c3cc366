//! How hills and cover hide what is behind them.

use serde::{Deserialize, Serialize};

use crate::nav::Terrain;
use crate::nav::geometry::{Area, Cell, cell_of, offset};
use crate::scale::{CELL, Point};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Relief {
    /// How far above the ground a unit sees from, and is seen at.
    pub(crate) eye_height: u8,
    /// By kind, how far what grows on it stands above the ground. It doesn't end with 0.
    covers: Vec<u8>,
}

/// A look from one point to another.
#[derive(Clone, Copy)]
pub(crate) struct Sightline {
    /// The first is on the map.
    pub(crate) ends: [Point; 2],
    /// The height of the viewer's eyes.
    pub(crate) eyes: i32,
    /// The cells of the viewer and of what it looks at, which hide nothing.
    pub(crate) own: [Area; 2],
}

impl Relief {
    #[inline]
    pub(crate) fn cover(&self, kind: u8) -> u8 {
        self.covers.get(usize::from(kind)).copied().unwrap_or(0)
    }

    pub(crate) fn set_cover(&mut self, kind: u8, height: u8) {
        self.covers.resize(256, 0);
        self.covers[usize::from(kind)] = height;
        while self.covers.pop_if(|it| *it == 0).is_some() {}
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.covers.len() <= 256 && self.covers.last() != Some(&0)
    }

    #[inline]
    pub(crate) fn hides_nothing(&self, terrain: &Terrain) -> bool {
        self.covers.is_empty() && terrain.is_level()
    }

    /// The height of the eyes of one who stands at a point.
    #[inline]
    pub(crate) fn eyes_at(&self, terrain: &Terrain, at: Point) -> i32 {
        i32::from(terrain.elevation(at[0] >> 16, at[1] >> 16)) + i32::from(self.eye_height)
    }

    /// [`first_obstacle`](Self::first_obstacle) for one who looks from `raised` above its eyes.
    #[inline]
    pub(crate) fn between(&self, terrain: &Terrain, ends: [Point; 2], raised: u8) -> Option<i32> {
        if self.hides_nothing(terrain) {
            return None;
        }
        let eyes = self.eyes_at(terrain, ends[0]) + i32::from(raised);
        let own = ends.map(|it| Area::at(cell_of(it)));
        self.first_obstacle(terrain, &Sightline { ends, eyes, own })
    }

    /// The share of the way, out of 65,536, at which the line enters a cell whose top is above both
    /// the viewer's eyes and the line. So a viewer sees down over the edge of its own high ground.
    pub(crate) fn first_obstacle(&self, terrain: &Terrain, line: &Sightline) -> Option<i32> {
        let Sightline { ends: [from, to], eyes, own } = *line;
        let rise = i64::from(self.eyes_at(terrain, to) - eyes);
        let above_eyes = |[x, y]: Cell| {
            i32::from(terrain.elevation(x, y)) + i32::from(self.cover(terrain.kind(x, y))) - eyes
        };
        let (mut cell, last, way) = (cell_of(from), cell_of(to), offset(from, to));
        let span = way.map(i64::abs);
        // How far the next grid line on each axis is from the start.
        let mut next = [0, 1].map(|axis| {
            let inside = i64::from(from[axis] & (CELL - 1));
            if way[axis] > 0 { i64::from(CELL) - inside } else { inside }
        });
        while cell != last && terrain.bits().contains(cell) {
            let is_across = cell[0] != last[0]
                && (cell[1] == last[1] || next[0] * span[1] <= next[1] * span[0]);
            let axis = usize::from(!is_across);
            cell[axis] += way[axis].signum() as i32;
            let above = i64::from(above_eyes(cell));
            if above > 0
                && above * span[axis] > rise * next[axis]
                && !own.iter().any(|it| it.contains(cell))
            {
                return Some(((next[axis] << 16) / span[axis]) as i32);
            }
            next[axis] += i64::from(CELL);
        }
        None
    }
}
