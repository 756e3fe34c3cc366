//! Random choices for a town.

use std::ops::RangeInclusive;

use lockstride_math::Rng;

pub(super) fn area(rng: &mut Rng, size: [i32; 2], sides: RangeInclusive<i32>) -> [i32; 4] {
    let [width, height] = [rng.range(sides.clone()), rng.range(sides)];
    let [x, y] = [rng.range(0..=size[0] - width), rng.range(0..=size[1] - height)];
    [x, y, x + width, y + height]
}

pub(super) fn overlap(a: [i32; 4], b: [i32; 4]) -> bool {
    a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]
}

pub(super) fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.range(0..items.len() as u32) as usize]
}
