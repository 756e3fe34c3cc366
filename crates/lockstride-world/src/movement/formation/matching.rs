//! Gives each member the post that keeps its way clear of the others'.
//!
//! The best matching has the least sum of squared distances. No two units of that meet if they set
//! out together (Turpin, Michael and Kumar's CAPT), and it is the same however far off the posts
//! are. Halving both sets in step comes close to it, and swapping pairs mends the rest.

use crate::scale::{OFFSET_SHIFT, Point};

/// Up to so many are compared each with each. Of more, each is compared with so many neighbours.
const FEW: usize = 160;
const NEIGHBOURS: usize = 32;

/// A point at the scale of offsets, and its index.
type Entry = (Point, u32);

/// Puts `posts` in the best order for units at `places`, unless they are in as good a one.
pub(super) fn rematch(places: &[Point], posts: &mut [Point]) {
    let entries = |points: &[Point]| -> Vec<Entry> {
        points.iter().map(|at| at.map(|it| it >> OFFSET_SHIFT)).zip(0..).collect()
    };
    let (mut units, mut slots) = (entries(places), entries(posts));
    let before = agreement(&units, &slots);
    halve(&mut units, &mut slots);
    swap_pairs(&units, &mut slots);
    if agreement(&units, &slots) > before {
        let old = posts.to_vec();
        for (unit, slot) in units.iter().zip(&slots) {
            posts[unit.1 as usize] = old[slot.1 as usize];
        }
    }
}

/// This rises as the sum of squared distances falls.
fn agreement(units: &[Entry], slots: &[Entry]) -> i64 {
    units.iter().zip(slots).map(|(unit, slot)| dot(unit.0, slot.0)).sum()
}

fn dot(a: Point, b: Point) -> i64 {
    i64::from(a[0]) * i64::from(b[0]) + i64::from(a[1]) * i64::from(b[1])
}

/// Orders both so that each unit is at the index of its slot.
fn halve(units: &mut [Entry], slots: &mut [Entry]) {
    if slots.len() < 2 {
        return;
    }
    let extent = |all: &[Entry], axis: usize| {
        let values = all.iter().map(|it| i64::from(it.0[axis]));
        values.clone().max().unwrap_or(0) - values.min().unwrap_or(0)
    };
    let spread = [0, 1].map(|axis| extent(slots, axis) * (extent(units, axis) + 1));
    let axis = usize::from(spread[1] > spread[0]);
    let middle = slots.len() / 2;
    part(slots, middle, axis);
    // The cut is between two ranks or two files, so that units in formation keep their slots.
    let median = slots[middle].0[axis];
    let below = slots.iter().filter(|it| it.0[axis] < median).count();
    let up_to = slots.iter().filter(|it| it.0[axis] <= median).count();
    let cuts = [below, up_to].into_iter().filter(|cut| (1..slots.len()).contains(cut));
    let cut = cuts.min_by_key(|cut| cut.abs_diff(middle)).unwrap_or(middle);
    part(slots, cut, axis);
    part(units, cut, axis);
    halve(&mut units[..cut], &mut slots[..cut]);
    halve(&mut units[cut..], &mut slots[cut..]);
}

/// No two keys are equal, so each side holds the same entries however this is done.
fn part(entries: &mut [Entry], cut: usize, axis: usize) {
    entries.select_nth_unstable_by_key(cut, |it| (it.0[axis], it.1));
}

fn swap_pairs(units: &[Entry], slots: &mut [Entry]) {
    let (reach, passes) = if units.len() <= FEW { (FEW, 32) } else { (NEIGHBOURS, 3) };
    let apart = |a: Entry, b: Entry| [a.0[0] - b.0[0], a.0[1] - b.0[1]];
    for _ in 0..passes {
        let mut has_swapped = false;
        for a in 0..units.len() {
            for b in a + 1..units.len().min(a + reach) {
                if dot(apart(units[a], units[b]), apart(slots[a], slots[b])) < 0 {
                    slots.swap(a, b);
                    has_swapped = true;
                }
            }
        }
        if !has_swapped {
            break;
        }
    }
}
