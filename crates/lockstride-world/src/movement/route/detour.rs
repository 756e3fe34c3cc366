//! Finds a unit, or its whole group, a way round those who stand in front of it.

use super::body::Body;
use super::job::Job;
use super::lattice::length_of;
use super::marching::{FEW, Plan};
use super::obstacles::{Disc, Standing};
use super::survey::{Bypass, Survey, Wanted};
use crate::map::Map;
use crate::movement::orders::Purpose;
use crate::movement::state::State;
use crate::movement::traffic::{Cause, LEVEL};
use crate::movement::units::{Guide, NO_LEG, flag, note};
use crate::scale::{CELL, Point, is_within, packed_radius};

/// How many cells a unit of radius 0.5 looks to each side, until it finds a way. Other units look
/// in proportion.
const LOOKS: [i32; 4] = [12, 48, 192, 2 * Map::MAX_SIDE as i32];
/// A group is sent another way at most once in so many quarters of a second.
const REROUTE_PAUSE: u32 = 8;
/// The pause is a quarter of a second longer for so many nodes that the last time took.
const NODES_A_QUARTER: u32 = 8192;

const ESCORTS_SLACK: i32 = 2 * CELL;
/// A unit gives up trying after so many times. A walk to a place at its target counts once for each
/// so many cells, as mates have often taken that by the time that it gets there.
pub(crate) const MOST_TRIES: u8 = 8;
const CELLS_A_TRY: i64 = 3;

/// What a search round the units that won't give way came to.
enum Outcome {
    /// None is in the way.
    Clear,
    Found(Bypass, Vec<Disc>),
    /// A mate that can be walked to is blocked already.
    Behind(usize),
    Barred,
    /// It would take a wider look to tell.
    Undecided,
}

impl Body {
    /// The reach of a look in cells, and its finest lattice: an eighth of a cell, or half that.
    fn look(self, number: usize) -> (i32, i32) {
        let quarters = (self.radius as u32).div_ceil(CELL as u32 / 4) as i32;
        let half = (LOOKS[number] * quarters / 2).min(Map::MAX_SIDE as i32);
        (half, if quarters == 1 { 4 } else { 3 })
    }
}

impl State {
    pub(super) fn plan_detour(&mut self, job: &mut Job<'_>) {
        let (slot, as_group) = (job.slot, self.may_reroute_group(job));
        if !as_group {
            self.close_ranks(slot, &job.goal);
        }
        let ends_short = || {
            self.reaches(slot)
                && self.is_blocked(slot)
                && self
                    .way_ahead(slot, &job.goal)
                    .last()
                    .is_some_and(|&end| !job.goal.holds(end, CELL / 8))
        };
        let is_stale = job.goal.has_range()
            && (!self.is_way_current(slot, &job.goal) || ends_short())
            || self.is_blocked(slot) && !self.reaches(slot);
        if is_stale && !as_group {
            let (way, reaches) = self.way_round_walls(job, job.at);
            self.go_by_path(job, &Plan { way: &way, reaches, obstacles: &[] });
        }
        let way = self.way_ahead(slot, &job.goal);
        job.charge(way.len());
        let watcher = self.watcher_for(slot).filter(|_| !self.units.has(slot, flag::CLOSING));
        if !as_group && watcher.is_none() && self.go_round_allies(job, &way) {
            return;
        }
        let mut outcome = self.search_round(job, &way, Standing::Firm);
        let is_in_crowd = || {
            self.neighbours(slot)
                .any(|it| self.stands_at_target_of(slot, it) && self.is_ahead_in_line(slot, it))
        };
        if matches!(outcome, Outcome::Behind(_) | Outcome::Barred)
            && self.units.has(slot, flag::CLOSING)
            && !is_in_crowd()
        {
            // It waits for a place among its mates, not on the way there.
            outcome = self.search_round(job, &way, Standing::Immovable);
        }
        let has_made_sure =
            matches!(outcome, Outcome::Behind(_)) && self.watcher_for(slot).is_some();
        // One that waits settles back a little, which is no reason to set out again.
        let settling = if self.is_blocked(slot) { job.body.radius / 4 } else { 0 };
        if (matches!(outcome, Outcome::Barred) || has_made_sure)
            && job.goal.purpose == Purpose::Escort
            && !job.goal.holds(job.at, ESCORTS_SLACK + settling)
        {
            // One that can't get to its leader or its prey waits as near as it can.
            let goal = job.goal;
            job.goal.range += ESCORTS_SLACK;
            outcome = self.search_round(job, &way, Standing::Immovable);
            job.goal = goal;
        }
        match outcome {
            Outcome::Undecided => {}
            Outcome::Clear => self.release(slot),
            Outcome::Found(bypass, obstacles) => {
                if !(as_group && self.reroute_group(job, &way, &bypass, &obstacles)) {
                    self.take_bypass(job, &way, bypass);
                }
            }
            Outcome::Behind(mate) => self.wait_behind(slot, mate),
            Outcome::Barred => self.wait(slot, Cause::Units),
        }
        if as_group {
            self.pause_rerouting(job);
        }
    }

    /// Tries what is close by: a way round all who stand, allies too, and at a target a way in
    /// through the mates there. False if that has settled nothing.
    fn go_round_allies(&mut self, job: &mut Job<'_>, way: &[Point]) -> bool {
        let (look, walls) = (job.body.look(0), self.ground.walls_for(job.body));
        let all = self.obstacles(job, look.0 * CELL, Standing::All);
        let Some(survey) = Survey::new(walls, job, way, look, &all, Wanted::IfInTheWay) else {
            self.release(job.slot);
            return true;
        };
        let arrived = self.present_order(job.slot).map_or(0, |order| order.tally.arrived_area);
        if let Some(bypass) =
            survey.bypass(job, CELL + 2 * job.body.radius + packed_radius(arrived))
        {
            self.take_bypass(job, way, bypass);
            return true;
        }
        if job.goal.purpose != Purpose::Approach {
            return false;
        }
        let Some(spots) = survey.room_at_target(job) else { return false };
        let immovable = self.obstacles(job, look.0 * CELL, Standing::Immovable);
        let survey = Survey::new(walls, job, way, look, &immovable, Wanted::Always);
        let Some(bypass) = survey.and_then(|survey| survey.way_to_any(job, &spots)) else {
            return false;
        };
        self.take_bypass(job, way, bypass);
        self.units.set(job.slot, flag::SLIPPING, self.units.walks(job.slot));
        true
    }

    /// Sees whether what blocked a unit is still there.
    pub(super) fn retry(&mut self, job: &mut Job<'_>) {
        let Job { slot, at, body, goal, .. } = *job;
        match self.waits.cause(slot) {
            Some(Cause::Lame) => {}
            None | Some(Cause::Units) => self.plan_detour(job),
            Some(Cause::Jam { .. } | Cause::Crowd(_)) => {
                if self.has_new_chance(slot, &goal) {
                    // It may try for one more place, and looks for that from where it is now.
                    self.units.set_tries(slot, self.units.tries(slot).min(MOST_TRIES - 1));
                    if self.waits_in_crowd(slot) && self.units.guide(slot) != Guide::Leg {
                        self.routes.set_leg(&mut self.units, slot, NO_LEG);
                    }
                    self.release(slot);
                }
            }
            Some(Cause::Walls { end, .. }) => {
                let walls = self.ground.walls_for(job.body);
                let now = walls.end(body, at, &goal, &mut job.cost);
                let can_pursue = goal.has_range() && walls.passes(body, at, goal.edge(at));
                let has_opened = now.reaches && !self.reaches(slot);
                if can_pursue || has_opened || !is_within(now.point, end, 2 * CELL) {
                    self.release(slot);
                }
            }
        }
    }

    fn search_round(&self, job: &mut Job<'_>, way: &[Point], which: Standing) -> Outcome {
        // One of an army leaves the wider looks to the turn of its group.
        let waits_its_turn =
            self.is_in_army(job.slot) && self.is_with_group(job) && !self.may_reroute_group(job);
        let mut barred = Outcome::Barred;
        for number in 0..LOOKS.len() {
            if number > 0 && waits_its_turn {
                return Outcome::Undecided;
            }
            if number > 1 && self.is_blocked(job.slot) && !self.may_look_far(job.slot) {
                return Outcome::Undecided;
            }
            let look = job.body.look(number);
            let half = look.0;
            // One that waits behind a mate has to see what that one does.
            let watcher = self.watcher_for(job.slot).map(|it| self.units.position(it));
            if watcher.is_some_and(|at| !is_within(job.at, at, half * CELL / 2))
                && number + 1 < LOOKS.len()
            {
                continue;
            }
            let obstacles = self.obstacles(job, half * CELL, which);
            let Some(survey) = Survey::new(
                self.ground.walls_for(job.body),
                job,
                way,
                look,
                &obstacles,
                Wanted::IfInTheWay,
            ) else {
                return Outcome::Clear;
            };
            let mut bypass = survey.bypass(job, i32::MAX);
            if bypass.is_none() {
                let is_alike = which == Standing::Firm || !self.units.has(job.slot, flag::CLOSING);
                if (number == 0 || watcher.is_some())
                    && is_alike
                    && let Some(mate) = self.blocked_mate(job, half * CELL, &survey)
                {
                    // One that waits already has been asked to make sure for itself.
                    if watcher.is_none() {
                        return Outcome::Behind(mate);
                    }
                    barred = Outcome::Behind(mate);
                }
                let is_full = survey.room_at_target(job).is_some_and(|spots| spots.is_empty());
                if !(survey.is_enclosed() || is_full && job.goal.holds(job.at, half * CELL / 2)) {
                    continue;
                }
                if self.units.knows(job.slot, note::QUEUED) {
                    bypass = survey.pass_by(job);
                }
            }
            drop(survey);
            return bypass.map_or(barred, |bypass| Outcome::Found(bypass, obstacles));
        }
        barred
    }

    /// The widest looks are dear. A blocked unit takes them in two seconds of every sixteen.
    fn may_look_far(&self, slot: usize) -> bool {
        (self.ticks / self.rate / 2).wrapping_add(slot as u32).is_multiple_of(8)
    }

    /// The first mate within `half` that the unit can walk to, and whose wait it can share.
    fn blocked_mate(&self, job: &Job<'_>, half: i32, survey: &Survey<'_>) -> Option<usize> {
        let mates = self.around(job.at, half).filter(|&mate| self.can_wait_behind(job.slot, mate));
        // One in a crowd has stopped for want of room, which says nothing of the way there.
        let mates = mates.filter(|&mate| !self.waits_in_crowd(mate));
        mates.filter(|&mate| survey.reach(self.units.position(mate)).is_some()).min()
    }

    /// Whether the unit has a group that may be sent another way now.
    pub(super) fn may_reroute_group(&self, job: &Job<'_>) -> bool {
        let until = self.present_order(job.slot).and_then(|order| order.rerouted_until);
        // A field is too coarse for some ranks. A small group that has found that out goes one by one.
        let has_failed = self.units.tries(job.slot) > 2 && !self.is_in_army(job.slot);
        self.is_with_group(job) && !has_failed && until.is_none_or(|tick| self.has_come(tick))
    }

    /// Whether the unit goes where its group does. At its goal it is on its own.
    fn is_with_group(&self, job: &Job<'_>) -> bool {
        let Some(order) = self.present_order(job.slot) else { return false };
        order.tally.walkers as usize > FEW
            && !(self.goes_alone(job.slot) || job.body.flies)
            && !self.units.has(job.slot, flag::BLOCKED)
            && self.routes.path(job.slot).is_none()
            && !job.goal.holds(job.at, packed_radius(order.tally.area) + 2 * CELL)
    }

    pub(super) fn pause_rerouting(&mut self, job: &Job<'_>) {
        let until = self.in_quarters(REROUTE_PAUSE + job.cost / NODES_A_QUARTER);
        if let Some(order) = self.book.get_mut(self.units.order[job.slot]) {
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
        let group = self.group_of(job);
        let mut obstacles = obstacles.to_vec();
        obstacles.extend(self.obstacles(job, 2 * LOOKS[1] * CELL, Standing::Firm));
        let way = self.group_way(job, bypass.joined_to(way));
        let plan = Plan { way: &way, reaches: self.reaches(job.slot), obstacles: &obstacles };
        let is_laid = group.len() > FEW && self.lay_leg(job, &group, &plan);
        if is_laid {
            group.iter().for_each(|&member| self.turn_away(member));
        }
        is_laid
    }

    /// A way to one unit's place in a formation, taken on to the middle of it.
    pub(super) fn group_way(&self, job: &mut Job<'_>, mut way: Vec<Point>) -> Vec<Point> {
        let is_straight = matches!(self.units.guide(job.slot), Guide::Direct | Guide::Pursuit);
        if is_straight && job.goal.purpose == Purpose::Move && self.units.offset(job.slot) != [0; 2]
        {
            way.extend(self.way_round_walls(job, way[way.len() - 1]).0);
        }
        way
    }

    pub(super) fn take_bypass(&mut self, job: &Job<'_>, way: &[Point], bypass: Bypass) {
        let slot = job.slot;
        let is_no_way = bypass.rejoins.is_none()
            && length_of(&bypass.points) < i64::from(job.body.radius / 2 + CELL / 8);
        if is_no_way
            && job.goal.has_range()
            && (self.units.tried[slot] >= 4 * LEVEL || self.is_blocked(slot))
        {
            // It has tried that spot, and doesn't quite fit.
            return self.wait_in_crowd(slot, &job.goal);
        }
        if job.goal.has_range() && bypass.rejoins.is_none() && self.is_at_target(job) {
            let tries = self.units.tries(slot);
            let more = length_of(&bypass.points) / (CELLS_A_TRY * i64::from(CELL));
            if tries >= MOST_TRIES || tries > MOST_TRIES / 2 && more > i64::from(MOST_TRIES / 2) {
                return self.wait_in_crowd(slot, &job.goal);
            }
            self.units.set_tries(slot, tries + 1 + more.min(MOST_TRIES.into()) as u8);
        }
        self.stop_waiting(slot);
        let is_on_leg = self.units.guide(slot) == Guide::Leg
            || self.routes.path(slot).is_some_and(|path| !path.is_whole);
        if length_of(&bypass.points) > i64::from(4 * job.body.radius)
            && self.units.guide(slot) != Guide::Detour
            && self.touches_enemy(slot)
        {
            self.turn_away(slot);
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

    /// Ends a unit's stall, so that enemies who are pressed against it no longer take it for a wall.
    fn turn_away(&mut self, slot: usize) {
        let tries = self.units.tries(slot);
        if tries < 2 * MOST_TRIES {
            self.units.tried[slot] = 0;
            self.units.set_tries(slot, tries + 1);
        }
    }

    fn is_at_target(&self, job: &Job<'_>) -> bool {
        let is_in_front = |mate| self.stands_at_target_of(job.slot, mate) && !self.is_blocked(mate);
        job.goal.holds(job.at, CELL / 2) || self.neighbours(job.slot).any(is_in_front)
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
