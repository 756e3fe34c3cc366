//! Says where a disc can go, by a flood fill that shares no code with the world.

use std::collections::VecDeque;

use crate::geometry::{distance, wall_depth};

/// The distance between the lattice's points.
const STEP: f64 = 0.25;
/// What a way must leave free on each side. It also covers the corners that a step cuts.
const SPARE: f64 = 0.125;
/// No point is farther than this from the lattice.
pub(super) const LATTICE_GAP: f64 = 0.18;

/// What one walker has to go round.
pub(super) struct Ground {
    size: [i32; 2],
    open: Vec<bool>,
    /// Centres and radii.
    discs: Vec<([f64; 2], f64)>,
}

impl Ground {
    pub(super) fn new(
        size: [i32; 2],
        is_open: impl Fn(i32, i32) -> bool,
        discs: Vec<([f64; 2], f64)>,
    ) -> Self {
        let open = (0..size[0] * size[1]).map(|it| is_open(it % size[0], it / size[0])).collect();
        Self { size, open, discs }
    }

    pub(super) fn fits(&self, at: [f64; 2], radius: f64) -> bool {
        self.clears_walls(at, radius)
            && self.discs.iter().all(|&(centre, own)| distance(at, centre) >= own + radius)
    }

    pub(super) fn fits_with_room(&self, at: [f64; 2], radius: f64) -> bool {
        self.fits(at, radius + SPARE)
    }

    /// Whether no wall lies between two points.
    pub(super) fn is_in_sight(&self, from: [f64; 2], to: [f64; 2]) -> bool {
        samples(from, to).all(|[x, y]| self.is_open(x.floor() as i32, y.floor() as i32))
    }

    /// How much of a straight line the disc could stand on.
    pub(super) fn free_length(&self, from: [f64; 2], to: [f64; 2], radius: f64) -> f64 {
        let free = samples(from, to).filter(|&at| self.fits_with_room(at, radius)).count();
        distance(from, to) * free as f64 / samples(from, to).count() as f64
    }

    /// The length of a way to any point that `is_goal`. It runs along the axes, so it may be up to
    /// √2 times the shortest.
    pub(super) fn way(
        &self,
        from: [f64; 2],
        radius: f64,
        is_goal: impl Fn([f64; 2]) -> bool,
    ) -> Option<f64> {
        let [columns, rows] = self.size.map(|cells| (f64::from(cells) / STEP) as i32 + 1);
        let point = |node: [i32; 2]| node.map(|it| f64::from(it) * STEP);
        let mut seen = vec![false; (columns * rows) as usize];
        let mut enter = |node @ [x, y]: [i32; 2]| {
            (0..columns).contains(&x)
                && (0..rows).contains(&y)
                && !std::mem::replace(&mut seen[(y * columns + x) as usize], true)
                && self.fits_with_room(point(node), radius)
        };
        // A unit at rest touches things, and so first steps out to where there is room.
        let [x, y] = from.map(|it| (it / STEP).round() as i32);
        let around = (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| [x + dx, y + dy]));
        let mut open: VecDeque<_> = around
            .filter(|&node| {
                samples(from, point(node)).skip(1).all(|at| self.fits(at, 0.97 * radius))
            })
            .filter(|&node| enter(node))
            .map(|node| (node, distance(from, point(node))))
            .collect();
        while let Some((node @ [x, y], length)) = open.pop_front() {
            if is_goal(point(node)) {
                return Some(length);
            }
            let next = [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]];
            open.extend(next.into_iter().filter(|&it| enter(it)).map(|it| (it, length + STEP)));
        }
        None
    }

    fn clears_walls(&self, at: [f64; 2], radius: f64) -> bool {
        wall_depth(|x, y| self.is_open(x, y), at, radius) == 0.0
    }

    fn is_open(&self, x: i32, y: i32) -> bool {
        let [width, height] = self.size;
        (0..width).contains(&x) && (0..height).contains(&y) && self.open[(y * width + x) as usize]
    }
}

/// Points along a line, with both ends.
fn samples(from: [f64; 2], to: [f64; 2]) -> impl Iterator<Item = [f64; 2]> {
    let count = (distance(from, to) * 10.0) as u32 + 1;
    (0..=count).map(move |step| {
        let share = f64::from(step) / f64::from(count);
        [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crossing(radius: f64, discs: &[([f64; 2], f64)]) -> Option<f64> {
        // A wall with a gate of one cell in line, and one of two cells at the far end.
        let ground = Ground::new([11, 12], |x, y| x != 5 || y == 2 || y >= 10, discs.into());
        ground.way([2.5, 2.5], radius, |at| at == [8.5, 2.5])
    }

    #[test]
    fn a_way_takes_only_gaps_with_a_quarter_of_a_cell_to_spare() {
        assert_eq!(crossing(0.37, &[]), Some(6.0));
        assert!(crossing(0.38, &[]).is_some_and(|length| length > 20.0));
        assert_eq!(crossing(0.88, &[]), None);
    }

    #[test]
    fn a_way_goes_round_discs() {
        let (near, far) = (([5.5, 2.5], 0.2), ([5.5, 11.0], 0.3));
        assert!(crossing(0.3, &[near]).is_some_and(|length| length > 20.0));
        assert_eq!(crossing(0.3, &[near, far]), None);
    }
}
