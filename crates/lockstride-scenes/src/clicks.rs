//! Measures what it costs units to be ordered to the same place again and again.

use std::fmt;

use lockstride_math::{Fx, Vec2, fx};
use lockstride_world::map::{Map, Query};
use lockstride_world::nav::{Pathfinder, Terrain};

use crate::run::to_vec2;
use crate::{Group, Order, Run, Scene};

const RATE: u32 = 20;
const SECONDS: u32 = 50;
const RADIUS: Fx = fx!(0.3);
const SPEED: f64 = 2.4;
/// Ticks between clicks, and how far from the goal they land.
const CLICKS: [(u32, f64); 5] = [(1, 0.0), (1, 1.0), (4, 1.0), (10, 1.0), (40, 1.0)];
/// The least share of one click's distance that many clicks must give.
const SHARE: f64 = 0.9;
/// The least share of its top speed at which one click must carry units along the shortest way.
const PACE: f64 = 0.6;

/// A square of units on a long way.
#[derive(Clone, Copy, Debug)]
pub struct Trip {
    /// The cell that it starts around.
    pub from: [i32; 2],
    /// The cell that it is sent to.
    pub to: [i32; 2],
    /// The units along a side of the square.
    pub side: u32,
}

/// How many cells nearer to the goal units got, on average.
#[derive(Clone, Debug)]
pub struct Progress {
    trip: Trip,
    once: f64,
    clicked: [f64; CLICKS.len()],
}

impl Trip {
    /// The longest of a map's queries, one of two thirds its length and one of a third, each for a
    /// lone unit and for 25. They are those that start in the open and outlast the run.
    pub fn among(map: &Map, queries: &[Query]) -> Vec<Self> {
        let has_room =
            |[x, y]: [i32; 2]| (-2..=2).all(|dy| (-2..=2).all(|dx| map.is_open(x + dx, y + dy)));
        let is_long = |query: &Query| query.length.to_f64() > 1.2 * SPEED * f64::from(SECONDS);
        let fit: Vec<_> = queries
            .iter()
            .filter(|it| is_long(it) && has_room(it.from) && has_room(it.to))
            .collect();
        let longest = fit.iter().map(|it| it.length).max().unwrap_or_default();
        let nearest =
            |thirds: i32| fit.iter().min_by_key(|it| (it.length - longest * thirds / 3).abs());
        (1..=3).filter_map(nearest).flat_map(|it| Self::between(it.from, it.to)).collect()
    }

    /// For a lone unit, and for 25.
    pub fn between(from: [i32; 2], to: [i32; 2]) -> [Self; 2] {
        [1, 5].map(|side| Self { from, to, side })
    }

    /// Runs it after one click, and with clicks at several rates.
    pub fn measure(self, map: &Map) -> Progress {
        let (terrain, mut finder) = (Terrain::new(map), Pathfinder::new());
        let goal = centre(self.to);
        let mut left = |run: &Run<'_>| {
            let mut way = |at: Vec2| finder.shortest(&terrain, at, to_vec2(goal), RADIUS);
            // A unit with no way at all makes the figure one that holds no rule.
            let lengths = run
                .world
                .positions()
                .map(|(_, at)| way(at).map_or(f64::NAN, |it| it.length().to_f64()));
            lengths.sum::<f64>() / f64::from(self.side * self.side)
        };
        let mut covered = |every, spread| {
            let scene = self.scene(
                map,
                Order { tick: 0, groups: vec![0], goal, every, spread, formation: None },
            );
            let mut run = Run::new(&scene);
            let before = left(&run);
            while run.step() {}
            before - left(&run)
        };
        let once = covered(None, 0.0);
        Progress {
            trip: self,
            once,
            clicked: CLICKS.map(|(every, spread)| covered(Some(every), spread)),
        }
    }

    fn scene(self, map: &Map, order: Order) -> Scene {
        let group = Group {
            class: None,
            count: self.side * self.side,
            columns: self.side,
            origin: centre(self.from).map(|it| it - f64::from(self.side / 2)),
            spacing: 1.0,
            radius: RADIUS.to_f64(),
            speed: SPEED,
            team: 0,
            goal: None,
            hold: false,
        };
        Scene {
            classes: Default::default(),
            gates: Vec::new(),
            map: map.clone(),
            map_file: Default::default(),
            rate: RATE,
            ticks: RATE * SECONDS,
            seed: 0,
            groups: vec![group],
            orders: vec![order],
            blocks: Vec::new(),
        }
    }
}

impl Progress {
    /// Whether one click got the units well on their way, and more clicks nearly as far.
    pub fn passed(&self) -> bool {
        self.once >= PACE * SPEED * f64::from(SECONDS)
            && self.clicked.iter().all(|&cells| cells >= SHARE * self.once)
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Trip { from, to, side } = self.trip;
        write!(out, "{} from {from:?} to {to:?}: one click {:.0} cells", side * side, self.once)?;
        for ((every, spread), cells) in CLICKS.iter().zip(self.clicked) {
            write!(out, "; every {every} within {spread}: {cells:.0}")?;
        }
        out.write_str(if self.passed() { "" } else { " FAILS" })
    }
}

fn centre(cell: [i32; 2]) -> [f64; 2] {
    cell.map(|it| f64::from(it) + 0.5)
}
