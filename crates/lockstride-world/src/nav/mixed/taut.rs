//! Pulls a way of grid steps taut, as far as that makes it quicker.
//!
//! From each waypoint it goes as far along the way as the straight line keeps gaining on the way.
//! That overshoots each corner, so a second pass does the same from the other end.

use super::going::Going;
use crate::nav::geometry::{ONE, Point};
use crate::nav::ray::Share;
use crate::scale::distance;

/// A line may lose this much, to rounding.
const SLACK: i64 = ONE as i64 / 64;

/// `passes` tells whether walls let the unit go straight. Adds the work to `cost`, in nodes.
pub(crate) fn pull_taut(
    mut points: Vec<Point>,
    going: Going<'_>,
    passes: &dyn Fn(Point, Point) -> bool,
    cost: &mut u32,
) -> Vec<Point> {
    points.dedup();
    let forwards = shortcuts(&points, going, passes, cost);
    let backwards: Vec<_> = forwards.into_iter().rev().collect();
    let mut points = shortcuts(&subdivided(&backwards, ONE), going, passes, cost);
    points.reverse();
    points
}

/// A way with points added, so that none is more than `gap` from the next.
pub(crate) fn subdivided(way: &[Point], gap: i32) -> Vec<Point> {
    let later = way.windows(2).flat_map(|leg| {
        let whole = distance(leg[0], leg[1]) / i64::from(gap) + 1;
        (1..=whole).map(move |part| Share { part, whole }.between(leg[0], leg[1]))
    });
    way.first().copied().into_iter().chain(later).collect()
}

fn shortcuts(
    points: &[Point],
    going: Going<'_>,
    passes: &dyn Fn(Point, Point) -> bool,
    cost: &mut u32,
) -> Vec<Point> {
    let mut elapsed = vec![0];
    for (index, leg) in points.windows(2).enumerate() {
        elapsed.push(elapsed[index] + going.time(leg[0], leg[1]));
    }
    *cost = cost.saturating_add(2 * points.len() as u32);
    let (mut kept, mut anchor) = (vec![points[0]], 0);
    while anchor + 1 < points.len() {
        let (mut good, mut bad, mut gain) = (anchor + 1, points.len(), 0);
        while bad - good > 1 {
            // It doubles its reach until a line fails, and then halves the gap.
            let next = if bad == points.len() {
                (2 * good - anchor).min(bad - 1)
            } else {
                good.midpoint(bad)
            };
            let (from, to) = (points[anchor], points[next]);
            let gained = elapsed[next] - elapsed[anchor] - going.time(from, to);
            *cost = cost.saturating_add(3 + (next - anchor) as u32 / 2);
            if gained + SLACK >= gain && passes(from, to) {
                (good, gain) = (next, gain.max(gained));
            } else {
                bad = next;
            }
        }
        kept.push(points[good]);
        anchor = good;
    }
    kept
}
