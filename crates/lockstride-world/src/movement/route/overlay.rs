//! The stored form of the changes to a grid of bytes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::map::{BitGrid, ByteGrid};
use crate::nav::geometry::Area;
use crate::shared::Shared;

/// The cells that differ from the map, by their column of 64 cells and their row.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Overlay(Shared<BTreeMap<[u16; 2], Vec<Run>>>);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Run {
    start: u8,
    end: u8,
    value: u8,
}

impl Overlay {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Notes how `now` differs from `map`, or from zeros, after a change to `cells`.
    pub(super) fn record(&mut self, map: Option<&ByteGrid>, now: &ByteGrid, cells: Area) {
        for y in cells.ys() {
            for column in BitGrid::words_of(cells.xs()) {
                let key = [column as u16, y as u16];
                match differences(map, now, key) {
                    runs if runs.is_empty() => self.0.edit().remove(&key),
                    runs => self.0.edit().insert(key, runs),
                };
            }
        }
    }

    /// Makes changes that were read. None unless `record` can have noted them.
    pub(super) fn applied_to(&self, map: &ByteGrid) -> Option<ByteGrid> {
        let mut now = map.clone();
        for (&key, runs) in self.0.iter() {
            for &run in runs {
                let cells = run.cells(key);
                if run.start >= run.end || !now.contains(cells.end.map(|it| it - 1)) {
                    return None;
                }
                now.fill(cells.min[1], cells.xs(), run.value);
            }
            if runs.is_empty() || *runs != differences(Some(map), &now, key) {
                return None;
            }
        }
        Some(now)
    }

    /// Rectangles that cover the changed cells whose values `suit`.
    pub(super) fn areas(&self, suits: impl Fn(u8) -> bool) -> Vec<Area> {
        let runs = self.0.iter().flat_map(|(&key, runs)| runs.iter().map(move |&run| (key, run)));
        let mut rows: Vec<_> =
            runs.filter(|it| suits(it.1.value)).map(|(key, run)| run.cells(key)).collect();
        rows.sort_unstable_by_key(|row| (row.min[0], row.end[0], row.min[1]));
        rows.dedup_by(|row, above| {
            let joins = row.xs() == above.xs() && row.min[1] == above.end[1];
            if joins {
                above.end = row.end;
            }
            joins
        });
        rows
    }
}

impl Run {
    fn cells(self, key: [u16; 2]) -> Area {
        let (x, y) = (i32::from(key[0]) * 64, i32::from(key[1]));
        Area { min: [x + i32::from(self.start), y], end: [x + i32::from(self.end), y + 1] }
    }
}

fn differences(map: Option<&ByteGrid>, now: &ByteGrid, [column, y]: [u16; 2]) -> Vec<Run> {
    let first = [i32::from(column) * 64, y.into()];
    let (mut runs, before) = (Vec::<Run>::new(), map.map_or(&[0; 64][..], |it| it.part(first)));
    for (x, (&value, &was)) in (0..).zip(now.part(first).iter().zip(before)) {
        match runs.last_mut() {
            _ if value == was => {}
            Some(run) if run.end == x && run.value == value => run.end += 1,
            _ => runs.push(Run { start: x, end: x + 1, value }),
        }
    }
    runs
}
