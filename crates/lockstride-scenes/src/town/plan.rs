//! What a town consists of.

use std::fmt;
use std::ops::Range;

use lockstride_world::map::Map;

use crate::Block;

/// The player's team, which has the idle units that step aside.
pub(super) const OURS: u8 = 0;
/// Allied with [`OURS`].
pub(super) const FRIENDS: u8 = 1;
/// Enemies that walk.
pub(super) const RAIDERS: u8 = 2;
/// Enemies of all others, who get no orders.
pub(super) const LOITERERS: u8 = 3;

/// A map, its units, and all that they are told.
#[derive(Clone, Debug)]
pub struct Town {
    pub(super) map: Map,
    pub(super) rate: u32,
    pub(super) units: Vec<Unit>,
    /// On open ground, and clear of each other and of the units that never move.
    pub(super) buildings: Vec<Block>,
    pub(super) commands: Vec<Command>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Unit {
    pub(super) start: [f64; 2],
    pub(super) radius: f64,
    pub(super) speed: f64,
    pub(super) team: u8,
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
    /// The tick of the last order or change to the map.
    pub(super) fn last_event(&self) -> u32 {
        let edits = self.buildings.iter().map(|it| it.until.unwrap_or(it.tick));
        edits.chain(self.commands.iter().map(|it| it.tick)).max().unwrap_or(0)
    }

    /// Whether a cell is ground throughout these ticks.
    pub(super) fn is_open(&self, [from, to]: [u32; 2], x: i32, y: i32) -> bool {
        let covers = |building: &Block| {
            let [x0, y0, x1, y1] = building.area;
            let has_stood = building.tick <= to && building.until.is_none_or(|until| from < until);
            has_stood && (x0..x1).contains(&x) && (y0..y1).contains(&y)
        };
        self.map.is_open(x, y) && !self.buildings.iter().any(covers)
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
        let are_allies = self.team == walker.team || self.team.max(walker.team) <= FRIENDS;
        self.never_moves() || !are_allies
    }
}

impl fmt::Display for Town {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.size();
        writeln!(out, "{width} x {height} cells, {} ticks a second", self.rate)?;
        writeln!(out, "teams {OURS} and {FRIENDS} are allies")?;
        for (number, Unit { start, radius, speed, team, holds }) in self.units.iter().enumerate() {
            let holds = if *holds { ", holds" } else { "" };
            write!(out, "unit {number}: at {start:.2?}, radius {radius}, ")?;
            writeln!(out, "speed {speed}, team {team}{holds}")?;
        }
        for Block { tick, until, area } in &self.buildings {
            let until = until.map_or(String::new(), |until| format!(" until {until}"));
            writeln!(out, "tick {tick}: building {area:?}{until}")?;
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
