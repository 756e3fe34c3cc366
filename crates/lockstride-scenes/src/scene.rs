//! The scene file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use lockstride_math::GameClock;
use lockstride_world::map::Map;
use lockstride_world::{Team, UnitSpec, World};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::class::{Class, GROUND_LETTERS, LoadError, letter_of, load_map};
use crate::geometry::covers;

/// The largest scene file, in bytes.
const LARGEST_FILE: u64 = 16 << 20;

/// Groups of units on a map, and what happens to them.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The terrain at the start.
    pub map: Map,
    /// The file that it was read from.
    pub map_file: PathBuf,
    /// Ticks a second.
    pub rate: u32,
    /// Ticks to run.
    pub ticks: u32,
    /// What the random points of repeated orders follow from.
    pub seed: u64,
    /// The units, in the order of their numbers.
    pub groups: Vec<Group>,
    /// Orders, besides those that groups start with.
    pub orders: Vec<Order>,
    /// Walls that appear.
    pub blocks: Vec<Block>,
    /// The movement classes, by name.
    pub classes: BTreeMap<String, Class>,
    /// Walls to all but one team.
    pub gates: Vec<Gate>,
}

/// Units that are alike, and start in rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// How many.
    pub count: u32,
    /// How many in a row.
    pub columns: u32,
    /// Where the first one starts.
    pub origin: [f64; 2],
    /// The distance between rows, and between columns.
    pub spacing: f64,
    /// In cells.
    pub radius: f64,
    /// In cells a second.
    pub speed: f64,
    /// Teams are enemies of each other.
    pub team: u8,
    /// Where they are ordered at the start.
    pub goal: Option<[f64; 2]>,
    /// Whether they can't be pushed.
    #[serde(default)]
    pub hold: bool,
    /// The name of their movement class.
    pub class: Option<String>,
}

/// Cells that are wall to all but one team.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    /// As [`Block::area`].
    pub area: [i32; 4],
    /// Whose it is.
    pub team: u8,
}

/// One order for all units of some groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    /// When it is first given.
    pub tick: u32,
    /// The groups' numbers.
    pub groups: Vec<usize>,
    /// Where to.
    pub goal: [f64; 2],
    /// The ticks after which it is given again, to the end of the scene.
    pub every: Option<u32>,
    /// How far from `goal` it then points at most, on each axis.
    #[serde(default)]
    pub spread: f64,
    /// What the units keep on their way, at the pace of the slowest.
    pub formation: Option<Formation>,
}

/// The shape of an order's formation.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Formation {
    /// About as wide as deep.
    Box,
    /// Much wider.
    Line,
    /// Much deeper.
    Column,
    /// With a point.
    Wedge,
}

/// Cells that turn into wall.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block {
    /// When.
    pub tick: u32,
    /// When they open again.
    pub until: Option<u32>,
    /// The cells `x0 <= x < x1`, `y0 <= y < y1`, as `[x0, y0, x1, y1]`.
    pub area: [i32; 4],
}

/// Why a scene can't be used.
#[derive(Debug, thiserror::Error)]
pub enum SceneError {
    /// A file can't be read.
    #[error("{}: {cause}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A file can't be written.
    #[error("can't write {}: {cause}", path.display())]
    Write {
        /// Which.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A file says something that it can't.
    #[error("{}:{line}: {message}", path.display())]
    Invalid {
        /// Which.
        path: PathBuf,
        /// Where, from 1.
        line: usize,
        /// What.
        message: String,
    },
    /// The scene's map can't be used.
    #[error(transparent)]
    Map(#[from] LoadError),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SceneFile {
    map: String,
    rate: Spanned<u32>,
    ticks: u32,
    #[serde(default)]
    seed: u64,
    group: Vec<Spanned<Group>>,
    #[serde(default)]
    order: Vec<Spanned<Order>>,
    #[serde(default)]
    block: Vec<Spanned<Block>>,
    #[serde(default)]
    gate: Vec<Spanned<Gate>>,
    #[serde(default)]
    class: BTreeMap<String, Spanned<Class>>,
}

impl Scene {
    /// Reads a scene and its map.
    ///
    /// # Errors
    /// A file is missing or malformed, or a value is one that a world would have to change.
    pub fn load(path: &Path) -> Result<Self, SceneError> {
        let text = read_text(path)?;
        let invalid = |offset: usize, message: String| SceneError::Invalid {
            path: path.into(),
            line: 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count(),
            message,
        };
        let file: SceneFile = toml::from_str(&text).map_err(|error| {
            invalid(error.span().map_or(0, |span| span.start), error.message().into())
        })?;
        GameClock::try_new(*file.rate.get_ref())
            .map_err(|error| invalid(file.rate.span().start, error.to_string()))?;
        let map_file = path.with_file_name("").join(&file.map);
        // One more is kept for the units that have none.
        if let Some(class) = file.class.values().nth(World::MAX_CLASSES - 1) {
            let problem = format!("a scene holds at most {} classes", World::MAX_CLASSES - 1);
            return Err(invalid(class.span().start, problem));
        }
        let classes: BTreeMap<_, _> =
            file.class.into_iter().map(|(name, class)| (name, class.into_inner())).collect();
        let map = load_map(&map_file, crossed_kinds(&classes))?;

        let mut total = 0;
        for (number, group) in file.group.iter().enumerate() {
            total += u64::from(group.get_ref().count);
            let checked = if total > World::MAX_UNITS.into() {
                Err(format!("a scene holds at most {} units", World::MAX_UNITS))
            } else {
                group.get_ref().check(&map, &classes)
            };
            checked.map_err(|problem| {
                invalid(group.span().start, format!("group {number}: {problem}"))
            })?;
        }
        for order in &file.order {
            let checked = order.get_ref().check(file.group.len());
            checked.map_err(|problem| invalid(order.span().start, problem))?;
        }
        for block in &file.block {
            block.get_ref().check().map_err(|problem| invalid(block.span().start, problem))?;
        }
        for gate in &file.gate {
            gate.get_ref().check().map_err(|problem| invalid(gate.span().start, problem))?;
        }
        Ok(Self {
            classes,
            gates: file.gate.into_iter().map(Spanned::into_inner).collect(),
            map,
            map_file,
            rate: file.rate.into_inner(),
            ticks: file.ticks,
            seed: file.seed,
            orders: file.order.into_iter().map(Spanned::into_inner).collect(),
            groups: file.group.into_iter().map(Spanned::into_inner).collect(),
            blocks: file.block.into_iter().map(Spanned::into_inner).collect(),
        })
    }

    /// Writes the scene to `path`, and its map beside it.
    ///
    /// # Errors
    /// A file can't be written.
    pub fn save(&self, path: &Path) -> Result<(), SceneError> {
        let (map_path, [width, height]) = (path.with_extension("map"), self.size());
        let mut map = format!("type octile\nheight {height}\nwidth {width}\nmap\n");
        for y in 0..height {
            let plain = |x| if self.map.is_open(x, y) { '.' } else { '@' };
            map.extend(
                (0..width)
                    .map(|x| letter_of(self.map.kind(x, y)).unwrap_or(plain(x)))
                    .chain(['\n']),
            );
        }
        let file = SceneFile {
            map: map_path.file_name().unwrap_or_default().to_string_lossy().into(),
            rate: Spanned::new(0..0, self.rate),
            ticks: self.ticks,
            seed: self.seed,
            gate: self.gates.iter().map(|it| Spanned::new(0..0, it.clone())).collect(),
            class: self
                .classes
                .iter()
                .map(|(name, it)| (name.clone(), Spanned::new(0..0, it.clone())))
                .collect(),
            order: self.orders.iter().map(|it| Spanned::new(0..0, it.clone())).collect(),
            group: self.groups.iter().map(|it| Spanned::new(0..0, it.clone())).collect(),
            block: self.blocks.iter().map(|it| Spanned::new(0..0, it.clone())).collect(),
        };
        write_text(&map_path, Ok(map))?;
        write_text(path, toml::to_string(&file).map_err(std::io::Error::other))
    }

    /// Each unit's group and where it starts.
    pub fn units(&self) -> impl Iterator<Item = (&Group, [f64; 2])> {
        self.groups
            .iter()
            .flat_map(|group| (0..group.count).map(move |unit| (group, group.start(unit))))
    }

    /// The goal that a group is judged by: that of the last order that names it, or else its own.
    pub fn goal_of(&self, group: usize) -> Option<[f64; 2]> {
        let order = self.orders.iter().rfind(|order| order.groups.contains(&group));
        order.map(|order| order.goal).or(self.groups[group].goal)
    }

    /// Whether a cell is ground at `tick`.
    pub fn is_open(&self, tick: u32, x: i32, y: i32) -> bool {
        let is_on = |block: &Block| block.stands_at(tick) && covers(block.area, x, y);
        self.map.is_open(x, y) && !self.blocks.iter().any(is_on)
    }

    /// Whether a group's units may be on a cell, blocks aside.
    pub fn admits(&self, group: &Group, x: i32, y: i32) -> bool {
        let crosses = match &group.class {
            Some(name) => self.classes[name].crosses(&self.map, x, y),
            None => !self.reserved_kinds().any(|kind| kind == self.map.kind(x, y)),
        };
        let gate = self.gates.iter().rfind(|gate| covers(gate.area, x, y));
        self.map.is_open(x, y) && crosses && gate.is_none_or(|gate| gate.team == group.team)
    }

    /// The letters that are open only because a class crosses them.
    pub(crate) fn reserved_kinds(&self) -> impl Iterator<Item = u8> {
        crossed_kinds(&self.classes)
            .filter(|&kind| letter_of(kind).is_some_and(|it| !GROUND_LETTERS.contains(it)))
    }

    /// The map's width and height.
    pub fn size(&self) -> [i32; 2] {
        [self.map.width() as i32, self.map.height() as i32]
    }
}

impl Order {
    /// Whether it is given at `tick`.
    pub(crate) fn is_due(&self, tick: u32) -> bool {
        let is_repeated = |every| (tick - self.tick).is_multiple_of(every);
        tick == self.tick || (tick > self.tick && self.every.is_some_and(is_repeated))
    }

    fn check(&self, groups: usize) -> Result<(), String> {
        if let Some(group) = self.groups.iter().find(|&&group| group >= groups) {
            return Err(format!(
                "there is no group {group}: the scene has {groups}, counted from 0"
            ));
        }
        if !self.goal.iter().all(|it| it.is_finite()) {
            return Err("the goal isn't a point".into());
        }
        within("spread", self.spread, 0.0, Map::MAX_SIDE.into())?;
        match self.every {
            Some(0) => Err("every is 0, and must be at least 1".into()),
            None if self.spread > 0.0 => {
                Err("spread needs every, as only repeats are spread".into())
            }
            _ => Ok(()),
        }
    }
}

impl Block {
    /// Whether its cells are wall at `tick`.
    pub fn stands_at(&self, tick: u32) -> bool {
        self.tick <= tick && self.until.is_none_or(|until| tick < until)
    }

    fn check(&self) -> Result<(), String> {
        check_area(self.area)?;
        match self.until {
            Some(until) if until <= self.tick => {
                Err(format!("until is {until}, and must be after the block's tick, {}", self.tick))
            }
            _ => Ok(()),
        }
    }
}

impl Gate {
    fn check(&self) -> Result<(), String> {
        check_area(self.area)?;
        within("team", self.team.into(), 0.0, (Team::COUNT - 1).into())
    }
}

impl Group {
    /// Where a unit starts.
    pub fn start(&self, unit: u32) -> [f64; 2] {
        let place = [unit % self.columns, unit / self.columns];
        [0, 1].map(|axis| self.origin[axis] + self.spacing * f64::from(place[axis]))
    }

    /// The columns and the rows that have units.
    pub(crate) fn shape(&self) -> [u32; 2] {
        [self.columns.min(self.count), self.count.div_ceil(self.columns)]
    }

    fn check(&self, map: &Map, classes: &BTreeMap<String, Class>) -> Result<(), String> {
        if let Some(name) = self.class.as_ref().filter(|&name| !classes.contains_key(name)) {
            return Err(format!("there is no [class.{name}]"));
        }
        within("count", self.count.into(), 1.0, World::MAX_UNITS.into())?;
        within("columns", self.columns.into(), 1.0, World::MAX_UNITS.into())?;
        within(
            "radius",
            self.radius,
            UnitSpec::MIN_RADIUS.to_f64(),
            UnitSpec::MAX_RADIUS.to_f64(),
        )?;
        within("speed", self.speed, 0.0, UnitSpec::MAX_SPEED.to_f64())?;
        within("team", self.team.into(), 0.0, (Team::COUNT - 1).into())?;
        if self.hold && self.goal.is_some() {
            return Err("units can't both hold and have a goal".into());
        }
        if self.goal.is_some_and(|goal| !goal.iter().all(|it| it.is_finite())) {
            return Err("the goal isn't a point".into());
        }
        let (width, height) = (map.width(), map.height());
        for unit in [0, self.shape()[0] - 1, self.count - 1] {
            let [x, y] = self.start(unit);
            if !(0.0..=width.into()).contains(&x) || !(0.0..=height.into()).contains(&y) {
                return Err(format!(
                    "its unit {unit} starts at ({x}, {y}), off the {width} x {height} map"
                ));
            }
        }
        Ok(())
    }
}

fn crossed_kinds(classes: &BTreeMap<String, Class>) -> impl Iterator<Item = u8> {
    classes.values().flat_map(|class| &class.shares).filter(|it| *it.1 > 0.0).map(|it| *it.0)
}

fn check_area(area @ [x0, y0, x1, y1]: [i32; 4]) -> Result<(), String> {
    if x0 < x1 && y0 < y1 {
        Ok(())
    } else {
        Err(format!("the area {area:?} is empty: it is [x0, y0, x1, y1] with x0 < x1 and y0 < y1"))
    }
}

fn within(name: &str, value: f64, low: f64, high: f64) -> Result<(), String> {
    if (low..=high).contains(&value) {
        Ok(())
    } else {
        Err(format!("{name} is {value}, and must be from {low} to {high}"))
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, SceneError> {
    let read = || {
        let mut text = String::new();
        if File::open(path)?.take(LARGEST_FILE + 1).read_to_string(&mut text)? as u64 > LARGEST_FILE
        {
            return Err(std::io::Error::other(format!(
                "it is larger than {} MiB",
                LARGEST_FILE >> 20
            )));
        }
        Ok(text)
    };
    read().map_err(|cause| SceneError::File { path: path.into(), cause })
}

pub(crate) fn write_text(path: &Path, text: std::io::Result<String>) -> Result<(), SceneError> {
    text.and_then(|text| std::fs::write(path, text))
        .map_err(|cause| SceneError::Write { path: path.into(), cause })
}
