//! Shortest paths on demand, outside any budget.

use std::fmt;

use lockstride_math::{Fx, Vec2};

use super::geometry::{Cell, Point, Size, distance_squared, narrow, onto, to_point, to_position};
use super::jump::{JumpSearch, Progress, octile};
use super::mixed::{Going, GridSearch, pull_taut};
use super::ray::disc_passes;
use super::room::Room;
use super::smooth::Smoother;
use super::terrain::Terrain;

/// Finds paths for single units. It holds only buffers: keep one to reuse them.
///
/// Its results are the same on every platform, so a game's rules may use them. A radius counts
/// as the next multiple of half a cell when choosing the way, and as 8 at most.
///
/// ```
/// use lockstride_math::{Fx, Vec2};
/// use lockstride_world::map::Map;
/// use lockstride_world::nav::{Pathfinder, Terrain};
///
/// let terrain = Terrain::new(&Map::from_fn(20, 10, |x, y| x != 10 || y > 6)?);
/// let (from, to) = (Vec2::from_ints(2, 2), Vec2::from_ints(18, 2));
/// let path = Pathfinder::new().walk(&terrain, from, to, Fx::ONE).expect("the unit fits");
/// assert!(path.reaches_goal());
/// assert!(path.points().windows(2).all(|leg| terrain.can_walk(leg[0], leg[1], Fx::ONE)));
/// # Ok::<(), lockstride_world::map::MapError>(())
/// ```
#[derive(Default)]
pub struct Pathfinder {
    search: JumpSearch,
    mixed: GridSearch,
}

/// A way across a [`Terrain`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    points: Vec<Vec2>,
    length: Fx,
    cost: Fx,
    reaches_goal: bool,
}

impl Pathfinder {
    /// A pathfinder for any terrain.
    pub fn new() -> Self {
        Self::default()
    }

    /// The shortest path of straight and diagonal steps that cuts no corner. Up to a radius of
    /// half a cell it runs between the centres of the cells that hold `from` and `to`.
    ///
    /// On a terrain [for a class](Terrain::for_class) it is the one of the least [cost](Path::cost),
    /// to within 1%.
    ///
    /// `None`, without a search, if there is no path or the unit doesn't fit at an end.
    pub fn shortest(
        &mut self,
        terrain: &Terrain,
        from: Vec2,
        to: Vec2,
        radius: Fx,
    ) -> Option<Path> {
        let size = Size::of(narrow(radius));
        let (layer, ends) = (terrain.layer(size), [from, to].map(|end| size.node(to_point(end))));
        let [start, goal] = ends.map(|end| layer.room.rows.get(end).then(|| layer.regions.of(end)));
        if start? != goal? {
            return None;
        }
        let turns = match self.quickest(terrain, size, ends[0], ends[1]) {
            Some(nodes) => turns_of(&nodes),
            None => self.turns(&layer.room, ends[0], ends[1]),
        };
        let length: u64 = turns.windows(2).map(|leg| octile(leg[0], leg[1])).sum();
        let cost = terrain.going().map_or(length, |going| cost_of(&turns, going, size));
        let rounded = |it: u64| Fx::from_raw(((it + (1 << 15)) >> 16) as i64);
        Some(Path {
            points: turns.into_iter().map(|node| to_position(size.centre(node))).collect(),
            length: rounded(length),
            cost: rounded(cost),
            reaches_goal: true,
        })
    }

    /// A path to walk: the shortest one pulled taut, from `from` to `to` or else to the nearest
    /// spot that can be reached. A unit that stands in a wall first takes the shortest way out.
    ///
    /// `None` if the unit fits nowhere on the map.
    pub fn walk(&mut self, terrain: &Terrain, from: Vec2, to: Vec2, radius: Fx) -> Option<Path> {
        let size = Size::of(narrow(radius));
        let radius = narrow(radius).clamp(1, size.radius());
        let from = onto(terrain.bits(), to_point(from));
        let plan = terrain.plan(from, to_point(to), radius)?;
        let end = size.node(plan.target);
        let points = if let Some((going, nodes)) =
            terrain.mixed().zip(self.quickest(terrain, size, plan.start, end))
        {
            let passes = |from, to| disc_passes(terrain.bits(), from, to, radius);
            pull_taut(waypoints(from, &nodes, plan.target, size), going, &passes, &mut 0)
        } else {
            let turns = self.turns(&terrain.layer(size).room, plan.start, end);
            let mut smoother = Smoother::new(waypoints(from, &turns, plan.target, size), radius);
            loop {
                if let Some(points) = smoother.step(terrain.bits()) {
                    break points;
                }
            }
        };
        let length = points.windows(2).map(|leg| distance_squared(leg[0], leg[1]).isqrt()).sum();
        Some(Path {
            cost: Fx::from_raw(terrain.going().map_or(length, |it| it.time_along(&points))),
            points: points.into_iter().map(to_position).collect(),
            length: Fx::from_raw(length),
            reaches_goal: end == size.node(to_point(to)),
        })
    }

    /// Every node of the way. None where all ground is alike, or the way takes too long to count.
    fn quickest(
        &mut self,
        terrain: &Terrain,
        size: Size,
        start: Cell,
        goal: Cell,
    ) -> Option<Vec<Cell>> {
        terrain.chart(size)?.way(&mut self.mixed, start, goal)
    }

    fn turns(&mut self, room: &Room, start: Cell, goal: Cell) -> Vec<Cell> {
        self.search.begin(start, goal);
        loop {
            if let Progress::Done(turns) = self.search.step(room) {
                return turns;
            }
        }
    }
}

impl fmt::Debug for Pathfinder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pathfinder").finish_non_exhaustive()
    }
}

impl Path {
    /// The start, the waypoints and the end, joined by straight lines.
    pub fn points(&self) -> &[Vec2] {
        &self.points
    }

    /// The length in cells.
    pub fn length(&self) -> Fx {
        self.length
    }

    /// The time that it takes, as the cells that the unit would cover at full speed in that time.
    /// A step of [`shortest`](Pathfinder::shortest) costs its length times the mean of 1 ÷ share over
    /// its two cells. Without slow ground, this is the length.
    pub fn cost(&self) -> Fx {
        self.cost
    }

    /// False if the path leads only to the nearest spot that can be reached.
    pub fn reaches_goal(&self) -> bool {
        self.reaches_goal
    }
}

/// The first of these nodes, the last, and those where the way turns.
fn turns_of(nodes: &[Cell]) -> Vec<Cell> {
    let is_straight = |it: &[Cell]| (0..2).all(|axis| it[0][axis] + it[2][axis] == 2 * it[1][axis]);
    let turns = nodes.windows(3).filter(|it| !is_straight(it)).map(|it| &it[1]);
    nodes.first().into_iter().chain(turns).chain(nodes[1..].last()).copied().collect()
}

/// With 32 fractional bits.
fn cost_of(turns: &[Cell], going: Going<'_>, size: Size) -> u64 {
    let pace = |node| u128::from(going.exact_pace(going.cell_under(size.centre(node))));
    let leg_cost = |leg: &[Cell]| {
        let way = [0, 1].map(|axis| leg[1][axis] - leg[0][axis]);
        let node = |step: i32| [0, 1].map(|axis| leg[0][axis] + way[axis].signum() * step);
        let paces: u128 =
            (0..=way[0].abs().max(way[1].abs())).map(|step| 2 * pace(node(step))).sum();
        (((paces - pace(leg[0]) - pace(leg[1])) * u128::from(octile(node(0), node(1)))) >> 33)
            as u64
    };
    turns.windows(2).map(leg_cost).sum()
}

/// A path of nodes with its true ends added.
pub(crate) fn waypoints(from: Point, turns: &[Cell], target: Point, size: Size) -> Vec<Point> {
    [from].into_iter().chain(turns.iter().map(|&node| size.centre(node))).chain([target]).collect()
}
