//! Gives each unit of a group its place around the goal, so that the group keeps its shape.

use crate::scale::{OFFSET_SHIFT, Point, packed_radius};

/// Scales are fractions of this.
const ONE: i64 = 256;
/// No place is farther from the goal than this many radii of the group packed tightly.
const FARTHEST: i64 = 345;
/// The mean distance from the goal (root of squares) is at most this many of those radii.
const SPREAD: i64 = 282;
/// A group that would have to shrink to less than this is too scattered to have a shape.
const LEAST_SCALE: i64 = 64;

/// Each unit's offset from the goal: the group's present shape, drawn in until it is compact. There
/// are none if it has no shape. `area` is the sum of the radii squared.
pub(crate) fn arrange(positions: &[Point], area: u64) -> Vec<[i16; 2]> {
    if positions.len() < 2 {
        return Vec::new();
    }
    let count = positions.len() as i64;
    let place = |at: &Point| at.map(|it| i64::from(it >> OFFSET_SHIFT));
    let centre = [0, 1].map(|axis| positions.iter().map(|it| place(it)[axis]).sum::<i64>() / count);
    let from_centre = |at: &Point| {
        let [x, y] = place(at);
        [x - centre[0], y - centre[1]]
    };

    let (mut moments, mut farthest) = ([0; 3], 0);
    for [x, y] in positions.iter().map(from_centre) {
        moments = [moments[0] + x * x, moments[1] + y * y, moments[2] + x * y];
        farthest = farthest.max(x * x + y * y);
    }
    let [xx, yy, xy] = moments.map(|sum| i128::from(sum / count));
    let packed = i64::from(packed_radius(area) >> OFFSET_SHIFT);
    let limit = (packed * FARTHEST / ONE + 32).min(i16::MAX.into());

    // A filled rectangle with these moments covers 12 × √determinant. Drawing it in stops short of
    // where the ranks would touch, which is at an area of 3.6 × packed².
    let covered = 12 * (xx * yy - xy * xy).max(0).isqrt() as i64;
    let touching = (4 * packed * packed * ONE * ONE / covered.max(1)).isqrt();
    let fitting = limit * ONE / farthest.isqrt().max(1);
    let compact = packed * SPREAD / ((xx + yy).isqrt() as i64).max(1);
    let scale = fitting.max(touching.min(compact)).min(ONE);
    if scale < LEAST_SCALE {
        return Vec::new();
    }
    let offset = |at: &Point| {
        let [x, y] = from_centre(at).map(|it| it * scale / ONE);
        let length = (x * x + y * y).isqrt().max(limit);
        [x, y].map(|it| (it * limit / length) as i16)
    };
    positions.iter().map(offset).collect()
}
