//! Which cells a shape covers: those whose middle half it reaches.

use lockstride_math::{Angle, Fx, Vec2, fx};

use super::budget::Allowance;
use crate::Shape;
use crate::error::Fallible;
use crate::level::bounds;

const ELLIPSE_CORNERS: i64 = 24;
/// An outline is followed in steps of this many cells.
const STEP: Fx = fx!(0.125);
/// Each of which costs as much as painting so many cells.
const TRACE_STEPS: u64 = 4;
/// From a cell's side to its middle half.
const MARGIN: Fx = fx!(0.25);

/// Gives each cell at least once, and some that are outside `clip`, `[x0, y0, x1, y1]`.
pub(super) fn cover(
    shape: Shape,
    points: &[Vec2],
    clip: [i32; 4],
    steps: &mut Allowance,
    mut paint: impl FnMut([i32; 2]),
) -> Fallible {
    let ellipse;
    let corners = match shape {
        Shape::Point => return Ok(()),
        Shape::Polyline => {
            let mut lines = points.windows(2);
            return lines.try_for_each(|ends| {
                trace([ends[0], ends[1]], clip, steps, |at| paint(at.cell()))
            });
        }
        Shape::Ellipse => {
            ellipse = ellipse_in(points);
            &ellipse
        }
        Shape::Rectangle | Shape::Polygon => points,
    };
    let [least, most] = bounds(corners);
    // A fence along the side of a cell reaches no middle, and is still meant to stop someone.
    if (most - least).x.min((most - least).y) < Fx::HALF {
        let middle = least.lerp(most, Fx::HALF);
        let reach = ((most - least) * Fx::HALF - Vec2::splat(MARGIN)).max(Vec2::ZERO);
        return trace([middle - reach, middle + reach], clip, steps, |at| paint(at.cell()));
    }
    fill(corners, clip, steps, &mut paint)?;
    let is_inner = |at: Fx| (MARGIN..=Fx::ONE - MARGIN).contains(&(at - at.floor()));
    edges(corners).try_for_each(|(from, to)| {
        trace([from, to], clip, steps, |at| {
            if is_inner(at.x) && is_inner(at.y) {
                paint(at.cell());
            }
        })
    })
}

fn edges(corners: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// Visits points along as much of a line as is within `clip`.
fn trace(
    [from, to]: [Vec2; 2],
    [x0, y0, x1, y1]: [i32; 4],
    steps: &mut Allowance,
    mut visit: impl FnMut(Vec2),
) -> Fallible {
    let (way, count) = (to - from, Fx::ONE + (from.distance(to) / STEP).floor());
    let (mut first, mut last) = (0, count.to_int());
    for (start, way, sides) in [(from.x, way.x, [x0, x1]), (from.y, way.y, [y0, y1])] {
        if way != Fx::ZERO {
            let step_at =
                |side| (Fx::from_int(side) - start).mul_div(count, way).clamp(Fx::ZERO, count);
            let [one, other] = sides.map(|side| step_at(side).to_int());
            (first, last) = (first.max(one.min(other)), last.min(one.max(other)));
        }
    }
    steps.spend(TRACE_STEPS * (last - first + 1).max(1) as u64)?;
    for step in (first..=last).map(Fx::from_int) {
        visit(from + Vec2::new(way.x.mul_div(step, count), way.y.mul_div(step, count)));
    }
    Ok(())
}

/// The cells whose centres are inside, row by row.
fn fill(
    corners: &[Vec2],
    [x0, y0, x1, y1]: [i32; 4],
    steps: &mut Allowance,
    mut paint: impl FnMut([i32; 2]),
) -> Fallible {
    let ([least, most], mut crossings) = (bounds(corners), Vec::new());
    let rows = least.cell()[1].max(y0)..(most.cell()[1] + 1).min(y1);
    steps.spend(rows.len() as u64 * corners.len() as u64)?;
    for row in rows {
        let y = Fx::from_int(row) + Fx::HALF;
        let crossed = edges(corners).filter(|(from, to)| (from.y <= y) != (to.y <= y));
        crossings.clear();
        crossings.extend(crossed.map(|(from, to)| {
            let x = from.x + (to.x - from.x).mul_div(y - from.y, to.y - from.y);
            (x - Fx::HALF).ceil().to_int().clamp(x0, x1)
        }));
        crossings.sort_unstable();
        for &[first, end] in crossings.as_chunks().0 {
            steps.spend((end - first) as u64)?;
            (first..end).for_each(|column| paint([column, row]));
        }
    }
    Ok(())
}

/// From the corners of its box.
fn ellipse_in(corners: &[Vec2]) -> Vec<Vec2> {
    let [across, down] = [corners[1], corners[3]].map(|corner| (corner - corners[0]) * Fx::HALF);
    let angles =
        (0..ELLIPSE_CORNERS).map(|it| Angle::from_turns(Fx::from_ratio(it, ELLIPSE_CORNERS)));
    angles
        .map(|it| corners[0] + across * (Fx::ONE + it.cos()) + down * (Fx::ONE + it.sin()))
        .collect()
}
