//! Judges how one unit has carried out its order.

use super::oracle::{Ground, LATTICE_GAP};
use super::plan::{Aim, Command, Town, Unit};
use crate::geometry::{distance, nearest_in_area, packed_radius};

/// How far from a free goal a lone unit may stop.
const LONE_SLACK: f64 = 0.5;
/// How far out of its range a unit may be when it is said to have arrived.
const RANGE_SLACK: f64 = 0.05;
/// The gaps that count as keeping up with a leader, and as being in touch with prey.
const FOLLOWING_RANGE: f64 = 2.0;
const CHASING_RANGE: f64 = 0.5;
/// Units with no wider gap between them are one crowd.
const CROWD_GAP: f64 = 1.0;
/// For noticing that it is stuck and trying something else, a few times.
const PATIENCE_SECONDS: f64 = 15.0;
/// The length of the longest lane, through which a unit may have to follow the slowest.
const LANE: f64 = 8.0;

/// A town at one tick.
pub(super) struct Moment<'a> {
    pub(super) town: &'a Town,
    pub(super) tick: u32,
    pub(super) positions: &'a [[f64; 2]],
    /// By unit, whether it is on its way and not blocked.
    pub(super) is_walking: &'a [bool],
}

/// A unit with its order, at one tick.
pub(super) struct Errand<'a> {
    now: &'a Moment<'a>,
    command: &'a Command,
    number: usize,
    unit: &'a Unit,
    at: [f64; 2],
}

impl<'a> Errand<'a> {
    pub(super) fn new(now: &'a Moment<'a>, number: usize, command: &'a Command) -> Self {
        Self { now, command, number, unit: &now.town.units[number], at: now.positions[number] }
    }

    /// How much farther the unit has to go, in a straight line.
    pub(super) fn shortfall(&self) -> f64 {
        self.shortfall_at(self.at, self.unit.radius)
    }

    pub(super) fn is_in_range(&self) -> bool {
        // The target may have walked on in the same tick.
        let flight = match self.command.aim {
            Aim::NearUnit { unit, .. } => self.now.town.units[unit].speed,
            _ => 0.0,
        };
        self.shortfall() <= RANGE_SLACK + flight / f64::from(self.now.town.rate)
    }

    /// Whether it is far from a waypoint that is free and that it has a way to.
    pub(super) fn is_skipping(&self, waypoint: [f64; 2]) -> bool {
        let slack = self.band_slack() + CROWD_GAP;
        let is_taken = || self.now.positions.iter().any(|&at| distance(at, waypoint) < slack);
        distance(self.at, waypoint) > slack
            && !is_taken()
            && self.way_to(&self.ground(self.command.tick), self.at, waypoint).is_some()
    }

    /// Whether it is as near to its goal as can be asked, given what else is there.
    pub(super) fn is_beside_goal(&self) -> bool {
        if self.shortfall() <= LONE_SLACK {
            return true;
        }
        let (radius, goal) = (self.unit.radius, self.goal_from(self.at));
        // A unit may have settled for a spot beside a building that has gone since.
        let (ground, lately) = (self.ground(self.now.tick), self.ground(self.command.tick));
        let is_point = matches!(self.command.aim, Aim::Point(_));
        let is_covered = is_point && !lately.fits_with_room(goal, radius);
        let is_near = |other: usize| {
            let gap = distance(self.now.positions[other], goal) - self.now.town.units[other].radius;
            other != self.number && gap < radius + CROWD_GAP
        };
        let is_alone = self.command.units.len() == 1 && !(0..self.now.positions.len()).any(is_near);
        let slack = if is_alone && !is_covered { LONE_SLACK } else { self.band_slack() };
        if self.shortfall() <= slack && ground.is_in_sight(self.at, goal) {
            return true;
        }
        let way = self.way_on(&ground, self.at);
        let is_at_goal = |other: usize, slack: f64| {
            let (at, radius) = (self.now.positions[other], self.now.town.units[other].radius);
            if is_covered || way.is_none() {
                lately.free_length(at, self.goal_from(at), radius) - self.reach(radius) <= slack
            } else {
                let goal = self.goal_from(at);
                // A range holds through a wall, so one that has approached needn't see its target.
                let approaches =
                    matches!(self.command.aim, Aim::NearArea { .. } | Aim::NearUnit { .. });
                let shortfall = self.shortfall_at(at, radius);
                shortfall <= slack && ground.is_in_sight(at, goal)
                    || approaches && shortfall <= LONE_SLACK
            }
        };
        way.is_some_and(|length| length <= slack * std::f64::consts::SQRT_2)
            || is_at_goal(self.number, slack)
            || self.crowd(&ground).into_iter().skip(1).any(|other| {
                is_at_goal(other, self.now.town.units[other].radius + radius + CROWD_GAP)
            })
    }

    /// Whether there is a way through each of these waypoints and on to the goal.
    pub(super) fn has_way(&self, waypoints: &[[f64; 2]]) -> bool {
        let ground = self.ground(self.now.tick);
        self.unit.speed > 0.0
            && self.way_on(&ground, self.at).is_some()
            && waypoints.iter().all(|&point| self.way_to(&ground, self.at, point).is_some())
    }

    /// Whether there is a way on the bare map, with no building and no other unit.
    pub(super) fn could_ever_get_there(&self) -> bool {
        let town = self.now.town;
        let bare =
            Ground::new(town.size(), |x, y| town.map_admits(self.unit.gait, x, y), Vec::new());
        self.way_on(&bare, self.at).is_some()
    }

    /// Whether so many seconds are enough to get from `from` to where the unit is now.
    pub(super) fn is_timely(&self, seconds: f64, from: [f64; 2]) -> bool {
        let (town, waypoints) = (self.now.town, &self.command.waypoints);
        let slowest = |units: &[Unit]| {
            units
                .iter()
                .filter(|it| !it.never_moves())
                .map(Unit::least_speed)
                .fold(f64::MAX, f64::min)
        };
        let others = town.units.iter().filter(|it| !it.never_moves());
        let gate: f64 = others.map(|it| 2.0 * (2.0 * it.radius) / it.least_speed()).sum();
        let [width, height] = town.size().map(f64::from);
        let is_raided = town.units.iter().any(|it| !it.never_moves() && it.bars(self.unit));
        // Enemies that walk may stand in the way for as long as they take to cross the town.
        let held_up = (LANE + if is_raided { width + height } else { 0.0 }) / slowest(&town.units);
        let pace = slowest(&town.units[self.command.units.clone()]);
        let allows =
            |length: f64| seconds <= PATIENCE_SECONDS + gate + held_up + 2.0 * length / pace;

        let stops: Vec<_> = [from].iter().chain(waypoints).chain([&self.at]).copied().collect();
        let straight = stops.windows(2).map(|leg| distance(leg[0], leg[1])).sum();
        allows(straight) || {
            let ground = self.ground(self.now.tick);
            let radius = self.unit.radius;
            // A leg that the fill can't measure, through a tight gap say, counts as a long detour.
            let length = |leg: &[[f64; 2]]| {
                let way = ground.way(leg[0], radius, |at| distance(at, leg[1]) <= 0.5);
                way.unwrap_or(2.0 * (width + height))
            };
            allows(stops.windows(2).map(length).sum())
        }
    }

    /// How far from their goal the units of its order may stop.
    fn band_slack(&self) -> f64 {
        let band = &self.now.town.units[self.command.units.clone()];
        1.5 * packed_radius(band.iter().map(|it| it.radius.powi(2)).sum()) + 2.0
    }

    /// The unit, then the allies that stand in one crowd with it.
    fn crowd(&self, ground: &Ground) -> Vec<usize> {
        let Moment { town, positions, is_walking, .. } = self.now;
        let (mut crowd, mut next) = (vec![self.number], 0);
        while let Some(&member) = crowd.get(next) {
            for (other, unit) in town.units.iter().enumerate() {
                let (from, to) = (positions[member], positions[other]);
                let gap = distance(from, to) - unit.radius - town.units[member].radius;
                let stands = !is_walking[other] && !unit.bars(self.unit);
                if stands
                    && gap <= CROWD_GAP
                    && !crowd.contains(&other)
                    && ground.is_in_sight(from, to)
                {
                    crowd.push(other);
                }
            }
            next += 1;
        }
        crowd
    }

    /// The walls that have stood at any time since a tick, and the units that now bar this one.
    fn ground(&self, since: u32) -> Ground {
        let Moment { town, tick, positions, .. } = *self.now;
        let units = town.units.iter().zip(positions).enumerate();
        let barring =
            units.filter(|(other, (unit, _))| *other != self.number && unit.bars(self.unit));
        let discs = barring.map(|(_, (unit, &at))| (at, unit.radius)).collect();
        Ground::new(town.size(), |x, y| town.is_open(self.unit, [since, tick], x, y), discs)
    }

    fn way_on(&self, ground: &Ground, from: [f64; 2]) -> Option<f64> {
        let radius = self.unit.radius;
        match self.command.aim {
            Aim::Point(goal) => self.way_to(ground, from, goal),
            // Prey and leaders are not reached through a wall, however near they are.
            Aim::Follow(_) | Aim::Chase(_) => ground.way(from, radius, |at| {
                self.shortfall_at(at, radius) <= 0.0 && ground.is_in_sight(at, self.goal_from(at))
            }),
            _ => ground.way(from, radius, |at| self.shortfall_at(at, radius) <= 0.0),
        }
    }

    fn way_to(&self, ground: &Ground, from: [f64; 2], point: [f64; 2]) -> Option<f64> {
        let radius = self.unit.radius;
        let is_there = |at| distance(at, point) <= LATTICE_GAP;
        ground.fits(point, radius).then(|| ground.way(from, radius, is_there))?
    }

    fn shortfall_at(&self, at: [f64; 2], radius: f64) -> f64 {
        distance(at, self.goal_from(at)) - self.reach(radius)
    }

    /// The goal, the target's centre, or the point of the area that is nearest to `at`.
    fn goal_from(&self, at: [f64; 2]) -> [f64; 2] {
        match self.command.aim {
            Aim::Point(goal) => goal,
            Aim::NearArea { area, .. } => nearest_in_area(at, area),
            Aim::NearUnit { unit, .. } | Aim::Follow(unit) | Aim::Chase(unit) => {
                self.now.positions[unit]
            }
        }
    }

    /// How far from that point a unit of this radius is done.
    fn reach(&self, radius: f64) -> f64 {
        let touching = |unit: usize| radius + self.now.town.units[unit].radius;
        match self.command.aim {
            Aim::Point(_) => 0.0,
            Aim::NearArea { range, .. } => radius + range,
            Aim::NearUnit { unit, range } => touching(unit) + range,
            Aim::Follow(unit) => touching(unit) + FOLLOWING_RANGE,
            Aim::Chase(unit) => touching(unit) + CHASING_RANGE,
        }
    }
}
