//! Finds a unit, or its whole group, a way round those who stand in front of it.

use super::ground::Body;
use super::job::Job;
use super::lattice::length_of;
use super::marching::{FEW, Plan};
use super::obstacles::{Disc, Standing};
use super::survey::{Bypass, Survey};
use crate::map::Map;
use crate::movement::orders::Purpose;
use crate::movement::state::State;
use crate::movement::traffic::Cause;
use crate::movement::units::{Guide, flag, note};
use crate::scale::{CELL, Point, is_within, packed_radius};

/// How many cells a unit of radius 0.5 looks to each side, until it finds a way. Larger units look
/// farther.
const LOOKS: [i32; 4] = [12, 48, 192, Map::MAX_SIDE as i32];
/// A group is sent another way at most once in so many quarters of a second.
pub(super) const REROUTE_PAUSE: u32 = 8;

/// What a search round immovable units came to.
enum Outcome {
    /// None is in the way.
    Clear,
    Found(Bypass, Vec<Disc>),
    /// A mate that can be walked to is blocked already.
    Behind(usize),
    Barred,
}

impl Body {
    /// The reach of a look in cells, and its finest lattice: about a quarter of the radius.
    fn look(self, number: usize) -> (i32, i32) {
        let halves = (self.radius as u32).div_ceil(CELL as u32 / 2);
        (LOOKS[number] * halves as i32, (3 - halves.ilog2() as i32).max(1))
    }
}

impl State {
    pub(super) fn plan_detour(&mut self, job: &mut Job<'_>) {
        let (slot, way) = (job.slot, self.way_ahead(job.slot, &job.goal));
        job.charge(way.len());
        let as_group = self.may_reroute_group(job);
        let mut is_surrounded = false;
        if !as_group {
            // Allies that haven't stepped aside are walked round, if that is a short way.
            let (look, walls) = (job.body.look(0), &self.ground.walls);
            let obstacles = self.obstacles(job, look.0 * CELL, Standing::All);
            if let Some(survey) = Survey::new(walls, job, &way, look, &obstacles) {
                if let Some(bypass) = survey.bypass(job, CELL + 2 * job.body.radius) {
                    return self.take_bypass(job, &way, bypass);
                }
                is_surrounded = survey.is_surrounded(walls, job);
            }
        }
        if is_surrounded && job.goal.holds(job.at, 2 * CELL + 8 * job.body.radius) {
            return self.wait_behind_mate_or(slot, Cause::Units);
        }
        match self.search_round_immovables(job, &way) {
            Outcome::Clear => {
                self.release(slot);
                // There is room at its target, and only its own side is in the way.
                let is_last = as_group || !self.units.has(slot, flag::CLOSING);
                self.units.flags[slot] |= if is_last { 0 } else { flag::SLIPPING };
            }
            Outcome::Found(bypass, obstacles) => {
                if !(as_group && self.reroute_group(job, &way, &bypass, &obstacles)) {
                    self.take_bypass(job, &way, bypass);
                }
            }
            Outcome::Behind(mate) => self.wait_behind(slot, mate),
            Outcome::Barred => self.wait(slot, Cause::Units),
        }
    }

    /// Sees whether what blocked a unit is still there.
    pub(super) fn retry(&mut self, job: &mut Job<'_>) {
        let Job { slot, at, body, goal, .. } = *job;
        match self.waits.cause(slot) {
            None => {}
            Some(Cause::Units) => self.plan_detour(job),
            Some(Cause::Jam) => self.release(slot),
            Some(Cause::Walls { end, .. }) => {
                let walls = &self.ground.walls;
                let now = walls.end(body, at, &goal, &mut job.cost);
                let can_pursue = goal.has_range() && walls.passes(body, at, goal.edge(at));
                let has_opened = now.reaches && !self.reaches(slot);
                if can_pursue || has_opened || !is_within(now.point, end, 2 * CELL) {
                    self.release(slot);
                }
            }
        }
    }

    fn search_round_immovables(&self, job: &mut Job<'_>, way: &[Point]) -> Outcome {
        for number in 0..LOOKS.len() {
            let look = job.body.look(number);
            let half = look.0.min(Map::MAX_SIDE as i32);
            let obstacles = self.obstacles(job, half * CELL, Standing::Immovable);
            let Some(survey) =
                Survey::new(&self.ground.walls, job, way, (half, look.1), &obstacles)
            else {
                return Outcome::Clear;
            };
            let mut bypass = survey.bypass(job, i32::MAX);
            if bypass.is_none() {
                if number == 0
                    && let Some(mate) = self.blocked_mate(job, half * CELL, &survey)
                {
                    return Outcome::Behind(mate);
                }
                if !survey.is_enclosed() {
                    continue;
                }
                if self.units.knows(job.slot, note::QUEUED) {
                    bypass = survey.pass_by(job);
                }
            }
            drop(survey);
            return bypass.map_or(Outcome::Barred, |bypass| Outcome::Found(bypass, obstacles));
        }
        Outcome::Barred
    }

    /// The first mate within `half` that the unit can walk to, and whose wait it can share.
    fn blocked_mate(&self, job: &Job<'_>, half: i32, survey: &Survey<'_>) -> Option<usize> {
        let mates = self.around(job.at, half).filter(|&mate| self.can_wait_behind(job.slot, mate));
        mates.filter(|&mate| survey.reach(self.units.position(mate)).is_some()).min()
    }

    /// Whether the unit has a group that may be sent another way now. At its goal it has none.
    pub(super) fn may_reroute_group(&self, job: &Job<'_>) -> bool {
        let Some(order) = self.present_order(job.slot) else { return false };
        order.tally.walkers as usize > FEW
            && order.rerouted_until.is_none_or(|tick| self.has_come(tick))
            && !(self.goes_alone(job.slot) || job.body.flies)
            && !self.units.has(job.slot, flag::BLOCKED)
            && self.routes.path(job.slot).is_none()
            && !job.goal.holds(job.at, packed_radius(order.tally.area) + 2 * CELL)
    }

    pub(super) fn pause_rerouting(&mut self, slot: usize) {
        let until = self.in_quarters(REROUTE_PAUSE);
        if let Some(order) = self.book.get_mut(self.units.order[slot]) {
            order.rerouted_until = Some(until);
        }
    }

    fn reroute_group(
        &mut self,
        job: &mut Job<'_>,
        way: &[Point],
        bypass: &Bypass,
        obstacles: &[Disc],
    ) -> bool {
        self.pause_rerouting(job.slot);
        let group = self.group_of(job);
        let mut obstacles = obstacles.to_vec();
        obstacles.extend(self.obstacles(job, 2 * LOOKS[1] * CELL, Standing::Immovable));
        let way = self.group_way(job, bypass.joined_to(way));
        let plan = Plan { way: &way, reaches: self.reaches(job.slot), obstacles: &obstacles };
        let is_laid = group.len() > FEW && self.lay_leg(job, &group, &plan);
        if is_laid {
            // Enemies who are pressed against them no longer take them for a wall.
            group.iter().for_each(|&member| self.units.tried[member] = 0);
        }
        is_laid
    }

    /// A way to one unit's place in a formation, taken on to the middle of it.
    pub(super) fn group_way(&self, job: &mut Job<'_>, mut way: Vec<Point>) -> Vec<Point> {
        let is_straight = matches!(self.units.guide(job.slot), Guide::Direct | Guide::Pursuit);
        if is_straight && job.goal.purpose == Purpose::Move && self.units.offset(job.slot) != [0; 2]
        {
            let (walls, last) = (&self.ground.walls, way[way.len() - 1]);
            let end = walls.end(job.body, last, &job.goal, &mut job.cost);
            way.extend(walls.way(job.body, last, &end, job.search, &mut job.cost));
        }
        way
    }

    pub(super) fn take_bypass(&mut self, job: &Job<'_>, way: &[Point], bypass: Bypass) {
        let slot = job.slot;
        self.stop_waiting(slot);
        let is_on_leg = self.units.guide(slot) == Guide::Leg
            || self.routes.path(slot).is_some_and(|path| !path.is_whole);
        if length_of(&bypass.points) > i64::from(4 * job.body.radius) && self.touches_enemy(slot) {
            self.units.tried[slot] = 0;
        }
        if is_on_leg && bypass.rejoins.is_some() {
            self.set_path(slot, &job.goal, &bypass.points, Guide::Detour, false);
        } else {
            let planned = self.routes.path(slot).map(|path| path.goal);
            self.set_path(slot, &job.goal, &bypass.joined_to(way), Guide::Detour, true);
            if let Some((path, planned)) = self.routes.paths.get_mut(&(slot as u32)).zip(planned) {
                path.goal = planned;
            }
        }
    }

    fn touches_enemy(&self, slot: usize) -> bool {
        self.neighbours(slot).any(|other| !self.are_allies(slot, other) && self.units.walks(other))
    }
}

impl Bypass {
    /// The whole new way, given the old one.
    pub(super) fn joined_to(&self, way: &[Point]) -> Vec<Point> {
        [&self.points[..], &way[self.rejoins.unwrap_or(way.len())..]].concat()
    }
}
