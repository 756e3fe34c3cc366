//! Moves a formation along its line, no faster than its members keep up.

use std::cmp::Reverse;

use super::line::{FARTHEST_ALONG, Line};
use super::march::{FULL, Footing, March, Member, Progress, Stage};
use crate::ReportKind;
use crate::heading::Bearing;
use crate::movement::orders::{Goal, Purpose};
use crate::movement::pacing::Throttles;
use crate::movement::route::Body;
use crate::movement::state::State;
use crate::movement::units::{Need, flag};
use crate::nav::geometry::onto;
use crate::scale::{CELL, Point, distance, distance_squared, is_within};
use crate::shared::Shared;

/// The least share of its pace at which a formation goes on. It never stops, so every march ends.
const CRAWL: i32 = FULL / 16;
/// The least while it passes a narrow place, which it would stop up if it waited there. One
/// straggler slows it no more than this either.
const STEADY: i32 = FULL * 3 / 4;
/// The most at which a member catches up.
const HURRY: i32 = FULL * 5 / 4;
/// For how many quarters of a second nobody is led before the line counts as wrong.
const PATIENCE: u32 = 8;
/// A member that is farther than this to the side of the formation has taken another way.
const OFF_LINE: i32 = 8 * CELL;
/// A line that ends farther than this from the goal is followed by another.
const SHORT_OF_GOAL: i32 = 32 * CELL;

/// A short cut leaves out at most so many points of a way.
const LONGEST_CUT: usize = 256;

/// How well the members keep up.
#[derive(Default)]
struct Straggle {
    count: i64,
    sum: i64,
    worst: i64,
    barred: i64,
    has_led: bool,
}

impl State {
    /// The member that the way is taken from: the widest that walks, and of those the most central.
    pub(super) fn marker(&self, members: &[Member]) -> Option<(usize, Point)> {
        let (units, slots) = (&self.units, members.iter().map(|it| it.slot as usize));
        let sum =
            |axis: usize| slots.clone().map(|it| i64::from(units.position(it)[axis])).sum::<i64>();
        let centre = [0, 1].map(|axis| (sum(axis) / members.len().max(1) as i64) as i32);
        let marker = slots.min_by_key(|&it| {
            let away = distance_squared(units.position(it), centre);
            (units.has(it, flag::FLYING), Reverse(units.radius[it]), away)
        });
        Some((marker?, centre))
    }

    fn active_marker(&self, march: &March) -> Option<(usize, Point)> {
        self.marker(
            &march.members.iter().filter(|it| self.is_active(it)).copied().collect::<Vec<_>>(),
        )
    }

    /// Sets out, if the planner has found the way.
    pub(super) fn lay_line(&mut self, march: &mut March) {
        let Some((marker, centre)) = self.active_marker(march) else { return };
        if self.units.need(marker) == Need::Way {
            return;
        }
        let (body, goal) =
            (Body::of(&self.units, marker), Goal::point(Purpose::Move, march.goal, 0));
        let (walls, mut way) = (self.ground.walls_for(body), self.way_ahead(marker, &goal));
        if way.len() < 2 {
            return;
        }
        way.iter_mut().for_each(|at| *at = onto(walls.terrain.bits(), *at));
        // A unit that is ordered again keeps its way, which then ends a little off the goal.
        let last = way[way.len() - 1];
        if last != march.goal && walls.passes(body, last, march.goal) {
            way.push(march.goal);
        }
        let mut way = self.pulled_taut(body, &way);
        let aside = 4 * distance(way[0], centre);
        let joint =
            way.iter().position(|&at| distance(way[0], at) > aside).unwrap_or(way.len() - 1);
        if walls.passes(body, centre, way[joint]) {
            way.splice(..joint, [centre]);
        }
        let end = way[way.len() - 1];
        if way.iter().all(|&at| is_within(at, end, CELL)) {
            return self.end_line(march, marker, end, self.facing(marker));
        }
        let terrain = (!body.flies).then_some(&walls.terrain);
        let share: &dyn Fn(Point) -> u16 = &|at| self.ground.share(body.mover.class, at);
        let share = Some(share).filter(|_| terrain.is_some() && self.ground.has_slow_ground());
        let line = Line::lay(&way, terrain, share, march.extent()[1]);
        let locate = |member: &Member| {
            let at = self.units.position(member.slot as usize);
            (0..12).fold([0; 2], |guess, _| line.locate(at, guess[0]))
        };
        let places: Vec<_> = march.members.iter().map(locate).collect();
        self.share_out_posts(march, &places);
        for (member, place) in march.members.iter_mut().zip(places) {
            member.along = place[0];
            if !matches!(member.footing, Footing::Wary(_)) {
                member.footing = Footing::New;
            }
        }
        // The slots start so far ahead that hardly anybody is ahead of its own.
        let active = march.members.iter().filter(|it| self.is_active(it));
        let mut starts: Vec<_> = active.map(|it| it.along - it.post[0]).collect();
        starts.sort_unstable();
        let along = starts[starts.len() * 9 / 10].clamp(-FARTHEST_ALONG, line.length());
        if is_near_end(march, &line, along) {
            let end = line.pose(line.length());
            return self.end_line(march, marker, end.at, Bearing::along(end.ahead));
        }
        let (line, lost_at) = (Shared::new(line), self.in_quarters(PATIENCE));
        march.stage = Stage::Marching(Progress { line, along, share: FULL, lost_at });
    }

    /// A way down a field turns by steps of 45°, which a wide formation would wheel for.
    fn pulled_taut(&self, body: Body, way: &[Point]) -> Vec<Point> {
        let (walls, mut taut) = (self.ground.walls_for(body), vec![way[0]]);
        let (mut anchor, mut time) = (0, walls.time_along(&way[..2]));
        for next in 2..way.len() {
            let (cut, step) = ([way[anchor], way[next]], walls.time_along(&way[next - 1..=next]));
            time += step;
            let is_short_cut = next - anchor <= LONGEST_CUT
                && walls.passes(body, cut[0], cut[1])
                && (body.flies || walls.time_along(&cut) <= time + time / 64);
            if !is_short_cut {
                anchor = next - 1;
                time = step;
                taut.push(way[anchor]);
            }
        }
        taut.push(way[way.len() - 1]);
        taut
    }

    /// Has each formation whose line an edit touches lay another.
    pub(in crate::movement) fn drop_edited_lines(&mut self) {
        for cells in self.routes.edited() {
            for march in self.marches.values_mut() {
                if let Stage::Marching(progress) = &mut march.stage
                    && progress.line.crosses(cells, progress.along)
                {
                    progress.lost_at = self.ticks;
                }
            }
        }
    }

    pub(super) fn end_line_if_due(&mut self, march: &mut March) {
        let Stage::Marching(Progress { line, along, lost_at, .. }) = &march.stage else { return };
        let is_lost = self.has_come(*lost_at);
        if !is_lost && !is_near_end(march, line, *along) {
            return;
        }
        let end = line.pose(line.length());
        if is_lost || !is_within(end.at, march.goal, SHORT_OF_GOAL) {
            march.stage = Stage::Planning;
            march.members.iter().for_each(|it| _ = self.fall_out(it.slot as usize));
        } else if let Some((marker, _)) = self.active_marker(march) {
            self.end_line(march, marker, end.at, Bearing::along(end.ahead));
        }
    }

    /// Goes on to the next waypoint, or forms up. Where walls cut the goal off, each member finds
    /// that out for itself.
    fn end_line(&mut self, march: &mut March, marker: usize, at: Point, heading: Bearing) {
        let next_of = |state: &Self, slot| state.goals(slot).1.first().copied();
        if let Some(next) = next_of(self, marker) {
            for member in &march.members {
                let slot = member.slot as usize;
                if self.is_active(member) && next_of(self, slot) == Some(next) {
                    self.finish(slot, ReportKind::Arrived);
                } else {
                    self.fall_out(slot);
                }
            }
            march.goal = next;
            march.stage = Stage::Planning;
            return;
        }
        let (body, goal) =
            (Body::of(&self.units, marker), Goal::point(Purpose::Move, march.goal, 0));
        let end =
            self.ground.walls_for(body).end(body, onto(self.terrain().bits(), at), &goal, &mut 0);
        if end.reaches {
            let centre = onto(self.terrain().bits(), end.point);
            self.begin_forming(march, body, centre, march.facing.unwrap_or(heading));
        } else {
            self.disband(march);
        }
    }

    /// The `pace` is how far the slowest member walks in a tick.
    pub(super) fn march_on(&mut self, march: &mut March, pace: i32, throttles: &mut Throttles) {
        let (spacing, half, period) = (march.spacing, march.extent()[1], self.look_period());
        let Stage::Marching(progress) = &mut march.stage else { return };
        let part = |share: i32| (i64::from(pace) * i64::from(share) / i64::from(FULL)) as i32;
        let (advance, hurry) = (part(progress.share), part(HURRY));
        progress.along = (progress.along + advance).min(progress.line.length());
        let (line, lookahead) = (&*progress.line, 2 * (spacing + pace * period as i32));
        // A lag of this much would stop the formation.
        let tolerance = i64::from((2 * spacing).max(6 * pace));
        let (mut straggle, mut needs_way) = (Straggle::default(), false);
        let is_review = self.ticks.is_multiple_of(self.rate);
        let mut places = Vec::new();

        for member in &mut march.members {
            let (slot, [ahead, right]) = (member.slot as usize, member.post);
            let at = self.units.position(slot);
            let place = line.locate(at, member.along);
            member.along = place[0];
            if is_review {
                places.push(place);
            }
            if !self.is_active(member) {
                member.footing = Footing::New;
                continue;
            }
            // One that is ahead of its post waits for it.
            let due = progress.along + ahead;
            let along = due.max(member.along);
            let target = onto(self.terrain().bits(), line.pose(along).point([0, right]));
            if self.is_due_to_look(member, period) {
                let body = Body::of(&self.units, slot);
                let onward = line.pose(along + lookahead).point([0, right]);
                let has_room = body.flies
                    || i64::from(right.abs() + body.radius) <= line.width(along)
                        && self.is_clear(body, target, onward);
                member.footing = match self.footing_towards(member, target, spacing) {
                    Footing::Led | Footing::Astray if !has_room => Footing::Barred,
                    footing => footing,
                };
            }
            let lag = if member.footing == Footing::Led {
                let away = distance(at, target);
                self.lead(slot, target);
                self.throttle(throttles, slot, away.clamp((pace / 2).into(), hurry.into()) as i32);
                if away <= i64::from(advance + spacing / 2) {
                    self.units.forget_stall(slot);
                    member.falls = 0;
                }
                straggle.has_led = true;
                away - i64::from(advance)
            } else {
                needs_way |= self.fall_out(slot);
                let behind = due - member.along;
                let (usual, least) = match member.footing {
                    Footing::Barred => (advance, advance / 2),
                    Footing::Wary(_) => (pace, pace / 2),
                    _ => (pace, advance / 2),
                };
                self.throttle(
                    throttles,
                    slot,
                    (usual + behind / self.rate as i32).clamp(least, hurry),
                );
                straggle.barred += i64::from(member.footing == Footing::Barred);
                if place[1].abs() > half + OFF_LINE { 0 } else { behind.into() }
            };
            let lag = lag.clamp(0, 4 * tolerance);
            straggle.count += 1;
            straggle.sum += lag;
            straggle.worst = straggle.worst.max(lag);
        }

        progress.share = straggle.share(tolerance, (2 * half / spacing).into());
        if straggle.has_led {
            progress.lost_at = self.in_quarters(PATIENCE);
        }
        if needs_way {
            self.ask_for_all(march);
        }
        if is_review && straggle.worst > i64::from(spacing / 2) {
            self.share_out_posts(march, &places);
        }
    }
}

impl Straggle {
    fn share(&self, tolerance: i64, files: i64) -> i32 {
        let of_full = |lag: i64| (lag * i64::from(FULL) / tolerance) as i32;
        let for_all = of_full(self.sum / self.count.max(1));
        let for_last = of_full(self.worst / 2).min(FULL - STEADY);
        (FULL - for_all - for_last).max(if 3 * self.barred > files { STEADY } else { CRAWL })
    }
}

/// A wide formation needs room to turn to its last facing.
fn is_near_end(march: &March, line: &Line, along: i32) -> bool {
    along >= line.length() - march.extent()[1]
}
