//! Pulls a path of grid steps taut, a waypoint at a time.
//!
//! From each waypoint it goes to the farthest point of the path that the unit can walk straight
//! to. That overshoots each corner, so a second pass does the same from the other end.

use super::geometry::{ONE, Point, offset};
use super::ray::{Share, disc_passes};
use crate::map::BitGrid;

/// The most turns that one waypoint replaces in a pass, which bounds the work of a step.
const LOOKAHEAD: usize = 16;

/// How closely the farthest point along a leg is found.
const PRECISION: i64 = ONE as i64 / 2;

pub(crate) struct Smoother {
    radius: i32,
    /// What is left of this pass, with the next point last.
    ahead: Vec<Point>,
    /// The waypoints of this pass so far.
    behind: Vec<Point>,
    passes_left: u8,
    /// The work done so far, in nodes.
    pub(crate) cost: u32,
}

impl Smoother {
    pub(crate) fn new(mut points: Vec<Point>, radius: i32) -> Self {
        points.dedup();
        points.reverse();
        Self { radius, ahead: points, behind: Vec::new(), passes_left: 2, cost: 0 }
    }

    /// Places one waypoint. After the last, gives them all, both ends included.
    pub(crate) fn step(&mut self, open: &BitGrid) -> Option<Vec<Point>> {
        let Some(mut farthest) = self.ahead.pop() else {
            self.passes_left -= 1;
            self.ahead = std::mem::take(&mut self.behind);
            return (self.passes_left == 0).then(|| self.ahead.drain(..).rev().collect());
        };
        if let Some(&anchor) = self.behind.last() {
            for _ in 0..LOOKAHEAD {
                let Some(&next) = self.ahead.last() else { break };
                if !self.passes(open, anchor, next) {
                    farthest = self.farthest_on_leg(open, anchor, farthest, next);
                    break;
                }
                farthest = next;
                self.ahead.pop();
            }
        }
        self.behind.push(farthest);
        None
    }

    fn farthest_on_leg(&mut self, open: &BitGrid, anchor: Point, from: Point, to: Point) -> Point {
        let [x, y] = offset(from, to);
        let whole = x.abs().max(y.abs()) / PRECISION + 1;
        let at = |part| Share { part, whole }.between(from, to);
        let (mut good, mut bad) = (0, whole);
        while bad - good > 1 {
            let middle = (good + bad) / 2;
            *(if self.passes(open, anchor, at(middle)) { &mut good } else { &mut bad }) = middle;
        }
        // Rounding may have moved the point off a leg that only just clears a wall.
        if good > 0 && self.passes(open, at(good), to) { at(good) } else { from }
    }

    fn passes(&mut self, open: &BitGrid, from: Point, to: Point) -> bool {
        let rows = (from[1].abs_diff(to[1]) + 2 * self.radius as u32) >> 16;
        self.cost = self.cost.saturating_add(3 + rows / 2);
        disc_passes(open, from, to, self.radius)
    }
}
