//! Plays a town until all stand still, and judges it by the rules that `scenes/README.md` lists.

use std::fmt::{self, Write};

use lockstride_world::{Activity, ReportKind, UnitId, World};

use super::errand::{Errand, Moment};
use super::plan::{Aim, Command, Town};
use super::play::Play;
use crate::Tracks;
use crate::geometry::{distance, wall_depth};
use crate::picture::Picture;

/// A town is judged once nobody has moved for this long.
const STILL_SECONDS: u32 = 2;
/// While some wait, it is judged again at this interval, as they may yet go on.
const WAITING_SECONDS: u32 = 10;
/// The longest that a town runs after its last order or change.
const LAST_SECOND: u32 = 300;
/// For getting clear of others, after being put out from under a building.
const GRACE_SECONDS: u32 = 3;
/// An overlap, as a share of two radii's sum, that is no longer a squeeze.
const SLIPPING: f64 = 0.6;
/// A share of the radius.
const WALL_DEPTH: f64 = 0.02;

/// The first rule that a town was seen to break.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The rule's name.
    pub cause: &'static str,
    /// Who broke it, where and when.
    pub detail: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.cause, self.detail)
    }
}

/// Plays a town and judges it.
///
/// # Errors
/// It breaks a rule.
pub fn judge_town(town: &Town) -> Result<(), Fault> {
    Trial::new(town).run(|_| ())
}

/// As [`judge_town`], and first gives a list of the world's reports and a picture of the tracks.
pub fn draw_town(town: &Town) -> (String, Picture, Result<(), Fault>) {
    let mut trial = Trial::new(town);
    let band =
        |unit| town.commands.iter().find(|it| it.units.contains(&unit)).map(|it| it.units.end);
    // Units without orders share the first colour, and bands take turns with the others.
    let mut bands: Vec<_> = (0..town.units.len()).filter_map(band).collect();
    bands.dedup();
    let colour =
        |unit| bands.iter().position(|&it| Some(it) == band(unit)).map_or(0, |it| 1 + it % 5);
    let mut tracks = Tracks::new(&trial.play.world, (0..town.units.len()).map(colour));
    let mut log = String::new();
    let verdict = trial.run(|play| {
        tracks.sample(&play.world);
        for report in play.world.reports() {
            let (unit, at) = (report.unit.index(), play.world.position(report.unit));
            let at = at.unwrap_or_default().to_f64();
            _ = writeln!(log, "tick {}: unit {unit} {:?} at {at:.2?}", play.tick(), report.kind);
        }
    });
    (log, tracks.finish(&trial.play.world), verdict)
}

struct Trial<'a> {
    town: &'a Town,
    play: Play<'a>,
    positions: Vec<[f64; 2]>,
    /// Where the units were at the town's last order or change.
    setting_out: Vec<[f64; 2]>,
    /// By unit, its latest order.
    progress: Vec<Option<Progress<'a>>>,
    /// The last tick that moved anyone, and whom.
    last_move: (u32, usize),
}

#[derive(Clone, Copy)]
struct Progress<'a> {
    command: &'a Command,
    waypoints_passed: usize,
    was_blocked: bool,
    /// The order ended where the bare map gave no way. A building may put the unit elsewhere later.
    ended_without_way: bool,
    arrival: Option<Arrival>,
}

#[derive(Clone, Copy)]
struct Arrival {
    tick: u32,
    was_beside_goal: bool,
}

impl<'a> Trial<'a> {
    fn new(town: &'a Town) -> Self {
        let play = Play::new(town);
        let positions: Vec<_> = play.world.positions().map(|(_, at)| at.to_f64()).collect();
        let progress = vec![None; positions.len()];
        Self { town, play, setting_out: positions.clone(), positions, progress, last_move: (0, 0) }
    }

    fn run(&mut self, mut watch: impl FnMut(&Play<'_>)) -> Result<(), Fault> {
        let (rate, last_event) = (self.town.rate, self.town.last_event());
        let restore = |detail| Fault { cause: "restore", detail };
        let (halfway, mut twin) = (last_event / 2 + 2 * rate, None::<Play<'_>>);
        let mut next_verdict = halfway.max(last_event + STILL_SECONDS * rate);
        loop {
            self.play.step();
            twin.iter_mut().for_each(Play::step);
            watch(&self.play);
            self.observe()?;
            let tick = self.play.tick();
            if tick == halfway {
                twin = Some(self.play.restored().map_err(restore)?);
            }
            if tick == last_event {
                self.setting_out.clone_from(&self.positions);
            }
            let is_still = tick >= self.last_move.0 + STILL_SECONDS * rate;
            if tick == last_event + LAST_SECOND * rate {
                self.verdict()?;
                if !is_still {
                    return Err(self.fault("restless", self.last_move.1, "still moves"));
                }
                break;
            }
            if is_still && tick >= next_verdict {
                let may_go_on = self.play.ids.iter().any(|&id| has_order(&self.play.world, id));
                match self.verdict() {
                    Ok(()) => break,
                    Err(_) if may_go_on => next_verdict = tick + WAITING_SECONDS * rate,
                    Err(fault) => return Err(fault),
                }
            }
        }
        if twin.map(|it| it.hash()).transpose().map_err(restore)? != self.play.hash().ok() {
            return Err(restore(format!(
                "a copy restored at tick {halfway} ends with another hash"
            )));
        }
        Ok(())
    }

    /// Takes in the tick that has just run, and applies the rules that hold all the way.
    fn observe(&mut self) -> Result<(), Fault> {
        let (town, tick) = (self.town, self.play.tick());
        for command in town.commands.iter().filter(|it| it.tick + 1 == tick) {
            let progress = Progress {
                command,
                waypoints_passed: 0,
                was_blocked: false,
                ended_without_way: false,
                arrival: None,
            };
            self.progress[command.units.clone()].fill(Some(progress));
        }
        let mut movers = Vec::new();
        for (unit, (_, at)) in self.play.world.positions().enumerate() {
            let at = at.to_f64();
            if std::mem::replace(&mut self.positions[unit], at) != at {
                self.last_move = (tick, unit);
                movers.push(unit);
            }
        }
        movers.into_iter().try_for_each(|unit| self.check_step(unit))?;

        let reports = self.play.world.reports().to_vec();
        if let Some(pair) = reports.windows(2).find(|it| it[0].unit.index() > it[1].unit.index()) {
            return Err(self.fault("reports", pair[1].unit.index() as usize, "is out of order"));
        }
        reports.iter().try_for_each(|it| self.note(it.unit.index() as usize, it.kind))
    }

    fn check_step(&self, number: usize) -> Result<(), Fault> {
        let (town, tick) = (self.town, self.play.tick());
        let (unit, at) = (&town.units[number], self.positions[number]);
        if unit.never_moves() {
            return Err(self.fault("shoved", number, "has left its place"));
        }
        if !town.map.is_open(at[0].floor() as i32, at[1].floor() as i32) {
            return Err(self.fault(
                "in a wall",
                number,
                "has its centre in one of the map's walls",
            ));
        }
        let grace = GRACE_SECONDS * town.rate;
        if town.upheavals().any(|it| (it..it + grace).contains(&tick)) {
            return Ok(());
        }
        if !town.is_open(unit, [tick - 1; 2], at[0].floor() as i32, at[1].floor() as i32) {
            return Err(self.fault("in a wall", number, "has its centre where it may not be"));
        }
        let slipped = town.units.iter().zip(&self.positions).position(|(other, &there)| {
            other.bars(unit)
                && distance(at, there) < (1.0 - SLIPPING) * (unit.radius + other.radius)
        });
        slipped.map_or(Ok(()), |other| {
            Err(self.fault("slipped through", number, &format!("is inside unit {other}")))
        })
    }

    fn note(&mut self, unit: usize, kind: ReportKind) -> Result<(), Fault> {
        let Some(mut progress) = self.progress[unit] else {
            return Err(self.fault("reports", unit, &format!("has had no order, but is {kind:?}")));
        };
        let is_walking = self.walkers();
        let now = self.moment(&is_walking);
        let errand = Errand::new(&now, unit, progress.command);
        match kind {
            ReportKind::Arrived => {
                let approaches =
                    matches!(progress.command.aim, Aim::NearArea { .. } | Aim::NearUnit { .. });
                if approaches && !errand.is_in_range() {
                    let what = format!("arrived {:.2} out of range", errand.shortfall());
                    return Err(self.fault("stopped short", unit, &what));
                }
                progress.arrival =
                    Some(Arrival { tick: now.tick, was_beside_goal: errand.is_beside_goal() });
            }
            ReportKind::PassedWaypoint => {
                let Some(&waypoint) = progress.command.waypoints.get(progress.waypoints_passed)
                else {
                    return Err(self.fault(
                        "reports",
                        unit,
                        "has passed more waypoints than it had",
                    ));
                };
                // The last of a band may turn once the first have passed.
                if progress.command.units.len() == 1 && errand.is_skipping(waypoint) {
                    return Err(self.fault(
                        "skipped",
                        unit,
                        &format!("has left out {waypoint:.2?}"),
                    ));
                }
                progress.waypoints_passed += 1;
            }
            ReportKind::Blocked => {
                progress.was_blocked = true;
                progress.ended_without_way = !has_order(&self.play.world, self.play.ids[unit])
                    && !errand.could_ever_get_there();
            }
            _ => {}
        }
        self.progress[unit] = Some(progress);
        Ok(())
    }

    /// The rules for how it ends.
    fn verdict(&self) -> Result<(), Fault> {
        let is_walking = self.walkers();
        let now = self.moment(&is_walking);

        for (number, unit) in self.town.units.iter().enumerate() {
            let is_open = |x, y| self.town.is_open(unit, [now.tick; 2], x, y);
            let depth = wall_depth(is_open, self.positions[number], unit.radius);
            if depth > WALL_DEPTH {
                return Err(self.fault("in a wall", number, &format!("is {depth:.2} radii deep")));
            }
            if let Some(progress) = &self.progress[number] {
                self.judge_order(&now, number, progress)?;
            }
        }
        Ok(())
    }

    fn judge_order(
        &self,
        now: &Moment<'_>,
        unit: usize,
        progress: &Progress<'_>,
    ) -> Result<(), Fault> {
        let errand = Errand::new(now, unit, progress.command);
        let fail = |cause, what: String| Err(self.fault(cause, unit, &what));
        let short = || format!("{:.2} short of {:.2?}", errand.shortfall(), progress.command.aim);
        if let Some(Arrival { tick, was_beside_goal }) = progress.arrival {
            if !was_beside_goal && !errand.is_beside_goal() {
                return fail("stopped short", format!("arrived at tick {tick}, {}", short()));
            }
            let ticks = tick.saturating_sub(self.town.last_event());
            let seconds = f64::from(ticks) / f64::from(self.town.rate);
            // The way to a unit is as long as that unit makes it.
            let is_bound = !matches!(progress.command.aim, Aim::NearUnit { unit, .. } if self.progress[unit].is_some());
            if is_bound && !errand.is_timely(seconds, self.setting_out[unit]) {
                return fail("late", format!("arrived at tick {tick}, after {seconds:.0} s"));
            }
            return Ok(());
        }
        let is_endless = matches!(progress.command.aim, Aim::Follow(_) | Aim::Chase(_));
        // There may be no room left round a target, but there always is round a point.
        let may_wait =
            is_endless || (progress.was_blocked && !matches!(progress.command.aim, Aim::Point(_)));
        if may_wait && errand.is_beside_goal() {
            return Ok(());
        }
        let waypoints =
            progress.command.waypoints.get(progress.waypoints_passed..).unwrap_or_default();
        if !progress.ended_without_way && errand.has_way(waypoints) {
            fail("has a way", format!("is {}", short()))
        } else if progress.was_blocked {
            Ok(())
        } else {
            fail("not reported", format!("has neither arrived nor been blocked, {}", short()))
        }
    }

    fn walkers(&self) -> Vec<bool> {
        let Play { world, ids, .. } = &self.play;
        let is_walking =
            |&id| world.activity(id) == Some(Activity::Moving) && !world.is_blocked(id);
        ids.iter().map(is_walking).collect()
    }

    fn moment<'b>(&'b self, is_walking: &'b [bool]) -> Moment<'b> {
        Moment { town: self.town, tick: self.play.tick(), positions: &self.positions, is_walking }
    }

    fn fault(&self, cause: &'static str, unit: usize, what: &str) -> Fault {
        let (world, id, at) = (&self.play.world, self.play.ids[unit], self.positions[unit]);
        let (radius, tick) = (self.town.units[unit].radius, self.play.tick());
        let activity = world.activity(id).unwrap_or(Activity::Idle);
        let blocked = if world.is_blocked(id) { ", blocked" } else { "" };
        let who = format!("unit {unit} (radius {radius}, {activity:?}{blocked}, at {at:.2?})");
        Fault { cause, detail: format!("{who} {what}, at tick {tick}") }
    }
}

fn has_order(world: &World, id: UnitId) -> bool {
    !matches!(world.activity(id), Some(Activity::Idle | Activity::Holding))
}

#[cfg(test)]
mod tests {
    use lockstride_world::map::Map;

    use super::super::land::{Gait, Paving, Toll, WATER};
    use super::super::plan::{LOITERERS, OURS, Unit};
    use super::*;

    /// A walker that is sent through the one gate of a wall, and an enemy that stands at `enemy`.
    fn gate_town(enemy: [f64; 2]) -> Town {
        let unit = |start, team| Unit {
            start,
            radius: 0.3,
            speed: 3.0,
            team,
            gait: Gait::Plain,
            holds: false,
        };
        let aim = Aim::Point([17.5, 2.5]);
        Town {
            units: vec![unit([2.5, 2.5], OURS), unit(enemy, LOITERERS)],
            commands: vec![Command { tick: 0, units: 0..1, waypoints: Vec::new(), aim }],
            ..Town::empty(Map::from_fn(20, 12, |x, y| x != 10 || y == 6).unwrap(), 20)
        }
    }

    /// What the judge says if the walker ends at `at` with this report, after so many ticks.
    fn cause(town: &Town, at: [f64; 2], report: Option<ReportKind>, ticks: u32) -> &'static str {
        let mut trial = Trial::new(town);
        trial.play.step();
        trial.observe().unwrap();
        (1..ticks).for_each(|_| trial.play.step());
        trial.positions[0] = at;
        let noted = report.map_or(Ok(()), |kind| trial.note(0, kind));
        let verdict = trial.check_step(0).and(noted).and_then(|()| trial.verdict());
        verdict.map_or_else(|fault| fault.cause, |()| "")
    }

    #[test]
    fn the_judge_catches_each_kind_of_fault() {
        let (open, held) = (gate_town([5.5, 10.5]), gate_town([10.5, 6.5]));
        let (arrived, blocked) = (Some(ReportKind::Arrived), Some(ReportKind::Blocked));
        assert_eq!(cause(&open, [17.3, 2.5], arrived, 200), "");
        assert_eq!(cause(&open, [17.3, 2.5], arrived, 800), "late");
        assert_eq!(cause(&open, [16.5, 2.5], arrived, 200), "stopped short");
        assert_eq!(cause(&open, [9.7, 2.5], blocked, 200), "has a way");
        assert_eq!(cause(&held, [9.7, 2.5], blocked, 200), "");
        assert_eq!(cause(&held, [9.7, 2.5], None, 200), "not reported");
        assert_eq!(cause(&held, [9.7, 2.5], arrived, 200), "stopped short");
        assert_eq!(cause(&held, [9.8, 2.5], blocked, 200), "in a wall");
        assert_eq!(cause(&held, [10.3, 6.5], blocked, 200), "slipped through");
        assert_eq!(Trial::new(&open).check_step(1).unwrap_err().cause, "shoved");
    }

    #[test]
    fn the_judge_knows_who_may_pass_water_and_gates() {
        let (area, blocked) = ([10, 6, 11, 7], Some(ReportKind::Blocked));
        let mut town = gate_town([5.5, 10.5]);
        town.pavings.push(Paving { tick: 0, area, kind: WATER });
        for (gait, waiting, inside) in
            [(Gait::Foot, "", "in a wall"), (Gait::Hover, "has a way", "has a way")]
        {
            town.units[0].gait = gait;
            assert_eq!(cause(&town, [9.7, 2.5], blocked, 200), waiting);
            assert_eq!(cause(&town, [10.5, 6.5], blocked, 200), inside);
        }
        for (team, waiting) in [(LOITERERS, ""), (OURS, "has a way")] {
            town.tolls = vec![Toll { tick: 0, until: None, area, team }];
            assert_eq!(cause(&town, [9.7, 2.5], blocked, 200), waiting);
        }
    }
}
