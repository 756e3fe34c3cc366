//! What a town consists of.

use std::fmt;
use std::ops::Range;

use lockstride_world::map::Map;

use super::land::{Gait, Paving, Toll};
use crate::Block;
use crate::class::rise;
use crate::geometry::covers;

/// The player's team, which has the idle units that step aside.
pub(super) const OURS: u8 = 0;
/// Allied with [`OURS`].
pub(super) const FRIENDS: u8 = 1;
/// Enemies that walk.
pub(super) const RAIDERS: u8 = 2;
/// Enemies of all others, who get no orders.
pub(super) const LOITERERS: u8 = 3;
/// They have gates and no units, and are allied with [`OURS`] for a time.
pub(super) const KEEPERS: u8 = 4;

/// A map, its units, and all that they are told.
#[derive(Clone, Debug)]
pub struct Town {
    pub(super) map: Map,
    pub(super) rate: u32,
    pub(super) units: Vec<Unit>,
    /// On open ground, and clear of each other and of the units that never move.
    pub(super) buildings: Vec<Block>,
    pub(super) commands: Vec<Command>,
    /// By tick.
    pub(super) pavings: Vec<Paving>,
    /// Clear of each other.
    pub(super) tolls: Vec<Toll>,
    /// The ticks in which the [`KEEPERS`] are our allies.
    pub(super) pact: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Unit {
    pub(super) start: [f64; 2],
    pub(super) radius: f64,
    pub(super) speed: f64,
    pub(super) team: u8,
    pub(super) gait: Gait,
    pub(super) holds: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Command {
    pub(super) tick: u32,
    pub(super) units: Range<usize>,
    pub(super) waypoints: Vec<[f64; 2]>,
    pub(super) aim: Aim,
}

/// Where an order ends. Units are named by their number.
#[derive(Clone, Copy, Debug)]
pub(super) enum Aim {
    Point([f64; 2]),
    NearArea { area: [i32; 4], range: f64 },
    NearUnit { unit: usize, range: f64 },
    Follow(usize),
    Chase(usize),
}

impl Town {
    pub(super) fn empty(map: Map, rate: u32) -> Self {
        let (units, buildings, commands, pavings, tolls) = Default::default();
        Self { map, rate, units, buildings, commands, pavings, tolls, pact: 0..0 }
    }

    /// The ticks at which ground may be taken from under a unit.
    pub(super) fn upheavals(&self) -> impl Iterator<Item = u32> {
        let edits =
            self.buildings.iter().map(|it| it.tick).chain(self.pavings.iter().map(|it| it.tick));
        let breach = Some(self.pact.end).filter(|&it| it < u32::MAX && !self.pact.is_empty());
        edits.chain(self.tolls.iter().map(|it| it.tick)).chain(breach)
    }

    /// The tick of the last order or change to the map.
    pub(super) fn last_event(&self) -> u32 {
        let ends =
            self.buildings.iter().map(|it| it.until).chain(self.tolls.iter().map(|it| it.until));
        let edits = self.upheavals().chain(ends.flatten()).chain([self.pact.start]);
        edits.chain(self.commands.iter().map(|it| it.tick)).max().unwrap_or(0)
    }

    /// Whether a unit may be on a cell throughout these ticks.
    pub(super) fn is_open(
        &self,
        unit: &Unit,
        ticks @ [from, to]: [u32; 2],
        x: i32,
        y: i32,
    ) -> bool {
        let pavings = self.pavings.iter().filter(|it| it.tick <= to && covers(it.area, x, y));
        let first =
            pavings.clone().rfind(|it| it.tick <= from).map_or(self.map.kind(x, y), |it| it.kind);
        let mut kinds = pavings.filter(|it| it.tick > from).map(|it| it.kind).chain([first]);
        let shuts_out = |toll: &Toll| {
            let (from, to) =
                (from.max(toll.tick), to.min(toll.until.map_or(u32::MAX, |it| it - 1)));
            let has_pact = (toll.team, unit.team) == (KEEPERS, OURS)
                && self.pact.contains(&from)
                && self.pact.contains(&to);
            from <= to && covers(toll.area, x, y) && !has_pact && !are_allies(toll.team, unit.team)
        };
        self.is_unbuilt(ticks, x, y)
            && self.is_gentle(unit.gait, x, y)
            && kinds.all(|kind| unit.gait.crosses(kind))
            && !self.tolls.iter().any(shuts_out)
    }

    /// Whether a cell is no wall throughout these ticks.
    pub(super) fn is_unbuilt(&self, [from, to]: [u32; 2], x: i32, y: i32) -> bool {
        let is_on = |it: &Block| {
            it.tick <= to && it.until.is_none_or(|until| from < until) && covers(it.area, x, y)
        };
        self.map.is_open(x, y) && !self.buildings.iter().any(is_on)
    }

    /// Whether a unit may be on a cell of the bare map.
    pub(super) fn map_admits(&self, gait: Gait, x: i32, y: i32) -> bool {
        self.map.is_open(x, y) && gait.crosses(self.map.kind(x, y)) && self.is_gentle(gait, x, y)
    }

    fn is_gentle(&self, gait: Gait, x: i32, y: i32) -> bool {
        self.map.elevation(x, y) == 0 || rise(&self.map, x, y) <= gait.max_slope()
    }

    pub(super) fn size(&self) -> [i32; 2] {
        [self.map.width() as i32, self.map.height() as i32]
    }
}

impl Unit {
    pub(super) fn never_moves(&self) -> bool {
        self.holds || self.speed == 0.0 || self.team == LOITERERS
    }

    /// Whether `walker` has to go round it.
    pub(super) fn bars(&self, walker: &Self) -> bool {
        self.never_moves() || !are_allies(self.team, walker.team)
    }

    /// Its speed on the slowest ground that it crosses.
    pub(super) fn least_speed(&self) -> f64 {
        self.speed * self.gait.least_share()
    }
}

fn are_allies(a: u8, b: u8) -> bool {
    a == b || a.max(b) <= FRIENDS
}

impl fmt::Display for Town {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.size();
        writeln!(out, "{width} x {height} cells, {} ticks a second", self.rate)?;
        writeln!(out, "teams {OURS} and {FRIENDS} are allies")?;
        for (number, Unit { start, radius, speed, team, gait, holds }) in
            self.units.iter().enumerate()
        {
            let holds = if *holds { ", holds" } else { "" };
            write!(out, "unit {number}: at {start:.2?}, radius {radius}, ")?;
            writeln!(out, "speed {speed}, {gait:?}, team {team}{holds}")?;
        }
        for Block { tick, until, area } in &self.buildings {
            let until = until.map_or(String::new(), |until| format!(" until {until}"));
            writeln!(out, "tick {tick}: building {area:?}{until}")?;
        }
        self.pavings.iter().try_for_each(|paving| writeln!(out, "{paving}"))?;
        self.tolls.iter().try_for_each(|toll| writeln!(out, "{toll}"))?;
        if !self.pact.is_empty() {
            writeln!(out, "ticks {:?}: teams {OURS} and {KEEPERS} are allies", self.pact)?;
        }
        for Command { tick, units, waypoints, aim } in &self.commands {
            write!(out, "tick {tick}: units {units:?} ")?;
            waypoints.iter().try_for_each(|it| write!(out, "via {it:.2?} "))?;
            match aim {
                Aim::Point(goal) => writeln!(out, "to {goal:.2?}"),
                Aim::NearArea { area, range } => writeln!(out, "to within {range} of {area:?}"),
                Aim::NearUnit { unit, range } => writeln!(out, "to within {range} of unit {unit}"),
                Aim::Follow(unit) => writeln!(out, "follow unit {unit}"),
                Aim::Chase(unit) => writeln!(out, "chase unit {unit}"),
            }?;
        }
        Ok(())
    }
}
