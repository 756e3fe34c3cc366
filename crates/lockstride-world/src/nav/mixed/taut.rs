//! Pulls a way of grid steps taut, as far as that makes it quicker.
//!
//! From each waypoint it goes as far along the way as the straight line keeps gaining on the way.
//! That overshoots each corner, so a second pass does the same from the other end. Last, each
//! waypoint between two kinds of ground slides to where the way is quickest, as light is refracted.

use super::going::Going;
use crate::nav::geometry::{ONE, Point, offset};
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
    for index in 2..points.len() {
        points[index - 1] =
            refracted([points[index - 2], points[index - 1], points[index]], going, passes, cost);
    }
    points
}

/// The middle one of three waypoints, moved along the line of its quicker side.
fn refracted(
    [from, mut at, to]: [Point; 3],
    going: Going<'_>,
    passes: &dyn Fn(Point, Point) -> bool,
    cost: &mut u32,
) -> Point {
    let [before, after] = [from, to].map(|end| distance(at, end).max(1));
    let mut time = going.time_along(&[from, at, to]);
    let first = going.time(from, at);
    // Each side's mean pace, times both lengths.
    let [pace_before, pace_after] =
        [i128::from(first) * i128::from(after), i128::from(time - first) * i128::from(before)];
    if 16 * pace_before.abs_diff(pace_after) as i128 <= pace_before {
        return at;
    }
    let (end, whole) = if pace_before < pace_after { (from, before) } else { (to, after) };
    let along = offset(at, end);
    let mut reach = before.min(after) / 2;
    while reach >= i64::from(ONE / 2) {
        for part in [reach, -reach] {
            let moved = [0, 1].map(|axis| at[axis] + (along[axis] * part / whole) as i32);
            let then = going.time_along(&[from, moved, to]);
            if then + SLACK < time && passes(from, moved) && passes(moved, to) {
                (at, time) = (moved, then);
                break;
            }
        }
        *cost = cost.saturating_add(((before + after) / i64::from(2 * ONE)) as u32);
        reach /= 2;
    }
    at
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
