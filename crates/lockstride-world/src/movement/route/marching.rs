//! Lays the legs of a group's way, and puts units on them.

use super::body::Body;
use super::field::STEP;
use super::job::Job;
use super::lattice::{Frame, length_of, samples};
use super::leg::{Finish, Leg, Marched};
use super::obstacles::{Disc, Standing};
use super::raster::Raster;
use super::routes::LONGEST_SIDE;
use crate::movement::orders::Purpose;
use crate::movement::state::State;
use crate::movement::units::{Guide, Need, flag};
use crate::nav::geometry::{Area, Cell, onto};
use crate::scale::{CELL, Point, distance, length, packed_radius};

/// So many units are better served by a path each than by a field.
pub(super) const FEW: usize = 3;

// In nodes.
/// How far from the unit that asks its group may stand.
const GROUP_REACH: i32 = 64;
/// How far a leg goes on beyond its group.
const LOOKAHEAD: i64 = 64;
/// A leg is cut short rather than have a longer side than this, before its margins.
const LONGEST_STRETCH: i32 = 224;
/// The most that a finish reaches to either side of the way.
const WIDEST_FINISH: i32 = 48;
const MARGIN: i32 = 8;
const _: () = assert!(LONGEST_STRETCH + 2 * (WIDEST_FINISH + MARGIN + 1) <= LONGEST_SIDE);

/// How many of a group's units are asked which side of a building they come to.
const SIDES: usize = 16;

/// A way that has been found for the unit that asked.
pub(super) struct Plan<'a> {
    pub(super) way: &'a [Point],
    pub(super) reaches: bool,
    /// What it goes round, besides walls.
    pub(super) obstacles: &'a [Disc],
}

impl Job<'_> {
    /// What tells this goal from another with the same middle.
    fn range(&self) -> i32 {
        if self.goal.purpose == Purpose::Approach { self.goal.range - self.body.radius } else { -1 }
    }
}

impl State {
    pub(super) fn can_share_way(&self, job: &Job<'_>, mate: usize) -> bool {
        let (body, at) = (Body::of(&self.units, mate), self.units.position(mate));
        let reach = GROUP_REACH * body.gauge.frame().pitch();
        mate != job.slot
            && (body.gauge, body.mover, body.flies)
                == (job.body.gauge, job.body.mover, job.body.flies)
            && (0..2).all(|axis| (at[axis] - job.at[axis]).abs() <= reach)
    }

    /// The unit, and its mates nearby that are on the same leg as it is, or like it on none.
    pub(super) fn group_of(&self, job: &mut Job<'_>) -> Vec<usize> {
        let (units, slot) = (&self.units, job.slot);
        let mut group = vec![slot];
        let has_mates = self.present_order(slot).is_some_and(|order| order.tally.walkers > 1);
        if has_mates && !self.goes_alone(slot) && !job.body.flies {
            let mut seen = 0;
            let around = self.around(job.at, GROUP_REACH * job.body.gauge.frame().pitch());
            group.extend(around.inspect(|_| seen += 1).filter(|&mate| {
                (units.order[mate], units.leg[mate]) == (units.order[slot], units.leg[slot])
                    && units.has(mate, flag::ORDERED)
                    && self.can_share_way(job, mate)
            }));
            group[1..].sort_unstable();
            job.charge(seen / 4);
        }
        group
    }

    /// Gives a group what follows its leg: the next one, or the last one again for a goal that has
    /// moved. False if the unit has to start afresh.
    pub(super) fn go_on(&mut self, job: &mut Job<'_>) -> bool {
        let Some(leg) = self.routes.leg(self.units.leg[job.slot]) else { return false };
        let (Some(flow), Some(mut way)) = (leg.flow(job.at), leg.way(job.at)) else { return false };
        job.charge(way.len());
        if leg.serves(&job.goal, job.at) && !leg.is_nearly_over(flow) {
            // A unit that is still astray this near to the end needs a path.
            let is_far = flow.distance >= 2 * STEP;
            if is_far {
                self.join_leg(job, self.units.leg[job.slot], &[job.slot]);
            }
            return is_far;
        }
        let group = self.group_of(job);
        let onward = if leg.is_last() { i64::MAX } else { length_of(leg.onward()) };
        if let Some(next) = self.find_leg(job, onward) {
            self.join_leg(job, next, &group);
            return true;
        }
        let mut reaches = leg.reaches;
        let is_ending = length_of(&way) < 4 * LOOKAHEAD * i64::from(leg.gauge.frame().pitch());
        if is_ending && leg.goal != job.goal.centre() {
            let tail;
            (tail, reaches) = self.way_round_walls(job, way[way.len() - 1]);
            way.extend(tail);
        }
        let mut obstacles = leg.barred();
        if !obstacles.is_empty() {
            let reach = 2 * GROUP_REACH * leg.gauge.frame().pitch();
            obstacles.extend(self.obstacles(job, reach, Standing::Immovable));
        }
        let planned = if is_ending { job.goal.centre() } else { leg.goal };
        let plan = Plan { way: &way, reaches, obstacles: &obstacles };
        if group.len() <= FEW || !self.lay_leg_to(job, planned, &group, &plan) {
            self.go_by_path(job, &plan);
            if let Some(path) = self.routes.paths.get_mut(&(job.slot as u32)) {
                path.goal = planned;
            }
        }
        true
    }

    /// The best leg that leads on from where the unit is, with less than `onward` to go after it.
    pub(super) fn find_leg(&self, job: &mut Job<'_>, onward: i64) -> Option<u16> {
        if self.goes_alone(job.slot) {
            return None;
        }
        let kind = (job.body.mover, job.body.gauge, job.range());
        let alike = self.routes.legs().filter(|(_, leg)| (leg.mover, leg.gauge, leg.range) == kind);
        let usable =
            alike.filter(|(_, leg)| leg.serves(&job.goal, job.at)).filter_map(|(index, leg)| {
                let flow = leg.flow(job.at)?;
                let leads_on = flow.distance >= 2 * STEP && !leg.is_nearly_over(flow);
                let ends = [leg.goal, job.goal.centre()];
                let is_same = ends[0] == ends[1]
                    || self.walls(job.slot).terrain.first_wall(ends[0], ends[1]).is_none();
                (leads_on && is_same && length_of(leg.onward()) < onward)
                    .then_some((leg.remaining(job.at)?, index))
            });
        let best = usable.min().map(|(_, index)| index);
        job.charge(self.routes.legs().count() / 4);
        best
    }

    /// Puts the unit on a leg, with those of its `group` whom that suits as well.
    pub(super) fn join_leg(&mut self, job: &mut Job<'_>, index: u16, group: &[usize]) {
        job.charge(group.len());
        let Some(leg) = self.routes.leg(index) else { return };
        let (field, reaches, is_last) = (leg.field(), leg.reaches, leg.is_last());
        let span = |at| field.and_then(|field| Some(field.span(field.flow(at)?.distance)));
        let own = span(job.at).unwrap_or(0);
        // A wall may lie between two mates, with a quicker way on its far side.
        let suits = |&member: &usize| {
            let at = self.units.position(member);
            let most = own + 2 * distance(at, job.at) + i64::from(16 * CELL);
            span(at).is_some_and(|span| is_last || span <= most)
        };
        for member in group.iter().copied().filter(suits).collect::<Vec<_>>() {
            self.routes.set_leg(&mut self.units, member, index);
            if self.units.has(member, flag::CHASING) {
                continue;
            }
            self.units.note_way(member, reaches);
            if !is_last {
                self.units.break_ranks(member);
            }
            let is_on_detour = self.units.guide(member) == Guide::Detour
                && self.routes.path(member).is_some_and(|path| !path.is_whole);
            if !is_on_detour || member == job.slot {
                self.drop_path(member);
                self.units.guide[member] = Guide::Leg as u8;
                self.look_now(member);
            }
            if self.units.need(member) != Need::Retry {
                self.units.set_need(member, Need::Nothing);
            }
        }
    }

    /// Puts a group on a new leg at the start of a way. False if there is no memory for one, or if
    /// it would be of no use to the unit that asked.
    pub(super) fn lay_leg(&mut self, job: &mut Job<'_>, group: &[usize], plan: &Plan<'_>) -> bool {
        self.lay_leg_to(job, job.goal.centre(), group, plan)
    }

    fn lay_leg_to(
        &mut self,
        job: &mut Job<'_>,
        goal: Point,
        group: &[usize],
        plan: &Plan<'_>,
    ) -> bool {
        let lattice = self.ground.walls_for(job.body).lattice(job.body.gauge);
        let frame = lattice.frame;
        let nodes = group.iter().map(|&member| Area::at(frame.node(self.units.position(member))));
        let stands = nodes.fold(Area::at(frame.node(job.at)), Area::with);
        let (mut window, cut) = stretch(frame, stands, plan.way);
        let finish = match cut {
            Some(Cut { before, at, next }) => {
                let half = stands.size()[0].max(stands.size()[1]).min(WIDEST_FINISH - 8);
                // Slower ground beside a road is no finish for those who are to take the road.
                let going = self.walls(job.slot).mixed();
                let pace = |at: Point| going.map(|it| it.pace(at.map(|it| it >> 16)));
                let own = pace(at);
                let is_free = |at: Point| {
                    lattice.has_room(frame.node(at))
                        && pace(at) == own
                        && plan.obstacles.iter().all(|it| !it.holds(at))
                };
                let ends =
                    [1, -1].map(|side| flank(before, at, side * half * frame.pitch(), is_free));
                window = ends.iter().fold(window, |all, &end| all.with(Area::at(frame.node(end))));
                Finish::Line { ends, onward: [&[at], &plan.way[next..]].concat() }
            }
            None => {
                let area = self.present_order(job.slot).map_or(0, |order| order.tally.area);
                let spread = (packed_radius(area) / frame.pitch() * 3 / 2).min(WIDEST_FINISH);
                let end = Area::at(frame.node(plan.way[plan.way.len() - 1]));
                window = window.with(end.grown(spread, spread));
                Finish::Spots(self.spots(job, group, plan))
            }
        };
        let window = window.grown(MARGIN, MARGIN).within(&lattice.room.rows);
        if window.count() == 0 || !self.routes.has_room_for(window.count() as u32) {
            return false;
        }
        let mut leg = Leg {
            mover: job.body.mover,
            gauge: job.body.gauge,
            goal,
            range: job.range(),
            reaches: plan.reaches,
            window,
            bars: self.bars(job, window, plan).into(),
            finish,
            field: Marched::default(),
        };
        leg.keep_on(self.terrain());
        job.charge(leg.march(&self.ground) as usize);
        let is_useful = leg.flow(job.at).is_some_and(|flow| !leg.is_nearly_over(flow));
        if is_useful {
            let index = self.routes.add_leg(leg);
            self.join_leg(job, index, group);
        }
        is_useful
    }

    /// The end of the way, and for a goal in a wall the ends on the other sides that the group is on.
    fn spots(&self, job: &mut Job<'_>, group: &[usize], plan: &Plan<'_>) -> Vec<Point> {
        let (walls, mut spots) =
            (self.ground.walls_for(job.body), vec![plan.way[plan.way.len() - 1]]);
        let [x, y] = job.goal.centre().map(|it| it >> 16);
        if plan.reaches
            && (job.goal.low != job.goal.high || self.walls(job.slot).terrain.is_wall(x, y))
        {
            // Units are often spawned side by side, so the farthest on each side are asked too.
            let at = |&member: &usize| self.units.position(member);
            let mut probes: Vec<_> =
                group.iter().step_by(group.len().div_ceil(SIDES)).map(at).collect();
            for [dx, dy] in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
                probes.extend(group.iter().map(at).max_by_key(|it| it[0] * dx + it[1] * dy));
            }
            for from in probes {
                let end = walls.end(job.body, from, &job.goal, &mut job.cost);
                if end.reaches && !spots.contains(&end.point) {
                    spots.push(end.point);
                }
            }
        }
        spots
    }

    /// The nodes of `window` that a plan's obstacles take, but for those that its way goes through.
    fn bars(&self, job: &mut Job<'_>, window: Area, plan: &Plan<'_>) -> Vec<u32> {
        if plan.obstacles.is_empty() {
            return Vec::new();
        }
        let (frame, size) = (job.body.gauge.frame().from(window.min), window.size());
        let mut raster = Raster::open(self.terrain(), frame, size, 0);
        plan.obstacles.iter().for_each(|disc| raster.carve_disc(disc.centre, disc.radius));
        raster.open_along(plan.way, |_| true);
        job.charge(raster.cost as usize + window.count() / 8);
        let nodes = Area::of(&raster.bits).cells().zip(0..);
        nodes.filter(|&(node, _)| !raster.bits.get(node)).map(|(_, index)| index).collect()
    }
}

impl Leg {
    /// Its bars, as obstacles for the next leg.
    fn barred(&self) -> Vec<Disc> {
        let (frame, width) = (self.gauge.frame().from(self.window.min), self.window.size()[0]);
        let node = |bar: i32| -> Cell { [bar % width, bar / width] };
        self.bars
            .iter()
            .map(|&it| Disc { centre: frame.centre(node(it as i32)), radius: 0 })
            .collect()
    }

    fn keep_on(&mut self, terrain: &crate::nav::Terrain) {
        let (ends, others) = match &mut self.finish {
            Finish::Line { ends, onward } => (&mut ends[..], onward),
            Finish::Spots(spots) => (&mut [][..], spots),
        };
        ends.iter_mut().chain(others).for_each(|it| *it = onto(terrain.bits(), *it));
    }
}

/// Where a leg ends on its way.
struct Cut {
    /// A point a little before it.
    before: Point,
    at: Point,
    /// The index of the way's next point.
    next: usize,
}

/// The nodes that hold a group and the start of its way, and where that is cut, unless it ends.
fn stretch(frame: Frame, group: Area, way: &[Point]) -> (Area, Option<Cut>) {
    let lookahead = LOOKAHEAD * i64::from(frame.pitch());
    let (mut window, mut left, mut beyond) = (group, length_of(way), 0);
    let mut last = Cut { before: way[0], at: way[0], next: 1 };
    for (next, at) in samples(way, frame.pitch()) {
        let (node, step) = (frame.node(at), distance(last.at, at));
        let wider = window.with(Area::at(node));
        // The last leg is made a little longer, rather than leave a short one after it.
        let is_long_enough = beyond > lookahead && left > lookahead / 2;
        if is_long_enough || wider.size().iter().any(|&side| side > LONGEST_STRETCH) {
            return (window, Some(last));
        }
        window = wider;
        left -= step;
        beyond = if group.contains(node) { 0 } else { beyond + step };
        last = Cut { before: if step > 0 { last.at } else { last.before }, at, next };
    }
    (window, None)
}

/// The farthest free point up to `reach` to the right of the way from `before` to `at`.
fn flank(before: Point, at: Point, reach: i32, is_free: impl Fn(Point) -> bool) -> Point {
    let right = [before[1] - at[1], at[0] - before[0]];
    let along = |axis: usize| i64::from(right[axis]) * i64::from(reach) / length(right).max(1);
    let line = [at, [at[0] + along(0) as i32, at[1] + along(1) as i32]];
    let free = samples(&line, CELL / 4).map(|(_, point)| point).take_while(|&it| is_free(it));
    free.last().unwrap_or(at)
}
