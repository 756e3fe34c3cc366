//! The judges' measurements. They share no code with the world that they judge.

use std::collections::BTreeSet;

use lockstride_world::map::Map;

pub(crate) fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// Each disc's deepest overlap with another, as a share of their radii's sum.
pub(crate) fn deepest_overlaps(points: &[[f64; 2]], radii: &[f64]) -> Vec<f64> {
    let size = 2.0 * radii.iter().copied().fold(0.0, f64::max);
    // A cell's number goes up by one along a row, and by `ROW` down a column.
    const ROW: i64 = 1 << 24;
    let cell = |[x, y]: [f64; 2]| (y / size).floor() as i64 * ROW + (x / size).floor() as i64;
    let mut sorted: Vec<(i64, usize)> = points.iter().map(|&at| cell(at)).zip(0..).collect();
    sorted.sort_unstable_by_key(|&(cell, _)| cell);

    let (mut deepest, mut below) = (vec![0.0_f64; points.len()], 0);
    for (place, &(cell, unit)) in sorted.iter().enumerate() {
        below += sorted[below..].iter().take_while(|other| other.0 < cell + ROW - 1).count();
        for (from, last_cell) in [(place + 1, cell + 1), (below, cell + ROW + 1)] {
            for &(_, other) in sorted[from..].iter().take_while(|other| other.0 <= last_cell) {
                let overlap =
                    1.0 - distance(points[unit], points[other]) / (radii[unit] + radii[other]);
                deepest[unit] = deepest[unit].max(overlap);
                deepest[other] = deepest[other].max(overlap);
            }
        }
    }
    deepest
}

/// How far a disc reaches into a wall, as a share of its radius.
pub(crate) fn wall_depth(is_open: impl Fn(i32, i32) -> bool, [x, y]: [f64; 2], radius: f64) -> f64 {
    let cells = |at: f64| (at - radius).floor() as i32..(at + radius).floor() as i32 + 1;
    let mut clearance = radius;
    for column in cells(x) {
        for row in cells(y).filter(|&row| !is_open(column, row)) {
            let nearest = [
                x.clamp(column.into(), (column + 1).into()),
                y.clamp(row.into(), (row + 1).into()),
            ];
            clearance = clearance.min(distance([x, y], nearest));
        }
    }
    1.0 - clearance / radius
}

/// The open cells that can be reached from `start` across edges.
pub(crate) fn region(map: &Map, start: [i32; 2]) -> BTreeSet<[i32; 2]> {
    let (mut seen, mut open) = (BTreeSet::from([start]), vec![start]);
    while let Some([x, y]) = open.pop() {
        let neighbours = [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]];
        open.extend(
            neighbours.into_iter().filter(|&[x, y]| map.is_open(x, y) && seen.insert([x, y])),
        );
    }
    seen
}

/// Whether the cells `[x0, y0, x1, y1]` hold one.
pub(crate) fn covers([x0, y0, x1, y1]: [i32; 4], x: i32, y: i32) -> bool {
    (x0..x1).contains(&x) && (y0..y1).contains(&y)
}

/// The point of the cells `[x0, y0, x1, y1]` that is nearest to a point.
pub(crate) fn nearest_in_area([x, y]: [f64; 2], area: [i32; 4]) -> [f64; 2] {
    let [x0, y0, x1, y1] = area.map(f64::from);
    [x.clamp(x0, x1), y.clamp(y0, y1)]
}

pub(crate) fn distance_to_area(at: [f64; 2], area: [i32; 4]) -> f64 {
    distance(at, nearest_in_area(at, area))
}

/// The radius of the circle that discs fill, given the sum of their squared radii.
pub(crate) fn packed_radius(squares: f64) -> f64 {
    (squares / 0.9).sqrt()
}
