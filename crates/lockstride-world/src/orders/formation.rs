//! Gives each unit of a group its place around the goal, so that the group keeps its shape.

use crate::scale::{OFFSET_SHIFT, packed_radius};
use crate::units::Units;

/// Scales are fractions of this.
const ONE: i64 = 256;
/// No place is farther from the goal than this many radii of the group packed tightly.
const FARTHEST: i64 = 345;
/// The mean distance from the goal (root of squares) is at most this many of those radii.
const SPREAD: i64 = 282;
/// A group that would have to shrink to less than this is too scattered to have a shape.
const LEAST_SCALE: i64 = 64;

/// Sets the offsets of the units in `slots`: their present shape, drawn in until it is compact.
pub(super) fn arrange(units: &mut Units, slots: &[usize]) {
    if slots.len() < 2 {
        return;
    }
    let count = slots.len() as i64;
    let place = |units: &Units, slot| units.position(slot).map(|it| i64::from(it >> OFFSET_SHIFT));
    let centre =
        [0, 1].map(|axis| slots.iter().map(|&it| place(units, it)[axis]).sum::<i64>() / count);
    let from_centre = |units: &Units, slot| {
        let [x, y] = place(units, slot);
        [x - centre[0], y - centre[1]]
    };

    let (mut moments, mut farthest) = ([0; 3], 0);
    for &slot in slots {
        let [x, y] = from_centre(units, slot);
        moments = [moments[0] + x * x, moments[1] + y * y, moments[2] + x * y];
        farthest = farthest.max(x * x + y * y);
    }
    let [xx, yy, xy] = moments.map(|sum| i128::from(sum / count));
    let packed =
        i64::from(packed_radius(slots.iter().map(|&it| units.area(it)).sum()) >> OFFSET_SHIFT);
    let limit = (packed * FARTHEST / ONE + 32).min(i16::MAX.into());

    // A filled rectangle with these moments covers 12 × √determinant. Drawing it in stops short of
    // where the ranks would touch, which is at an area of 3.6 × packed².
    let covered = 12 * (xx * yy - xy * xy).max(0).isqrt() as i64;
    let touching = (4 * packed * packed * ONE * ONE / covered.max(1)).isqrt();
    let fitting = limit * ONE / farthest.isqrt().max(1);
    let compact = packed * SPREAD / ((xx + yy).isqrt() as i64).max(1);
    let scale = fitting.max(touching.min(compact)).min(ONE);
    if scale < LEAST_SCALE {
        return;
    }
    for &slot in slots {
        let [x, y] = from_centre(units, slot).map(|it| it * scale / ONE);
        let length = (x * x + y * y).isqrt().max(limit);
        [units.offset_x[slot], units.offset_y[slot]] =
            [x, y].map(|it| (it * limit / length) as i16);
    }
}
