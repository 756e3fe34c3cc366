//! The line that a formation's middle follows: its way, kept clear of walls and with round corners.

use serde::{Deserialize, Serialize};

use crate::heading::{Pose, direction};
use crate::nav::Terrain;
use crate::nav::geometry::{Area, onto};
use crate::nav::ray::disc_hits;
use crate::scale::{CELL, Point, distance};

/// From a length along the line to the index of a point.
const PITCH_SHIFT: i32 = 17;
const PITCH: i32 = 1 << PITCH_SHIFT;
/// A line covers at most so many points of a way. Another is laid at its end.
const MOST_POINTS: usize = 512;
/// Nothing is farther along a line, or farther before its start.
pub(super) const FARTHEST_ALONG: i32 = 4096 * CELL;
/// How often it is smoothed and pushed from walls.
const ROUNDS: usize = 6;
/// A point is pushed no more half cells than this without gaining room.
const LONGEST_PLATEAU: i32 = 4;
/// No more half cells than this to either side of the line are kept on quick ground.
const WIDEST_ON_ROAD: i32 = 24;
/// The clearance of a cell whose nearest wall is too far to tell.
const WIDE_OPEN: i32 = 15;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Line {
    /// At least two, [`PITCH`] apart.
    points: Vec<Point>,
    /// At each, how many cells to either side a formation may reach. This closes in on a gate at 45°.
    widths: Vec<u16>,
    /// Over how many points to either side a heading is taken. A wide formation wheels slowly.
    sweep: u8,
    #[serde(skip)]
    headings: Vec<Point>,
}

impl Line {
    /// For a formation that reaches `half` to either side. The way lies on the map, and has a length.
    /// Flyers have no `terrain`. `share` gives the share of its speed at a point, if that differs.
    pub(super) fn lay(
        way: &[Point],
        terrain: Option<&Terrain>,
        share: Option<&dyn Fn(Point) -> u16>,
        half: i32,
    ) -> Self {
        let room =
            |at: Point| terrain.map_or(WIDE_OPEN, |it| it.clearance_at(onto(it.bits(), at)).into());
        let mut points = spaced(way);
        points.truncate(MOST_POINTS);
        let wanted = ((half + half / 4) / CELL + 2).min(WIDE_OPEN);
        for round in 1..=ROUNDS {
            if let Some(share) = share {
                points = kept_on_quick_ground(
                    &points,
                    &|at| if room(at) > 0 { share(at) } else { 0 },
                    half,
                );
            }
            points = smoothed(&points, terrain, &room, half / (4 * CELL) + 1);
            if round < ROUNDS {
                points = pushed(&points, &room, wanted);
            }
        }
        let mut points = spaced(&points);
        points.truncate(MOST_POINTS);
        let back = Pose { at: points[1], ahead: direction(points[1], points[0]) };
        let mut widths: Vec<_> = (points.iter().map(|&at| room(at)))
            .map(|room| if room < WIDE_OPEN { room as u16 } else { u16::MAX })
            .collect();
        for index in (1..widths.len()).rev() {
            let funnel = widths[index].saturating_add((PITCH / CELL) as u16);
            widths[index - 1] = widths[index - 1].min(funnel);
        }
        points[0] = back.point([PITCH, 0]);
        let sweep = (half / PITCH + 1).min(u8::MAX.into()) as u8;
        let mut line = Self { points, widths, sweep, headings: Vec::new() };
        line.find_headings();
        line
    }

    pub(super) fn length(&self) -> i32 {
        (self.points.len() as i32 - 1) << PITCH_SHIFT
    }

    /// The line goes straight on beyond both its ends.
    #[inline]
    pub(super) fn pose(&self, along: i32) -> Pose {
        let inside = along.clamp(0, self.length() - 1);
        let (index, part) = ((inside >> PITCH_SHIFT) as usize, i64::from(inside & (PITCH - 1)));
        let between = |all: &[Point]| {
            let (a, b) = (all[index], all[index + 1]);
            [0, 1].map(|it| a[it] + (i64::from(b[it] - a[it]) * part / i64::from(PITCH)) as i32)
        };
        let pose = Pose { at: between(&self.points), ahead: between(&self.headings) };
        if along == inside { pose } else { Pose { at: pose.point([along - inside, 0]), ..pose } }
    }

    #[inline]
    pub(super) fn width(&self, along: i32) -> i64 {
        let index = (along.clamp(0, self.length()) + PITCH / 2) >> PITCH_SHIFT;
        i64::from(self.widths[index as usize]) * i64::from(CELL) + i64::from((-along).max(0))
    }

    /// How far along a point is, and how far to the right. This improves on a `guess`, so that a
    /// unit stays on its own side of a hairpin. It goes most of the way, which settles in a bend too.
    #[inline]
    pub(super) fn locate(&self, at: Point, guess: i32) -> Point {
        let [ahead, right] = self.pose(guess).offset(at);
        [(guess + ahead - ahead / 4).clamp(-FARTHEST_ALONG, FARTHEST_ALONG), right]
    }

    /// Whether it runs through `cells` after `along`.
    pub(super) fn crosses(&self, cells: Area, along: i32) -> bool {
        let ahead = &self.points[(along.clamp(0, self.length()) >> PITCH_SHIFT) as usize..];
        ahead.windows(2).any(|pair| disc_hits(cells, pair[0], pair[1], CELL / 2))
    }

    pub(super) fn restore(&mut self, last: Point) -> bool {
        let is_near_map =
            |at: &Point| (0..2).all(|it| (-64 * CELL..=last[it] + 64 * CELL).contains(&at[it]));
        let is_sound = (2..=MOST_POINTS).contains(&self.points.len())
            && self.widths.len() == self.points.len()
            && self.points.iter().all(is_near_map);
        if is_sound {
            self.find_headings();
        }
        is_sound
    }

    fn find_headings(&mut self) {
        let (points, sweep) = (&self.points, usize::from(self.sweep));
        let heading = |index: usize| {
            let after = (index + sweep).min(points.len() - 1);
            direction(points[index.saturating_sub(sweep)], points[after])
        };
        self.headings = (0..points.len()).map(heading).collect();
    }
}

/// At least two points of a way that are [`PITCH`] apart, counted from its end. The first two may
/// be nearer.
fn spaced(way: &[Point]) -> Vec<Point> {
    let (mut points, mut owed) = (vec![way[way.len() - 1]], i64::from(PITCH));
    for pair in way.windows(2).rev() {
        let (from, to) = (pair[1], pair[0]);
        let (length, mut done) = (distance(from, to), 0);
        while length - done >= owed {
            done += std::mem::replace(&mut owed, PITCH.into());
            let part = |axis: usize| i64::from(to[axis] - from[axis]) * done / length;
            points.push([0, 1].map(|axis| from[axis] + part(axis) as i32));
        }
        owed -= length - done;
    }
    if points.len() < 2 || owed < i64::from(PITCH / 4 * 3) {
        points.push(way[0]);
    }
    points.reverse();
    points
}

/// Each point as the mean of up to `reach` to either side, and of fewer where walls are near.
fn smoothed(
    points: &[Point],
    terrain: Option<&Terrain>,
    room: &dyn Fn(Point) -> i32,
    reach: i32,
) -> Vec<Point> {
    let smooth = |(index, &at): (usize, &Point)| {
        let reach = reach.min(if room(at) < WIDE_OPEN { room(at) / 2 + 1 } else { 32 });
        let reach = (reach as usize).min(index).min(points.len() - 1 - index);
        let near = &points[index - reach..=index + reach];
        let sum = |axis: usize| near.iter().map(|it| i64::from(it[axis])).sum::<i64>();
        let mean = [0, 1].map(|axis| (sum(axis) / near.len() as i64) as i32);
        if terrain.is_none_or(|it| it.first_wall(at, mean).is_none()) { mean } else { at }
    };
    points.iter().enumerate().map(smooth).collect()
}

/// Each point moved sideways until the whole formation is on the quickest ground close by, if that is
/// wide enough. The quickest way for one unit runs along the very edge of a road.
fn kept_on_quick_ground(points: &[Point], share: &dyn Fn(Point) -> u16, half: i32) -> Vec<Point> {
    // In half cells.
    let half = (half / (CELL / 2)).min(WIDEST_ON_ROAD);
    let wanted = half + 3;
    let keep = |(index, &at): (usize, &Point)| {
        if index == 0 || index == points.len() - 1 {
            return at;
        }
        let pose = Pose { at, ahead: direction(points[index - 1], points[index + 1]) };
        let aside = |halves: i32| pose.point([0, halves * (CELL / 2)]);
        let close_by = -3 - half / 2..=3 + half / 2;
        let start = close_by.max_by_key(|&it| (share(aside(it)), -it.abs())).unwrap_or(0);
        let best = share(aside(start));
        let [left, right] = [-1, 1].map(|side| {
            (1..=2 * wanted).take_while(|it| share(aside(start + side * it)) >= best).count() as i32
        });
        if left + right < 2 * half {
            return at;
        }
        let margin = wanted.min((left + right) / 2);
        aside(start + (margin - left).max(0) - (margin - right).max(0))
    };
    points.iter().enumerate().map(keep).collect()
}

/// Each point moved sideways until it has the `wanted` clearance, or is midway between two walls.
fn pushed(points: &[Point], room: &dyn Fn(Point) -> i32, wanted: i32) -> Vec<Point> {
    let push = |(index, &at): (usize, &Point)| {
        // The ends stay, and the line leaves them gently.
        let from_end = index.min(points.len() - 1 - index) as i32;
        let (wanted, own) = (wanted.min(from_end + 1), room(at));
        if from_end == 0 || own >= wanted || own == 0 {
            return at;
        }
        let pose = Pose { at, ahead: direction(points[index - 1], points[index + 1]) };
        // The best clearance on one side, and how many half cells away that is.
        let climb = |side: i32| {
            let (mut best, mut first, mut last) = (own, 0, 0);
            for halves in 1..=2 * (wanted + 1) {
                let here = room(pose.point([0, side * halves * CELL / 2]));
                // Along a wall it would gain too little for how far it goes.
                if here < best || best >= wanted || halves - first > LONGEST_PLATEAU {
                    break;
                }
                if here > best {
                    (best, first) = (here, halves);
                }
                last = halves;
            }
            (best, if best > own { -(first + last) } else { 0 }, side)
        };
        let (_, quarters, side) = climb(1).max(climb(-1));
        pose.point([0, -side * quarters * CELL / 4])
    };
    points.iter().enumerate().map(push).collect()
}
